//! The moves of a word's 64 positions, made in all of them at once.

use super::exits::Exits;
use super::results::Results;
use crate::game::{Bitboard, Goal, Kind, Piece, Side, Square, between, forward, king_steps};
use crate::tables::entry::Word;
use crate::tables::layout::{Layout, Placement};

/// The positions of a word that have a move of each sort.
#[derive(Clone, Copy, Default)]
pub(super) struct Choices {
    pub winning: u64,
    /// A move that is not known to lose.
    pub holding: u64,
    pub legal: u64,
}

impl Choices {
    /// A move that those positions have, and the opponent's results after it.
    #[inline(always)]
    fn add(&mut self, positions: u64, after: Word) {
        self.winning |= positions & after.lost & !after.won;
        self.holding |= positions & !after.won;
        self.legal |= positions & after.legal();
    }
}

/// Every piece but Black's Raja.
pub(super) struct Board<'a> {
    layout: &'a Layout,
    pub mover: Side,
    placement: Placement,
    occupied: Bitboard,
}

impl<'a> Board<'a> {
    #[inline(always)]
    pub fn new(layout: &'a Layout, word: usize) -> Self {
        let (mover, placement) = layout.placement(word);
        let squares = (0..layout.pieces.len()).map(|slot| layout.square(placement, slot).bit());
        Self { layout, mover, placement, occupied: squares.fold(Bitboard::EMPTY, |all, one| all | one) }
    }

    /// A side's pieces, with their slots and squares.
    #[inline(always)]
    fn pieces(&self, side: Side) -> impl Iterator<Item = (usize, Kind, Square)> {
        let own = self.layout.pieces.iter().enumerate().filter(move |(_, piece)| piece.side == side);
        own.map(|(slot, piece)| (slot, piece.kind, self.layout.square(self.placement, slot)))
    }

    #[inline(always)]
    fn attacks(&self, side: Side, kind: Kind, from: Square) -> Bitboard {
        self.layout.rules.attacks(side, kind, from, self.occupied)
    }

    /// The positions in which Black's Raja is not in the way of a move.
    #[inline(always)]
    fn unblocked(&self, kind: Kind, from: Square, to: Square) -> u64 {
        let slides = kind == Kind::Ratha && self.layout.rules.chariot == crate::game::Chariot::Slide;
        if slides { !between(from, to).0 } else { u64::MAX }
    }

    /// The positions in which that side's Raja is attacked.
    pub fn checks(&self, side: Side) -> u64 {
        let raja = self.layout.square(self.placement, self.layout.padatis);
        let of_piece = |(_, kind, from)| match (side, self.attacks(!side, kind, from)) {
            (Side::Black, attacks) => attacks.0,
            (Side::White, attacks) if attacks.has(raja) => self.unblocked(kind, from, raja),
            _ => 0,
        };
        let by_raja = if side == Side::White { king_steps(raja).0 } else { 0 };
        self.pieces(!side).map(of_piece).fold(by_raja, |all, one| all | one)
    }

    pub fn illegal(&self) -> u64 {
        let Self { layout, placement, .. } = *self;
        let may_stand =
            (0..layout.padatis).all(|slot| layout.may_stand(slot, layout.square(placement, slot)));
        match layout.rules.goal {
            _ if !may_stand || self.occupied.size() < layout.pieces.len() => u64::MAX,
            Goal::Checkmate => self.occupied.0 | self.checks(!self.mover),
            Goal::Capture => self.occupied.0,
        }
    }

    /// The moves that neither capture nor move a Padati, which stay in the table.
    #[inline(always)]
    pub fn quiet_choices(&self, table: &Results) -> Choices {
        let mut choices = Choices::default();
        for (slot, kind, from) in self.pieces(self.mover).filter(|&(_, kind, _)| kind != Kind::Padati) {
            for to in self.attacks(self.mover, kind, from) & !self.occupied {
                let after = table.at(!self.mover, self.layout.moved(self.placement, slot, to));
                choices.add(self.unblocked(kind, from, to), after);
            }
        }
        if self.mover == Side::Black {
            let after = table.at(Side::White, self.placement);
            choices.winning |= one_step_from(after.lost & !after.won);
            choices.holding |= one_step_from(!after.won);
            choices.legal |= one_step_from(after.legal());
        }
        choices
    }

    /// The captures and the Padati moves.
    pub fn resetting_choices(&self, table: &Results, exits: &Exits) -> Choices {
        let (mut choices, mover) = (Choices::default(), self.mover);
        if self.layout.rules.goal == Goal::Capture {
            choices.add(self.checks(!mover), Word { won: 0, lost: u64::MAX });
        }
        let victims = || self.pieces(!mover).filter(|&(_, kind, _)| kind != Kind::Raja);
        for (slot, kind, from) in self.pieces(mover) {
            let captures = victims().filter(|&(.., to)| self.attacks(mover, kind, from).has(to));
            let steps =
                if kind == Kind::Padati { from.bit().shifted(forward(mover)) } else { Bitboard::EMPTY };
            let steps = (steps & !self.occupied).map(|to| (None, to));
            for (victim, to) in captures.map(|(victim, _, to)| (Some(victim), to)).chain(steps) {
                let placement = self.layout.moved(self.placement, slot, to);
                let promoted = (kind == Kind::Padati && Bitboard::BACK_RANKS.has(to))
                    .then(|| Piece {
                        side: mover,
                        kind: self.layout.material.promotion(&self.layout.rules, mover, to),
                    })
                    .filter(|piece| piece.kind != Kind::Padati);
                let after = match (victim, promoted) {
                    (None, None) => table.at(!mover, placement),
                    _ => exits.after(victim, promoted.map(|piece| (slot, piece.kind)), !mover, placement),
                };
                choices.add(self.unblocked(kind, from, to), after);
            }
        }
        for (victim, _, to) in victims().filter(|_| mover == Side::Black) {
            let after = exits.after(Some(victim), None, Side::White, self.placement);
            let [won, lost] =
                [after.won, after.lost].map(|bits| if Bitboard(bits).has(to) { u64::MAX } else { 0 });
            choices.add(king_steps(to).0, Word { won, lost });
        }
        choices
    }

    /// Gives `visit` each word that has a quiet move to this one.
    #[inline(always)]
    pub fn for_each_predecessor(&self, mut visit: impl FnMut(usize)) {
        let side = !self.mover;
        let mut visit_twins = |placement| {
            let (word, _) = self.layout.locate(side, placement);
            visit(word);
            self.layout.twin(word).into_iter().for_each(&mut visit);
        };
        for (slot, kind, to) in self.pieces(side).filter(|&(_, kind, _)| kind != Kind::Padati) {
            for from in self.layout.rules.attack_origins(side, kind, to, self.occupied) & !self.occupied {
                visit_twins(self.layout.moved(self.placement, slot, from));
            }
        }
        if side == Side::Black {
            visit_twins(self.placement);
        }
    }
}

/// The squares from which a Raja reaches one of those.
#[inline(always)]
fn one_step_from(squares: u64) -> u64 {
    let beside = Bitboard(squares).beside().0;
    beside | (squares | beside) << 8 | (squares | beside) >> 8
}
