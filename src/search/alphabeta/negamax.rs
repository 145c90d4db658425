//! The search child the root: a principal variation search.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::correction::{CorrectionHistory, CorrectionKeys};
use super::frame::Frame;
use super::movepick::{History, MovePicker};
use super::pruning::MoveKind;
use super::pv::PvTable;
use super::score::{self, INFINITE, MATE, MAX_PLIES};
use super::transposition::{EXACT, Entry, LOWER, TranspositionTable, UPPER};
use crate::game::{EndingFilter, Kind, Move, MoveList, Position, PositionHistory, Threats};
use crate::network::DirectEvaluator;
use crate::network::MAX_CENTIPAWNS;
use crate::search::Proof;
use crate::search::tunables::Params;

/// The limits are looked at once in so many nodes.
const NODES_PER_CHECK: u64 = 128;

/// What the threads of one search share.
pub(super) struct Shared<'a> {
    pub tt: &'a TranspositionTable,
    pub stop: &'a AtomicBool,
    pub finished: AtomicBool,
    pub nodes: AtomicU64,
    pub node_limit: u64,
    pub started: Instant,
    pub time_limit: Duration,
}

/// What one thread keeps between searches.
pub(super) struct ThreadData<E> {
    pub evaluator: E,
    pub history: History,
    pub corrections: CorrectionHistory,
}

/// The best move of a node so far.
#[derive(Clone, Copy)]
struct Best {
    score: i32,
    played: Move,
}

/// One thread's search.
pub(super) struct Searcher<'a, E> {
    pub shared: &'a Shared<'a>,
    pub thread: &'a mut ThreadData<E>,
    pub params: &'a Params,
    pub history: PositionHistory,
    pub pv: PvTable,
    pub root_depth: i32,
    pub nodes: u64,
    pub aborted: bool,
}

impl<E: DirectEvaluator> Searcher<'_, E> {
    /// The score of a position for its mover; meaningless once `aborted`.
    pub fn search(&mut self, position: &Position, mut frame: Frame) -> i32 {
        let key = TranspositionTable::key(position);
        self.shared.tt.prefetch(key);
        self.count_node();
        self.pv.clear(frame.ply);
        if self.aborted || self.history.is_draw(position, frame.lookback()) {
            return 0;
        }
        let threats = Threats::of(position);
        if let Some(outcome) = position.outcome_given(threats.opponent.once) {
            return score::of_ending(Proof::of(outcome, position.mover()), frame.ply);
        }
        // Mate distance pruning.
        if frame.alpha >= MATE - frame.ply as i32 - 1 {
            return frame.alpha;
        }
        let tt_entry = self
            .shared
            .tt
            .probe(key)
            .map(|entry| entry.valid_in(position).with_mate_distance(-(frame.ply as i32)));
        if let Some(entry) = tt_entry
            && !frame.is_pv()
            && i32::from(entry.depth) >= frame.depth
            && entry.is_bound_beyond(frame.beta)
        {
            return entry.score.into();
        }
        let raw_eval = match tt_entry {
            Some(entry) => entry.raw_eval.into(),
            None => self.thread.evaluator.value(position, &threats).centipawns(),
        };
        if frame.ply >= MAX_PLIES {
            return raw_eval;
        }
        let keys = CorrectionKeys::of(position);
        let corrected = (raw_eval + self.thread.corrections.of(keys)).clamp(-MAX_CENTIPAWNS, MAX_CENTIPAWNS);
        let improves =
            |entry: &Entry| entry.is_bound_beyond(corrected) && !score::is_decisive(entry.score.into());
        frame.static_evals[0] = corrected;
        frame.eval = tt_entry.filter(improves).map_or(corrected, |entry| entry.score.into());
        let tt_move = tt_entry.map_or(Move::PASS, |entry| Move::from_code(entry.best));
        // Internal iterative reduction (IIR).
        if tt_move.is_pass() && frame.depth >= 3 && (frame.cut_node || frame.is_pv()) {
            frame.depth -= 1;
        }

        let drawing = (frame.alpha < 0)
            .then(|| self.history.drawing_moves(position, frame.lookback()).next())
            .flatten();
        self.history.push(position);
        let in_check = threats.mover_in_check(position);
        let mut best = if frame.depth <= 0 {
            self.quiescence(position, &threats, frame)
        } else if let Some(score) = self.prune_before_moves(position, frame, in_check) {
            frame.depth = 0;
            Best { score, played: tt_move }
        } else {
            self.search_moves(position, &threats, frame, tt_entry)
        };
        self.history.pop();
        if self.aborted {
            return 0;
        }
        // Pruning must not hide a move that ends the game.
        if best.score < frame.beta {
            let drawing = drawing.map(|played| Best { score: 0, played });
            let endings = drawing.into_iter().chain(Self::best_ending(position, &threats, frame.ply));
            if let Some(ending) =
                endings.max_by_key(|ending| ending.score).filter(|ending| ending.score > best.score)
            {
                best = ending;
                self.pv.clear(frame.ply + 1);
                self.pv.update(frame.ply, ending.played);
            }
        }

        let entry = Entry {
            best: if best.played.is_pass() { tt_move } else { best.played }.code(),
            score: best.score as i16,
            raw_eval: raw_eval as i16,
            depth: frame.depth.max(0) as u8,
            flags: match best.score {
                score if score >= frame.beta => LOWER,
                score if score <= frame.alpha => UPPER,
                _ => EXACT,
            },
        };
        if frame.depth > 0
            && !in_check
            && !position.is_capture(best.played)
            && entry.is_bound_beyond(corrected)
        {
            self.thread.corrections.update(keys, best.score - corrected, frame.depth);
        }
        self.shared.tt.store(key, entry.with_mate_distance(frame.ply as i32));
        best.score
    }

    /// Reverse futility pruning, then null move pruning: a score of beta or more, if either cuts off.
    fn prune_before_moves(&mut self, position: &Position, frame: Frame, in_check: bool) -> Option<i32> {
        if frame.is_pv() || in_check || frame.eval < frame.beta || score::is_decisive(frame.beta) {
            return None;
        }
        if frame.is_reverse_futile(self.params) {
            return Some((frame.eval + frame.beta) / 2);
        }
        // Zugzwang is common without a Ratha or an Ashva.
        let has_major_piece =
            position.army(position.mover()).meets(position.all(Kind::Ratha) | position.all(Kind::Ashva));
        if frame.depth < 2 || frame.last.is_pass() || !has_major_piece {
            return None;
        }
        let child = frame.child(
            Move::PASS,
            frame.depth - self.params.nmp_base() - frame.depth / self.params.nmp_depth_divisor(),
            frame.alpha,
            frame.beta,
        );
        let score = -self.search(&position.after(Move::PASS), child);
        (score >= frame.beta).then_some(if score::is_decisive(score) { frame.beta } else { score })
    }

    fn search_moves(
        &mut self,
        position: &Position,
        threats: &Threats,
        mut frame: Frame,
        tt_entry: Option<Entry>,
    ) -> Best {
        let mut moves = MoveList::new();
        position.list_moves(threats.opponent.once, &mut moves);
        // Check extension, where there are at most two evasions.
        if moves.len() <= 2 && threats.mover_in_check(position) && (frame.ply as i32) < 3 * self.root_depth {
            frame.depth += 1;
        }
        let mut best = Best { score: -INFINITE, played: Move::PASS };
        let Some(entry) = tt_entry.filter(|entry| moves.contains(&Move::from_code(entry.best))) else {
            return self.search_others(position, threats, frame, &moves, Move::PASS, best);
        };
        let (tt_move, score, mut depth) = (Move::from_code(entry.best), i32::from(entry.score), frame.depth);

        // Singular extension; multi-cut; negative extension.
        let is_trusted = entry.flags & LOWER != 0 && i32::from(entry.depth) >= depth - 3;
        if depth >= self.params.singular_min_depth()
            && is_trusted
            && !score::is_decisive(score)
            && (frame.ply as i32) < 2 * self.root_depth
        {
            let singular_beta = score - self.params.singular_margin() * depth;
            let trial =
                Frame { depth: (depth - 1) / 2, alpha: singular_beta - 1, beta: singular_beta, ..frame };
            if self.search_others(position, threats, trial, &moves, tt_move, best).score < singular_beta {
                depth += 1;
            } else if singular_beta >= frame.beta {
                return Best { score: singular_beta, played: tt_move };
            } else if score >= frame.beta {
                depth -= 1;
            }
        }
        // It often cuts off, and then the priors are never needed.
        if self.try_move(position, Frame { depth, ..frame }, tt_move, None, &mut best) {
            self.thread.history.update(position, frame.last, tt_move, &[], frame.history_bonus(self.params));
            return best;
        }
        self.search_others(position, threats, frame, &moves, tt_move, best)
    }

    /// Improves on `best` with every move but the TT move.
    fn search_others(
        &mut self,
        position: &Position,
        threats: &Threats,
        frame: Frame,
        moves: &MoveList,
        tt_move: Move,
        mut best: Best,
    ) -> Best {
        let mut tried = MoveList::new();
        tried.extend((best.score > -INFINITE).then_some(tt_move));
        let may_prune = !threats.mover_in_check(position);
        let ThreadData { evaluator, history, .. } = &mut *self.thread;
        let mut picker = MovePicker::new(evaluator, Some((history, frame.last)), position, threats, moves);
        let mut skips_quiets = false;
        while let Some((played, nlp)) = picker.next() {
            if played == tt_move {
                continue;
            }
            let kind = MoveKind::of(position, played);
            let has_escape = !score::is_decisive(best.score.min(0));
            if may_prune && has_escape && frame.prunes(kind, nlp, self.params) {
                // The quiet moves to come are less likely still, and sorting them would be wasted.
                if !std::mem::replace(&mut skips_quiets, true) {
                    picker.retain(|listed| MoveKind::of(position, listed) != MoveKind::Quiet);
                }
                continue;
            }
            let reduction =
                (best.score > -INFINITE).then(|| frame.late_move_reduction(kind, nlp, self.params));
            if self.try_move(position, frame, played, reduction, &mut best) {
                self.thread.history.update(
                    position,
                    frame.last,
                    played,
                    &tried,
                    frame.history_bonus(self.params),
                );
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
        if score > alpha && frame.is_pv() {
            self.pv.update(frame.ply, played);
        }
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
            let trial = Frame { cut_node: true, ..frame.child(played, reduced, alpha, alpha + 1) };
            let mut score = -self.search(&next, trial);
            if score > alpha && reduced < depth {
                score = -self.search(&next, frame.child(played, depth, alpha, alpha + 1));
            }
            if score <= alpha || score >= frame.beta {
                return score;
            }
        }
        -self.search(&next, frame.child(played, depth, alpha, frame.beta))
    }

    /// Quiescence search: stand pat, unless a capture or check with a high prior does better.
    fn quiescence(&mut self, position: &Position, threats: &Threats, frame: Frame) -> Best {
        let (in_check, eval) = (threats.mover_in_check(position), frame.eval);
        let mut best = Best { score: if in_check { -INFINITE } else { eval }, played: Move::PASS };
        let has_capture = threats.mover.once.meets(position.army(!position.mover()));
        if !in_check
            && (eval >= frame.beta || eval + self.params.qsearch_delta() <= frame.alpha || !has_capture)
        {
            return best;
        }
        let mut moves = MoveList::new();
        position.list_moves(threats.opponent.once, &mut moves);
        for (played, nlp) in MovePicker::new(&mut self.thread.evaluator, None, position, threats, &moves) {
            if nlp > self.params.qsearch_max_nlp() && !score::is_decisive(best.score.min(0)) {
                break;
            }
            let is_forcing = position.is_capture(played)
                || frame.depth == 0 && MoveKind::of(position, played) == MoveKind::Check;
            if (in_check || is_forcing) && self.try_move(position, frame, played, None, &mut best) {
                break;
            }
        }
        best
    }

    /// The best score of the moves that end the game, other than by repetition.
    #[inline(always)]
    fn best_ending(position: &Position, threats: &Threats, ply: usize) -> Option<Best> {
        let filter = EndingFilter::new(position, threats);
        if !filter.may_pass_any(position, threats) {
            return None;
        }
        let mut moves = MoveList::new();
        position.list_moves(threats.opponent.once, &mut moves);
        let ending = |played: Move| {
            let proof = Proof::of(position.after(played).outcome()?, position.mover());
            Some(Best { score: score::of_ending(proof, ply + 1), played })
        };
        moves
            .into_iter()
            .filter(|&played| filter.passes(position, played))
            .filter_map(ending)
            .max_by_key(|best| best.score)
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
