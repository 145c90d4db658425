//! Speed figures, and a node count that identifies the search's behaviour.

use std::hint::black_box;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::Result;
use rand::seq::IndexedRandom;

use crate::game::{Game, Position, Rules, Threats};
use crate::network::sparse::{Evaluator, Kernel};
use crate::network::{Backend, Network};
use crate::random;
use crate::search::playout::Playout;
use crate::search::puct::Puct;
use crate::search::tree::Tree;
use crate::search::{Algorithm, Engine, EngineOptions, Limits};
use crate::selfplay::{Assignment, Players};
use crate::train::default_selfplay;

const SELFPLAY_SIMULATIONS: u32 = 64;

/// Measures each speed for about `time` under the network's rules, and gives `report` its name,
/// which includes its unit, and its value.
pub fn speeds(
    network: &Network,
    time: Duration,
    threads: usize,
    report: &mut dyn FnMut(&str, f64) -> Result<()>,
) -> Result<()> {
    let rules = network.info().rules;
    let start = Position::start(rules);
    report("perft nodes/s", rate(time, || start.perft(5)))?;

    let Backend::Sparse(weights) = network.backend();
    let positions: Vec<_> =
        random_game(rules, 0).turns().iter().map(|turn| (turn.before, Threats::of(&turn.before))).collect();
    for kernel in Kernel::available() {
        let mut evaluator = Evaluator::with_kernel(weights, kernel);
        let evaluate_all = || {
            positions.iter().map(|(position, threats)| black_box(evaluator.value(position, threats))).count()
                as u64
        };
        report(&format!("{} kernel values/s", kernel.name), rate(time / 4, evaluate_all))?;
    }

    let search = |algorithm, threads| -> Result<f64> {
        let mut engine =
            Engine::new(network.clone(), EngineOptions { algorithm, threads, ..EngineOptions::default() });
        let found = engine.search(
            &Game::start(rules),
            &Limits::movetime(time),
            &AtomicBool::new(false),
            &mut |_| {},
        )?;
        Ok(found.nodes as f64 / found.elapsed.as_secs_f64())
    };
    report("mcts playouts/s, 1 thread", search(Algorithm::Mcts, 1)?)?;
    if !rules.has_dice() {
        report("alpha-beta nodes/s, 1 thread", search(Algorithm::AlphaBeta, 1)?)?;
        report(&format!("alpha-beta nodes/s, {threads} threads"), search(Algorithm::AlphaBeta, threads)?)?;
    }
    let (alone, together) = (self_play(network, 1, time * 2)?, self_play(network, threads, time * 2)?);
    report("self-play playouts/s, 1 thread", alone)?;
    report(&format!("self-play playouts/s, {threads} threads"), together)?;
    report(&format!("self-play speed-up on {threads} threads"), together / alone)
}

/// The nodes that both searches make in fixed positions of each preset, with a fixed untrained
/// network. It changes only when their behaviour does.
pub fn signature() -> Result<u64> {
    let mut nodes = 0;
    for &(_, rules) in Rules::presets() {
        let network = Network::untrained(rules, 1);
        let Backend::Sparse(weights) = network.backend();
        for turn in random_game(rules, 1).turns().iter().step_by(25).take(4) {
            let (game, mut evaluator) = (Game::from_position(turn.before), Evaluator::new(weights));
            let mut tree = Tree::new(&game, 64 << 20);
            let mut playout = Playout::new(&tree);
            tree.prepare_root(&mut playout, &mut evaluator);
            for _ in 0..3000 {
                tree.play_out(&mut playout, None, &mut evaluator, &Puct::default());
                nodes += playout.depth() as u64;
            }
            if !rules.has_dice() {
                let limits = Limits { depth: Some(6), ..Limits::default() };
                let mut engine = Engine::new(network.clone(), EngineOptions::default());
                nodes += engine.search(&game, &limits, &AtomicBool::new(false), &mut |_| {})?.nodes;
            }
        }
    }
    Ok(nodes)
}

/// Repeats some work, which says how much it did, and returns the amount a second.
fn rate(time: Duration, mut work: impl FnMut() -> u64) -> f64 {
    let (started, mut done) = (Instant::now(), 0);
    while done == 0 || started.elapsed() < time {
        done += work();
    }
    done as f64 / started.elapsed().as_secs_f64()
}

/// Playouts a second in whole generations, so that waiting for a generation's last game counts.
fn self_play(network: &Network, threads: usize, time: Duration) -> Result<f64> {
    let settings = default_selfplay()?;
    let assignment = Assignment {
        rules: network.info().rules,
        settings,
        simulations: SELFPLAY_SIMULATIONS,
        generation: 0,
        seed: 1,
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    let (mut players, games) = (Players::new(tch::Device::Cpu), settings.games.max(8 * threads as u64));
    let (started, mut playouts) = (Instant::now(), 0);
    while started.elapsed() < time {
        playouts += pool.install(|| players.play(network, &assignment, &mut 0, games, &|| false))?.playouts;
    }
    Ok(playouts as f64 / started.elapsed().as_secs_f64())
}

fn random_game(rules: Rules, seed: u64) -> Game {
    let (mut game, mut random) = (Game::start(rules), random::stream(seed, 0));
    while let Some(&played) =
        game.position().legal_moves().choose(&mut random).filter(|_| game.outcome().is_none())
    {
        game.play_unchecked(played);
    }
    game
}
