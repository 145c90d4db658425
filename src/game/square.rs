//! Squares and sets of squares.

use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXorAssign, Not};

/// One of the 64 squares, numbered from a1 along the ranks to h8.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square(u8);

impl Square {
    /// The square on a file and a rank, both counted from 0, if it is on the board.
    pub const fn at(file: i32, rank: i32) -> Option<Self> {
        if file >= 0 && file < 8 && rank >= 0 && rank < 8 {
            Some(Self((rank * 8 + file) as u8))
        } else {
            None
        }
    }

    pub(crate) const fn wrapping(index: usize) -> Self {
        Self((index & 63) as u8)
    }

    /// Reads a name such as `e4`, in either letter case.
    pub fn parse(name: &str) -> Option<Self> {
        let &[file, rank] = name.as_bytes() else {
            return None;
        };
        Self::at(i32::from(file.to_ascii_lowercase()) - i32::from(b'a'), i32::from(rank) - i32::from(b'1'))
    }

    /// Every square, from a1 to h8.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        (0..64).map(Self)
    }

    /// 0 for a1 to 63 for h8.
    pub const fn index(self) -> usize {
        // The mask lets table look-ups go without a bounds check.
        (self.0 & 63) as usize
    }

    /// 0 for the a-file to 7 for the h-file.
    pub const fn file(self) -> usize {
        self.index() & 7
    }

    /// 0 for White's first rank to 7 for Black's.
    pub const fn rank(self) -> usize {
        self.index() >> 3
    }

    pub(crate) const fn bit(self) -> Bitboard {
        Bitboard(1 << self.index())
    }
}

impl fmt::Display for Square {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = char::from(b'a' + self.file() as u8);
        write!(out, "{file}{}", self.rank() + 1)
    }
}

impl fmt::Debug for Square {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// A set of squares; iterating it yields them from a1 upwards.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Bitboard(pub(crate) u64);

impl Bitboard {
    pub const EMPTY: Self = Self(0);
    pub const FULL: Self = Self(!0);
    pub const FILE_A: Self = Self(0x0101_0101_0101_0101);
    pub const FILE_H: Self = Self(0x8080_8080_8080_8080);
    pub const BACK_RANKS: Self = Self(0xff00_0000_0000_00ff);

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn has_several(self) -> bool {
        self.0 & self.0.wrapping_sub(1) != 0
    }

    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn has(self, square: Square) -> bool {
        self.0 >> square.index() & 1 != 0
    }

    pub const fn size(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The first square of a set that is not empty.
    pub const fn first(self) -> Square {
        Square::wrapping(self.0.trailing_zeros() as usize)
    }

    /// Every square moved `step` indices up; the caller masks out those that would wrap.
    pub const fn shifted(self, step: i32) -> Self {
        Self(if step >= 0 { self.0 << step } else { self.0 >> -step })
    }

    /// The squares to the left and right of these.
    #[inline(always)]
    pub fn beside(self) -> Self {
        (self & !Self::FILE_A).shifted(-1) | (self & !Self::FILE_H).shifted(1)
    }

    /// The whole files that these squares stand on.
    #[inline(always)]
    pub fn files(self) -> Self {
        let halves = self.0 | self.0.rotate_left(32);
        let quarters = halves | halves.rotate_left(16);
        Self(quarters | quarters.rotate_left(8))
    }
}

impl Iterator for Bitboard {
    type Item = Square;

    fn next(&mut self) -> Option<Square> {
        (self.0 != 0).then(|| {
            let square = self.first();
            self.0 &= self.0 - 1;
            square
        })
    }
}

impl BitAnd for Bitboard {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Bitboard {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Bitboard {
    type Output = Self;
    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl BitAndAssign for Bitboard {
    fn bitand_assign(&mut self, other: Self) {
        self.0 &= other.0;
    }
}

impl BitOrAssign for Bitboard {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitXorAssign for Bitboard {
    fn bitxor_assign(&mut self, other: Self) {
        self.0 ^= other.0;
    }
}
