//! Results for people and programs: tables, JSON, CSV and a plot.

mod files;
mod match_report;
mod plot;
mod standings;
mod table;

pub use match_report::{MatchReport, SprtState};
pub use standings::{Advantage, Pairing, Rating, Standings};

pub(super) use files::STANDINGS_FILES;

use std::collections::BTreeMap;

/// `Endings: checkmate 12, repetition 3`, the commonest first.
fn endings_line(endings: &BTreeMap<String, u64>) -> Option<String> {
    let mut endings: Vec<_> = endings.iter().collect();
    endings.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let endings: Vec<String> = endings.iter().map(|(name, count)| format!("{name} {count}")).collect();
    (!endings.is_empty()).then(|| format!("Endings: {}", endings.join(", ")))
}
