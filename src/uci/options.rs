//! The options of the UCI engine, and the network and rules that follow from them.

use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::game::Rules;
use crate::network::Network;
use crate::parse;
use crate::search::{Engine, EngineOptions};
use crate::spelling;

const NAMES: [&str; 8] =
    ["Hash", "Threads", "MultiPV", "Search", "Checkpoint", "UCI_Variant", "Rules", "Seed"];
const EMPTY: &str = "<empty>";

pub(super) struct Setup {
    pub options: EngineOptions,
    /// For the engine's own rolls; 0 takes them from the clock.
    pub seed: u64,
    checkpoint: Option<(String, Network)>,
    /// Once set, it replaces the checkpoint's own rules.
    variant: Option<Rules>,
    changes: Vec<String>,
}

impl Setup {
    pub fn new(checkpoint: Option<&Path>, variant: Option<Rules>) -> Result<Self> {
        let checkpoint = checkpoint.map(load).transpose()?;
        if let (Some((_, network)), Some(rules)) = (&checkpoint, &variant) {
            network.fit(rules)?;
        }
        Ok(Self { options: EngineOptions::default(), seed: 0, checkpoint, variant, changes: Vec::new() })
    }

    pub fn rules(&self) -> Result<Rules> {
        Ok(self.base().with_changes(&self.changes)?)
    }

    fn base(&self) -> Rules {
        self.variant.or(self.checkpoint.as_ref().map(|(_, network)| network.info().rules)).unwrap_or_default()
    }

    /// An engine for the options, and a notice if its network plays other rules than its own.
    pub fn engine(&self) -> Result<(Engine, Option<String>)> {
        let rules = self.rules()?;
        let network =
            self.checkpoint.as_ref().map_or_else(|| Network::shipped(&rules), |(_, own)| Ok(own.clone()))?;
        let notice = network.fit(&rules)?;
        Ok((Engine::new(network, self.options), notice))
    }

    /// The `option` lines.
    pub fn describe(&self) -> String {
        let EngineOptions { threads, hash_mb, lines, algorithm, .. } = self.options;
        let checkpoint = self.checkpoint.as_ref().map_or(EMPTY, |(path, _)| path);
        let (preset, _) = self.base().nearest_preset();
        let presets: String = Rules::presets().iter().flat_map(|(name, _)| [" var ", name]).collect();
        format!(
            "option name Hash type spin default {hash_mb} min 1 max 65536\n\
             option name Threads type spin default {threads} min 1 max 256\n\
             option name MultiPV type spin default {lines} min 1 max 256\n\
             option name Search type combo default {algorithm} var auto var mcts var alphabeta\n\
             option name Checkpoint type string default {checkpoint}\n\
             option name UCI_Variant type combo default {preset}{presets}\n\
             option name Rules type string default {EMPTY}\n\
             option name Seed type spin default 0 min 0 max {}",
            i32::MAX
        )
    }

    /// Applies what follows the word `setoption`. A refused value changes nothing.
    pub fn set(&mut self, text: &str) -> Result<()> {
        let rest = text.strip_prefix("name").context("expected `setoption name NAME value VALUE`")?;
        let (name, value) = rest.split_once(" value").unwrap_or((rest, ""));
        let (name, value) = (name.trim(), value.trim());
        let Some(name) = NAMES.into_iter().find(|known| known.eq_ignore_ascii_case(name)) else {
            bail!(spelling::unknown("option", name, NAMES));
        };
        self.set_known(name, if value == EMPTY { "" } else { value })
            .with_context(|| format!("option {name}"))
    }

    fn set_known(&mut self, name: &str, value: &str) -> Result<()> {
        match name {
            "Hash" => self.options.hash_mb = parse::whole(value, 1..=65536)?,
            "Threads" => self.options.threads = parse::whole(value, 1..=256)?,
            "MultiPV" => self.options.lines = parse::whole(value, 1..=256)?,
            "Search" => self.options.algorithm = value.parse()?,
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
