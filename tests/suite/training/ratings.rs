//! Elo during training: `ratings.json` through resumes, crashes and damage.

use std::fs;
use std::process::Command;

use chaturanga::store::Ratings;
use serde_json::Value;

use super::harness::{Process, Run, assert_names, assert_refused, complete, cut_short};

const RATED: [&str; 1] = ["evaluation.checks=1"];

fn ratings(run: &Run) -> Ratings {
    run.folder().ratings().unwrap().unwrap()
}

fn generations(run: &Run) -> Vec<u32> {
    ratings(run).checkpoints.iter().map(|rating| rating.generation).collect()
}

const TENSORBOARD_READER: &str = "
import json, sys
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
print(json.dumps([[at.step, at.value] for at in EventAccumulator(sys.argv[1]).Reload().Scalars('elo/rating_high')]))";

#[test]
fn ratings_start_at_zero_grow_with_a_resume_and_reach_tensorboard() {
    let run = Run::trained(2, &RATED);
    let file = || serde_json::from_slice::<Value>(&run.bytes("ratings.json")).unwrap();
    let (first, before) = (file(), generations(&run));
    assert_eq!(
        ["generation", "elo", "low", "high"].map(|key| first["checkpoints"][0][key].as_f64()),
        [Some(0.0); 4]
    );
    run.train(2, &RATED).unwrap();
    assert_eq!(file(), first);

    let (summary, _) = complete(&run.request(4, &RATED)).unwrap();
    let (now, after) = (ratings(&run), generations(&run));
    assert!(after.is_sorted() && after.last() == Some(&4) && before.iter().all(|old| after.contains(old)));
    assert!(now.checkpoints[1..].iter().all(|rating| rating.low < rating.elo && rating.elo < rating.high));
    let best = now.checkpoints.iter().find(|rating| rating.generation == now.best).unwrap();
    assert!(now.checkpoints.iter().all(|rating| rating.elo <= best.elo));
    assert!(summary.best_checkpoint.is_file() && summary.ratings.as_ref() == Some(&now));
    assert!(now.seconds > 0.0 && now.seconds < run.last().match_seconds);

    let mut python = Command::new(env!("CHATURANGA_TEST_PYTHON"));
    let output =
        python.args(["-c", TENSORBOARD_READER]).arg(run.file("tensorboard/ratings")).output().unwrap();
    let points: Vec<(u32, f32)> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(points, Vec::from_iter(now.checkpoints.iter().map(|at| (at.generation, at.high as f32))));
}

#[test]
fn the_ratings_of_generations_that_a_crash_lost_are_dropped() {
    let run = Run::trained(2, &RATED);
    let state = run.bytes("trainer.state");
    run.train(5, &RATED).unwrap();
    fs::write(run.file("trainer.state"), state).unwrap();
    run.train(3, &RATED).unwrap();
    assert_eq!(generations(&run).last(), Some(&3));
}

#[test]
fn damaged_ratings_are_named_and_a_damaged_checkpoint_is_left_out() {
    let run = Run::trained(2, &RATED);
    cut_short(&run.file("ratings.json"));
    assert_refused(run.train(2, &RATED), &["ratings.json", "damaged", "delete it"]);
    fs::remove_file(run.file("ratings.json")).unwrap();
    cut_short(&run.file("checkpoints/gen-000000.safetensors"));
    assert_names(&run.train(2, &RATED).unwrap(), &["gen-000000.safetensors", "goes on without it"]);
    assert_eq!(generations(&run), [1, 2]);
}

#[test]
fn a_residual_run_is_rated_too() {
    let run = Run::new();
    let network = "--set network.family=resnet --set network.blocks=1 --set network.channels=8";
    let small = "--set selfplay.games_in_flight=8 --rule quiet_moves=3 --set evaluation.pairs=1";
    let flags = format!("--generations 1 --device cpu --set evaluation.checks=1 {network} {small}");
    assert_names(&Process::succeeds(run.trainer(&flags)), &["Generation 1 is rated", "The best checkpoint"]);
    assert_eq!(generations(&run), [0, 1]);
}
