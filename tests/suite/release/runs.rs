//! The releases' runs open whole and resume, and their checkpoints give the same outputs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::AtomicBool;

use chaturanga::game::{Position, Rules};
use chaturanga::network::Network;
use chaturanga::store::{Detail, Generations, RunFolder, export_pgn, read_shard};
use chaturanga::study::{Archive, write_report};
use chaturanga::train::{Request, train};
use serde::Deserialize;
use serde_json::Value;

use super::archive::{Unpacked, assert_keeps};

const FIRST_SHIPPED_MODEL: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/shipped-fbbb96d.safetensors");

fn assert_run_opens_and_resumes(stored: &Unpacked, name: &str) {
    let run = RunFolder::open(&stored.path(name)).unwrap();
    export_pgn(&run, Generations::ALL, &stored.path("now.pgn")).unwrap();
    assert!(stored.read("now.pgn") == stored.read(&format!("{name}.pgn")));
    let file = |file: &str| stored.read(&format!("{name}/{file}"));
    let config = || serde_json::to_value(file("config.toml").parse::<toml::Table>().unwrap()).unwrap();
    let metrics = || file("metrics.jsonl").lines().map(|line| line.parse().unwrap()).collect::<Vec<Value>>();
    let (mut old_config, old_metrics, before) = (config(), metrics(), run.metrics().unwrap().pop().unwrap());

    let mut request = Request::new(run.path());
    request.settings = vec!["budget.generations=4".into()];
    assert!(train(&request, &AtomicBool::new(false), &mut |_| {}).unwrap().finished);

    old_config["budget"]["generations"] = 4.into();
    old_config.as_object_mut().unwrap().remove("format_version");
    assert_keeps(&config(), &old_config, "config.toml");
    assert_keeps(&metrics()[..2].into(), &old_metrics.into(), "metrics.jsonl");
    let after = run.metrics().unwrap().pop().unwrap();
    assert!(after.generation == 4 && after.games > before.games && after.samples > before.samples);
    let shards = run.shards().unwrap();
    let games: usize = shards.iter().map(|shard| read_shard(shard, Detail::Targets).unwrap().len()).sum();
    let progress = Network::load(&run.latest()).unwrap().info().progress;
    assert_eq!((games as u64, progress.games, progress.generation), (after.games, after.games, 4));
}

#[test]
fn the_runs_of_the_first_release_open_and_resume() {
    let stored = Unpacked::new("fbbb96d");
    assert_run_opens_and_resumes(&stored, "sparse");
    assert_run_opens_and_resumes(&stored, "residual");
}

#[test]
fn a_sparse_run_with_a_worker_keeps_its_ratings_and_resumes() {
    let stored = Unpacked::new("0688f23");
    let run = RunFolder::open(&stored.path("sparse")).unwrap();
    assert_eq!(run.metrics().unwrap()[1].workers.len(), 1);
    let then = stored.json("sparse/ratings.json");
    let mut read = serde_json::to_value(run.ratings().unwrap().unwrap()).unwrap();
    read["format_version"] = then["format_version"].clone();
    assert_keeps(&read, &then, "ratings.json");

    assert_run_opens_and_resumes(&stored, "sparse");
    let now = stored.json("sparse/ratings.json");
    // A run that is rated anew sets its earlier ratings aside.
    let aside = format!("sparse/ratings-at-{}-nodes.json", then["nodes"]);
    let kept = if now["nodes"] == then["nodes"] { now.clone() } else { stored.json(&aside) };
    let pairs = |ratings: &Value, generations: &Value| -> Vec<u64> {
        let mut matches = ratings["matches"].as_array().unwrap().iter();
        let table = &matches.find(|one| one["generations"] == *generations).unwrap()["pairs"];
        serde_json::from_value::<Vec<Vec<u64>>>(table.clone()).unwrap().concat()
    };
    for old in then["matches"].as_array().unwrap() {
        let [now, then] = [&kept, &then].map(|ratings| pairs(ratings, &old["generations"]));
        assert!(now.iter().zip(&then).all(|(now, then)| now >= then), "{old} has lost games");
    }
    assert_eq!(now["checkpoints"].as_array().unwrap().last().unwrap()["generation"], 4);
}

#[test]
fn a_residual_run_resumes_from_its_start_positions() {
    let stored = Unpacked::new("0688f23");
    assert_run_opens_and_resumes(&stored, "residual");
    let run = RunFolder::open(&stored.path("residual")).unwrap();
    let games = read_shard(run.shards().unwrap().last().unwrap(), Detail::Targets).unwrap();
    let starts = BTreeSet::from_iter(games.iter().map(|game| game.start.fen()));
    assert!(
        starts.len() > 1 && starts.iter().all(|fen| stored.read("starts.fen").contains(fen)),
        "{starts:?}"
    );
}

#[test]
fn a_run_gets_its_report() {
    for stored in ["fbbb96d", "0688f23"].map(Unpacked::new) {
        let archive = Archive::open(&stored.path("sparse"), Generations::ALL).unwrap();
        write_report(&archive, &stored.path("report.html"), &|_| {}).unwrap();
        assert!(stored.read("report.html").contains("Value loss"));
    }
}

/// A network's priors in a position, and the mover's chances after one move.
#[derive(Deserialize)]
struct Outputs {
    checkpoint: String,
    fen: String,
    priors: Value,
    uci: String,
    wdl: Value,
}

fn assert_outputs_are_kept(commit: &str, count: usize) {
    let stored = Unpacked::new(commit);
    let recorded: Vec<Outputs> = serde_json::from_str(&stored.read("outputs.json")).unwrap();
    assert_eq!(recorded.len(), count);
    for then in recorded {
        let network = match then.checkpoint.as_str() {
            "shipped" => Network::load(FIRST_SHIPPED_MODEL.as_ref()).unwrap(),
            name => Network::load(&stored.path(name)).unwrap(),
        };
        let position = Position::from_fen(Rules::default(), &then.fen).unwrap();
        let priors = network.predict(&position).unwrap().priors.into_iter();
        let priors: BTreeMap<_, _> = priors.map(|(listed, prior)| (listed.to_string(), prior)).collect();
        assert_keeps(&serde_json::to_value(priors).unwrap(), &then.priors, &then.checkpoint);
        let after = network.predict(&position.after(position.parse_move(&then.uci).unwrap())).unwrap();
        assert_keeps(&serde_json::to_value(after.wdl.flipped()).unwrap(), &then.wdl, &then.checkpoint);
    }
}

#[test]
fn checkpoints_give_the_same_outputs() {
    assert_outputs_are_kept("fbbb96d", 9);
    assert_outputs_are_kept("0688f23", 6);
}
