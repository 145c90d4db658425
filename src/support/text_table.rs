//! Tables for a terminal, and the formats of the numbers in them.

use comfy_table::{CellAlignment, Table, presets};

use crate::support::stats::Interval;

/// Columns without borders. Those that `holds_words` picks by index are aligned left, the rest right.
pub(crate) fn text_table(
    header: impl IntoIterator<Item = impl ToString>,
    rows: impl IntoIterator<Item = Vec<String>>,
    holds_words: impl Fn(usize) -> bool,
) -> String {
    // A name from a user's file must not send commands to the terminal.
    let printable = |cell: String| cell.replace(|letter: char| letter.is_control() && letter != '\n', " ");
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(header.into_iter().map(|name| printable(name.to_string())))
        .add_rows(rows.into_iter().map(|row| row.into_iter().map(printable)));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((if index == 0 { 0 } else { 2 }, 0));
        column.set_cell_alignment(if holds_words(index) {
            CellAlignment::Left
        } else {
            CellAlignment::Right
        });
    }
    table.trim_fmt()
}

/// How a number is written.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[cfg_attr(not(feature = "store"), allow(dead_code))]
pub(crate) enum NumberFormat {
    /// A share as a whole percentage.
    Percent,
    Whole,
    /// A whole number with its sign, as for Elo.
    Signed,
    Hundredths,
    /// Hundredths with their sign, as for an expected result.
    SignedHundredths,
}

impl NumberFormat {
    pub fn value(self, value: f64) -> String {
        match (self, value.round() as i64) {
            (Self::Percent, _) => format!("{:.0}%", 100.0 * value),
            (Self::Hundredths, _) => format!("{value:.2}"),
            (Self::SignedHundredths, _) => format!("{:+.2}", (100.0 * value).round() / 100.0 + 0.0),
            (Self::Whole, whole) | (Self::Signed, whole @ 0) => whole.to_string(),
            (Self::Signed, whole) => format!("{whole:+}"),
        }
    }

    /// The ends alone, as in `26–33` or `-14 to +30`.
    pub fn range(self, interval: Interval) -> String {
        let [low, high] = [interval.low, interval.high].map(|end| self.value(end).replace('%', ""));
        if matches!(self, Self::Signed | Self::SignedHundredths) || interval.low < 0.0 {
            format!("{low} to {high}")
        } else {
            format!("{low}–{high}")
        }
    }

    /// As in `30% (26–33)`; empty if there is no value.
    pub fn with_range(self, interval: Option<Interval>) -> String {
        interval
            .map(|known| format!("{} ({})", self.value(known.value), self.range(known)))
            .unwrap_or_default()
    }
}

/// A count with thousands separators.
#[cfg(feature = "store")]
pub(crate) fn count(number: impl TryInto<u64>) -> String {
    indicatif::HumanCount(number.try_into().unwrap_or(u64::MAX)).to_string()
}
