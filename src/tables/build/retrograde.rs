//! Retrograde analysis: first the positions that end the game, then those one ply further, and so on.
//!
//! A Padati never moves back, so the positions are solved in stages, with the most advanced first.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, Ordering::Relaxed};

use anyhow::Result;
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use super::board::Board;
use super::exits::Exits;
use super::results::{Results, zeros};
use crate::game::{Bitboard, Goal, Square, Stalemate};
use crate::tables::entry::Word;
use crate::tables::file::BLOCK_WORDS;
use crate::tables::layout::{Layout, ranks_advanced};

/// The memory that solving takes for each word, if every position is decisive.
pub(super) const BYTES_PER_WORD: usize = size_of::<Word>() + size_of::<u64>() + 1 + 64;

pub(super) struct Solution {
    pub results: Results,
    /// The low and the high bytes. Most tables never touch the second.
    distances: [Box<[[AtomicU8; 64]]>; 2],
    has_high_bytes: AtomicBool,
}

impl Solution {
    pub fn distance(&self, word: usize, bit: Square) -> u16 {
        let byte = |which: usize| self.distances[which][word][bit.index()].load(Relaxed);
        u16::from_le_bytes([byte(0), if self.has_high_bytes.load(Relaxed) { byte(1) } else { 0 }])
    }
}

struct Solver<'a> {
    solution: Solution,
    exits: &'a Exits,
    /// The positions that cannot be lost, since a capture or Padati move holds, or they are stalemates.
    safe: Box<[AtomicU64]>,
    /// The words of which a successor was decided in the last ply.
    is_due: Box<[AtomicBool]>,
}

/// `None` if it was stopped. `progress` gets the share of the stages that is done.
pub(super) fn solve(
    layout: Layout,
    exits: &Exits,
    stop: &AtomicBool,
    progress: &mut dyn FnMut(f64),
) -> Result<Option<Solution>> {
    let (words, stages) = (layout.words(), stages(&layout));
    let last_ply = if layout.rules.quiet_moves == 0 { u16::MAX } else { 2 * layout.rules.quiet_moves };
    let solution = Solution {
        results: Results::unsolved(layout)?,
        distances: [zeros(words)?, zeros(words)?],
        has_high_bytes: false.into(),
    };
    let solver = Solver { solution, exits, safe: zeros(words)?, is_due: zeros(words)? };
    for (number, stage) in stages.iter().enumerate() {
        for ply in 0..=last_ply {
            if stop.load(Relaxed) {
                return Ok(None);
            }
            // The first plies take most of the time.
            progress((number as f64 + f64::from(ply) / (f64::from(ply) + 20.0)) / stages.len() as f64);
            if !solver.decide(stage, ply) && ply > 0 {
                break;
            }
        }
    }
    Ok(Some(solver.solution))
}

/// The words in ranges, by how far their Padatis have advanced in all.
fn stages(layout: &Layout) -> Vec<Vec<Range<usize>>> {
    let (mut stages, length) =
        (vec![Vec::new(); 7 * layout.padatis + 1], layout.run_length().min(BLOCK_WORDS));
    for first in (0..layout.words()).step_by(length) {
        let (_, placement) = layout.placement(first);
        let padatis = || (0..layout.padatis).map(|slot| (slot, layout.square(placement, slot)));
        if padatis().all(|(slot, square)| layout.may_stand(slot, square)) {
            let to_go = padatis().map(|(slot, square)| 7 - ranks_advanced(layout.pieces[slot].side, square));
            stages[to_go.sum::<usize>()].push(first..first + length);
        }
    }
    stages.retain(|stage| !stage.is_empty());
    stages
}

impl Solver<'_> {
    /// Finds the positions at that distance, and says whether there were any. They are written only
    /// once all are found, so that none is built on another.
    fn decide(&self, stage: &[Range<usize>], ply: u16) -> bool {
        let in_range = |range: &Range<usize>| -> Vec<(usize, Word)> {
            let due = range.clone().filter(|&word| ply < 2 || self.is_due[word].load(Relaxed));
            let decided = due.map(|word| (word, self.newly_decided(word, ply)));
            decided.filter(|(_, new)| new.decisive() != 0).collect()
        };
        let found: Vec<_> = stage.par_iter().map(in_range).filter(|found| !found.is_empty()).collect();
        self.solution.has_high_bytes.fetch_or(ply > 255 && !found.is_empty(), Relaxed);
        found.par_iter().for_each(|found| found.iter().for_each(|&(word, new)| self.record(word, new, ply)));
        !found.is_empty()
    }

    #[inline(always)]
    fn newly_decided(&self, word: usize, ply: u16) -> Word {
        self.is_due[word].store(false, Relaxed);
        let results = &self.solution.results;
        let open = !(results.get(word).won | results.get(word).lost);
        if open == 0 {
            return Word::default();
        }
        let board = Board::new(&results.layout, word);
        let quiet = board.quiet_choices(results);
        let (won, lost) = match ply {
            0 if open & !quiet.legal == 0 => (0, 0),
            0 => {
                let stuck = !(quiet.legal | board.resetting_choices(results, self.exits).legal);
                let rules = &results.layout.rules;
                let mated = if rules.goal == Goal::Checkmate { stuck & board.checks(board.mover) } else { 0 };
                match rules.stalemate {
                    Stalemate::Loss => (0, stuck),
                    Stalemate::Win => (stuck & !mated, mated),
                    Stalemate::Draw => (0, mated),
                }
            }
            1 => {
                let resetting = board.resetting_choices(results, self.exits);
                let safe = resetting.holding | !(quiet.legal | resetting.legal);
                self.safe[word].store(safe, Relaxed);
                (quiet.winning | resetting.winning, !(quiet.holding | safe))
            }
            _ => (quiet.winning, !(quiet.holding | self.safe[word].load(Relaxed))),
        };
        Word { won: won & open, lost: lost & open }
    }

    #[inline(always)]
    fn record(&self, word: usize, new: Word, ply: u16) {
        let Solution { results, distances, .. } = &self.solution;
        let old = results.get(word);
        results.set(word, Word { won: old.won | new.won, lost: old.lost | new.lost });
        for (bytes, byte) in distances.iter().zip(ply.to_le_bytes()).filter(|&(_, byte)| byte > 0) {
            Bitboard(new.decisive()).for_each(|bit| bytes[word][bit.index()].store(byte, Relaxed));
        }
        if ply > 0 {
            Board::new(&results.layout, word)
                .for_each_predecessor(|earlier| self.is_due[earlier].store(true, Relaxed));
        }
    }
}
