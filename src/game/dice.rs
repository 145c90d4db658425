//! Sarvatobhadra's die: which faces it can rest on, and what each lets White do.

use rand::{Rng, RngExt};

use super::rules::UnansweredCheck;
use super::{Bitboard, Kind, Move, MoveList, Position};

/// A set of faces of the die.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Faces(u8);

impl Faces {
    const ALL: Self = Self(0b11_1111);

    pub fn has(self, kind: Kind) -> bool {
        self.0 >> kind.index() & 1 != 0
    }

    pub fn size(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn kinds(self) -> impl Iterator<Item = Kind> {
        Kind::ALL.into_iter().filter(move |&kind| self.has(kind))
    }
}

impl Position {
    /// The faces that the die can come to rest on, all equally likely; none if no roll is due.
    /// Under `reroll`, a face that cannot answer a check is not among them.
    pub fn possible_rolls(&self) -> Vec<Kind> {
        if self.awaits_roll() { self.resting_faces(self.danger()).kinds().collect() } else { Vec::new() }
    }

    /// This position with the die resting on a face, if it can.
    pub fn rolled(&self, kind: Kind) -> Option<Self> {
        self.possible_rolls().contains(&kind).then(|| {
            let mut rolled = *self;
            rolled.set_roll(Some(kind));
            rolled
        })
    }

    /// Rolls the die, again if need be. `None` if no roll is due.
    pub fn random_roll(&self, random: &mut impl Rng) -> Option<Kind> {
        let faces = self.possible_rolls();
        if faces.is_empty() {
            return None;
        }
        std::iter::repeat_with(|| Kind::ALL[random.random_range(0..6)]).find(|kind| faces.contains(kind))
    }

    pub(crate) fn resting_faces(&self, danger: Bitboard) -> Faces {
        let rerolls = self.rules().unanswered_check == UnansweredCheck::Reroll;
        if rerolls && danger.has(self.raja(self.mover())) { self.faces_that_move(danger) } else { Faces::ALL }
    }

    pub(super) fn faces_that_move(&self, danger: Bitboard) -> Faces {
        let mut moves = MoveList::new();
        self.generate(danger, &mut moves);
        self.faces_of(&moves)
    }

    fn faces_of(&self, moves: &[Move]) -> Faces {
        let kinds = moves.iter().filter_map(|listed| self.kind_at(listed.from()));
        Faces(kinds.fold(0, |faces, kind| faces | 1 << kind.index()))
    }

    /// Narrows the moves of all pieces to the roll, and adds the pass where a face allows it.
    pub(super) fn apply_die(&self, danger: Bitboard, moves: &mut MoveList) {
        let may_pass = match self.roll() {
            Some(kind) => {
                moves.retain(|listed| self.kind_at(listed.from()) == Some(kind));
                moves.is_empty()
            }
            None => self.faces_of(moves) != Faces::ALL,
        };
        if may_pass && !danger.has(self.raja(self.mover())) {
            moves.push(Move::PASS);
        }
    }
}
