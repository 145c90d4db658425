//! A report's headline figures and tables.

use html_escape::encode_text;

use super::diagrams::icon;
use crate::game::Side;
use crate::study::findings::{Cell, Comparison, Findings, Trend};
use crate::study::stats::Estimate;
use crate::study::survey::VALUED;
use crate::study::tabular::{Unit, count};

fn figure(unit: Unit, estimate: Estimate) -> String {
    let range = if estimate.low < estimate.high { unit.range(estimate) } else { String::new() };
    format!("{} <small>{range}</small>", unit.plain(estimate.value))
}

/// A row whose first cell names it. Cells are markup.
fn row(name: &str, cells: impl IntoIterator<Item = String>) -> String {
    format!(
        "<tr><th>{name}</th>{}</tr>",
        cells.into_iter().map(|cell| format!("<td>{cell}</td>")).collect::<String>()
    )
}

/// `columns` are text and the rest is markup.
fn table<'a>(title: &str, columns: impl IntoIterator<Item = &'a str>, rows: &str, note: &str) -> String {
    let head: String = columns.into_iter().map(|name| format!("<th>{}</th>", encode_text(name))).collect();
    format!(
        r#"<div class="card"><h3>{title}</h3>
<div class="scrolls"><table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></div>
<p class="note">{note}</p></div>"#
    )
}

pub(super) fn headlines(run: &Findings) -> String {
    let results = &run.results;
    let figures = [
        ("Draws", Unit::Percent, results.draw_rate),
        ("White's score", Unit::Percent, results.white_score),
        ("First move, in Elo", Unit::Signed, results.first_move_elo),
        ("Plies a game", Unit::Whole, results.mean_plies),
    ];
    let tiles = figures.into_iter().filter_map(|(name, unit, estimate)| {
        let (value, range) = (unit.plain(estimate?.value), unit.range(estimate?));
        Some(format!(r#"<div class="card"><dt>{name}</dt><dd><strong>{value}</strong><span class="note">{range}</span></dd></div>"#))
    });
    format!(
        r#"<dl class="tiles">{}</dl>
<p class="note">From {} {}, in generations {}. Ranges are 95% intervals throughout.</p>"#,
        tiles.collect::<String>(),
        count(results.games),
        results.label(),
        run.settled
    )
}

pub(super) fn endings(run: &Findings) -> String {
    let mut endings: Vec<_> = run.results.endings.iter().collect();
    endings.sort_by_key(|&(_, &games)| std::cmp::Reverse(games));
    let rows = endings.into_iter().filter_map(|(name, &games)| {
        Some(row(name, [count(games), figure(Unit::Percent, run.results.ending_rate(name)?)]))
    });
    table(
        "Endings",
        ["Ending", "Games", "Share"],
        &rows.collect::<String>(),
        &format!("Generations {}.", run.settled),
    )
}

pub(super) fn piece_values(run: &Findings) -> String {
    let rows = VALUED.iter().filter_map(|&kind| {
        let value = *run.piece_values.padatis.get(&kind.to_string())?;
        Some(row(&format!("{}{kind}", icon(Side::White, kind)), [figure(Unit::Hundredths, value)]))
    });
    let rows: String = rows.collect();
    let games = format!("{} games of generations {}", count(run.piece_values.games), run.settled);
    if rows.is_empty() {
        return format!(
            r#"<p class="card">No values yet: in {games}, an extra Padati does not clearly help.</p>"#
        );
    }
    table("In Padatis", ["Piece", "Value"], &rows, &format!("From {games}."))
}

/// With `linked`, each line opens in the explorer.
pub(super) fn lines(run: &Findings, linked: bool) -> String {
    if run.lines.is_empty() {
        return r#"<p class="card">No line is clearly favoured yet.</p>"#.into();
    }
    let rows = run.lines.iter().map(|trend| {
        let link =
            || format!(r##"<a href="#explorer" data-line="{}">{}</a>"##, trend.uci.join(" "), trend.line);
        row(&if linked { link() } else { trend.line.clone() }, trend.cells())
    });
    let note = "Discovered: the generation from which it was first clearly favoured and at half its peak. \
                Dropped: from which it stayed under a quarter.";
    table(
        "Discovered and dropped",
        ["Line"].into_iter().chain(Trend::COLUMNS),
        &rows.collect::<String>(),
        note,
    )
}

pub(super) fn comparison(comparison: &Comparison) -> String {
    let mut rows = String::new();
    for section in comparison.sections() {
        rows += &format!(
            r#"<tr><th colspan="{}">{}</th></tr>"#,
            comparison.runs.len() + 2,
            encode_text(&section[0].section)
        );
        for measure in section {
            let cells = measure.cells.iter().map(|cell| match cell {
                Cell::Figure(estimate) => figure(measure.unit, *estimate),
                Cell::Text(text) => encode_text(text).into(),
                Cell::Empty => "–".into(),
            });
            rows += &row(&encode_text(&measure.name), cells.chain([encode_text(&measure.verdict).into()]));
        }
    }
    let names = comparison.runs.iter().map(|run| run.run.as_str());
    let note = "Ranges are 95% intervals, and runs differ where two of those do not meet. A run prefers a move \
                whose share is clearly above that of a blind choice.";
    table("At the end of training", ["Measure"].into_iter().chain(names).chain(["Verdict"]), &rows, note)
}
