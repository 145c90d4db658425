//! Where the captures and promotions of a table lead.

use anyhow::Result;

use super::results::Results;
use crate::game::{Kind, Piece, Side, Square};
use crate::tables::Material;
use crate::tables::entry::Word;
use crate::tables::layout::{Layout, Placement, Slots};

/// The slot of the piece that is captured, and the slot and new kind of the one that promotes.
type Change = (Option<usize>, Option<(usize, Kind)>);

struct Exit {
    change: Change,
    /// Its place among the successors.
    successor: usize,
    /// For each slot there, the slot here.
    slots: Slots<usize>,
}

pub(super) struct Exits {
    layout: Layout,
    exits: Vec<Exit>,
    successors: Vec<Results>,
}

impl Exits {
    /// `load` gives the results of a material.
    pub fn new(layout: &Layout, load: impl Fn(Material) -> Result<Results>) -> Result<Self> {
        let (mut exits, mut successors) = (Vec::new(), Vec::<Results>::new());
        for (change, pieces, material) in changes(layout) {
            let known = successors.iter().position(|results| results.layout.material == material);
            let successor = known.unwrap_or(successors.len());
            if known.is_none() {
                successors.push(load(material)?);
            }
            exits.push(Exit { change, successor, slots: successors[successor].layout.slots_among(&pieces) });
        }
        Ok(Self { layout: layout.clone(), exits, successors })
    }

    /// The results after a capture or promotion. `placement` still has a square for the victim.
    pub fn after(
        &self,
        victim: Option<usize>,
        promoted: Option<(usize, Kind)>,
        mover: Side,
        placement: Placement,
    ) -> Word {
        let exit = self.exits.iter().find(|exit| exit.change == (victim, promoted)).expect("all are listed");
        let squares = exit.slots.iter().map(|&slot| self.layout.square(placement, slot).index() as Placement);
        self.successors[exit.successor].at(mover, squares.fold(0, |packed, square| packed << 6 | square))
    }
}

/// Each way in which a move can change the material, with the pieces that it leaves in the slots.
fn changes(layout: &Layout) -> Vec<(Change, Slots<Option<Piece>>, Material)> {
    let mut promotions = vec![None];
    for (slot, square) in
        (0..layout.padatis).flat_map(|slot| Square::all().take(8).map(move |square| (slot, square)))
    {
        let kind = layout.material.promotion(&layout.rules, layout.pieces[slot].side, square);
        if kind != Kind::Padati && !promotions.contains(&Some((slot, kind))) {
            promotions.push(Some((slot, kind)));
        }
    }
    let victims = (0..layout.pieces.len()).filter(|&slot| slot != layout.padatis).map(Some).chain([None]);
    let mut changes = Vec::new();
    for (victim, &promoted) in
        victims.flat_map(|victim| promotions.iter().map(move |promoted| (victim, promoted)))
    {
        let (mut pieces, mut material): (Slots<_>, _) =
            (layout.pieces.iter().copied().map(Some).collect(), layout.material);
        let side_of = |slot: usize| layout.pieces[slot].side;
        if victim.map(side_of) == promoted.map(|(slot, _)| side_of(slot)) {
            continue;
        }
        if let Some(slot) = victim {
            (pieces[slot], material) = (None, material.with(layout.pieces[slot], -1));
        }
        if let Some((slot, kind)) = promoted {
            let piece = Piece { side: side_of(slot), kind };
            (pieces[slot], material) = (Some(piece), material.with(layout.pieces[slot], -1).with(piece, 1));
        }
        changes.push(((victim, promoted), pieces, material));
    }
    changes
}
