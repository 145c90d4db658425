//! A position and how a move changes it.

use super::attacks::king_steps;
use super::{Bitboard, Kind, Move, Piece, Rules, Side, Square, zobrist};

/// An empty square in [`Position::kind_indices`].
pub(crate) const NO_KIND: u8 = Kind::ALL.len() as u8;

/// Eight sets, which fill a vector.
#[derive(Clone, Copy, PartialEq, Eq, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct PieceSets {
    kinds: [Bitboard; 6],
    sides: [Bitboard; 2],
}

/// The board, the side to move and the counters, under a rule set.
///
/// It holds no history, so it knows nothing of repetitions: [`Game`](super::Game) does.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct Position {
    sets: PieceSets,
    board: [Option<Kind>; 64],
    hash: u64,
    rules: Rules,
    pub(super) quiet_plies: u16,
    pub(super) move_number: u32,
    army_sizes: [u8; 2],
    leap_rights: [bool; 2],
    mover: Side,
    roll: Option<Kind>,
}

impl Position {
    /// The start position of a rule set.
    pub fn start(rules: Rules) -> Self {
        let mut position = Self::empty(rules, Side::White);
        for (side, first_rank, second_rank) in [(Side::White, 0, 8), (Side::Black, 56, 48)] {
            if rules.is_lone(side) {
                position.put(side, Kind::Raja, Square::wrapping(first_rank + 4));
                continue;
            }
            for file in 0..8 {
                position.put(side, rules.starting_kind(side, file), Square::wrapping(first_rank + file));
                position.put(side, Kind::Padati, Square::wrapping(second_rank + file));
            }
            position.set_leap_right(side, rules.raja_leap);
        }
        position
    }

    /// A position with no leap rights and no quiet plies. The caller knows that it is legal.
    pub(crate) fn of_pieces(
        rules: Rules,
        mover: Side,
        pieces: impl Iterator<Item = (Piece, Square)>,
    ) -> Self {
        let mut position = Self::empty(rules, mover);
        pieces.for_each(|(Piece { side, kind }, square)| position.put(side, kind, square));
        position
    }

    pub(super) fn empty(rules: Rules, mover: Side) -> Self {
        Self {
            sets: PieceSets::default(),
            board: [None; 64],
            hash: if mover == Side::Black { zobrist::BLACK_TO_MOVE } else { 0 },
            rules,
            quiet_plies: 0,
            move_number: 1,
            army_sizes: [0; 2],
            leap_rights: [false; 2],
            mover,
            roll: None,
        }
    }

    /// The rules in force.
    #[inline(always)]
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The side to move.
    pub fn mover(&self) -> Side {
        self.mover
    }

    /// The kind that has been rolled and must move.
    pub fn roll(&self) -> Option<Kind> {
        self.roll
    }

    /// Whether the side to move has a die to roll first.
    pub fn awaits_roll(&self) -> bool {
        self.moves_by_die() && self.roll.is_none()
    }

    /// Plies since the last capture or Padati move.
    pub fn quiet_plies(&self) -> u16 {
        self.quiet_plies
    }

    /// The number of the move, from 1; it rises after each of Black's.
    pub fn move_number(&self) -> u32 {
        self.move_number
    }

    /// Whether a side's Raja may still leap.
    pub fn may_leap(&self, side: Side) -> bool {
        self.rules().raja_leap && self.leap_rights[side.index()]
    }

    /// A key of the board, the mover and the leap rights: equal for positions that repeat.
    /// It leaves out the roll and the counters, and may change between releases.
    pub fn hash(&self) -> u64 {
        self.hash
    }

    /// The piece on a square.
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        let side = if self.sets.sides[0].has(square) { Side::White } else { Side::Black };
        self.kind_at(square).map(|kind| Piece { side, kind })
    }

    /// How many pieces of a kind a side has.
    pub fn count(&self, side: Side, kind: Kind) -> usize {
        self.pieces(side, kind).size()
    }

    /// How many pieces a side has, with its Raja.
    pub fn army_size(&self, side: Side) -> usize {
        usize::from(self.army_sizes[side.index()])
    }

    /// Whether the mover's Raja is attacked.
    pub fn in_check(&self) -> bool {
        self.raja_is_attacked(self.mover)
    }

    /// Whether a legal move takes a piece.
    pub fn is_capture(&self, played: Move) -> bool {
        !played.is_pass() && self.kind_at(played.to()).is_some()
    }

    /// The position after a move, which must be legal; [`Game::play`](super::Game::play) checks.
    #[inline(always)]
    #[must_use]
    pub fn after(&self, played: Move) -> Self {
        let mut next = *self;
        next.play_unchecked(played);
        next
    }

    /// The hash after a move, for a prefetch: it is wrong where a leap right goes.
    #[inline(always)]
    pub(crate) fn hash_after(&self, played: Move) -> u64 {
        let (side, from, to, hash) =
            (self.mover, played.from(), played.to(), self.hash ^ zobrist::BLACK_TO_MOVE);
        let Some(kind) = self.kind_at(from).filter(|_| !played.is_pass()) else { return hash };
        let taken = self.kind_at(to).map_or(0, |victim| zobrist::piece(!side, victim, to));
        hash ^ taken
            ^ zobrist::piece(side, kind, from)
            ^ zobrist::piece(side, played.promotion().unwrap_or(kind), to)
    }

    /// This position with a square emptied.
    pub(crate) fn without(mut self, square: Square) -> Self {
        if let Some(Piece { side, kind }) = self.piece_at(square) {
            self.remove(side, kind, square);
        }
        self
    }

    #[inline(always)]
    pub(crate) fn play_unchecked(&mut self, played: Move) {
        let (side, from, to) = (self.mover, played.from(), played.to());
        self.quiet_plies = self.quiet_plies.saturating_add(1);
        if let Some(kind) = self.kind_at(from).filter(|_| !played.is_pass()) {
            if let Some(victim) = self.kind_at(to) {
                self.remove(!side, victim, to);
                self.quiet_plies = 0;
            }
            self.remove(side, kind, from);
            self.put(side, played.promotion().unwrap_or(kind), to);
            if kind == Kind::Padati {
                self.quiet_plies = 0;
            }
            if self.may_leap(side) && kind == Kind::Raja && !king_steps(from).has(to) {
                self.set_leap_right(side, false);
            }
        }
        self.move_number = self.move_number.saturating_add(side.index() as u32);
        self.mover = !side;
        self.hash ^= zobrist::BLACK_TO_MOVE;
        self.roll = None;
        self.forfeit_leap_if_attacked();
    }

    #[inline(always)]
    pub(super) fn forfeit_leap_if_attacked(&mut self) {
        if self.may_leap(self.mover) && self.in_check() {
            self.set_leap_right(self.mover, false);
        }
    }

    pub(super) fn set_leap_right(&mut self, side: Side, right: bool) {
        if std::mem::replace(&mut self.leap_rights[side.index()], right) != right {
            self.hash ^= zobrist::leap_right(side);
        }
    }

    /// Sets or takes back the roll, without asking whether the die could rest on that face.
    #[inline(always)]
    pub(crate) fn set_roll(&mut self, roll: Option<Kind>) {
        self.roll = roll;
    }

    #[inline(always)]
    pub(crate) fn moves_by_die(&self) -> bool {
        self.rules().is_lone(!self.mover)
    }

    #[inline(always)]
    pub(crate) fn kind_at(&self, square: Square) -> Option<Kind> {
        self.board[square.index()]
    }

    /// The index of the kind on each square, or [`NO_KIND`].
    #[inline(always)]
    pub(crate) fn kind_indices(&self) -> [u8; 64] {
        let mut indices = [0; 64];
        for (index, kind) in indices.iter_mut().zip(&self.board) {
            *index = kind.map_or(NO_KIND, |kind| kind as u8);
        }
        indices
    }

    /// The pieces of each kind and then of each side.
    #[inline(always)]
    pub(crate) fn kinds_and_armies(&self) -> &[u64; 8] {
        bytemuck::cast_ref(&self.sets)
    }

    #[inline(always)]
    pub(crate) fn army(&self, side: Side) -> Bitboard {
        self.sets.sides[side.index()]
    }

    #[inline(always)]
    pub(crate) fn occupied(&self) -> Bitboard {
        self.sets.sides[0] | self.sets.sides[1]
    }

    /// The pieces of a kind, of both sides.
    #[inline(always)]
    pub(crate) fn all(&self, kind: Kind) -> Bitboard {
        self.sets.kinds[kind.index()]
    }

    #[inline(always)]
    pub(crate) fn pieces(&self, side: Side, kind: Kind) -> Bitboard {
        self.army(side) & self.sets.kinds[kind.index()]
    }

    /// Where a side's Raja stands; meaningless once it has been captured.
    #[inline(always)]
    pub(crate) fn raja(&self, side: Side) -> Square {
        self.pieces(side, Kind::Raja).first()
    }

    /// The pieces of a side that attack a square.
    #[inline(always)]
    pub(crate) fn attackers(&self, side: Side, target: Square, occupied: Bitboard) -> Bitboard {
        let origins = |kind| {
            self.rules().attack_origins(side, kind, target, occupied) & self.sets.kinds[Kind::index(kind)]
        };
        let steppers = origins(Kind::Padati) | origins(Kind::Mantri) | origins(Kind::Raja);
        (steppers | origins(Kind::Ratha) | origins(Kind::Ashva) | origins(Kind::Gaja)) & self.army(side)
    }

    /// What a piece of that kind attacks once it has made that move.
    #[inline(always)]
    pub(crate) fn attacks_after(&self, played: Move, kind: Kind) -> Bitboard {
        let occupied = self.occupied() & !played.from().bit();
        self.rules().attacks(self.mover, played.promotion().unwrap_or(kind), played.to(), occupied)
    }

    pub(crate) fn raja_is_attacked(&self, side: Side) -> bool {
        let mut raja = self.pieces(side, Kind::Raja);
        raja.any(|square| !self.attackers(!side, square, self.occupied()).is_empty())
    }

    #[inline(always)]
    pub(super) fn put(&mut self, side: Side, kind: Kind, square: Square) {
        self.toggle(side, kind, square);
        self.board[square.index()] = Some(kind);
        self.army_sizes[side.index()] += 1;
    }

    #[inline(always)]
    fn remove(&mut self, side: Side, kind: Kind, square: Square) {
        self.toggle(side, kind, square);
        self.board[square.index()] = None;
        self.army_sizes[side.index()] -= 1;
    }

    #[inline(always)]
    fn toggle(&mut self, side: Side, kind: Kind, square: Square) {
        self.sets.kinds[kind.index()] ^= square.bit();
        self.sets.sides[side.index()] ^= square.bit();
        self.hash ^= zobrist::piece(side, kind, square);
    }
}

impl std::fmt::Debug for Position {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} [{}]", self.fen(), self.rules)
    }
}
