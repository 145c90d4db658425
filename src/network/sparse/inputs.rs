//! What the sparse network sees of a position. Every input follows from the rules alone.

use crate::game::{Attacks, Bitboard, Kind, Position, Promotion, Side, Square, Threats, king_steps};
use crate::network::view::View;

/// Owner (mover first) × kind × square × attacked or not × defended or not.
pub(crate) const PIECE_INPUTS: usize = 2 * 6 * 64 * 4;
/// The piece inputs, then the bits of [`PieceStates::globals`].
pub(crate) const INPUTS: usize = PIECE_INPUTS + 64 * GLOBAL_WORDS;
pub(super) const GLOBAL_WORDS: usize = 2;
/// The value has its own output rows for each of these buckets, by the number of pieces.
pub(crate) const OUTPUT_BUCKETS: usize = 8;

/// Who owns each piece, and whether it is attacked and defended.
pub(crate) struct PieceStates {
    own: Bitboard,
    attacked: Bitboard,
    defended: Bitboard,
}

impl PieceStates {
    #[inline(always)]
    pub fn new(position: &Position, threats: &Threats) -> Self {
        let (own, other) = (position.army(position.mover()), position.army(!position.mover()));
        Self {
            own,
            attacked: own & threats.opponent.once | other & threats.mover.once,
            defended: own & threats.mover.once | other & threats.opponent.once,
        }
    }

    /// Sets that differ between two positions exactly on the squares whose input differs.
    #[inline(always)]
    pub fn planes(&self, position: &Position) -> [Bitboard; 6] {
        let [padati, ratha, ashva, gaja, mantri, raja] = Kind::ALL.map(|kind| position.all(kind));
        [
            self.own,
            self.attacked,
            self.defended,
            padati | ashva | mantri,
            ratha | ashva | raja,
            gaja | mantri | raja,
        ]
    }

    /// The input of a square, or [`INPUTS`] if it is empty.
    #[inline(always)]
    pub fn input(&self, position: &Position, view: View, square: Square) -> usize {
        position.kind_at(square).map_or(INPUTS, |kind| {
            let piece = usize::from(!self.own.has(square)) * 6 + kind.index();
            let state = usize::from(self.attacked.has(square)) * 2 + usize::from(self.defended.has(square));
            (piece * 64 + view.place(square)) * 4 + state
        })
    }

    /// The global features, which belong to no square: one to a bit.
    #[inline(always)]
    pub fn globals(&self, position: &Position, threats: &Threats) -> [u64; GLOBAL_WORDS] {
        let mover = position.mover();
        let mut general = 1 << quiet_sixteenths(position);
        general |= position.roll().map_or(0, |kind| 1 << (16 + kind.index()));
        general |= side_features(position, mover, &threats.mover, &threats.opponent) << 22;
        general |= side_features(position, !mover, &threats.opponent, &threats.mover) << 43;

        // Owner × kind attacked (no Padati) × kind of attacker.
        let mut attacks = 0;
        for square in self.attacked & !position.all(Kind::Padati) {
            let (owner, enemy) =
                if self.own.has(square) { (0, &threats.opponent) } else { (5, &threats.mover) };
            let victim = position.kind_at(square).map_or(0, |kind| kind.index() - 1);
            let kinds =
                (0..6).fold(0, |kinds, kind| kinds | u64::from(enemy.by_kind[kind].has(square)) << kind);
            attacks |= kinds << (6 * (owner + victim));
        }
        [general, attacks]
    }
}

/// How far the count towards a draw by quiet moves has come, from 0 to 15.
#[inline(always)]
pub(crate) fn quiet_sixteenths(position: &Position) -> u32 {
    let limit = 2 * u32::from(position.rules().quiet_moves);
    (16 * u32::from(position.quiet_plies())).checked_div(limit).unwrap_or(0).min(15)
}

/// 21 bits about one side: the size of its army, the room of its Raja, the safe checks that it
/// faces, its leap right, whether it is the lone Raja, and what its Padatis could become.
#[inline(always)]
fn side_features(position: &Position, side: Side, own: &Attacks, enemy: &Attacks) -> u64 {
    let (rules, raja, occupied) = (position.rules(), position.raja(side), position.occupied());
    let reachable = if rules.is_lone(side) { own.by_kind[Kind::Raja.index()] } else { king_steps(raja) };
    let flights = (reachable & !position.army(side) & !enemy.once).size();
    let flights = if rules.is_lone(side) { flights.div_ceil(2) } else { flights };
    let faces_safe_check = |kind: Kind| {
        let origins = rules.attack_origins(!side, kind, raja, occupied) & enemy.by_kind[kind.index()];
        u64::from(origins.meets(!own.once & !position.army(!side)))
    };
    let mut globals = 1 << (position.army_size(side).clamp(1, 8) - 1) | 1 << (8 + flights.min(4));
    globals |= faces_safe_check(Kind::Ratha) << 13 | faces_safe_check(Kind::Ashva) << 14;
    globals |= u64::from(position.may_leap(side)) << 15 | u64::from(rules.is_lone(side)) << 16;
    if rules.promotion == Promotion::ByFile {
        for kind in [Kind::Ratha, Kind::Ashva, Kind::Gaja, Kind::Mantri] {
            globals |= u64::from(position.has_lost(side, kind)) << (16 + kind.index());
        }
    }
    globals
}

#[inline(always)]
pub(crate) fn output_bucket(position: &Position) -> usize {
    ((position.army_size(Side::White) + position.army_size(Side::Black)).saturating_sub(1) / 4)
        .min(OUTPUT_BUCKETS - 1)
}

/// Every input that is on, for training. Search updates them square by square instead.
#[cfg(any(test, feature = "torch"))]
pub(crate) fn active_inputs(
    position: &Position,
    threats: &Threats,
    view: View,
) -> impl Iterator<Item = usize> {
    let board = PieceStates::new(position, threats);
    let globals = board.globals(position, threats).into_iter().zip([PIECE_INPUTS, PIECE_INPUTS + 64]);
    let globals = globals.flat_map(|(bits, first)| Bitboard(bits).map(move |bit| first + bit.index()));
    position.occupied().map(move |square| board.input(position, view, square)).chain(globals)
}
