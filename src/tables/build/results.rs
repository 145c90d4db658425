//! All results of one material, in memory.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Result, anyhow};
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::board::Board;
use crate::game::{Bitboard, Kind, Piece, Side, Square};
use crate::tables::ExactResult;
use crate::tables::entry::Word;
use crate::tables::file::{BLOCK_WORDS, TableFile};
use crate::tables::layout::{Layout, Placement, Slots, colour_reversal};
use crate::tables::probe::without_table;

pub(super) struct Results {
    pub layout: Layout,
    /// Atomic only so that threads may write different words.
    words: Box<[[AtomicU64; 2]]>,
}

impl Results {
    /// The words that `word_at` gives.
    fn from_fn(layout: Layout, word_at: impl Fn(&Layout, usize) -> Word + Sync) -> Result<Self> {
        let results = Self { words: zeros(layout.words())?, layout };
        let fill = |index| results.set(index, word_at(&results.layout, index));
        (0..results.words.len()).into_par_iter().for_each(fill);
        Ok(results)
    }

    /// With every legal position a draw so far.
    pub fn unsolved(layout: Layout) -> Result<Self> {
        Self::from_fn(layout, |layout, index| {
            let illegal = Board::new(layout, index).illegal();
            Word { won: illegal, lost: illegal }
        })
    }

    /// Those of a material that has no table, since baring ends the game.
    pub fn by_the_rules(layout: Layout) -> Result<Self> {
        Self::from_fn(layout, |layout, index| {
            let illegal = Board::new(layout, index).illegal();
            let mut word = Word { won: illegal, lost: illegal };
            for raja in Bitboard(!illegal) {
                match without_table(&layout.position(index, raja)).map(|entry| entry.result) {
                    Some(ExactResult::Win) => word.won |= raja.bit().0,
                    Some(ExactResult::Loss) => word.lost |= raja.bit().0,
                    _ => {}
                }
            }
            word
        })
    }

    pub fn read(file: &TableFile) -> Result<Self> {
        let results = Self { words: zeros(file.layout.words())?, layout: file.layout.clone() };
        (0..results.words.len().div_ceil(BLOCK_WORDS)).into_par_iter().try_for_each(|block| {
            (block * BLOCK_WORDS..)
                .zip(file.results(block)?)
                .for_each(|(index, word)| results.set(index, word));
            anyhow::Ok(())
        })?;
        Ok(results)
    }

    /// The same ending with the colours swapped, which `layout` is for.
    pub fn swapped(&self, layout: Layout) -> Result<Self> {
        let (own, reversal) = (&self.layout, colour_reversal(&layout.rules));
        let reversed = |square: Square| Square::wrapping(square.index() ^ reversal);
        // The Rajas change places: the one that had a slot now picks the bit.
        let swapped = |&Piece { side, kind }: &Piece| {
            Some(Piece { side: if kind == Kind::Raja { side } else { !side }, kind })
        };
        let slots = own.slots_among(&layout.pieces.iter().map(swapped).collect::<Slots<_>>());
        Self::from_fn(layout, |layout, index| {
            let ((mover, placement), illegal) =
                (layout.placement(index), Board::new(layout, index).illegal());
            let squares = slots.iter().map(|&slot| reversed(layout.square(placement, slot)));
            let others = squares.fold(0, |others, square| others << 6 | square.index() as Placement);
            let white_raja = reversed(layout.square(placement, layout.padatis));
            let mut word = Word { won: illegal, lost: illegal };
            for raja in Bitboard(!illegal) {
                let (found, symmetry) = own.locate(!mover, own.moved(others, own.padatis, reversed(raja)));
                let (found, bit) = (self.get(found), symmetry.square(white_raja).index());
                word.won |= (found.won >> bit & 1) << raja.index();
                word.lost |= (found.lost >> bit & 1) << raja.index();
            }
            word
        })
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Word {
        let [won, lost] = &self.words[index];
        Word { won: won.load(Relaxed), lost: lost.load(Relaxed) }
    }

    #[inline(always)]
    pub fn set(&self, index: usize, word: Word) {
        let [won, lost] = &self.words[index];
        won.store(word.won, Relaxed);
        lost.store(word.lost, Relaxed);
    }

    /// The word of any placement, with its bits where they are on that board.
    #[inline(always)]
    pub fn at(&self, mover: Side, placement: Placement) -> Word {
        let (index, symmetry) = self.layout.locate(mover, placement);
        let word = self.get(index);
        if symmetry == Default::default() {
            return word;
        }
        Word { won: symmetry.undone(word.won), lost: symmetry.undone(word.lost) }
    }
}

/// Memory that the system supplies only as it is written to.
pub(super) fn zeros<T: bytemuck::Zeroable>(count: usize) -> Result<Box<[T]>> {
    bytemuck::try_zeroed_slice_box(count)
        .map_err(|()| anyhow!("there is no memory for {} MB more", count * size_of::<T>() / 1_000_000))
}
