//! The opening table for a terminal and as CSV.

use std::fmt;

use anyhow::Result;

use super::table::{MoveStats, OpeningTable, Row};
use crate::spreadsheet::csv_interval;
use crate::spreadsheet::csv_number;
use crate::spreadsheet::{csv, csv_text};
use crate::text_table::NumberFormat;
use crate::text_table::count;
use crate::text_table::text_table;

const HEADER: [&str; 12] = [
    "Move", "Games", "Random", "Noise", "Own", "Share", "White", "Draw", "Black", "Prior", "Search", "Value",
];

impl OpeningTable {
    /// One line for each legal move, or each move of each roll, under a line of column names.
    pub fn csv(&self) -> Result<String> {
        let figure_names = |prefix: &'static str| {
            let rates = ["share", "white_win_rate", "draw_rate", "black_win_rate"].into_iter();
            let rates = rates.flat_map(|rate| ["", "_low", "_high"].map(|end| format!("{rate}{end}")));
            let counts = ["games", "white_wins", "draws", "black_wins"].map(String::from);
            counts.into_iter().chain(rates).map(move |name| format!("{prefix}{name}"))
        };
        let figures = |figures: &MoveStats| {
            let counts = [figures.games].into_iter().chain(figures.results.parts());
            counts
                .map(|count| count.to_string())
                .chain(figures.intervals().into_iter().flat_map(csv_interval))
        };
        let mut header: Vec<String> = ["uci", "san", "roll"].map(String::from).into();
        header.extend(figure_names("").chain(figure_names("own_")));
        header.extend(["noise_games", "random_games", "prior", "search_share", "value"].map(String::from));
        let mut lines = vec![header];
        for (roll, rows) in self.groups() {
            lines.extend(rows.iter().map(|row| {
                let roll = roll.map_or_else(String::new, |kind| kind.face().to_string());
                let mut cells = vec![row.uci.clone(), csv_text(&row.san), roll];
                cells.extend(figures(&row.all).chain(figures(&row.own)));
                cells.extend([row.noise_games, row.random_games].map(|games| games.to_string()));
                cells.extend(evaluation(row).map(csv_number));
                cells
            }));
        }
        csv(lines)
    }
}

impl fmt::Display for OpeningTable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = &self.heading;
        let source = heading.source.replace(char::is_control, " ");
        writeln!(
            out,
            "{source}: {}, generations {}\n\n{}\n",
            heading.rules, heading.generations, self.position
        )?;
        let reached = if heading.line.is_empty() { "this position" } else { &heading.line };
        write!(out, "{} games reached {reached}. ", count(self.games))?;
        if let Some(end) = self.position.outcome() {
            return write!(out, "The game is over: {}, {}.", end.result(), end.reason);
        }
        writeln!(out, "{} to move.\n", self.position.mover())?;
        let mut lines = Vec::new();
        for (roll, rows) in self.groups() {
            lines.extend(roll.map(|kind| vec![format!("Roll {}, {kind}", kind.face())]));
            lines.extend(rows.iter().map(|row| cells(row, if roll.is_some() { "  " } else { "" })));
        }
        writeln!(out, "{}\n", text_table(HEADER, lines, |column| column == 0))?;
        write!(out, "Share and results count only the search's own choices, with 95% intervals.")?;
        match &self.network {
            Some(network) => write!(
                out,
                "\nPrior, search and value (for White) are generation {}'s, after {} playouts without noise.",
                network.generation,
                count(network.nodes)
            ),
            None => Ok(()),
        }
    }
}

fn evaluation(row: &Row) -> [Option<f32>; 3] {
    row.evaluation.map_or([None; 3], |evaluation| {
        [Some(evaluation.prior), Some(evaluation.search_share), evaluation.value]
    })
}

fn cells(row: &Row, indent: &str) -> Vec<String> {
    let mut cells = vec![format!("{indent}{}", row.san)];
    cells.extend([row.all.games, row.random_games, row.noise_games, row.own.games].map(count));
    cells.extend(row.own.intervals().map(|estimate| NumberFormat::Percent.with_range(estimate)));
    let [prior, search_share, value] = evaluation(row);
    let percent = |share: Option<f32>| share.map(|share| NumberFormat::Percent.value(share.into()));
    let texts = [
        percent(prior),
        percent(search_share),
        value.map(|value| format!("{value:+.2}").replace("-0.00", "+0.00")),
    ];
    cells.extend(texts.map(Option::unwrap_or_default));
    cells
}
