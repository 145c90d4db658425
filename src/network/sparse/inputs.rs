//! What the sparse network sees of a position. Every input follows from the rules alone.

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u16x32};

use super::counts::COUNTS;
use super::lanes::{by_kind, meeting, where_set, widened};
use crate::game::{Attacks, Bitboard, Kind, NO_KIND, Position, Promotion, Side, Threats, king_steps};
use crate::network::view::View;

/// Owner (mover first) × kind × square × attacked or not × defended or not.
pub(crate) const PIECE_INPUTS: usize = 2 * 6 * 64 * 4;
/// The piece inputs, then the bits of [`PieceStates::globals`].
pub(crate) const INPUTS: usize = PIECE_INPUTS + 64 * GLOBAL_WORDS;
pub(super) const GLOBAL_WORDS: usize = 2;
/// The input of an empty square, which has no weights.
pub(super) const NO_PIECE: usize = INPUTS + COUNTS;
/// The value has its own output rows for each of these buckets, by the number of pieces.
pub(crate) const OUTPUT_BUCKETS: usize = 8;

/// Who owns each piece, and whether it is attacked and defended.
pub(super) struct PieceStates {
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

    /// The input of each square, or [`NO_PIECE`].
    #[inline(always)]
    pub fn inputs<S: Simd>(&self, simd: S, position: &Position, view: View) -> [u16; 64] {
        let (board, mut inputs) = (position.kind_indices(), [0; 64]);
        for first in [0, 32] {
            let kinds = widened(u8x32::from_slice(simd, &board[first..first + 32]));
            let squares = u16x32::from_fn(simd, |lane| (first + lane) as u16);
            let mut input = (kinds * 64 + view.places(squares)) * 4;
            for (set, step) in [(!self.own, 6 * 64 * 4), (self.attacked, 2), (self.defended, 1)] {
                input += where_set::<S, u16x32<S>>(simd, set.0 >> first, step);
            }
            let input = kinds.simd_eq(u16::from(NO_KIND)).select(u16x32::splat(simd, NO_PIECE as u16), input);
            input.store_slice(&mut inputs[first..first + 32]);
        }
        inputs
    }

    /// The global features, which belong to no square: one to a bit.
    #[inline(always)]
    pub fn globals<S: Simd>(&self, simd: S, position: &Position, threats: &Threats) -> [u64; GLOBAL_WORDS] {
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
    let states = PieceStates::new(position, threats);
    let (pieces, globals) = fearless_simd::dispatch!(fearless_simd::Level::new(), simd => {
        (states.inputs(simd, position, view), states.globals(simd, position, threats))
    });
    let globals = globals.into_iter().zip([PIECE_INPUTS, PIECE_INPUTS + 64]);
    let globals = globals.flat_map(|(bits, first)| Bitboard(bits).map(move |bit| first + bit.index()));
    position.occupied().map(move |square| usize::from(pieces[square.index()])).chain(globals)
}
