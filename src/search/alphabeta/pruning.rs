//! What spares a node its move loop: razoring, reverse futility pruning, null move pruning and ProbCut.

use fearless_simd::Simd;

use super::frame::{Best, Frame, Node};
use super::movepick::MovePicker;
use super::score;
use super::searcher::Searcher;
use super::transposition::Entry;
use crate::game::{Bitboard, Kind, Move, Position};
use crate::network::DirectEvaluator;
use crate::search::tunables::Params;

const PROBCUT_REDUCTION: i32 = 4;

impl<E: DirectEvaluator, S: Simd> Searcher<'_, E, S> {
    /// The depth to search a node to, now that its static evaluation is known.
    #[inline(always)]
    pub fn adjusted_depth(&self, node: &Node<'_>, frame: Frame) -> i32 {
        let params = self.params;

        // Hindsight extension: a much reduced move that has gained gets a ply back.
        let has_gained = node.static_eval + self.stack.before(frame.ply, 1).static_eval < 0;
        let depth = frame.depth
            + i32::from(has_gained && self.stack[frame.ply].reduction >= params.hindsight_min_reduction());

        // Internal iterative reduction (IIR)
        let lacks_move = node.tt_move().is_pass() && (frame.cut_node || frame.is_pv());
        depth - i32::from(lacks_move && depth >= params.iir_min_depth())
    }

    /// A score of beta or more, if a shortcut finds one. The frame's depth becomes what that proves.
    #[inline(always)]
    pub fn prune_before_moves(&mut self, node: &Node<'_>, frame: &mut Frame) -> Option<Best> {
        if frame.is_pv() || node.in_check || score::is_decisive(frame.beta) {
            return None;
        }
        let score = match self.reverse_futility(node, *frame) {
            None => self.null_move(node, *frame),
            score => score,
        };
        if let Some(score) = score {
            frame.depth = 0;
            return Some(Best::score_only(score));
        }
        let best = self.probcut(node, *frame)?;
        frame.depth -= PROBCUT_REDUCTION - 1;
        Some(best)
    }

    /// Reverse futility pruning (RFP)
    #[inline(always)]
    fn reverse_futility(&self, node: &Node<'_>, Frame { depth, beta, .. }: Frame) -> Option<i32> {
        let params = self.params;
        let margin = params.rfp_margin() * depth + params.rfp_quadratic() * depth * depth / 4
            - params.rfp_improving() * i32::from(node.improving)
            + params.rfp_threat() * i32::from(is_threatened(node))
            + params.rfp_correction() * node.correction_size / 100;
        (depth <= params.rfp_max_depth() && node.eval - node.margin(margin, params).max(0) >= beta)
            .then_some((node.eval + beta) / 2)
    }

    /// Null move pruning (NMP)
    #[inline(always)]
    fn null_move(&mut self, node: &Node<'_>, frame: Frame) -> Option<i32> {
        let (params, position, lead) = (self.params, node.position, node.eval - frame.beta);
        // Zugzwang is common without a Ratha or an Ashva.
        let has_major_piece = position.army(position.mover()).meets(major_pieces(position));
        let follows_null_move = self.stack[frame.ply].plies_from_null == 0;
        if !frame.cut_node
            || lead < params.nmp_margin()
            || frame.depth < params.nmp_min_depth()
            || follows_null_move
            || !has_major_piece
        {
            return None;
        }
        let reduction = (params.nmp_base()
            + params.nmp_improving() * i32::from(node.improving)
            + params.nmp_depth() * frame.depth
            + params.nmp_lead() * lead.min(300) / 100)
            / 100;
        let next = self.make_move(node, frame.ply, Move::PASS, frame.depth - reduction);
        let score = -self.negamax(&next, frame.child(frame.depth - reduction));
        (score >= frame.beta).then_some(if score::is_decisive(score) { frame.beta } else { score })
    }

    /// ProbCut: a capture that is well above beta in a shallow search would be above it in a deep one.
    #[inline(always)]
    fn probcut(&mut self, node: &Node<'_>, frame: Frame) -> Option<Best> {
        let bound = frame.beta + node.margin(self.params.probcut_margin(), self.params);
        let is_refuted = node.tt_entry.is_some_and(|entry| {
            i32::from(entry.score) < bound && i32::from(entry.depth) > frame.depth - PROBCUT_REDUCTION
        });
        if frame.depth < self.params.probcut_min_depth() || is_refuted || node.eval < frame.beta {
            return None;
        }
        let mut picker = MovePicker::new(self.simd);
        picker.add_captures(node, &self.shared.piece_values);
        while let Some((played, loss)) = picker.next()
            && loss < 0
        {
            let (next, trial) = (self.make_move(node, frame.ply, played, 0), frame.null_window(bound));
            if -self.negamax(&next, trial.child(0)) >= bound {
                let score = -self.negamax(&next, trial.child(frame.depth - PROBCUT_REDUCTION));
                if score >= bound {
                    let margin = if score::is_decisive(score) { 0 } else { bound - frame.beta };
                    return Some(Best { score: score - margin, played });
                }
            }
        }
        None
    }
}

/// Razoring by the TT: a position that a slightly shallower search left far below alpha stays below it.
#[inline(always)]
pub(super) fn razor_by_entry(entry: Entry, frame: Frame, params: &Params) -> Option<i32> {
    let (stored, missing_plies) = (i32::from(entry.score), frame.depth - i32::from(entry.depth));
    let is_hopeless = !frame.is_pv()
        && entry.depth > 0
        && (1..=2).contains(&missing_plies)
        && frame.beta - stored >= params.razor_margin() * (missing_plies + 1)
        && entry.is_bound_beyond(frame.beta)
        && !score::is_decisive(stored)
        && !score::is_decisive(frame.beta);
    is_hopeless.then_some(frame.alpha + (stored - frame.beta) / 2)
}

#[inline(always)]
fn major_pieces(position: &Position) -> Bitboard {
    position.all(Kind::Ratha) | position.all(Kind::Ashva)
}

/// Whether the opponent attacks a Ratha, an Ashva or an undefended piece.
#[inline(always)]
fn is_threatened(&Node { position, threats, .. }: &Node<'_>) -> bool {
    let exposed = position.army(position.mover()) & (major_pieces(position) | !threats.mover.once);
    threats.opponent.once.meets(exposed)
}
