//! One node of the search: endings, the transposition table, the static evaluation, and storing the result.

use fearless_simd::Simd;

use super::correction::CorrectionKeys;
use super::frame::{Best, Frame, Node};
use super::pruning::razor_by_entry;
use super::score::{self, MATE, MAX_PLIES};
use super::searcher::Searcher;
use super::static_eval::RawEval;
use super::transposition::{self, Bound, Entry};
use crate::game::{EndingFilter, Move, Position, Threats};
use crate::network::{DirectEvaluator, MAX_CENTIPAWNS};
use crate::search::Proof;

impl<E: DirectEvaluator, S: Simd> Searcher<'_, E, S> {
    /// The score of a position for its mover; meaningless once `aborted`.
    #[inline(always)]
    pub fn negamax(&mut self, position: &Position, frame: Frame) -> i32 {
        // The newer instructions reach only what is inlined into this call.
        self.simd.vectorize(
            #[inline(always)]
            move || self.search_node(position, frame),
        )
    }

    #[inline(always)]
    fn search_node(&mut self, position: &Position, mut frame: Frame) -> i32 {
        let (ply, key, params) = (frame.ply, transposition::key(position), self.params);
        self.count_node();
        self.pv.clear(ply);
        if self.aborted || self.positions.is_draw(position, self.lookback(ply)) {
            return 0;
        }
        let threats = Threats::of(position);
        if let Some(outcome) = position.outcome_given(threats.opponent.once) {
            return score::of_ending(Proof::of(outcome, position.mover()), ply);
        }
        if let Some(tables) = self.shared.request.tables
            && let Some(result) = tables.result_after_reset(position)
        {
            return score::of_ending(Proof::of_table(result, 0), ply);
        }

        // Mate distance pruning
        if frame.alpha >= MATE - ply as i32 - 1 {
            return frame.alpha;
        }

        // Upcoming repetition
        let may_draw = frame.alpha < 0 && position.quiet_plies() >= 3;
        let drawing_move =
            if may_draw { self.positions.drawing_moves(position, self.lookback(ply)).next() } else { None };
        if drawing_move.is_some() && frame.beta <= 0 && !frame.is_pv() {
            return 0;
        }

        // Transposition table cutoff
        let tt_entry = self.probe(position, key, frame);
        if let Some(entry) = tt_entry
            && !frame.is_pv()
            && i32::from(entry.depth) >= frame.depth
            && entry.is_bound_beyond(frame.beta)
        {
            if i32::from(entry.score) >= frame.beta {
                self.reward_tt_cutoff(position, &threats, frame, Move::from_code(entry.best));
            }
            return entry.score.into();
        }

        if let Some(entry) = tt_entry
            && let Some(score) = razor_by_entry(entry, frame, params)
        {
            return score;
        }

        if frame.depth > 0 {
            self.thread.priors.prefetch(key);
        }

        // Static evaluation, with correction history
        let correction_keys = CorrectionKeys::of(position, &threats, self.stack.continuations(ply));
        let correction = self.thread.corrections.of(correction_keys, params);
        let raw_eval = match tt_entry {
            Some(entry) => entry.raw_eval,
            None => RawEval::of(self.thread.evaluator.odds(position, &threats)),
        };
        if ply >= MAX_PLIES {
            return raw_eval.centipawns();
        }
        let static_eval = (raw_eval.centipawns() + correction).clamp(-MAX_CENTIPAWNS, MAX_CENTIPAWNS);
        let is_better_guess =
            |entry: &Entry| entry.is_bound_beyond(static_eval) && !score::is_decisive(entry.score.into());
        self.stack[ply].static_eval = static_eval;
        let node = Node {
            position,
            threats: &threats,
            key,
            in_check: threats.mover_in_check(position),
            tt_entry,
            tt_pv: frame.is_pv() || tt_entry.is_some_and(Entry::was_pv),
            static_eval,
            eval: tt_entry.filter(is_better_guess).map_or(static_eval, |entry| entry.score.into()),
            drawishness: raw_eval.drawishness(),
            correction_size: correction.abs(),
            improving: static_eval > self.stack.before(ply, 2).static_eval || static_eval >= frame.beta,
        };

        if tt_entry.is_none() && frame.depth > 0 {
            self.update_history_by_eval(ply);
        }

        self.positions.push(position);
        let mut best = if frame.depth <= 0 {
            self.quiescence(&node, frame)
        } else {
            frame.depth = self.adjusted_depth(&node, frame);
            // No closure, since one would be compiled without the dispatched instructions.
            match self.prune_before_moves(&node, &mut frame) {
                Some(best) => best,
                None => self.search_moves(&node, frame),
            }
        };
        self.positions.pop();
        if self.aborted {
            return 0;
        }

        // Pruning must not hide a move that ends the game.
        if best.score < frame.beta
            && let Some(ending) =
                best_ending(&node, drawing_move, ply).filter(|ending| ending.score > best.score)
        {
            best = ending;
            self.pv.clear(ply + 1);
            self.pv.update(ply, ending.played);
        }

        let played = if best.played.is_pass() { node.tt_move() } else { best.played };
        let entry = Entry::new(
            played,
            best.score,
            raw_eval,
            frame.depth,
            Bound::of(best.score, frame.alpha, frame.beta),
            node.tt_pv,
        );
        if frame.depth > 0
            && !node.in_check
            && !position.is_capture(best.played)
            && entry.is_bound_beyond(static_eval)
        {
            self.thread.corrections.update(correction_keys, best.score - static_eval, frame.depth, params);
        }
        self.store(position, key, ply, entry);
        best.score
    }
}

/// The best of the moves that end the game, given one that draws by repetition if there is any.
#[inline(always)]
fn best_ending(
    &Node { position, threats, .. }: &Node<'_>,
    drawing_move: Option<Move>,
    ply: usize,
) -> Option<Best> {
    let (filter, repetition) =
        (EndingFilter::new(position, threats), drawing_move.map(|played| Best { score: 0, played }));
    if !filter.may_pass_any(position, threats) {
        return repetition;
    }
    best_ending_among_moves(position, &filter, ply)
        .into_iter()
        .chain(repetition)
        .max_by_key(|best| best.score)
}

/// Out of line, since few nodes need it.
#[inline(never)]
fn best_ending_among_moves(position: &Position, filter: &EndingFilter, ply: usize) -> Option<Best> {
    let moves = position.move_list();
    let ending = |&played: &Move| {
        let proof = Proof::of(position.after(played).outcome()?, position.mover());
        Some(Best { score: score::of_ending(proof, ply + 1), played })
    };
    let endings = moves.iter().filter(|&&played| filter.passes(position, played)).filter_map(ending);
    endings.max_by_key(|best| best.score)
}
