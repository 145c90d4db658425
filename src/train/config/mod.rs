//! Resolving settings in layers: the defaults, the run's own, a recipe, then single changes.

pub(super) mod settings;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use toml::{Table, Value};

use crate::files::{self, SETTINGS_LIMIT};
use crate::game::Rules;
use crate::network::CheckpointInfo;
use crate::spelling;
use settings::Settings;

const FORMAT_VERSION: i64 = 1;
const LONGEST_UNSAVED: Duration = Duration::from_secs(30);

/// The recipes that are built in; the first holds every default.
const RECIPES: &[(&str, &str)] = &[
    ("default", include_str!("../../../configs/default.toml")),
    ("smoke", include_str!("../../../configs/smoke.toml")),
    ("hours", include_str!("../../../configs/hours.toml")),
    ("resnet-small", include_str!("../../../configs/resnet-small.toml")),
    ("resnet-gpu", include_str!("../../../configs/resnet-gpu.toml")),
];

/// The least and the most that each number may be.
const RANGES: &[(&str, f64, f64)] = &[
    ("seed", 0.0, i64::MAX as f64),
    ("threads", 0.0, 1024.0),
    ("budget.generations", 0.0, 1e8),
    ("network.value_width", 32.0, 2048.0),
    ("network.policy_width", 32.0, 2048.0),
    ("network.blocks", 1.0, 64.0),
    ("network.channels", 8.0, 1024.0),
    ("selfplay.games_in_flight", 1.0, 16384.0),
    ("selfplay.games", 1.0, 1e5),
    ("selfplay.simulations", 2.0, 1e5),
    ("selfplay.final_simulations", 2.0, 1e5),
    ("selfplay.candidates", 2.0, 256.0),
    ("selfplay.value_scale", 0.001, 100.0),
    ("selfplay.exploration", 0.0, 100.0),
    ("selfplay.first_play_penalty", -2.0, 2.0),
    ("selfplay.random_start_share", 0.0, 1.0),
    ("selfplay.random_plies", 0.0, 200.0),
    ("selfplay.lone_raja_lapses", 0.0, 1.0),
    ("training.batch", 1.0, 65536.0),
    ("training.reuse", 0.01, 100.0),
    ("training.learning_rate", 1e-9, 1.0),
    ("training.final_learning_rate", 0.0, 1.0),
    ("training.weight_decay", 0.0, 1.0),
    ("training.policy_weight", 0.0, 100.0),
    ("training.lambda", 0.0, 1.0),
    ("training.window_base", 1000.0, 1e9),
    ("training.window_share", 0.0, 1.0),
    ("training.window_limit", 1000.0, 1e9),
    ("evaluation.checks", 0.0, 1000.0),
    ("evaluation.nodes", 1.0, 1e6),
    ("evaluation.pairs", 1.0, 1e4),
    ("trainer.least_positions", 0.0, 1e8),
    ("trainer.borrow_share", 0.01, 1.0),
    ("storage.checkpoints", 1.0, 1e5),
    ("storage.limit_gb", 0.0, 1e9),
];

/// The words that each text may be.
const WORDS: &[(&str, &[&str])] =
    &[("device", &["auto", "cpu", "cuda", "mps"]), ("network.family", &["sparse", "resnet"])];

/// Settings that are being resolved.
pub(crate) struct Config {
    /// By `section.key`, in the order of the defaults.
    values: Vec<(String, Value)>,
    pub rules: Rules,
}

impl Config {
    pub fn defaults() -> Self {
        Self {
            values: flattened(RECIPES[0].1.parse().expect("the defaults are TOML")),
            rules: Rules::default(),
        }
    }

    /// Takes over a checkpoint's rules and architecture.
    pub fn follow(&mut self, info: &CheckpointInfo) -> Result<()> {
        self.rules = info.rules;
        self.apply(Table::from_iter([("network".to_owned(), Value::try_from(info.architecture)?)]))
    }

    /// Applies a TOML file, or the built-in recipe of that name.
    pub fn apply_recipe(&mut self, path: &Path) -> Result<()> {
        let is_bare_name = !path.is_file() && path.extension().is_none() && path.components().count() == 1;
        let text = match RECIPES.iter().find(|(name, _)| path.as_os_str().eq_ignore_ascii_case(name)) {
            Some((_, text)) if is_bare_name => (*text).to_owned(),
            None if is_bare_name => bail!(spelling::unknown(
                "recipe",
                &path.to_string_lossy(),
                RECIPES.iter().map(|recipe| recipe.0)
            )),
            _ => files::read_text(path, SETTINGS_LIMIT)?,
        };
        text.parse()
            .map_err(Into::into)
            .and_then(|table| self.apply(table))
            .with_context(|| path.display().to_string())
    }

    /// Applies `KEY=VALUE` texts.
    pub fn apply_changes(&mut self, changes: &[String]) -> Result<()> {
        let entry = |change: &String| {
            let (key, value) = change.split_once('=').with_context(|| {
                format!("`{change}` is not of the form KEY=VALUE, as in training.batch=2048")
            })?;
            Ok((key.to_owned(), Value::from(value.trim().trim_matches(['"', '\'']))))
        };
        self.apply_entries(changes.iter().map(entry).collect::<Result<_>>()?)
    }

    fn apply(&mut self, mut table: Table) -> Result<()> {
        if let Some(version) =
            table.remove("format_version").filter(|version| version.as_integer() != Some(FORMAT_VERSION))
        {
            bail!(
                "it has format version {version}, and this program reads up to {FORMAT_VERSION}; upgrade the program"
            );
        }
        self.apply_entries(flattened(table))
    }

    fn apply_entries(&mut self, entries: Vec<(String, Value)>) -> Result<()> {
        let (mut rules, mut budget_named) = (Table::new(), false);
        for (typed, value) in entries {
            let key = typed.trim().to_lowercase().replace('-', "_");
            if let Some(option) = key.strip_prefix("rules.").or((key == "rules").then_some("preset")) {
                rules.insert(option.to_owned(), value);
                continue;
            }
            let Some(place) = self.values.iter().position(|(known, _)| *known == key) else {
                bail!(spelling::unknown("setting", typed.trim(), self.values.iter().map(|(known, _)| known)));
            };
            let value = checked(&key, &value, &self.values[place].1)?;
            if key.starts_with("budget.") && !std::mem::replace(&mut budget_named, true) {
                for (_, limit) in self.values.iter_mut().filter(|(known, _)| known.starts_with("budget.")) {
                    *limit = if limit.is_str() { "0s".into() } else { 0.into() };
                }
            }
            self.values[place].1 = value;
        }
        self.rules = self.rules.with_table(&rules)?;
        Ok(())
    }

    /// The settings, and the text of a `config.toml` that holds all of them.
    pub fn resolve(self) -> Result<(Settings, String)> {
        self.rules.validate()?;
        let mut table = Table::from_iter([("format_version".to_owned(), FORMAT_VERSION.into())]);
        for (key, value) in self.values {
            match key.split_once('.') {
                Some((section, key)) => {
                    let section = table.entry(section).or_insert_with(|| Table::new().into());
                    section.as_table_mut().and_then(|section| section.insert(key.to_owned(), value))
                }
                None => table.insert(key, value),
            };
        }
        table.insert("rules".to_owned(), Value::try_from(self.rules)?);
        let text = toml::to_string(&table)?;
        let settings: Settings = table.try_into()?;
        let has_limit = !settings.budget.time.is_zero() || settings.budget.generations > 0;
        ensure!(has_limit, "the budget is empty: give --time or --generations above 0");
        let save_every = settings.storage.save_every;
        ensure!(
            save_every <= LONGEST_UNSAVED,
            "storage.save_every = {}: expected at most {LONGEST_UNSAVED:?}, so that a crash costs under a minute",
            humantime::format_duration(save_every)
        );
        settings.network.validate().map_err(|error| anyhow!("network.{error}"))?;
        Ok((settings, text))
    }
}

fn flattened(table: Table) -> Vec<(String, Value)> {
    let entries = |(name, value)| match value {
        Value::Table(section) => {
            section.into_iter().map(|(key, value)| (format!("{name}.{key}"), value)).collect()
        }
        value => vec![(name, value)],
    };
    table.into_iter().flat_map(entries).collect()
}

/// A value as the type of the setting's default, if the setting allows it.
fn checked(key: &str, given: &Value, default: &Value) -> Result<Value> {
    let text = given.as_str().map_or_else(|| given.to_string(), str::to_owned);
    let refusal = |allowed: String| anyhow!("{key} = {text}: expected {allowed}");
    let word = text.trim().to_lowercase();
    if let Some(&(_, least, most)) = RANGES.iter().find(|range| range.0 == key) {
        let word = word.replace('_', "");
        let number = word.parse::<f64>().ok().filter(|number| (least..=most).contains(number));
        return match number {
            Some(number) if default.is_float() => Ok(number.into()),
            Some(number) if number.fract() == 0.0 => Ok(word.parse().unwrap_or(number as i64).into()),
            _ => Err(refusal(format!(
                "a {}number from {least} to {most}",
                if default.is_float() { "" } else { "whole " }
            ))),
        };
    }
    if let Some((_, words)) = WORDS.iter().find(|words| words.0 == key) {
        return if words.contains(&word.as_str()) {
            Ok(word.into())
        } else {
            Err(refusal(format!("one of {}", words.join(", "))))
        };
    }
    if default.is_bool() {
        return word.parse::<bool>().map(Value::from).map_err(|_| refusal("true or false".into()));
    }
    let time = humantime::parse_duration(&word).ok().filter(|time| time.as_secs() <= 3650 * 86_400);
    let time = time
        .ok_or_else(|| refusal("a time of at most ten years with its unit, such as 90s, 10m or 3h".into()))?;
    Ok(humantime::format_duration(time).to_string().into())
}
