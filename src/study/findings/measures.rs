//! The findings of several runs as rows with a cell for each run, and a verdict on each row.

use serde::Serialize;

use super::{Diversity, Findings};
use crate::game::{Reason, Side};
use crate::stats::Interval;
use crate::study::game_index::VALUED_KINDS;
use crate::study::openings::OpeningTable;
use crate::text_table::NumberFormat;
use crate::text_table::count;

/// How many of each run's favourite moves are compared, for each roll.
const FAVOURITES: usize = 4;
const FORMATIONS: usize = 2;

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub(in crate::study) enum Cell {
    Empty,
    Text(String),
    Figure(Interval),
}

#[derive(Serialize)]
pub(in crate::study) struct Measure {
    pub section: String,
    pub name: String,
    pub cells: Vec<Cell>,
    pub verdict: String,
    #[serde(skip)]
    pub format: NumberFormat,
}

impl Measure {
    fn texts(section: &str, name: impl ToString, texts: impl Iterator<Item = Option<String>>) -> Self {
        let cells = texts.map(|text| text.map_or(Cell::Empty, Cell::Text)).collect();
        Self {
            section: section.into(),
            name: name.to_string(),
            cells,
            verdict: String::new(),
            format: NumberFormat::Whole,
        }
    }

    /// The runs differ if the intervals of some two do not overlap.
    fn figures(
        section: &str,
        name: impl ToString,
        format: NumberFormat,
        figures: impl Iterator<Item = Option<Interval>>,
    ) -> Self {
        let figures: Vec<_> = figures.collect();
        let known = || figures.iter().flatten();
        let differs = known().any(|one| known().any(|other| one.low > other.high));
        let cells = figures.iter().map(|figure| figure.map_or(Cell::Empty, Cell::Figure)).collect();
        let verdict = if differs { "differs" } else { "" }.into();
        Self { section: section.into(), name: name.to_string(), cells, verdict, format }
    }
}

pub(super) fn measures(runs: &[Findings], tables: &[OpeningTable], position: &str) -> Vec<Measure> {
    let text = |section, name: &str, of: &dyn Fn(&Findings) -> Option<String>| {
        Measure::texts(section, name, runs.iter().map(of))
    };
    let figure = |section, name: &str, format, of: &dyn Fn(&Findings) -> Option<Interval>| {
        Measure::figures(section, name, format, runs.iter().map(of))
    };
    let mut rows = vec![
        text("Run", "Rules", &|run| Some(run.rules.to_string())),
        text("Run", "Games stored", &|run| Some(count(run.games))),
        text("Run", "Generations studied", &|run| Some(run.studied.to_string())),
        text("Results", "From", &|run| Some(format!("{} {}", count(run.results.games), run.results.label()))),
    ];
    for (index, (name, format, _)) in runs.iter().take(1).flat_map(|run| run.results.headlines()).enumerate()
    {
        rows.push(figure("Results", name, format, &|run| run.results.headlines()[index].2));
    }
    for name in Reason::ALL.iter().map(|reason| reason.name()) {
        if runs.iter().any(|run| run.results.endings.contains_key(name)) {
            rows.push(figure("Endings", name, NumberFormat::Percent, &|run| run.results.ending_rate(name)));
        }
    }
    for name in VALUED_KINDS[1..].iter().map(ToString::to_string) {
        rows.push(figure("Piece values, in Padatis", &name, NumberFormat::Hundredths, &|run| {
            run.piece_values.padatis.get(&name).copied()
        }));
    }
    let bits =
        |by_ply: &[Option<f64>]| Diversity::mean(by_ply).map(|bits| NumberFormat::Hundredths.value(bits));
    rows.push(text("Opening entropy, bits a ply", "Own choices", &|run| bits(&run.diversity.choices)));
    rows.push(text("Opening entropy, bits a ply", "Prior", &|run| bits(&run.diversity.prior)));
    rows.extend(preferences(runs, tables, &format!("Own choices {position}")));
    rows.extend((0..2).flat_map(|set| formations(runs, set)));
    rows.retain(|row| row.cells.iter().any(|cell| !matches!(cell, Cell::Empty)));
    rows
}

/// `set` is an index into [`Findings::formation_sets`].
fn formations(runs: &[Findings], set: usize) -> impl Iterator<Item = Measure> {
    let ranks = Side::BOTH.into_iter().flat_map(|side| (0..FORMATIONS).map(move |rank| (side, rank)));
    ranks.filter_map(move |(side, rank)| {
        let texts = runs.iter().map(|run| {
            let of_side = run.formation_sets()[set].1.iter().find(|formations| formations.side == side)?;
            let formation = of_side.commonest.get(rank)?;
            let [share, score] =
                [formation.share?, formation.score?].map(|part| NumberFormat::Percent.value(part.value));
            Some(format!("{}: {share} of {} games, scoring {score}", formation.name, count(of_side.games)))
        });
        let section = format!("Formations in {}", runs.first()?.formation_sets()[set].0);
        Some(Measure::texts(&section, format!("{side} {}", rank + 1), texts))
    })
}

/// A run prefers a move whose share is clearly above that of a uniformly random choice.
fn preferences(runs: &[Findings], tables: &[OpeningTable], section: &str) -> Vec<Measure> {
    let mut favourites = Vec::new();
    for (roll, rows) in
        tables.iter().flat_map(OpeningTable::groups).filter(|(_, rows)| rows.iter().count() > 1)
    {
        for row in rows.iter().take(FAVOURITES).filter(|row| row.own.games > 0) {
            if !favourites.iter().any(|&(_, uci, _)| uci == &row.uci) {
                favourites.push((roll, &row.uci, &row.san));
            }
        }
    }
    let rows = favourites.into_iter().map(|(roll, uci, san)| {
        let shares = tables.iter().map(|table| {
            table.groups().into_iter().find_map(|(_, rows)| {
                let share = rows.iter().find(|row| row.uci == *uci)?.own.share?;
                Some((share, share.low > 1.0 / rows.iter().count() as f64))
            })
        });
        let shares: Vec<_> = shares.collect();
        let name = roll.map_or_else(|| san.clone(), |kind| format!("{san} (roll {})", kind.face()));
        let mut row = Measure::figures(
            section,
            name,
            NumberFormat::Percent,
            shares.iter().map(|share| share.map(|share| share.0)),
        );
        let preferring = runs.iter().zip(&shares).filter(|(_, share)| share.is_some_and(|share| share.1));
        let preferring: Vec<&str> = preferring.map(|(run, _)| run.run.as_str()).collect();
        row.verdict = match preferring.len() {
            _ if runs.len() == 1 => String::new(),
            0 => "no clear preference".into(),
            all if all == runs.len() => "preferred by all".into(),
            _ => format!("only {}", preferring.join(", ")),
        };
        let total: f64 = shares.iter().flatten().map(|share| share.0.value).sum();
        (roll, total, row)
    });
    let mut rows: Vec<_> = rows.collect();
    rows.sort_by(|one, other| one.0.cmp(&other.0).then(other.1.total_cmp(&one.1)));
    rows.into_iter().map(|(.., row)| row).collect()
}
