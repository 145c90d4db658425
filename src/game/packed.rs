//! A position in 28 bytes, for holding millions of them.

use super::{Bitboard, Kind, Position, Rules, Side};

/// A position without its rules and its move number.
#[derive(Clone, Copy)]
pub(crate) struct Packed {
    occupied: [u8; 8],
    /// Four bits for each occupied square in turn: the side above the kind.
    pieces: [u8; 16],
    quiet_plies: u16,
    /// The mover, then White's and Black's leap rights.
    flags: u8,
    face: u8,
}

impl Packed {
    pub fn new(position: &Position) -> Self {
        let pieces = position.occupied().filter_map(|square| position.piece_at(square)).enumerate();
        let pieces = pieces.fold(0, |bits, (place, piece)| {
            bits | ((piece.side.index() << 3 | piece.kind.index()) as u128) << (4 * place)
        });
        let [white, black] = Side::BOTH.map(|side| u8::from(position.may_leap(side)));
        Self {
            occupied: position.occupied().0.to_le_bytes(),
            pieces: u128::to_le_bytes(pieces),
            quiet_plies: position.quiet_plies(),
            flags: position.mover().index() as u8 | white << 1 | black << 2,
            face: position.roll().map_or(0, Kind::face),
        }
    }

    pub fn unpack(&self, rules: Rules) -> Position {
        let mut position = Position::empty(rules, Side::BOTH[usize::from(self.flags & 1)]);
        let mut pieces = u128::from_le_bytes(self.pieces);
        for square in Bitboard(u64::from_le_bytes(self.occupied)) {
            position.put(Side::BOTH[pieces as usize >> 3 & 1], Kind::ALL[pieces as usize & 7], square);
            pieces >>= 4;
        }
        position.set_leap_right(Side::White, self.flags & 2 != 0);
        position.set_leap_right(Side::Black, self.flags & 4 != 0);
        position.set_roll(Kind::from_face(self.face));
        position.quiet_plies = self.quiet_plies;
        position
    }
}
