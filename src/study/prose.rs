//! Lists in sentences.

/// As in `a, b and c`.
pub(super) fn listed(items: &[String]) -> String {
    joined(items, "and")
}

/// As in `a, b or c`.
pub(super) fn alternatives(items: &[String]) -> String {
    joined(items, "or")
}

fn joined(items: &[String], last_word: &str) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => format!("{} {last_word} {last}", others.join(", ")),
        _ => items.concat(),
    }
}
