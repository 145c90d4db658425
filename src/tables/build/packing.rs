//! Turning a solution into a file's blocks and its summary.

use std::cmp::Reverse;

use anyhow::Result;
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::retrograde::Solution;
use crate::game::{Bitboard, Square};
use crate::tables::file::{BLOCK_WORDS, PackedBlock};
use crate::tables::{LongestWin, Shares, Summary};

/// A word and a bit.
type Place = (usize, Square);

#[derive(Clone, Copy, Default)]
struct Counts {
    /// By mover: the legal, the won and the lost positions.
    positions: [[u64; 3]; 2],
    /// By winner: the greatest distance, and the first position that has it.
    longest: [Option<(u16, Reverse<Place>)>; 2],
}

impl Counts {
    fn plus(mut self, other: Self) -> Self {
        let pairs = self.positions.as_flattened_mut().iter_mut().zip(other.positions.as_flattened());
        pairs.for_each(|(sum, count)| *sum += count);
        Self { longest: [0, 1].map(|side| self.longest[side].max(other.longest[side])), ..self }
    }
}

pub(super) fn pack(solution: &Solution) -> Result<(Summary, Vec<PackedBlock>)> {
    let layout = &solution.results.layout;
    let blocks =
        (0..layout.words().div_ceil(BLOCK_WORDS)).into_par_iter().map(|block| pack_block(solution, block));
    let (counts, blocks): (Vec<_>, Vec<_>) = blocks.collect::<Result<Vec<_>>>()?.into_iter().unzip();
    let Counts { positions, longest } = counts.into_iter().fold(Counts::default(), Counts::plus);
    let shares = |[legal, won, lost]: [u64; 3]| {
        let [win, draw, loss] = [won, legal - won - lost, lost].map(|count| count as f64 / legal as f64);
        Shares { win, draw, loss }
    };
    let win = |(plies, Reverse((word, bit)))| LongestWin { plies, fen: layout.position(word, bit).fen() };
    let (to_move, longest) = (positions.map(shares), longest.map(|found| found.map(win)));
    Ok((Summary { material: layout.material, to_move, longest }, blocks))
}

fn pack_block(solution: &Solution, block: usize) -> Result<(Counts, PackedBlock)> {
    let layout = &solution.results.layout;
    let (mut counts, mut words, mut distances) = (Counts::default(), Vec::new(), Vec::new());
    for index in block * BLOCK_WORDS..layout.words().min((block + 1) * BLOCK_WORDS) {
        let (word, (mover, _), first) =
            (solution.results.get(index), layout.placement(index), distances.len());
        // A word with a twin stands for half as many positions.
        let weight = if layout.twin(index).is_some() { 1 } else { 2 };
        let (won, lost) = (word.won & !word.lost, word.lost & !word.won);
        for (count, bits) in counts.positions[mover.index()].iter_mut().zip([word.legal(), won, lost]) {
            *count += weight * u64::from(bits.count_ones());
        }
        distances.extend(Bitboard(word.decisive()).map(|bit| solution.distance(index, bit)));
        for (bit, &distance) in Bitboard(word.decisive()).zip(&distances[first..]) {
            let longest = &mut counts.longest[mover.index() ^ usize::from(Bitboard(lost).has(bit))];
            if longest.is_none_or(|(plies, _)| distance > plies) {
                *longest = Some((distance, Reverse((index, bit))));
            }
        }
        words.push(word);
    }
    Ok((counts, PackedBlock::new(&words, &distances)?))
}
