//! What the two programs share: their help, the player's commands, and the way to name a run.

use std::path::Path;
use std::process::{Command, Output};

use chaturanga::game::Rules;
use chaturanga::network::Network;
use serde_json::Value;
use tempfile::TempDir;

const TRAINER: &str = env!("CARGO_BIN_EXE_chaturanga");
const EVAL: &str = env!("CARGO_BIN_EXE_chaturanga-eval");

fn output(program: &str, arguments: &str, folder: &Path) -> Output {
    Command::new(program).args(arguments.split(' ')).current_dir(folder).output().unwrap()
}

fn run(program: &str, arguments: &str, folder: &Path) -> String {
    let output = output(program, arguments, folder);
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Each command of the help, as `HEADING NAME`.
fn commands(program: &str) -> Vec<String> {
    let (help, mut heading, mut found) = (run(program, "--help", Path::new(".")), "", Vec::new());
    for line in help.lines().take_while(|&line| line != "Options:") {
        match line.strip_prefix("  ").and_then(|rest| rest.split(' ').next()) {
            None => heading = line,
            Some("") => {}
            Some(name) => found.push(format!("{heading} {name}")),
        }
    }
    found
}

#[test]
fn the_help_is_grouped_by_job_and_the_trainer_has_each_of_the_players_commands() {
    let (all, players) = (commands(TRAINER), commands(EVAL));
    assert!(players.iter().all(|command| all.contains(command)), "{players:?} and {all:?}");
    for command in ["Evaluate: match", "Evaluate: bench", "Study: serve"] {
        assert!(players.contains(&command.into()), "{players:?}");
    }
    assert!(all[0] == "Train: train" && all.contains(&"Study: theory".into()), "{all:?}");
}

#[test]
fn every_command_that_takes_a_run_has_the_same_flag_for_it() {
    // `rate` reads games from PGN, and the others make their own runs or need none.
    let without = ["experiment", "atlas", "prove", "rate", "tables", "rules", "position", "perft"];
    for command in commands(TRAINER) {
        let name = command.split(' ').nth(1).unwrap();
        let help = run(TRAINER, &format!("{name} --help"), Path::new("."));
        assert_eq!(help.contains("--run"), !without.contains(&name), "{help}");
    }
}

#[test]
fn both_programs_play_the_same_match_and_a_run_keeps_its_place_in_it() {
    let folder = TempDir::new().unwrap();
    std::fs::create_dir(folder.path().join("net")).unwrap();
    Network::untrained(Rules::default(), 1).save(&folder.path().join("net/gen-000000.safetensors")).unwrap();
    let result = |program, players: &str| -> Value {
        let arguments = format!("match {players} --nodes 4 --games 2 --max-moves 8 --json");
        run(program, &arguments, folder.path()).parse().unwrap()
    };
    let (first, second) = (result(EVAL, "net random"), result(EVAL, "random net"));
    assert_ne!(first, second);
    assert_eq!(result(TRAINER, "--run net random"), first);
    assert_eq!(result(TRAINER, "random --run=net"), second);

    let refusal = output(TRAINER, "match net random --run --json", folder.path());
    assert!(
        String::from_utf8_lossy(&refusal.stderr).contains("a value is required for '--run"),
        "{refusal:?}"
    );
}

#[test]
fn an_unbalanced_book_gives_decisive_games_under_any_rules() {
    let folder = TempDir::new().unwrap();
    for rules in ["shatranj", "chaturanga --rule elephant=silver", "sarvatobhadra"] {
        let said = run(
            TRAINER,
            &format!("book --unbalanced --rules {rules} --count 20 --epd book.epd"),
            folder.path(),
        );
        assert!(said.starts_with("Wrote 20 positions"), "{said}");
        let arguments = format!(
            "match shipped shipped,nodes=60 --rules {rules} --book book.epd --nodes 50 --games 40 --json"
        );
        let report: Value = run(EVAL, &arguments, folder.path()).parse().unwrap();
        assert!(report["draws"].as_u64().unwrap() < 24, "{report}");
    }
    let refusal = output(TRAINER, "book --epd book.epd", folder.path());
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("--run"), "{refusal:?}");
}
