//! The search below the root: a principal variation search.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::correction::{Corrections, Structure};
use super::frame::Frame;
use super::ordering::{History, Queue};
use super::pruning::{Force, HORIZON_REACH, LIKELY};
use super::score::{self, INFINITE, MAX_PLIES, WON};
use super::table::{EXACT, Entry, LOWER, Table, UPPER};
use crate::game::{Kind, Move, MoveList, Position, Threats};
use crate::network::MAX_CENTIPAWNS;
use crate::network::sparse::Nnue;
use crate::search::Proof;

/// The limits are looked at once in so many nodes.
const NODES_PER_CHECK: u64 = 128;

/// What the threads of one search share.
pub(super) struct Shared<'a> {
    pub table: &'a Table,
    pub stop: &'a AtomicBool,
    pub finished: AtomicBool,
    pub nodes: AtomicU64,
    pub node_limit: u64,
    pub started: Instant,
    pub time_limit: Duration,
}

/// What one thread keeps between searches.
pub(super) struct Scratch {
    pub evaluator: Nnue,
    pub history: History,
    pub corrections: Corrections,
}

/// The best move of a node so far.
#[derive(Clone, Copy)]
struct Best {
    score: i32,
    played: Move,
}

/// One thread's search.
pub(super) struct Searcher<'a> {
    pub shared: &'a Shared<'a>,
    pub scratch: &'a mut Scratch,
    /// The hashes of the game's and the line's positions before the present one.
    pub hashes: Vec<u64>,
    pub root_depth: i32,
    pub nodes: u64,
    pub aborted: bool,
}

impl Searcher<'_> {
    /// The score of a position for its mover; meaningless once `aborted`.
    pub fn search(&mut self, position: &Position, mut frame: Frame) -> i32 {
        let key = Table::key(position);
        self.shared.table.prefetch(key);
        self.count_node();
        if self.aborted || self.repeats(position) {
            return 0;
        }
        let threats = Threats::of(position);
        if let Some(outcome) = position.outcome_given(threats.opponent.once) {
            return score::of_ending(Proof::of(outcome, position.mover()), frame.ply);
        }
        // Nothing here can beat a win that has been found nearer the root.
        if frame.alpha >= WON - frame.ply as i32 - 1 {
            return frame.alpha;
        }
        let stored = self.shared.table.probe(key).map(|entry| entry.rebased(-(frame.ply as i32)));
        if let Some(entry) = stored
            && !frame.is_principal()
            && i32::from(entry.depth) >= frame.depth
            && entry.overrules(frame.beta)
        {
            return entry.score.into();
        }
        let estimate = match stored {
            Some(entry) => entry.estimate.into(),
            None => self.scratch.evaluator.value(position, &threats).centipawns(),
        };
        if frame.ply >= MAX_PLIES {
            return estimate;
        }
        let structure = Structure::of(position);
        let corrected =
            (estimate + self.scratch.corrections.of(structure)).clamp(-MAX_CENTIPAWNS, MAX_CENTIPAWNS);
        let improves = |entry: &Entry| entry.overrules(corrected) && !score::is_decisive(entry.score.into());
        frame.estimates[0] = corrected;
        frame.expected = stored.filter(improves).map_or(corrected, |entry| entry.score.into());
        let hint = stored.map_or(Move::PASS, |entry| Move::from_code(entry.best));
        // A node that no shallower search has solved is seldom important.
        if hint.is_pass() && frame.depth >= 3 && (frame.should_cut || frame.is_principal()) {
            frame.depth -= 1;
        }

        self.hashes.push(position.hash());
        let in_check = threats.mover_in_check(position);
        let best = if frame.depth <= 0 {
            self.settle(position, &threats, frame)
        } else if let Some(score) = self.refutation_without_a_move(position, frame, in_check) {
            frame.depth = 0;
            Best { score, played: hint }
        } else {
            self.search_moves(position, &threats, frame, stored)
        };
        self.hashes.pop();
        if self.aborted {
            return 0;
        }

        let entry = Entry {
            best: if best.played.is_pass() { hint } else { best.played }.code(),
            score: best.score as i16,
            estimate: estimate as i16,
            depth: frame.depth.max(0) as u8,
            stamp: match best.score {
                score if score >= frame.beta => LOWER,
                score if score <= frame.alpha => UPPER,
                _ => EXACT,
            },
        };
        if frame.depth > 0 && !in_check && !position.is_capture(best.played) && entry.overrules(corrected) {
            self.scratch.corrections.learn(structure, best.score - corrected, frame.depth);
        }
        self.shared.table.store(key, entry.rebased(frame.ply as i32));
        best.score
    }

    /// A score of beta or more, if the position is so good that standing still would do.
    fn refutation_without_a_move(
        &mut self,
        position: &Position,
        frame: Frame,
        in_check: bool,
    ) -> Option<i32> {
        if frame.is_principal() || in_check || frame.expected < frame.beta || score::is_decisive(frame.beta) {
            return None;
        }
        if frame.is_safely_ahead() {
            return Some((frame.expected + frame.beta) / 2);
        }
        // With only slow pieces, having to move is often the trouble.
        let has_swift_piece =
            position.army(position.mover()).meets(position.all(Kind::Ratha) | position.all(Kind::Ashva));
        if frame.depth < 2 || frame.last.is_pass() || !has_swift_piece {
            return None;
        }
        let below = frame.below(Move::PASS, frame.depth - 4 - frame.depth / 3, frame.alpha, frame.beta);
        let score = -self.search(&position.after(Move::PASS), below);
        (score >= frame.beta).then_some(if score::is_decisive(score) { frame.beta } else { score })
    }

    fn search_moves(
        &mut self,
        position: &Position,
        threats: &Threats,
        mut frame: Frame,
        stored: Option<Entry>,
    ) -> Best {
        let mut moves = MoveList::new();
        position.list_moves(threats.opponent.once, &mut moves);
        // A check that leaves so little choice costs little to follow, and mates are made of them.
        if moves.len() <= 2 && threats.mover_in_check(position) && (frame.ply as i32) < 3 * self.root_depth {
            frame.depth += 1;
        }
        let mut best = Best { score: -INFINITE, played: Move::PASS };
        let Some(entry) = stored.filter(|entry| moves.contains(&Move::from_code(entry.best))) else {
            return self.search_others(position, threats, frame, &moves, Move::PASS, best);
        };
        let (hint, score, mut depth) = (Move::from_code(entry.best), i32::from(entry.score), frame.depth);

        // The table's move earns a ply if no other comes near it, and if two reach beta, one will hold.
        let is_trusted = entry.stamp & LOWER != 0 && i32::from(entry.depth) >= depth - 3;
        if depth >= 4 && is_trusted && !score::is_decisive(score) && (frame.ply as i32) < 2 * self.root_depth
        {
            let bar = score - 4 * depth;
            let trial = Frame { depth: (depth - 1) / 2, alpha: bar - 1, beta: bar, ..frame };
            if self.search_others(position, threats, trial, &moves, hint, best).score < bar {
                depth += 1;
            } else if bar >= frame.beta {
                return Best { score: bar, played: hint };
            } else if score >= frame.beta {
                depth -= 1;
            }
        }
        // It often cuts off, and then the priors are never needed.
        if self.try_move(position, Frame { depth, ..frame }, hint, None, &mut best) {
            self.scratch.history.learn(position, frame.last, hint, &[], frame.depth);
            return best;
        }
        self.search_others(position, threats, frame, &moves, hint, best)
    }

    /// Improves on `best` with every move but the hint.
    fn search_others(
        &mut self,
        position: &Position,
        threats: &Threats,
        frame: Frame,
        moves: &MoveList,
        hint: Move,
        mut best: Best,
    ) -> Best {
        let mut tried = MoveList::new();
        tried.extend((best.score > -INFINITE).then_some(hint));
        let may_prune = !threats.mover_in_check(position);
        let Scratch { evaluator, history, .. } = &mut *self.scratch;
        let mut queue = Queue::new(evaluator, Some((history, frame.last)), position, threats, moves);
        let mut is_sifted = false;
        while let Some((played, surprise)) = queue.next() {
            if played == hint {
                continue;
            }
            let force = Force::of(position, played);
            let has_escape = !score::is_decisive(best.score.min(0));
            if may_prune && has_escape && frame.can_skip(force, surprise) {
                // The quiet moves to come are less likely still, and sorting them would be wasted.
                if !std::mem::replace(&mut is_sifted, true) {
                    queue.retain(|listed| Force::of(position, listed) != Force::Quiet);
                }
                continue;
            }
            let reduction = (best.score > -INFINITE).then(|| frame.reduction(force, surprise));
            if self.try_move(position, frame, played, reduction, &mut best) {
                self.scratch.history.learn(position, frame.last, played, &tried, frame.depth);
                break;
            }
            tried.push(played);
        }
        best
    }

    /// Searches one move, and says whether that ends the node.
    #[inline(always)]
    fn try_move(
        &mut self,
        position: &Position,
        frame: Frame,
        played: Move,
        reduction: Option<i32>,
        best: &mut Best,
    ) -> bool {
        let alpha = frame.alpha.max(best.score);
        let score = self.score_move(position, Frame { alpha, ..frame }, played, reduction);
        if score > best.score {
            *best = Best { score, played: if score > alpha { played } else { best.played } };
        }
        score >= frame.beta || self.aborted
    }

    /// The score of a move. With a reduction, it must first beat alpha in a cheaper search.
    #[inline(always)]
    pub fn score_move(
        &mut self,
        position: &Position,
        frame: Frame,
        played: Move,
        reduction: Option<i32>,
    ) -> i32 {
        let (next, depth, alpha) = (position.after(played), frame.depth - 1, frame.alpha);
        if let Some(reduction) = reduction {
            let reduced = (depth - reduction).max(depth.min(1));
            let trial = Frame { should_cut: true, ..frame.below(played, reduced, alpha, alpha + 1) };
            let mut score = -self.search(&next, trial);
            if score > alpha && reduced < depth {
                score = -self.search(&next, frame.below(played, depth, alpha, alpha + 1));
            }
            if score <= alpha || score >= frame.beta {
                return score;
            }
        }
        -self.search(&next, frame.below(played, depth, alpha, frame.beta))
    }

    /// Past the horizon: the network's score, unless a likely capture or check does better.
    fn settle(&mut self, position: &Position, threats: &Threats, frame: Frame) -> Best {
        let (in_check, expected) = (threats.mover_in_check(position), frame.expected);
        let mut best = Best { score: if in_check { -INFINITE } else { expected }, played: Move::PASS };
        let has_capture = threats.mover.once.meets(position.army(!position.mover()));
        if !in_check && (expected >= frame.beta || expected + HORIZON_REACH <= frame.alpha || !has_capture) {
            return best;
        }
        let mut moves = MoveList::new();
        position.list_moves(threats.opponent.once, &mut moves);
        for (played, surprise) in Queue::new(&mut self.scratch.evaluator, None, position, threats, &moves) {
            if surprise > LIKELY && !score::is_decisive(best.score.min(0)) {
                break;
            }
            let is_forcing = position.is_capture(played)
                || frame.depth == 0 && Force::of(position, played) == Force::Check;
            if (in_check || is_forcing) && self.try_move(position, frame, played, None, &mut best) {
                break;
            }
        }
        best
    }

    fn repeats(&self, position: &Position) -> bool {
        let earlier = self.hashes.iter().rev().take(usize::from(position.quiet_plies()));
        position.rules().repetitions > 0 && earlier.skip(3).step_by(2).any(|&hash| hash == position.hash())
    }

    #[inline(always)]
    fn count_node(&mut self) {
        self.nodes += 1;
        if self.nodes.is_multiple_of(NODES_PER_CHECK) {
            let shared = self.shared;
            let nodes = shared.nodes.fetch_add(NODES_PER_CHECK, Relaxed) + NODES_PER_CHECK;
            let told_to = shared.stop.load(Relaxed) || shared.finished.load(Relaxed);
            self.aborted |=
                told_to || nodes >= shared.node_limit || shared.started.elapsed() >= shared.time_limit;
        }
    }
}
