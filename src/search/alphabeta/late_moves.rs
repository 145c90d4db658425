//! Late move pruning and late move reductions. A move's negative log prior (NLP), less its history,
//! does most of the work that its place in the order does in other engines.

use super::frame::{Frame, Node};
use super::movepick::MoveKind;
use super::priors::{NLP_PER_BIT, nlp};
use crate::search::tunables::Params;

/// Base-2 logarithms, in the units of an NLP.
const LOG2: [i32; 256] = {
    let (mut table, mut number) = ([0; 256], 1);
    while number < 256 {
        table[number] = nlp(1.0 / number as f32);
        number += 1;
    }
    table
};

/// A move that is not the TT move.
pub(super) struct LateMove<'a> {
    pub node: &'a Node<'a>,
    pub frame: Frame,
    pub kind: MoveKind,
    /// The moves searched before it.
    pub count: i32,
    pub nlp: i32,
}

impl LateMove<'_> {
    /// Late move pruning (LMP), by the prior and by the count of moves.
    #[inline(always)]
    pub fn is_pruned(&self, params: &Params) -> bool {
        let depth = self.frame.depth;
        let max_nlp = params.lmp_base()
            + params.lmp_depth() * depth
            + params.lmp_quadratic() * depth * depth
            + params.lmp_improving() * i32::from(self.node.improving)
            + params.lmp_pv() * i32::from(self.frame.is_pv())
            - params.lmp_deficit() * self.deficit() / 10;
        match self.kind {
            MoveKind::Quiet => self.nlp > max_nlp || self.count >= params.lmp_count() + depth * depth,
            MoveKind::Capture => self.nlp > max_nlp + params.lmp_capture(),
            MoveKind::Check => self.nlp > max_nlp + params.lmp_check(),
        }
    }

    /// SEE pruning, which is stricter in a futile node.
    #[inline(always)]
    pub fn loses_too_much(&self, loss: i32, is_futile: bool, params: &Params) -> bool {
        let margin = match self.kind {
            MoveKind::Check => params.see_check_margin(),
            _ if is_futile => params.see_capture_margin(),
            _ => params.see_margin(),
        };
        loss > margin * self.frame.depth
    }

    /// Late move reductions (LMR), in plies.
    #[inline(always)]
    pub fn reduction(&self, child_cutoffs: i32, has_raised_alpha: bool, params: &Params) -> i32 {
        let (node, frame) = (self.node, self.frame);
        let has_deep_entry = node.tt_entry.is_some_and(|entry| i32::from(entry.depth) >= frame.depth);
        let hundredths = self.base_reduction(params)
            + params.lmr_cut_node() * i32::from(frame.cut_node)
            + params.lmr_not_improving() * i32::from(!node.improving)
            + params.lmr_deficit() * self.deficit() / 100
            + params.lmr_drawish() * (node.drawishness - 2)
            + params.lmr_in_check() * i32::from(node.in_check)
            + params.lmr_no_tt_move() * i32::from(node.tt_move().is_pass())
            + params.lmr_tt_capture() * i32::from(node.position.is_capture(node.tt_move()))
            + params.lmr_child_cutoffs() * i32::from(child_cutoffs > 2)
            + params.lmr_raised_alpha() * i32::from(has_raised_alpha)
            - params.lmr_correction() * node.correction_size / 100
            - params.lmr_pv() * i32::from(frame.is_pv())
            - params.lmr_tt_pv() * i32::from(node.tt_pv)
            - params.lmr_deep_tt() * i32::from(has_deep_entry)
            - params.lmr_capture() * i32::from(self.kind == MoveKind::Capture)
            - params.lmr_noisy() * i32::from(self.kind != MoveKind::Quiet);
        (hundredths / 100)
            .clamp(0, if self.kind == MoveKind::Check { params.lmr_max_check() } else { i32::MAX })
    }

    /// The same at the root, where a mistake costs most.
    pub fn root_reduction(&self, params: &Params) -> i32 {
        let less = params.lmr_root() + params.lmr_root_noisy() * i32::from(self.kind != MoveKind::Quiet);
        ((self.base_reduction(params) - less) / 100).max(0)
    }

    /// How much a move must gain to raise alpha.
    #[inline(always)]
    fn deficit(&self) -> i32 {
        (self.frame.alpha - self.node.eval).clamp(-200, 400)
    }

    #[inline(always)]
    fn base_reduction(&self, params: &Params) -> i32 {
        let log2 = |number: i32| LOG2[number.clamp(1, 255) as usize];
        let lateness = self.nlp.min(params.lmr_max_nlp()) * params.lmr_prior()
            + log2(self.count + 1) * params.lmr_count();
        params.lmr_base()
            + (log2(self.frame.depth) + params.lmr_depth_offset()) * (lateness / NLP_PER_BIT) / NLP_PER_BIT
    }
}
