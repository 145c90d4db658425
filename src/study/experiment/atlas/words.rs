//! An atlas's findings in sentences.

use std::cmp::Ordering;

use super::figure::{CheckedFigure, Figure, Subject};
use crate::game::Rules;
use crate::study::prose::{alternatives, listed};
use crate::support::stats::Interval;
use crate::support::text_table::NumberFormat::{Hundredths, Percent, Signed};

const MAX_EFFECTS: usize = 5;

pub(super) fn rule_differences(rules: &Rules, baseline: &Rules) -> Vec<String> {
    let only_in = |one: &Rules, other: &Rules| {
        let others = other.explain();
        one.explain().into_iter().filter(move |sentence| !others.contains(sentence))
    };
    // A piece's sentence begins with its letter.
    let words = |sentence: String| sentence.rsplit("  ").next().unwrap_or_default().to_owned();
    match Vec::from_iter(only_in(rules, baseline).map(words)) {
        added if added.is_empty() => {
            only_in(baseline, rules).map(|rule| format!("Without this rule: {rule}")).collect()
        }
        added => added,
    }
}

/// As in `+18 points (+7 to +29)` or `×3.10 (2.80–3.40)`.
pub(super) fn change(figure: &Figure) -> String {
    let Some(change) = figure.change else { return String::new() };
    let in_unit = |factor: f64, unit: &str| {
        let [value, low, high] = [change.value, change.low, change.high].map(|it| Signed.value(factor * it));
        format!("{value} {unit} ({low} to {high})")
    };
    match figure.subject {
        Subject::Piece => format!("×{}", Hundredths.with_range(Some(change))),
        Subject::Length => in_unit(1.0, "plies"),
        Subject::Advantage => in_unit(1.0, "Elo"),
        _ => in_unit(100.0, "points"),
    }
}

/// The largest of the clear effects, and then of the possible ones.
pub(super) fn effects(figures: &[Figure]) -> Vec<String> {
    let mut found = Vec::from_iter(figures.iter().filter(|figure| figure.may_differ));
    found.sort_by(|one, other| by_importance(one, other));
    found.into_iter().take(MAX_EFFECTS).filter_map(|figure| Some(effect(figure, figure.before?))).collect()
}

fn effect(figure: &Figure, before: Interval) -> String {
    let [old, new] = [before, figure.mean].map(|mean| figure.format.with_range(Some(mean)));
    let (name, change) = (figure.short_name(), change(figure));
    let either = |more, less| if figure.mean.value > before.value { more } else { less };
    let sentence = match figure.subject {
        Subject::Ending if figure.mean.value == 0.0 => format!("No game ends by {name}, where {old} did."),
        Subject::Ending if before.value == 0.0 => {
            format!("{new} of the games end by {name}, where none did.")
        }
        Subject::Ending => format!("{} games end by {name}: {new} against {old}.", either("More", "Fewer")),
        Subject::Piece => {
            format!("The {name} is worth {}: {new} Padatis against {old}.", either("more", "less"))
        }
        Subject::Length => format!("Games are {}: {new} plies against {old}.", either("longer", "shorter")),
        Subject::Score | Subject::Advantage => {
            format!("White scores {}: {new} against {old}.", either("more", "less"))
        }
        Subject::Draws | Subject::WeakerDraws => {
            format!("{} games are drawn: {new} against {old}.", either("More", "Fewer"))
        }
    };
    let doubt = if figure.differs { "" } else { " This may be chance." };
    match before.value.min(figure.mean.value) > 0.0 {
        true => format!("{sentence} That is {change}.{doubt}"),
        false => sentence + doubt,
    }
}

/// The largest changes that the intervals allow in the figures without a clear effect.
pub(super) fn could_miss(figures: &[Figure]) -> Option<String> {
    let kinds = [
        (Subject::Draws, 100.0, " points in the draws"),
        (Subject::Score, 100.0, " points in White's score"),
        (Subject::Ending, 100.0, " points in an ending"),
        (Subject::Length, 1.0, " plies in a game's length"),
        (Subject::Piece, 100.0, "% in a piece's value"),
    ];
    let bounds = kinds.into_iter().filter_map(|(subject, factor, what)| {
        let unclear = figures.iter().filter(|it| it.subject == subject && it.is_tested() && !it.differs);
        let unchanged = if subject == Subject::Piece { 1.0 } else { 0.0 };
        let ends = unclear.filter_map(|figure| figure.change).flat_map(|change| [change.low, change.high]);
        let largest = ends.map(|end| (end - unchanged).abs()).reduce(f64::max)?;
        let largest =
            if matches!(subject, Subject::Length | Subject::Piece) { largest } else { largest.min(1.0) };
        Some(format!("{}{what}", (factor * largest).ceil()))
    });
    let bounds = Vec::from_iter(bounds);
    (!bounds.is_empty()).then(|| format!("It could have missed a change of up to {}.", alternatives(&bounds)))
}

/// How the draws of a rule set depend on the nodes a move, of which the stronger come first.
pub(super) fn draw_trend(name: &str, figures: &[Figure], [stronger, weaker]: [String; 2]) -> String {
    let draws =
        |subject| Percent.with_range(figures.iter().find(|it| it.subject == subject).map(|it| it.mean));
    let [of_weaker, of_stronger] = [Subject::WeakerDraws, Subject::Draws].map(draws);
    format!(
        "In {name}, {of_weaker} of the games are drawn at {weaker} nodes a move, and {of_stronger} at {stronger}."
    )
}

/// Whether a rule changes the figures of branches as it does those of runs from zero.
pub(super) fn agreement(name: &str, checked: &[CheckedFigure]) -> String {
    let quoted = |figure: &Figure| format!("“{}”", figure.name);
    let others =
        Vec::from_iter(checked.iter().filter(|(_, agrees)| !agrees).map(|([own, _], _)| quoted(own)));
    let (agreeing, all) = (checked.len() - others.len(), checked.len());
    let mut text =
        format!("Branches and runs from zero agree on what {name} does to {agreeing} of {all} figures.");
    if !others.is_empty() {
        text += &format!(" They differ on {}.", listed(&others));
    }
    if let Some(([branch, zero], _)) =
        checked.iter().min_by(|([one, _], _), ([other, _], _)| by_importance(one, other))
    {
        text += &format!(
            " It changes {} by {} in branches, and by {} from zero.",
            quoted(branch),
            change(branch),
            change(zero)
        );
    }
    text
}

/// Clear effects come first, and among them the largest.
fn by_importance(one: &Figure, other: &Figure) -> Ordering {
    let marks = |figure: &Figure| (figure.differs, figure.may_differ);
    marks(other).cmp(&marks(one)).then(other.effect_size().total_cmp(&one.effect_size()))
}
