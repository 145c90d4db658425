//! Figures as text, and rows as a terminal table or CSV.

use anyhow::Result;
use comfy_table::{CellAlignment, Table, presets};

use super::stats::Estimate;

/// How a figure is written.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Unit {
    Percent,
    Whole,
    Signed,
    Hundredths,
}

impl Unit {
    pub fn plain(self, value: f64) -> String {
        match self {
            Self::Percent => format!("{:.0}%", 100.0 * value),
            Self::Whole => format!("{}", value.round() as i64),
            Self::Signed => format!("{:+}", value.round() as i64),
            Self::Hundredths => format!("{value:.2}"),
        }
    }

    /// The interval alone.
    pub fn range(self, estimate: Estimate) -> String {
        let [low, high] = [estimate.low, estimate.high].map(|end| self.plain(end).replace('%', ""));
        if self == Self::Signed || estimate.low < 0.0 {
            format!("{low} to {high}")
        } else {
            format!("{low}–{high}")
        }
    }

    pub fn with_range(self, estimate: Option<Estimate>) -> String {
        estimate
            .map_or_else(String::new, |known| format!("{} ({})", self.plain(known.value), self.range(known)))
    }
}

/// A count with its thousands parted.
pub(super) fn count(number: impl TryInto<u64>) -> String {
    indicatif::HumanCount(number.try_into().unwrap_or(u64::MAX)).to_string()
}

/// Columns without rules; those from `first_figure` on are set to the right.
pub(super) fn table(header: Vec<String>, rows: Vec<Vec<String>>, first_figure: usize) -> String {
    let mut table = Table::new();
    let printable = |row: Vec<String>| -> Vec<String> {
        row.iter()
            .map(|cell| cell.replace(|letter: char| letter.is_control() && letter != '\n', " "))
            .collect()
    };
    table
        .load_style(presets::NOTHING)
        .set_header(printable(header))
        .add_rows(rows.into_iter().map(printable));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((if index == 0 { 0 } else { 2 }, 0));
        if index >= first_figure {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

pub(super) fn csv(rows: impl IntoIterator<Item = Vec<String>>) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row)?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

pub(super) fn csv_number(value: Option<impl Into<f64>>) -> String {
    value.map_or_else(String::new, |value| format!("{:.4}", value.into()))
}

/// Three CSV cells: the value and the ends of its interval.
pub(super) fn csv_estimate(estimate: Option<Estimate>) -> [String; 3] {
    estimate.map_or([None; 3], |known| [known.value, known.low, known.high].map(Some)).map(csv_number)
}
