//! Resolving settings in layers: the defaults, the run's own, a recipe, then single changes.
//! What none of those sets may follow from the budget.

mod derived;
pub(super) mod plan;
pub(super) mod request;
pub(super) mod run_config;
pub(super) mod settings;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use toml::{Table, Value};

use crate::support::files::{self, SETTINGS_LIMIT};
use crate::support::settings::Keys;
use crate::support::spelling;
use settings::{Budget, Settings};

const FORMAT_VERSION: i64 = 2;
/// The table of a run's `config.toml` that holds no settings.
const PROVENANCE: &str = "provenance";
const CONTINUE_RECIPE: &str = include_str!("../../../configs/continue.toml");

/// The recipes that are built in; the first holds every default.
const RECIPES: &[(&str, &str)] = &[
    ("default", include_str!("../../../configs/default.toml")),
    ("smoke", include_str!("../../../configs/smoke.toml")),
    ("hours", include_str!("../../../configs/hours.toml")),
    ("continue", CONTINUE_RECIPE),
    ("resnet-small", include_str!("../../../configs/resnet-small.toml")),
    ("resnet-gpu", include_str!("../../../configs/resnet-gpu.toml")),
];

impl Default for Settings {
    fn default() -> Self {
        toml::from_str(RECIPES[0].1).expect("the default recipe holds every setting")
    }
}

impl Settings {
    /// Applies a TOML file, or the built-in recipe of that name. Like each layer, it returns the keys that it set.
    pub fn apply_recipe(&mut self, path: &Path) -> Result<Vec<String>> {
        let is_bare_name = !path.is_file() && path.extension().is_none() && path.components().count() == 1;
        let text = match RECIPES.iter().find(|(name, _)| path.as_os_str().eq_ignore_ascii_case(name)) {
            // Its values of the keys that follow the budget only stand in for derived ones.
            Some(("default", text)) if is_bare_name => return self.apply_toml(text).map(|_| Vec::new()),
            Some((_, text)) if is_bare_name => (*text).to_owned(),
            None if is_bare_name => bail!(spelling::unknown(
                "recipe",
                &path.to_string_lossy(),
                RECIPES.iter().map(|recipe| recipe.0)
            )),
            _ => files::read_text(path, SETTINGS_LIMIT)?,
        };
        self.apply_toml(&text).with_context(|| path.display().to_string())
    }

    fn apply_toml(&mut self, text: &str) -> Result<Vec<String>> {
        let mut table: Table = text.parse()?;
        if let Some(version) = table
            .remove("format_version")
            .filter(|version| !matches!(version.as_integer(), Some(1..=FORMAT_VERSION)))
        {
            bail!(
                "it has format version {version}, and this program reads up to {FORMAT_VERSION}; upgrade the program"
            );
        }
        table.remove(PROVENANCE);
        self.apply_entries(flattened(table))
    }

    /// Applies `KEY=VALUE` texts.
    pub fn apply_changes(&mut self, changes: &[String]) -> Result<Vec<String>> {
        let entry = |change: &String| {
            let (key, value) = change.split_once('=').with_context(|| {
                format!("`{change}` is not of the form KEY=VALUE, as in training.batch=2048")
            })?;
            Ok((key.to_owned(), Value::from(value.trim().trim_matches(['"', '\'']))))
        };
        self.apply_entries(changes.iter().map(entry).collect::<Result<_>>()?)
    }

    fn apply_entries(&mut self, entries: Vec<(String, Value)>) -> Result<Vec<String>> {
        let mut known: Vec<String> =
            flattened(Table::try_from(&*self)?).into_iter().map(|entry| entry.0).collect();
        known.retain(|key| !key.starts_with("rules."));
        let (mut rules, mut names_budget, mut keys) = (Table::new(), false, Vec::new());
        for (typed, value) in entries {
            let key = typed.trim().to_lowercase().replace('-', "_");
            if let Some(option) = key.strip_prefix("rules.").or((key == "rules").then_some("preset")) {
                rules.insert(option.to_owned(), value);
                continue;
            }
            ensure!(known.contains(&key), spelling::unknown("setting", typed.trim(), &known));
            // A layer that names one limit replaces the whole budget.
            if key.starts_with("budget.") && !std::mem::replace(&mut names_budget, true) {
                self.budget = Budget::default();
            }
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            self.set(&key, &text.trim().to_lowercase())
                .map_err(|expected| anyhow!("{key} = {text}: expected {expected}"))?;
            keys.push(key);
        }
        self.rules = self.rules.with_table(&rules)?;
        Ok(keys)
    }

    /// Checks what no single key's range can, once every layer has been applied.
    pub fn validate(&self) -> Result<()> {
        self.rules.validate()?;
        ensure!(
            self.budget != Budget::default(),
            "the budget is empty: give --time, --generations or --playouts above 0"
        );
        let start = self.network.start_width;
        ensure!(start.is_multiple_of(32), "network.start_width must be a multiple of 32, not {start}");
        self.network.architecture().validate().map_err(|error| anyhow!("network.{error}"))
    }
}

/// The values by `section.key`.
fn flattened(table: Table) -> Vec<(String, Value)> {
    let entries = |(name, value)| match value {
        Value::Table(section) => {
            section.into_iter().map(|(key, value)| (format!("{name}.{key}"), value)).collect()
        }
        value => vec![(name, value)],
    };
    table.into_iter().flat_map(entries).collect()
}
