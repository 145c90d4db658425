//! A node's move loop: the TT move with its extensions, and then the others, pruned or reduced.

use std::ops::ControlFlow::{self, Break, Continue};

use fearless_simd::Simd;

use super::frame::{Best, Frame, Node};
use super::late_moves::LateMove;
use super::movepick::{MoveKind, MovePicker};
use super::score;
use super::searcher::Searcher;
use crate::game::{Checks, Move, MoveList};
use crate::network::{DirectEvaluator, MAX_CENTIPAWNS};

/// The centipawns that a usual move loses by handing over the turn.
const TEMPO: i32 = 8;
const MAX_EVAL_GAIN: i32 = 80;

impl<E: DirectEvaluator, S: Simd> Searcher<'_, E, S> {
    #[inline(always)]
    pub fn search_moves(&mut self, node: &Node<'_>, mut frame: Frame) -> Best {
        let (mut moves, mut tried, mut best) = (MoveList::new(), MoveList::new(), Best::NONE);
        if !node.tt_move().is_pass() {
            self.thread.local_tt.prefetch(node.position.hash_after(node.tt_move()));
        }
        node.position.list_moves(node.threats.opponent.once, &mut moves);
        (self.stack[frame.ply + 2].cutoffs, self.stack[frame.ply + 1].killer) = (0, Move::PASS);

        // Check extension, where there are few evasions
        if node.in_check
            && moves.len() as i32 <= self.params.check_max_evasions()
            && (frame.ply as i32) < 3 * self.root_depth
        {
            frame.depth += 1;
        }

        // The TT move often cuts off, and then the priors are never needed.
        let tt_move = node.tt_move();
        if !tt_move.is_pass() && moves.contains(&tt_move) {
            let extension = match self.singular_extension(node, frame, &moves) {
                Continue(extension) => extension,
                Break(score) => return Best::score_only(score),
            };
            let depth = frame.depth - 1 + extension;
            let next = self.make_move(node.position, frame.ply, tt_move, depth);
            self.stack[frame.ply + 1].double_extensions += i32::from(extension > 1);
            let score = -self.negamax(&next, frame.child(depth));
            self.take_score(frame, tt_move, score, &mut best);
            tried.push(tt_move);
        }
        if best.score < frame.beta && !self.aborted {
            self.search_other_moves(node, frame, &moves, &mut tried, &mut best);
        }
        if !self.aborted {
            self.update_histories(node, frame, best, &tried);
        }
        best
    }

    /// Singular extensions: the plies to add for the TT move, or a multi-cut's score.
    #[inline(always)]
    fn singular_extension(
        &mut self,
        node: &Node<'_>,
        frame: Frame,
        moves: &MoveList,
    ) -> ControlFlow<i32, i32> {
        let (params, Some(entry)) = (self.params, node.tt_entry) else { return Continue(0) };
        let tt_score = i32::from(entry.score);
        let is_trusted = entry.is_lower_bound()
            && i32::from(entry.depth) >= frame.depth - 3
            && !score::is_decisive(tt_score);
        if frame.depth < params.singular_min_depth() || !is_trusted || frame.ply as i32 >= 2 * self.root_depth
        {
            return Continue(0);
        }
        let singular_beta = (tt_score - params.singular_margin() * frame.depth / 10).max(-MAX_CENTIPAWNS);
        let trial = Frame { depth: (frame.depth - 1) / 2, ..frame.null_window(singular_beta) };
        let mut others = Best::NONE;
        self.search_other_moves(node, trial, moves, &mut MoveList::new(), &mut others);
        if others.score < singular_beta {
            let may_double =
                !frame.is_pv() && self.stack[frame.ply].double_extensions < params.singular_max_doubles();
            Continue(
                1 + i32::from(may_double && others.score < singular_beta - params.singular_double_margin()),
            )
        } else if singular_beta >= frame.beta {
            Break(singular_beta)
        } else if tt_score >= frame.beta {
            Continue(-params.singular_negative())
        } else {
            Continue(-params.singular_negative_cut_node() * i32::from(frame.cut_node))
        }
    }

    /// Improves on `best` with every move but the TT move. Its two callers share one copy.
    #[inline(always)]
    fn search_other_moves(
        &mut self,
        node: &Node<'_>,
        frame: Frame,
        moves: &MoveList,
        tried: &mut MoveList,
        best: &mut Best,
    ) {
        self.simd.vectorize(
            #[inline(always)]
            move || self.pick_and_search(node, frame, moves, tried, best),
        );
    }

    #[inline(always)]
    fn pick_and_search(
        &mut self,
        node: &Node<'_>,
        frame: Frame,
        moves: &MoveList,
        tried: &mut MoveList,
        best: &mut Best,
    ) {
        let (position, params, checks) = (node.position, self.params, Checks::new(node.position));
        let mut picker = MovePicker::new(self.simd);

        // Futility pruning: no quiet move can reach alpha, so the priors are not needed.
        let futility_score =
            node.eval + node.margin(params.futility_base() + params.futility_margin() * frame.depth, params);
        let is_futile = !node.in_check
            && frame.depth <= params.futility_max_depth()
            && futility_score <= frame.alpha
            && !score::is_decisive(frame.alpha);
        if is_futile {
            best.score = best.score.max(futility_score);
            picker.add_captures_and_checks(node, moves, &checks, &self.shared.piece_values);
        } else {
            let history = self.thread.history.at(position, node.threats, self.stack.continuations(frame.ply));
            history.prefetch();
            let nlps = self.thread.priors.nlps(&mut self.thread.evaluator, node, moves);
            picker.add_by_priors(moves, nlps, &history, (self.stack[frame.ply].killer, frame.depth), params);
        }

        let mut skips_quiets = false;
        while let Some((played, key)) = picker.next() {
            if played == node.tt_move() {
                continue;
            }
            let kind = MoveKind::of(node, &checks, played);
            let late = LateMove {
                node,
                frame,
                kind,
                count: tried.len() as i32,
                nlp: if is_futile { params.futile_nlp() } else { key },
            };
            let is_exhaustive = frame.alpha.max(best.score) >= score::SHORT_MATE;
            if !node.in_check && !is_exhaustive && !score::is_loss(best.score) {
                if is_futile && late.loses_too_much(key, params) {
                    continue;
                }
                if !is_futile && late.is_pruned(params) {
                    if kind == MoveKind::Quiet && !std::mem::replace(&mut skips_quiets, true) {
                        picker.skip_quiets(node, &checks);
                    }
                    continue;
                }
            }
            // Searching this move leaves time to fetch the next one's entry.
            if let Some((later, _)) = picker.peek() {
                self.thread.local_tt.prefetch(position.hash_after(later));
            }
            let window = Frame { alpha: frame.alpha.max(best.score), ..frame };
            let reduction = (best.score > -score::INFINITE)
                .then(|| late.reduction(self.stack[frame.ply + 1].cutoffs, params));
            let score = self.search_move(node, window, played, reduction);
            tried.push(played);
            if self.take_score(frame, played, score, best) {
                break;
            }
        }
    }

    /// Principal variation search (PVS): the score of a move. With a reduction, it must first beat
    /// alpha in a null window at less depth.
    #[inline(always)]
    pub fn search_move(
        &mut self,
        node: &Node<'_>,
        frame: Frame,
        played: Move,
        reduction: Option<i32>,
    ) -> i32 {
        let depth = frame.depth - 1;
        let reduced = match reduction {
            Some(plies) if frame.alpha < score::SHORT_MATE => (depth - plies).max(depth.min(1)),
            _ => depth,
        };
        let next = self.make_move(node.position, frame.ply, played, reduced);
        if reduction.is_some() {
            let trial = frame.null_window(frame.alpha + 1);
            self.stack[frame.ply + 1].reduction = depth - reduced;
            let mut score = -self.negamax(
                &next,
                Frame { cut_node: reduced < depth || !frame.cut_node, ..trial.child(reduced) },
            );
            self.stack[frame.ply + 1].reduction = 0;
            if score > frame.alpha && reduced < depth {
                score = -self.negamax(&next, trial.child(depth));
            }
            if score <= frame.alpha || !frame.is_pv() {
                return score;
            }
        }
        -self.negamax(&next, frame.child(depth))
    }

    /// Takes in a move's score, and says whether that ends the node.
    #[inline(always)]
    pub fn take_score(&mut self, frame: Frame, played: Move, score: i32, best: &mut Best) -> bool {
        if score > best.score {
            best.score = score;
            if score > frame.alpha {
                best.played = played;
                if frame.is_pv() {
                    self.pv.update(frame.ply, played);
                }
            }
        }
        score >= frame.beta || self.aborted
    }

    /// Rewards or marks down the opponent's last move by what it did to the static evaluation.
    #[inline(always)]
    pub fn update_history_by_eval(&mut self, ply: usize) {
        if self.stack[ply].last_was_quiet {
            let gain = TEMPO - self.stack[ply].static_eval - self.stack.before(ply, 1).static_eval;
            let bonus = gain.clamp(-MAX_EVAL_GAIN, MAX_EVAL_GAIN) * self.params.history_eval_gain() / 10;
            self.reward_last_move(ply, bonus);
        }
    }

    /// Adds to the continuation history of the opponent's quiet move that led here.
    #[inline(always)]
    fn reward_last_move(&mut self, ply: usize, bonus: i32) {
        let earlier = self.stack.continuations(ply - 1);
        self.thread.history.update_continuations(earlier, self.stack[ply].last, bonus);
    }

    /// Rewards the best move and marks down the others, or if none was good, rewards the opponent's last.
    #[inline(always)]
    fn update_histories(&mut self, node: &Node<'_>, frame: Frame, best: Best, tried: &[Move]) {
        let (params, ply, position) = (self.params, frame.ply, node.position);
        let scaled = |per_ply: i32| (per_ply * frame.depth).min(params.history_max_bonus());
        if best.played.is_pass() {
            if self.stack[ply].last_was_quiet {
                self.reward_last_move(ply, scaled(params.history_fail_low_bonus()));
            }
            return;
        }
        let (earlier, is_quiet) = (self.stack.continuations(ply), !position.is_capture(best.played));
        if best.score >= frame.beta {
            self.stack[ply].cutoffs += 1;
            if is_quiet {
                self.stack[ply].killer = best.played;
            }
        }
        for &played in tried.iter().filter(|&&played| is_quiet || position.is_capture(played)) {
            let bonus = if played == best.played {
                scaled(params.history_bonus())
            } else {
                -scaled(params.history_malus())
            };
            self.thread.history.update(position, node.threats, earlier, played, bonus);
        }
    }
}
