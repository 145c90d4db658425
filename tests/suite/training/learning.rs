//! The loop: it learns, repeats itself, stores what it played, and starts from others' work.

use std::fs;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use chaturanga::game::Rules;
use chaturanga::game::readers::read_pgn_game;
use chaturanga::network::Network;
use chaturanga::store::{Generations, export_pgn};
use chaturanga::support::random;
use chaturanga::train::{Request, train};

use super::harness::{Run, assert_names, assert_refused, complete, cut_short};
use crate::common::{match_results, random_rules};

const LEARNING: [&str; 6] = [
    "training.lambda=0.99",
    "selfplay.games=24",
    "selfplay.simulations=12",
    "selfplay.final_simulations=12",
    "training.batch=256",
    "training.reuse=2",
];

fn assert_beats_its_untrained_self(run: &Run) {
    let players = [run.folder().latest(), run.file("checkpoints/gen-000000.safetensors")];
    let [trained, untrained] = players.map(|path| format!("{},search=mcts", path.display()));
    let tally = match_results([&trained, &untrained], &[("games", "60"), ("nodes", "16")]);
    assert!(tally.elo() > tally.margin(), "{tally}");
}

#[test]
fn a_short_run_learns_and_another_learns_from_its_compact_shards() {
    let run = Run::trained(12, &[&LEARNING[..], &["storage.save_every=30s"]].concat());
    assert_beats_its_untrained_self(&run);
    let shards = run.folder().shards().unwrap();
    let bytes: u64 = shards.iter().map(|shard| shard.metadata().unwrap().len()).sum();
    assert!(bytes <= 32 * run.last().positions, "{bytes} bytes for {} positions", run.last().positions);

    // Its own eight games could teach it nothing.
    let pretrained = Run::new();
    let mut request =
        pretrained.request(1, &["training.batch=256", "training.lambda=0.99", "training.reuse=1", "seed=2"]);
    request.games_from = Some(run.path.clone());
    assert_eq!(complete(&request).unwrap().1, "");
    assert_beats_its_untrained_self(&pretrained);
    assert_eq!(pretrained.last().games, 8);
    pretrained.assert_adds_up();
}

#[test]
fn the_same_seed_threads_and_generations_give_the_same_checkpoint() {
    let (here, program, other_seed) =
        (Run::trained(4, &["threads=2", "seed=7"]), Run::new(), Run::trained(4, &["threads=2", "seed=8"]));
    // Neither when it saves nor its evaluation matches may matter.
    let flags = "--generations 4 --threads 2 --seed 7 --set storage.save_every=30s --set evaluation.checks=2";
    let output = program.trainer(flags).succeeds();
    assert_names(
        &output,
        &[
            "games/s",
            "playouts/s",
            "value loss",
            "draws",
            "Against random",
            "Against material",
            "Generation 4 is rated",
        ],
    );
    assert!(here.bytes("latest.safetensors") == program.bytes("latest.safetensors"));
    assert!(here.bytes("latest.safetensors") != other_seed.bytes("latest.safetensors"));
}

#[test]
fn a_budget_of_playouts_ends_close_to_it_however_slow_the_machine_is() {
    let (quick, slow) = (Run::new(), Run::new());
    let settings = ["budget.playouts=40_000", "threads=2", "selfplay.final_simulations=8"];
    complete(&quick.request(0, &settings)).unwrap();
    let request =
        slow.request(0, &[&settings[..], &["storage.save_every=50ms", "evaluation.checks=3"]].concat());
    train(&request, &AtomicBool::new(false), &mut |_| std::thread::sleep(Duration::from_millis(20))).unwrap();
    assert!(quick.bytes("latest.safetensors") == slow.bytes("latest.safetensors"));
    let totals = |run: &Run| Vec::from_iter(run.metrics().iter().map(|line| line.playouts));
    assert_eq!(totals(&quick), totals(&slow));
    // A generation has some 20,000 playouts.
    assert!((40_000..46_000).contains(&quick.last().playouts), "{:?}", totals(&quick));
    quick.assert_adds_up();

    // Every search takes all its playouts, but for those that a forced or proven move cuts short.
    let run = Run::new();
    run.trainer("--playouts 1e4").succeeds();
    let searches = run.games().iter().map(|game| game.searches().flatten().count() as u64).sum::<u64>();
    assert!((3 * searches..=4 * searches).contains(&run.last().playouts), "{searches}, {:?}", run.last());
}

#[test]
fn under_any_rules_stored_games_replay_to_their_result_and_export_as_pgn() {
    let mut random = random::stream(3, 0);
    let drawn = (0..6).map(|_| random_rules(&mut random));
    for rules in drawn.chain([Rules::preset("sarvatobhadra").unwrap()]) {
        let run = Run::new();
        let mut request = run.request(2, &["evaluation.checks=1"]);
        request.rule_changes = rules.changes_from(&Rules::default());
        complete(&request).unwrap();
        run.assert_adds_up();

        let (games, path) = (run.games(), run.scratch.path().join("games.pgn"));
        assert_eq!(export_pgn(&run.folder(), Generations::ALL, &path).unwrap(), 16);
        let pgn = fs::read_to_string(path).unwrap();
        let texts: Vec<String> = pgn.split("[Event ").skip(1).map(|rest| format!("[Event {rest}")).collect();
        assert_eq!(texts.len(), games.len());
        for (record, text) in games.iter().zip(texts) {
            assert!(record.has_targets() && *record.start.rules() == rules);
            let (replayed, read) = (record.replay().unwrap(), read_pgn_game(&text, None).unwrap());
            assert_eq!(replayed.outcome(), Some(record.outcome), "{rules}");
            let moves = read.turns().iter().map(|turn| turn.played);
            assert!(moves.eq(record.plies.iter().map(|ply| ply.played)), "{text}");
            assert_eq!(read.outcome(), Some(record.outcome), "{text}");
        }
    }
}

#[test]
fn decided_positions_get_a_quarter_of_the_playouts() {
    // At 0 every position counts as decided, and at 1 none.
    let [all, none, quarter] = [(0, 80), (1, 80), (1, 20)].map(|(chance, playouts)| {
        let settings = [
            format!("selfplay.decided_chance={chance}"),
            format!("selfplay.simulations={playouts}"),
            "selfplay.reuse_tree=false".to_owned(),
        ];
        let run = Run::trained(1, &settings.each_ref().map(String::as_str));
        let searches: usize = run.games().iter().map(|game| game.searches().flatten().count()).sum();
        run.last().playouts as f64 / searches as f64
    });
    assert!((all / quarter - 1.0).abs() < 0.02 && none > 3.5 * all, "{all}, {none} and {quarter}");
}

#[test]
fn a_generation_of_short_games_takes_more_of_them() {
    let run = Run::trained(
        1,
        &["rules=sarvatobhadra", "selfplay.lone_raja_lapses=0", "trainer.least_positions=3000"],
    );
    assert!((3000..4500).contains(&run.last().positions), "{}", run.last().positions);
}

#[test]
fn a_finished_run_stays_as_it_is_until_a_larger_budget_extends_it() {
    let run = Run::trained(2, &["evaluation.checks=1"]);
    let files = || ["latest.safetensors", "metrics.jsonl", "trainer.state"].map(|name| run.bytes(name));
    let before = files();
    let (summary, _) = complete(&run.request(2, &["evaluation.checks=1"])).unwrap();
    assert!(files() == before);
    assert_eq!(summary.strength.unwrap(), run.last().strength);

    run.train(4, &[]).unwrap();
    assert_eq!((run.last().generation, run.last().games), (4, 32));
    assert!(run.bytes("metrics.jsonl").starts_with(&before[1]));
    run.assert_adds_up();

    let seconds = run.last().seconds + 0.3;
    run.train(0, &[&format!("budget.time={:.0}ms", seconds * 1000.0 + 1.0)]).unwrap();
    assert!(run.last().seconds >= seconds);
    // The generation that the clock cut short has no line of its own with a handful of games.
    let counts: Vec<u64> = run.metrics().iter().map(|line| line.endings.values().sum()).collect();
    assert!(counts.iter().all(|&games| games >= 4) && counts.iter().sum::<u64>() == run.last().games);
    run.assert_adds_up();
}

#[test]
fn a_new_run_starts_from_the_weights_and_rules_of_another() {
    let (source, run) = (Run::trained(2, &["rules=shatranj"]), Run::new());
    let mut request = run.request(1, &["network.family=resnet"]);
    request.from = Some(source.folder().latest());
    assert_refused(complete(&request), &["sparse 32+32", "resnet 3x32", "--games-from"]);

    request.settings[1] = "network.value_width=32".into();
    request.from = Some(source.path.clone());
    complete(&request).unwrap();
    let [theirs, first] = [source.folder().latest(), run.file("checkpoints/gen-000000.safetensors")]
        .map(|path| Network::load(&path).unwrap());
    assert_eq!(first.info().rules, Rules::preset("shatranj").unwrap());
    let start = source.games()[0].start;
    let [theirs, first] = [theirs, first].map(|network| network.predict(&start).unwrap().wdl.value());
    assert!((theirs - first).abs() < 1e-3 && theirs != 0.0, "{theirs} and {first}");
}

#[test]
fn a_run_from_the_shipped_model_records_it_and_warms_its_learning_rate_up() {
    let run = Run::new();
    let mut request = Request::new(&run.path);
    (request.from, request.rules) = (Some("shipped".into()), Some("shatranj".into()));
    let small = ["selfplay.games=8", "selfplay.simulations=4", "selfplay.final_simulations=4", "threads=1"];
    request.settings = small.map(String::from).into();
    request
        .settings
        .extend(["trainer.least_positions=0", "evaluation.checks=0", "training.reuse=0.5"].map(String::from));
    for generations in [1, 2] {
        request.settings.push(format!("budget.generations={generations}"));
        complete(&request).unwrap();
    }
    let rules = Rules::preset("shatranj").unwrap();
    let value = |network: Network| network.predict(&run.games()[0].start).unwrap().wdl.value();
    let first = Network::load(&run.file("checkpoints/gen-000000.safetensors")).unwrap();
    assert!((value(first) - value(Network::shipped(&rules).unwrap())).abs() < 1e-3);
    let config: toml::Table = String::from_utf8(run.bytes("config.toml")).unwrap().parse().unwrap();
    assert_eq!(config["provenance"]["from"].as_str(), Some("shipped"));
    let warmup = config["training"]["warmup_positions"].as_integer().unwrap() as f64;
    let full_rate = config["training"]["learning_rate"].as_float().unwrap();
    for line in run.metrics() {
        let share = (line.positions + 1) as f64 / warmup;
        assert!(share < 0.5 && line.learning_rate <= share * full_rate, "{share} {}", line.learning_rate);
    }
}

#[test]
fn a_run_ends_halfway_to_the_network_that_it_continues_unless_the_rules_differ() {
    let continued = |rule: &str| {
        let run = Run::new();
        let mut request = Request::new(&run.path);
        (request.from, request.rule_changes) = (Some("shipped".into()), vec![rule.into()]);
        // Several generations, since the first is warming up and moves a weight by little more than its rounding.
        request.settings =
            ["threads=1", "budget.playouts=1000000", "evaluation.checks=0"].map(String::from).into();
        complete(&request).unwrap();
        let bias = |file: &str, name: &str| -> Vec<f32> {
            let bytes = run.bytes(file);
            let data = safetensors::SafeTensors::deserialize(&bytes).unwrap().tensor(name).unwrap().data();
            bytemuck::pod_collect_to_vec(data)
        };
        let published = bias("latest.safetensors", "value.bias");
        complete(&request).unwrap();
        assert_eq!(bias("latest.safetensors", "value.bias"), published, "a resume must not average again");
        let first = bias("checkpoints/gen-000000.safetensors", "value.bias");
        let moved = |to: &[f32]| to.iter().zip(&first).map(|(to, from)| (to - from).abs()).sum::<f32>();
        moved(&published) / moved(&bias("trainer.state", "weights/value.bias"))
    };
    assert!((continued("elephant=diagonal") - 0.5).abs() < 0.01);
    assert!((continued("elephant=silver") - 1.0).abs() < 0.01);
}

#[test]
fn games_for_pretraining_are_checked_and_their_run_is_left_alone() {
    let (other, run) = (Run::trained(3, &["rules=shatranj"]), Run::new());
    let mut request = run.request(1, &["rules=chaturanga"]);
    request.games_from = Some(other.path.clone());
    assert_refused(complete(&request), &["--games-from", "shatranj", "chaturanga"]);
    assert!(!run.path.exists());

    let shards = other.folder().shards().unwrap();
    cut_short(&shards[0]);
    request.settings.pop();
    assert_names(&complete(&request).unwrap().1, &["00000000.h5", "goes on without it"]);
    assert_eq!(other.folder().shards().unwrap(), shards);

    drop(other);
    request.settings = vec!["budget.generations=2".into()];
    assert_names(&complete(&request).unwrap().1, &["2 of the replay window's shards are gone"]);
    run.assert_adds_up();
}
