//! Where a table keeps each position.
//!
//! A word holds the 64 positions that differ only in the square of Black's Raja, one to a bit, so a
//! move is made in all of them at once. A placement gives the squares of the other pieces.

use arrayvec::ArrayVec;

use super::material::{MAX_PIECES, Material};
use crate::game::{Bitboard, Elephant, Kind, Piece, Position, Promotion, Rules, Setup, Side, Square};

/// Six bits for the square of each slot. The first slot has the highest.
pub(super) type Placement = u32;

/// A number for each slot.
pub(super) type Slots<T> = ArrayVec<T, { MAX_PIECES - 1 }>;

const FILES: Placement = 0o07_07_07_07;

/// A reflection of the board: files and ranks are reversed, and then they are exchanged.
#[derive(Clone, Copy, PartialEq, Default)]
pub(super) struct Symmetry {
    /// What a square's index is XORed with.
    reversal: u8,
    transposes: bool,
}

impl Symmetry {
    #[inline(always)]
    fn placement(self, placement: Placement) -> Placement {
        let reversed = placement ^ (Placement::from(self.reversal) * 0o01_01_01_01);
        if self.transposes { (reversed & FILES) << 3 | reversed >> 3 & FILES } else { reversed }
    }

    #[inline(always)]
    pub fn square(self, square: Square) -> Square {
        Square::wrapping(self.placement(square.index() as Placement) as usize)
    }

    /// The bits of a stored word, as they lie on the board before the reflection.
    #[inline(always)]
    pub fn undone(self, mut bits: u64) -> u64 {
        if self.transposes {
            for (mask, shift) in
                [(0x00aa_00aa_00aa_00aa, 7), (0x0000_cccc_0000_cccc, 14), (0x0000_0000_f0f0_f0f0, 28)]
            {
                let differing = (bits ^ bits >> shift) & mask;
                bits ^= differing ^ differing << shift;
            }
        }
        match self.reversal {
            0 => bits,
            7 => bits.reverse_bits().swap_bytes(),
            56 => bits.swap_bytes(),
            _ => bits.reverse_bits(),
        }
    }
}

/// What a square's index is XORed with when the colours are swapped.
pub(super) fn colour_reversal(rules: &Rules) -> usize {
    if rules.setup == Setup::Crosswise { 63 } else { 56 }
}

#[derive(Clone)]
pub(super) struct Layout {
    pub rules: Rules,
    pub material: Material,
    /// By slot: the Padatis, White's Raja, and the rest. The first is the anchor, which a symmetry
    /// brings onto one of few squares.
    pub pieces: Slots<Piece>,
    /// Also the slot of White's Raja.
    pub padatis: usize,
    anchors: Vec<Square>,
    /// By the anchor's square: its symmetry, and the first word of the square that this leads to.
    homes: [(Symmetry, u32); 64],
    has_diagonals: bool,
}

impl Layout {
    pub fn new(material: Material, rules: &Rules) -> Self {
        let (padatis, others): (Vec<_>, Vec<_>) =
            material.pieces().partition(|piece| piece.kind == Kind::Padati);
        let raja = Piece { side: Side::White, kind: Kind::Raja };
        let has_forward =
            !padatis.is_empty() || material.has(Kind::Gaja) && rules.elephant == Elephant::Silver;
        let has_mirror = padatis.is_empty() || rules.is_mirror_symmetric();
        let symmetry_of = |square: Square| {
            let reversal = 7 * u8::from(has_mirror && square.file() > 3)
                + 56 * u8::from(!has_forward && square.rank() > 3);
            let reversed = Symmetry { reversal, transposes: false }.square(square);
            Symmetry { reversal, transposes: !has_forward && reversed.rank() > reversed.file() }
        };
        let mut layout = Self {
            rules: *rules,
            material,
            padatis: padatis.len(),
            pieces: padatis.into_iter().chain([raja]).chain(others).collect(),
            anchors: Vec::new(),
            homes: [Default::default(); 64],
            has_diagonals: !has_forward,
        };
        let is_home =
            |&square: &Square| symmetry_of(square) == Symmetry::default() && layout.may_stand(0, square);
        layout.anchors = Square::all().filter(is_home).collect();
        for square in Square::all() {
            let symmetry = symmetry_of(square);
            let place = layout.anchors.iter().position(|&anchor| anchor == symmetry.square(square));
            layout.homes[square.index()] = (symmetry, (place.unwrap_or(0) as u32) << layout.shift(0));
        }
        layout
    }

    /// Only a Padati has squares where it cannot be.
    pub fn may_stand(&self, slot: usize, square: Square) -> bool {
        let Piece { side, kind } = self.pieces[slot];
        let rank = ranks_advanced(side, square);
        kind != Kind::Padati || rank > 0 && (rank < 7 || self.rules.promotion == Promotion::ByFile)
    }

    #[inline(always)]
    fn shift(&self, slot: usize) -> usize {
        6 * (self.pieces.len() - 1 - slot)
    }

    /// White moves in the first half of the words, and Black in the second.
    #[inline(always)]
    pub fn words(&self) -> usize {
        (2 * self.anchors.len()) << self.shift(0)
    }

    /// So many words in a row have the same mover, anchor and Padatis.
    pub fn run_length(&self) -> usize {
        1 << self.shift(self.padatis.saturating_sub(1))
    }

    #[inline(always)]
    pub fn square(&self, placement: Placement, slot: usize) -> Square {
        Square::wrapping((placement >> self.shift(slot)) as usize)
    }

    #[inline(always)]
    pub fn moved(&self, placement: Placement, slot: usize, to: Square) -> Placement {
        placement & !(63 << self.shift(slot)) | (to.index() as Placement) << self.shift(slot)
    }

    /// The word of a placement, and the symmetry that leads to it.
    #[inline(always)]
    pub fn locate(&self, mover: Side, placement: Placement) -> (usize, Symmetry) {
        let (symmetry, first) = self.homes[self.square(placement, 0).index()];
        let rest = symmetry.placement(placement) & ((1 << self.shift(0)) - 1);
        (mover.index() * self.words() / 2 + (first | rest) as usize, symmetry)
    }

    /// With the anchor on the long diagonal, a placement and its mirror image there are both stored.
    #[inline(always)]
    pub fn twin(&self, word: usize) -> Option<usize> {
        let (shift, half) = (self.shift(0), self.anchors.len());
        let anchor = self.anchors[if word >> shift >= half { (word >> shift) - half } else { word >> shift }];
        (self.has_diagonals && anchor.file() == anchor.rank()).then(|| {
            let rest = (word & ((1 << shift) - 1)) as Placement;
            word >> shift << shift | Symmetry { reversal: 0, transposes: true }.placement(rest) as usize
        })
    }

    /// The inverse of [`Layout::locate`].
    #[inline(always)]
    pub fn placement(&self, word: usize) -> (Side, Placement) {
        let (shift, half) = (self.shift(0), self.anchors.len());
        let (mover, place) = if word >> shift >= half {
            (Side::Black, (word >> shift) - half)
        } else {
            (Side::White, word >> shift)
        };
        (mover, (self.anchors[place].index() << shift | word & ((1 << shift) - 1)) as Placement)
    }

    /// For each of its slots, a place in `pieces` that holds the same piece.
    pub fn slots_among(&self, pieces: &[Option<Piece>]) -> Slots<usize> {
        let mut places = Slots::new();
        for &piece in &self.pieces {
            let place =
                (0..pieces.len()).find(|place| pieces[*place] == Some(piece) && !places.contains(place));
            places.push(place.expect("they are the pieces of its material"));
        }
        places
    }

    /// The word and the bit of a position of this material, or of the same with the colours swapped.
    pub fn find(&self, position: &Position) -> (usize, Square) {
        let is_swapped = Material::of(position) != self.material;
        let real = |side: Side| if is_swapped { !side } else { side };
        let reversal = if is_swapped { colour_reversal(position.rules()) } else { 0 };
        let (mut placement, mut left) = (0, Bitboard::FULL);
        for &Piece { side, kind } in &self.pieces {
            let square = (position.pieces(real(side), kind) & left).first();
            left ^= square.bit();
            placement = placement << 6 | (square.index() ^ reversal) as Placement;
        }
        let (word, symmetry) = self.locate(real(position.mover()), placement);
        (word, symmetry.square(Square::wrapping(position.raja(real(Side::Black)).index() ^ reversal)))
    }

    /// The position of a bit that is legal.
    pub fn position(&self, word: usize, black_raja: Square) -> Position {
        let (mover, placement) = self.placement(word);
        let others =
            self.pieces.iter().enumerate().map(|(slot, &piece)| (piece, self.square(placement, slot)));
        let raja = (Piece { side: Side::Black, kind: Kind::Raja }, black_raja);
        Position::of_pieces(self.rules, mover, others.chain([raja]))
    }
}

/// From 0 on a side's first rank to 7 on its last.
pub(super) fn ranks_advanced(side: Side, square: Square) -> usize {
    if side == Side::White { square.rank() } else { 7 - square.rank() }
}

#[cfg(test)]
mod tests {
    use super::Symmetry;
    use crate::game::Square;

    #[test]
    fn undoing_a_symmetry_brings_each_square_back() {
        for (reversal, transposes) in [0, 7, 56, 63].into_iter().flat_map(|by| [(by, false), (by, true)]) {
            let symmetry = Symmetry { reversal, transposes };
            assert!(
                Square::all()
                    .all(|square| symmetry.undone(symmetry.square(square).bit().0) == square.bit().0)
            );
        }
    }
}
