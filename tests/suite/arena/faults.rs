//! Engines that misbehave, and a referee that is interrupted or killed.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use super::events::undated;
use super::workshop::{PROGRAM, Workshop, games, tags};

fn with_mock() -> Workshop {
    let workshop = Workshop::new().with_network("shatranj");
    workshop.write("mock.sh", include_str!("mock_engine.sh"));
    workshop
}

fn await_that(what: &str, mut holds: impl FnMut() -> bool) {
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

fn await_no_engines(workshop: &Workshop) {
    // In a container nobody may reap an orphan, which then lingers as a zombie.
    let is_zombie = |pid: &str| {
        std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z"))
    };
    let pids = workshop.read("pids");
    assert!(!pids.is_empty());
    await_that("the engines have gone", || pids.lines().all(|pid| is_zombie(pid) || !signal("0", pid)));
}

fn end(mut child: Child, name: &str) -> String {
    assert!(signal(name, child.id()));
    await_that("the referee has gone", || child.try_wait().unwrap().is_some());
    let output = child.wait_with_output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

fn assert_forfeits_and_restarts(fault: &str, flags: &str, ending: &str, detail: &str) {
    let workshop = with_mock();
    let command = format!("match 'uci:sh @mock.sh {fault}' random --rules shatranj --games 2 {flags}");
    let report =
        workshop.call(&format!("{command} --opening-plies 0 --max-moves 1 --concurrency 1 --pgn games.pgn"));
    let pgn = workshop.read("games.pgn");
    assert_eq!(
        (tags(&pgn, "Ending"), tags(&pgn, "Result")),
        (vec![ending, "move limit"], vec!["0-1", "1/2-1/2"]),
        "{pgn}"
    );
    assert!(tags(&pgn, "Fault")[0].contains(detail), "{pgn}");
    assert_eq!(report["forfeits"], json!([1, 0]));
    await_no_engines(&workshop);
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
    let workshop = with_mock();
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
        workshop
            .call_fails(&format!("match 'uci:sh @mock.sh {engine}' random {flags} --pgn games.pgn"), parts);
    }
    let ours = format!("'uci:\"{PROGRAM}\" uci --checkpoint @shatranj.safetensors'");
    workshop.call_fails(
        &format!("match {ours} random --rules sarvatobhadra --timeout 60"),
        &["cannot play sarvatobhadra"],
    );
    assert!(!workshop.path("games.pgn").exists());
    for engine in ["illegal,variant=chaturanga", "chess,variant=none"] {
        assert_eq!(workshop.call(&format!("match 'uci:sh @mock.sh {engine}' random --games 1"))["games"], 1);
    }
    await_no_engines(&workshop);
}

#[test]
fn no_engine_or_child_of_one_outlives_the_referee() {
    for name in ["INT", "TERM", "KILL"] {
        let workshop = with_mock();
        let command = "match 'uci:sh mock.sh hang' random --rules shatranj --timeout 600 --concurrency 1 --pgn games.pgn";
        let child = workshop.command(command).spawn().unwrap();
        await_that("the engine hangs", || workshop.path("hanging").exists());
        workshop
            .call_fails("match random random --pgn games.pgn", &["another match or tournament is writing"]);
        let message = end(child, name);
        assert!(name == "KILL" || message.contains("stopped after 0 of 100 games"), "{message}");
        assert_eq!(workshop.read("games.pgn"), "", "a stopped game is no forfeit");
        await_no_engines(&workshop);
    }
}

#[test]
fn an_interrupted_tournament_resumes_to_the_same_games_and_standings() {
    let workshop = Workshop::new();
    let command = |out: &str, games: u32| {
        format!("tournament material material,nodes=30 random --nodes 100 --games {games} --out {out}")
    };
    let written = || tags(&workshop.read("broken/games.pgn"), "Result").len();
    for name in ["KILL", "INT", "KILL"] {
        let (before, child) = (written(), workshop.command(&command("broken", 1_000_000)).spawn().unwrap());
        await_that("more games are written", || written() > before + 3);
        end(child, name);
        if name != "KILL" {
            let saved: serde_json::Value =
                serde_json::from_str(&workshop.read("broken/standings.json")).unwrap();
            assert_eq!(saved["games"], written());
        }
    }
    let rounds =
        tags(&workshop.read("broken/games.pgn"), "Round").iter().map(|round| round.parse().unwrap()).max();
    let total = 2 * (rounds.unwrap_or(0_u32) + 1);
    assert_eq!(workshop.call(&command("broken", total)), workshop.call(&command("whole", total)));
    let sorted = |out: &str| {
        let mut games = games(&undated(&workshop.read(&format!("{out}/games.pgn"))));
        games.sort();
        games
    };
    assert_eq!((sorted("broken").len(), sorted("broken")), (3 * total as usize, sorted("whole")));
}
