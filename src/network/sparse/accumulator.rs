//! The NNUE's accumulators: the first layer's sums, in strips of units that are narrow enough to
//! stay in registers during an update. They are integers, so that adding a row and later
//! subtracting it leaves no error behind.
//!
//! Whatever is not inlined into a kernel is compiled without that kernel's instructions.

use std::ops::Range;

use super::counts::{COUNTS, SIDE_COUNTS, differing};
use super::inputs::{INPUTS, PIECE_INPUTS, PieceStates};
use super::lanes::{I16s, LANES};
use crate::game::{Bitboard, Position, Square, Threats};
use crate::network::view::View;

/// The first layer's 1.0 as an integer. Its sums stay within 16 bits up to ±32.
pub(crate) const UNIT: i16 = 1024;

/// A strip's part of a row, or of the sums.
pub(super) type Row<const BLOCKS: usize> = [I16s; BLOCKS];

/// Some columns of a row as integers, with zeros where they do not fill the strip.
pub(super) fn quantised<const BLOCKS: usize>(weights: &[f32]) -> Row<BLOCKS> {
    let mut row = [I16s([0; LANES]); BLOCKS];
    for (block, weights) in row.iter_mut().zip(weights.as_chunks().0) {
        block.0 = weights.map(|weight: f32| (weight * f32::from(UNIT) + 0.5_f32.copysign(weight)) as i16);
    }
    row
}

/// The weights of some of the units.
pub(super) struct Strip<const BLOCKS: usize> {
    /// A row for each input, and a row of zeros for an empty square.
    rows: Vec<Row<BLOCKS>>,
    bias: Row<BLOCKS>,
}

impl<const BLOCKS: usize> Strip<BLOCKS> {
    pub fn new(weights: &[f32], bias: &[f32], columns: Range<usize>) -> Self {
        let rows = weights.chunks(bias.len()).map(|row| quantised(&row[columns.clone()]));
        Self { rows: rows.chain([quantised(&[])]).collect(), bias: quantised(&bias[columns]) }
    }
}

/// The active features of a position.
pub(super) struct Features<'a> {
    position: &'a Position,
    view: View,
    board: PieceStates,
    planes: [Bitboard; 6],
    globals: [u64; 2],
}

impl<'a> Features<'a> {
    #[inline(always)]
    pub fn new(position: &'a Position, threats: &Threats, view: View) -> Self {
        let board = PieceStates::new(position, threats);
        Self {
            position,
            view,
            planes: board.planes(position),
            globals: board.globals(position, threats),
            board,
        }
    }
}

/// A strip's sums for the last position seen in one view. A search visits similar positions in
/// turn, so the next one needs only a few rows exchanged.
#[derive(Clone)]
pub(super) struct Accumulator<const BLOCKS: usize> {
    pub sums: Row<BLOCKS>,
    planes: [Bitboard; 6],
    inputs: [u16; 64],
    globals: [u64; 2],
    counts: [[u8; SIDE_COUNTS]; 2],
}

impl<const BLOCKS: usize> Accumulator<BLOCKS> {
    /// The sums of an empty board.
    pub fn new(strip: &Strip<BLOCKS>) -> Self {
        Self {
            sums: strip.bias,
            planes: [Bitboard::EMPTY; 6],
            inputs: [INPUTS as u16; 64],
            globals: [0; 2],
            counts: [[0; SIDE_COUNTS]; 2],
        }
    }

    #[inline(always)]
    pub fn update(&mut self, strip: &Strip<BLOCKS>, features: &Features<'_>) {
        let (mut sums, rows) = (self.sums, &strip.rows[..=INPUTS]);
        let changed =
            features.planes.iter().zip(&self.planes).fold(0, |changed, (new, old)| changed | (new.0 ^ old.0));
        for square in Bitboard(changed) {
            let input = features.board.input(features.position, features.view, square);
            let old = std::mem::replace(&mut self.inputs[square.index()], input as u16);
            exchange(&mut sums, &rows[usize::from(old)], &rows[input]);
        }
        for (word, (new, old)) in features.globals.into_iter().zip(self.globals).enumerate() {
            let (mut gone, mut come) = (Bitboard(old & !new), Bitboard(new & !old));
            let next = |bits: &mut Bitboard| {
                bits.next().map_or(INPUTS, |bit| PIECE_INPUTS + word * 64 + bit.index())
            };
            while !(gone | come).is_empty() {
                exchange(&mut sums, &rows[next(&mut gone)], &rows[next(&mut come)]);
            }
        }
        (self.sums, self.planes, self.globals) = (sums, features.planes, features.globals);
    }

    #[inline(always)]
    pub fn update_counts(&mut self, rows: &[Row<BLOCKS>], counts: &[[u8; SIDE_COUNTS]; 2]) {
        let (mut sums, rows) = (self.sums, &rows[..COUNTS]);
        for (side, (new, old)) in counts.iter().zip(&self.counts).enumerate() {
            let mut changes = [0; SIDE_COUNTS];
            for (change, (&new, &old)) in changes.iter_mut().zip(new.iter().zip(old)) {
                *change = i16::from(new) - i16::from(old);
            }
            for place in differing(new, old).map(Square::index) {
                for (sums, row) in sums.iter_mut().zip(&rows[side * SIDE_COUNTS + place]) {
                    sums.add_times(row, changes[place]);
                }
            }
        }
        (self.sums, self.counts) = (sums, *counts);
    }
}

#[inline(always)]
fn exchange<const BLOCKS: usize>(sums: &mut Row<BLOCKS>, old: &Row<BLOCKS>, new: &Row<BLOCKS>) {
    for (sums, (old, new)) in sums.iter_mut().zip(old.iter().zip(new)) {
        sums.replace(old, new);
    }
}
