//! What only a build with the feature `tuning` can do: options for tunables, and `tune`.

#[path = "../suite/release/archive.rs"]
mod archive;
#[path = "../suite/arena/test_dir.rs"]
mod test_dir;

use archive::{EVAL, Unpacked, assert_keeps};
use chaturanga::search::TUNABLES;
use serde_json::Value;
use test_dir::{TestDir, games, tags};

const SHORT: &str =
    "shipped,hash=1 --nodes 30 --opening-plies 8 --max-moves 20 --win-score 50 --win-moves 1 --concurrency 2";

#[test]
fn each_tunable_is_a_uci_option_that_changes_the_search() {
    let dir = TestDir::new();
    let options = dir.run("uci", "uci\nsetoption name rfp_margin value -9999");
    for one in TUNABLES {
        let line = format!(
            "option name {} type spin default {} min {} max {}\n",
            one.name, one.default, one.min, one.max
        );
        assert!(options.contains(&line), "{line}");
    }
    assert!(options.contains("error: option rfp_margin: expected a whole number from"));
    let last_line = |commands: &str| {
        let output = dir.run("uci", format!("setoption name Search value mcts\n{commands}\ngo nodes 2000"));
        let info = output.lines().rfind(|line| line.starts_with("info")).unwrap();
        [info.split_once(" nps").unwrap().0, info.split_once(" pv").unwrap().1].concat()
    };
    assert_eq!(last_line(""), last_line("isready"));
    assert_ne!(last_line(""), last_line("isready\nsetoption name PUCT_exploration value 3000"));
}

#[test]
fn two_players_of_a_match_can_differ_in_a_tunable() {
    let dir = TestDir::new();
    let flags = "--search mcts --nodes 50 --games 4 --opening-plies 8 --max-moves 20 --pgn games.pgn";
    assert_eq!(dir.json(&format!("match shipped shipped {flags}"))["duplicates"], 2);
    assert_eq!(
        dir.json(&format!("match shipped,option.puct_exploration=3000 shipped {flags}"))["duplicates"],
        0
    );
    let pgn = dir.read("games.pgn");
    assert!(games(&pgn).len() == 8 && tags(&pgn, "WhiteId")[4] != tags(&pgn, "BlackId")[4]);
}

#[test]
fn a_session_of_a_shipped_model_goes_on_with_its_file() {
    let dir = TestDir::new();
    dir.write("earlier.safetensors", include_bytes!("../../models/chaturanga.safetensors"));
    let command = |games| format!("tune {SHORT} --param puct_exploration --games {games} --state state.json");
    dir.json(&command(2));
    assert_eq!(dir.json(&command(4).replace("shipped", "earlier.safetensors"))["games"], 4);
}

#[test]
fn a_killed_session_resumes_to_the_same_values() {
    let dir = TestDir::new();
    let command =
        |state: &str| format!("tune {SHORT} --param puct_exploration=2000,500 --games 320 --state {state}");
    let mut child = dir.command(&command("killed.json")).spawn().unwrap();
    let pairs = || dir.read("killed.json").parse::<Value>().ok().and_then(|state| state["pairs"].as_u64());
    while pairs().unwrap_or(0) == 0 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    let whole = dir.json(&command("whole.json"));
    assert_eq!(dir.json(&command("killed.json")), whole);
    let tuned = &whole["tunables"][0];
    assert!(whole["games"] == 320 && tuned["start"] == 2000 && tuned["exact"] != 2000.0, "{whole}");
    assert!(
        dir.run(&command("whole.json"), "")
            .contains(&format!("\n    puct_exploration: {}, ", tuned["value"]))
    );
    dir.refuses(&format!("{} --seed 1", command("whole.json")), &["another tuning, with seed 0 and not 1"]);
    dir.write("whole.json", dir.read("whole.json").replace("\"version\": 2", "\"version\": 3"));
    dir.refuses(&command("whole.json"), &["has version 3"]);
}

#[test]
fn only_tunables_that_affect_the_games_are_tuned() {
    let dir = TestDir::new().with_network("chaturanga");
    let tuned = |flags: &str, state: &str| {
        dir.json(&format!("tune {flags} --games 2 --max-moves 6 --state {state}")).to_string()
    };
    let has = |names: String| ["rfp_margin", "puct_exploration", "\"time_"].map(|name| names.contains(name));
    assert_eq!(has(tuned("--nodes 50", "a")), [true, false, false]);
    assert_eq!(has(tuned("--tc 0.2", "b")), [true, false, true]);
    assert_eq!(has(tuned("--nodes 5 --rules sarvatobhadra", "c")), [false, true, false]);
    let cases = [
        ("shipped,search=mcts --param rfp_margin", "is a tunable of alphabeta"),
        ("--param rfp_margn", "did you mean `rfp_margin`"),
        ("--param rfp_margin=-9999", "the start of rfp_margin"),
        ("--param rfp_margin --param RFP_margin", "named twice"),
        ("material", "only a checkpoint"),
        ("chaturanga.safetensors --state chaturanga.safetensors", "would overwrite"),
    ];
    cases.iter().for_each(|(flags, part)| dir.refuses(&format!("tune {flags}"), &[part]));
}

#[test]
fn the_state_that_a_release_stored_resumes() {
    let stored = Unpacked::new("0688f23");
    let command = stored.arguments("tune", "--games 32");
    assert_keeps(&stored.run(EVAL, &command), &stored.json("tuned.json"), "tune.json");
    assert_eq!(stored.run(EVAL, &stored.arguments("tune", "--games 34"))["games"], 34);
}
