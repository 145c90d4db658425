//! The squares that each kind of piece attacks, from tables built at compile time.

use super::rules::{Chariot, Elephant};
use super::{Bitboard, Kind, Rules, Side, Square};

type AttackTable = [Bitboard; 64];

/// The table of a piece that jumps by each (file, rank) offset.
const fn jumps(offsets: &[(i32, i32)]) -> AttackTable {
    let mut table = [Bitboard::EMPTY; 64];
    let mut entry = 0;
    while entry < 64 * offsets.len() {
        let (from, (files, ranks)) = (entry % 64, offsets[entry / 64]);
        if let Some(to) = Square::at(from as i32 % 8 + files, from as i32 / 8 + ranks) {
            table[from].0 |= to.bit().0;
        }
        entry += 1;
    }
    table
}

static KING_STEPS: AttackTable =
    jumps(&[(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]);
static HORSE_JUMPS: AttackTable =
    jumps(&[(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)]);
static DIAGONAL_STEPS: AttackTable = jumps(&[(1, 1), (1, -1), (-1, -1), (-1, 1)]);
static STRAIGHT_JUMPS: AttackTable = jumps(&[(2, 0), (0, 2), (-2, 0), (0, -2)]);
const DIAGONAL_JUMPS: AttackTable = jumps(&[(2, 2), (2, -2), (-2, -2), (-2, 2)]);
static PADATI_CAPTURES: [AttackTable; 2] = [jumps(&[(1, 1), (-1, 1)]), jumps(&[(1, -1), (-1, -1)])];

/// By [`Elephant`] and side.
static GAJA_JUMPS: [[AttackTable; 2]; 3] = [
    [DIAGONAL_JUMPS; 2],
    [STRAIGHT_JUMPS; 2],
    [
        jumps(&[(1, 1), (1, -1), (-1, -1), (-1, 1), (0, 1)]),
        jumps(&[(1, 1), (1, -1), (-1, -1), (-1, 1), (0, -1)]),
    ],
];

static GAJA_RANGES: [AttackTable; 3] =
    [range(GAJA_JUMPS[0][0]), range(GAJA_JUMPS[1][0]), range(GAJA_JUMPS[2][0])];

/// The squares that any number of those jumps reach.
const fn range(mut table: AttackTable) -> AttackTable {
    let mut entry = 0;
    while entry < 64 * 64 {
        let (through, from) = (entry / 64, entry % 64);
        if table[from].has(Square::wrapping(through)) {
            table[from].0 |= table[through].0;
        }
        entry += 1;
    }
    table
}

/// A slider's reach along a line of eight squares, by its place on the line and the six inner
/// squares that may block it. It is in bytes so that it stays in the processor's cache.
static LINE_REACH: [[u8; 64]; 8] = {
    let mut table = [[0; 64]; 8];
    let mut entry = 0;
    while entry < 8 * 64 * 8 {
        let (place, inner, target) = (entry / 512, entry / 8 % 64, entry % 8);
        let (low, high) = if place < target { (place, target) } else { (target, place) };
        let between = ((1 << high) - 1) & !((2 << low) - 1);
        if place != target && (inner << 1) & between == 0 {
            table[place][inner] |= 1 << target;
        }
        entry += 1;
    }
    table
};

/// Multiplying a byte by this puts its bits on the h-file, the lowest on h8.
const SCATTER_TO_FILE: u64 = 0x8040_2010_0804_0201;
/// Multiplying a2..a7 by this lines them up in the top six bits, a2 lowest.
const GATHER_FILE: u64 = 1 << 50 | 1 << 43 | 1 << 36 | 1 << 29 | 1 << 22 | 1 << 15;
const INNER_FILE_A: u64 = 0x0001_0101_0101_0100;

/// The reach of a chess rook, up to and including the first piece in each direction.
#[inline(always)]
pub(crate) fn slides(from: Square, occupied: Bitboard) -> Bitboard {
    let (file, rank) = (from.file(), from.rank());
    let on_rank = (occupied.0 >> (rank * 8 + 1)) as usize & 63;
    let on_file = ((occupied.0 >> file & INNER_FILE_A).wrapping_mul(GATHER_FILE) >> 58) as usize;
    let file_h = u64::from(LINE_REACH[rank][on_file]).wrapping_mul(SCATTER_TO_FILE) & Bitboard::FILE_H.0;
    Bitboard(u64::from(LINE_REACH[file][on_rank]) << (rank * 8) | file_h.swap_bytes() >> (7 - file))
}

/// The squares strictly between two squares of one rank or file.
#[inline(always)]
pub(crate) fn between(one: Square, other: Square) -> Bitboard {
    slides(one, other.bit()) & slides(other, one.bit())
}

#[inline(always)]
pub(crate) fn king_steps(from: Square) -> Bitboard {
    KING_STEPS[from.index()]
}

#[inline(always)]
pub(crate) fn horse_jumps(from: Square) -> Bitboard {
    HORSE_JUMPS[from.index()]
}

/// The index step of a side's Padatis.
pub(crate) const fn forward(side: Side) -> i32 {
    match side {
        Side::White => 8,
        Side::Black => -8,
    }
}

/// What a set of Padatis attacks towards the a-file, and towards the h-file.
#[inline(always)]
pub(crate) fn padati_captures(side: Side, padatis: Bitboard) -> [Bitboard; 2] {
    let ahead = padatis.shifted(forward(side));
    [(ahead & !Bitboard::FILE_A).shifted(-1), (ahead & !Bitboard::FILE_H).shifted(1)]
}

impl Rules {
    /// The squares that a piece attacks.
    #[inline(always)]
    pub(crate) fn attacks(&self, side: Side, kind: Kind, from: Square, occupied: Bitboard) -> Bitboard {
        match kind {
            Kind::Padati => PADATI_CAPTURES[side.index()][from.index()],
            Kind::Ratha => self.ratha_attacks(from, occupied),
            Kind::Ashva => horse_jumps(from),
            Kind::Gaja => self.gaja_attacks(side, from),
            Kind::Mantri => DIAGONAL_STEPS[from.index()],
            Kind::Raja if self.is_lone(side) => {
                self.lone_raja_jumps(from) | self.ratha_attacks(from, occupied)
            }
            Kind::Raja => king_steps(from),
        }
    }

    /// [`Rules::attacks`] of the kinds that never slide, which spares a branch on the kind.
    #[inline(always)]
    pub(crate) fn jump_tables(&self, side: Side) -> [Option<&'static AttackTable>; 6] {
        [
            Some(&PADATI_CAPTURES[side.index()]),
            None,
            Some(&HORSE_JUMPS),
            Some(&GAJA_JUMPS[self.elephant as usize][side.index()]),
            Some(&DIAGONAL_STEPS),
            (!self.is_lone(side)).then_some(&KING_STEPS),
        ]
    }

    /// The squares from which a piece would attack `target`.
    #[inline(always)]
    pub(crate) fn attack_origins(
        &self,
        side: Side,
        kind: Kind,
        target: Square,
        occupied: Bitboard,
    ) -> Bitboard {
        // Only the Padati and the silver Gaja move one way, and the other side's are their mirror.
        let looking_back = if kind == Kind::Raja { side } else { !side };
        self.attacks(looking_back, kind, target, occupied)
    }

    /// The lone Raja's moves that nothing can block.
    #[inline(always)]
    pub(crate) fn lone_raja_jumps(&self, from: Square) -> Bitboard {
        king_steps(from) | horse_jumps(from) | self.gaja_attacks(Side::Black, from)
    }

    /// The squares that a Gaja can ever reach.
    #[inline(always)]
    pub(crate) fn gaja_range(&self, from: Square) -> Bitboard {
        GAJA_RANGES[self.elephant as usize][from.index()]
    }

    #[inline(always)]
    fn ratha_attacks(&self, from: Square, occupied: Bitboard) -> Bitboard {
        match self.chariot {
            Chariot::Slide => slides(from, occupied),
            Chariot::Leap => STRAIGHT_JUMPS[from.index()],
        }
    }

    #[inline(always)]
    fn gaja_attacks(&self, side: Side, from: Square) -> Bitboard {
        let elephant: Elephant = self.elephant;
        GAJA_JUMPS[elephant as usize][side.index()][from.index()]
    }
}
