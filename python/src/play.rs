//! Self-play and matches.

use std::path::PathBuf;

use anyhow::Result;
use chaturanga::arena::{PlayerSpec, Settings, Tournament};
use chaturanga::selfplay::RecordedSelfPlay;
use pyo3::prelude::*;

use crate::background::Background;
use crate::convert::{raise, warn, whole};
use crate::data::Game;
use crate::network::Network;
use crate::rules::{Rules, rules_from};

/// The games of one call are held in memory.
const MAX_GAMES: u64 = 100_000;

#[pyclass(module = "chaturanga._native")]
pub struct SelfPlay(RecordedSelfPlay);

#[pymethods]
impl SelfPlay {
    #[new]
    fn new(
        run: PathBuf,
        rules: Option<&Bound<'_, PyAny>>,
        seed: &Bound<'_, PyAny>,
        settings: Vec<(String, String)>,
    ) -> PyResult<Self> {
        let (rules, seed) = (rules.map(rules_from).transpose()?, whole("seed", seed, 0..=u64::MAX)?);
        RecordedSelfPlay::open(&run, rules, seed, &settings).map(Self).map_err(raise)
    }

    fn rules(&self) -> Rules {
        Rules(*self.0.rules())
    }

    fn generation(&self) -> u32 {
        self.0.generation()
    }

    fn play(&mut self, evaluator: &Bound<'_, PyAny>, games: &Bound<'_, PyAny>) -> PyResult<Vec<Game>> {
        let (py, games, mut background) =
            (games.py(), whole("games", games, 1..=MAX_GAMES)?, Background::new());
        if let Ok(network) = evaluator.cast::<Network>() {
            network.get().check_fit(py, self.0.rules())?;
        }
        let mut evaluator = background.evaluator(evaluator)?;
        background.run(py, |stop| self.0.play(&mut *evaluator, games, stop)?.iter().map(Game::new).collect())
    }
}

/// Each player is a text as on the command line, or a name with a network or a function. Returns
/// the report as JSON.
#[pyfunction]
pub fn play_match(
    py: Python<'_>,
    players: Vec<(String, Option<Bound<'_, PyAny>>)>,
    rules: Option<&Bound<'_, PyAny>>,
    keys: Vec<(String, String)>,
) -> PyResult<String> {
    let (mut settings, mut background) = (Settings::default(), Background::new());
    let spec = |(name, given): &(String, Option<Bound<'_, PyAny>>)| {
        let Some(given) = given else { return name.parse() };
        Ok(match given.cast::<Network>() {
            Ok(network) => PlayerSpec::of_network(name, network.get().0.clone()),
            Err(_) => {
                let remote = background.remote(given);
                PlayerSpec::of_evaluator(name, move || Box::new(remote.clone()))
            }
        })
    };
    settings.set_players(players.iter().map(spec).collect::<Result<_>>().map_err(raise)?);
    if let Some(rules) = rules {
        let (preset, changes) = rules_from(rules)?.nearest_preset();
        settings.set("rules", preset).map_err(raise)?;
        changes.iter().try_for_each(|change| settings.set("rule", change)).map_err(raise)?;
    }
    keys.iter().try_for_each(|(key, value)| settings.set(key, value)).map_err(raise)?;
    let mut tournament = Background::new().run(py, |stop| Tournament::open_match(&settings, stop))?;
    warn(py, tournament.notices())?;
    let mut forfeits = Vec::new();
    background.run(py, |stop| {
        tournament.play(stop, &mut |_, forfeit| forfeits.extend(forfeit.map(str::to_owned)))
    })?;
    warn(py, forfeits)?;
    serde_json::to_string(&tournament.match_report()).map_err(raise)
}
