//! The transposition table, which search threads share without locks.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, anyhow};

use super::score::{MATE, is_decisive};
use crate::game::Position;
use crate::random::scramble;
use crate::search::prefetch::prefetch;

/// The tt_entry score is at least, at most or exactly the true one.
pub(super) const LOWER: u8 = 1;
pub(super) const UPPER: u8 = 2;
pub(super) const EXACT: u8 = LOWER | UPPER;

const EXACT_PLIES_TO_DRAW: u32 = 16;

/// What is known of one position.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    /// The code of the best move; 0 if there is none.
    pub best: u16,
    pub score: i16,
    /// The network's own score.
    pub raw_eval: i16,
    pub depth: u8,
    /// The bound in the low two bits, and above them the search that wrote it.
    pub flags: u8,
}

impl Entry {
    /// Whether the score lies beyond that one on the side where it is certain.
    pub fn is_bound_beyond(self, threshold: i32) -> bool {
        self.flags & if i32::from(self.score) >= threshold { LOWER } else { UPPER } != 0
    }

    /// Without its bound, if that is a mate which the draw by quiet moves may come before.
    #[inline(always)]
    pub fn valid_in(self, position: &Position) -> Self {
        let score = i32::from(self.score);
        let is_too_slow = is_decisive(score) && MATE - score.abs() > i32::from(position.plies_to_draw());
        Self { flags: if is_too_slow { self.flags & !EXACT } else { self.flags }, ..self }
    }

    /// With a decisive score counted from so many plies further down. The table counts from the
    /// position itself, and the search from its root.
    pub fn with_mate_distance(self, plies: i32) -> Self {
        let score = i32::from(self.score);
        if is_decisive(score) {
            Self { score: (score + score.signum() * plies) as i16, ..self }
        } else {
            self
        }
    }
}

pub(super) struct TranspositionTable {
    /// The key XOR the entry, then the entry: a pair torn by two threads fails the key check.
    slots: Vec<[AtomicU64; 2]>,
    age: u8,
}

impl TranspositionTable {
    pub fn new(megabytes: usize) -> Result<Self> {
        let slots = bytemuck::try_zeroed_vec((megabytes << 20) / size_of::<[AtomicU64; 2]>());
        Ok(Self {
            slots: slots.map_err(|()| anyhow!("there is no memory for a Hash of {megabytes} MiB"))?,
            age: 0,
        })
    }

    /// As the draw by quiet moves nears, the same board is worth less. So the count joins the key:
    /// in sixteenths of the rule's limit at first, and exactly once a search can reach the draw.
    #[inline(always)]
    pub fn key(position: &Position) -> u64 {
        let (quiet, left) = (u32::from(position.quiet_plies()), u32::from(position.plies_to_draw()));
        let bucket = match position.rules().quiet_moves {
            _ if left <= EXACT_PLIES_TO_DRAW => 16 + left,
            0 => 0,
            moves => (8 * quiet / u32::from(moves)).saturating_sub(2),
        };
        position.hash() ^ u64::from(bucket).wrapping_mul(scramble(0))
    }

    pub fn begin_search(&mut self) {
        self.age = self.age.wrapping_add(EXACT + 1);
    }

    #[inline(always)]
    fn slot(&self, key: u64) -> &[AtomicU64; 2] {
        &self.slots[((u128::from(key) * self.slots.len() as u128) >> 64) as usize]
    }

    /// Starts fetching a slot, which is seldom in the processor's cache.
    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        prefetch(self.slot(key));
    }

    #[inline(always)]
    pub fn probe(&self, key: u64) -> Option<Entry> {
        let [check, entry] = self.slot(key).each_ref().map(|word| word.load(Relaxed));
        (check ^ entry == key).then(|| bytemuck::cast(entry))
    }

    /// Keeps an entry, unless this search has left a much deeper one in its slot.
    #[inline(always)]
    pub fn store(&self, key: u64, mut entry: Entry) {
        let slot = self.slot(key);
        let old: Entry = bytemuck::cast(slot[1].load(Relaxed));
        if old.flags & !EXACT == self.age && entry.flags != EXACT && old.depth > entry.depth.saturating_add(3)
        {
            return;
        }
        entry.flags |= self.age;
        let entry: u64 = bytemuck::cast(entry);
        slot[0].store(key ^ entry, Relaxed);
        slot[1].store(entry, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::{EXACT, Entry, MATE, TranspositionTable};
    use crate::game::{Position, Rules};

    fn position(quiet_moves: u16, quiet_plies: u16) -> Position {
        let rules = Rules { quiet_moves, ..Rules::default() };
        Position::from_fen(rules, &format!("8/8/3kn3/8/8/3K4/8/R7 w - - {quiet_plies} 1")).unwrap()
    }

    #[test]
    fn the_key_follows_the_rules_own_limit_of_quiet_moves() {
        let same = |moves, one, other| {
            TranspositionTable::key(&position(moves, one)) == TranspositionTable::key(&position(moves, other))
        };
        assert!(same(70, 0, 20) && !same(70, 20, 60) && !same(70, 130, 131));
        assert!(!same(5, 0, 2) && !same(10, 18, 19));
        assert!(same(1000, 0, 300) && !same(1000, 1990, 1992));
        assert!(same(0, 0, 5000));
    }

    #[test]
    fn a_stored_mate_counts_only_if_it_comes_before_the_draw() {
        for score in [MATE - 21, 21 - MATE] {
            let entry = Entry { best: 0, score: score as i16, raw_eval: 0, depth: 30, flags: EXACT };
            assert_eq!(entry.valid_in(&position(70, 119)).flags, EXACT);
            assert_eq!(entry.valid_in(&position(70, 120)).flags, 0);
        }
    }
}
