//! Positions and moves as arrays of fixed shape, for networks of your own.
//!
//! Both show the board from the mover's side, as our residual networks see it. `docs/python.md`
//! lists the planes and describes the move space. Neither will change.

use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};

use super::view::Orientation;
use super::{Evaluation, Query, Wdl, softmax};
use crate::game::{Bitboard, Kind, Move, Position, Promotion, Square, Threats};

/// The pieces of both sides, three maps of attacks, and ones that mark the board's edge.
pub(super) const BOARD_PLANES: usize = 16;
/// Inputs that belong to no square.
pub(super) const GLOBAL_INPUTS: usize = 20;

/// The 8 × 8 planes of a position. An input that belongs to no square fills a plane.
pub const PLANES: usize = BOARD_PLANES + GLOBAL_INPUTS;
/// The size of the move space.
pub const MOVES: usize = 1573;

/// For each origin and target, their place in the move space.
static INDICES: LazyLock<[[u16; 64]; 64]> = LazyLock::new(|| {
    let mut indices = [[0; 64]; 64];
    for (listed, index) in moves().zip(0..) {
        indices[listed.from().index()][listed.to().index()] = index;
    }
    indices
});

/// The move space: the pass, and then by origin and target every move that a piece has under any
/// rules. The rules decide what a Padati becomes, so a promotion has no entry of its own.
pub fn moves() -> impl Iterator<Item = Move> {
    let pairs = Square::all().flat_map(|from| Square::all().map(move |to| Move::new(from, to)));
    let is_possible = |listed: &Move| {
        let (from, to) = (listed.from(), listed.to());
        let (files, ranks) = (from.file().abs_diff(to.file()), from.rank().abs_diff(to.rank()));
        from != to && (files.min(ranks) == 0 || files.max(ranks) <= 2)
    };
    std::iter::once(Move::PASS).chain(pairs.filter(is_possible))
}

/// The place of a position's legal move in the move space.
pub fn move_index(position: &Position, legal: Move) -> usize {
    let view = Orientation::of(position.rules()).view(position);
    INDICES[view.place(legal.from())][view.place(legal.to())].into()
}

/// Writes the planes of those positions into an array of zeros, by position, plane, rank and file.
pub fn write_planes<'a>(positions: impl IntoIterator<Item = &'a Position>, zeros: &mut [f32]) {
    for (position, planes) in
        positions.into_iter().zip(zeros.as_chunks_mut::<64>().0.chunks_exact_mut(PLANES))
    {
        let view = Orientation::of(position.rules()).view(position);
        let (board_planes, global_planes) = planes.split_at_mut(BOARD_PLANES);
        for (plane, squares) in board_planes.iter_mut().zip(plane_bitboards(position)) {
            squares.for_each(|square| plane[view.place(square)] = 1.0);
        }
        let inputs = global_planes.iter_mut().zip(global_inputs(position));
        inputs.filter(|(_, input)| *input != 0.0).for_each(|(plane, input)| plane.fill(input));
    }
}

/// Reads a network's outputs for one query. `value` is the mover's expected result from −1 to 1, or its
/// chances of a win, a draw and a loss. `logits` covers the move space, and only legal moves count.
pub fn evaluation((position, moves): Query<'_>, value: &[f32], logits: &[f32]) -> Result<Evaluation> {
    let wdl = match *value {
        [value] if value.abs() <= 1.0 => Wdl::from_value(value, 0.0),
        [value] => bail!("the evaluator's value for {} must be from -1 to 1, not {value}", position.fen()),
        [win, draw, loss] => Wdl { win, draw, loss },
        _ => bail!("a value is one number or three, not {}", value.len()),
    };
    ensure!(logits.len() == MOVES, "a policy has {MOVES} logits, not {}", logits.len());
    // Without an early exit, the loop vectorises.
    let are_numbers = logits.iter().fold(true, |all, &logit| all & (logit < f32::INFINITY));
    ensure!(are_numbers, "the evaluator's logits for {} include NaN or +inf", position.fen());
    let mut priors: Vec<f32> = moves.iter().map(|&legal| logits[move_index(position, legal)]).collect();
    ensure!(
        moves.is_empty() || priors.iter().any(|logit| logit.is_finite()),
        "the evaluator's logits for {} are -inf for every legal move",
        position.fen()
    );
    softmax(&mut priors);
    Ok(Evaluation { wdl, priors })
}

pub(super) fn plane_bitboards(position: &Position) -> impl Iterator<Item = Bitboard> {
    let (mover, threats) = (position.mover(), Threats::of(position));
    let pieces =
        [mover, !mover].into_iter().flat_map(|side| Kind::ALL.map(|kind| position.pieces(side, kind)));
    pieces.chain([threats.mover.once, threats.mover.twice, threats.opponent.once, Bitboard::FULL])
}

pub(super) fn global_inputs(position: &Position) -> [f32; GLOBAL_INPUTS] {
    let (mover, rules) = (position.mover(), position.rules());
    let of_side = |side| {
        let promotable = |kind| rules.promotion == Promotion::ByFile && position.has_lost(side, kind);
        let [ratha, ashva, gaja, mantri] =
            [Kind::Ratha, Kind::Ashva, Kind::Gaja, Kind::Mantri].map(promotable);
        [position.may_leap(side), rules.is_lone(side), ratha, ashva, gaja, mantri]
    };
    let flags = [Kind::ALL.map(|kind| position.roll() == Some(kind)), of_side(mover), of_side(!mover)];
    let mut inputs = [0.0; GLOBAL_INPUTS];
    inputs[0] = position.in_check().into();
    inputs[1..].iter_mut().zip(flags.as_flattened()).for_each(|(input, &flag)| *input = flag.into());
    inputs[GLOBAL_INPUTS - 1] = match rules.quiet_moves {
        0 => 0.0,
        moves => (f32::from(position.quiet_plies()) / f32::from(2 * moves)).min(1.0),
    };
    inputs
}
