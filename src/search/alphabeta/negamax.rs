//! The search below the root. No piece has a given value, so the network's priors do the work that
//! material does in other engines: they order, reduce and prune moves, and pick the exchanges.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::ordering::{HALVING, History, Queue};
use super::score::{self, INFINITE, MOST_PLIES, WON};
use super::table::{EXACT, Entry, LOWER, Table, UPPER};
use crate::game::{Bitboard, Kind, Move, MoveList, Position, Threats};
use crate::network::sparse::Evaluator;
use crate::search::Proof;

/// The limits are looked at once in so many nodes.
const NODES_PER_CHECK: u64 = 128;
/// How far a ply of search is expected to move the score, in centipawns.
const SWING_PER_PLY: i32 = 45;
/// Past the horizon, only captures and checks that the network finds at least this likely are followed.
const LIKELY: i32 = 5 * HALVING / 2;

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
    pub evaluator: Evaluator,
    pub history: History,
}

/// A position in the search, with its bounds.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub depth: i32,
    pub ply: usize,
    pub alpha: i32,
    pub beta: i32,
    /// The move that led here.
    pub last: Move,
}

impl Frame {
    pub fn below(self, played: Move, depth: i32, alpha: i32, beta: i32) -> Self {
        Self { depth, ply: self.ply + 1, alpha: -beta, beta: -alpha, last: played }
    }

    fn is_principal(self) -> bool {
        self.beta - self.alpha > 1
    }
}

/// The best move of a node so far.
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
        self.count_node();
        if self.aborted || self.repeats(position) {
            return 0;
        }
        let key = Table::key(position);
        let entry = self.shared.table.probe(key);
        let threats = Threats::of(position);
        if let Some(outcome) = position.outcome_given(threats.opponent.once) {
            return score::of_ending(Proof::of(outcome, position.mover()), frame.ply);
        }
        // Nothing here can beat a win that has been found nearer the root.
        if frame.alpha >= WON - frame.ply as i32 - 1 {
            return frame.alpha;
        }
        let in_check = threats.mover_in_check(position);
        if in_check && frame.depth >= 0 && (frame.ply as i32) < 3 * self.root_depth {
            frame.depth += 1;
        }
        let stored = entry.map(|entry| (entry, score::rebased(entry.score.into(), -(frame.ply as i32))));
        if let Some((entry, score)) = stored
            && !frame.is_principal()
            && i32::from(entry.depth) >= frame.depth
            && entry.overrules(score, frame.beta)
        {
            return score;
        }
        let estimate = match entry {
            Some(entry) => entry.estimate.into(),
            None => self.scratch.evaluator.value(position, &threats).centipawns(),
        };
        if frame.ply >= MOST_PLIES {
            return estimate;
        }
        let improves =
            |&(entry, score): &(Entry, i32)| entry.overrules(score, estimate) && !score::is_decisive(score);
        let expected = stored.filter(improves).map_or(estimate, |(_, score)| score);
        let hint = entry.map_or(Move::PASS, |entry| Move::from_code(entry.best));

        self.hashes.push(position.hash());
        let best = if frame.depth <= 0 {
            self.settle(position, &threats, frame, expected)
        } else if let Some(score) = self.refutation_without_a_move(position, frame, expected, in_check) {
            frame.depth = 0;
            Best { score, played: hint }
        } else {
            self.search_moves(position, &threats, frame, expected, hint)
        };
        self.hashes.pop();
        if !self.aborted {
            let entry = Entry {
                best: if best.played.is_pass() { hint } else { best.played }.code(),
                score: score::rebased(best.score, frame.ply as i32) as i16,
                estimate: estimate as i16,
                depth: frame.depth.max(0) as u8,
                stamp: match best.score {
                    score if score >= frame.beta => LOWER,
                    score if score <= frame.alpha => UPPER,
                    _ => EXACT,
                },
            };
            self.shared.table.store(key, entry);
        }
        best.score
    }

    /// A score of beta or more, if the position is so good that standing still would do.
    fn refutation_without_a_move(
        &mut self,
        position: &Position,
        frame: Frame,
        expected: i32,
        in_check: bool,
    ) -> Option<i32> {
        if frame.is_principal() || in_check || expected < frame.beta || score::is_decisive(frame.beta) {
            return None;
        }
        if frame.depth <= 6 && expected - SWING_PER_PLY * frame.depth >= frame.beta {
            return Some((expected + frame.beta) / 2);
        }
        // With only slow pieces, having to move is often the trouble.
        let has_swift_piece =
            position.army(position.mover()).meets(position.all(Kind::Ratha) | position.all(Kind::Ashva));
        if frame.depth < 3 || frame.last.is_pass() || !has_swift_piece {
            return None;
        }
        let below = frame.below(Move::PASS, frame.depth - 3 - frame.depth / 3, frame.alpha, frame.beta);
        let score = -self.search(&position.after(Move::PASS), below);
        (score >= frame.beta).then_some(if score::is_decisive(score) { frame.beta } else { score })
    }

    fn search_moves(
        &mut self,
        position: &Position,
        threats: &Threats,
        frame: Frame,
        expected: i32,
        hint: Move,
    ) -> Best {
        let (mut moves, mut tried) = (MoveList::new(), MoveList::new());
        position.list_moves(threats.opponent.once, &mut moves);
        let mut best = Best { score: -INFINITE, played: Move::PASS };
        // The table's move often cuts off, and then the priors are never needed.
        if moves.contains(&hint) && self.try_move(position, frame, hint, None, &mut best) {
            self.scratch.history.learn(position, frame.last, hint, &[], frame.depth);
            return best;
        }
        let may_prune = !threats.mover_in_check(position);
        let hopeless = frame.depth <= 4 && expected + SWING_PER_PLY * (frame.depth + 1) <= frame.alpha;
        let checks = checking_squares(position);
        let Scratch { evaluator, history } = &mut *self.scratch;
        for (played, surprise) in
            Queue::new(evaluator, Some((history, frame.last)), position, threats, &moves)
        {
            if played == hint {
                continue;
            }
            let is_check = gives_check(position, &checks, played);
            let is_quiet = !is_check && !position.is_capture(played);
            let too_surprising = surprise > HALVING * (3 + frame.depth + if is_quiet { 0 } else { 3 });
            let has_escape = !score::is_decisive(best.score.min(0));
            if may_prune
                && has_escape
                && (hopeless && is_quiet || too_surprising && frame.depth <= 6 && !is_check)
            {
                continue;
            }
            let reduction = (best.score > -INFINITE).then(|| {
                let plies =
                    reduction(frame.depth, surprise) - i32::from(frame.is_principal()) - i32::from(!is_quiet);
                if is_check { plies.clamp(0, 1) } else { plies.max(0) }
            });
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
            let mut score = -self.search(&next, frame.below(played, reduced, alpha, alpha + 1));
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
    fn settle(&mut self, position: &Position, threats: &Threats, frame: Frame, expected: i32) -> Best {
        let in_check = threats.mover_in_check(position);
        let mut best = Best { score: if in_check { -INFINITE } else { expected }, played: Move::PASS };
        // The network sees what hangs, so its score already counts most of a capture's gain.
        let out_of_reach = expected + 4 * SWING_PER_PLY <= frame.alpha;
        let has_capture = threats.mover.once.meets(position.army(!position.mover()));
        if !in_check && (expected >= frame.beta || out_of_reach || !has_capture) {
            return best;
        }
        let mut moves = MoveList::new();
        position.list_moves(threats.opponent.once, &mut moves);
        let checks = checking_squares(position);
        for (played, surprise) in Queue::new(&mut self.scratch.evaluator, None, position, threats, &moves) {
            if surprise > LIKELY && !score::is_decisive(best.score.min(0)) {
                break;
            }
            let is_forcing =
                position.is_capture(played) || frame.depth == 0 && gives_check(position, &checks, played);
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

/// By how many plies a move that is not the first is searched less deeply.
pub(super) fn reduction(depth: i32, surprise: i32) -> i32 {
    let log_depth = ((depth * depth).max(1) as u32).ilog2() as i32;
    (HALVING * 6 + (log_depth + 1) * surprise) / (HALVING * 14)
}

/// For each kind of the mover's, the squares from which it would give check.
#[inline(always)]
fn checking_squares(position: &Position) -> [Bitboard; 6] {
    let (mover, target) = (position.mover(), position.raja(!position.mover()));
    Kind::ALL.map(|kind| position.rules().attack_origins(mover, kind, target, position.occupied()))
}

#[inline(always)]
fn gives_check(position: &Position, checks: &[Bitboard; 6], played: Move) -> bool {
    let kind = played.promotion().or(position.kind_at(played.from()));
    kind.is_some_and(|kind| checks[kind.index()].has(played.to()))
}
