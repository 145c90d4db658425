//! Tuning the search's constants by SPSA, in games of one network against itself.

mod parameters;
mod spsa;
mod state;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::{fmt, iter};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde_json::json;

use super::limit::DEFAULT_LIMIT;
use super::players::{CheckpointLoader, NetworkPlayer, input_files, load_players};
use super::referee::{ClockedPlayer, Referee};
use super::round_starts::Openings;
use super::{Limit, Settings, state_file};
use crate::engine::session::{find_tunable, require_tuning_build};
use crate::game::Side;
use crate::search::Algorithm;
use crate::support::files;
use crate::support::random;
use spsa::{Perturbation, Spsa};
use state::{State, VERSION};

const DEFAULT_GAMES: u64 = 20_000;
/// The pairs for each thread that are played from the same values. Fewer would leave threads idle.
const BATCH_PAIRS_PER_THREAD: u64 = 8;

/// What to tune, and where the progress is kept. [`Settings`] gives the player and the games.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TuneOptions {
    /// Each `NAME`, `NAME=START` or `NAME=START,STEP`. None means all that affect the games.
    pub parameters: Vec<String>,
    /// At the end, one net win moves each value by this share of its step.
    pub learning_rate: f64,
    /// The file from which the same settings resume.
    pub state: PathBuf,
}

impl Default for TuneOptions {
    fn default() -> Self {
        Self { parameters: Vec::new(), learning_rate: 0.002, state: "tune.json".into() }
    }
}

/// A tuning session. It needs a build with the cargo feature `tuning`.
pub struct Tuner {
    spsa: Spsa,
    player: NetworkPlayer,
    limit: Limit,
    openings: Openings,
    referee: Referee,
    seed: u64,
    concurrency: usize,
    path: PathBuf,
    state: State,
    notices: Vec<String>,
}

/// Where a tuning session stands. It prints as rows of the table of tunables.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TuneReport {
    /// The games played.
    pub games: u64,
    /// The games that there will be.
    pub planned: u64,
    /// The search that plays them.
    pub search: Algorithm,
    /// Each tunable that is being tuned.
    pub tunables: Vec<TunedValue>,
}

/// One tunable's result.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TunedValue {
    /// Its name in the table.
    pub name: &'static str,
    /// Where it began.
    pub start: i32,
    /// The tuned value.
    pub value: i32,
    /// That value before rounding.
    pub exact: f64,
}

impl Tuner {
    /// Tunes the one player of the settings, or else the shipped model, and resumes if the state file exists.
    pub fn open(settings: &Settings, options: &TuneOptions, stop: &AtomicBool) -> Result<Self> {
        require_tuning_build()?;
        let (learning_rate, path) = (options.learning_rate, options.state.clone());
        ensure!(
            learning_rate > 0.0 && learning_rate <= 1.0,
            "the learning rate must be above 0 and at most 1"
        );
        let settings = &mut settings.clone();
        if settings.players.is_empty() {
            settings.set_players(vec!["shipped".parse()?]);
        }
        ensure!(settings.players.len() == 1, "tuning needs one player, not {}", settings.players.len());
        let (rules, players) = load_players(settings, DEFAULT_LIMIT, &mut CheckpointLoader::newest())?;
        let mut config = players[0][0].clone();
        files::check_outputs([&path], input_files(settings, [&config]))?;
        ensure!(!files::is_stream(&path), "{} is no file, so it cannot keep the progress", path.display());
        let mut stored = state_file::read::<State>(&path, VERSION)?;
        if let Some(player) = stored.as_ref().and_then(|state| state.tuning["player"].as_str()) {
            config.stand_in_for_shipped(player);
        }
        let retired = stored.as_mut().map(State::retire_unknown_tunables).unwrap_or_default();
        let texts = stored.as_ref().map(|state| state.parameters_for(&options.parameters));
        let named = texts.as_ref().unwrap_or(&options.parameters).iter();
        let named: Vec<_> = named.map(|text| parameters::parse_parameter(text)).collect::<Result<_>>()?;
        if config.asked_search == Algorithm::Auto {
            let search = parameters::default_search(&named, config.search() == Some(Algorithm::AlphaBeta));
            config.set_search(search, search);
        }
        let player =
            config.network_player().context("only a checkpoint, a run or `shipped` can be tuned")?.clone();
        let (search, limit) = (player.options.algorithm, config.limit);
        let parameters = parameters::choose(named, &player.tunables, search, limit)?;
        let spsa =
            Spsa { parameters, iterations: settings.games_or(DEFAULT_GAMES).div_ceil(2), learning_rate };

        let (mut openings, referee, seed) =
            (Openings::new(settings, rules, true)?, settings.referee(&rules)?, settings.seed());
        openings
            .keep_random(|random| stored.as_ref().is_some_and(|state| state.tuning["openings"] == random));
        let described = spsa.parameters.iter().map(|one| format!("{}={},{}", one.name, one.start, one.step));
        let build = config.start_and_fingerprint(stop)?;
        let tuning = json!({
            "rules": rules.to_string(),
            "tunables": described.collect::<Vec<_>>(),
            "player": config.description,
            "openings": openings.description(),
            "seed": seed,
            "adjudication": referee.description(&rules),
            "learning_rate": learning_rate,
            "build": build,
        });
        let mut notices = config.notices.clone();
        notices.extend(openings.notices(spsa.iterations));
        notices.push(format!(
            "tuning {} of the tunables, with {search} at {limit} under {rules}",
            spsa.parameters.len()
        ));
        let state = match stored {
            Some(mut state) => {
                let name = path.display();
                if state.migrate(search, &tuning["build"]) {
                    notices.push(format!("an earlier version of this program played the games in {name}"));
                }
                notices.extend(retired.iter().map(|tunable| {
                    format!("the search no longer has {tunable}, whose value stays in {name} under `retired`")
                }));
                if let Some(difference) = state_file::first_difference(&state.tuning, &tuning) {
                    bail!(
                        "{name} holds another tuning, with {difference}; restore that, or choose another --state"
                    );
                }
                ensure!(
                    state.values.len() == spsa.parameters.len(),
                    "{name} is damaged: it needs a value for each tunable"
                );
                notices.push(format!("resuming after the {} games in {name}", state.pairs.saturating_mul(2)));
                state
            }
            None => State {
                version: VERSION,
                tuning,
                pairs: 0,
                values: spsa.start_values(),
                retired: BTreeMap::new(),
            },
        };
        let concurrency = settings.concurrency(config.threads);
        Ok(Self { spsa, player, limit, openings, referee, seed, concurrency, path, state, notices })
    }

    /// What the user should be told before play begins.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// Plays until all games are played or `stop` is raised. After each batch of games it saves its
    /// state and calls `watch`.
    pub fn play(&mut self, stop: &AtomicBool, watch: &mut dyn FnMut(&Self)) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.concurrency).build()?;
        state_file::write(&self.path, &self.state)?;
        while self.state.pairs < self.spsa.iterations {
            let first = self.state.pairs;
            let end = self.spsa.iterations.min(first + BATCH_PAIRS_PER_THREAD * self.concurrency as u64);
            // Not a parallel iterator: a worker that waits for its player's search threads would
            // steal another pair, and play it on that player's clock.
            let next = AtomicU64::new(first);
            let played = pool.broadcast(|_| {
                let pairs = iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&pair| pair < end);
                let play = |pair| {
                    let result = self.play_pair(pair, stop);
                    // A stop or an error ends the batch.
                    if !matches!(result, Ok(Some(_))) {
                        next.store(end, Relaxed);
                    }
                    (pair, result)
                };
                pairs.map(play).collect::<Vec<_>>()
            });
            let in_order: BTreeMap<_, _> = played.into_iter().flatten().collect();
            let batch: Option<Vec<_>> = in_order.into_values().collect::<Result<_>>()?;
            let Some(batch) = batch else { break };
            for (perturbation, net_wins) in batch {
                self.spsa.update(&mut self.state.values, &perturbation, net_wins);
            }
            self.state.pairs = end;
            state_file::write(&self.path, &self.state)?;
            watch(self);
        }
        Ok(())
    }

    /// A pair's two players, and the first one's wins less its losses. `None` if stopped.
    fn play_pair(&self, pair: u64, stop: &AtomicBool) -> Result<Option<(Perturbation, i32)>> {
        let mut random = random::stream(random::scramble(self.seed), pair);
        let perturbation = self.spsa.perturb(&self.state.values, pair, &mut random);
        let mut engines = [self.player.engine()?, self.player.engine()?];
        for (engine, values) in engines.iter_mut().zip(&perturbation.values) {
            let mut tunables = self.spsa.parameters.iter().zip(values);
            tunables.try_for_each(|(parameter, &value)| engine.set_tunable(parameter.name, value))?;
        }
        let (start, mut net_wins) = (self.openings.start(pair)?, 0);
        for side in Side::BOTH {
            let mut players =
                engines.each_mut().map(|engine| ClockedPlayer::new(engine, self.limit, random.clone()));
            players.rotate_left(side.index());
            let Some(game) = self.referee.play(start.opening.clone(), players, start.dice_seed, stop)? else {
                return Ok(None);
            };
            net_wins += i32::from(game.half_points(side)) - 1;
        }
        Ok(Some((perturbation, net_wins)))
    }

    /// The values so far.
    pub fn report(&self) -> TuneReport {
        let tunables = self.spsa.parameters.iter().zip(&self.state.values).map(|(parameter, &exact)| {
            TunedValue { name: parameter.name, start: parameter.start, value: exact.round() as i32, exact }
        });
        let games = self.state.pairs.saturating_mul(2);
        TuneReport {
            games,
            planned: games.max(2 * self.spsa.iterations),
            search: self.player.options.algorithm,
            tunables: tunables.collect(),
        }
    }
}

impl fmt::Display for TuneReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "    // After {} games of {}. The rows are those of src/search/tunables.rs.",
            self.games, self.search
        )?;
        self.tunables.iter().try_for_each(|TunedValue { name, start, value, .. }| {
            let row = find_tunable(name).map_err(|_| fmt::Error)?;
            write!(out, "\n    {name}: {value}, {}..={}, {}; // from {start}", row.min, row.max, row.step)
        })
    }
}
