//! The pieces of an ending, and the rules that matter to it.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};

use crate::game::{BareKing, Kind, Piece, Position, Promotion, Rules, Setup, Side, Square};

/// The most pieces of a table, with both Rajas.
pub const MAX_PIECES: usize = 5;

/// The order of the letters in a name, which is Syzygy's.
const KINDS: [Kind; 5] = [Kind::Mantri, Kind::Ratha, Kind::Gaja, Kind::Ashva, Kind::Padati];

/// Both sides' pieces. It is written as `KQRvKR`, with White first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Material([[u8; KINDS.len()]; 2]);

impl Material {
    const RAJAS: Self = Self([[0; KINDS.len()]; 2]);

    /// That of a position.
    pub fn of(position: &Position) -> Self {
        Self(Side::BOTH.map(|side| KINDS.map(|kind| position.count(side, kind) as u8)))
    }

    /// The endings of up to so many pieces that have a table under those rules, smallest first.
    pub fn all(pieces: usize, rules: &Rules) -> Vec<Self> {
        let mut all = vec![Self::RAJAS];
        for _ in 2..pieces.min(MAX_PIECES) {
            let added = Side::BOTH.into_iter().flat_map(|side| KINDS.map(|kind| Piece { side, kind }));
            let larger: Vec<_> =
                added.flat_map(|piece| all.iter().map(move |known| known.with(piece, 1).stored())).collect();
            all.extend(larger);
            all.sort_by_key(|material| material.build_order());
            all.dedup();
        }
        all.retain(|material| material.has_table(rules));
        all
    }

    /// How many pieces, with both Rajas.
    pub fn size(self) -> usize {
        self.army_size(Side::White) + self.army_size(Side::Black)
    }

    fn army_size(self, side: Side) -> usize {
        1 + self.0[side.index()].iter().map(|&count| usize::from(count)).sum::<usize>()
    }

    fn count(self, Piece { side, kind }: Piece) -> usize {
        KINDS.iter().position(|&listed| listed == kind).map_or(1, |place| self.0[side.index()][place].into())
    }

    pub(super) fn has(self, kind: Kind) -> bool {
        Side::BOTH.into_iter().any(|side| self.count(Piece { side, kind }) > 0)
    }

    /// Every piece but the Rajas.
    pub(super) fn pieces(self) -> impl Iterator<Item = Piece> {
        let each = Side::BOTH.into_iter().flat_map(|side| KINDS.map(|kind| Piece { side, kind }));
        each.flat_map(move |piece| std::iter::repeat_n(piece, self.count(piece)))
    }

    /// With so many more of a piece, which is no Raja.
    pub(super) fn with(mut self, piece: Piece, more: i8) -> Self {
        for (count, kind) in self.0[piece.side.index()].iter_mut().zip(KINDS) {
            *count = count.saturating_add_signed(if kind == piece.kind { more } else { 0 });
        }
        self
    }

    /// One table serves both colours. In it White has the larger army, so that no promotion in a
    /// five-piece table swaps them.
    pub(super) fn stored(self) -> Self {
        let [white, black] = Side::BOTH.map(|side| (self.army_size(side), self.0[side.index()]));
        if white < black { Self([self.0[1], self.0[0]]) } else { self }
    }

    /// False where the game ends by baring, at once or with the next move.
    pub(super) fn has_table(self, rules: &Rules) -> bool {
        let is_bare = |side| self.army_size(side) == 1;
        self.size() > 2 && (rules.bare_king == BareKing::Off || !Side::BOTH.into_iter().any(is_bare))
    }

    /// Captures and promotions lead only to materials that come earlier.
    pub(super) fn build_order(self) -> impl Ord {
        let padatis = self.pieces().filter(|piece| piece.kind == Kind::Padati).count();
        (self.size(), padatis, std::cmp::Reverse(self))
    }

    /// What a side's Padati becomes on a square of the last rank.
    pub(super) fn promotion(self, rules: &Rules, side: Side, square: Square) -> Kind {
        rules.promotion_on(side, square, |kind| self.count(Piece { side, kind }))
    }

    /// The materials after one capture or one promotion.
    pub(super) fn successors(self, rules: &Rules) -> Vec<Self> {
        let mut successors = Vec::new();
        for piece in self.pieces() {
            successors.push(self.with(piece, -1));
            for square in Square::all().take(8).filter(|_| piece.kind == Kind::Padati) {
                let kind = self.promotion(rules, piece.side, square);
                successors.push(self.with(piece, -1).with(Piece { kind, ..piece }, 1));
            }
        }
        successors.sort();
        successors.dedup();
        successors.retain(|&next| next != self);
        successors
    }

    /// Those rules, with every option that cannot change this table set to one fixed value.
    pub(super) fn rules_that_matter(self, rules: &Rules) -> Rules {
        let by_file = self.has(Kind::Padati) && rules.promotion == Promotion::ByFile;
        let mut kept = Rules { repetitions: 3, raja_leap: false, ..*rules };
        if !by_file {
            (kept.setup, kept.promotion) = (Setup::Crosswise, Promotion::Minister);
        }
        if !by_file && !self.has(Kind::Gaja) {
            kept.elephant = crate::game::Elephant::Diagonal;
        }
        if !by_file && !self.has(Kind::Ratha) {
            kept.chariot = crate::game::Chariot::Slide;
        }
        kept
    }
}

impl FromStr for Material {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let expected = || format!("`{text:.40}` is no material; write both sides' pieces, as in KQRvKR");
        let letters = text.trim().to_uppercase().replace(' ', "");
        let (white, black) = letters.split_once('V').with_context(expected)?;
        let mut material = Self::RAJAS;
        for (side, letters) in [(Side::White, white), (Side::Black, black)] {
            let kinds = letters.chars().map(Kind::from_letter).collect::<Option<Vec<_>>>();
            let kinds =
                kinds.with_context(|| format!("{}; the letters are K, Q, R, B, N and P", expected()))?;
            let rajas = kinds.iter().filter(|&&kind| kind == Kind::Raja).count();
            ensure!(rajas == 1, "{}; each side has one K", expected());
            material = kinds.into_iter().fold(material, |sum, kind| sum.with(Piece { side, kind }, 1));
        }
        let size = white.len() + black.len();
        ensure!(size <= MAX_PIECES, "`{text:.40}` has {size} pieces, and a table has at most {MAX_PIECES}");
        Ok(material)
    }
}

impl fmt::Display for Material {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [white, black] = Side::BOTH.map(|side| {
            let own = self.pieces().filter(|piece| piece.side == side);
            own.map(|piece| piece.kind.letter()).collect::<String>()
        });
        write!(out, "K{white}vK{black}")
    }
}

impl serde::Serialize for Material {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Material {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
