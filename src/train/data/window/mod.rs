//! The replay window: the newest positions with their training targets.

#[cfg(test)]
pub(crate) mod tests;

use std::collections::VecDeque;
use std::ops::Range;

use anyhow::{Result, ensure};
use rand::RngExt;
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use crate::game::packed::Packed;
use crate::game::{Bitboard, Move, Position, Rules};
use crate::network::Wdl;
use crate::store::GameRecord;
use crate::store::targets::{Target, targets, trace};
use crate::support::random::Random;

/// The network must also value a position before its roll, so this share of samples hide theirs.
const HIDDEN_ROLL_SHARE: f64 = 1.0 / 3.0;

/// With its policy, on average.
pub(crate) const BYTES_PER_POSITION: usize = 80;

/// Two targets: the long one and the short one.
#[derive(Clone, Copy)]
struct Sample {
    position: Packed,
    values: [i16; 2],
    draws: [u8; 2],
    move_count: u8,
    is_tactical: bool,
    /// Where its policy starts, counted over all policies that were ever added.
    policy_start: u64,
}

/// A position to train on.
pub(crate) struct Example {
    pub position: Position,
    pub wdl: Wdl,
    /// Whether the mover is in check, or went on to capture.
    pub is_tactical: bool,
    /// A probability for each of [`Position::legal_moves`] in turn; none before a roll or a random move.
    pub policy: Vec<f32>,
}

pub(crate) struct Window {
    rules: Rules,
    /// Of the long target and of the short one.
    lambdas: [f32; 2],
    samples: VecDeque<Sample>,
    /// Square roots of probabilities, times 255, in the move generator's order.
    policies: VecDeque<u8>,
    policies_dropped: u64,
}

impl Window {
    pub fn new(rules: Rules, lambdas: [f32; 2]) -> Self {
        Self { rules, lambdas, samples: VecDeque::new(), policies: VecDeque::new(), policies_dropped: 0 }
    }

    pub fn len(&self) -> usize {
        self.samples.len()
    }

    /// Adds the training positions of all the games or of none, and returns how many there were.
    /// It works on the current rayon pool.
    pub fn add_games(&mut self, games: &[GameRecord]) -> Result<usize> {
        let encoded: Vec<_> = games.par_iter().map(|game| encode(game, self.lambdas)).collect();
        let before = self.len();
        for (samples, policies) in encoded.into_iter().collect::<Result<Vec<_>>>()? {
            let offset = self.policies_dropped + self.policies.len() as u64;
            let moved = |sample: Sample| Sample { policy_start: offset + sample.policy_start, ..sample };
            make_room(&mut self.samples, samples.len());
            make_room(&mut self.policies, policies.len());
            self.samples.extend(samples.into_iter().map(moved));
            self.policies.extend(policies);
        }
        Ok(self.len() - before)
    }

    /// Drops the oldest positions beyond that many.
    pub fn trim(&mut self, size: usize) {
        self.samples.drain(..self.samples.len().saturating_sub(size));
        let end = self.policies_dropped + self.policies.len() as u64;
        let first_kept = self.samples.front().map_or(end, |sample| sample.policy_start);
        self.policies.drain(..(first_kept - self.policies_dropped) as usize);
        self.policies_dropped = first_kept;
    }

    /// Draws positions at random from a window that is not empty.
    pub fn draw(&self, count: usize, random: &mut Random) -> Batch<'_> {
        self.draw_among_newest(self.len(), count, random)
    }

    pub fn draw_among_newest(&self, newest: usize, count: usize, random: &mut Random) -> Batch<'_> {
        let indices =
            (0..count).map(|_| random.random_range(self.len().saturating_sub(newest)..self.len())).collect();
        let hides_roll = (0..count).map(|_| self.rules.has_dice() && random.random_bool(HIDDEN_ROLL_SHARE));
        Batch { window: self, indices, hides_roll: hides_roll.collect(), q_ratio: 0.0, with_policy: count }
    }

    fn policy_range(&self, sample: &Sample) -> Range<usize> {
        let start = (sample.policy_start - self.policies_dropped) as usize;
        start..start + usize::from(sample.move_count)
    }

    fn example(&self, sample: &Sample, hides_roll: bool, q_ratio: f32) -> Example {
        let mut position = sample.position.unpack(self.rules);
        let mixed = |[later, own]: [f32; 2]| later + q_ratio * (own - later);
        let wdl = Wdl::from_value(
            mixed(sample.values.map(f32::from)) / f32::from(i16::MAX),
            mixed(sample.draws.map(f32::from)) / 255.0,
        );
        if hides_roll && position.roll().is_some() {
            position.set_roll(None);
            return Example { position, wdl, is_tactical: sample.is_tactical, policy: Vec::new() };
        }
        let (mut policy, mut total) = (Vec::with_capacity(sample.move_count.into()), 0);
        policy.extend(self.policies.range(self.policy_range(sample)).map(|&root| {
            let square = u32::from(root).pow(2);
            total += square;
            square as f32
        }));
        let scale = 1.0 / total.max(1) as f32;
        policy.iter_mut().for_each(|probability| *probability *= scale);
        Example { position, wdl, is_tactical: sample.is_tactical, policy }
    }
}

/// Positions that were drawn from the window. Any thread can unpack a part of them.
pub(crate) struct Batch<'a> {
    window: &'a Window,
    indices: Vec<usize>,
    hides_roll: Vec<bool>,
    q_ratio: f32,
    /// How many of the first have their policy targets.
    with_policy: usize,
}

impl Batch<'_> {
    /// The same positions, with that share of each value target taken from the short target.
    pub fn with_q_ratio(self, q_ratio: f32) -> Self {
        Self { q_ratio, ..self }
    }

    /// The same positions, of which only about that share have their policy targets.
    pub fn with_policy_share(self, share: f64) -> Self {
        Self { with_policy: (self.len() as f64 * share).ceil() as usize, ..self }
    }

    pub fn policy_share(&self) -> f64 {
        self.with_policy as f64 / self.len() as f64
    }

    pub fn len(&self) -> usize {
        self.indices.len()
    }

    pub fn examples(&self, part: Range<usize>) -> Vec<Example> {
        let window = self.window;
        // These two loops are short, so that the cache misses of several samples overlap.
        let mut samples: Vec<Sample> =
            self.indices[part.clone()].iter().map(|&index| window.samples[index]).collect();
        let with_policy = self.with_policy.saturating_sub(part.start);
        samples.iter_mut().skip(with_policy).for_each(|sample| sample.move_count = 0);
        for Range { start, end } in samples.iter().take(with_policy).map(|sample| window.policy_range(sample))
        {
            std::hint::black_box([start, end].map(|index| window.policies.get(index).copied()));
        }
        samples
            .iter()
            .zip(&self.hides_roll[part])
            .map(|(sample, &hides_roll)| window.example(sample, hides_roll, self.q_ratio))
            .collect()
    }
}

/// A ring goes round all its memory, so doubling it could double what the window takes.
fn make_room<T>(ring: &mut VecDeque<T>, more: usize) {
    if ring.len() + more > ring.capacity() {
        ring.reserve_exact(more.max(ring.len() / 8));
    }
}

/// A game's samples, and their policies with starts counted from 0.
fn encode(game: &GameRecord, lambdas: [f32; 2]) -> Result<(Vec<Sample>, Vec<u8>)> {
    // With a die, the long target holds shaped rewards that search values would dilute.
    let mut targets = targets(game, lambdas[usize::from(!game.start.rules().has_dice())]);
    let short: Vec<Wdl> = targets.iter().map(|target| target.wdl).collect();
    trace(game, &mut targets, lambdas[0]);
    let (mut samples, mut policies) = (Vec::with_capacity(targets.len()), Vec::new());
    for (Target { position, search, wdl, played }, short) in targets.iter().zip(short) {
        let start = policies.len();
        if let Some(search) = search {
            let (moves, roots) = (position.move_list(), search.roots());
            ensure!(
                moves.len() == roots.len(),
                "game {} has a policy that does not fit its position",
                game.number
            );
            // Stored policies are in order of move code. Reordering them once spares a sort at each use.
            policies.extend(ranks_by_code(&moves).map(|rank| roots[rank]));
        }
        let both = [*wdl, short];
        samples.push(Sample {
            position: Packed::new(position),
            values: both.map(|wdl| (wdl.value() * f32::from(i16::MAX)) as i16),
            draws: both.map(|wdl| (wdl.draw * 255.0 + 0.5) as u8),
            move_count: (policies.len() - start) as u8,
            is_tactical: position.is_capture(*played) || position.in_check(),
            policy_start: start as u64,
        });
    }
    Ok((samples, policies))
}

/// For each of one side's moves, how many have a lower [`Move::code`]. It is a counting sort by
/// promotion and target, with a set of origins for each.
fn ranks_by_code(moves: &[Move]) -> impl Iterator<Item = usize> {
    const BUCKETS: usize = 64 + 4 * 8;
    // All of a side's promotions land on one rank, so their files tell their targets apart.
    let bucket = |listed: Move| match usize::from(listed.code() >> 12) {
        0 => listed.to().index(),
        kind => 64 + (kind - 1) * 8 + listed.to().index() % 8,
    };
    let (mut origins, mut starts) = ([Bitboard::EMPTY; BUCKETS], [0_u8; BUCKETS + 1]);
    for &listed in moves {
        origins[bucket(listed)] |= listed.from().bit();
        starts[bucket(listed) + 1] += 1;
    }
    let mut total = 0;
    for start in &mut starts {
        total += *start;
        *start = total;
    }
    moves.iter().map(move |&listed| {
        let lower_origins = origins[bucket(listed)] & Bitboard(listed.from().bit().0 - 1);
        usize::from(starts[bucket(listed)]) + lower_origins.size()
    })
}
