//! The options that a GUI can set, and the network and rules that follow from them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::tunables::{self, find_tunable, parse_tunable};
use crate::game::Rules;
use crate::network::{DeviceChoice, Network};
use crate::search::{Engine, EngineOptions, Tunable};
use crate::support::parse::{self, HashMb, Threads, Whole};
use crate::support::spelling;
use crate::tables::Tables;

type MultiPv = Whole<1, 256>;

/// The values that an option takes.
pub(crate) enum OptionKind {
    /// A whole number from the first to the second.
    Spin(i32, i32),
    Combo(Vec<&'static str>),
    Check,
    Text,
    File,
}

pub(crate) struct Options {
    pub search: EngineOptions,
    /// For the engine's own rolls; 0 takes them from the clock.
    pub seed: u64,
    /// Whether the GUI lets it think in the opponent's time.
    pub ponder: bool,
    device: DeviceChoice,
    checkpoint: Option<(String, Network)>,
    tables: Option<(String, Tables)>,
    /// Once set, it replaces the checkpoint's own rules.
    variant: Option<Rules>,
    changes: Vec<String>,
    tunables: BTreeMap<&'static str, i32>,
}

impl Options {
    /// How UCI writes an empty text.
    pub const EMPTY: &str = "<empty>";

    pub fn new(checkpoint: Option<&Path>, variant: Option<Rules>, device: DeviceChoice) -> Result<Self> {
        let checkpoint = checkpoint.map(load).transpose()?;
        if let (Some((_, network)), Some(rules)) = (&checkpoint, &variant) {
            network.fit(rules)?;
        }
        Ok(Self {
            search: EngineOptions::default(),
            tunables: BTreeMap::new(),
            seed: 0,
            ponder: false,
            device,
            checkpoint,
            tables: None,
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
    pub(super) fn engine(&self, rules: &Rules) -> Result<(Engine, Vec<String>)> {
        let network =
            self.checkpoint.as_ref().map_or_else(|| Network::shipped(rules), |(_, own)| Ok(own.clone()))?;
        let network = network.on_device(self.device)?;
        let tables = self.tables.as_ref().map(|(_, tables)| tables.clone());
        let unused = tables
            .iter()
            .filter_map(|tables| Some(format!("no table is used: {}", tables.check(rules).err()?)));
        let notices = network.fit(rules)?.into_iter().chain(network.device_notice()).chain(unused).collect();
        let mut engine = Engine::new(network, self.search).with_tables(tables);
        self.tunables.iter().try_for_each(|(name, &value)| engine.set_tunable(name, value))?;
        Ok((engine, notices))
    }

    /// Each option's name, present value and kind.
    pub fn offered(&self) -> Vec<(&'static str, String, OptionKind)> {
        let EngineOptions { threads, hash_mb, lines, algorithm, .. } = self.search;
        let spin = |range: RangeInclusive<u64>| OptionKind::Spin(*range.start() as i32, *range.end() as i32);
        let checkpoint = self.checkpoint.as_ref().map(|(path, _)| path.clone()).unwrap_or_default();
        let presets = Rules::presets().iter().map(|(name, _)| *name).collect();
        let own = [
            ("Hash", hash_mb.to_string(), spin(HashMb::RANGE)),
            ("Threads", threads.to_string(), spin(Threads::RANGE)),
            ("MultiPV", lines.to_string(), spin(MultiPv::RANGE)),
            ("Ponder", self.ponder.to_string(), OptionKind::Check),
            ("Search", algorithm.to_string(), OptionKind::Combo(vec!["auto", "mcts", "alphabeta"])),
            ("Checkpoint", checkpoint, OptionKind::File),
            (
                "Tables",
                self.tables.as_ref().map(|(path, _)| path.clone()).unwrap_or_default(),
                OptionKind::Text,
            ),
            ("UCI_Variant", self.base().nearest_preset().0.into(), OptionKind::Combo(presets)),
            ("Rules", self.changes.join(" "), OptionKind::Text),
            ("Device", self.device.to_string(), OptionKind::Text),
            ("Seed", "0".into(), OptionKind::Spin(0, i32::MAX)),
        ];
        let tunables = tunables::offered().iter().map(|&Tunable { name, default, min, max, .. }| {
            (name, default.to_string(), OptionKind::Spin(min, max))
        });
        own.into_iter().chain(tunables).collect()
    }

    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        if find_tunable(name).is_ok() {
            self.tunables.extend([parse_tunable(name, value)?]);
            return Ok(());
        }
        let names: Vec<&str> = self.offered().into_iter().map(|(name, ..)| name).collect();
        let Some(name) = names.iter().find(|known| known.eq_ignore_ascii_case(name)) else {
            bail!(spelling::unknown("option", name, names));
        };
        self.set_known(name, if value == Self::EMPTY { "" } else { value })
            .with_context(|| format!("option {name}"))
    }

    fn set_known(&mut self, name: &str, value: &str) -> Result<()> {
        match name {
            "Hash" => self.search.hash_mb = value.parse::<HashMb>()?.as_usize(),
            "Threads" => self.search.threads = value.parse::<Threads>()?.as_usize(),
            "MultiPV" => self.search.lines = value.parse::<MultiPv>()?.as_usize(),
            "Ponder" => self.ponder = value.to_lowercase().parse().ok().context("expected true or false")?,
            "Search" => self.search.algorithm = value.parse()?,
            "Device" => self.device = value.parse()?,
            "Seed" => self.seed = parse::whole(value, 0..=u64::MAX)?,
            "Checkpoint" if value.is_empty() => self.checkpoint = None,
            "Checkpoint" => self.checkpoint = Some(load(Path::new(value))?),
            "Tables" if value.is_empty() => self.tables = None,
            "Tables" => self.tables = Some((value.into(), Tables::open(Path::new(value))?)),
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
    Ok((path.display().to_string(), crate::store::load_checkpoint(path)?))
}
