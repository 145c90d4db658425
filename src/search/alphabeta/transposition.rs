//! The transposition table, which search threads share without locks.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, anyhow};

use super::score::is_decisive;
use crate::game::Position;
use crate::random::scramble;
use crate::search::prefetch::prefetch;

/// The tt_entry score is at least, at most or exactly the true one.
pub(super) const LOWER: u8 = 1;
pub(super) const UPPER: u8 = 2;
pub(super) const EXACT: u8 = LOWER | UPPER;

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

    /// As the draw by count nears, the same board is worth less, so the count joins the key.
    #[inline(always)]
    pub fn key(position: &Position) -> u64 {
        position.hash() ^ scramble(u64::from(position.quiet_plies().saturating_sub(24) / 8))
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
