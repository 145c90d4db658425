//! Sides and pieces.

use std::fmt;
use std::ops::Not;

/// One of the two players.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Side {
    /// Moves first.
    White,
    /// Moves second, and is the lone Raja in Sarvatobhadra.
    Black,
}

impl Side {
    /// White, then Black.
    pub const BOTH: [Self; 2] = [Self::White, Self::Black];

    /// 0 for White and 1 for Black.
    pub const fn index(self) -> usize {
        self as usize
    }
}

impl Not for Side {
    type Output = Self;
    fn not(self) -> Self {
        match self {
            Self::White => Self::Black,
            Self::Black => Self::White,
        }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, out)
    }
}

/// A kind of piece, in the order of the die's faces.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Kind {
    /// The foot soldier, `P`.
    Padati,
    /// The chariot, `R`.
    Ratha,
    /// The horse, `N`.
    Ashva,
    /// The elephant, `B`.
    Gaja,
    /// The minister, `Q`.
    Mantri,
    /// The king, `K`.
    Raja,
}

impl Kind {
    /// Every kind, from face 1 to face 6.
    pub const ALL: [Self; 6] = [Self::Padati, Self::Ratha, Self::Ashva, Self::Gaja, Self::Mantri, Self::Raja];

    /// The place in [`Kind::ALL`].
    pub const fn index(self) -> usize {
        self as usize
    }

    /// The face of the die, 1 to 6, that moves this kind.
    pub const fn face(self) -> u8 {
        self as u8 + 1
    }

    /// The kind that a face of the die moves.
    pub fn from_face(face: u8) -> Option<Self> {
        Self::ALL.get(usize::from(face).wrapping_sub(1)).copied()
    }

    /// The capital letter of FEN and SAN.
    pub const fn letter(self) -> char {
        b"PRNBQK"[self.index()] as char
    }

    /// Reads a letter of either case; E and F also stand for the elephant and the ferz.
    pub fn from_letter(letter: char) -> Option<Self> {
        match letter.to_ascii_uppercase() {
            'E' => Some(Self::Gaja),
            'F' => Some(Self::Mantri),
            letter => Self::ALL.into_iter().find(|kind| kind.letter() == letter),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, out)
    }
}

/// A piece of one side.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Piece {
    /// Its owner.
    pub side: Side,
    /// How it moves.
    pub kind: Kind,
}

impl Piece {
    /// The letter of FEN: a capital for White.
    pub const fn letter(self) -> char {
        match self.side {
            Side::White => self.kind.letter(),
            Side::Black => self.kind.letter().to_ascii_lowercase(),
        }
    }
}
