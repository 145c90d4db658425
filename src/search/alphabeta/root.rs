//! The root of alpha-beta: one depth after another, for as many lines as are wanted.

use std::cmp::Reverse;

use super::frame::Frame;
use super::movepick::NLP_PER_BIT;
use super::negamax::Searcher;
use super::pruning::MoveKind;
use super::score::{self, INFINITE};
use super::transposition::TranspositionTable;
use crate::game::{Move, Position, Threats};
use crate::network::{DirectEvaluator, Wdl};
use crate::search::Line;

/// A legal move of the root.
#[derive(Clone)]
pub(super) struct RootMove {
    pub played: Move,
    pub prior: f32,
    /// From the last search in which it was among the best.
    pub score: i32,
    pub nodes: u64,
}

impl<E: DirectEvaluator> Searcher<'_, E> {
    /// The root's moves, likeliest first.
    pub fn root_moves(&mut self, position: &Position) -> Vec<RootMove> {
        let (moves, threats) = (position.move_list(), Threats::of(position));
        let mut priors = vec![0.0; moves.len()];
        self.thread.evaluator.policy(position, &threats, &moves, &mut priors);
        let score = self.thread.evaluator.value(position, &threats).centipawns();
        let mut listed: Vec<RootMove> = moves
            .into_iter()
            .zip(priors)
            .map(|(played, prior)| RootMove { played, prior, score, nodes: 0 })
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
            loop {
                let frame = Frame::root(depth, alpha, beta);
                let score = self.search_root(position, &mut moves[line..], frame);
                margin = if score::is_decisive(score) { INFINITE } else { (margin * 2).min(INFINITE) };
                match score {
                    _ if self.aborted => return,
                    _ if score <= alpha => alpha = (score - margin).max(-INFINITE),
                    _ if score >= beta => beta = (score + margin).min(INFINITE),
                    _ => break,
                }
            }
        }
        moves[..lines].sort_by_key(|listed| Reverse(listed.score));
    }

    fn search_root(&mut self, position: &Position, moves: &mut [RootMove], mut frame: Frame) -> i32 {
        let mut best = -INFINITE;
        for index in 0..moves.len() {
            let (played, nodes_before) = (moves[index].played, self.nodes);
            let nlp = (-moves[index].prior.max(1e-6).log2() * NLP_PER_BIT as f32) as i32;
            let plies = frame.root_reduction(MoveKind::of(position, played), nlp, self.params);
            let score = self.score_move(position, frame, played, (index > 0).then_some(plies));
            moves[index].nodes += self.nodes - nodes_before;
            if self.aborted {
                break;
            }
            best = best.max(score);
            if score > frame.alpha {
                (moves[index].score, frame.alpha) = (score, score);
                moves[..=index].rotate_right(1);
            }
            if score >= frame.beta {
                break;
            }
        }
        best
    }

    /// A root move with the continuation that the table holds.
    pub fn line(&mut self, root: &Position, first: &RootMove) -> Line {
        let (mut moves, mut position) = (vec![first.played], root.after(first.played));
        let mut seen = vec![root.hash()];
        while position.outcome().is_none() && !seen.contains(&position.hash()) && moves.len() < 40 {
            let tt_entry = self
                .shared
                .tt
                .probe(TranspositionTable::key(&position))
                .map(|entry| Move::from_code(entry.best));
            let Some(played) = tt_entry.filter(|played| position.move_list().contains(played)) else { break };
            seen.push(position.hash());
            moves.push(played);
            position.play_unchecked(played);
        }
        let proof = score::proof(first.score);
        // Alpha-beta carries one number, so the chance of a draw is the network's at the line's end.
        let draw = match position.outcome() {
            None if !seen.contains(&position.hash()) => {
                self.thread.evaluator.value(&position, &Threats::of(&position)).draw
            }
            Some(outcome) if outcome.winner.is_some() => 0.0,
            _ => 1.0,
        };
        let wdl = proof.map_or_else(|| Wdl::from_centipawns(first.score, draw), |proof| proof.wdl());
        Line { moves, wdl, proof, prior: first.prior, visits: first.nodes }
    }
}
