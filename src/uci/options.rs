//! The options of the UCI engine, and the network and rules that follow from them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::tunables::{self, find_tunable, parse_tunable};
use crate::game::Rules;
use crate::network::{DeviceChoice, Network};
use crate::parse::{self, HashMb, Threads, Whole};
use crate::search::{Engine, EngineOptions, Tunable};
use crate::spelling;

const NAMES: [&str; 9] =
    ["Hash", "Threads", "MultiPV", "Search", "Checkpoint", "UCI_Variant", "Rules", "Seed", "Device"];
const EMPTY: &str = "<empty>";

type MultiPv = Whole<1, 256>;

pub(super) struct Options {
    pub search: EngineOptions,
    /// For the engine's own rolls; 0 takes them from the clock.
    pub seed: u64,
    device: DeviceChoice,
    checkpoint: Option<(String, Network)>,
    /// Once set, it replaces the checkpoint's own rules.
    variant: Option<Rules>,
    changes: Vec<String>,
    tunables: BTreeMap<&'static str, i32>,
}

impl Options {
    pub fn new(checkpoint: Option<&Path>, variant: Option<Rules>, device: DeviceChoice) -> Result<Self> {
        let checkpoint = checkpoint.map(load).transpose()?;
        if let (Some((_, network)), Some(rules)) = (&checkpoint, &variant) {
            network.fit(rules)?;
        }
        Ok(Self {
            search: EngineOptions::default(),
            tunables: BTreeMap::new(),
            seed: 0,
            device,
            checkpoint,
            variant,
            changes: Vec::new(),
        })
    }

    pub fn rules(&self) -> Result<Rules> {
        Ok(self.base().with_changes(&self.changes)?)
    }

    fn base(&self) -> Rules {
        self.variant.or(self.checkpoint.as_ref().map(|(_, network)| network.info().rules)).unwrap_or_default()
    }

    /// An engine for the options, and what the user should know about its network.
    pub fn engine(&self) -> Result<(Engine, Vec<String>)> {
        let rules = self.rules()?;
        let network =
            self.checkpoint.as_ref().map_or_else(|| Network::shipped(&rules), |(_, own)| Ok(own.clone()))?;
        let network = network.on_device(self.device)?;
        let notices = network.fit(&rules)?.into_iter().chain(network.device_notice()).collect();
        let mut engine = Engine::new(network, self.search);
        self.tunables.iter().try_for_each(|(name, &value)| engine.set_tunable(name, value))?;
        Ok((engine, notices))
    }

    /// The `option` lines.
    pub fn describe(&self) -> String {
        let EngineOptions { threads, hash_mb, lines, algorithm, .. } = self.search;
        let checkpoint = self.checkpoint.as_ref().map_or(EMPTY, |(path, _)| path);
        let device = self.device;
        let (preset, _) = self.base().nearest_preset();
        let presets: String = Rules::presets().iter().flat_map(|(name, _)| [" var ", name]).collect();
        let limits = |range: RangeInclusive<u64>| format!("min {} max {}", range.start(), range.end());
        let [hash_limits, thread_limits, line_limits] =
            [HashMb::RANGE, Threads::RANGE, MultiPv::RANGE].map(limits);
        let tunables = tunables::offered().iter().map(|Tunable { name, default, min, max, .. }| {
            format!("\noption name {name} type spin default {default} min {min} max {max}")
        });
        format!(
            "option name Hash type spin default {hash_mb} {hash_limits}\n\
             option name Threads type spin default {threads} {thread_limits}\n\
             option name MultiPV type spin default {lines} {line_limits}\n\
             option name Search type combo default {algorithm} var auto var mcts var alphabeta\n\
             option name Checkpoint type string default {checkpoint}\n\
             option name UCI_Variant type combo default {preset}{presets}\n\
             option name Rules type string default {EMPTY}\n\
             option name Device type string default {device}\n\
             option name Seed type spin default 0 min 0 max {}{}",
            i32::MAX,
            tunables.collect::<String>()
        )
    }

    /// Applies what follows the word `setoption`. A refused value changes nothing.
    pub fn set(&mut self, text: &str) -> Result<()> {
        let rest = text.strip_prefix("name").context("expected `setoption name NAME value VALUE`")?;
        let (name, value) = rest.split_once(" value").unwrap_or((rest, ""));
        let (name, value) = (name.trim(), value.trim());
        if find_tunable(name).is_ok() {
            self.tunables.extend([parse_tunable(name, value)?]);
            return Ok(());
        }
        let Some(name) = NAMES.into_iter().find(|known| known.eq_ignore_ascii_case(name)) else {
            bail!(spelling::unknown(
                "option",
                name,
                NAMES.into_iter().chain(tunables::offered().iter().map(|tunable| tunable.name))
            ));
        };
        self.set_known(name, if value == EMPTY { "" } else { value })
            .with_context(|| format!("option {name}"))
    }

    fn set_known(&mut self, name: &str, value: &str) -> Result<()> {
        match name {
            "Hash" => self.search.hash_mb = value.parse::<HashMb>()?.as_usize(),
            "Threads" => self.search.threads = value.parse::<Threads>()?.as_usize(),
            "MultiPV" => self.search.lines = value.parse::<MultiPv>()?.as_usize(),
            "Search" => self.search.algorithm = value.parse()?,
            "Device" => self.device = value.parse()?,
            "Seed" => self.seed = parse::whole(value, 0..=u64::MAX)?,
            "Checkpoint" if value.is_empty() => self.checkpoint = None,
            "Checkpoint" => self.checkpoint = Some(load(Path::new(value))?),
            "UCI_Variant" => self.variant = Some(Rules::preset(value)?),
            _ => {
                let changes: Vec<String> =
                    value.split([' ', ',']).filter(|word| !word.is_empty()).map(Into::into).collect();
                // The variant may be set next, so the changes need only suit some preset.
                if !Rules::presets().iter().any(|(_, preset)| preset.with_changes(&changes).is_ok()) {
                    self.base().with_changes(&changes)?;
                }
                self.changes = changes;
            }
        }
        Ok(())
    }
}

fn load(path: &Path) -> Result<(String, Network)> {
    Ok((path.display().to_string(), crate::readers::load_checkpoint(path)?))
}
