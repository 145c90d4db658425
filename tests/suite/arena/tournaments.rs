//! Matches and tournaments: schedules, records, settings and resuming.

use std::collections::HashSet;

use chaturanga::game::readers::read_pgn_game;
use chaturanga::game::{Game, Rules};
use chaturanga::network::Network;
use serde_json::{Value, json};

use super::test_dir::{PROGRAM, TestDir, games, tags};

fn replayed(pgn: &str) -> Vec<Game> {
    games(pgn).iter().map(|game| read_pgn_game(game, None).unwrap()).collect()
}

/// The games without their dates, which may differ across midnight.
pub fn undated(pgn: &str) -> String {
    pgn.lines().filter(|line| !line.starts_with("[Date")).flat_map(|line| [line, "\n"]).collect()
}

fn names(standings: &Value) -> HashSet<&str> {
    standings["players"].as_array().unwrap().iter().map(|player| player["name"].as_str().unwrap()).collect()
}

#[test]
fn a_tournament_of_a_shipped_model_goes_on_with_its_file_and_with_no_other() {
    let dir = TestDir::new().with_network("chaturanga");
    dir.write("earlier.safetensors", include_bytes!("../../../models/chaturanga.safetensors"));
    let command =
        |player, games| format!("tournament {player} random --nodes 20 --games {games} --out event");
    dir.json(&command("shipped", 2));
    let first = dir.read("event/games.pgn");
    dir.refuses(&command("chaturanga.safetensors,name=shipped", 4), &["another tournament"]);
    assert_eq!(dir.json(&command("earlier.safetensors,name=shipped", 4))["games"], 4);
    assert!(dir.read("event/games.pgn").starts_with(&first));
}

#[test]
fn a_match_records_the_same_legal_games_at_any_concurrency() {
    let dir = TestDir::new().with_network("shatranj");
    let command = "match material shatranj.safetensors,nodes=10 --games 11 --nodes 300 --search mcts";
    let report = dir.json(&format!("{command} --concurrency 1 --pgn one.pgn"));
    assert_eq!(dir.json(&format!("{command} --concurrency 3 --pgn three.pgn")), report);
    let pgn = dir.read("one.pgn");
    assert_eq!(undated(&pgn), undated(&dir.read("three.pgn")));
    assert_eq!(tags(&pgn, "Variant"), ["shatranj"; 11], "a checkpoint brings its own rules");

    let played = replayed(&pgn);
    let outcomes = played.iter().map(|game| game.outcome().unwrap());
    assert_eq!(outcomes.clone().map(|end| end.result()).collect::<Vec<_>>(), tags(&pgn, "Result"));
    assert_eq!(outcomes.map(|end| end.reason.name()).collect::<Vec<_>>(), tags(&pgn, "Ending"));
    let wins = tags(&pgn, "Result")
        .into_iter()
        .zip(["1-0", "0-1"].iter().cycle())
        .filter(|(is, win)| is == *win)
        .count();
    assert!(report["wins"] == wins && wins >= 9 && report["elo"].as_f64().unwrap() > 200.0, "{report}");
    let openings: Vec<_> = played.iter().map(|game| game.turns()[8].before.fen()).collect();
    assert!(openings.chunks_exact(2).all(|pair| pair[0] == pair[1]));
    assert_eq!(openings.iter().collect::<HashSet<_>>().len(), 6);
}

#[test]
fn strong_players_begin_from_unbalanced_openings_unless_random_plies_are_asked_for() {
    let dir = TestDir::new();
    let leads = |flags: &str, pgn: &str| {
        dir.call(&format!("match shipped shipped --nodes 500 --games 24 --max-moves 25 {flags} --pgn {pgn}"));
        let first_scores = games(&dir.read(pgn)).into_iter().map(|game| {
            let comment = game.split('{').find(|text| text.starts_with(['+', '-'])).unwrap();
            comment.split('/').next().unwrap().parse::<f64>().unwrap()
        });
        first_scores.filter(|score| (0.5..3.0).contains(&score.abs())).count()
    };
    let (by_default, at_random) = (leads("", "default.pgn"), leads("--opening-plies 8", "random.pgn"));
    assert!(by_default >= 18 && at_random <= 10, "{by_default} and {at_random}");
}

#[test]
fn an_event_that_was_begun_with_random_openings_goes_on_with_them() {
    let dir = TestDir::new();
    let engines = format!("'uci:\"{PROGRAM}\" uci,name=A' 'uci:\"{PROGRAM}\" uci,name=B'");
    for (command, pgn) in [
        ("tournament shipped shipped --out event".to_owned(), "event/games.pgn"),
        (format!("match {engines} --rules shatranj --pgn match.pgn"), "match.pgn"),
    ] {
        dir.call(&format!("{command} --nodes 8 --max-moves 6 --games 2 --opening-plies 8"));
        dir.call(&format!("{command} --nodes 8 --max-moves 6 --games 4"));
        let plies = games(&dir.read(pgn)).into_iter().map(|game| game.matches("{book}").count());
        assert_eq!(Vec::from_iter(plies), [8; 4], "{command}");
    }
}

#[test]
fn both_games_of_a_sarvatobhadra_pair_have_the_same_dice() {
    let dir = TestDir::new();
    let report = dir.call("match material random --rules sarvatobhadra --games 20 --pgn games.pgn");
    let (played, mut compared) = (replayed(&dir.read("games.pgn")), 0);
    for (one, other) in played.chunks(2).flat_map(|pair| pair[0].turns().iter().zip(pair[1].turns()).skip(8))
    {
        if one.before.roll().is_some() && !one.before.in_check() && !other.before.in_check() {
            assert_eq!(one.before.roll(), other.before.roll());
            compared += 1;
        }
    }
    assert!(compared > 30, "{compared}");
    let games = |role: &str| {
        ["wins", "draws", "losses"].map(|key| report[role][key].as_u64().unwrap()).iter().sum::<u64>()
    };
    assert_eq!((games("as_white"), games("as_black")), (10, 10));
}

#[test]
fn duplicates_are_counted_and_warned_of() {
    let report = TestDir::new()
        .call("match shipped shipped,nodes=90 --search mcts --nodes 4 --games 6 --opening-plies 0");
    assert_eq!((&report["duplicates"], &report["player"]), (&json!(4), &json!("shipped (4 nodes)")));
    assert!(report["warnings"][0].as_str().unwrap().contains("4 of 6 games repeat"));
}

#[test]
fn adjudication_is_recorded() {
    let dir = TestDir::new();
    let cases = [
        ("material,nodes=20 --win-score 150 --win-moves 2", "adjudicated win"),
        ("material --draw-score 2000 --draw-moves 3 --draw-after 9", "adjudicated draw"),
        // The random mover gives no score, and so agrees to nothing.
        ("random --win-score 1 --draw-score 9000 --draw-after 0 --max-moves 9", "move limit"),
    ];
    for (number, (flags, ending)) in cases.into_iter().enumerate() {
        let report = dir.call(&format!("match material,nodes=3000 {flags} --games 2 --pgn {number}.pgn"));
        let pgn = dir.read(&format!("{number}.pgn"));
        assert_eq!(
            (tags(&pgn, "Ending"), tags(&pgn, "Termination")),
            (vec![ending; 2], vec!["adjudication"; 2])
        );
        assert!(if number == 0 { report["wins"] == 2 } else { tags(&pgn, "PlyCount") == ["18"; 2] }, "{pgn}");
    }
}

#[test]
fn the_sprt_stops_a_match_and_it_stays_stopped() {
    let dir = TestDir::new();
    for (players, verdict) in [("material random", "H1"), ("random material", "H0")] {
        let command = format!("match {players} --nodes 100 --sprt -20,50 --pgn {verdict}.pgn");
        let report = dir.call(&command);
        assert!(report["sprt"]["verdict"] == verdict && report["games"].as_u64().unwrap() < 100, "{report}");
        assert_eq!(dir.call(&command), report);
        assert_eq!(report["games"], games(&dir.read(&format!("{verdict}.pgn"))).len());
    }
}

#[test]
fn a_file_cut_at_any_point_resumes_to_the_same_games() {
    let dir = TestDir::new();
    let command = "match material random --nodes 50 --games 3 --max-moves 6 --pgn games.pgn";
    let (report, whole) = (dir.call(command), dir.read("games.pgn"));
    let first = games(&whole)[0].len();
    for cut in (0..whole.len()).step_by(11).chain(first - 12..first + 28) {
        dir.write("games.pgn", &whole[..cut]);
        assert_eq!(dir.call(command), report, "cut at {cut}");
        assert_eq!(undated(&dir.read("games.pgn")), undated(&whole), "cut at {cut}");
    }
}

#[test]
fn other_games_and_other_files_are_never_changed() {
    let dir = TestDir::new();
    let theirs = "[White \"A\"]\n[Black \"B\"]\n\n1. e4 e5";
    dir.write("games.pgn", theirs);
    for seed in [1, 2, 1] {
        assert_eq!(
            dir.call(&format!("match random random --games 2 --seed {seed} --pgn games.pgn"))["games"],
            2
        );
    }
    let pgn = dir.read("games.pgn");
    assert!(pgn.starts_with(theirs) && games(&pgn).len() == 4, "{pgn}");
    dir.write("notes.txt", "Dear diary");
    dir.call_fails("match random random --pgn notes.txt", &["notes.txt: line 1: `Dear`"]);
    assert_eq!(dir.read("notes.txt"), "Dear diary");
}

#[test]
fn a_tournament_is_extended_but_never_mixed_with_another() {
    let dir = TestDir::new();
    let command = "tournament material random random --nodes 50 --anchor random --out event";
    assert_eq!(dir.json(&format!("{command} --games 2"))["games"], 6);
    let standings = dir.json(&format!("{command} --games 6"));
    assert_eq!(
        (names(&standings), &standings["games"]),
        (["material", "random", "random#2"].into(), &json!(18))
    );
    assert_eq!(dir.json("rate --pgn event/games.pgn --anchor random --replay"), standings);
    assert_eq!(serde_json::from_str::<Value>(&dir.read("event/standings.json")).unwrap(), standings);
    assert_eq!(dir.read("event/crosstable.csv").lines().nth(1), Some("material,,6 of 6,6 of 6"));
    dir.refuses(&format!("{command} --seed 1"), &["event holds another tournament", "seed 0 and not 1"]);
    dir.call_fails("tournament material random random --out event", &["50 nodes", "1000 nodes"]);
}

#[test]
fn a_run_folder_is_sampled_once_and_plotted_against_its_time() {
    let dir = TestDir::new();
    dir.write("run/config.toml", "[rules]\npreset = \"shatranj\"");
    let save = |generation: u64| {
        let path = dir.path(&format!("run/checkpoints/gen-{generation:06}.safetensors"));
        Network::untrained(Rules::preset("shatranj").unwrap(), generation).save(&path).unwrap();
    };
    (0..5).for_each(save);
    let command =
        "tournament random @run --gauntlet true --sample 3 --games 2 --nodes 2 --max-moves 10 --out event";
    let standings = dir.call(command);
    assert_eq!((names(&standings).len(), &standings["games"]), (4, &json!(6)));
    let sampled =
        serde_json::from_str::<Value>(&dir.read("event/event.json")).unwrap()["samples"].to_string();
    assert!(
        ["000000", "000002", "000004"].iter().all(|generation| sampled.contains(generation)),
        "{sampled}"
    );
    assert!(dir.read("event/elo.svg").contains("Seconds of training"));
    save(5);
    assert_eq!(dir.call(command), standings, "a run that trains on must not change the players");
}

#[test]
fn a_toml_file_describes_a_whole_tournament() {
    let dir = TestDir::new();
    dir.write("plans/book.pgn", "1. a3 h6 *");
    let event = "games = 2\nnodes = 30\nbook = 'book.pgn'\nout = 'out'\nmax-moves = 5\n\
        [rules]\npreset = 'shatranj'\nelephant = 'silver'\n\
        [[players]]\nplayer = 'material'\nname = 'Slow'\ntc = '40/60+0.5'\n\
        [[players]]\nplayer = 'material,name=Quick'\n";
    dir.write("plans/event.toml", event.replace("40/60+0.5", "400/1+0.01"));
    assert_eq!(dir.json("tournament plans/event.toml --games 1 --time-margin 60000")["games"], 1);
    let pgn = dir.read("plans/out/games.pgn");
    let found = ["White", "WhiteLimit", "BlackLimit", "Rules"].map(|name| tags(&pgn, name)[0]);
    assert_eq!(found, ["Slow", "400/1+0.01 s", "30 nodes", "elephant=silver"]);
    assert!(pgn.contains("1. a3 {book}"));
    dir.write("limits.toml", "nodes = 5\nmovetime = 5");
    dir.refuses("tournament limits.toml", &["only one of nodes, movetime and tc"]);
    dir.refuses("match random random --out out", &["--out"]);
    dir.write("typo.toml", "gmaes = 2");
    dir.refuses("tournament typo.toml", &["typo.toml", "did you mean `games`"]);
}

#[test]
fn bad_arguments_name_their_cause() {
    let dir = TestDir::new().with_network("chaturanga");
    let cases: [(&str, &[&str]); 12] = [
        ("match random", &["two players"]),
        ("match random materal", &["did you mean `material`"]),
        ("match random material,nodse=5", &["did you mean `nodes`"]),
        ("match random random,hash=1", &["only a network"]),
        ("match random random --games 0", &["games = `0`", "from 1 to"]),
        ("match random random --tc 10+x", &["tc = `10+x`", "10+0.1"]),
        ("match random random --device gpu", &["device = `gpu`", "cuda:N"]),
        ("match random random --sprt 5,0", &["the lower first"]),
        ("match random uci:./nothing", &["cannot start `./nothing`"]),
        ("match random @chaturanga.safetensors --rules sarvatobhadra", &["cannot play sarvatobhadra"]),
        ("tournament random material", &["--out"]),
        ("tournament random material --anchor randon --out event", &["did you mean `random`"]),
    ];
    cases.into_iter().for_each(|(arguments, parts)| dir.call_fails(arguments, parts));
}
