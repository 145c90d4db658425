//! The transposition table (TT). Search threads share a large one without locks. Each also has a
//! small one for the nodes near the leaves, which are most nodes and would miss the processor's cache.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result};
use memmap2::MmapMut;

use super::score::{is_decisive, known_plies};
use super::static_eval::RawEval;
use crate::game::{Move, Position};
use crate::search::prefetch::prefetch;
use crate::support::random::scramble;

const EXACT_PLIES_TO_DRAW: u32 = 16;
const WAS_PV: u8 = 4;
/// The bits above this count searches.
const AGE_UNIT: u8 = 8;
/// The priority of keeping a position's own entry: less than any other's.
const OWN_ENTRY: i32 = -1000;

/// Whether the true score is at least, at most or exactly the stored one.
#[derive(Clone, Copy)]
pub(super) enum Bound {
    Lower = 1,
    Upper = 2,
    Exact = 3,
}

impl Bound {
    #[inline(always)]
    pub fn of(score: i32, alpha: i32, beta: i32) -> Self {
        match score {
            _ if score >= beta => Self::Lower,
            _ if score <= alpha => Self::Upper,
            _ => Self::Exact,
        }
    }
}

/// What is known of one position.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    /// The code of the best move; 0 if there is none.
    pub best: u16,
    pub score: i16,
    pub raw_eval: RawEval,
    pub depth: u8,
    /// The bound, [`WAS_PV`], and the age.
    flags: u8,
}

impl Entry {
    #[inline(always)]
    pub fn new(best: Move, score: i32, raw_eval: RawEval, depth: i32, bound: Bound, was_pv: bool) -> Self {
        let flags = bound as u8 | if was_pv { WAS_PV } else { 0 };
        Self { best: best.code(), score: score as i16, raw_eval, depth: depth.clamp(0, 255) as u8, flags }
    }

    /// Whether the score is at or above a threshold as a lower bound, or below it as an upper bound.
    #[inline(always)]
    pub fn is_bound_beyond(self, threshold: i32) -> bool {
        self.flags & if i32::from(self.score) >= threshold { Bound::Lower } else { Bound::Upper } as u8 != 0
    }

    pub fn is_lower_bound(self) -> bool {
        self.flags & Bound::Lower as u8 != 0
    }

    pub fn was_pv(self) -> bool {
        self.flags & WAS_PV != 0
    }

    /// Without its bound, if that is a mate which the draw by quiet moves may come before.
    #[inline(always)]
    fn valid_in(self, position: &Position) -> Self {
        let score = i32::from(self.score);
        let is_too_slow = is_decisive(score) && known_plies(score) > i32::from(position.plies_to_draw());
        Self { flags: if is_too_slow { self.flags & !(Bound::Exact as u8) } else { self.flags }, ..self }
    }

    /// With a mate so many plies sooner. The table counts from the position itself, and the search
    /// from its root.
    #[inline(always)]
    fn with_mate_sooner_by(self, plies: i32) -> Self {
        let score = i32::from(self.score);
        Self { score: (score + if is_decisive(score) { score.signum() * plies } else { 0 }) as i16, ..self }
    }
}

/// As the draw by quiet moves nears, the same board is worth less. So the count joins the key:
/// in sixteenths of the rule's limit at first, and exactly once a search can reach the draw.
#[inline(always)]
pub(super) fn key(position: &Position) -> u64 {
    let (quiet, left) = (u32::from(position.quiet_plies()), u32::from(position.plies_to_draw()));
    let bucket = match position.rules().quiet_moves {
        _ if left <= EXACT_PLIES_TO_DRAW => 16 + left,
        0 => 0,
        moves => (8 * quiet / u32::from(moves)).saturating_sub(2),
    };
    position.hash() ^ u64::from(bucket).wrapping_mul(scramble(0))
}

/// Each slot is the key XOR the entry, then the entry, so that a pair torn by two threads fails the
/// key check. Four fill a cache line.
type Bucket<const SLOTS: usize> = [[AtomicU64; 2]; SLOTS];

pub(super) struct TranspositionTable<const SLOTS: usize = 4> {
    /// Owns the memory that `buckets` points into.
    memory: MmapMut,
    buckets: *const [Bucket<SLOTS>],
    age: u8,
}

// SAFETY: the pointer is to memory that the table owns, which is shared only as atomics.
unsafe impl<const SLOTS: usize> Send for TranspositionTable<SLOTS> {}
// SAFETY: as above.
unsafe impl<const SLOTS: usize> Sync for TranspositionTable<SLOTS> {}

impl<const SLOTS: usize> TranspositionTable<SLOTS> {
    /// An empty table, whose pages the system supplies as a search touches them.
    pub fn new(megabytes: usize) -> Result<Self> {
        let mut memory = MmapMut::map_anon(megabytes << 20)
            .with_context(|| format!("there is no memory for a Hash of {megabytes} MiB"))?;
        let buckets = std::ptr::slice_from_raw_parts(
            memory.as_mut_ptr().cast::<Bucket<SLOTS>>().cast_const(),
            memory.len() / size_of::<Bucket<SLOTS>>(),
        );
        Ok(Self { memory, buckets, age: 0 })
    }

    /// Empties the table, and takes all of its pages now. They can then be huge pages, which are
    /// much faster to probe but too slow to take during a short search.
    pub fn clear(&mut self) {
        // Where they are refused, small pages do the same job.
        #[cfg(target_os = "linux")]
        let _ = self.memory.advise(memmap2::Advice::HugePage);
        self.memory.fill(0);
        self.age = 0;
    }

    pub fn begin_search(&mut self) {
        self.age = self.age.wrapping_add(AGE_UNIT);
    }

    /// The hash alone chooses the bucket, so that it can be fetched before the move is made.
    #[inline(always)]
    fn bucket(&self, hash: u64) -> &Bucket<SLOTS> {
        // SAFETY: the mapping is aligned to a page, lives as long as the table, and any bits are atomics.
        let buckets = unsafe { &*self.buckets };
        &buckets[((u128::from(hash) * buckets.len() as u128) >> 64) as usize]
    }

    /// Starts fetching a position's bucket, which is seldom in the processor's cache.
    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(self.bucket(hash));
    }

    #[inline(always)]
    pub fn probe(&self, position: &Position, key: u64, ply: usize) -> Option<Entry> {
        let mut found = 0;
        for [check, entry] in self.bucket(position.hash()) {
            let entry = entry.load(Relaxed);
            found = if check.load(Relaxed) ^ entry == key { entry } else { found };
        }
        (found != 0)
            .then(|| bytemuck::cast::<_, Entry>(found).valid_in(position).with_mate_sooner_by(-(ply as i32)))
    }

    /// Replaces the position's own entry, unless this search has left a much deeper one, or else
    /// the bucket's oldest and shallowest.
    #[inline(always)]
    pub fn store(&self, position: &Position, key: u64, ply: usize, entry: Entry) {
        let (bucket, mut least) = (self.bucket(position.hash()), i32::MAX);
        for (place, [check, old]) in bucket.iter().enumerate() {
            let bits = old.load(Relaxed);
            let old: Entry = bytemuck::cast(bits);
            let age = self.age.wrapping_sub(old.flags & !(AGE_UNIT - 1));
            let priority = if check.load(Relaxed) ^ bits == key {
                OWN_ENTRY
            } else if bits == 0 {
                OWN_ENTRY + 1
            } else {
                i32::from(old.depth) - i32::from(age) / 2
            };
            least = least.min(priority * 4 + place as i32);
        }
        let slot = &bucket[least as usize % SLOTS];
        let old: Entry = bytemuck::cast(slot[1].load(Relaxed));
        let is_exact = entry.flags & Bound::Exact as u8 == Bound::Exact as u8;
        if least >> 2 == OWN_ENTRY
            && old.flags & !(AGE_UNIT - 1) == self.age
            && !is_exact
            && old.depth > entry.depth.saturating_add(3)
        {
            return;
        }
        let bits: u64 =
            bytemuck::cast(Entry { flags: entry.flags | self.age, ..entry.with_mate_sooner_by(ply as i32) });
        slot[0].store(key ^ bits, Relaxed);
        slot[1].store(bits, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::super::score::MATE;
    use super::{Bound, Entry, Move, key};
    use crate::game::{Position, Rules};

    fn position(quiet_moves: u16, quiet_plies: u16) -> Position {
        let rules = Rules { quiet_moves, ..Rules::default() };
        Position::from_fen(rules, &format!("8/8/3kn3/8/8/3K4/8/R7 w - - {quiet_plies} 1")).unwrap()
    }

    #[test]
    fn the_key_follows_the_rules_own_limit_of_quiet_moves() {
        let same = |moves, one, other| key(&position(moves, one)) == key(&position(moves, other));
        assert!(same(70, 0, 20) && !same(70, 20, 60) && !same(70, 130, 131));
        assert!(!same(5, 0, 2) && !same(10, 18, 19));
        assert!(same(1000, 0, 300) && !same(1000, 1990, 1992));
        assert!(same(0, 0, 5000));
    }

    #[test]
    fn a_stored_mate_counts_only_if_it_comes_before_the_draw() {
        for score in [MATE - 21, 21 - MATE] {
            let entry = Entry::new(Move::PASS, score, bytemuck::Zeroable::zeroed(), 30, Bound::Exact, false);
            assert_eq!(entry.valid_in(&position(70, 119)).flags, Bound::Exact as u8);
            assert_eq!(entry.valid_in(&position(70, 120)).flags, 0);
        }
    }
}
