//! Which squares each side attacks. Move generation, endings and network inputs share one copy.

use super::attacks::padati_captures;
use super::{Bitboard, Kind, Position, Side};

/// The squares that one side attacks or defends.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Attacks {
    pub by_kind: [Bitboard; 6],
    pub once: Bitboard,
    /// By two pieces or more.
    pub twice: Bitboard,
}

impl Attacks {
    #[inline(always)]
    pub fn of(position: &Position, side: Side) -> Self {
        let mut attacks = Self::default();
        for captures in padati_captures(side, position.pieces(side, Kind::Padati)) {
            attacks.add(Kind::Padati, captures);
        }
        attacks.add_pieces(position, side, Kind::Ratha);
        attacks.add_pieces(position, side, Kind::Ashva);
        attacks.add_pieces(position, side, Kind::Gaja);
        attacks.add_pieces(position, side, Kind::Mantri);
        attacks.add_pieces(position, side, Kind::Raja);
        attacks
    }

    #[inline(always)]
    fn add_pieces(&mut self, position: &Position, side: Side, kind: Kind) {
        for from in position.pieces(side, kind) {
            self.add(kind, position.rules().attacks(side, kind, from, position.occupied()));
        }
    }

    #[inline(always)]
    fn add(&mut self, kind: Kind, squares: Bitboard) {
        self.twice |= self.once & squares;
        self.once |= squares;
        self.by_kind[kind.index()] |= squares;
    }
}

/// The attacks of both sides.
#[derive(Clone, Copy, Default)]
pub(crate) struct Threats {
    pub mover: Attacks,
    pub opponent: Attacks,
}

impl Threats {
    #[inline(always)]
    pub fn of(position: &Position) -> Self {
        // White first whoever moves, so that the loops over pieces run as they did in the last position.
        let mut threats = Self::default();
        let (white, black) = match position.mover() {
            Side::White => (&mut threats.mover, &mut threats.opponent),
            Side::Black => (&mut threats.opponent, &mut threats.mover),
        };
        (*white, *black) = (Attacks::of(position, Side::White), Attacks::of(position, Side::Black));
        threats
    }

    #[inline(always)]
    pub fn mover_in_check(&self, position: &Position) -> bool {
        self.opponent.once.meets(position.pieces(position.mover(), Kind::Raja))
    }
}
