//! Self-play: turning a network, or any [`Evaluator`], into game records.

mod batched;
mod game;
#[cfg(all(feature = "torch", feature = "store"))]
mod network;
mod random_moves;
#[cfg(feature = "store")]
mod recorded;
mod settings;
#[cfg(all(feature = "torch", feature = "store"))]
mod sparse;

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use batched::GameBatch;
pub(crate) use game::GameSpec;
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
/// are in flight at once, and each batch holds a position from each.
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
        Ok(batched::play(batches, (&self.spec, &[]), &mut self.next_number, games, &halted)?.games)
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
