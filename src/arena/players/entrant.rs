//! A player that is ready to play: its files are loaded, and any number of copies can be seated.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::handshake::Launch;
use super::outside::Outside;
use super::spec::{BUILT_IN, UCI_PREFIX};
use super::{Fault, Material, Offence, Player, PlayerSpec, RandomMover, fairy};
use crate::arena::Limit;
use crate::game::Rules;
use crate::network::Network;
use crate::search::{Engine, EngineOptions};
use crate::spelling;
use crate::store::RunFolder;

/// What holds for every player that does not say otherwise.
pub(crate) struct Terms {
    pub rules: Rules,
    pub limit: Limit,
    pub timeout: Duration,
}

/// Where a checkpoint comes from, and how long it had been trained.
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Training {
    pub run: String,
    pub seconds: f64,
}

pub(crate) struct Entrant {
    pub name: String,
    pub limit: Limit,
    pub threads: usize,
    pub training: Option<Training>,
    /// Changes whenever the way that it plays might.
    pub identity: String,
    /// Why its network is not at home under these rules.
    pub notice: Option<String>,
    mind: Mind,
}

enum Mind {
    Random,
    Material,
    Network(Network, EngineOptions),
    Outside(Launch),
}

/// The files that were picked from each folder, so that a run that trains on does not change them.
pub(crate) type Samples = BTreeMap<String, Vec<String>>;

impl PlayerSpec {
    /// The checkpoints that this player stands for: none, one, or an even sample of a folder's.
    pub(crate) fn checkpoints(&self, sample: usize, samples: &mut Samples) -> Result<Vec<PathBuf>> {
        let path = Path::new(&self.source);
        if BUILT_IN.contains(&self.source.as_str()) || self.source.starts_with(UCI_PREFIX) {
            return Ok(Vec::new());
        }
        if !path.exists() {
            let allowed = BUILT_IN.into_iter().chain(["uci:COMMAND", "a checkpoint file", "a run folder"]);
            bail!("no such file or folder, and {}", spelling::unknown("player", &self.source, allowed));
        }
        if !path.is_dir() {
            return Ok(vec![path.to_owned()]);
        }
        let key = path.canonicalize()?.display().to_string();
        if !samples.contains_key(&key) {
            let names = sample_folder(path, sample)?.into_iter();
            let names = names.map(|file| file.strip_prefix(path).unwrap_or(&file).display().to_string());
            samples.insert(key.clone(), names.collect());
        }
        Ok(samples[&key].iter().map(|name| path.join(name)).collect())
    }
}

fn sample_folder(folder: &Path, sample: usize) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    if folder.join("config.toml").exists() {
        let run = RunFolder::open(folder)?;
        let mut kept = run.checkpoints()?;
        // A run does not keep every generation, so its newest may be in no numbered file.
        if run.latest().is_file() {
            let generation = Network::load(&run.latest())?.info().progress.generation;
            let is_newer = kept.last().is_none_or(|(last, _)| *last < generation);
            // That file changes as the run trains on, and so would keep a tournament from resuming.
            kept.extend((is_newer && (sample == 1 || kept.len() < 2)).then(|| (generation, run.latest())));
        }
        files.extend(kept.into_iter().map(|(_, file)| file));
    } else {
        for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
            files.extend(
                Some(entry?.path()).filter(|file| file.extension().is_some_and(|end| end == "safetensors")),
            );
        }
        // By length first, so that 9 comes before 10.
        files.sort_by_key(|file| (file.as_os_str().len(), file.clone()));
    }
    ensure!(!files.is_empty(), "{} holds no checkpoint (*.safetensors)", folder.display());
    let (last, gaps) = (files.len() - 1, sample.min(files.len()) - 1);
    Ok((0..=gaps).rev().map(|back| files[last - back * last / gaps.max(1)].clone()).collect())
}

impl Entrant {
    /// The entrants for a player and its [`PlayerSpec::checkpoints`].
    pub fn open(spec: &PlayerSpec, checkpoints: &[PathBuf], terms: &Terms) -> Result<Vec<Self>> {
        let in_player = || format!("player {}", spec.source);
        if checkpoints.is_empty() {
            return Ok(vec![Self::without_file(spec, terms).with_context(in_player)?]);
        }
        let open = |file: &PathBuf| {
            let network = Network::load(file)?;
            let generation = network.info().progress.generation;
            let identity = format!("checkpoint {:08x}", crc32fast::hash(&fs::read(file)?));
            let run = run_of(file);
            let stem = file.file_stem().unwrap_or_default().to_string_lossy();
            let name = match (&spec.name, &run) {
                (Some(name), _) if checkpoints.len() == 1 => name.clone(),
                (Some(name), None) => format!("{name}@{stem}"),
                (Some(name), Some(_)) => format!("{name}@{generation}"),
                (None, Some(run)) => format!("{}@{generation}", run.name()),
                (None, None) => stem.into_owned(),
            };
            let entrant = Self::of_network(spec, network, identity, terms).with_context(in_player)?;
            Ok(Self { name, training: run.and_then(|run| training(&run, generation)), ..entrant })
        };
        checkpoints.iter().map(open).collect()
    }

    fn without_file(spec: &PlayerSpec, terms: &Terms) -> Result<Self> {
        match spec.source.as_str() {
            "random" => Self::new(spec, Mind::Random, "random".into(), terms),
            "material" => Self::new(spec, Mind::Material, "material".into(), terms),
            "shipped" => {
                let network = Network::shipped(&terms.rules)?;
                let identity = format!("shipped after {} games", network.info().progress.games);
                Self::of_network(spec, network, identity, terms)
            }
            fairy::PROGRAM => Self::of_command(spec, vec![fairy::locate()?], terms),
            source => {
                let words = shlex::split(&source[UCI_PREFIX.len()..]);
                Self::of_command(spec, words.context("a quotation mark is never closed")?, terms)
            }
        }
    }

    fn of_network(spec: &PlayerSpec, network: Network, identity: String, terms: &Terms) -> Result<Self> {
        let usual = EngineOptions::default();
        let options = EngineOptions {
            threads: spec.threads.unwrap_or(usual.threads),
            hash_mb: spec.hash_mb.unwrap_or(usual.hash_mb),
            algorithm: spec.algorithm.unwrap_or(usual.algorithm),
            ..usual
        };
        let notice = network.fit(&terms.rules)?;
        let EngineOptions { threads, hash_mb, algorithm, .. } = &options;
        let identity = format!("{identity}, search {algorithm}, threads {threads}, hash {hash_mb}");
        Ok(Self { notice, ..Self::new(spec, Mind::Network(network, options), identity, terms)? })
    }

    fn of_command(spec: &PlayerSpec, words: Vec<String>, terms: &Terms) -> Result<Self> {
        let (program, arguments) = words.split_first().context("a command must follow `uci:`")?;
        let named = [
            ("Threads", spec.threads.map(|threads| threads.to_string())),
            ("Hash", spec.hash_mb.map(|hash| hash.to_string())),
            ("Search", spec.algorithm.map(|algorithm| algorithm.to_string())),
        ];
        let named = named.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
        let launch = Launch {
            program: program.clone(),
            arguments: arguments.to_vec(),
            options: named.chain(spec.options.iter().cloned()).collect(),
            variant: spec.variant.clone(),
            rules: terms.rules,
            timeout: terms.timeout,
        };
        let options = launch.options.iter().map(|(name, value)| format!(", {name}={value}"));
        let variant = spec.variant.iter().map(|variant| format!(", variant {variant}"));
        let identity = spec.source.clone() + &options.chain(variant).collect::<String>();
        let file_name = Path::new(program).file_name().unwrap_or_default().to_string_lossy();
        let name = spec.name.clone().unwrap_or_else(|| file_name.into_owned());
        Ok(Self { name, ..Self::new(spec, Mind::Outside(launch), identity, terms)? })
    }

    fn new(spec: &PlayerSpec, mind: Mind, identity: String, terms: &Terms) -> Result<Self> {
        ensure!(
            matches!(mind, Mind::Outside(_)) || spec.variant.is_none() && spec.options.is_empty(),
            "only an outside engine has a variant and options"
        );
        ensure!(
            matches!(mind, Mind::Outside(_) | Mind::Network(..))
                || spec.threads.or(spec.hash_mb).is_none() && spec.algorithm.is_none(),
            "only a network or an outside engine has threads, hash and search"
        );
        let threads_option = spec.options.iter().find(|(name, _)| name.eq_ignore_ascii_case("threads"));
        let limit = spec.limit.unwrap_or(terms.limit);
        Ok(Self {
            name: spec.name.clone().unwrap_or_else(|| spec.source.clone()),
            limit,
            threads: spec.threads.or_else(|| threads_option?.1.parse().ok()).unwrap_or(1).max(1),
            training: None,
            identity: format!("{identity}, {limit}"),
            notice: None,
            mind,
        })
    }

    /// A copy of its own for one thread.
    pub fn seat(&self) -> Box<dyn Player> {
        match &self.mind {
            Mind::Random => Box::new(RandomMover::default()),
            Mind::Material => Box::new(Material::default()),
            Mind::Network(network, options) => Box::new(Engine::new(network.clone(), *options)),
            Mind::Outside(launch) => Box::new(Outside::new(launch.clone())),
        }
    }

    /// Refuses a player that could not even begin a game, such as an engine without the variant.
    pub fn audition(&self, stop: &AtomicBool) -> Result<()> {
        match &self.mind {
            Mind::Outside(launch) => {
                launch.start(launch.timeout, stop).map(drop).map_err(|fault| match fault {
                    Fault::Forfeit(Offence::Hang, detail) => anyhow!("{detail}; --timeout allows longer"),
                    fault => fault.into(),
                })
            }
            _ => Ok(()),
        }
        .with_context(|| format!("player {}", self.name))
    }

    pub fn is_outside(&self) -> bool {
        matches!(self.mind, Mind::Outside(_))
    }
}

/// The run that a checkpoint lies in, directly or in a folder of its own.
fn run_of(file: &Path) -> Option<RunFolder> {
    let file = file.canonicalize().ok()?;
    let run = file.ancestors().skip(1).take(2).find_map(|folder| RunFolder::open(folder).ok())?;
    let is_listed = run.checkpoints().ok()?.iter().any(|(_, listed)| *listed == file);
    (is_listed || run.latest() == file).then_some(run)
}

fn training(run: &RunFolder, generation: u32) -> Option<Training> {
    let metrics = run.metrics().ok()?;
    let seconds = metrics.iter().find(|line| line.generation == generation).map(|line| line.seconds);
    Some(Training { run: run.name(), seconds: seconds.or((generation == 0).then_some(0.0))? })
}
