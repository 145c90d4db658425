//! Engines that misbehave, and a referee that is interrupted or killed.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use super::test_dir::{PROGRAM, TestDir, games, tags};
use super::tournaments::undated;

fn with_mock() -> TestDir {
    let dir = TestDir::new().with_network("shatranj");
    dir.write("mock.sh", include_str!("mock_engine.sh"));
    dir
}

fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn signal(name: &str, pid: impl ToString) -> bool {
    let script = format!("kill -s {name} {}", pid.to_string());
    Command::new("sh").args(["-c", &script]).stderr(Stdio::null()).status().unwrap().success()
}

fn wait_for_no_engines(dir: &TestDir) {
    // In a container nobody may reap an orphan, which then lingers as a zombie.
    let is_zombie = |pid: &str| {
        std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z"))
    };
    let pids = dir.read("pids");
    assert!(!pids.is_empty());
    wait_until("the engines have gone", || pids.lines().all(|pid| is_zombie(pid) || !signal("0", pid)));
}

fn end(mut child: Child, name: &str) -> String {
    assert!(signal(name, child.id()));
    wait_until("the referee has gone", || child.try_wait().unwrap().is_some());
    let output = child.wait_with_output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

fn assert_forfeits_and_restarts(fault: &str, flags: &str, ending: &str, detail: &str) {
    let dir = with_mock();
    let command = format!("match 'uci:sh @mock.sh {fault}' random --rules shatranj --games 2 {flags}");
    let report =
        dir.call(&format!("{command} --opening-plies 0 --max-moves 1 --concurrency 1 --pgn games.pgn"));
    let pgn = dir.read("games.pgn");
    assert_eq!(
        (tags(&pgn, "Ending"), tags(&pgn, "Result")),
        (vec![ending, "move limit"], vec!["0-1", "1/2-1/2"]),
        "{pgn}"
    );
    assert!(tags(&pgn, "Fault")[0].contains(detail), "{pgn}");
    assert_eq!(report["forfeits"], json!([1, 0]));
    wait_for_no_engines(&dir);
}

#[test]
fn a_crash_or_an_illegal_move_forfeits_one_game() {
    assert_forfeits_and_restarts(
        "crash",
        "--nodes 5",
        "crash",
        "exit status: 3) after writing `out of cheese`",
    );
    assert_forfeits_and_restarts("illegal", "--nodes 5", "illegal move", "White played `a1h8`");
}

#[test]
fn a_flood_forfeits_one_game() {
    assert_forfeits_and_restarts("flood", "--nodes 5 --timeout 60", "flood", "without saying `bestmove`");
    assert_forfeits_and_restarts("endless-line", "--nodes 5 --timeout 60", "flood", "a line of more than");
}

#[test]
fn a_hang_forfeits_one_game_under_a_node_limit() {
    assert_forfeits_and_restarts(
        "hang",
        "--nodes 5 --timeout 2",
        "hang",
        "did not say `bestmove` within 2.0 s",
    );
}

#[test]
fn a_hang_forfeits_one_game_under_a_time_limit() {
    assert_forfeits_and_restarts("trickle", "--movetime 1", "hang", "within 1.0 s");
    assert_forfeits_and_restarts("hang", "--tc 1+0.01", "time forfeit", "within 1.0 s");
}

#[test]
fn an_engine_that_may_not_play_this_game_is_refused_before_any() {
    let dir = with_mock();
    let cases: [(&str, &str, &[&str]); 7] = [
        (
            "illegal",
            "--rules sarvatobhadra",
            &["does not offer the variant sarvatobhadra", "chaturanga, chess, shatranj"],
        ),
        ("illegal", "--rules chaturanga", &["may be another game", "variant=chaturanga"]),
        ("illegal", "--rules shatranj --rule elephant=silver", &["may be another game"]),
        ("illegal,variant=makruk", "", &["does not offer the variant makruk"]),
        ("illegal,option.Hsah=1", "--rules shatranj", &["unknown engine option `Hsah`"]),
        ("chess", "--rules shatranj", &["no option UCI_Variant"]),
        ("mute", "--timeout 0.2", &["did not say `uciok`"]),
    ];
    for (engine, flags, parts) in cases {
        dir.call_fails(&format!("match 'uci:sh @mock.sh {engine}' random {flags} --pgn games.pgn"), parts);
    }
    let ours = format!("'uci:\"{PROGRAM}\" uci --checkpoint @shatranj.safetensors'");
    dir.call_fails(
        &format!("match {ours} random --rules sarvatobhadra --timeout 60"),
        &["cannot play sarvatobhadra"],
    );
    assert!(!dir.path("games.pgn").exists());
    for engine in ["illegal,variant=chaturanga", "chess,variant=none"] {
        assert_eq!(dir.call(&format!("match 'uci:sh @mock.sh {engine}' random --games 1"))["games"], 1);
    }
    wait_for_no_engines(&dir);
}

#[test]
fn no_engine_or_child_of_one_outlives_the_referee() {
    for name in ["INT", "TERM", "KILL"] {
        let dir = with_mock();
        let command = "match 'uci:sh mock.sh hang' random --rules shatranj --timeout 600 --concurrency 1 --pgn games.pgn";
        let child = dir.command(command).spawn().unwrap();
        wait_until("the engine hangs", || dir.path("hanging").exists());
        dir.call_fails("match random random --pgn games.pgn", &["another match or tournament is writing"]);
        let message = end(child, name);
        assert!(name == "KILL" || message.contains("stopped after 0 of 100 games"), "{message}");
        assert_eq!(dir.read("games.pgn"), "", "a stopped game is no forfeit");
        wait_for_no_engines(&dir);
    }
}

#[test]
fn an_interrupted_tournament_resumes_to_the_same_games_and_standings() {
    let dir = TestDir::new();
    let command = |out: &str, games: u32| {
        format!("tournament material material,nodes=30 random --nodes 100 --games {games} --out {out}")
    };
    let written = || tags(&dir.read("broken/games.pgn"), "Result").len();
    for name in ["KILL", "INT", "KILL"] {
        let (before, child) = (written(), dir.command(&command("broken", 1_000_000)).spawn().unwrap());
        wait_until("more games are written", || written() > before + 3);
        end(child, name);
        if name != "KILL" {
            let saved: serde_json::Value = serde_json::from_str(&dir.read("broken/standings.json")).unwrap();
            assert_eq!(saved["games"], written());
        }
    }
    let rounds =
        tags(&dir.read("broken/games.pgn"), "Round").iter().map(|round| round.parse().unwrap()).max();
    let total = 2 * (rounds.unwrap_or(0_u32) + 1);
    assert_eq!(dir.json(&command("broken", total)), dir.json(&command("whole", total)));
    let sorted = |out: &str| {
        let mut games = games(&undated(&dir.read(&format!("{out}/games.pgn"))));
        games.sort();
        games
    };
    assert_eq!((sorted("broken").len(), sorted("broken")), (3 * total as usize, sorted("whole")));
}

/// A player that answers `go` with these lines, parted by semicolons, and that move.
fn scripted(dir: &TestDir, name: &str, played: &str, lines: &str) -> String {
    dir.write("scripted.sh", include_str!("scripted_engine.sh"));
    format!("'uci:sh @scripted.sh {name} {played} \"{}\",variant=none'", lines.replace(';', "\" \""))
}

#[test]
fn a_bound_is_no_score_and_adjudicates_nothing() {
    let dir = TestDir::new();
    let cases = [
        ("info depth 3 score cp 900", "adjudicated win", "e3 {+9.00/3}"),
        ("info depth 3 score cp 900 upperbound", "move limit", "e3 e6"),
        ("info score mate 2 lowerbound depth 3;info depth 4 string score cp 900", "move limit", "e3 e6"),
        ("info depth 3 score cp 900;info depth 4 score cp 950 lowerbound", "adjudicated win", "e3 {+9.00/3}"),
        ("info depth 3 score cp 900;info depth 4 score cp 10 upperbound", "move limit", "e3 {+9.00/3}"),
    ];
    for (number, (lines, ending, comment)) in cases.into_iter().enumerate() {
        let (white, black) =
            (scripted(&dir, "A", "e2e3", lines), scripted(&dir, "B", "e7e6", "info score cp -900"));
        let flags = "--games 1 --opening-plies 0 --win-score 500 --win-moves 1 --max-moves 1";
        dir.call(&format!("match {white} {black} {flags} --pgn {number}.pgn"));
        let pgn = dir.read(&format!("{number}.pgn"));
        assert!(tags(&pgn, "Ending") == [ending] && pgn.contains(comment), "{pgn}");
    }
}

#[test]
fn our_engine_that_cannot_search_stops_the_match_and_is_never_rated() {
    let dir = TestDir::new();
    // Version 0.1.0 reports the failure, and then plays the first legal move.
    let old = scripted(&dir, "Chaturanga", "e2e3", "info string error: cannot allocate the hash table");
    dir.call_fails(
        &format!("match {old} random --games 1 --pgn games.pgn"),
        &["cannot search: cannot allocate"],
    );
    let ours = format!("'uci:\"{PROGRAM}\",search=alphabeta' random --rules sarvatobhadra --timeout 60");
    dir.call_fails(
        &format!("match {ours} --concurrency 1 --pgn games.pgn"),
        &["cannot search: alpha-beta needs"],
    );
    assert_eq!(dir.read("games.pgn"), "");
}
