//! A player as the user wrote it, before any file is opened.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use toml::Value;

use super::external::{Protocol, fairy};
use super::in_memory::{EvaluatorFactory, InMemory};
use crate::arena::limit::{Limit, Movetime, Nodes};
use crate::arena::settings::values::{self, PlayerName, as_text, optional_keys};
use crate::network::{Evaluator, Network};
use crate::search::{Algorithm, TimeControl};
use crate::support::parse::{self, HashMb, Threads};
use crate::support::spelling;

pub(super) const BUILT_IN: [&str; 4] = ["random", "material", "shipped", fairy::PROGRAM];
const OPTION_PREFIX: &str = "option.";

optional_keys! {
    /// A player's own settings.
    pub(super) struct PlayerKeys {
        name: PlayerName,
        nodes: Nodes,
        movetime: Movetime,
        tc: TimeControl,
        threads: Threads,
        hash: HashMb,
        search: Algorithm,
        variant: String,
        tables: PathBuf,
    }
}

impl PlayerKeys {
    pub fn limit(&self) -> Option<Limit> {
        Limit::first_of(self.nodes, self.movetime, self.tc)
    }

    fn has(key: &str) -> bool {
        Self::KEYS.contains(&parse::key(key).as_str())
    }
}

/// A checkpoint, a folder, `random`, `material`, `shipped`, `fairy-stockfish`, `uci:COMMAND` or
/// `xboard:COMMAND`, and then any settings of its own, as in `best.safetensors,nodes=400,name=Fast`.
#[derive(Clone, Debug, Default)]
pub struct PlayerSpec {
    pub(super) source: String,
    pub(super) keys: PlayerKeys,
    /// An engine's options, which for a network are tunables.
    pub(super) options: Vec<(String, String)>,
    /// With this, `source` is only a name.
    pub(super) in_memory: Option<InMemory>,
}

impl PlayerSpec {
    /// A network that is already loaded, under that name.
    pub fn of_network(name: &str, network: Network) -> Self {
        Self { source: name.into(), in_memory: Some(InMemory::Network(network)), ..Self::default() }
    }

    /// MCTS over the evaluators that `make` gives, one for each game, under that name. Nothing tells
    /// whether two such players are the same, so a later one never resumes this one's games.
    pub fn of_evaluator(name: &str, make: impl Fn() -> Box<dyn Evaluator> + Send + Sync + 'static) -> Self {
        let factory = EvaluatorFactory::new(Box::new(make));
        Self { source: name.into(), in_memory: Some(InMemory::Evaluator(factory)), ..Self::default() }
    }

    /// The file or folder that it names, if it is one.
    pub(super) fn path(&self) -> Option<&Path> {
        let is_path =
            !BUILT_IN.contains(&self.source.as_str()) && Protocol::of_player(&self.source).is_none();
        (is_path && self.in_memory.is_none()).then(|| Path::new(&self.source))
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.keys.name.as_ref().map(|name| name.0.as_str())
    }

    fn set(&mut self, key: &str, value: &str) -> Result<()> {
        ensure!(!format!("{key}{value}").contains(char::is_control), "{key:?} holds a control character");
        let (key, value) = (key.trim(), value.trim());
        if let Some(option) = key.strip_prefix(OPTION_PREFIX) {
            self.options.push((option.to_owned(), value.to_owned()));
            return Ok(());
        }
        let allowed = PlayerKeys::KEYS.iter().chain(&["option.NAME"]);
        ensure!(PlayerKeys::has(key), spelling::unknown("setting of a player", key, allowed));
        let newer: PlayerKeys = values::with_one_key(key, value.into())?;
        ensure!(
            self.keys.limit().and(newer.limit()).is_none(),
            "a player has only one of nodes, movetime and tc"
        );
        self.keys.update(newer);
        Ok(())
    }

    /// A player as on the command line, or a table with the key `player` and that player's settings.
    pub(crate) fn from_toml(value: &Value, folder: &Path) -> Result<Self> {
        let source = value.get("player").unwrap_or(value).as_str();
        let mut spec =
            Self::parse(source.context("expected a text, or a table with the key `player`")?, folder)?;
        for (key, value) in value.as_table().into_iter().flatten().filter(|(key, _)| *key != "player") {
            match value {
                Value::Table(options) if ["option", "options"].contains(&key.as_str()) => {
                    for (name, value) in options {
                        spec.set(&format!("{OPTION_PREFIX}{name}"), &as_text(value))?;
                    }
                }
                _ => spec.set(key, &as_text(value))?,
            }
        }
        spec.keys.tables.iter_mut().for_each(|tables| *tables = folder.join(&tables));
        Ok(spec)
    }

    /// A relative path starts from `folder`.
    fn parse(text: &str, folder: &Path) -> Result<Self> {
        let is_command = Protocol::of_player(text).is_some();
        let (mut source, mut settings) = (text.trim(), Vec::new());
        // A command or a path may hold commas of its own, so settings are taken from the end.
        while let Some((rest, last)) = source.rsplit_once(',') {
            let Some((key, value)) = last.split_once('=') else { break };
            let is_known = PlayerKeys::has(key) || key.trim().starts_with(OPTION_PREFIX);
            let has_arguments = is_command && rest.trim().contains(' ');
            if !is_known && has_arguments || folder.join(source).exists() {
                break;
            }
            settings.push((key, value));
            source = rest.trim();
        }
        let source = match source.to_lowercase() {
            word if BUILT_IN.contains(&word.as_str()) => word,
            _ if is_command => source.to_owned(),
            _ => folder.join(source).display().to_string(),
        };
        let mut spec = Self { source, ..Self::default() };
        for (key, value) in settings.into_iter().rev() {
            spec.set(key, value).with_context(|| format!("player `{text}`"))?;
        }
        Ok(spec)
    }
}

impl FromStr for PlayerSpec {
    type Err = anyhow::Error;
    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text, Path::new(""))
    }
}
