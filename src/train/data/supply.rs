//! The trainer's stock of games: on disk as shards, and in memory as the replay window.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use super::intake::{Intake, read_checked};
use super::ledger::{OWN_SOURCE, Place};
use super::loan;
use super::window::Window;
use crate::store::shard::Shard;
use crate::store::{GameRecord, RunFolder};
use crate::train::config::settings::Settings;
use crate::train::metrics::journal::Harvest;
use crate::train::run::state::{Loan, State};

pub(crate) struct Supply {
    pub window: Window,
    /// What has come in since the last generation ended.
    pub harvest: Harvest,
    pub intake: Intake,
    /// Whether a worker's games have come in since this process began.
    pub has_workers: bool,
    is_outpaced: bool,
    /// Own games that are in the window but in no shard yet, and the positions that they gave it.
    unwritten: (Vec<GameRecord>, usize),
    run: RunFolder,
    settings: Settings,
}

impl Supply {
    pub fn new(run: &RunFolder, settings: &Settings) -> Self {
        Self {
            window: Window::new(settings.rules, settings.training.lambda),
            harvest: Harvest::default(),
            intake: Intake::new(run),
            has_workers: false,
            is_outpaced: false,
            unwritten: (Vec::new(), 0),
            run: run.clone(),
            settings: settings.clone(),
        }
    }

    /// Refills the window from the shards that the state names, and from no others.
    pub fn refill(&mut self, state: &mut State, halted: &dyn Fn() -> bool) -> Result<()> {
        state.ledger.trim(self.window_size(state));
        let (places, gone): (Vec<_>, Vec<_>) = std::mem::take(&mut state.ledger.window)
            .into_iter()
            .map(|(place, _)| place)
            .partition(|place| !matches!(self.path_of(place).try_exists(), Ok(false)));
        if let Some(first) = gone.first() {
            let (count, first) = (gone.len(), self.path_of(first));
            self.intake.warnings.push(format!(
                "{count} of the replay window's shards are gone, such as {}; training goes on without them",
                first.display()
            ));
        }
        self.load(&places, state, halted)?;
        self.trim(state);
        Ok(())
    }

    /// Fills the window with another run's newest games, which earn their own samples.
    pub fn borrow(&mut self, lender: &RunFolder, state: &mut State, halted: &dyn Fn() -> bool) -> Result<()> {
        let (training, time) = (self.settings.training, self.settings.budget.time.as_secs_f64());
        let paths = loan::choose(lender, training.window_limit, halted, &mut self.intake.warnings)?;
        let positions =
            self.load(&paths.into_iter().map(Place::Borrowed).collect::<Vec<_>>(), state, halted)?;
        let name = lender.path().display();
        ensure!(positions > 0 || halted(), "--games-from {name} has no sound games with training targets");
        let share = self.settings.trainer.borrow_share;
        state.loan = Some(Loan {
            positions: positions as u64,
            samples_due: positions as f64 * training.reuse,
            until_seconds: (time > 0.0).then_some(state.seconds + share * (time - state.seconds)),
        });
        Ok(())
    }

    /// Takes in the shards that are waiting: those of workers, and own ones from before a crash.
    pub fn collect(&mut self, state: &mut State, thorough: bool, halted: &dyn Fn() -> bool) -> Result<()> {
        let found = self.intake.look(&state.ledger.taken, thorough)?;
        if !found.is_empty() && self.has_workers {
            self.forgive_arrears(state);
        }
        self.read_each(
            &found.into_iter().map(Place::Here).collect::<Vec<_>>(),
            halted,
            |supply, place, shard| {
                let Place::Here(name) = place else { return Ok(()) };
                if name.source == OWN_SOURCE {
                    state.next_game =
                        shard.games.iter().map(|game| game.number + 1).fold(state.next_game, u64::max);
                } else {
                    let effort = shard.origin.and_then(|origin| origin.effort).unwrap_or_default();
                    supply.harvest.credit(&name.source, &shard.games, effort, state.info.progress.generation);
                    supply.has_workers = true;
                }
                let positions = supply.take_in(&shard.games, state)?;
                state.ledger.enter(name.clone(), positions);
                Ok(())
            },
        )
    }

    /// Takes in games that the trainer has just played.
    pub fn add_own(&mut self, games: Vec<GameRecord>, state: &mut State) -> Result<()> {
        self.unwritten.1 += self.take_in(&games, state)?;
        self.unwritten.0.extend(games);
        Ok(())
    }

    /// Writes the trainer's own new games as a shard.
    pub fn flush(&mut self, state: &mut State) -> Result<()> {
        let (games, positions) = std::mem::take(&mut self.unwritten);
        if !games.is_empty() {
            let name = state.ledger.taken.next_of(OWN_SOURCE);
            Shard { origin: Some(name.origin(None)), games }.write(&name.path(&self.run))?;
            state.ledger.enter(name, positions);
        }
        state.ledger.trim(self.window_size(state));
        Ok(())
    }

    /// Training cannot be owed for positions that have already left the window.
    fn forgive_arrears(&mut self, state: &mut State) {
        let reuse = self.settings.training.reuse;
        let most = (self.window.len() as f64 * reuse).max(self.settings.training.batch as f64);
        if state.samples_due > most && !std::mem::replace(&mut self.is_outpaced, true) {
            self.intake.warnings.push(format!(
                "games come faster than the trainer learns, so positions are used less than {reuse} times; \
                 spend the workers on more selfplay.simulations, or use fewer"
            ));
        }
        state.samples_due = state.samples_due.min(most);
    }

    /// Adds shards to the window without counting them, and returns their number of positions.
    fn load(&mut self, places: &[Place], state: &mut State, halted: &dyn Fn() -> bool) -> Result<usize> {
        let before = self.window.len();
        self.read_each(places, halted, |supply, place, shard| {
            let positions = shard.games.iter().map(|game| supply.window.add(game)).sum::<Result<usize>>()?;
            state.ledger.window.push_back((place.clone(), positions));
            Ok(())
        })?;
        Ok(self.window.len() - before)
    }

    /// Reads and checks a few shards at a time on the current rayon pool, and hands over the sound
    /// ones in order.
    fn read_each(
        &mut self,
        places: &[Place],
        halted: &dyn Fn() -> bool,
        mut take: impl FnMut(&mut Self, &Place, Shard) -> Result<()>,
    ) -> Result<()> {
        for few in places.chunks(rayon::current_num_threads()).take_while(|_| !halted()) {
            let (run, rules) = (&self.run, &self.settings.rules);
            let read = |place: &Place| match place {
                Place::Here(name) => read_checked(&name.path(run), Some(name), rules),
                Place::Borrowed(path) => read_checked(path, None, rules),
            };
            for (place, shard) in few.iter().zip(few.par_iter().map(read).collect::<Vec<_>>()) {
                match (shard, place) {
                    (Ok(shard), _) => take(self, place, shard)?,
                    (Err(fault), Place::Here(name)) => self.intake.reject(&name.path(&self.run), fault)?,
                    (Err(fault), Place::Borrowed(_)) => {
                        self.intake.warnings.push(format!("{fault:#}; training goes on without it"));
                    }
                }
            }
        }
        Ok(())
    }

    fn path_of(&self, place: &Place) -> PathBuf {
        match place {
            Place::Here(name) => name.path(&self.run),
            Place::Borrowed(path) => path.clone(),
        }
    }

    fn take_in(&mut self, games: &[GameRecord], state: &mut State) -> Result<usize> {
        let mut positions = 0;
        for game in games {
            positions += self.window.add(game)?;
            self.harvest.add(game);
            state.info.progress.games += 1;
            state.info.progress.positions += game.plies.len() as u64;
        }
        state.samples_due += positions as f64 * self.settings.training.reuse;
        self.trim(state);
        Ok(positions)
    }

    fn window_size(&self, state: &State) -> usize {
        match state.loan {
            Some(loan) if loan.samples_due > 0.0 => self.settings.training.window_limit,
            loan => {
                let borrowed = loan.map_or(0, |loan| loan.positions);
                self.settings.training.window_size(state.info.progress.positions + borrowed)
            }
        }
    }

    fn trim(&mut self, state: &mut State) {
        let size = self.window_size(state);
        self.window.trim(size);
        state.ledger.trim(size);
    }
}
