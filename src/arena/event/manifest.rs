//! A tournament's `event.json`, which keeps another event's games out of its folder.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::arena::players::Samples;
use crate::files;

const FILE: &str = "event.json";
const VERSION: u32 = 1;
const SIZE_LIMIT: u64 = 16 << 20;

#[derive(Serialize, Deserialize)]
pub(super) struct Manifest {
    version: u32,
    event: Value,
    pub samples: Samples,
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(FILE);
        if !path.exists() {
            return Ok(None);
        }
        let (text, name) = (files::read_text(&path, SIZE_LIMIT)?, path.display());
        let read: Value = serde_json::from_str(&text).with_context(|| format!("{name} is damaged"))?;
        let version = &read["version"];
        ensure!(
            *version == VERSION,
            "{name} has version {version}, and this program reads version {VERSION}"
        );
        serde_json::from_value(read).with_context(|| format!("{name} is damaged"))
    }

    pub fn write(folder: &Path, event: Value, samples: Samples) -> Result<()> {
        let text = serde_json::to_string_pretty(&Self { version: VERSION, event, samples })?;
        files::publish_bytes(&folder.join(FILE), text.as_bytes())
    }

    /// Refuses to resume as another event, and names the first difference.
    pub fn admit(&self, event: &Value, folder: &Path) -> Result<()> {
        let mut settings = event.as_object().into_iter().flatten();
        if let Some((key, now)) = settings.find(|&(key, now)| self.event[key] != *now) {
            let before = &self.event[key];
            let mut items = before.as_array().into_iter().flatten().zip(now.as_array().into_iter().flatten());
            let (before, now) = items.find(|(before, now)| before != now).unwrap_or((before, now));
            bail!(
                "{} holds another tournament, with {key} {before} and not {now}; \
                 resume it with its own settings, or choose another --out",
                folder.display()
            );
        }
        Ok(())
    }
}
