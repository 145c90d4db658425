//! Giving players and runs names that tell them apart.

use std::collections::{HashMap, HashSet};

/// Adds each name's suffix to it, wherever equal names have different suffixes.
pub(super) fn add_distinguishing(names: &mut [String], suffixes: &[Option<String>]) {
    let mut known = HashMap::<String, HashSet<&String>>::new();
    for (name, suffix) in names.iter().zip(suffixes) {
        known.entry(name.clone()).or_default().extend(suffix);
    }
    for (name, suffix) in names.iter_mut().zip(suffixes) {
        if let Some(suffix) = suffix.as_ref().filter(|_| known[name.as_str()].len() > 1) {
            *name = format!("{name} {suffix}");
        }
    }
}

/// Adds `#2`, `#3` and so on to each name that is empty or repeats an earlier one.
pub(super) fn number_duplicates(names: &mut [String]) {
    let mut taken = HashSet::from([String::new()]);
    for name in names {
        let stem = name.clone();
        for number in 2.. {
            if taken.insert(name.clone()) {
                break;
            }
            *name = format!("{stem}#{number}");
        }
    }
}
