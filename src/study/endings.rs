//! Endgame tables as figures: what each ending holds, and how well a network knows it.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use serde::Serialize;

use crate::game::{Game, Rules};
use crate::network::{Network, Wdl};
use crate::search::{Engine, EngineOptions, Limits};
use crate::support::random;
use crate::support::stats::Interval;
use crate::support::text_table::{NumberFormat, text_table};
use crate::tables::{ExactResult, Material, Shares, Summary, Tables};

/// The tables for those rules, with their shares of wins and their longest wins.
pub fn table_of_endings(tables: &Tables, rules: &Rules) -> String {
    let shares = |Shares { win, draw, loss, .. }: Shares| {
        format!("{:5.1} {:5.1} {:5.1}", 100.0 * win, 100.0 * draw, 100.0 * loss)
    };
    let row = |(Summary { material, to_move, longest, .. }, bytes): (&Summary, u64)| {
        let longest = longest.iter().flatten().rev().max_by_key(|win| win.plies);
        let (plies, fen) = longest.map(|win| (win.plies.to_string(), win.fen.clone())).unwrap_or_default();
        vec![
            material.to_string(),
            shares(to_move[0]),
            shares(to_move[1]),
            format!("{:.2}", bytes as f64 / 1e6),
            plies,
            fen,
        ]
    };
    let header = [
        "Ending",
        "White to move:\nwin, draw, loss %",
        "Black to move:\nwin, draw, loss %",
        "MB",
        "Longest win,\nin plies",
        "From",
    ];
    text_table(header, tables.summaries(rules).into_iter().map(row), |column| column == 0 || column == 5)
}

/// How well a network knows one ending, on random positions of it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EndingScore {
    /// The ending.
    pub material: Material,
    /// The share of positions in which the result that it finds likeliest, without a search, is the true one.
    pub value: Option<Interval>,
    /// The positions in which some move makes the result worse.
    pub critical: u64,
    /// The share of those in which its policy's first move keeps the result.
    pub policy: Option<Interval>,
    /// The same for the move of a search without tables.
    pub search: Option<Interval>,
}

/// What [`score_endings`] does for each ending.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// How many positions it draws. They are the same for every network.
    pub positions: u64,
    /// The nodes of each search.
    pub nodes: u64,
}

/// Scores a network against every table for those rules, on the current Rayon pool.
pub fn score_endings(
    tables: &Tables,
    (network, rules): (&Network, &Rules),
    sampling: Sampling,
    stop: &AtomicBool,
    on_ending: &(dyn Fn() + Sync),
) -> Result<Vec<EndingScore>> {
    let score = |(summary, _): &(&Summary, u64)| {
        score_ending(tables, summary.material, (network, rules), sampling, stop).inspect(|_| on_ending())
    };
    tables.summaries(rules).par_iter().map(score).collect()
}

fn score_ending(
    tables: &Tables,
    material: Material,
    (network, rules): (&Network, &Rules),
    Sampling { positions, nodes }: Sampling,
    stop: &AtomicBool,
) -> Result<EndingScore> {
    let (mut random, mut evaluator) = (random::stream(0, 0), network.evaluator()?);
    let mut engine = Engine::new(network.clone(), EngineOptions { hash_mb: 1, ..EngineOptions::default() });
    let (mut right_values, mut critical, mut kept) = (0, 0, [0; 2]);
    for _ in 0..positions {
        ensure!(!stop.load(Ordering::Relaxed), "stopped");
        let game = Game::from_position(tables.random_position(material, rules, &mut random)?);
        let Some(moves) = tables.moves(&game)? else { anyhow::bail!(tables.why_unknown(game.position())) };
        let (truth, legal) = (moves[0].1.result, game.position().legal_moves());
        let evaluation = evaluator.evaluate(&[(game.position(), &legal)])?.remove(0);
        right_values += u64::from(likeliest(evaluation.wdl) == truth);
        if moves.iter().any(|(_, entry)| entry.result != truth) {
            let by_policy =
                legal.iter().zip(&evaluation.priors).max_by(|one, other| one.1.total_cmp(other.1));
            engine.new_game();
            let by_search = engine.search(&game, &Limits::nodes(nodes), stop, &mut |_| {})?.best_move();
            for (kept, chosen) in kept.iter_mut().zip([by_policy.map(|(&played, _)| played), by_search]) {
                *kept += u64::from(
                    moves.iter().any(|&(played, entry)| Some(played) == chosen && entry.result == truth),
                );
            }
            critical += 1;
        }
    }
    let [policy, search] = kept.map(|kept| Interval::share(kept, critical));
    Ok(EndingScore { material, value: Interval::share(right_values, positions), critical, policy, search })
}

fn likeliest(Wdl { win, draw, loss }: Wdl) -> ExactResult {
    match win.max(loss) {
        decisive if draw >= decisive => ExactResult::Draw,
        _ if win > loss => ExactResult::Win,
        _ => ExactResult::Loss,
    }
}

/// The scores with their 95% intervals.
pub fn table_of_scores(scores: &[EndingScore]) -> String {
    let row = |&EndingScore { material, value, critical, policy, search }: &EndingScore| {
        let [value, policy, search] =
            [value, policy, search].map(|share| NumberFormat::Percent.with_range(share));
        vec![material.to_string(), value, critical.to_string(), policy, search]
    };
    let header = [
        "Ending",
        "Value is right",
        "Positions with\na wrong move",
        "Policy keeps\nthe result",
        "Search keeps\nthe result",
    ];
    text_table(header, scores.iter().map(row), |column| column == 0)
}
