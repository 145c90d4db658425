//! The values of settings, as they are typed in flags, TOML files and UCI options.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use anyhow::{Context, Result, bail};

/// A key in the one spelling that is compared.
pub(crate) fn key(typed: &str) -> String {
    typed.trim().to_lowercase().replace('-', "_")
}

pub(crate) fn whole<T: FromStr + PartialOrd + Display>(text: &str, range: RangeInclusive<T>) -> Result<T> {
    let parsed = text.trim().replace('_', "").parse().ok().filter(|value| range.contains(value));
    parsed.with_context(|| format!("expected a whole number from {} to {}", range.start(), range.end()))
}

pub(crate) fn number(text: &str, range: RangeInclusive<f64>) -> Result<f64> {
    let parsed = text.trim().parse().ok().filter(|value| range.contains(value));
    parsed.with_context(|| format!("expected a number from {} to {}", range.start(), range.end()))
}

pub(crate) fn switch(text: &str) -> Result<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" => Ok(true),
        "false" => Ok(false),
        _ => bail!("expected true or false"),
    }
}
