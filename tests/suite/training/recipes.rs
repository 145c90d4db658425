//! Settings that follow the budget, the plan that shows them, and networks that grow.

use std::fs;
use std::process::Command;

use chaturanga::game::{Position, Rules};
use chaturanga::network::Network;
use chaturanga::train::{self, Request};
use serde_json::Value;

use super::harness::{PROGRAM, Run, assert_names, assert_refused, complete};

fn plan(run: &Run, flags: &str) -> Value {
    let mut command = Command::new(PROGRAM);
    command.args(["train", "--plan", "--json", "--run"]).arg(&run.path).args(flags.split_whitespace());
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn number(plan: &Value, pointer: &str) -> f64 {
    plan.pointer(pointer).unwrap().as_f64().unwrap()
}

const WIDTH: &str = "/config/network/value_width";

#[test]
fn more_time_or_more_threads_make_a_larger_recipe_and_a_plan_writes_nothing() {
    let run = Run::new();
    let [short, long, wide] = ["--time 10m --threads 2", "--time 8h --threads 2", "--time 8h --threads 16"]
        .map(|flags| plan(&run, flags));
    for key in [WIDTH, "/config/selfplay/final_simulations", "/memory_gb", "/disk_gb"] {
        assert!(
            number(&short, key) < number(&long, key) && number(&long, key) <= number(&wide, key),
            "{key}"
        );
    }
    assert!(number(&long, "/config/training/batch") < number(&wide, "/config/training/batch"));
    assert!(number(&short, "/memory_gb") < 1.0);
    let [named, timed] = ["--config hours", "--config default --time 3h"].map(|flags| plan(&run, flags));
    assert_eq!(named["config"]["network"], timed["config"]["network"]);
    assert!(!run.path.exists());
}

#[test]
fn a_long_run_has_no_finish() {
    let run = Run::new();
    let share = |flags| number(&plan(&run, flags), "/config/training/finish_share");
    let budgets = ["--time 40m --threads 2", "--time 2h --threads 2", "--time 40m --threads 16"];
    assert_eq!(budgets.map(share), [0.25, 0.0, 0.0]);
}

#[test]
fn a_chosen_setting_is_not_derived_and_nothing_is_for_a_die_or_a_residual_network() {
    let run = Run::new();
    let chosen = plan(&run, "--time 8h --set network.value_width=96 --set training.batch=300");
    assert_eq!([WIDTH, "/config/training/batch"].map(|key| number(&chosen, key)), [96.0, 300.0]);
    assert_eq!(number(&chosen, "/config/network/start_width"), 0.0);
    for flags in ["--rules sarvatobhadra", "--set network.family=resnet", "--set derive=off"] {
        let [short, long] = ["10m", "8h"].map(|time| plan(&run, &format!("{flags} --time {time}")));
        assert_eq!(short["config"]["training"], long["config"]["training"]);
    }
}

#[test]
fn a_trained_network_has_warmed_up_before_the_finish_of_any_budget() {
    let run = Run::new();
    for budget in ["--playouts 6000000", "--time 1m --threads 1", "--time 10m --threads 2", "--time 8h"] {
        let plan = plan(&run, &format!("--from shipped --rule elephant=silver {budget}"));
        let warmup = number(&plan, "/config/training/warmup_positions");
        let before_finish =
            (1.0 - number(&plan, "/config/training/finish_share")) * number(&plan, "/positions");
        assert!(0.0 < warmup && warmup < before_finish, "{budget}: {plan}");
    }
}

#[test]
fn a_trained_network_learns_faster_only_if_a_piece_moves_differently() {
    let run = Run::new();
    let rate = |flags: &str| {
        number(&plan(&run, &format!("--from shipped --time 1m {flags}")), "/config/training/learning_rate")
    };
    let usual = rate("");
    for rule in ["elephant=silver", "chariot=leap"] {
        assert!(rate(&format!("--rule {rule}")) > usual, "{rule}");
    }
    for flags in ["--rule stalemate=draw", "--rules shatranj", "--rule elephant=silver --set derive=continue"]
    {
        assert_eq!(rate(flags), usual, "{flags}");
    }
}

#[test]
fn an_hour_from_the_shipped_model_has_the_recipe_that_was_measured() {
    let plan = plan(&Run::new(), "--from shipped --rules shatranj --time 1h --threads 2");
    let keys = [
        "selfplay/simulations",
        "selfplay/final_simulations",
        "selfplay/candidates",
        "training/lambda",
        "training/finish_share",
    ];
    let values = keys.map(|key| number(&plan, &format!("/config/{key}")) as f32);
    assert_eq!(values, [64.0, 96.0, 16.0, 0.93, 0.0]);
}

#[test]
fn the_forecast_of_positions_is_near_those_of_a_measured_run() {
    // The searched positions of a forty-minute run on two cores, with its playouts and their schedule.
    let flags = "--playouts 4220808813 --set selfplay.simulations=30 --set selfplay.final_simulations=169";
    assert!((number(&plan(&Run::new(), flags), "/positions") / 84_066_816.0 - 1.0).abs() < 0.1);
}

#[test]
fn a_disk_that_is_too_small_is_named_with_the_setting_that_helps() {
    let plan = plan(&Run::new(), "--playouts 1e15");
    assert_names(plan["warnings"][0].as_str().unwrap(), &["will write about", "storage.limit_gb"]);
}

#[test]
fn a_stored_run_keeps_its_recipe_until_its_budget_changes_and_an_edit_counts_as_a_choice() {
    let run = Run::new();
    let mut request = Request::new(&run.path);
    request.settings = ["threads=1", "budget.playouts=5000", "evaluation.checks=0"].map(String::from).into();
    complete(&request).unwrap();
    let (stored, extended) = (plan(&run, "--threads 64"), plan(&run, "--time 8h"));
    assert_eq!(stored["config"]["training"], plan(&run, "")["config"]["training"]);
    assert!(number(&extended, WIDTH) > number(&stored, WIDTH));

    let key = "/config/selfplay/final_simulations";
    let (config, line) = (
        String::from_utf8(run.bytes("config.toml")).unwrap(),
        format!("final_simulations = {}", number(&stored, key)),
    );
    fs::write(run.file("config.toml"), config.replace(&line, "final_simulations = 77")).unwrap();
    assert_eq!(number(&plan(&run, "--time 8h"), key), 77.0);
}

#[test]
fn a_network_grows_on_schedule_and_an_extended_run_can_grow_further() {
    let run =
        Run::trained(8, &["network.value_width=128", "network.start_width=32", "storage.checkpoints=8"]);
    let sizes = || -> Vec<String> {
        let checkpoints = run.folder().checkpoints().unwrap();
        checkpoints
            .iter()
            .map(|(_, path)| Network::load(path).unwrap().info().architecture.to_string())
            .collect()
    };
    assert_eq!(sizes()[..4], ["sparse 32+32", "sparse 32+32", "sparse 64+32", "sparse 128+32"]);
    run.train(9, &["network.value_width=160", "network.king_buckets=2", "network.further_layers=1"]).unwrap();
    assert_eq!(sizes()[9], "sparse 160+32 (2 king buckets, 2 layers)");
    run.assert_adds_up();
    assert_refused(run.train(10, &["network.value_width=128"]), &["sparse 160+32", "can only grow"]);
}

#[test]
fn a_wider_run_begins_by_playing_as_the_one_that_it_is_from() {
    let (old, new) = (Run::trained(2, &[]), Run::new());
    let mut request =
        new.request(1, &["network.value_width=96", "network.king_buckets=4", "training.warmup_positions=0"]);
    request.from = Some(old.path.clone());
    assert_eq!(serde_json::to_value(train::plan(&request).unwrap()).unwrap().pointer(WIDTH).unwrap(), 96);
    complete(&request).unwrap();
    let [before, first, trained] =
        [old.folder().latest(), new.file("checkpoints/gen-000000.safetensors"), new.folder().latest()]
            .map(|path| Network::load(&path).unwrap().predict(&Position::start(Rules::default())).unwrap());
    assert_eq!((before.wdl, &before.priors), (first.wdl, &first.priors));
    assert_ne!(first.wdl, trained.wdl);
}

#[test]
fn every_generation_reports_losses_on_games_that_were_not_trained_on() {
    let lines = Run::trained(3, &["training.reuse=8"]).metrics();
    assert!(lines.iter().all(|line| line.heldout_value_loss.is_some() && line.heldout_policy_loss.is_some()));
    assert!(Run::trained(2, &[]).last().value_loss.is_some(), "it trains only once the budget is spent");
    // The first games met a network that gave each result a third, and were learned only afterwards.
    let (heldout, trained) = (lines[0].heldout_value_loss.unwrap(), lines[0].value_loss.unwrap());
    assert!((heldout - 3_f64.ln()).abs() < 0.03 && trained < heldout, "{heldout} {trained}");
}

#[test]
fn all_of_another_runs_games_are_learned_from_although_the_window_holds_few() {
    let (old, new) = (Run::trained(5, &[]), Run::new());
    let mut request = new.request(1, &["training.window_limit=1000"]);
    request.games_from = Some(old.path.clone());
    let mut last = String::new();
    train::train(&request, &Default::default(), &mut |event| match event {
        train::TrainEvent::Busy { activity, .. } if activity.starts_with("pretraining") => {
            last = activity.into()
        }
        _ => {}
    })
    .unwrap();
    let positions: usize = old.games().iter().map(|game| game.searches().flatten().count()).sum();
    assert!(positions > 3000);
    assert_names(&last, &[&format!("on {positions} positions")]);
}
