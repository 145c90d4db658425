//! The findings of several runs side by side.

use std::fmt;

use anyhow::{Context, Result};
use serde::Serialize;

use super::measures::{Cell, Measure, measures};
use super::{Findings, Trend};
use crate::game::Game;
use crate::spreadsheet::csv_interval;
use crate::spreadsheet::{csv, csv_text};
use crate::study::archive::Archive;
use crate::study::openings::OpeningTable;
use crate::text_table::NumberFormat;
use crate::text_table::text_table;

const CELL_WIDTH: usize = 28;

/// The findings of one or more runs, measure by measure. It prints as a table and serialises as the
/// JSON of `chaturanga compare`.
#[derive(Serialize)]
pub struct Comparison {
    pub(in crate::study) measures: Vec<Measure>,
    pub(in crate::study) runs: Vec<Findings>,
}

impl Comparison {
    /// Studies each archive, and compares their choices in the position after `moves`.
    pub fn of(archives: &[Archive], moves: &str) -> Result<Self> {
        let mut lines = Vec::new();
        for archive in archives {
            let mut line = Game::from_position(archive.start());
            line.play_text(moves).with_context(|| format!("in {}", archive.run.path().display()))?;
            lines.push(line);
        }
        let (mut runs, mut tables) = (Vec::new(), Vec::new());
        for (archive, line) in archives.iter().zip(&lines) {
            let mut findings = Findings::of(archive)?;
            if archives.iter().filter(|other| other.run.name() == findings.run).count() > 1 {
                findings.run = archive.run.path().display().to_string();
            }
            tables.push(OpeningTable::of(&archive.within(findings.studied), line, None, None)?);
            runs.push(findings);
        }
        let position = match lines.first().filter(|line| !line.turns().is_empty()) {
            Some(line) => format!("after {}", crate::study::openings::movetext(line)),
            None => "at the start".into(),
        };
        Ok(Self { measures: measures(&runs, &tables, &position), runs })
    }

    /// One line for each measure and run, under a line of column names.
    pub fn csv(&self) -> Result<String> {
        let header =
            ["section", "measure", "run", "value", "low", "high", "text", "verdict"].map(String::from);
        let lines = self.measures.iter().flat_map(|measure| {
            self.runs.iter().zip(&measure.cells).map(|(run, cell)| {
                let (figure, text) = match cell {
                    Cell::Figure(figure) => (Some(*figure), ""),
                    Cell::Text(text) => (None, text.as_str()),
                    Cell::Empty => (None, ""),
                };
                let names = [&measure.section, &measure.name, &run.run].map(|name| csv_text(name));
                [&names[..], &csv_interval(figure), &[csv_text(text), csv_text(&measure.verdict)]].concat()
            })
        });
        csv([header.to_vec()].into_iter().chain(lines))
    }

    /// The measures, grouped under their headings.
    pub(in crate::study) fn sections(&self) -> impl Iterator<Item = &[Measure]> {
        self.measures.chunk_by(|one, other| one.section == other.section)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = if self.runs.len() == 1 { 2 * CELL_WIDTH } else { CELL_WIDTH };
        let mut rows = Vec::new();
        for section in self.sections() {
            rows.push(vec![wrap(&section[0].section, CELL_WIDTH)]);
            rows.extend(section.iter().map(|measure| {
                let cells = measure.cells.iter().map(|cell| match cell {
                    Cell::Figure(figure) => measure.format.with_range(Some(*figure)),
                    Cell::Text(text) => wrap(text, width),
                    Cell::Empty => "-".into(),
                });
                [format!("  {}", measure.name)]
                    .into_iter()
                    .chain(cells)
                    .chain([measure.verdict.clone()])
                    .collect()
            }));
        }
        let header = [String::new()].into_iter().chain(self.runs.iter().map(|run| run.run.clone()));
        writeln!(out, "{}", text_table(header, rows, |_| true))?;
        for run in self.runs.iter().filter(|run| !run.lines.is_empty()) {
            let mut header = vec![format!("Lines of {}", run.run)];
            header.extend(Trend::COLUMNS.map(String::from));
            let rows =
                run.lines.iter().map(|trend| [&[format!("  {}", trend.line)], &trend.cells()[..]].concat());
            writeln!(out, "\n{}", text_table(header, rows, |column| column == 0))?;
        }
        write!(out, "\nRanges are 95% intervals.")?;
        if self.runs.len() > 1 {
            write!(out, " Runs differ where two of those do not overlap.")?;
        }
        Ok(())
    }
}

impl Trend {
    pub const COLUMNS: [&str; 4] = ["Peak", "At the end", "Discovered", "Dropped"];

    pub fn cells(&self) -> [String; 4] {
        let last = self.popularity.iter().flatten().next_back().copied().unwrap_or(0.0);
        let dropped = self.dropped.map_or_else(String::new, |generation| generation.to_string());
        [
            NumberFormat::Percent.value(self.peak),
            NumberFormat::Percent.value(last),
            self.discovered.to_string(),
            dropped,
        ]
    }
}

fn wrap(text: &str, width: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < width => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines.join("\n")
}
