//! Endgame tables as users meet them: the commands, both searches, the referee and annotation.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;

use chaturanga::engine::Score;
use chaturanga::game::{Game, Position, Rules, Side};
use chaturanga::network::Network;
use chaturanga::search::{Algorithm, Analysis, Engine, EngineOptions, Limits, Proof};
use chaturanga::support::random;
use chaturanga::tables::{BuildPlan, ExactResult, Material, Tables};
use rand::seq::IndexedRandom;
use serde_json::Value;

/// As-Suli's Diamond, which he said in the tenth century that White wins.
const DIAMOND: &str = "8/8/8/3k4/8/1KQ5/8/q7 w - - 0 1";
const SEARCHES: [Algorithm; 2] = [Algorithm::AlphaBeta, Algorithm::Mcts];

fn shatranj() -> Rules {
    Rules::preset("shatranj").unwrap()
}

fn build(folder: &Path, rules: Rules, materials: &[&str]) -> usize {
    let materials: Vec<Material> = materials.iter().map(|name| name.parse().unwrap()).collect();
    BuildPlan::new(folder, rules, &materials).unwrap().run(&AtomicBool::new(false), &mut |_, _| {}).unwrap()
}

static FOLDER: LazyLock<&Path> = LazyLock::new(|| {
    let folder = Path::new(concat!(env!("CARGO_TARGET_TMPDIR"), "/tables"));
    let _ = fs::remove_dir_all(folder);
    build(folder, shatranj(), &["KQvKQ", "KNvKR"]);
    folder
});

fn tables() -> Tables {
    Tables::open(&FOLDER).unwrap()
}

fn engine(algorithm: Algorithm, tables: Tables) -> Engine {
    let mut options = EngineOptions::default();
    (options.algorithm, options.hash_mb) = (algorithm, 4);
    Engine::new(Network::untrained(shatranj(), 1), options).with_tables(Some(tables))
}

fn search(engine: &mut Engine, game: &Game) -> anyhow::Result<Analysis> {
    engine.search(game, &Limits::nodes(2000), &AtomicBool::new(false), &mut |_| {})
}

/// The output, or else the error.
fn run(arguments: &[&str], folder: &Path, input: &str) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_chaturanga-eval"));
    let script = tempfile::NamedTempFile::new().unwrap();
    fs::write(&script, input).unwrap();
    let output =
        command.args(arguments).arg("--tables").arg(folder).stdin(Stdio::from(script.reopen().unwrap()));
    let output = output.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn probe(folder: &Path, rules: &[&str], fen: &str) -> Result<Value, String> {
    let arguments = [&["tables", "probe", "--json", "--fen", fen, "--rules"], rules].concat();
    run(&arguments, folder, "").map(|output| output.parse().unwrap())
}

#[test]
fn the_diamond_is_won_by_as_sulis_move_and_the_count_of_quiet_plies_decides_it() {
    let found = probe(&FOLDER, &["shatranj"], DIAMOND).unwrap();
    assert_eq!((&found["result"], &found["moves"][0]["uci"]), (&"win".into(), &"b3b4".into()));
    let distance = found["distance"].as_u64().unwrap();
    let with_count =
        |plies: u64| probe(&FOLDER, &["shatranj"], &DIAMOND.replace("0 1", &format!("{plies} 1"))).unwrap();
    assert_eq!(with_count(140 - distance)["result"], "win");
    assert_eq!(with_count(141 - distance)["result"], "draw");
}

#[test]
fn both_searches_win_the_longest_ending_with_no_ply_to_spare() {
    let tables = tables();
    for (summary, _) in tables.summaries(&shatranj()) {
        let longest = summary.longest[0].as_ref().unwrap();
        for (algorithm, spare, winner) in
            SEARCHES.into_iter().flat_map(|one| [(one, 0, Some(Side::White)), (one, 1, None)])
        {
            let fen = longest.fen.replace(" 0 1", &format!(" {} 1", 140 + spare - longest.plies));
            let (mut game, mut engine) =
                (Game::from_fen(shatranj(), Some(&fen)).unwrap(), engine(algorithm, tables.clone()));
            while game.outcome().is_none() {
                game.play(search(&mut engine, &game).unwrap().best_move().unwrap()).unwrap();
            }
            assert_eq!(game.outcome().unwrap().winner, winner, "{fen}");
        }
    }
}

#[test]
fn a_capture_into_a_table_is_a_proven_win_and_no_mate() {
    // After Kxb3 the last Mantri is trapped, with its Raja far away.
    let game = Game::from_fen(shatranj(), Some("8/8/8/7k/8/Kq6/3Q4/q7 w")).unwrap();
    for algorithm in SEARCHES {
        let found = search(&mut engine(algorithm, tables()), &game).unwrap();
        assert!(matches!(found.proof, Some(proof @ Proof::Win(_)) if proof.is_from_tables()), "{found:?}");
        assert!(matches!(Score::new(found.wdl, found.proof), Score::Centipawns(19_900..20_000)));
    }
}

#[test]
fn what_a_search_without_tables_proves_is_what_the_tables_say() {
    let (tables, mut random, mut proven) = (tables(), random::stream(1, 0), 0);
    let mut engine = Engine::new(Network::shipped(&shatranj()).unwrap(), EngineOptions::default());
    for fen in ["8/8/2k1n3/8/8/3K4/8/R7 w", DIAMOND].into_iter().cycle().take(300) {
        let mut game = Game::from_fen(shatranj(), Some(fen)).unwrap();
        while game.turns().len() < 20 && game.outcome().is_none() {
            game.play(*game.position().legal_moves().choose(&mut random).unwrap()).unwrap();
        }
        let game = Game::from_position(*game.position());
        let entry = tables.probe(game.position()).unwrap().unwrap();
        let (result, plies) =
            match search(&mut engine, &game).unwrap().proof.filter(|_| game.outcome().is_none()) {
                Some(Proof::Win(plies)) => (ExactResult::Win, plies),
                Some(Proof::Loss(plies)) => (ExactResult::Loss, plies),
                _ => continue,
            };
        assert!(entry.result == result && entry.distance <= plies, "{:?}", game.position());
        proven += 1;
    }
    assert!(proven > 20, "{proven}");
}

#[test]
fn tables_serve_only_the_rules_that_they_are_for() {
    let refusal = |rules: &[&str], fen| probe(&FOLDER, rules, fen).unwrap_err();
    assert!(refusal(&["chaturanga"], DIAMOND).contains("only one with bare_king=reply"));
    assert!(refusal(&["shatranj", "--rule", "quiet_moves=50"], DIAMOND).contains("quiet_moves=70"));
    assert!(
        refusal(&["shatranj", "--rule", "raja_leap=true"], "8/8/8/3k4/8/1KQ5/8/q7 w K").contains("raja_leap")
    );
    assert!(refusal(&["shatranj"], "8/8/8/3k4/8/1KB5/8/q7 w").contains("no table KQvKB"));
    assert!(refusal(&["sarvatobhadra"], "8/8/8/3k4/8/1K6/8/Q7 w").contains("lone-raja"));
    // No Gaja is on the board, and none can appear.
    assert_eq!(probe(&FOLDER, &["shatranj", "--rule", "elephant=silver"], DIAMOND).unwrap()["result"], "win");
}

#[test]
fn a_damaged_table_is_never_believed_and_a_build_mends_it() {
    let (folder, game) = (tempfile::tempdir().unwrap(), Game::from_fen(shatranj(), Some(DIAMOND)).unwrap());
    assert_eq!([(); 2].map(|()| build(folder.path(), shatranj(), &["kqvkq"])), [1, 0]);
    let path = fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
    let (sound, truth) = (fs::read(&path).unwrap(), tables().moves(&game).unwrap());
    let mut refused = 0;
    for place in (0..24).chain((24..sound.len()).step_by(sound.len() / 200)) {
        let mut bytes = sound.clone();
        bytes[place] ^= 16;
        fs::write(&path, bytes).unwrap();
        match Tables::open(folder.path()).and_then(|tables| tables.moves(&game)) {
            Ok(moves) => assert_eq!(moves, truth),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 30, "{refused}");

    let header_end = 20 + u32::from_le_bytes(sound[12..16].try_into().unwrap()) as usize;
    fs::write(&path, [&sound[..header_end], &vec![0; sound.len() - header_end]].concat()).unwrap();
    let before_table = Game::from_fen(shatranj(), Some("8/8/8/7k/8/Kq6/3Q4/q7 w")).unwrap();
    for algorithm in SEARCHES {
        let error =
            search(&mut engine(algorithm, Tables::open(folder.path()).unwrap()), &before_table).unwrap_err();
        assert!(error.to_string().contains("is damaged"), "{error}");
    }
    assert_eq!(build(folder.path(), shatranj(), &["KQvKQ"]), 1);
    assert!(fs::read(&path).unwrap() == sound);
}

#[test]
fn bad_materials_are_named() {
    for (material, cause) in
        [("KQRRvKR", "6 pieces"), ("QRvKR", "one K"), ("KXvK", "letters"), ("KRvK", "bare")]
    {
        let folder = tempfile::tempdir().unwrap();
        let error = run(&["tables", "build", "--material", material], folder.path(), "").unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn the_referee_annotation_and_uci_use_them() {
    let folder = tempfile::tempdir().unwrap();
    let [book, pgn, out] =
        ["book.epd", "game.pgn", "out.pgn"].map(|name| folder.path().join(name).display().to_string());
    fs::write(&book, DIAMOND).unwrap();
    let players = [
        "match", "random", "material", "--rules", "shatranj", "--games", "2", "--book", &book, "--pgn", &pgn,
    ];
    run(&players, &FOLDER, "").unwrap();
    let games = fs::read_to_string(&pgn).unwrap();
    assert_eq!((games.matches("[Result \"1-0\"]").count(), games.matches("endgame tables").count()), (2, 2));

    fs::write(&pgn, format!("[Variant \"shatranj\"]\n[FEN \"{DIAMOND}\"]\n\n1. Kb4 Kd6 2. Ka5 *\n")).unwrap();
    run(&["annotate", "--pgn", &pgn, "--out", &out], &FOLDER, "").unwrap();
    let annotated = fs::read_to_string(&out).unwrap().replace('\n', " ");
    assert!(
        annotated.contains("[%exact 1-0]") && annotated.contains("[%exact 1/2-1/2] Blunder"),
        "{annotated}"
    );

    let script = format!("setoption name UCI_Variant value shatranj\nposition fen {DIAMOND}\ngo nodes 10\n");
    let said = run(&["uci"], &FOLDER, &script).unwrap();
    assert!(said.contains("score cp 199") && said.contains("bestmove b3b4"), "{said}");
}

#[test]
fn a_trained_network_knows_an_ending_better_than_an_untrained_one() {
    let folder = tempfile::tempdir().unwrap();
    let untrained = folder.path().join("untrained.safetensors");
    Network::untrained(shatranj(), 1).save(&untrained).unwrap();
    let value_share = |flags: &[&str]| {
        let arguments =
            [&["tables", "score", "--json", "--nodes", "10", "--positions", "200"], flags].concat();
        let report: Value = run(&arguments, &FOLDER, "").unwrap().parse().unwrap();
        report["endings"][0]["value"]["value"].as_f64().unwrap()
    };
    assert!(value_share(&["--rules", "shatranj"]) > value_share(&["--run", untrained.to_str().unwrap()]));
    assert!(run(&["tables", "list", "--rules", "shatranj"], &FOLDER, "").unwrap().contains("KRvKN"));
    assert!(tables().probe(&Position::start(shatranj())).unwrap().is_none());
}
