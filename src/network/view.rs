//! How the board is turned so that a network always sees it from the mover's side.

use fearless_simd::{Simd, u16x32};

use crate::game::{Position, Rules, Setup, Side, Square};

/// The way a network turns the board. It follows from the rules that the network was trained on.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Orientation {
    /// The rules are the same in a mirror, so the mover's Raja is always shown on files e to h.
    Mirroring,
    /// Files matter, and the armies face each other.
    FlipRanks,
    /// Files matter, and Black's army is White's turned half a circle.
    Rotate,
}

/// A turning of the board.
#[derive(Clone, Copy)]
pub(crate) struct View(usize);

impl Orientation {
    pub fn of(rules: &Rules) -> Self {
        match (rules.is_mirror_symmetric(), rules.setup) {
            (true, _) => Self::Mirroring,
            (false, Setup::Crosswise) => Self::Rotate,
            (false, _) => Self::FlipRanks,
        }
    }

    #[inline(always)]
    pub fn view(self, position: &Position) -> View {
        let black = position.mover() == Side::Black;
        let mirrored = match self {
            Self::Mirroring => position.raja(position.mover()).file() < 4,
            Self::FlipRanks => false,
            Self::Rotate => black,
        };
        View(usize::from(black) * 56 + usize::from(mirrored) * 7)
    }
}

impl View {
    pub const COUNT: usize = 4;

    /// Which of the [`View::COUNT`] views this is.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 >> 2 & 3
    }

    /// Where the network sees a square.
    #[inline(always)]
    pub fn place(self, square: Square) -> usize {
        (square.index() ^ self.0) & 63
    }

    /// [`View::place`] for a vector of squares.
    #[inline(always)]
    pub fn places<S: Simd>(self, squares: u16x32<S>) -> u16x32<S> {
        squares ^ self.0 as u16
    }
}
