//! Reports: one HTML file that works offline.

mod chart;
mod curves;
mod diagrams;
mod explorer;
mod tables;

use std::path::Path;
use std::slice;
use std::time::Duration;

use anyhow::Result;
use html_escape::encode_text;

use super::archive::Archive;
use super::findings::{Comparison, Findings};
use super::page::{BOARD_SCRIPTS, Page, with_board};
use super::repertoire::Repertoire;
use super::survey::Survey;
use super::tabular::count;
use crate::files;
use explorer::Book;

const STYLE: &str = include_str!("../web/report.css");

const POPULARITY: &str = "How often a line would arise from the search's own choices alone. Random opening \
                          moves and exploration noise are left out, and transpositions add up.";
const FORMATIONS: &str = "Each side's commonest arrays (ta'biyat) after twelve moves, in whatever order. A faint \
                          piece is one that fewer of those games have there.";
const VALUES: &str = "By logistic regression of results on the material in quiet positions, with intervals \
                      from resampling whole games.";
const MAPS: &str =
    "The squares that each piece moves to by the search's own choice, in the first twelve moves.";

/// A part of a page: its anchor, title, introduction (all text) and content (markup).
type Section = (&'static str, &'static str, &'static str, String);

/// Writes a run's training curves, findings and opening explorer.
pub fn write_report(archive: &Archive, path: &Path) -> Result<()> {
    let survey = Survey::of(archive)?;
    let repertoire = Repertoire::of(archive, &survey)?;
    let run = Findings::from_survey(archive, &survey, &repertoire)?;
    let mut metrics = archive.run.metrics()?;
    metrics.retain(|line| archive.generations.contains(line.generation));
    let rules =
        run.rules.explain().into_iter().map(|sentence| format!("<li>{}</li>", encode_text(&sentence)));
    let lines = lines(&run, true)? + &cards(&curves::diversity(&run)?);
    let values = tables::piece_values(&run) + &curves::piece_values(&run)?;
    let results = curves::results(slice::from_ref(&run))? + &tables::endings(&run);
    let sections = [
        ("explorer", "Explorer", "", with_board(include_str!("../web/explorer.html"))),
        ("lines", "Lines", POPULARITY, lines),
        ("formations", "Formations", FORMATIONS, formations(slice::from_ref(&run))),
        ("values", "Piece values", VALUES, cards(&values)),
        ("maps", "Where pieces go", MAPS, maps(&run)),
        ("results", "Results", "", cards(&results)),
        ("training", "Training", "", cards(&curves::training(&metrics)?)),
        ("rules", "Rules", "", format!(r#"<div class="card"><ul>{}</ul></div>"#, rules.collect::<String>())),
    ];
    // No `<` can then end the script element early.
    let book = serde_json::to_string(&Book::of(archive, &survey, &repertoire)?)?.replace('<', "\\u003c");
    let trained =
        metrics.last().map(|line| humantime::format_duration(Duration::from_secs(line.seconds as u64)));
    let time = trained.map_or_else(String::new, |time| format!(" · {time} of training"));
    let page = Page {
        title: &format!("What {} learned", run.run),
        subtitle: &format!("{} · {} games{time}", run.rules, count(run.games)),
        style: STYLE,
        body: &format!(
            r#"{}<script type="application/json" id="book">{book}</script>"#,
            body(&tables::headlines(&run), &sections)
        ),
        scripts: &[&BOARD_SCRIPTS[..], &[include_str!("../web/explorer.js")]].concat(),
    };
    files::publish_bytes(path, page.html().as_bytes())
}

/// Writes a comparison with its curves, formations and maps.
pub fn write_comparison(comparison: &Comparison, path: &Path) -> Result<()> {
    let runs = &comparison.runs;
    let each = |part: &dyn Fn(&Findings) -> Result<String>| -> Result<String> {
        runs.iter().map(|run| Ok(format!("<h3>{}</h3>{}", encode_text(&run.run), part(run)?))).collect()
    };
    let sections = [
        ("measures", "Side by side", "", tables::comparison(comparison)),
        ("curves", "Curves", "", cards(&(curves::results(runs)? + &curves::compared(runs)?))),
        ("lines", "Lines", POPULARITY, each(&|run| lines(run, false))?),
        ("formations", "Formations", FORMATIONS, formations(runs)),
        ("maps", "Where pieces go", MAPS, each(&|run| Ok(maps(run)))?),
    ];
    let page = Page {
        title: "Runs compared",
        subtitle: &runs.iter().map(|run| run.run.as_str()).collect::<Vec<_>>().join(" · "),
        style: STYLE,
        body: &body("", &sections),
        scripts: &[include_str!("../web/dom.js")],
    };
    files::publish_bytes(path, page.html().as_bytes())
}

fn cards(content: &str) -> String {
    if content.is_empty() { String::new() } else { format!(r#"<div class="cards">{content}</div>"#) }
}

fn lines(run: &Findings, linked: bool) -> Result<String> {
    Ok(cards(&curves::popularity(run)?) + &tables::lines(run, linked))
}

/// What is to be compared stands together: one kind of games, then one side, then each run.
fn formations(runs: &[Findings]) -> String {
    let mut parts = Vec::new();
    for run in runs {
        let owner = if runs.len() > 1 { format!(" of {}", encode_text(&run.run)) } else { String::new() };
        for (rank, (source, sides)) in run.formation_sets().into_iter().enumerate() {
            parts.extend(sides.iter().map(|found| {
                (
                    (rank, found.side),
                    diagrams::formations(&format!("{}{owner} in {source}", found.side), found),
                )
            }));
        }
    }
    parts.sort_by_key(|(order, _)| *order);
    parts.into_iter().map(|(_, markup)| markup).collect()
}

fn maps(run: &Findings) -> String {
    let [opening, later] = [true, false].map(|in_opening| diagrams::maps(run, in_opening));
    format!("{opening}<details><summary>In the rest of the game</summary>{later}</details>")
}

/// The sections that have content, under links to them.
fn body(opening: &str, sections: &[Section]) -> String {
    let (mut links, mut main) = (String::new(), String::new());
    for (anchor, title, introduction, content) in sections.iter().filter(|section| !section.3.is_empty()) {
        links += &format!(r##"<a href="#{anchor}">{title}</a>"##);
        let introduction = if introduction.is_empty() {
            String::new()
        } else {
            format!(r#"<p class="note">{introduction}</p>"#)
        };
        main += &format!(
            r#"<section id="{anchor}" tabindex="-1"><h2>{title}</h2>{introduction}{content}</section>"#
        );
        main.push('\n');
    }
    format!("<nav>{links}</nav>\n<main>{opening}\n{main}</main>")
}
