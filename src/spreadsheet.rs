//! Keeping users' text as text in CSV.

/// A cell that a spreadsheet will not run as a formula.
pub(crate) fn csv_text(text: &str) -> String {
    let risky = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    format!("{}{text}", if risky { "'" } else { "" })
}
