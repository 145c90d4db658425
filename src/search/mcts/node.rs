//! A node of the MCTS tree.

use std::ops::Range;

use crate::game::{Kind, Move};
use crate::network::Wdl;
use crate::search::Proof;

/// A position in the tree. Its figures are for its own side to move.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    /// The mean of win minus loss over its playouts.
    pub value: f32,
    pub draw: f32,
    pub visits: u32,
    pub prior: f32,
    pub proof: Option<Proof>,
    /// The code of the move that leads here, or the index of the kind rolled.
    pub(super) edge: u16,
    pub(super) first_child: u32,
    pub(super) child_count: u8,
    /// That many children have been open to visits. The next has the best prior of the rest.
    /// [`SOLVED`] once the whole subtree is searched.
    pub(super) opened: u8,
}

/// More than any node has children.
const SOLVED: u8 = u8::MAX;

impl Node {
    pub(super) const fn unvisited(edge: u16, prior: f32) -> Self {
        Self {
            value: 0.0,
            draw: 0.0,
            visits: 0,
            prior,
            proof: None,
            edge,
            first_child: 0,
            child_count: 0,
            opened: 0,
        }
    }

    /// The move that leads here, if the parent is no dice node.
    pub fn played(&self) -> Move {
        Move::from_code(self.edge)
    }

    /// The roll that leads here, if the parent is a dice node.
    pub(super) fn rolled(&self) -> Kind {
        Kind::ALL[usize::from(self.edge)]
    }

    pub fn wdl(&self) -> Wdl {
        Wdl::from_value(self.value, self.draw)
    }

    pub(super) fn children(&self) -> Range<usize> {
        self.first_child as usize..self.first_child as usize + usize::from(self.child_count)
    }

    /// Whether its figures are exact. Where a die decides, they can be so without a proof.
    pub(super) fn is_solved(&self) -> bool {
        self.proof.is_some() || self.opened == SOLVED
    }

    pub(super) fn solve(&mut self, value: f32, draw: f32) {
        (self.value, self.draw, self.opened) = (value, draw, SOLVED);
    }

    pub(super) fn prove(&mut self, proof: Proof) {
        self.proof = Some(proof);
        (self.value, self.draw) = (proof.wdl().value(), proof.wdl().draw);
    }
}
