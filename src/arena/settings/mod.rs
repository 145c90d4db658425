//! The settings of a match or tournament, from a TOML file and then from flags.

mod keys;
pub(super) mod values;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use toml::{Table, Value};

use super::referee::Referee;
use super::{Adjudication, PlayerSpec};
use crate::game::Rules;
use crate::support::files::{self, SETTINGS_LIMIT};
use crate::support::parse::{self, Whole};
use crate::support::spelling;
use crate::support::stats::{Sprt, SprtModel};
use crate::tables::Tables;
use keys::Keys;
use values::as_text;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const DEFAULT_ERROR_RATE: f64 = 0.05;

/// The settings of a match or tournament. `docs/tournaments.md` lists the keys, which as
/// [`clap::Args`] are also flags.
///
/// ```
/// let mut settings = chaturanga::arena::Settings::default();
/// settings.set("tc", "10+0.1")?;
/// settings.set_players(vec!["material".parse()?, "random".parse()?]);
/// assert!(settings.set("games", "many").is_err());
/// # Ok::<(), anyhow::Error>(())
/// ```
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Settings {
    #[command(flatten)]
    pub(super) keys: Keys,
    #[arg(skip)]
    pub(super) players: Vec<PlayerSpec>,
    #[arg(skip)]
    rules: Option<String>,
    #[arg(skip)]
    rule_changes: Vec<String>,
    /// The TOML file that was read.
    #[arg(skip)]
    file: Option<PathBuf>,
}

impl Settings {
    /// Reads a TOML file, whose relative paths start from its own folder.
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::read_text(path, SETTINGS_LIMIT)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let read = || Self::from_table(&text.parse()?, folder);
        Ok(Self { file: Some(path.to_owned()), ..read().with_context(|| path.display().to_string())? })
    }

    /// Replaces the players.
    pub fn set_players(&mut self, players: Vec<PlayerSpec>) {
        self.players = players;
    }

    /// Sets a key, which is named as its flag is. Each `rule` adds a change to the last `rules`.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        self.set_value(key, value.into())
    }

    /// Takes the value of each flag that was given when clap parsed `flags`.
    pub fn override_with(&mut self, flags: Self) {
        self.keys.override_with(flags.keys);
    }

    fn set_value(&mut self, key: &str, value: Value) -> Result<()> {
        match parse::key(key).as_str() {
            "version" => {
                let version = as_text(&value);
                ensure!(version == "1", "version = `{version:.80}`: this program reads version 1");
            }
            "players" => bail!("{key}: expected a list of players"),
            "rules" => (self.rules, self.rule_changes) = (Some(as_text(&value)), Vec::new()),
            "rule" => self.rule_changes.push(as_text(&value)),
            name if Keys::names().any(|known| known == name) => {
                self.keys.override_with(values::with_one_key(key, value)?);
            }
            _ => bail!(spelling::unknown(
                "setting",
                key,
                Keys::names().chain(["version", "players", "rules", "rule"])
            )),
        }
        Ok(())
    }

    fn from_table(table: &Table, folder: &Path) -> Result<Self> {
        let (mut settings, mut rule_changes) = (Self::default(), Vec::new());
        for (key, value) in table {
            let limit = settings.keys.limit();
            match (parse::key(key).as_str(), value) {
                ("players", Value::Array(players)) => {
                    for (number, player) in (1..).zip(players) {
                        let player = PlayerSpec::from_toml(player, folder);
                        settings.players.push(player.with_context(|| format!("player {number}"))?);
                    }
                }
                ("rule", Value::Array(listed)) => rule_changes.extend(listed.iter().map(as_text)),
                ("rule", change) => rule_changes.push(as_text(change)),
                ("rules", Value::Table(options)) => {
                    let (preset, changed) = Rules::default().with_table(options)?.nearest_preset();
                    settings.rules = Some(preset.into());
                    rule_changes.splice(..0, changed);
                }
                ("rules", Value::String(name)) if folder.join(name).is_file() => {
                    settings.set(key, &folder.join(name).to_string_lossy())?;
                }
                _ => settings.set_value(key, value.clone())?,
            }
            ensure!(
                limit.is_none() || limit == settings.keys.limit(),
                "give only one of nodes, movetime and tc"
            );
        }
        let Keys { book, pgn, out, tables, .. } = &mut settings.keys;
        [book, pgn, out, tables].into_iter().flatten().for_each(|path| *path = folder.join(&path));
        Ok(Self { rule_changes, ..settings })
    }

    /// The rules asked for; unless a preset or file was named, the changes apply to `default`.
    pub(super) fn rules_or(&self, default: Rules) -> Result<Rules> {
        Ok(match &self.rules {
            Some(name) => Rules::choose(name, &self.rule_changes)?,
            None => default.with_changes(&self.rule_changes)?,
        })
    }

    /// The files that the settings themselves name for reading. Players have theirs.
    pub(super) fn input_files(&self) -> impl Iterator<Item = PathBuf> {
        [self.file.clone(), self.keys.book.clone(), self.rules.as_ref().map(PathBuf::from)]
            .into_iter()
            .flatten()
    }

    pub(super) fn games_or(&self, default: u64) -> u64 {
        self.keys.games.map_or(default, |games| games.0)
    }

    pub(super) fn seed(&self) -> u64 {
        self.keys.seed.map_or(0, |seed| seed.0)
    }

    pub(super) fn is_gauntlet(&self) -> bool {
        self.keys.gauntlet.as_ref().is_some_and(|switch| switch.0)
    }

    pub(super) fn timeout(&self) -> Duration {
        self.keys.timeout.as_ref().map_or(DEFAULT_TIMEOUT, |timeout| timeout.0)
    }

    /// How many games to play at once, if a player uses at most that many threads.
    pub(super) fn concurrency(&self, threads: usize) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        self.keys.concurrency.map_or((cores / threads).max(1), Whole::as_usize)
    }

    pub(super) fn tables(&self, rules: &Rules) -> Result<Option<Tables>> {
        self.keys.tables.as_ref().map(|folder| Tables::open_for(folder, rules)).transpose()
    }

    pub(super) fn referee(&self, rules: &Rules) -> Result<Referee> {
        let (keys, default) = (&self.keys, Adjudication::default());
        let adjudication = Adjudication {
            win_score: keys.win_score.map(|score| score.0 as u32),
            win_moves: keys.win_moves.map_or(default.win_moves, Whole::as_usize),
            draw_score: keys.draw_score.map(|score| score.0 as u32),
            draw_moves: keys.draw_moves.map_or(default.draw_moves, Whole::as_usize),
            draw_after: keys.draw_after.map_or(default.draw_after, Whole::as_usize),
            max_moves: keys.max_moves.map(Whole::as_usize),
        };
        Ok(Referee {
            adjudication,
            tables: self.tables(rules)?,
            time_margin: Duration::from_millis(keys.time_margin.map_or(0, |margin| margin.0)),
        })
    }

    pub(super) fn sprt(&self) -> Result<Option<Sprt>> {
        let Keys { sprt, sprt_model, alpha, beta, .. } = &self.keys;
        let model = sprt_model.as_ref().map_or(SprtModel::Normalised, |model| model.0);
        let rates = [alpha, beta].map(|rate| rate.as_ref().map_or(DEFAULT_ERROR_RATE, |rate| rate.0));
        sprt.as_ref().map(|bounds| Sprt::new(model, bounds.0, rates)).transpose()
    }
}
