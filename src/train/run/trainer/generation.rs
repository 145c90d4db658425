//! One generation. While the pool plays its games, one of the pool's threads trains on the games
//! before them, so no core waits and, without workers, the result does not depend on timing.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::Trainer;
use crate::selfplay::{GameSpec, PlayedGames, SelfPlay};
use crate::store::Metrics;
use crate::train::Event;
use crate::train::metrics::journal;
use crate::train::metrics::strength::Examiner;
use crate::train::model::course::{Course, Lesson};

/// Training pauses after this long, so that the trainer can save and look for workers' games.
const LONGEST_LESSON: Duration = Duration::from_secs(20);
/// How long a trainer with nothing to do waits before it looks again.
const NAP: Duration = Duration::from_millis(100);

/// What stays fixed during a generation, and what it has learned so far.
struct Plan {
    assignment: GameSpec,
    learning_rate: f64,
    lesson: Lesson,
}

impl Trainer<'_> {
    pub(super) fn generation(&mut self) -> Result<()> {
        let (began, spent_before) = (Instant::now(), self.spent());
        let mut plan = Plan {
            assignment: GameSpec {
                rules: self.settings.rules,
                settings: self.settings.selfplay,
                simulations: self.settings.selfplay.simulations_at(spent_before),
                generation: self.state.info.progress.generation,
                seed: self.settings.seed,
            },
            learning_rate: self.settings.training.learning_rate_at(spent_before),
            lesson: Lesson::default(),
        };
        if self.settings.trainer.plays {
            self.play_games(&mut plan)?;
        } else {
            self.await_games(&mut plan)?;
        }
        self.tick();
        let (games, is_first) = (self.supply.harvest.games, plan.assignment.generation == 0);
        let is_stub = self.halt_signal()() && games < self.settings.selfplay.games.div_ceil(2);
        if is_stub && games == 0 && plan.lesson.steps == 0 {
            return Ok(());
        }
        // The shares of a handful of games would mislead, so they join the generation before.
        let joins_last = is_stub && !is_first;
        self.state.info.progress.generation += u32::from(!joins_last);
        self.network = self.export()?;

        let (progress, spent, [value_loss, policy_loss]) =
            (self.state.info.progress, self.spent(), plan.lesson.means());
        let mut metrics = Metrics {
            generation: progress.generation,
            games: progress.games,
            positions: progress.positions,
            seconds: self.state.seconds,
            samples: self.state.samples,
            value_loss,
            policy_loss,
            learning_rate: plan.learning_rate,
            simulations: plan.assignment.simulations,
            ..std::mem::take(&mut self.supply.harvest).into_metrics(began.elapsed().as_secs_f64())
        };
        if joins_last {
            self.supply.flush(&mut self.state)?;
            return self.journal.amend(|last| journal::merge(last, metrics));
        }
        let passes_one_of =
            |marks: u32| (spent * f64::from(marks)) as u32 > (spent_before * f64::from(marks)) as u32;
        if spent < 1.0 && passes_one_of(self.settings.evaluation.checks) {
            // A long run's match may take minutes, and a crash in it must not cost what came before.
            self.supply.flush(&mut self.state)?;
            let examiner = Examiner { network: &self.network, settings: &self.settings, stop: self.stop };
            metrics.strength = self.pool.install(|| examiner.interim(&mut self.state))?.unwrap_or_default();
        }
        metrics.match_seconds = self.state.match_seconds;
        (self.tell)(Event::Generation { metrics: &metrics, spent });
        self.journal.push(metrics);
        if passes_one_of(self.settings.storage.checkpoints) {
            self.commit(true)
        } else {
            self.commit_if_due()
        }
    }

    /// Plays the generation's games in rounds, so that a long one is saved as it goes.
    fn play_games(&mut self, plan: &mut Plan) -> Result<()> {
        let threads = self.pool.current_num_threads();
        let (mut wanted, mut asked) = (self.settings.games_on(threads), 0);
        let per_round =
            SelfPlay::games_per_round(&self.network, plan.assignment.simulations, threads).min(wanted);
        while asked < wanted && !self.halt_signal()() {
            let games = per_round.min(wanted - asked);
            asked += games;
            self.round(plan, games)?;
            self.collect()?;
            if asked == wanted {
                // Whole rounds, since a few games would end long before the lesson beside them.
                let missing = self.supply.harvest.games_short_of(self.settings.trainer.least_positions);
                wanted += missing.next_multiple_of(per_round);
            }
            if asked < wanted {
                self.tick();
                self.tell_activity(&format!("playing: {asked} of {wanted} games"));
                self.commit_if_due()?;
            }
        }
        if plan.assignment.generation == 0 {
            // Nothing could be learned beside the first games, and the second should not be as random.
            self.round(plan, 0)?;
        }
        Ok(())
    }

    /// Trains on workers' games as they come, and no more than they earn, until there are enough.
    fn await_games(&mut self, plan: &mut Plan) -> Result<()> {
        loop {
            self.collect()?;
            let steps_before = plan.lesson.steps;
            self.round(plan, 0)?;
            let games = self.supply.harvest.games;
            let missing = self.supply.harvest.games_short_of(self.settings.trainer.least_positions);
            let wanted = self.settings.selfplay.games.max(games + missing);
            if games >= wanted || self.halt_signal()() {
                return Ok(());
            }
            self.tick();
            self.tell_activity(&format!(
                "waiting for `chaturanga selfplay` workers: {games} of {wanted} games"
            ));
            // The time is free, so workers get the newest network at once.
            if self.journal.has_unwritten() { self.commit(false) } else { self.commit_if_due() }?;
            if plan.lesson.steps == steps_before {
                std::thread::sleep(NAP);
            }
        }
    }

    fn collect(&mut self) -> Result<()> {
        let paused = self.pause_signal();
        self.with_supply(|supply, state| supply.collect(state, false, &paused))
    }

    /// Plays so many games, and meanwhile trains on what earlier games have earned.
    fn round(&mut self, plan: &mut Plan, games: u64) -> Result<()> {
        let (mut learned, played) = self.teach_and_play(plan, games);
        let PlayedGames { games, playouts, .. } = played?;
        // Alone, a trainer pays all that is due before the window changes, whenever it had to pause.
        while matches!(learned, Ok(true)) && !self.supply.has_workers {
            self.tick();
            self.commit_if_due()?;
            learned = self.teach_and_play(plan, 0).0;
        }
        self.supply.harvest.playouts += playouts;
        self.supply.add_own(games, &mut self.state)?;
        if learned.is_err() {
            // The games are sound whatever happened to the weights, and a resume takes them in.
            self.supply.flush(&mut self.state)?;
        }
        learned.map(drop)
    }

    fn teach_and_play(&mut self, plan: &mut Plan, games: u64) -> (Result<bool>, Result<PlayedGames>) {
        let (halted, steps_before) = (self.halt_signal(), plan.lesson.steps);
        let course = Course {
            settings: &self.settings,
            learning_rate: plan.learning_rate,
            window: &self.supply.window,
            longest: LONGEST_LESSON,
        };
        let outcome = self.pool.join(
            || course.teach(&mut self.learner, &mut self.state.samples_due, &mut plan.lesson, &halted),
            || match games {
                0 => Ok(PlayedGames::default()),
                _ => self.players.play(
                    &self.network,
                    &plan.assignment,
                    &mut self.state.next_game,
                    games,
                    &halted,
                ),
            },
        );
        self.state.samples += (plan.lesson.steps - steps_before) * self.settings.training.batch as u64;
        outcome
    }
}
