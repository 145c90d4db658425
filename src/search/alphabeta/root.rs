//! The root of alpha-beta: one depth after another, for as many lines as are wanted.

use std::cmp::Reverse;

use fearless_simd::Simd;

use super::frame::{Frame, Node};
use super::late_moves::LateMove;
use super::movepick::MoveKind;
use super::priors::nlp;
use super::pv::Pv;
use super::score::{self, INFINITE, MAX_PLIES};
use super::searcher::Searcher;
use crate::game::{Checks, Lookback, Move, Position, Threats};
use crate::network::{DirectEvaluator, Wdl};
use crate::search::{Limits, Line};
use crate::tables::ExactResult;

/// The last depth to search.
pub(super) fn max_depth(limits: &Limits) -> i32 {
    const MAX_DEPTH: u32 = MAX_PLIES as u32 - 20;
    limits.depth.unwrap_or(MAX_DEPTH).clamp(1, MAX_DEPTH) as i32
}

/// A legal move of the root.
#[derive(Clone)]
pub(super) struct RootMove {
    pub played: Move,
    pub prior: f32,
    /// From the last search in which it was among the best.
    pub score: i32,
    pub nodes: u64,
    /// The line behind that score; empty until it has one.
    pub pv: Pv,
}

/// What one thread has found.
#[derive(Clone)]
pub(super) struct RootResult {
    /// The last depth that it completed.
    pub depth: i32,
    /// The first move of each line, best first.
    pub best: Vec<RootMove>,
}

impl<E: DirectEvaluator, S: Simd> Searcher<'_, E, S> {
    /// The root's moves, likeliest first.
    pub fn root_moves(&mut self, position: &Position) -> Vec<RootMove> {
        let (moves, threats) = (position.move_list(), Threats::of(position));
        let mut priors = vec![0.0; moves.len()];
        self.thread.evaluator.policy(position, &threats, &moves, &mut priors);
        let score = self.thread.evaluator.value(position, &threats).centipawns();
        self.stack[0].static_eval = score;
        let mut listed: Vec<RootMove> = moves
            .into_iter()
            .zip(priors)
            .filter(|&(played, _)| self.shared.request.allows(played))
            .map(|(played, prior)| RootMove { played, prior, score, nodes: 0, pv: Pv::new() })
            .collect();
        listed.sort_by(|one, other| other.prior.total_cmp(&one.prior));
        listed
    }

    /// Brings the best `lines` moves at that depth to the front. If it is aborted, the first is
    /// still the best that is known.
    pub fn aspiration_search(
        &mut self,
        position: &Position,
        moves: &mut [RootMove],
        depth: i32,
        lines: usize,
    ) {
        self.root_depth = depth;
        for line in 0..lines {
            let (mut margin, centre) =
                (if depth < 4 { INFINITE } else { self.params.aspiration_window() }, moves[line].score);
            let (mut alpha, mut beta) = ((centre - margin).max(-INFINITE), (centre + margin).min(INFINITE));
            let mut fail_highs = 0;
            loop {
                let frame = Frame::root(
                    (depth - fail_highs.min(self.params.aspiration_max_reduction())).max(1),
                    alpha,
                    beta,
                );
                let score = self.search_root(position, &mut moves[line..], frame);
                margin = if score::is_decisive(score) { INFINITE } else { (margin * 3 / 2).min(INFINITE) };
                match score {
                    _ if self.aborted => return demote_unproven_loss(&mut moves[line..], centre),
                    _ if score <= alpha => (alpha, fail_highs) = ((score - margin).max(-INFINITE), 0),
                    _ if score >= beta => {
                        (beta, fail_highs) = (
                            (score + margin).min(INFINITE),
                            fail_highs + i32::from(!score::is_decisive(score)),
                        )
                    }
                    _ => break,
                }
            }
        }
        moves[..lines].sort_by_key(|listed| Reverse(listed.score));
    }

    fn search_root(&mut self, position: &Position, moves: &mut [RootMove], mut frame: Frame) -> i32 {
        let (threats, checks, eval) =
            (&Threats::of(position), Checks::new(position), self.stack[0].static_eval);
        let in_check = threats.mover_in_check(position);
        let node = &Node {
            position,
            threats,
            key: 0,
            in_check,
            tt_entry: None,
            tt_pv: true,
            static_eval: eval,
            eval,
            drawishness: 0,
            correction_size: 0,
            improving: false,
        };
        let mut best = -INFINITE;
        for index in 0..moves.len() {
            let (played, nodes_before) = (moves[index].played, self.nodes);
            let late = LateMove {
                node,
                frame,
                kind: MoveKind::of(node, &checks, played),
                count: index as i32,
                nlp: nlp(moves[index].prior),
            };
            let reduction = (index > 0).then(|| late.root_reduction(self.params));
            let score = self.search_move(node, frame, played, reduction, best);
            moves[index].nodes += self.nodes - nodes_before;
            if self.aborted {
                break;
            }
            best = best.max(score);
            if score > frame.alpha {
                (moves[index].score, frame.alpha) = (score, score);
                self.pv.update(0, played);
                moves[index].pv.clone_from(self.pv.at_root());
                moves[..=index].rotate_right(1);
            }
            if score >= frame.beta {
                break;
            }
        }
        best
    }

    pub fn line(&mut self, root: &Position, first: &RootMove) -> Line {
        let is_searched = !first.pv.is_empty();
        let moves = if is_searched { first.pv.to_vec() } else { vec![first.played] };
        let proof = score::proof(first.score);
        let draw = self.draw_chance_after(root, &moves);
        let wdl = proof.map_or_else(|| Wdl::from_centipawns(first.score, draw), |proof| proof.wdl());
        Line { moves, wdl, proof, prior: first.prior, visits: if is_searched { first.nodes } else { 0 } }
    }

    /// Alpha-beta carries one number, so the chance of a draw is taken from the end of the line.
    fn draw_chance_after(&mut self, root: &Position, moves: &[Move]) -> f32 {
        let (mut history, mut position) = (self.positions.clone(), root.after(moves[0]));
        for &played in &moves[1..] {
            history.push(&position);
            position.play_unchecked(played);
        }
        let exact = self.shared.request.tables.and_then(|tables| tables.result_after_reset(&position));
        match position.outcome() {
            Some(outcome) => f32::from(outcome.winner.is_none()),
            None if exact.is_some() => f32::from(exact == Some(ExactResult::Draw)),
            None if history.is_draw(&position, Lookback { search_plies: moves.len(), ..Lookback::RULE }) => {
                1.0
            }
            None => self.thread.evaluator.value(&position, &Threats::of(&position)).draw,
        }
    }
}

/// An aborted search may have found that its first move is mated, before it tried the others. The
/// position is not proven lost unless the last depth's score said so, and another move may hold.
fn demote_unproven_loss(moves: &mut [RootMove], last_score: i32) {
    if !score::is_loss(last_score)
        && let Some(index) = moves.iter().position(|listed| !score::is_loss(listed.score))
    {
        moves[..=index].rotate_right(1);
    }
}
