//! The residual family, from training to play, on the CPU.

use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use chaturanga::game::{Game, Position, Rules};
use chaturanga::network::{DeviceChoice, Network};
use chaturanga::search::{Engine, EngineOptions, Limits, Proof};
use chaturanga::store::{Detail, RunFolder, read_shard};
use chaturanga::train::{Request, TrainEvent, train};

fn tiny_request(folder: &Path, preset: &str) -> Request {
    let mut request = Request::new(folder);
    (request.recipe, request.rules) = (Some("resnet-small".into()), Some(preset.into()));
    request.rule_changes = vec!["quiet_moves=2".into()];
    let settings = "budget.generations=2 threads=2 device=cpu network.blocks=1 network.channels=8 selfplay.games_in_flight=8 \
                    selfplay.simulations=4 selfplay.final_simulations=4 training.batch=32 evaluation.checks=0";
    request.settings = settings.split_whitespace().map(String::from).collect();
    request
}

fn trained(folder: &Path, preset: &str) -> RunFolder {
    train(&tiny_request(folder, preset), &AtomicBool::new(false), &mut |_| {}).unwrap();
    RunFolder::open(folder).unwrap()
}

#[test]
fn it_trains_and_searches_under_every_preset() {
    for (preset, _) in Rules::presets() {
        let folder = tempfile::tempdir().unwrap();
        let run = trained(folder.path(), preset);
        let games: Vec<_> = run
            .shards()
            .unwrap()
            .iter()
            .flat_map(|shard| read_shard(shard, Detail::Targets).unwrap())
            .collect();
        assert!(games.len() >= 32 && games.iter().all(|game| game.has_targets() && game.replay().is_ok()));

        let (network, game) = (Network::load(&run.latest()).unwrap(), Game::start(run.rules().unwrap()));
        let untrained = Network::load(&run.checkpoints().unwrap()[0].1).unwrap();
        assert_ne!(
            network.predict(game.position()).unwrap().wdl,
            untrained.predict(game.position()).unwrap().wdl
        );
        let mut engine = Engine::new(network, EngineOptions::default());
        let found = engine.search(&game, &Limits::nodes(300), &AtomicBool::new(false), &mut |_| {}).unwrap();
        assert_eq!(found.nodes, 300);
        if *preset == "sarvatobhadra" {
            assert_eq!(found.faces.len(), 6);
        } else {
            // No virtual loss is left behind.
            assert_eq!(found.lines.iter().map(|line| line.visits).sum::<u64>(), 300);
        }
    }
}

#[test]
fn a_seed_fixes_the_checkpoint_which_mirrors_and_proves_a_mate() {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [first, second] = folders.each_ref().map(|folder| trained(folder.path(), "chaturanga").latest());
    assert!(fs::read(&first).unwrap() == fs::read(second).unwrap());

    let network = Network::load(&first).unwrap();
    let position = |fen| Position::from_fen(Rules::default(), fen).unwrap();
    let (white, black) = (position("k7/7p/2K5/8/8/8/8/1R4R1 w"), position("1r4r1/8/8/8/8/5k2/P7/7K b"));
    assert_eq!(network.predict(&white).unwrap().wdl, network.predict(&black).unwrap().wdl);
    let mut engine = Engine::new(network, EngineOptions::default());
    let found = engine.search(
        &Game::from_position(white),
        &Limits::nodes(20_000),
        &AtomicBool::new(false),
        &mut |_| {},
    );
    assert!(matches!(found.unwrap().proof, Some(Proof::Win(_))));
}

/// Self-play gives libtorch one thread on each thread of the pool. Training runs on the caller's.
#[test]
fn training_keeps_all_of_libtorchs_threads_after_self_play() {
    let (folder, mut counts) = (tempfile::tempdir().unwrap(), Vec::new());
    train(&tiny_request(folder.path(), "chaturanga"), &AtomicBool::new(false), &mut |event| {
        if let TrainEvent::Generation { .. } = event {
            counts.push(tch::get_num_threads());
        }
    })
    .unwrap();
    assert_eq!(counts, [2, 2]);
}

#[test]
fn a_device_is_used_or_refused_but_never_swapped() {
    let folder = tempfile::tempdir().unwrap();
    let mut request = tiny_request(folder.path(), "chaturanga");
    request.settings.push("device=cuda:99".into());
    let error = train(&request, &AtomicBool::new(false), &mut |_| {}).unwrap_err();
    assert!(error.to_string().starts_with("device cuda:99 is not available"), "{error:#}");

    let network = Network::load(&trained(folder.path(), "chaturanga").latest()).unwrap();
    assert!(network.clone().on_device(DeviceChoice::Cuda(99)).is_err());
    let on_cpu = network.on_device(DeviceChoice::Cpu).unwrap();
    assert_eq!((on_cpu.device(), on_cpu.device_notice()), (DeviceChoice::Cpu, None));
    on_cpu.predict(&Position::start(Rules::default())).unwrap();
}

fn games_of(run: &RunFolder) -> Vec<chaturanga::store::GameRecord> {
    run.shards().unwrap().iter().flat_map(|shard| read_shard(shard, Detail::Targets).unwrap()).collect()
}

#[test]
fn games_in_flight_outlast_a_stop() {
    for preset in ["chaturanga", "sarvatobhadra"] {
        let folder = tempfile::tempdir().unwrap();
        let mut request = tiny_request(folder.path(), preset);
        // Long games, so that most are in flight when the first generation ends.
        request.rule_changes = vec!["quiet_moves=10".into()];
        request.settings.push("selfplay.games=1".into());
        let stop = AtomicBool::new(false);
        train(&request, &stop, &mut |event| {
            stop.fetch_or(
                matches!(event, TrainEvent::Generation { .. }),
                std::sync::atomic::Ordering::Relaxed,
            );
        })
        .unwrap();
        let run = RunFolder::open(folder.path()).unwrap();
        let of_first_generation = || games_of(&run).iter().filter(|game| game.generation == 0).count();
        let (before, unfinished) = (of_first_generation(), folder.path().join("unfinished"));
        let saved = fs::read_dir(&unfinished).unwrap().next().unwrap().unwrap().path();
        fs::write(unfinished.join("0.json.gz"), "damaged").unwrap();

        let mut notices = Vec::new();
        train(&request, &AtomicBool::new(false), &mut |event| {
            if let TrainEvent::Notice(notice) = event {
                notices.push(notice.to_owned());
            }
        })
        .unwrap();
        assert!(of_first_generation() >= before + 5 && !saved.exists(), "{before}");
        assert!(notices.iter().any(|notice| notice.contains("0.json.gz")), "{notices:?}");
        let games = games_of(&run);
        assert!(games.iter().all(|game| game.has_targets() && game.replay().is_ok()));
        assert_eq!(
            games.iter().map(|game| game.number).collect::<std::collections::BTreeSet<_>>().len(),
            games.len()
        );
    }
}

#[test]
fn each_family_learns_from_the_games_of_the_other() {
    let folder = tempfile::tempdir().unwrap();
    let [teacher, sparse, resnet] = ["teacher", "sparse", "resnet"].map(|name| folder.path().join(name));
    trained(&teacher, "chaturanga");
    for (pupil, teacher, family) in [(&sparse, &teacher, "sparse"), (&resnet, &sparse, "resnet")] {
        let mut request = tiny_request(pupil, "chaturanga");
        request.games_from = Some(teacher.clone());
        request.settings.extend([format!("network.family={family}"), "budget.generations=1".into()]);
        train(&request, &AtomicBool::new(false), &mut |_| {}).unwrap();
        // Only a network that was trained before its first game can have learned from the other's.
        let alone = folder.path().join(format!("{family}-alone"));
        (request.run, request.games_from) = (alone.clone(), None);
        train(&request, &AtomicBool::new(false), &mut |_| {}).unwrap();
        let [taught, untaught] = [pupil, &alone].map(|run| games_of(&RunFolder::open(run).unwrap()));
        assert_ne!(taught, untaught);
    }
}
