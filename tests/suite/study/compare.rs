//! Comparing runs and groups of seeds.

use std::fs;

use chaturanga::game::{Rules, Side};
use chaturanga::store::Choice;
use serde_json::{Value, json};

use super::findings::run_with_favourite;
use super::runs::{Run, chaturanga, invented, line, text};

/// Four generations of 50 games, so many of which are drawn, in equally many playouts each.
fn run(name: &str, changes: &[&str], seed: u32, draws: usize, playouts: u64) -> Run {
    let rules = Rules::choose("chaturanga", changes).unwrap();
    let game = |generation, number| {
        invented(&line(rules, "e3"), generation, Choice::Own, (number >= draws).then_some(Side::White))
    };
    let games = (0..4).flat_map(|generation| (0..50).map(move |number| game(generation, number)));
    let run = Run::new(name, rules, &Vec::from_iter(games));
    let config = fs::read_to_string(run.path.join("config.toml")).unwrap();
    fs::write(run.path.join("config.toml"), format!("seed = {seed}\n{config}")).unwrap();
    let metrics = (1..=4).map(|step| json!({ "generation": step, "playouts": playouts * step / 4 }));
    fs::write(run.path.join("metrics.jsonl"), String::from_iter(metrics.map(|line| format!("{line}\n"))))
        .unwrap();
    run
}

fn seeds(name: &str, changes: &[&str], draws: [usize; 3], playouts: u64) -> Vec<Run> {
    let seed = |(seed, draws)| run(&format!("{name}-seed{seed}"), changes, seed, draws, playouts);
    (1..).zip(draws).map(seed).collect()
}

fn paths<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Vec<&'a str> {
    runs.into_iter().map(|run| text(&run.path)).collect()
}

fn compare(words: &[&[&str]]) -> Result<String, String> {
    chaturanga(&[&["compare"], &words.concat()[..]].concat())
}

fn compared(words: &[&[&str]]) -> Value {
    serde_json::from_str(&compare(&[&words.concat(), &["--json"]]).unwrap()).unwrap()
}

fn row<'a>(comparison: &'a Value, name: &str) -> &'a Value {
    comparison["measures"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()
}

#[test]
fn seeds_of_equal_settings_never_differ_and_single_runs_need_more() {
    let (one, other) = (run("a1", &[], 1, 5, 1000), run("a2", &[], 2, 45, 1000));
    let pooled = compared(&[&paths([&one, &other])]);
    assert_eq!(pooled["groups"], json!([{ "name": "a", "runs": [0, 1], "playouts": 1000 }]));
    let draws = row(&pooled, "Draws");
    assert_eq!(
        json!([draws["verdict"], draws["group_cells"]]),
        json!(["", [{ "value": 0.5, "low": 0.0, "high": 1.0 }]])
    );
    assert_eq!(pooled["warnings"], json!([]));

    let parted = [text(&one.path), "vs", text(&other.path)];
    assert_eq!(row(&compared(&[&parted]), "Draws")["verdict"], "needs more seeds");
    let printed = compare(&[&parted]).unwrap();
    assert!(printed.contains("needs more seeds: a2 > a1") && printed.contains("one run only"), "{printed}");
    assert!(compare(&[&parted[..2]]).unwrap_err().contains("each group needs at least one run"));
    let twice = compared(&[&paths([&one, &one])]);
    assert!(twice["warnings"][0].as_str().unwrap().contains("the same seed"));
}

#[test]
fn the_pair_that_differs_is_named_and_its_rules_are_described() {
    let base = seeds("base", &[], [9, 10, 11], 1000);
    let silver = seeds("silver", &["elephant=silver"], [39, 40, 41], 1000);
    let facing = seeds("facing", &["setup=facing-e"], [8, 11, 12], 1000);
    let all = paths(base.iter().chain(&silver).chain(&facing));
    let comparison = compared(&[&all]);
    let pair = |lower| json!({ "higher": "silver", "lower": lower, "verdict": "differs" });
    assert_eq!(row(&comparison, "Draws")["pairs"], json!([pair("facing"), pair("base")]));
    assert_eq!(
        [&row(&comparison, "Draws")["verdict"], &row(&comparison, "Plies a game")["verdict"]],
        ["differs", ""]
    );
    assert_eq!(
        comparison["description"].as_array().unwrap()[3..],
        [
            "Only in base, facing: Gaja (elephant): jumps exactly two squares diagonally.",
            "Only in silver: Gaja (elephant): one square forward or diagonally.",
            "Only in base, silver: The Rajas start on e1 and d8, each with its Mantri on its left.",
            "Only in facing: The Rajas start on e1 and e8, facing each other.",
        ]
    );
    assert!(compare(&[&all]).unwrap().contains("differs: silver > facing, silver > base"));
}

#[test]
fn longer_training_is_not_taken_for_an_effect_of_the_rules() {
    let (base, long) =
        (seeds("base", &[], [9, 10, 11], 1000), seeds("long", &["chariot=leap"], [39, 40, 41], 2000));
    let all = paths(base.iter().chain(&long));
    let unequal = compared(&[&all]);
    assert_eq!(row(&unequal, "Draws")["verdict"], "unequal training");
    assert!(unequal["warnings"][0].as_str().unwrap().contains("--playouts 1000"));

    let equal = compared(&[&all, &["--playouts", "1e3"]]);
    assert_eq!(json!([row(&equal, "Draws")["verdict"], equal["warnings"]]), json!(["differs", []]));
    assert_eq!([&equal["runs"][0]["games"], &equal["runs"][5]["games"]], [200, 100]);
    assert_eq!(equal["runs"][5]["settled"], json!({ "first": 1, "last": 1 }), "still the later half");
}

#[test]
fn other_settings_make_another_group() {
    let runs = ["gumbel", "puct"].map(|root| {
        let run = run(root, &[], 1, 10, 1000);
        let config = fs::read_to_string(run.path.join("config.toml")).unwrap();
        fs::write(run.path.join("config.toml"), format!("{config}[selfplay]\nroot = '{root}'\n")).unwrap();
        run
    });
    let description = &compared(&[&paths(&runs)])["description"];
    assert_eq!(*description, json!(["The setting selfplay.root is gumbel in gumbel, puct in puct."]));
}

#[test]
fn a_shared_preference_is_told_from_one_runs_own() {
    let (one, other) = (
        run_with_favourite("=one", |_| "e3 d6", None),
        run_with_favourite("<other>", |_| "Nf3 d6", Some(Side::White)),
    );
    let (both, page) = (paths([&one, &other]), one.file("compared.html"));
    let comparison = compared(&[&both, &["--out", &page]]);
    assert_eq!(
        ["c3", "e3", "Nf3"].map(|name| &row(&comparison, name)["verdict"]),
        ["preferred by all", "only =one", "only <other>"]
    );
    assert_eq!(row(&comparison, "Counted")["cells"], json!(["360", "360"]));

    assert!(compare(&[&both, &["--csv"]]).unwrap().contains("\nResults,Draws,'=one,1.0000,"));
    assert!(compare(&[&both, &["--moves", "c3"]]).unwrap().contains("Own choices after 1. c3"));
    assert!(compare(&[&both, &["--moves", "c4"]]).unwrap_err().contains("`c4` is not a legal move"));
    let page = fs::read_to_string(page).unwrap();
    assert!(page.contains("&lt;other&gt;") && !page.contains("<other>"));
}
