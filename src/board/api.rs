//! The requests under `/api/`.

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::analysis::{MAX_LINES, describe};
use super::game::{self, RequestGame};
use super::http::{BODY_LIMIT, Connection, HttpError};
use super::options::ServerOptions;
use super::semaphore::{Permit, Semaphore};
use super::stream::{run_streaming, run_until};
use super::tree::{PageTree, to_pgn};
use crate::arena::Level;
use crate::game::{Game, GameTree, Rules};
use crate::network::Network;
use crate::search::{Analysis, Engine, EngineOptions, Limits, Proof};
use crate::study::annotate::{Annotator, Networks};
use crate::support::random::stream;

/// Replies and analyses each have so many, so that a long analysis holds up no game.
const MAX_SEARCHES: usize = 2;
/// An abandoned analysis needs a moment to notice that its page has disconnected.
const WAIT_FOR_SEARCH: Duration = Duration::from_secs(3);
const ANALYSIS_MIB: usize = 256;
/// An analysis that has proven a win looks this far beyond it for a quicker one, and then ends.
const PLIES_PAST_WIN: u32 = 8;

#[derive(Deserialize)]
struct LoadRequest {
    text: String,
    rules: Rules,
    /// The rules hold even for a game whose tags name others.
    #[serde(default)]
    ignore_tags: bool,
}

#[derive(Deserialize)]
struct ReplyRequest {
    game: RequestGame,
    level: String,
}

#[derive(Deserialize)]
struct AnalyseRequest {
    #[serde(flatten)]
    game: RequestGame,
    lines: Option<usize>,
    /// The page shows the search as it goes, so it need not end soon.
    #[serde(default)]
    live: bool,
}

pub(super) struct Api {
    options: ServerOptions,
    networks: Networks,
    replies: Semaphore,
    analyses: Semaphore,
    /// One at a time, since it uses every core.
    annotations: Semaphore,
}

impl Api {
    pub fn new(options: ServerOptions) -> Result<Self> {
        options.network.as_ref().map(|network| network.fit(&options.rules)).transpose()?;
        let networks = Networks::new(options.network.clone());
        networks.for_rules(&options.rules)?;
        let [replies, analyses, annotations] = [MAX_SEARCHES, MAX_SEARCHES, 1].map(Semaphore::new);
        Ok(Self { options, networks, replies, analyses, annotations })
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
        let request_tree = || serde_json::from_slice::<PageTree>(body)?.replay();
        let response = match name {
            "setup" => self.setup(),
            "state" => self.state(&serde_json::from_slice::<RequestGame>(body)?.replay()?),
            "decode" => {
                // JSON has no bytes, so each comes as the character of that number.
                let bytes: Vec<u8> =
                    serde_json::from_slice::<[String; 1]>(body)?[0].chars().map(|byte| byte as u8).collect();
                json!({ "text": crate::support::files::text_of_bytes(&bytes)? })
            }
            "load" => self.load(&serde_json::from_slice(body)?)?,
            "save" => json!({ "pgn": to_pgn(request_tree()?) }),
            "reply" => self.reply(&serde_json::from_slice(body)?)?,
            "analyse" => self.analyse(&serde_json::from_slice(body)?, connection)?,
            "annotate" => self.annotate(request_tree()?, connection)?,
            _ => {
                let names = "setup, state, decode, load, save, reply, analyse and annotate";
                return Err(HttpError::new(404, format!("the requests are {names}")));
            }
        };
        Ok(connection.send_json(&response)?)
    }

    fn setup(&self) -> Value {
        let presets = Rules::presets().iter().map(|(name, rules)| (name.to_string(), json!(rules)));
        let levels = || (1..).map_while(Level::new);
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
            "levels": levels().map(|level| level.to_string()).collect::<Vec<_>>(),
            "level_texts": levels().map(Level::describe).collect::<Vec<_>>(),
            "level": Level::default().to_string(),
            "body_limit": BODY_LIMIT,
            "search_seconds": self.options.search_time.as_secs_f64(),
        })
    }

    fn state(&self, game: &Game) -> Value {
        let found = self.networks.for_rules(game.rules());
        game::state(game, found.map_or_else(|error| Some(format!("{error:#}")), |(_, notice)| notice))
    }

    fn load(&self, request: &LoadRequest) -> Result<Value> {
        let (tree, warnings) = game::load(&request.text, request.rules, request.ignore_tags)?;
        let mut state = self.state(&tree.game());
        state["tree"] = json!(PageTree::new(&tree));
        state["warnings"] = json!(warnings);
        state["pgn"] = json!(to_pgn(tree));
        Ok(state)
    }

    fn reply(&self, request: &ReplyRequest) -> Result<Value, HttpError> {
        let mut game = request.game.replay()?;
        let level: Level = request.level.parse().context("the level")?;
        let mut engine = Engine::new(self.networks.for_rules(game.rules())?.0, EngineOptions::default())
            .with_tables(self.options.tables.clone());
        let _permit = permit(&self.replies, "moves in other games")?;
        let mut random = stream(RandomState::new().hash_one(0), 0);
        let chosen = run_until(
            self.options.search_time,
            || true,
            |stop| level.choose(&mut engine, &game, &mut random, stop),
        )?;
        game.play(chosen.context("there is no legal move")?)?;
        Ok(self.state(&game))
    }

    /// Sends a line of JSON now and then, and returns the last.
    fn analyse(&self, request: &AnalyseRequest, connection: &mut Connection) -> Result<Value, HttpError> {
        let (game, lines) = (request.game.replay()?, request.lines.unwrap_or(MAX_LINES).clamp(1, MAX_LINES));
        let (network, _) = self.networks.for_rules(game.rules())?;
        let options = EngineOptions { lines, hash_mb: ANALYSIS_MIB, ..EngineOptions::default() };
        let limits = Limits::movetime(if request.live {
            self.options.analysis_time
        } else {
            self.options.search_time
        });
        let _permit = permit(&self.analyses, "other analyses")?;
        let (newest, started) = (Mutex::new(None::<Value>), Instant::now());
        let lock = || newest.lock().unwrap_or_else(PoisonError::into_inner);
        let state = || {
            let mut state = lock().clone()?;
            state["seconds"] = json!(started.elapsed().as_secs_f64());
            Some(state)
        };
        let last = run_streaming(connection, state, |stop| {
            Engine::new(network.clone(), options).with_tables(self.options.tables.clone()).search(
                &game,
                &limits,
                stop,
                &mut |analysis| {
                    let described = describe(analysis, &game, &network, lines).ok();
                    *lock() = described;
                    stop.fetch_or(is_settled(analysis), Ordering::Relaxed);
                },
            )
        })?;
        let mut state = describe(&last, &game, &network, lines)?;
        state["done"] = json!(true);
        Ok(state)
    }

    /// Sends the share that is done now and then, and returns the annotated game.
    fn annotate(&self, mut tree: GameTree, connection: &mut Connection) -> Result<Value, HttpError> {
        let (network, _) = self.networks.for_rules(tree.start().rules())?;
        let _permit = permit(&self.annotations, "another game to annotate")?;
        let (plies, searched) = (tree.main_line().count().max(1), AtomicUsize::new(0));
        let state = || {
            Some(json!({ "done": false, "share": searched.load(Ordering::Relaxed) as f64 / plies as f64 }))
        };
        let on_ply = &|| _ = searched.fetch_add(1, Ordering::Relaxed);
        run_streaming(connection, state, |stop| {
            Annotator { network, tables: self.options.tables.clone(), nodes: None, stop, on_ply }
                .annotate(&mut tree)
        })?;
        Ok(json!({ "done": true, "share": 1.0, "tree": PageTree::new(&tree) }))
    }
}

fn permit<'a>(searches: &'a Semaphore, others: &str) -> Result<Permit<'a>, HttpError> {
    searches
        .acquire(WAIT_FOR_SEARCH)
        .ok_or_else(|| HttpError::new(503, format!("the server is busy with {others}")))
}

/// With several lines, a search would go on until each of them was proven.
fn is_settled(analysis: &Analysis) -> bool {
    matches!(analysis.proof, Some(won @ Proof::Win(_)) if analysis.depth > u32::from(won.known_plies()) + PLIES_PAST_WIN)
}
