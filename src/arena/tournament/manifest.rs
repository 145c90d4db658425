//! A tournament's `event.json`, which keeps another tournament's games out of its folder.

use std::path::Path;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::arena::players::Selection;
use crate::arena::state_file;

pub(super) const FILE: &str = "event.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Manifest {
    version: u32,
    #[serde(rename = "event")]
    conditions: Value,
    #[serde(flatten)]
    pub selection: Selection,
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        state_file::read(&folder.join(FILE), VERSION)
    }

    pub fn write(folder: &Path, conditions: Value, selection: Selection) -> Result<()> {
        state_file::write(&folder.join(FILE), &Self { version: VERSION, conditions, selection })
    }

    /// Refuses to resume under other conditions.
    pub fn check(&self, conditions: &Value, folder: &Path) -> Result<()> {
        if let Some(difference) = state_file::first_difference(&self.conditions, conditions) {
            bail!(
                "{} holds another tournament, with {difference}; resume it with its own settings, or choose \
                 another --out",
                folder.display()
            );
        }
        Ok(())
    }
}
