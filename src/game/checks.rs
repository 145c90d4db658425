//! Which moves give check, without making them.

use super::attacks::{between, slides};
use super::rules::Chariot;
use super::{Bitboard, Kind, Move, Position};

/// The squares from which the mover would check, in a game of two armies.
pub(crate) struct Checks {
    /// By kind.
    squares: [Bitboard; 6],
    /// The pieces that alone stand between a Ratha and the enemy Raja.
    discoverers: Bitboard,
}

impl Checks {
    #[inline(always)]
    pub fn new(position: &Position) -> Self {
        let (rules, mover, occupied) = (position.rules(), position.mover(), position.occupied());
        let (raja, mut discoverers) = (position.raja(!mover), Bitboard::EMPTY);
        if rules.chariot == Chariot::Slide {
            for ratha in position.pieces(mover, Kind::Ratha) & slides(raja, Bitboard::EMPTY) {
                let blockers = between(raja, ratha) & occupied;
                discoverers |= if blockers.has_several() { Bitboard::EMPTY } else { blockers };
            }
        }
        let mut squares = [Bitboard::EMPTY; 6];
        for kind in Kind::ALL {
            squares[kind.index()] = rules.attack_origins(mover, kind, raja, occupied);
        }
        Self { squares, discoverers }
    }

    /// It is also true of a discoverer that stays on its line, and false of a check by promotion.
    #[inline(always)]
    pub fn gives_check(&self, position: &Position, played: Move) -> bool {
        let kind = position.kind_at(played.from()).unwrap_or(Kind::Raja);
        self.squares[kind.index()].has(played.to()) | self.discoverers.has(played.from())
    }
}
