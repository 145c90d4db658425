//! A player whose files are loaded, from which any number of instances can be built.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use super::checkpoints::{Checkpoint, CheckpointLoader};
use super::external::{EngineConfig, ExternalEngine, Protocol, Wait, fairy, split_command};
use super::fingerprint::{EngineInputs, build_checksum, text_checksum};
use super::in_memory::{EvaluatorFactory, InMemory};
use super::{ForfeitReason, Material, Player, PlayerError, PlayerSpec, RandomMover};
use crate::arena::{Limit, Settings};
use crate::engine::session::parse_tunable;
use crate::game::Rules;
use crate::network::{DeviceChoice, Network};
use crate::search::{Algorithm, Engine, EngineOptions};
use crate::support::parse::Whole;
use crate::tables::Tables;

const SEARCH_OPTION: &str = "Search";

/// What holds for every player that does not say otherwise.
struct Defaults {
    rules: Rules,
    limit: Limit,
    timeout: Duration,
    device: DeviceChoice,
    search: Algorithm,
    tables: Option<Tables>,
}

/// The run that a checkpoint comes from, and how long it had been trained.
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Training {
    pub run: String,
    /// Tells apart runs of one name. Version 0.1.0 did not record it.
    pub run_id: Option<String>,
    pub seconds: f64,
}

#[derive(Clone)]
pub(crate) struct PlayerConfig {
    pub name: String,
    pub limit: Limit,
    pub threads: usize,
    pub training: Option<Training>,
    /// Its checkpoint or command and its settings. Stored tournaments compare it, so its form is fixed.
    pub description: String,
    /// What the user should know about it, such as that its network was trained on other rules.
    pub notices: Vec<String>,
    /// What its own `search` or else the match's asks for.
    pub asked_search: Algorithm,
    /// Whether that is its own.
    pub names_search: bool,
    kind: PlayerKind,
}

#[derive(Clone)]
enum PlayerKind {
    Random,
    Material,
    Network(NetworkPlayer),
    Evaluator(EvaluatorFactory),
    External(EngineConfig),
}

/// A network with the settings of its search.
#[derive(Clone)]
pub(crate) struct NetworkPlayer {
    pub network: Network,
    pub options: EngineOptions,
    pub tunables: Vec<(&'static str, i32)>,
    tables: Option<Tables>,
}

impl NetworkPlayer {
    pub fn engine(&self) -> Result<Engine> {
        let mut engine = Engine::new(self.network.clone(), self.options).with_tables(self.tables.clone());
        self.tunables.iter().try_for_each(|&(name, value)| engine.set_tunable(name, value))?;
        Ok(engine)
    }
}

/// Loads the players of the settings, under the rules asked for or else the first checkpoint's.
/// A folder gives several.
pub(crate) fn load_players(
    settings: &Settings,
    default_limit: Limit,
    loader: &mut CheckpointLoader,
) -> Result<(Rules, Vec<Vec<PlayerConfig>>)> {
    let checkpoints = (1..).zip(&settings.players).map(|(number, spec)| loader.load(number, spec));
    let checkpoints: Vec<Vec<Checkpoint>> = checkpoints.collect::<Result<_>>()?;
    let all = || checkpoints.iter().flatten();
    let rules =
        settings.rules_or(all().next().map(|first| first.network.info().rules).unwrap_or_default())?;
    let defaults = Defaults {
        rules,
        limit: settings.keys.limit().unwrap_or(default_limit),
        device: settings.keys.device.unwrap_or_default(),
        search: settings.keys.search.unwrap_or_default(),
        timeout: settings.timeout(),
        tables: settings.tables(&rules)?,
    };
    let runs: Vec<&str> = all().filter_map(|checkpoint| checkpoint.origin.run.as_deref()).collect();
    let load = |(spec, checkpoints): (&PlayerSpec, &Vec<Checkpoint>)| {
        let of_checkpoint =
            |one| PlayerConfig::of_checkpoint(spec, one, checkpoints.len() == 1, &runs, &defaults);
        match checkpoints.is_empty() {
            true => PlayerConfig::without_file(spec, &defaults).map(|player| vec![player]),
            false => checkpoints.iter().map(of_checkpoint).collect(),
        }
        .with_context(|| format!("player {}", spec.source))
    };
    Ok((rules, settings.players.iter().zip(&checkpoints).map(load).collect::<Result<_>>()?))
}

fn shipped_description(network: &Network) -> String {
    format!("shipped after {} games", network.info().progress.games)
}

/// The files that the settings and the players read, which no output may overwrite.
pub(crate) fn input_files<'a>(
    settings: &Settings,
    players: impl IntoIterator<Item = &'a PlayerConfig>,
) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = settings.input_files().collect();
    files.extend(settings.players.iter().filter_map(PlayerSpec::path).map(Path::to_owned));
    for player in players {
        if let PlayerKind::External(config) = &player.kind {
            files.extend(EngineInputs::find(config).files());
        }
    }
    files
}

impl PlayerConfig {
    fn of_checkpoint(
        spec: &PlayerSpec,
        Checkpoint { network, origin, notice }: &Checkpoint,
        is_alone: bool,
        all_runs: &[&str],
        defaults: &Defaults,
    ) -> Result<Self> {
        let generation = network.info().progress.generation;
        let name = match (spec.name(), &origin.run) {
            (Some(name), _) if is_alone => name.to_owned(),
            (Some(name), None) => format!("{name}@{}", origin.stem),
            (Some(name), Some(_)) => format!("{name}@{generation}"),
            (None, Some(run)) => format!("{}@{generation}", run_label(run, &[])),
            (None, None) => origin.stem.clone(),
        };
        let training = origin.run.as_ref().zip(origin.training_seconds).map(|(run, seconds)| Training {
            run: run_label(run, all_runs).to_owned(),
            run_id: Some(text_checksum(run)),
            seconds,
        });
        let description = format!("checkpoint {:08x}", origin.crc32);
        let mut player = Self::of_network(spec, network.clone(), description, defaults)?;
        player.notices.extend(notice.clone());
        Ok(Self { name, training, ..player })
    }

    fn without_file(spec: &PlayerSpec, defaults: &Defaults) -> Result<Self> {
        match &spec.in_memory {
            Some(InMemory::Network(network)) => {
                let description = format!("checkpoint {:08x}", network.checksum()?);
                return Self::of_network(spec, network.clone(), description, defaults);
            }
            Some(InMemory::Evaluator(factory)) => {
                ensure!(
                    defaults.search != Algorithm::AlphaBeta,
                    "a function drives only MCTS; use auto or mcts"
                );
                return Self::new(
                    spec,
                    PlayerKind::Evaluator(factory.clone()),
                    factory.description(),
                    defaults,
                );
            }
            None => {}
        }
        match spec.source.as_str() {
            "random" => Self::new(spec, PlayerKind::Random, "random".into(), defaults),
            "material" => Self::new(spec, PlayerKind::Material, "material".into(), defaults),
            "shipped" => {
                let network = Network::shipped(&defaults.rules)?;
                let description = shipped_description(&network);
                Self::of_network(spec, network, description, defaults)
            }
            fairy::PROGRAM => Self::of_command(spec, Protocol::Uci, vec![fairy::locate()?], defaults),
            source => {
                let (protocol, command) = Protocol::of_player(source).context("it names no command")?;
                Self::of_command(spec, protocol, split_command(command)?, defaults)
            }
        }
    }

    fn of_network(
        spec: &PlayerSpec,
        network: Network,
        description: String,
        defaults: &Defaults,
    ) -> Result<Self> {
        let default = EngineOptions::default();
        let options = EngineOptions {
            threads: spec.keys.threads.map_or(default.threads, Whole::as_usize),
            hash_mb: spec.keys.hash.map_or(default.hash_mb, Whole::as_usize),
            algorithm: spec.keys.search.unwrap_or(defaults.search).resolve(&network, &defaults.rules)?,
            ..default
        };
        let tunables = spec.options.iter().map(|(name, value)| parse_tunable(name, value));
        let tunables: Vec<_> = tunables.collect::<Result<_>>()?;
        let network = network.on_device(defaults.device)?;
        let notices = network.fit(&defaults.rules)?.into_iter().chain(network.device_notice()).collect();
        let EngineOptions { threads, hash_mb, algorithm, .. } = &options;
        let mut description =
            format!("{description}{} threads {threads}, hash {hash_mb}", search_clause(*algorithm));
        description.extend(tunables.iter().map(|(name, value)| format!(", {name}={value}")));
        let own_tables = spec.keys.tables.as_ref().map(|folder| Tables::open_for(folder, &defaults.rules));
        let tables = own_tables.transpose()?.or(defaults.tables.clone());
        description.extend(tables.iter().map(|tables| format!(", {}", tables.description(&defaults.rules))));
        let kind = PlayerKind::Network(NetworkPlayer { network, options, tunables, tables });
        Ok(Self { notices, ..Self::new(spec, kind, description, defaults)? })
    }

    fn of_command(
        spec: &PlayerSpec,
        protocol: Protocol,
        words: Vec<String>,
        defaults: &Defaults,
    ) -> Result<Self> {
        let (program, arguments) =
            words.split_first().context("a command must follow `uci:` or `xboard:`")?;
        let named = [
            ("Threads", spec.keys.threads.map(|threads| threads.0.to_string())),
            ("Hash", spec.keys.hash.map(|hash| hash.0.to_string())),
            ("Tables", spec.keys.tables.as_ref().map(|folder| folder.display().to_string())),
            (SEARCH_OPTION, spec.keys.search.map(|algorithm| algorithm.to_string())),
        ];
        let named = named.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
        let config = EngineConfig {
            protocol,
            program: program.clone(),
            arguments: arguments.to_vec(),
            options: named.chain(spec.options.iter().cloned()).collect(),
            variant: spec.keys.variant.clone(),
            rules: defaults.rules,
            limit: spec.keys.limit().unwrap_or(defaults.limit),
            timeout: defaults.timeout,
        };
        let options = config.options.iter().map(|(name, value)| format!(", {name}={value}"));
        let variant = config.variant.iter().map(|variant| format!(", variant {variant}"));
        let description = spec.source.clone() + &options.chain(variant).collect::<String>();
        let file_name = Path::new(program).file_name().unwrap_or_default().to_string_lossy();
        let name = spec.name().unwrap_or(&file_name).to_owned();
        Ok(Self { name, ..Self::new(spec, PlayerKind::External(config), description, defaults)? })
    }

    fn new(spec: &PlayerSpec, kind: PlayerKind, description: String, defaults: &Defaults) -> Result<Self> {
        let keys = &spec.keys;
        ensure!(
            matches!(kind, PlayerKind::External(_)) || keys.variant.is_none(),
            "only an external engine has a variant"
        );
        ensure!(
            matches!(kind, PlayerKind::External(_) | PlayerKind::Network(_))
                || keys.threads.is_none()
                    && keys.hash.is_none()
                    && keys.search.is_none()
                    && keys.tables.is_none()
                    && spec.options.is_empty(),
            "only a network or an external engine has threads, hash, search, tables and options"
        );
        let threads_option = spec.options.iter().find(|(name, _)| name.eq_ignore_ascii_case("threads"));
        let threads = keys.threads.map(Whole::as_usize).or_else(|| threads_option?.1.parse().ok());
        let limit = keys.limit().unwrap_or(defaults.limit);
        Ok(Self {
            name: spec.name().unwrap_or(&spec.source).to_owned(),
            limit,
            threads: threads.unwrap_or(1).max(1),
            training: None,
            description: format!("{description}, {limit}"),
            notices: Vec::new(),
            asked_search: keys.search.unwrap_or(defaults.search),
            names_search: keys.search.is_some_and(|search| search != Algorithm::Auto),
            kind,
        })
    }

    /// Lets the file of an earlier version's shipped model stand for it, where a stored description is of that model.
    pub fn stand_in_for_shipped(&mut self, stored: &str) {
        let shipped = self.network_player().map(|player| shipped_description(&player.network));
        if let (Some(shipped), Some((_, settings))) = (shipped, self.description.split_once(','))
            && stored.starts_with(&shipped)
        {
            self.description = format!("{shipped},{settings}");
        }
    }

    /// An instance for one thread.
    pub fn build(&self) -> Result<Box<dyn Player>> {
        Ok(match &self.kind {
            PlayerKind::Random => Box::new(RandomMover::default()),
            PlayerKind::Material => Box::new(Material::default()),
            PlayerKind::Network(player) => Box::new(player.engine()?),
            PlayerKind::Evaluator(factory) => Box::new(factory.player()),
            PlayerKind::External(config) => Box::new(ExternalEngine::new(config.clone())),
        })
    }

    /// Starts an external engine once, and refuses one that could not begin a game, such as one
    /// without the variant. If it turns out to be a build of this program, it gets the match's search.
    pub fn check_startup(&mut self, stop: &AtomicBool) -> Result<()> {
        let has_search = self.search().is_some();
        let PlayerKind::External(config) = &mut self.kind else { return Ok(()) };
        let started = config.start(Wait { timeout: config.timeout, stop }).map_err(|error| match error {
            PlayerError::Forfeit(ForfeitReason::Hang, detail) => {
                anyhow!("{detail}; --timeout allows longer")
            }
            error => error.into(),
        });
        let is_ours = started.with_context(|| format!("player {}", self.name))?.is_ours();
        if is_ours && !has_search && self.asked_search != Algorithm::Auto {
            config.options.push((SEARCH_OPTION.into(), self.asked_search.to_string()));
        }
        Ok(())
    }

    /// [`PlayerConfig::check_startup`], and then a checksum of all that decides how the player plays:
    /// its program, files and settings, but not its name or where its files lie.
    pub fn start_and_fingerprint(&mut self, stop: &AtomicBool) -> Result<String> {
        let inputs = match &self.kind {
            PlayerKind::External(config) => Some((EngineInputs::find(config), config.options.len())),
            _ => None,
        };
        self.check_startup(stop)?;
        Ok(text_checksum(&match (&self.kind, inputs) {
            (PlayerKind::External(config), Some((inputs, options))) => {
                let variant = config.variant.as_deref().unwrap_or_default();
                let added = config.options[options..].iter().map(|(name, value)| format!("\n{name}={value}"));
                format!("{}{}\n{variant}\n{}", inputs.describe(), added.collect::<String>(), self.limit)
            }
            // It ignores its limit, so it can link matches that have different ones.
            (PlayerKind::Random, _) => format!("random, build {:08x}", build_checksum()?),
            _ => format!("{}, build {:08x}", self.description, build_checksum()?),
        }))
    }

    /// The search that it plays with, if it is a network or an engine that was told one.
    pub fn search(&self) -> Option<Algorithm> {
        match &self.kind {
            PlayerKind::Network(player) => Some(player.options.algorithm),
            PlayerKind::Evaluator(_) => Some(Algorithm::Mcts),
            PlayerKind::External(config) => {
                let (_, value) =
                    config.options.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(SEARCH_OPTION))?;
                value.parse().ok().filter(|&search| search != Algorithm::Auto)
            }
            PlayerKind::Random | PlayerKind::Material => None,
        }
    }

    /// Makes a network play with that search, which its description calls `label`.
    pub fn set_search(&mut self, search: Algorithm, label: Algorithm) {
        if let PlayerKind::Network(player) = &mut self.kind {
            let before = std::mem::replace(&mut player.options.algorithm, search);
            self.description = self.description.replace(&search_clause(before), &search_clause(label));
        }
    }

    pub fn is_external(&self) -> bool {
        matches!(self.kind, PlayerKind::External(_))
    }

    pub fn network_player(&self) -> Option<&NetworkPlayer> {
        match &self.kind {
            PlayerKind::Network(player) => Some(player),
            _ => None,
        }
    }
}

/// The part of a network's description that names its search.
pub(crate) fn search_clause(search: Algorithm) -> String {
    format!(", search {search},")
}

/// The fewest last parts of a run's path that no other run ends with.
fn run_label<'a>(run: &'a str, all_runs: &[&str]) -> &'a str {
    let is_unique =
        |ending: &&str| all_runs.iter().all(|other| *other == run || !Path::new(other).ends_with(ending));
    run.rmatch_indices(std::path::is_separator)
        .map(|(slash, _)| &run[slash + 1..])
        .find(is_unique)
        .unwrap_or(run)
}
