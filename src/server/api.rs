//! The requests under `/api/`.

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::ServerOptions;
use super::analysis::describe;
use super::game::{self, RequestGame};
use super::http::{BODY_LIMIT, Connection, HttpError};
use super::semaphore::{Permit, Semaphore};
use crate::arena::Level;
use crate::game::{Game, Rules};
use crate::network::Network;
use crate::random::stream;
use crate::search::{Algorithm, Engine, EngineOptions, Limits};

const MAX_SEARCHES: usize = 2;
/// An abandoned analysis needs a moment to notice that its page has disconnected.
const WAIT_FOR_SEARCH: Duration = Duration::from_secs(3);
const TREE_MIB: usize = 256;

#[derive(Deserialize)]
struct LoadRequest {
    text: String,
    rules: Rules,
}

#[derive(Deserialize)]
struct ReplyRequest {
    game: RequestGame,
    level: String,
}

pub(super) struct Api {
    options: ServerOptions,
    /// By preset.
    shipped: Mutex<FxHashMap<&'static str, Network>>,
    searches: Semaphore,
}

impl Api {
    pub fn new(options: ServerOptions) -> Result<Self> {
        options.network.as_ref().map(|network| network.fit(&options.rules)).transpose()?;
        let api = Self { options, shipped: Mutex::default(), searches: Semaphore::new(MAX_SEARCHES) };
        api.network(&api.options.rules)?;
        Ok(api)
    }

    pub fn subtitle(&self) -> String {
        self.options.network.as_ref().map(Network::info).map_or_else(
            || "Play or analyse with the shipped models".into(),
            |info| {
                format!(
                    "Play or analyse with generation {} of a {} run",
                    info.progress.generation, info.rules
                )
            },
        )
    }

    pub fn respond(&self, name: &str, body: &[u8], connection: &mut Connection) -> Result<(), HttpError> {
        let request_game = || serde_json::from_slice::<RequestGame>(body)?.replay();
        let response = match name {
            "setup" => self.setup(),
            "state" => self.state(&request_game()?),
            "load" => {
                let LoadRequest { text, rules } = serde_json::from_slice(body)?;
                self.state(&game::load(&text, rules)?)
            }
            "reply" => self.reply(&serde_json::from_slice(body)?)?,
            "analyse" => self.analyse(&request_game()?, connection)?,
            _ => return Err(HttpError::new(404, "the requests are setup, state, load, reply and analyse")),
        };
        Ok(connection.send_json(&response)?)
    }

    fn setup(&self) -> Value {
        let presets = Rules::presets().iter().map(|(name, rules)| (name.to_string(), json!(rules)));
        json!({
            "rules": self.options.rules,
            "presets": presets.collect::<serde_json::Map<_, _>>(),
            "choices": {
                "setup": ["crosswise", "facing-e", "facing-d", "lone-raja"],
                "elephant": ["diagonal", "orthogonal", "silver"],
                "chariot": ["slide", "leap"],
                "promotion": ["minister", "by-file"],
                "raja_leap": ["false", "true"],
                "goal": ["checkmate", "capture"],
                "stalemate": ["loss", "win", "draw"],
                "bare_king": ["immediate", "reply", "off"],
                "unanswered_check": ["reroll", "loss"],
            },
            "levels": (1..).map_while(Level::new).map(|level| level.to_string()).collect::<Vec<_>>(),
            "level": Level::default().to_string(),
            "body_limit": BODY_LIMIT,
        })
    }

    fn state(&self, game: &Game) -> Value {
        let notice =
            self.network(game.rules()).map_or_else(|error| Some(format!("{error:#}")), |found| found.1);
        game::state(game, notice)
    }

    /// The network for those rules, with a notice if they are not its own.
    fn network(&self, rules: &Rules) -> Result<(Network, Option<String>)> {
        let given = self.options.network.as_ref();
        if let Some((network, Ok(notice))) = given.map(|network| (network, network.fit(rules))) {
            return Ok((network.clone(), notice));
        }
        let (preset, _) = rules.nearest_preset();
        let mut shipped = self.shipped.lock().unwrap_or_else(PoisonError::into_inner);
        let network = shipped.get(preset).cloned().map_or_else(|| Network::shipped(rules), Ok)?;
        shipped.insert(preset, network.clone());
        let replaced = given
            .map(|_| format!("the checkpoint cannot play these rules, so the shipped {preset} model does"));
        let notice = replaced.or(network.fit(rules)?);
        Ok((network, notice))
    }

    fn search_permit(&self) -> Result<Permit<'_>, HttpError> {
        let busy =
            || HttpError::new(503, format!("the server is busy with {MAX_SEARCHES} searches; try again"));
        self.searches.acquire(WAIT_FOR_SEARCH).ok_or_else(busy)
    }

    fn reply(&self, request: &ReplyRequest) -> Result<Value, HttpError> {
        let mut game = request.game.replay()?;
        let level: Level = request.level.parse().context("the level")?;
        let mut engine = Engine::new(self.network(game.rules())?.0, EngineOptions::default());
        let _permit = self.search_permit()?;
        let mut random = stream(RandomState::new().hash_one(0), 0);
        let (stop, (finished, wait)) = (&AtomicBool::new(false), mpsc::channel::<()>());
        let chosen = thread::scope(|scope| {
            scope.spawn(move || {
                // Ends early when the sender is dropped.
                wait.recv_timeout(self.options.search_time).ok();
                stop.store(true, Ordering::Relaxed);
            });
            let _finished = finished;
            level.choose(&mut engine, &game, &mut random, stop)
        })?;
        game.play(chosen.context("there is no legal move")?)?;
        Ok(self.state(&game))
    }

    /// Sends a line of JSON now and then, and returns the last. MCTS is the search that has a prior
    /// and a share for every move.
    fn analyse(&self, game: &Game, connection: &mut Connection) -> Result<Value, HttpError> {
        let options =
            EngineOptions { algorithm: Algorithm::Mcts, hash_mb: TREE_MIB, ..EngineOptions::default() };
        let mut engine = Engine::new(self.network(game.rules())?.0, options);
        let _permit = self.search_permit()?;
        let disconnected = AtomicBool::new(false);
        let last = engine.search(
            game,
            &Limits::movetime(self.options.search_time),
            &disconnected,
            &mut |analysis| {
                let sent = connection.send_json(&describe(analysis, game.position(), false));
                disconnected.fetch_or(sent.is_err(), Ordering::Relaxed);
            },
        )?;
        Ok(describe(&last, game.position(), true))
    }
}
