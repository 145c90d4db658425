//! The commands that a person uses on one position or game: `analyse` and `play`.

use chaturanga::arena::read_pgn_game;
use chaturanga::game::{Kind, Position, Rules};

use super::workshop::Workshop;

const MATE_IN_ONE: &str = "--checkpoint chaturanga.safetensors --fen 'k7/7p/1K6/8/8/8/8/6R1 w'";

#[test]
fn analyse_finds_a_mate_and_knows_a_finished_game() {
    let workshop = Workshop::new().with_network("chaturanga");
    let found = workshop.json(&format!("analyse {MATE_IN_ONE} --nodes 500"));
    assert!(
        found["best_move"] == "g1g8" && found["mate"] == 1 && found["lines"][0]["san"] == "Rg8#",
        "{found}"
    );
    assert!(workshop.converse(&format!("analyse {MATE_IN_ONE} --depth 3"), "").contains("Rg8#        +M1"));
    let over = workshop.json(&format!("analyse {MATE_IN_ONE} --moves Rg8 --nodes 10"));
    assert!(over["best_move"].is_null() && over["result"] == "1-0", "{over}");
    workshop.refuses(&format!("analyse {MATE_IN_ONE} --rules sarvatobhadra"), &["cannot play sarvatobhadra"]);
}

#[test]
fn before_a_roll_analyse_gives_a_move_for_each_face() {
    let workshop = Workshop::new().with_network("sarvatobhadra");
    let start = Position::start(Rules::preset("sarvatobhadra").unwrap());
    for nodes in [1, 600] {
        let found = workshop.json(&format!("analyse --checkpoint sarvatobhadra.safetensors --nodes {nodes}"));
        assert_eq!(found["faces"].as_array().unwrap().len(), 6);
        for (kind, face) in Kind::ALL.into_iter().zip(found["faces"].as_array().unwrap()) {
            assert!(face["roll"] == kind.face() && face["value"].is_f64(), "{face}");
            start.rolled(kind).unwrap().parse_move(face["best_move"].as_str().unwrap()).unwrap();
        }
        start.parse_move(found["best_move"].as_str().unwrap()).unwrap();
    }
}

#[test]
fn a_person_can_err_undo_ask_and_win() {
    let workshop = Workshop::new().with_network("chaturanga");
    let script = "Qd4\nundo\ng1g2\nundo\nlevel 11\nhint\nRg8\nsave game.pgn\nsave game.pgn\nKb5";
    let output = workshop.converse(&format!("play {MATE_IN_ONE}"), script);
    let expected = [
        "`Qd4` is not one legal move",
        "no move to take back",
        "The engine plays",
        "from 1 to 10",
        "Hint: Rg8# (g1g8); it wins by force in 1",
        "You win: 1-0 (checkmate)",
        "cannot write game.pgn",
        "The game is over",
    ];
    expected.iter().fold(output.as_str(), |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no `{part}` in {output}")).1
    });
    assert_eq!(read_pgn_game(&workshop.read("game.pgn"), None).unwrap().turns().len(), 1);
}

#[test]
fn dice_are_shown_and_undo_does_not_change_them() {
    let workshop = Workshop::new().with_network("sarvatobhadra");
    let script = "Kd8\nundo\n".repeat(12);
    let output =
        workshop.converse("play --checkpoint sarvatobhadra.safetensors --side black --seed 3", script);
    let rolls: Vec<&str> = output.lines().filter(|line| line.starts_with("The engine rolls [")).collect();
    assert!(rolls.len() == 13 && rolls[1..].iter().all(|roll| *roll == rolls[1]), "{output}");
    assert!(output.contains("    h  g  f  e  d  c  b  a"), "Black's army stands nearest");
}
