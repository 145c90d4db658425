//! Self-play: turning a network, or any [`Evaluator`], into game records.

mod batched;
mod game;
mod game_batch;
#[cfg(all(feature = "torch", feature = "store"))]
mod network;
#[cfg(all(feature = "torch", feature = "store"))]
mod pipelined;
mod random_moves;
#[cfg(feature = "store")]
mod recorded;
mod settings;
#[cfg(all(feature = "torch", feature = "store"))]
mod sparse;
#[cfg(all(feature = "torch", feature = "store"))]
mod unfinished;

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
pub(crate) use game::GameSpec;
use game_batch::{GameBatch, NewGames};
#[cfg(all(feature = "torch", feature = "store"))]
pub(crate) use network::SelfPlay;
#[cfg(feature = "store")]
pub use recorded::RecordedSelfPlay;
pub(crate) use settings::SelfPlaySettings;

use crate::game::Rules;
use crate::network::Evaluator;
use crate::store::GameRecord;

/// What one round of self-play gave.
#[derive(Default)]
pub(crate) struct PlayedGames {
    /// The games that ended, in order of number.
    pub games: Vec<GameRecord>,
    pub playouts: u64,
    /// The positions that went to a batched evaluator.
    pub batched_leaves: u64,
}

/// Self-play with an [`Evaluator`] of your own, under the trainer's default settings. Many games
/// are in flight at once, and each batch holds a position from each. A position that was
/// evaluated a moment ago, in the same call, is not asked for again.
pub struct BatchedSelfPlay {
    spec: GameSpec,
    batch: GameBatch,
    next_number: u64,
}

impl BatchedSelfPlay {
    /// Self-play with that many playouts a move, from 2 to 100,000.
    pub fn new(rules: Rules, simulations: u32, seed: u64) -> Result<Self> {
        rules.validate()?;
        let max = settings::MAX_SIMULATIONS;
        ensure!((2..=max).contains(&simulations), "simulations must be from 2 to {max}, not {simulations}");
        let spec =
            GameSpec { rules, settings: SelfPlaySettings::default(), simulations, generation: 0, seed };
        Ok(Self { spec, batch: GameBatch::default(), next_number: 0 })
    }

    /// Plays until at least `games` have ended or `stop` is raised. The others go on in the next
    /// call, unless the evaluator fails.
    pub fn play(
        &mut self,
        evaluator: &mut dyn Evaluator,
        games: u64,
        stop: &AtomicBool,
    ) -> Result<Vec<GameRecord>> {
        let (batches, halted) = (&mut [(&mut self.batch, evaluator)], || stop.load(Ordering::Relaxed));
        let new_games = NewGames {
            spec: &self.spec,
            starts: &[],
            next_number: &mut self.next_number,
            resumed: &mut Vec::new(),
        };
        Ok(batched::play(batches, new_games, games, &halted)?.games)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;

    use super::BatchedSelfPlay;
    use crate::game::Rules;
    use crate::search::tests::MadeUp;

    #[test]
    fn a_made_up_evaluator_plays_whole_games_that_depend_on_the_seed_alone() {
        for preset in ["chaturanga", "sarvatobhadra"] {
            let rules = Rules::choose(preset, &["quiet_moves=3"]).unwrap();
            let [games, again, other] = [1, 1, 2].map(|seed| {
                let (mut selfplay, mut evaluator) =
                    (BatchedSelfPlay::new(rules, 4, seed).unwrap(), MadeUp::LEVEL);
                selfplay.play(&mut evaluator, 20, &AtomicBool::new(false)).unwrap()
            });
            assert!(games.len() >= 20 && games == again && games != other);
            assert!(games.iter().any(|game| game.searches().flatten().count() > 0));
        }
    }
}
