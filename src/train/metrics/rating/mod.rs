//! Elo during training: the kept checkpoints play each other, and are rated together.

mod schedule;
mod table;

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::Result;

use super::matches::Matches;
use crate::arena::Baseline;
use crate::arena::quick::PairCounts;
use crate::network::Network;
use crate::store::ratings::{FORMAT_VERSION, RatingMatch};
use crate::store::{Ratings, RunFolder};
use schedule::Schedule;
use table::Checkpoints;

/// The share of the run's time that all rating matches may take, and that those before its end may.
const TOTAL_SHARE: f64 = 0.036;
const INTERIM_SHARE: f64 = 0.02;
/// The nodes are halved until the whole run's share pays for this many pairs.
const MIN_RUN_PAIRS: f64 = 40.0;
/// The time of one update is played in about this many waves.
const WAVES: f64 = 24.0;
/// With one node, the value head would have no say in the move.
const MIN_NODES: u64 = 2;
const MAX_LOADED_NETWORKS: usize = 8;

/// Whether the checkpoint of an early generation is kept for the rating: 1, 2, 3, 4, 6, 8, 12 and so
/// on. A new network gains hundreds of Elo in each, which a match across several could not measure.
pub(crate) fn is_early_checkpoint(generation: u32) -> bool {
    generation > 0 && matches!(generation >> generation.trailing_zeros(), 1 | 3)
}

pub(crate) struct Rater {
    run: RunFolder,
    pub ratings: Ratings,
    /// For the user, and not yet shown.
    pub warnings: Vec<String>,
}

impl Rater {
    /// Takes up the run's ratings, but for generations after that one, which were lost in a crash.
    pub fn new(run: &RunFolder, mut ratings: Ratings, generation: u32) -> Self {
        let before = ratings.matches.len();
        ratings.matches.retain(|played| played.generations[1] <= generation);
        let is_current = ratings.checkpoints.last().is_some_and(|newest| newest.generation == generation);
        ratings.finished &= is_current && ratings.matches.len() == before;
        Self { run: run.clone(), ratings, warnings: Vec::new() }
    }

    /// Whether the final matches of that generation have been played.
    pub fn is_finished(&self, generation: u32) -> bool {
        self.ratings.finished
            && self.ratings.checkpoints.last().is_some_and(|newest| newest.generation == generation)
    }

    /// Plays for the time that a run of so many `seconds` has saved up, with that share of its budget
    /// `spent`. The newest `network` must have been kept as a checkpoint. Returns whether there are
    /// new ratings to save.
    pub fn update(
        &mut self,
        matches: &Matches<'_>,
        network: &Network,
        seconds: f64,
        spent: f64,
    ) -> Result<bool> {
        let (began, is_final, pairs_before) = (Instant::now(), spent >= 1.0, self.ratings.pairs());
        let allowed = seconds * if is_final { TOTAL_SHARE } else { INTERIM_SHARE } - self.ratings.seconds;
        if !is_final && allowed <= 0.0 {
            return Ok(false);
        }
        let seconds_per_pair = match pairs_before {
            0 => self.choose_nodes(matches, network, seconds / spent * TOTAL_SHARE)?,
            pairs => self.ratings.seconds / f64::from(pairs),
        };
        if is_final || seconds_per_pair * f64::from(2 * matches.min_pairs()) <= allowed {
            let time_left = || allowed - began.elapsed().as_secs_f64();
            self.play(matches, network.info().progress.generation, is_final, seconds_per_pair, &time_left)?;
        }
        self.ratings.seconds += began.elapsed().as_secs_f64();
        self.ratings.format_version = FORMAT_VERSION;
        self.ratings.finished = is_final && !matches.is_stopped();
        Ok(self.ratings.pairs() > if is_final { 0 } else { pairs_before })
    }

    /// Sets the nodes for a run that has so many `seconds` for its ratings. Returns the seconds that a pair takes.
    fn choose_nodes(&mut self, matches: &Matches<'_>, network: &Network, seconds: f64) -> Result<f64> {
        let (per_node, nodes) = (matches.seconds_per_pair_and_node(network)?, &mut self.ratings.nodes);
        *nodes = matches.settings.evaluation.rating_nodes;
        while *nodes >= 2 * MIN_NODES && per_node * *nodes as f64 * MIN_RUN_PAIRS > seconds {
            *nodes /= 2;
        }
        Ok(per_node * *nodes as f64)
    }

    pub fn save(&self) -> Result<()> {
        self.run
            .write(&self.run.ratings_path(), (serde_json::to_string_pretty(&self.ratings)? + "\n").as_bytes())
    }

    /// Plays waves of games, each of one match, until the next would not fit in the time.
    fn play(
        &mut self,
        matches: &Matches<'_>,
        newest: u32,
        is_final: bool,
        mut seconds_per_pair: f64,
        time_left: &dyn Fn() -> f64,
    ) -> Result<()> {
        let kept = self.run.checkpoints()?.into_iter().map(|(generation, _)| generation);
        let mut checkpoints = Checkpoints::new(kept.filter(|&kept| kept <= newest), &self.run.metrics()?);
        let (max_pairs, pairs_before) = (matches.settings.evaluation.pairs, self.ratings.pairs());
        let (mut networks, began, wave_seconds) = (BTreeMap::new(), Instant::now(), time_left() / WAVES);
        loop {
            table::refit(&mut self.ratings, &checkpoints)?;
            let wave = ((wave_seconds / seconds_per_pair) as u32).clamp(matches.min_pairs(), max_pairs);
            let waves_left = time_left() / (seconds_per_pair * f64::from(wave));
            let schedule = Schedule::new(&self.ratings, &checkpoints);
            // At the end the newest checkpoint is rated in any case, if possible in a third of the time.
            let step = schedule.next_step(is_final.then_some((waves_left / 3.0) as usize));
            let next =
                step.map(|step| (step, wave)).or_else(|| schedule.next_refinement(is_final, max_pairs));
            // Games differ in length, so a wave needs some room.
            let may_play = waves_left >= 1.5 || is_final && step.is_some();
            let Some((generations, room)) = next.filter(|_| may_play) else { return Ok(()) };
            let [Some(older), Some(newer)] = generations.map(|generation| {
                let network = self.load(generation, &mut networks);
                checkpoints.kept.retain(|&kept| kept != generation || network.is_some());
                network
            }) else {
                continue;
            };
            let first = u64::from(self.ratings.pairs());
            let pairs = first..first + u64::from(wave.min(room));
            let Some(results) = matches.play(&older, &Baseline::Network(newer), pairs, self.ratings.nodes)?
            else {
                return Ok(());
            };
            add_results(&mut self.ratings, generations, results.0);
            seconds_per_pair = began.elapsed().as_secs_f64() / f64::from(self.ratings.pairs() - pairs_before);
        }
    }

    /// `None`, with a warning, for a checkpoint that cannot be loaded.
    fn load(&mut self, generation: u32, loaded: &mut BTreeMap<u32, Network>) -> Option<Network> {
        if !loaded.contains_key(&generation) {
            if loaded.len() >= MAX_LOADED_NETWORKS {
                loaded.pop_first();
            }
            match Network::load(&self.run.checkpoint_path(generation)) {
                Ok(network) => _ = loaded.insert(generation, network),
                Err(error) => self.warnings.push(format!("{error:#}; the rating goes on without it")),
            }
        }
        loaded.get(&generation).cloned()
    }
}

fn add_results(ratings: &mut Ratings, generations: [u32; 2], pairs: [[u32; 3]; 3]) {
    match ratings.matches.iter_mut().find(|played| played.generations == generations) {
        Some(played) => played.pairs = (PairCounts(played.pairs) + PairCounts(pairs)).0,
        None => ratings.matches.push(RatingMatch { generations, pairs }),
    }
}
