//! The input set `threats-and-counts`: pieces by square and by whether they are attacked and
//! defended, features of the whole position, and the sizes of sets of squares.

mod counts;

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u16x32};

use crate::game::{Attacks, Bitboard, Kind, NO_KIND, Position, Promotion, Side, Threats, king_steps};
use crate::network::sparse::features::{
    EMPTY_SQUARE_ROW, FIRST_PIECE_ROW, Features, InputSet, InputSizes, quiet_sixteenths,
};
use crate::network::sparse::lanes::{by_kind, meeting, where_set, widened};
use crate::network::view::View;

pub(super) struct ThreatsAndCounts;

impl InputSet for ThreatsAndCounts {
    const SIZES: InputSizes = InputSizes { piece_states: 4, globals: 128, counts: 2 * counts::SIDE_COUNTS };

    #[inline(always)]
    fn write<S: Simd>(simd: S, position: &Position, threats: &Threats, view: View, features: &mut Features) {
        features.pieces = PieceStates::new(position, threats).rows(simd, position, view);
        features.globals = globals(simd, position, threats);
    }

    #[inline(always)]
    fn write_counts<S: Simd>(
        simd: S,
        position: &Position,
        threats: &Threats,
        [mover, opponent]: &mut [[u8; 64]; 2],
    ) {
        counts::side_counts(simd, position, position.mover(), [&threats.mover, &threats.opponent], mover);
        counts::side_counts(simd, position, !position.mover(), [&threats.opponent, &threats.mover], opponent);
    }
}

/// Who owns each piece, and whether it is attacked and defended.
struct PieceStates {
    own: Bitboard,
    attacked: Bitboard,
    defended: Bitboard,
}

impl PieceStates {
    #[inline(always)]
    fn new(position: &Position, threats: &Threats) -> Self {
        let (own, other) = (position.army(position.mover()), position.army(!position.mover()));
        Self {
            own,
            attacked: own & threats.opponent.once | other & threats.mover.once,
            defended: own & threats.mover.once | other & threats.opponent.once,
        }
    }

    #[inline(always)]
    fn rows<S: Simd>(&self, simd: S, position: &Position, view: View) -> [u16; 64] {
        let (board, mut inputs) = (position.kind_indices(), [0; 64]);
        for first in [0, 32] {
            let kinds = widened(u8x32::from_slice(simd, &board[first..first + 32]));
            let squares = u16x32::from_fn(simd, |lane| (first + lane) as u16);
            let mut input = (kinds * 64 + view.places(squares)) * 4 + FIRST_PIECE_ROW as u16;
            for (set, step) in [(!self.own, 6 * 64 * 4), (self.attacked, 2), (self.defended, 1)] {
                input += where_set::<S, u16x32<S>>(simd, set.0 >> first, step);
            }
            let input =
                kinds.simd_eq(u16::from(NO_KIND)).select(u16x32::splat(simd, EMPTY_SQUARE_ROW as u16), input);
            input.store_slice(&mut inputs[first..first + 32]);
        }
        inputs
    }
}

/// The global features, which belong to no square: one to a bit.
#[inline(always)]
fn globals<S: Simd>(simd: S, position: &Position, threats: &Threats) -> [u64; 2] {
    let mover = position.mover();
    let mut general = 1 << quiet_sixteenths(position);
    general |= position.roll().map_or(0, |kind| 1 << (16 + kind.index()));
    general |= side_features(position, mover, &threats.mover, &threats.opponent) << 22;
    general |= side_features(position, !mover, &threats.opponent, &threats.mover) << 43;

    // Owner × kind attacked (no Padati) × kind of attacker.
    let mut attacks = 0;
    for (owner, (side, enemy)) in
        [(mover, &threats.opponent), (!mover, &threats.mover)].into_iter().enumerate()
    {
        let reach = by_kind(simd, enemy);
        for (victim, &kind) in Kind::ALL[1..].iter().enumerate() {
            attacks |= (meeting(reach, position.pieces(side, kind)) & 63) << (6 * (5 * owner + victim));
        }
    }
    [general, attacks]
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
