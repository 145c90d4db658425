//! The kernels against Torch's forward pass, and our gradients against autograd's.

use rand::RngExt;
use tch::{Device, Kind, Tensor};

use super::{BatchTensors, Table, TrainableSparse, padded};
use crate::game::{Rules, Threats};
use crate::network::sparse::{Nnue, SparseWeights};
use crate::network::view::Orientation;
use crate::network::{DirectEvaluator, InstructionSet, SparseShape, Wdl};
use crate::support::random;
use crate::train::data::window::tests::{examples, shapes_and_rules};
use crate::train::model::torch::{Trainable, cross_entropy};

/// A model in which every parameter matters.
fn noisy_model(shape: SparseShape, rules: Rules) -> TrainableSparse {
    let mut random = random::stream(4, 0);
    let model =
        TrainableSparse::new(shape, &shape.random_tensors(&mut random), Orientation::of(&rules), Device::Cpu)
            .unwrap();
    for (name, tensor, _) in model.parameters() {
        let size = match name.split('.').next() {
            Some("count") => 0.005,
            Some("input" | "king") => 0.05,
            _ => 0.2,
        };
        let noise: Vec<f32> = (0..tensor.numel()).map(|_| random.random_range(-size..size)).collect();
        let noise = Tensor::from_slice(&noise).view_as(tensor);
        let _ = tch::no_grad(|| tensor.shallow_clone().g_add_(&noise));
    }
    model
}

fn logits(model: &TrainableSparse, batch: &BatchTensors) -> (Tensor, Tensor) {
    let tables = model.tables().unwrap();
    let [value_sums, policy_sums] = tables.first_layer(batch).unwrap();
    let rows = batch.rows_of_move.sum(&tables[Table::Policy]).unwrap();
    let moves = tables.move_logits(batch, &policy_sums.relu(), &rows).unwrap();
    (tables.value_logits(batch, &value_sums).unwrap(), padded(batch, &moves).unwrap())
}

#[test]
fn every_kernel_agrees_with_torch_and_exactly_with_the_others() {
    for (shape, rules) in shapes_and_rules() {
        let (model, examples) = (noisy_model(shape, rules), examples(rules, 400));
        let (values, policies) =
            logits(&model, &BatchTensors::new(&examples, shape, model.orientation, Device::Cpu).unwrap());
        let rows =
            |logits: Tensor| Vec::<Vec<f32>>::try_from(logits.softmax(1, Kind::Float).detach()).unwrap();
        let weights = SparseWeights::new(shape, model.orientation, &model.export().unwrap()).unwrap().into();
        let mut evaluators: Vec<_> = InstructionSet::available()
            .into_iter()
            .map(|kernel| Nnue::with_instructions(&weights, kernel))
            .collect();
        for ((example, wdl), policy) in examples.iter().zip(rows(values)).zip(rows(policies)) {
            let (position, threats) = (&example.position, Threats::of(&example.position));
            let moves = &position.legal_moves()[..example.policy.len()];
            let outputs = |evaluator: &mut Nnue| {
                let (Wdl { win, draw, loss }, mut priors) =
                    (evaluator.value(position, &threats), vec![0.0; moves.len()]);
                evaluator.policy(position, &threats, moves, &mut priors);
                [vec![win, draw, loss], priors].concat()
            };
            // A new evaluator has no earlier position to update from.
            let fresh = outputs(&mut Nnue::new(&weights));
            assert!(evaluators.iter_mut().all(|evaluator| outputs(evaluator) == fresh), "{position:?}");
            for (ours, torch) in fresh.iter().zip(wdl.iter().chain(&policy)) {
                assert!((ours - torch).abs() < 0.01, "{ours} against {torch} in {position:?}");
            }
        }
    }
}

#[test]
fn gradients_are_those_of_autograd() {
    for (shape, rules) in shapes_and_rules() {
        let (mut model, examples) = (noisy_model(shape, rules), examples(rules, 400));
        let (_, ours) = model
            .gradients(&examples, super::Objective { policy_weight: 0.5, ..super::Objective::PLAIN })
            .unwrap();
        let parameters: Vec<Tensor> =
            model.parameters().into_iter().map(|(_, tensor, _)| tensor.set_requires_grad(true)).collect();
        let batch = BatchTensors::new(&examples, shape, model.orientation, Device::Cpu).unwrap();
        let (values, policies) = logits(&model, &batch);
        let loss = cross_entropy(&values, &batch.wdl_targets).unwrap()
            + cross_entropy(&policies, &batch.policy_targets).unwrap() * 0.5;
        for (ours, autograd) in ours.iter().zip(Tensor::run_backward(&[loss], &parameters, false, false)) {
            assert!(autograd.abs().max().double_value(&[]) > 1e-4);
            assert!(ours.allclose(&autograd, 1e-3, 1e-6, false));
        }
    }
}
