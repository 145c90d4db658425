//! Forward pruning and reductions. No piece has a given value, so a move's negative log prior (NLP)
//! does the work that material and move counts do in other engines.

use super::frame::Frame;
use super::movepick::NLP_PER_BIT;
use crate::game::{Kind, Move, Position};
use crate::search::tunables::Params;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum MoveKind {
    Quiet,
    Capture,
    Check,
}

impl MoveKind {
    #[inline(always)]
    pub fn of(position: &Position, played: Move) -> Self {
        let (kind, target) = (position.kind_at(played.from()), position.raja(!position.mover()));
        if position.attacks_after(played, kind.unwrap_or(Kind::Raja)).has(target) {
            Self::Check
        } else if position.is_capture(played) {
            Self::Capture
        } else {
            Self::Quiet
        }
    }
}

impl Frame {
    /// Reverse futility pruning (RFP).
    pub fn is_reverse_futile(self, params: &Params) -> bool {
        let margin =
            params.rfp_margin() * self.depth - params.rfp_improving() * i32::from(self.is_improving());
        self.depth <= params.rfp_max_depth() && self.eval - margin >= self.beta
    }

    /// Futility pruning, and late move pruning by the prior.
    #[inline(always)]
    pub fn prunes(self, kind: MoveKind, nlp: i32, params: &Params) -> bool {
        let is_futile = self.depth <= params.futility_max_depth()
            && self.eval + params.futility_margin() * (self.depth + 1) <= self.alpha;
        let max_nlp = params.prior_pruning_base() + params.prior_pruning_depth() * self.depth
            - params.prior_pruning_deficit() * self.deficit();
        let is_shallow = self.depth <= params.prior_pruning_max_depth();
        match kind {
            MoveKind::Quiet => is_futile || is_shallow && nlp > max_nlp,
            MoveKind::Capture => is_shallow && nlp > max_nlp + params.prior_pruning_capture(),
            MoveKind::Check => false,
        }
    }

    /// Late move reductions (LMR), in plies.
    #[inline(always)]
    pub fn late_move_reduction(self, kind: MoveKind, nlp: i32, params: &Params) -> i32 {
        let hundredths = self.base_reduction(nlp, params)
            + params.lmr_cut_node() * i32::from(self.cut_node)
            + params.lmr_not_improving() * i32::from(!self.is_improving())
            + params.lmr_deficit() * self.deficit() / 100
            - params.lmr_pv() * i32::from(self.is_pv())
            - params.lmr_noisy() * i32::from(kind != MoveKind::Quiet);
        (hundredths / 100).clamp(0, if kind == MoveKind::Check { 1 } else { i32::MAX })
    }

    /// The same at the root, where a mistake costs most.
    pub fn root_reduction(self, kind: MoveKind, nlp: i32, params: &Params) -> i32 {
        if kind == MoveKind::Quiet { (self.base_reduction(nlp, params) / 100 - 1).max(0) } else { 0 }
    }

    pub fn history_bonus(self, params: &Params) -> i32 {
        (params.history_bonus() * self.depth).min(params.history_max_bonus())
    }

    /// How much a move must gain to raise alpha.
    #[inline(always)]
    fn deficit(self) -> i32 {
        (self.alpha - self.eval).clamp(-200, 400)
    }

    #[inline(always)]
    fn base_reduction(self, nlp: i32, params: &Params) -> i32 {
        let log_depth = ((self.depth * self.depth).max(1) as u32).ilog2() as i32;
        params.lmr_base() + (log_depth + 1) * nlp * params.lmr_prior() / (2 * NLP_PER_BIT)
    }
}
