//! What the user asks of a match or tournament, from a TOML file and then from flags.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use toml::{Table, Value};

use crate::arena::referee::Referee;
use crate::arena::{Limit, PlayerSpec, Sprt, SprtModel, parse};
use crate::files::{self, SETTINGS_LIMIT};
use crate::game::Rules;
use crate::spelling;

const KEYS: &str = "version players rules rule games nodes movetime tc book opening_plies shuffle_book seed \
    concurrency timeout time_margin win_score win_moves draw_score draw_moves draw_after max_moves \
    sprt sprt_model alpha beta pgn gauntlet sample anchor out";
const MAX_MOVES: usize = 100_000;

/// The settings of a match or tournament. `docs/tournaments.md` lists the keys.
///
/// ```
/// let mut settings = chaturanga::arena::Settings::default();
/// settings.set("tc", "10+0.1")?;
/// settings.set_players(vec!["material".parse()?, "random".parse()?]);
/// assert!(settings.set("games", "many").is_err());
/// # Ok::<(), anyhow::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub(crate) players: Vec<PlayerSpec>,
    rules: Option<String>,
    changes: Vec<String>,
    pub(crate) limit: Option<Limit>,
    timeout: Option<Duration>,
    pub(super) games: Option<u64>,
    pub(super) book: Option<PathBuf>,
    pub(super) opening_plies: Option<usize>,
    pub(super) shuffle_book: bool,
    pub(super) seed: u64,
    pub(super) concurrency: Option<usize>,
    pub(super) referee: Referee,
    sprt: Option<[f64; 2]>,
    sprt_model: Option<SprtModel>,
    errors: [Option<f64>; 2],
    pub(super) pgn: Option<PathBuf>,
    pub(super) gauntlet: bool,
    pub(super) sample: Option<usize>,
    pub(super) anchor: Option<String>,
    pub(super) out: Option<PathBuf>,
}

impl Settings {
    /// Reads a TOML file, whose relative paths start from its own folder.
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::read_text(path, SETTINGS_LIMIT)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let read = || Self::from_table(&text.parse()?, folder);
        read().with_context(|| path.display().to_string())
    }

    /// Replaces the players.
    pub fn set_players(&mut self, players: Vec<PlayerSpec>) {
        self.players = players;
    }

    /// Sets a key, which is named as its flag is. Each `rule` adds a change to the last `rules`.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let name = parse::key(key);
        let keys = || KEYS.split_whitespace();
        ensure!(keys().any(|known| known == name), spelling::unknown("setting", key, keys()));
        self.set_known(&name, value).with_context(|| format!("{key} = `{value:.80}`"))
    }

    fn set_known(&mut self, key: &str, value: &str) -> Result<()> {
        let adjudication = &mut self.referee.adjudication;
        match key {
            "version" => ensure!(value == "1", "this program reads version 1"),
            "rules" => (self.rules, self.changes) = (Some(value.into()), Vec::new()),
            "rule" => self.changes.push(value.into()),
            "games" => self.games = Some(parse::whole(value, 1..=100_000_000)?),
            "nodes" | "movetime" | "tc" => self.limit = Some(Limit::parse(key, value)?),
            "book" => self.book = Some(value.into()),
            "opening_plies" => self.opening_plies = Some(parse::whole(value, 0..=200)?),
            "shuffle_book" => self.shuffle_book = parse::switch(value)?,
            "seed" => self.seed = parse::whole(value, 0..=u64::MAX)?,
            "concurrency" => self.concurrency = Some(parse::whole(value, 1..=1024)?),
            "timeout" => self.timeout = Some(Duration::from_secs_f64(parse::number(value, 0.01..=1e6)?)),
            "time_margin" => {
                self.referee.time_margin = Duration::from_millis(parse::whole(value, 0..=3_600_000)?)
            }
            "win_score" => adjudication.win_score = Some(parse::whole(value, 1..=100_000)?),
            "win_moves" => adjudication.win_moves = parse::whole(value, 1..=MAX_MOVES)?,
            "draw_score" => adjudication.draw_score = Some(parse::whole(value, 0..=100_000)?),
            "draw_moves" => adjudication.draw_moves = parse::whole(value, 1..=MAX_MOVES)?,
            "draw_after" => adjudication.draw_after = parse::whole(value, 0..=MAX_MOVES)?,
            "max_moves" => adjudication.max_moves = Some(parse::whole(value, 1..=MAX_MOVES)?),
            "sprt" => {
                let (elo0, elo1) = value.split_once(',').context("expected two Elo, as in 0,10")?;
                self.sprt = Some([parse::number(elo0, -1e3..=1e3)?, parse::number(elo1, -1e3..=1e3)?]);
            }
            "sprt_model" => {
                self.sprt_model = Some(match value.to_lowercase().as_str() {
                    "logistic" => SprtModel::Logistic,
                    "normalised" | "normalized" => SprtModel::Normalised,
                    _ => bail!("expected normalised or logistic"),
                });
            }
            "alpha" | "beta" => {
                self.errors[usize::from(key == "beta")] = Some(parse::number(value, 0.0..=0.5)?)
            }
            "pgn" => self.pgn = Some(value.into()),
            "gauntlet" => self.gauntlet = parse::switch(value)?,
            "sample" => self.sample = Some(parse::whole(value, 1..=1000)?),
            "anchor" => self.anchor = Some(value.into()),
            "out" => self.out = Some(value.into()),
            _ => bail!("expected a list of players"),
        }
        Ok(())
    }

    fn from_table(table: &Table, folder: &Path) -> Result<Self> {
        let limits = table.keys().filter(|key| Limit::KEYS.contains(&parse::key(key).as_str()));
        ensure!(limits.count() <= 1, "give only one of nodes, movetime and tc");
        let (mut settings, mut changes) = (Self::default(), Vec::new());
        for (key, value) in table {
            match (parse::key(key).as_str(), value) {
                ("players", Value::Array(players)) => {
                    for (number, player) in (1..).zip(players) {
                        let player = read_player(player, folder);
                        settings.players.push(player.with_context(|| format!("player {number}"))?);
                    }
                }
                ("rule", Value::Array(listed)) => changes.extend(listed.iter().map(plain)),
                ("rule", change) => changes.push(plain(change)),
                ("rules", Value::Table(options)) => {
                    let (preset, changed) = Rules::default().with_table(options)?.nearest_preset();
                    settings.rules = Some(preset.into());
                    changes.splice(..0, changed);
                }
                ("rules", Value::String(name)) if !folder.join(name).is_file() => settings.set(key, name)?,
                ("rules" | "book" | "pgn" | "out", Value::String(path)) => {
                    settings.set(key, &folder.join(path).to_string_lossy())?;
                }
                _ => settings.set(key, &plain(value))?,
            }
        }
        Ok(Self { changes, ..settings })
    }

    /// The rules asked for; unless a preset or file was named, the changes apply to `usual`.
    pub(crate) fn rules_or(&self, usual: impl FnOnce() -> Result<Rules>) -> Result<Rules> {
        Ok(match &self.rules {
            Some(name) => Rules::choose(name, &self.changes)?,
            None => usual()?.with_changes(&self.changes)?,
        })
    }

    pub(crate) fn timeout(&self) -> Duration {
        self.timeout.unwrap_or(Duration::from_secs(10))
    }

    pub(super) fn sprt(&self) -> Result<Option<Sprt>> {
        let model = self.sprt_model.unwrap_or(SprtModel::Normalised);
        let errors = self.errors.map(|chance| chance.unwrap_or(0.05));
        self.sprt.map(|hypotheses| Sprt::new(model, hypotheses, errors)).transpose()
    }
}

/// A player as on the command line, or a table with the key `player` and that player's settings.
fn read_player(value: &Value, folder: &Path) -> Result<PlayerSpec> {
    let source = value.get("player").unwrap_or(value).as_str();
    let mut spec =
        PlayerSpec::read(source.context("expected a text, or a table with the key `player`")?, folder)?;
    for (key, value) in value.as_table().into_iter().flatten().filter(|(key, _)| *key != "player") {
        match value {
            Value::Table(options) if ["option", "options"].contains(&key.as_str()) => {
                options
                    .iter()
                    .try_for_each(|(name, value)| spec.set(&format!("option.{name}"), &plain(value)))?;
            }
            _ => spec.set(key, &plain(value))?,
        }
    }
    Ok(spec)
}

/// A value as it would be typed after a flag.
fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(values) => values.iter().map(plain).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}
