//! The one legal move generator, for every rule set.

use super::attacks::{between, forward, horse_jumps, king_steps, padati_captures, slides};
use super::rules::{Chariot, Goal, is_short_of};
use super::threats::Attacks;
use super::{Bitboard, Kind, Move, MoveList, Position, Square};

/// Receives moves a set at a time, so that counting them need not list them.
pub(super) trait Sink {
    fn piece(&mut self, from: Square, targets: Bitboard);
    /// Padatis that each reach a target by a step of that many indices.
    fn padatis(&mut self, position: &Position, step: i32, targets: Bitboard);
}

impl Sink for MoveList {
    #[inline(always)]
    fn piece(&mut self, from: Square, targets: Bitboard) {
        for to in targets {
            self.push(Move::new(from, to));
        }
    }

    #[inline(always)]
    fn padatis(&mut self, position: &Position, step: i32, targets: Bitboard) {
        let reaching = |to: Square| Move::new(Square::wrapping((to.index() as i32 - step) as usize), to);
        for to in targets & !Bitboard::BACK_RANKS {
            self.push(reaching(to));
        }
        for to in targets & Bitboard::BACK_RANKS {
            self.push(reaching(to).promoting(position.promotion_on(to)));
        }
    }
}

/// Lists the moves that reach some squares.
struct MovesOnto<'a>(Bitboard, &'a mut MoveList);

impl Sink for MovesOnto<'_> {
    #[inline(always)]
    fn piece(&mut self, from: Square, targets: Bitboard) {
        self.1.piece(from, targets & self.0);
    }

    #[inline(always)]
    fn padatis(&mut self, position: &Position, step: i32, targets: Bitboard) {
        self.1.padatis(position, step, targets & self.0);
    }
}

/// Counts moves.
pub(super) struct MoveCounter(pub usize);

impl Sink for MoveCounter {
    #[inline(always)]
    fn piece(&mut self, _: Square, targets: Bitboard) {
        self.0 += targets.size();
    }

    #[inline(always)]
    fn padatis(&mut self, _: &Position, _: i32, targets: Bitboard) {
        self.0 += targets.size();
    }
}

/// What the safety of the mover's Raja allows.
struct MoveMasks {
    /// Where pieces other than the Raja may go: anywhere, or onto a checker or into its path.
    targets: Bitboard,
    pinned: Bitboard,
    /// Where the Raja may not go.
    unsafe_squares: Bitboard,
}

impl Position {
    /// The legal moves, whether or not baring or a draw has ended the game. After a roll they are
    /// those of the rolled kind; before it, those of all faces together.
    pub fn legal_moves(&self) -> Vec<Move> {
        self.move_list().to_vec()
    }

    pub(crate) fn move_list(&self) -> MoveList {
        let mut moves = MoveList::new();
        self.list_moves(self.danger(), &mut moves);
        moves
    }

    /// The squares that the opponent attacks.
    #[inline(always)]
    pub(crate) fn danger(&self) -> Bitboard {
        Attacks::of(self, !self.mover()).once
    }

    /// Fills an empty list with [`Position::legal_moves`], given [`Position::danger`].
    #[inline(always)]
    pub(crate) fn list_moves(&self, danger: Bitboard, moves: &mut MoveList) {
        self.generate(danger, moves);
        if self.moves_by_die() {
            self.apply_die(danger, moves);
        }
    }

    /// The same for the moves onto some squares, in a game without dice.
    #[inline(always)]
    pub(crate) fn list_moves_onto(&self, targets: Bitboard, danger: Bitboard, moves: &mut MoveList) {
        self.generate(danger, &mut MovesOnto(targets, moves));
    }

    /// Whether any piece can move, whatever the die shows.
    #[inline(always)]
    pub(super) fn has_piece_move(&self, danger: Bitboard) -> bool {
        let raja = self.raja(self.mover());
        if !danger.has(raja) && king_steps(raja).meets(!(danger | self.army(self.mover()))) {
            return true;
        }
        let mut counter = MoveCounter(0);
        self.generate(danger, &mut counter);
        counter.0 > 0
    }

    /// Gives `sink` the moves of every piece, whatever the die shows.
    #[inline(always)]
    pub(super) fn generate(&self, danger: Bitboard, sink: &mut impl Sink) {
        let (side, rules, occupied) = (self.mover(), self.rules(), self.occupied());
        if self.pieces(side, Kind::Raja).is_empty() {
            return;
        }
        let (raja, open) = (self.raja(side), !self.army(side));
        let MoveMasks { targets, pinned, unsafe_squares } = self.masks(raja, danger);

        self.generate_padatis(self.pieces(side, Kind::Padati) & !pinned, targets, sink);
        self.generate_kind(Kind::Ratha, pinned, targets & open, sink);
        self.generate_kind(Kind::Ashva, pinned, targets & open, sink);
        self.generate_kind(Kind::Gaja, pinned, targets & open, sink);
        self.generate_kind(Kind::Mantri, pinned, targets & open, sink);
        for from in pinned {
            let line = if from.file() == raja.file() {
                Bitboard::FILE_A.shifted(from.file() as i32)
            } else {
                Bitboard(0xff << (from.rank() * 8))
            };
            // A leaping Gaja may stay on the line and yet land behind its Raja or the pinner.
            let along = slides(raja, occupied & !from.bit()) & slides(from, occupied) & line & targets;
            match self.kind_at(from) {
                Some(Kind::Padati) => self.generate_padatis(from.bit(), along, sink),
                Some(kind) => sink.piece(from, rules.attacks(side, kind, from, occupied) & along & open),
                None => {}
            }
        }

        let mut raja_targets = rules.attacks(side, Kind::Raja, raja, occupied);
        if self.may_leap(side) {
            raja_targets |= horse_jumps(raja) & !self.pieces(!side, Kind::Raja);
        }
        sink.piece(raja, raja_targets & open & !unsafe_squares);
    }

    #[inline(always)]
    fn generate_kind(&self, kind: Kind, pinned: Bitboard, targets: Bitboard, sink: &mut impl Sink) {
        for from in self.pieces(self.mover(), kind) & !pinned {
            sink.piece(from, self.rules().attacks(self.mover(), kind, from, self.occupied()) & targets);
        }
    }

    #[inline(always)]
    fn generate_padatis(&self, padatis: Bitboard, targets: Bitboard, sink: &mut impl Sink) {
        let (step, victims) = (forward(self.mover()), self.army(!self.mover()) & targets);
        let [towards_a, towards_h] = padati_captures(self.mover(), padatis);
        sink.padatis(self, step, padatis.shifted(step) & !self.occupied() & targets);
        sink.padatis(self, step - 1, towards_a & victims);
        sink.padatis(self, step + 1, towards_h & victims);
    }

    #[inline(always)]
    fn masks(&self, raja: Square, danger: Bitboard) -> MoveMasks {
        let (rules, opponent, occupied) = (self.rules(), !self.mover(), self.occupied());
        let mut masks =
            MoveMasks { targets: Bitboard::FULL, pinned: Bitboard::EMPTY, unsafe_squares: Bitboard::EMPTY };
        if rules.goal == Goal::Capture {
            return masks;
        }
        masks.unsafe_squares = danger;
        let slider = if rules.is_lone(opponent) { Kind::Raja } else { Kind::Ratha };
        let sliders = match rules.chariot {
            Chariot::Slide => self.pieces(opponent, slider),
            Chariot::Leap => Bitboard::EMPTY,
        };
        let mut checking_paths = Bitboard::EMPTY;
        for slider_square in sliders & slides(raja, Bitboard::EMPTY) {
            let path = between(raja, slider_square);
            let blockers = path & occupied;
            if blockers.is_empty() {
                masks.unsafe_squares |= slides(slider_square, occupied & !raja.bit());
                checking_paths |= path;
            } else if !blockers.has_several() {
                masks.pinned |= blockers & self.army(self.mover());
            }
        }
        if danger.has(raja) {
            let checkers = self.attackers(opponent, raja, occupied);
            let jumped = slider == Kind::Raja && rules.lone_raja_jumps(checkers.first()).has(raja);
            masks.targets =
                if checkers.has_several() || jumped { Bitboard::EMPTY } else { checkers | checking_paths };
        }
        masks
    }

    /// What the mover's Padati becomes on a square of the last rank: a Padati if nothing.
    #[cold]
    fn promotion_on(&self, square: Square) -> Kind {
        self.rules().promotion_on(self.mover(), square, |kind| self.count(self.mover(), kind))
    }

    /// Whether a side has fewer of a kind than it began with, so that a Padati may become one.
    pub(crate) fn has_lost(&self, side: super::Side, kind: Kind) -> bool {
        is_short_of(kind, self.count(side, kind))
    }
}
