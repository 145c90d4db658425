//! A player as the user wrote it, before any file is opened.

use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};

use super::fairy;
use crate::arena::{Limit, parse};
use crate::search::Algorithm;
use crate::spelling;

pub(super) const BUILT_IN: [&str; 4] = ["random", "material", "shipped", fairy::PROGRAM];
pub(super) const UCI_PREFIX: &str = "uci:";
const OPTION_PREFIX: &str = "option.";
const KEYS: [&str; 9] =
    ["name", "nodes", "movetime", "tc", "threads", "hash", "search", "variant", "option.NAME"];

/// A checkpoint, a folder, `random`, `material`, `shipped`, `fairy-stockfish` or `uci:COMMAND`,
/// and then any settings of its own, as in `best.safetensors,nodes=400,name=Fast`.
#[derive(Clone, Debug, Default)]
pub struct PlayerSpec {
    pub(super) source: String,
    pub(super) name: Option<String>,
    pub(super) limit: Option<Limit>,
    pub(super) threads: Option<usize>,
    pub(super) hash_mb: Option<usize>,
    pub(super) algorithm: Option<Algorithm>,
    pub(super) variant: Option<String>,
    pub(super) options: Vec<(String, String)>,
}

impl PlayerSpec {
    pub(crate) fn set(&mut self, key: &str, value: &str) -> Result<()> {
        ensure!(!format!("{key}{value}").contains(char::is_control), "{key:?} holds a control character");
        let (key, value) = (key.trim(), value.trim());
        if let Some(option) = key.strip_prefix(OPTION_PREFIX) {
            self.options.push((option.to_owned(), value.to_owned()));
            return Ok(());
        }
        let name = parse::key(key);
        ensure!(KEYS.contains(&name.as_str()), spelling::unknown("setting of a player", key, KEYS));
        self.set_known(&name, value).with_context(|| format!("{key} = `{value}`"))
    }

    fn set_known(&mut self, key: &str, value: &str) -> Result<()> {
        match key {
            "name" if value.is_empty() || value.len() > 200 => bail!("a name has 1 to 200 bytes"),
            "name" => self.name = Some(value.to_owned()),
            "threads" => self.threads = Some(parse::whole(value, 1..=256)?),
            "hash" => self.hash_mb = Some(parse::whole(value, 1..=65536)?),
            "search" => self.algorithm = Some(value.parse()?),
            "variant" => self.variant = Some(value.to_owned()),
            _ if self.limit.is_some() => bail!("a player has only one of nodes, movetime and tc"),
            _ => self.limit = Some(Limit::parse(key, value)?),
        }
        Ok(())
    }

    /// Reads a player whose path, if it is relative, starts from `folder`.
    pub(crate) fn read(text: &str, folder: &Path) -> Result<Self> {
        let is_command = text.starts_with(UCI_PREFIX);
        let (mut source, mut settings) = (text.trim(), Vec::new());
        // A command or a path may hold commas of its own, so settings are taken from the end.
        while let Some((rest, last)) = source.rsplit_once(',') {
            let Some((key, value)) = last.split_once('=') else { break };
            let is_known = KEYS.contains(&parse::key(key).as_str()) || key.trim().starts_with(OPTION_PREFIX);
            let has_arguments = is_command && rest.trim().contains(' ');
            if !is_known && has_arguments || folder.join(source).exists() {
                break;
            }
            settings.push((key, value));
            source = rest.trim();
        }
        let source = match source.to_lowercase() {
            word if BUILT_IN.contains(&word.as_str()) => word,
            _ if is_command => source.to_owned(),
            _ => folder.join(source).display().to_string(),
        };
        let mut spec = Self { source, ..Self::default() };
        for (key, value) in settings.into_iter().rev() {
            spec.set(key, value).with_context(|| format!("player `{text}`"))?;
        }
        Ok(spec)
    }
}

impl FromStr for PlayerSpec {
    type Err = anyhow::Error;
    fn from_str(text: &str) -> Result<Self> {
        Self::read(text, Path::new(""))
    }
}
