//! A move and its 16-bit code.

use std::fmt;

use arrayvec::ArrayVec;

use super::{Kind, Square};

/// Fifteen Rathas and a leaping Raja have fewer moves than this.
pub(crate) const MAX_MOVES: usize = 232;

/// The legal moves of a position.
pub(crate) type MoveList = ArrayVec<Move, MAX_MOVES>;

/// A move or a pass. It prints as UCI.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move(u16);

impl Move {
    /// The turn of a side whose rolled kind cannot move.
    pub const PASS: Self = Self(0);

    pub(crate) const fn new(from: Square, to: Square) -> Self {
        Self((from.index() | to.index() << 6) as u16)
    }

    pub(crate) const fn promoting(self, kind: Kind) -> Self {
        Self(self.0 | (kind as u16) << 12)
    }

    /// The stored form: origin + 64 × target + 4096 × the [`Kind::index`] promoted to; 0 passes.
    pub const fn code(self) -> u16 {
        self.0
    }

    /// The inverse of [`Move::code`]. Whether the move is legal is for a position to say.
    pub const fn from_code(code: u16) -> Self {
        Self(code)
    }

    /// Whether this is [`Move::PASS`].
    pub const fn is_pass(self) -> bool {
        self.0 == 0
    }

    /// The square left.
    pub const fn from(self) -> Square {
        Square::wrapping(self.0 as usize)
    }

    /// The square reached.
    pub const fn to(self) -> Square {
        Square::wrapping(self.0 as usize >> 6)
    }

    /// What a Padati becomes by this move.
    pub const fn promotion(self) -> Option<Kind> {
        match self.0 >> 12 {
            1 => Some(Kind::Ratha),
            2 => Some(Kind::Ashva),
            3 => Some(Kind::Gaja),
            4 => Some(Kind::Mantri),
            _ => None,
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_pass() {
            return out.write_str("0000");
        }
        write!(out, "{}{}", self.from(), self.to())?;
        match self.promotion() {
            Some(kind) => write!(out, "{}", kind.letter().to_ascii_lowercase()),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
