//! The replay window: the newest positions with their training targets.

use std::collections::VecDeque;

use anyhow::{Result, ensure};
use rand::RngExt;

use super::targets::{Target, targets};
use crate::game::packed::Packed;
use crate::game::{MoveList, Position, Rules};
use crate::network::Wdl;
use crate::random::Random;
use crate::store::{GameRecord, Searched};

/// The network must also value a position before its roll, so it sees this share of them so.
const UNROLLED_SHARE: f64 = 1.0 / 3.0;

struct Sample {
    position: Packed,
    value: i16,
    draw: u8,
    move_count: u8,
    /// Where its policy starts, counted over all policies that were ever added.
    policy_start: u64,
}

/// A position to train on.
pub(crate) struct Example {
    pub position: Position,
    pub wdl: Wdl,
    /// A probability for each of [`Position::legal_moves`] in turn; none before a roll or a random move.
    pub policy: Vec<f32>,
}

pub(crate) struct Window {
    rules: Rules,
    lambda: f32,
    samples: VecDeque<Sample>,
    /// Square roots of probabilities, times 255.
    policies: VecDeque<u8>,
    policies_dropped: u64,
}

impl Window {
    pub fn new(rules: Rules, lambda: f32) -> Self {
        Self { rules, lambda, samples: VecDeque::new(), policies: VecDeque::new(), policies_dropped: 0 }
    }

    pub fn len(&self) -> usize {
        self.samples.len()
    }

    /// Adds the positions that a game teaches, and returns how many there were.
    pub fn add(&mut self, game: &GameRecord) -> Result<usize> {
        let targets = targets(game, self.lambda);
        for Target { position, search, wdl } in &targets {
            let roots = search.as_ref().map_or(&[][..], Searched::roots);
            let moves = if search.is_some() { position.move_list() } else { MoveList::new() };
            ensure!(
                moves.len() == roots.len(),
                "game {} has a policy that does not fit its position",
                game.number
            );
            self.samples.push_back(Sample {
                position: Packed::new(position),
                value: (wdl.value() * f32::from(i16::MAX)) as i16,
                draw: (wdl.draw * 255.0 + 0.5) as u8,
                move_count: moves.len() as u8,
                policy_start: self.policies_dropped + self.policies.len() as u64,
            });
            // Stored policies are in order of code; here they follow the generator, to spare a sort at each use.
            let place = |listed| moves.iter().filter(|&other| other < listed).count();
            self.policies.extend(moves.iter().map(|listed| roots[place(listed)]));
        }
        Ok(targets.len())
    }

    /// Drops the oldest positions beyond that many.
    pub fn trim(&mut self, size: usize) {
        let dropped = self.samples.drain(..self.samples.len().saturating_sub(size));
        let moves: usize = dropped.map(|sample| usize::from(sample.move_count)).sum();
        self.policies.drain(..moves);
        self.policies_dropped += moves as u64;
    }

    /// Draws positions at random from a window that is not empty.
    pub fn draw(&self, count: usize, random: &mut Random) -> Vec<Example> {
        let samples: Vec<&Sample> =
            (0..count).map(|_| &self.samples[random.random_range(0..self.len())]).collect();
        samples.into_iter().map(|sample| self.example(sample, random)).collect()
    }

    fn example(&self, sample: &Sample, random: &mut Random) -> Example {
        let mut position = sample.position.unpack(self.rules);
        let wdl =
            Wdl::from_value(f32::from(sample.value) / f32::from(i16::MAX), f32::from(sample.draw) / 255.0);
        if position.roll().is_some() && random.random_bool(UNROLLED_SHARE) {
            position.set_roll(None);
            return Example { position, wdl, policy: Vec::new() };
        }
        let start = (sample.policy_start - self.policies_dropped) as usize;
        let roots = self.policies.range(start..start + usize::from(sample.move_count));
        let mut policy: Vec<f32> = roots.map(|&root| f32::from(root).powi(2)).collect();
        let scale = 1.0 / policy.iter().sum::<f32>().max(1.0);
        policy.iter_mut().for_each(|probability| *probability *= scale);
        Example { position, wdl, policy }
    }
}
