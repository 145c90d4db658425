//! Messages for a name that is not among those allowed.

/// Names the wrong word, the nearest allowed one if it is close, and all that are allowed.
pub(crate) fn unknown(what: &str, typed: &str, allowed: impl IntoIterator<Item: AsRef<str>>) -> String {
    let allowed: Vec<String> = allowed.into_iter().map(|name| name.as_ref().to_owned()).collect();
    let typed: String = typed.chars().take(80).collect();
    let likeness = |name: &str| strsim::jaro_winkler(&typed.to_lowercase(), name);
    let nearest = allowed
        .iter()
        .max_by(|one, other| likeness(one).total_cmp(&likeness(other)))
        .filter(|name| likeness(name) > 0.7)
        .map_or_else(String::new, |name| format!(" (did you mean `{name}`?)"));
    format!("unknown {what} `{typed}`{nearest}; allowed: {}", allowed.join(", "))
}
