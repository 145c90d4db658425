//! From a request to the settings, and to the network that a new run starts from. Nothing is written.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::derived;
use super::run_config::RunConfig;
use super::settings::{Derive, Settings};
use crate::game::Rules;
use crate::network::{Architecture, CheckpointInfo, Network};
use crate::store::RunFolder;
use crate::store::load_checkpoint;
use crate::support::machine;

/// The value of `--from` that names the built-in model, unless there is a file of that name.
const SHIPPED: &str = "shipped";
/// The usual number of random moves would leave little of a given position.
const RANDOM_PLIES_AFTER_STARTS: usize = 4;

/// What to train. Settings are resolved in the order of these fields, each over those before.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// The run's folder. If it holds a run, that resumes with its own settings.
    pub run: PathBuf,
    /// A checkpoint, or a run, whose weights, architecture and rules a new run starts from. `shipped`
    /// is the built-in model of the chosen rules.
    pub from: Option<PathBuf>,
    /// Another run whose games are learned from first. A new run takes its rules.
    pub games_from: Option<PathBuf>,
    /// A TOML file, or the name of a built-in recipe.
    pub recipe: Option<PathBuf>,
    /// Single settings, such as `training.batch=2048` or `budget.time=10m`.
    pub settings: Vec<String>,
    /// A preset or a rules file.
    pub rules: Option<String>,
    /// Single rules, such as `elephant=silver`.
    pub rule_changes: Vec<String>,
    /// An EPD, FEN or PGN file of the positions that a new run's games begin from.
    pub starts: Option<PathBuf>,
    /// How many plies of each PGN game in `starts` lead to its position. `None` is all.
    pub opening_plies: Option<usize>,
}

impl Request {
    /// A run in that folder, with the default settings.
    pub fn new(run: impl Into<PathBuf>) -> Self {
        Self {
            run: run.into(),
            from: None,
            games_from: None,
            recipe: None,
            settings: Vec::new(),
            rules: None,
            rule_changes: Vec::new(),
            starts: None,
            opening_plies: None,
        }
    }
}

/// The settings of a run that has weights already: its own, changed by the request.
pub(crate) fn for_resumed_run(request: &Request, mut config: RunConfig) -> Result<RunConfig> {
    let width = config.settings.network.value_width;
    apply(request, &mut config)?;
    derive(&mut config, width)?;
    Ok(config)
}

/// The settings of a new run, and the network of `--from`. `stored` is what an earlier start left
/// before it could save any weights.
pub(crate) fn for_new_run(
    request: &Request,
    stored: Option<RunConfig>,
) -> Result<(RunConfig, Option<Network>)> {
    let mut config = RunConfig::default();
    let other_rules = request.games_from.as_deref().map(|path| RunFolder::open(path)?.rules()).transpose()?;
    config.provenance.derived = derived::RULES.iter().map(|&(key, _)| key.to_owned()).collect();
    config.settings.rules = other_rules.unwrap_or_default();
    let mut network = None;
    if let Some(path) = &request.from {
        let (loaded, name) = if path.as_os_str().eq_ignore_ascii_case(SHIPPED) && !path.exists() {
            (Network::shipped(&wanted_rules(request, &config)?)?, SHIPPED.to_owned())
        } else {
            let loaded = load_checkpoint(path)?;
            config.settings.rules = other_rules.unwrap_or(loaded.info().rules);
            (loaded, absolute(path)?)
        };
        let info = loaded.info();
        config.settings.network.set_architecture(info.architecture);
        config.settings.apply_toml(super::CONTINUE_RECIPE)?;
        if !pieces_move_alike(&info.rules, &wanted_rules(request, &config)?) {
            config.settings.derive = Derive::Adapt;
        }
        config.provenance.from = Some(name);
        config.provenance.from_network = Some(format!(
            "{}, {}, generation {}, {} games",
            info.architecture, info.rules, info.progress.generation, info.progress.games
        ));
        network = Some(loaded);
    }
    if let Some(path) = &request.starts {
        config.settings.selfplay.random_plies = RANDOM_PLIES_AFTER_STARTS;
        config.provenance.derived.retain(|key| key != "selfplay.long_start_share");
        config.provenance.starts = Some(absolute(path)?);
    }
    if let Some(stored) = stored {
        (config.settings, config.provenance.derived) = (stored.settings, stored.provenance.derived);
    }
    apply(request, &mut config)?;
    let width = match network.as_ref().map(|network| network.info().architecture) {
        Some(Architecture::Sparse(shape)) => shape.value_width,
        _ => 0,
    };
    derive(&mut config, width)?;
    let Settings { network: wanted, seed, .. } = config.settings;
    // Under other rules or starts, or in a larger network, the first weights hold less than the last.
    let has_same_task = |info: &&CheckpointInfo| {
        (info.rules, info.architecture) == (config.settings.rules, wanted.architecture())
            && config.settings.follows_budget()
            && config.settings.derive != Derive::Adapt
            && request.starts.is_none()
    };
    let continued = network.as_ref().map(Network::info).filter(has_same_task);
    config.provenance.from_positions = continued.map(|info| info.progress.positions);
    let grow = |network: Network| {
        network.grown(wanted.architecture_at(0.0, Some(network.info().architecture)), seed)
    };
    Ok((
        config,
        network.map(grow).transpose().context("the checkpoint to start from does not fit the settings")?,
    ))
}

/// The rules that the request makes of a configuration's.
fn wanted_rules(request: &Request, config: &RunConfig) -> Result<Rules> {
    let mut wanted = config.clone();
    apply(request, &mut wanted)?;
    Ok(wanted.settings.rules)
}

/// If not, what a network knows of a piece's worth is wrong. The other rules change little of that.
fn pieces_move_alike(one: &Rules, other: &Rules) -> bool {
    (one.elephant, one.chariot, one.promotion) == (other.elephant, other.chariot, other.promotion)
}

/// Names the settings that are riskier for a trained network than those of the recipe `continue`.
pub(crate) fn warning_for_continuing(config: &RunConfig) -> Result<Option<String>> {
    let (settings, mut safe) = (&config.settings, Settings::default());
    safe.apply_toml(super::CONTINUE_RECIPE)?;
    if settings.follows_budget() {
        safe.selfplay.simulations = derived::CONTINUING_SIMULATIONS;
    }
    let (ours, limit) = (&settings.training, &safe.training);
    let checks = [
        ("training.learning_rate", ours.learning_rate > limit.learning_rate),
        ("training.warmup_positions", ours.warmup_positions < limit.warmup_positions),
        ("training.window_base", ours.window_base < limit.window_base),
        ("selfplay.simulations", settings.selfplay.simulations < safe.selfplay.simulations),
    ];
    let keys: Vec<&str> = checks
        .into_iter()
        .filter(|&(key, is_riskier)| {
            is_riskier && !config.provenance.derived.iter().any(|derived| derived == key)
        })
        .map(|(key, _)| key)
        .collect();
    Ok((!keys.is_empty()).then(|| {
        format!("the network may get weaker at first: these settings override what --from chooses to keep it safe: {}", keys.join(", "))
    }))
}

/// A path as [`super::run_config::Provenance`] records it.
pub(crate) fn absolute(path: &Path) -> Result<String> {
    Ok(std::path::absolute(path)?.display().to_string())
}

/// Applies the request's recipe, single settings and rules, in that order. A key that they set no
/// longer follows the budget.
fn apply(request: &Request, RunConfig { settings, provenance }: &mut RunConfig) -> Result<()> {
    let mut chosen = Vec::new();
    if let Some(recipe) = &request.recipe {
        chosen = settings.apply_recipe(recipe)?;
        // The recipe `default` chooses nothing, but has put its stand-ins over the derived values.
        provenance.derived_for.take_if(|_| chosen.is_empty());
    }
    chosen.extend(settings.apply_changes(&request.settings)?);
    if chosen.iter().any(|key| key == "network.value_width")
        && provenance.derived.iter().any(|key| key == "network.start_width")
    {
        // Whoever names a width gets it at once, unless they also name one to start from.
        if !chosen.iter().any(|key| key == "network.start_width") {
            settings.network.start_width = 0;
        }
        chosen.push("network.start_width".into());
    }
    provenance.derived.retain(|key| !chosen.contains(key));
    settings.rules = match &request.rules {
        Some(name) => Rules::choose(name, &request.rule_changes)?,
        None => settings.rules.with_changes(&request.rule_changes)?,
    };
    settings.validate()
}

/// Sets the keys that follow the budget, unless they were derived for this one. A network of
/// `least_width` value units exists, and cannot shrink.
fn derive(RunConfig { settings, provenance }: &mut RunConfig, least_width: usize) -> Result<()> {
    if !settings.follows_budget() {
        (provenance.derived, provenance.derived_for) = Default::default();
    } else if provenance.derived_for.replace(settings.budget.to_string()) != provenance.derived_for {
        let scale = derived::Scale::of(settings, machine::memory_bytes().unwrap_or(u64::MAX));
        let values = derived::RULES.iter().map(|&(key, rule)| (key, rule(&scale)));
        let change = |(key, value): (&str, f64)| {
            let value = if key == "network.value_width" { value.max(least_width as f64) } else { value };
            provenance.derived.iter().any(|derived| derived == key).then(|| format!("{key}={value}"))
        };
        settings.apply_changes(&values.filter_map(change).collect::<Vec<_>>())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::{Request, for_new_run, warning_for_continuing};

    #[test]
    fn continuing_warns_only_of_settings_that_override_the_safe_ones() {
        let warning = |settings: &[&str]| {
            let mut request = Request::new("unused");
            (request.from, request.settings) =
                (Some("shipped".into()), settings.iter().map(|&text| text.into()).collect());
            warning_for_continuing(&for_new_run(&request, None).unwrap().0).unwrap()
        };
        assert_eq!(warning(&["training.learning_rate=1e-4"]), None);
        assert_eq!(warning(&["selfplay.simulations=100"]), None);
        assert!(warning(&["selfplay.simulations=8"]).unwrap().ends_with(": selfplay.simulations"));
        assert!(warning(&["training.learning_rate=0.003"]).unwrap().ends_with(": training.learning_rate"));
    }
}
