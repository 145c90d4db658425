//! Our step against Torch's, and against itself on other threads and instruction sets.

use std::ops::RangeInclusive;

use tch::Device;

use super::{InstructionSet, Model, NativeModel, Update};
use crate::game::Rules;
use crate::network::sparse::tests::{noisy_tensors, shapes};
use crate::network::tensors::Tensors;
use crate::network::view::Orientation;
use crate::network::{Architecture, Checkpoint, CheckpointInfo, Network, Progress, SparseShape};
use crate::support::random;
use crate::train::config::settings::ValueTarget;
use crate::train::data::window::Window;
use crate::train::data::window::tests::{random_window, shapes_and_rules};
use crate::train::model::torch::TorchModel;
use crate::train::model::{Losses, Objective};

/// The last microbatch is not full, and has an odd size.
const BATCH: usize = 109;

fn noisy_checkpoint(shape: SparseShape, rules: Rules) -> Checkpoint {
    let info =
        CheckpointInfo { architecture: Architecture::Sparse(shape), rules, progress: Progress::default() };
    Checkpoint { info, tensors: noisy_tensors(shape) }
}

fn native(shape: SparseShape, rules: Rules) -> NativeModel {
    NativeModel::new(shape, &noisy_tensors(shape), Orientation::of(&rules)).unwrap()
}

fn torch(shape: SparseShape, rules: Rules) -> TorchModel {
    tch::set_num_threads(1);
    TorchModel::new(&noisy_checkpoint(shape, rules), Device::Cpu).unwrap()
}

/// Returns the losses of the last step.
fn train(model: &mut dyn Model, window: &Window, steps: RangeInclusive<u64>, learning_rate: f64) -> Losses {
    let step = |step| {
        let batch = window.draw(BATCH, &mut random::stream(6, step)).with_policy_share(0.4);
        let objective = Objective {
            policy_weight: 0.5,
            value: ValueTarget { q_ratio: 0.0, tactical_weight: 0.3, max_error: 0.4 },
        };
        model.step(&batch, objective, &Update::new(step, learning_rate, 0.5)).unwrap()
    };
    steps.map(step).collect::<Vec<_>>().pop().unwrap()
}

/// Each tensor must have changed, and `ours` must be within that share of the change from `theirs`.
fn assert_close(ours: &Tensors, theirs: &Tensors, before: &Tensors, tolerance: f32) {
    assert!(ours.keys().eq(theirs.keys()));
    for (name, array) in theirs {
        let distance = |other: &Tensors| {
            array
                .values
                .iter()
                .zip(&other[name].values)
                .map(|(one, other)| (one - other).powi(2))
                .sum::<f32>()
                .sqrt()
        };
        assert_eq!(ours[name].shape, array.shape);
        let (error, change) = (distance(ours), distance(before));
        assert!(error < tolerance * change, "{name} is off by {error} after a change of {change}");
    }
}

#[test]
fn losses_and_gradients_are_those_of_torch() {
    for (shape, rules) in shapes_and_rules() {
        let (window, mut ours, mut theirs) =
            (random_window(rules), native(shape, rules), torch(shape, rules));
        let before = theirs.state().unwrap();
        assert!(ours.state().unwrap() == before);
        let (our_losses, their_losses) =
            (train(&mut ours, &window, 1..=1, 0.01), train(&mut theirs, &window, 1..=1, 0.01));
        assert!(
            (our_losses.value - their_losses.value).abs() + (our_losses.policy - their_losses.policy).abs()
                < 1e-4
        );
        // After one step the running mean is a tenth of the gradient.
        let means = |model: &dyn Model| -> Tensors {
            model.state().unwrap().into_iter().filter(|(name, _)| name.starts_with("mean/")).collect()
        };
        assert_close(&means(&ours), &means(&theirs), &before, 1e-3);
    }
}

#[test]
fn either_backend_continues_from_the_state_of_the_other() {
    let (shape, rules) = (shapes()[1], Rules::default());
    let (window, mut ours, mut theirs) = (random_window(rules), native(shape, rules), torch(shape, rules));
    train(&mut ours, &window, 1..=8, 1e-3);
    theirs.restore(&ours.state().unwrap()).unwrap();
    assert!(theirs.export().unwrap() == ours.export().unwrap());
    train(&mut theirs, &window, 9..=13, 1e-3);
    let before = theirs.state().unwrap();
    ours.restore(&before).unwrap();
    // Step 16 applies weight decay.
    train(&mut ours, &window, 14..=18, 1e-3);
    train(&mut theirs, &window, 14..=18, 1e-3);
    assert_close(&ours.state().unwrap(), &theirs.state().unwrap(), &before, 0.02);
}

#[test]
fn neither_threads_nor_instructions_nor_a_resume_change_a_bit() {
    let (shape, rules) = (shapes()[1], Rules::preset("sarvatobhadra").unwrap());
    let (window, mut whole) = (random_window(rules), native(shape, rules));
    train(&mut whole, &window, 1..=20, 0.01);
    for (threads, instructions) in (1..).step_by(2).zip(InstructionSet::available()) {
        let [mut first, mut second] = [(); 2].map(|()| NativeModel { instructions, ..native(shape, rules) });
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            train(&mut first, &window, 1..=9, 0.01);
            second.restore(&first.state().unwrap()).unwrap();
            train(&mut second, &window, 10..=20, 0.01);
        });
        assert!(second.state().unwrap() == whole.state().unwrap(), "{instructions:?} on {threads} threads");
    }
}

#[test]
fn the_first_layer_stays_in_range_at_a_huge_learning_rate() {
    let (shape, rules) = (shapes()[1], Rules::default());
    let (window, info) = (random_window(rules), noisy_checkpoint(shape, rules).info);
    for model in [&mut native(shape, rules) as &mut dyn Model, &mut torch(shape, rules)] {
        train(model, &window, 1..=3, 1e3);
        let tensors = model.export().unwrap();
        let largest =
            tensors["input.weight"].values.iter().fold(0.0, |largest, weight| weight.abs().max(largest));
        assert_eq!(largest, 31.0);
        Network::new(Checkpoint { info, tensors }).unwrap();
    }
}
