//! Speed figures, and node counts that identify the search's behaviour.

mod measure;
#[cfg(all(feature = "torch", feature = "store"))]
mod self_play;
mod signature;
#[cfg(all(feature = "torch", feature = "store"))]
mod stand_in;

use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::Result;
pub use measure::Report;
use measure::{in_turns, random_game, rate};
pub use signature::{DeepSignature, deep_signature, signature};

use crate::game::{Game, MAX_MOVES, Position, Rules, Threats};
use crate::network::InstructionSet;
use crate::network::sparse::{Nnue, SparseWeights};
use crate::network::{Backend, DirectEvaluator, Network};
use crate::search::{Algorithm, Engine, EngineOptions, Limits};

/// Measures each speed for about `time` under the network's rules. Only a build that can train
/// measures self-play.
pub fn speeds(network: &Network, time: Duration, threads: usize, report: Report<'_>) -> Result<()> {
    let rules = network.info().rules;
    let start = Position::start(rules);
    report("perft nodes/s", rate(time, || start.perft(5)))?;

    match network.backend() {
        Backend::Sparse(weights) => kernel_speeds(weights, rules, time, report)?,
        #[cfg(all(feature = "torch", feature = "store"))]
        Backend::Resnet(shape) => return self_play::batch_speeds(network, *shape, time, threads, report),
        #[cfg(all(feature = "torch", not(feature = "store")))]
        Backend::Resnet(_) => return Ok(()),
    }

    let search = |algorithm, threads| -> Result<f64> {
        let mut engine =
            Engine::new(network.clone(), EngineOptions { algorithm, threads, ..EngineOptions::default() });
        engine.allocate(&rules)?;
        let found = engine.search(
            &Game::start(rules),
            &Limits::movetime(time / 2),
            &AtomicBool::new(false),
            &mut |_| {},
        )?;
        Ok(found.nodes as f64 / found.elapsed.as_secs_f64())
    };
    let searches = [("mcts playouts", Algorithm::Mcts), ("alpha-beta nodes", Algorithm::AlphaBeta)];
    for (name, algorithm) in searches.into_iter().take(if rules.has_dice() { 1 } else { 2 }) {
        scaling(name, threads, |threads| search(algorithm, threads), report)?;
    }
    #[cfg(all(feature = "torch", feature = "store"))]
    scaling("self-play playouts", threads, |threads| self_play::speed(network, threads, time / 2), report)?;
    #[cfg(all(feature = "torch", feature = "store"))]
    self_play::feeding_speeds(network, time / 2, threads, report)?;
    Ok(())
}

/// Reports a rate on one thread and, if there are more, on all of them.
pub(crate) fn scaling(
    name: &str,
    threads: usize,
    rate_on: impl Fn(usize) -> Result<f64>,
    report: Report<'_>,
) -> Result<()> {
    if threads == 1 {
        return report(&format!("{name}/s, 1 thread"), rate_on(1)?);
    }
    let (alone, together) = in_turns(|| rate_on(1), || rate_on(threads))?;
    report(&format!("{name}/s, 1 thread"), alone)?;
    report(&format!("{name}/s, {threads} threads"), together)?;
    report(&format!("{name}, speed-up"), together / alone)
}

fn kernel_speeds(
    weights: &Arc<SparseWeights>,
    rules: Rules,
    time: Duration,
    report: Report<'_>,
) -> Result<()> {
    let game = random_game(rules, 0);
    let positions: Vec<_> = game
        .turns()
        .iter()
        .map(|turn| (turn.before, Threats::of(&turn.before), turn.before.legal_moves()))
        .collect();
    for kernel in InstructionSet::available() {
        let (mut evaluator, mut priors) = (Nnue::with_instructions(weights, kernel), [0.0; MAX_MOVES]);
        let evaluate_all = || {
            for (position, threats, moves) in &positions {
                black_box(evaluator.value(position, threats));
                evaluator.policy(position, threats, moves, &mut priors[..moves.len()]);
            }
            positions.len() as u64
        };
        report(&format!("{} kernel positions/s", kernel.name), rate(time / 4, evaluate_all))?;
    }
    Ok(())
}
