//! Reports: one HTML file that works offline. These modules compute what the templates in `web/` show.

mod charts;
mod diagrams;
mod evaluations;
mod explorer;
mod strength;
mod tables;

use std::path::Path;
use std::slice;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};

pub(super) use diagrams::piece;

use super::archive::Archive;
use super::findings::{Comparison, Findings, Trend};
use super::game_index::GameIndex;
use super::opening_tree::OpeningTree;
use crate::support::files;
use crate::support::html::{ADDRESS_SCRIPT, BOARD_SCRIPTS, DOM_SCRIPT, Page};
use crate::support::text_table::count;
use explorer::ExplorerData;

pub(crate) const INCLUDES: &[(&str, &str)] = &[
    ("macros.html", include_str!("web/macros.html")),
    ("explorer.html", include_str!("web/explorer.html")),
    ("report.css", include_str!("web/report.css")),
];

pub(crate) const TABLES_SCRIPT: &str = include_str!("web/tables.js");

/// Writes a run's training curves, findings and opening explorer. That takes minutes for a long run, so
/// `on_step` hears what begins.
pub fn write_report(archive: &Archive, path: &Path, on_step: &dyn Fn(&str)) -> Result<()> {
    let folder = archive.run().context("a report needs a run; `findings` studies a PGN file")?;
    on_step("reading the games");
    let index = GameIndex::of(archive)?;
    on_step(&format!("counting the openings of {} games", count(index.games.len() as u64)));
    let tree = OpeningTree::of(archive, &index)?;
    on_step("working out the findings");
    let run = Findings::from_index(archive, &index, &tree)?;
    let (mut metrics, ratings, range) = (folder.metrics()?, folder.ratings()?, archive.generations);
    let strength = strength::charts(&metrics, ratings.as_ref(), range)?;
    // A generation's games are played by the checkpoint before it.
    metrics
        .retain(|line| range.contains(line.generation) || range.contains(line.generation.saturating_sub(1)));
    let training = [strength, charts::training(&metrics)?].concat();
    let trained =
        metrics.last().map(|line| humantime::format_duration(Duration::from_secs(line.seconds as u64)));
    let time = trained.map_or_else(String::new, |time| format!(" · {time} of training"));
    let page = Page {
        title: &format!("What {} learned", run.run),
        subtitle: &format!("{} · {} games{time}", run.rules, count(run.games)),
        template: include_str!("web/report.html"),
        includes: INCLUDES,
        scripts: &[&BOARD_SCRIPTS[..], &[ADDRESS_SCRIPT, TABLES_SCRIPT, include_str!("web/explorer.js")]]
            .concat(),
    };
    let explorer_data = serde_json::to_string(&ExplorerData::of(archive, &index, &tree, on_step)?)?;
    let html = page.render(json!({
        "headlines": tables::headlines(&run),
        "source": run.results.source(),
        "generations": run.studied.to_string(),
        "run": lines_and_maps(&run)?,
        "diversity": charts::diversity(&run)?,
        "formations": diagrams::formations(slice::from_ref(&run)),
        "piece_values": tables::piece_values(&run),
        "piece_value_charts": charts::piece_values(&run)?,
        "results": charts::results(&[("", &run)])?,
        "endings": tables::endings(&run),
        "training": training,
        "notice": archive.notice(),
        "verdict": strength::verdict(ratings.as_ref(), range),
        "has_dice": run.rules.has_dice(),
        "ratings": ratings.as_ref().map(tables::ratings),
        "rules": run.rules.explain(),
        // No `<` can then end the script element early.
        "explorer_data": explorer_data.replace('<', "\\u003c"),
    }))?;
    files::publish_bytes(path, html.as_bytes())
}

/// Writes a comparison with its curves, formations and maps.
pub fn write_comparison(comparison: &Comparison, path: &Path) -> Result<()> {
    let runs = &comparison.runs;
    let names: Vec<&str> = runs.iter().map(|run| run.run.as_str()).collect();
    let page = Page {
        title: "Runs compared",
        subtitle: &names.join(" · "),
        template: include_str!("web/comparison.html"),
        includes: INCLUDES,
        scripts: &[DOM_SCRIPT, TABLES_SCRIPT],
    };
    let named = Vec::from_iter(comparison.legend().into_iter().zip(runs));
    let curves = [charts::results(&named)?, charts::compared(&named)?].concat();
    let tables = comparison.table_of_groups().into_iter().chain([comparison.table_of_runs()]);
    let html = page.render(json!({
        "warnings": comparison.warnings(),
        "description": comparison.description,
        "tables": tables.map(|table| tables::measures(&table)).collect::<Value>(),
        "curves": curves,
        "runs": runs.iter().map(lines_and_maps).collect::<Result<Vec<_>>>()?,
        "has_self_play": runs.iter().any(|run| run.is_self_play),
        "formations": diagrams::formations(runs),
    }))?;
    files::publish_bytes(path, html.as_bytes())
}

/// What both pages show of each run.
fn lines_and_maps(run: &Findings) -> Result<Value> {
    let line =
        |trend: &Trend| json!({ "san": trend.line, "uci": trend.uci.join(" "), "cells": trend.cells() });
    Ok(json!({
        "name": run.run,
        "is_self_play": run.is_self_play,
        "popularity": charts::popularity(run)?,
        "line_columns": Trend::COLUMNS,
        "lines": run.lines.iter().map(line).collect::<Value>(),
        "opening_maps": diagrams::heat_maps(run, |map| &map.opening),
        "later_maps": diagrams::heat_maps(run, |map| &map.later),
    }))
}
