//! The trainer's stock of games: on disk as shards, and in memory as the replay window.

use anyhow::Result;

use super::journal::Harvest;
use super::ledger::{OWN_SOURCE, read_or_set_aside};
use super::settings::Settings;
use super::state::State;
use super::window::Window;
use crate::store::{GameRecord, RunFolder, write_shard};

pub(super) struct Supply {
    pub window: Window,
    /// What has come in since the last generation ended.
    pub harvest: Harvest,
    /// Own games that are in the window but in no shard yet, and the positions that they gave it.
    unwritten: (Vec<GameRecord>, usize),
    run: RunFolder,
    settings: Settings,
}

impl Supply {
    /// Refills the window from the shards that the state names, and then takes in those that were
    /// written after it.
    pub fn open(
        run: &RunFolder,
        settings: &Settings,
        state: &mut State,
        warn: &mut dyn FnMut(String),
    ) -> Result<Self> {
        let mut supply = Self {
            window: Window::new(settings.rules, settings.training.lambda),
            harvest: Harvest::default(),
            unwritten: (Vec::new(), 0),
            run: run.clone(),
            settings: settings.clone(),
        };
        for (shard, _) in &state.ledger.window {
            for game in read_or_set_aside(&shard.path(run), &settings.rules, warn)? {
                supply.window.add(&game)?;
            }
        }
        supply.trim(state);
        for shard in state.ledger.waiting(run, OWN_SOURCE)? {
            let games = read_or_set_aside(&shard.path(run), &settings.rules, warn)?;
            state.next_game = games.iter().map(|game| game.number + 1).fold(state.next_game, u64::max);
            let positions = supply.take_in(&games, state)?;
            state.ledger.enter(shard, positions);
        }
        Ok(supply)
    }

    /// Takes in games that the trainer has just played.
    pub fn add_own(&mut self, games: Vec<GameRecord>, state: &mut State) -> Result<()> {
        self.unwritten.1 += self.take_in(&games, state)?;
        self.unwritten.0.extend(games);
        Ok(())
    }

    /// Writes the trainer's own new games as a shard.
    pub fn flush(&mut self, state: &mut State) -> Result<()> {
        if !self.unwritten.0.is_empty() {
            let shard = state.ledger.next_of(OWN_SOURCE);
            write_shard(&shard.path(&self.run), &self.unwritten.0)?;
            state.ledger.enter(shard, std::mem::take(&mut self.unwritten).1);
        }
        Ok(())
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

    fn trim(&mut self, state: &mut State) {
        let size = self.settings.training.window_size(state.info.progress.positions);
        self.window.trim(size);
        state.ledger.trim(size);
    }
}
