//! Small boards: formations, and maps of where each piece goes. They need no JavaScript.

use crate::game::{Kind, Side, Square};
use crate::study::findings::{Findings, Formation, Formations};
use crate::study::stats::Tally;
use crate::study::tabular::{Unit, count};

/// A piece that few of a formation's games share is drawn this faint.
const FAINTEST: f64 = 0.3;

pub(super) fn icon(side: Side, kind: Kind) -> String {
    format!(r#"<svg class="icon" viewBox="0 0 100 100" aria-hidden="true">{}</svg>"#, piece(side, kind, ""))
}

fn piece(side: Side, kind: Kind, attributes: &str) -> String {
    let (class, letter) = (side.to_string().to_lowercase(), kind.letter().to_ascii_lowercase());
    format!(r##"<use href="#piece-{letter}" class="{class}" {attributes}/>"##)
}

fn on(square: Square) -> String {
    format!(r#"x="{}" y="{}" width="1" height="1""#, square.file(), 7 - square.rank())
}

/// A board with that content, over a caption and a note. All are markup.
fn card(label: &str, content: &str, caption: &str, note: &str) -> String {
    format!(
        r##"<figure class="card">
<svg class="diagram" viewBox="0 0 8 8" role="img" aria-label="{label}"><use href="#ashtapada"/>{content}</svg>
<figcaption>{caption}<div class="note">{note}</div></figcaption>
</figure>"##
    )
}

fn result_bar(results: Tally) -> String {
    let shares = results.parts().map(|part| part as f64 / results.games().max(1) as f64);
    let [white, draws, black] = shares.map(|share| Unit::Percent.plain(share));
    let parts = shares.map(|share| {
        let text = if share >= 0.2 { Unit::Percent.plain(share) } else { String::new() };
        format!(r#"<span style="flex-grow:{:.1}">{text}</span>"#, 100.0 * share)
    });
    let label = format!("White {white}, draw {draws}, Black {black}");
    format!(
        r#"<div class="results" role="img" aria-label="{label}" title="{label}">{}</div>"#,
        parts.concat()
    )
}

/// One side's formations under a heading, which must be markup.
pub(super) fn formations(heading: &str, formations: &Formations) -> String {
    let Formations { side, games, radius, commonest } = formations;
    let figure = |formation: &Formation| {
        let pieces = formation.pieces.iter().map(|placed| {
            let opacity = FAINTEST + (1.0 - FAINTEST) * placed.agreement;
            piece(*side, placed.piece, &format!(r#"{} opacity="{opacity:.2}""#, on(placed.square)))
        });
        let [share, score] = [formation.share, formation.score].map(|part| Unit::Percent.with_range(part));
        let mut note = format!("{} games, {share}.<br>{side} scores {score}.", count(formation.games));
        if formation.own_moves < 1.0 {
            note += &format!("<br>Own choices: {} of its moves.", Unit::Percent.plain(formation.own_moves));
        }
        let caption = format!("<strong>{}</strong>{}", formation.name, result_bar(formation.results));
        card(&formation.name, &pieces.collect::<String>(), &caption, &note)
    };
    format!(
        r#"<h3>{heading}</h3>
<p class="note">{} games. One belongs to a formation if at most {radius} of its pieces stand elsewhere.</p>
<div class="diagrams large">{}</div>"#,
        count(*games),
        commonest.iter().map(figure).collect::<String>()
    )
}

/// A map for each piece, of the opening or of the rest of the game.
pub(super) fn maps(run: &Findings, in_opening: bool) -> String {
    let figures = run.maps.iter().map(|map| {
        let arrivals = if in_opening { &map.opening } else { &map.later };
        let total = arrivals.iter().copied().map(f64::from).sum::<f64>();
        let mut squares: Vec<_> = Square::all().zip(arrivals).filter(|(_, count)| **count > 0).collect();
        squares.sort_by_key(|&(_, &count)| std::cmp::Reverse(count));
        let share = |arrived: u32| Unit::Percent.plain(f64::from(arrived) / total);
        let heat = squares.iter().map(|&(square, &arrived)| {
            let opacity = 0.9 * f64::from(arrived) / f64::from(*squares[0].1);
            format!(
                r#"<rect class="heat" {} opacity="{opacity:.2}"><title>{square}: {}</title></rect>"#,
                on(square),
                share(arrived)
            )
        });
        let top: Vec<_> = squares
            .iter()
            .take(3)
            .map(|&(square, &arrived)| format!("{square}&nbsp;{}", share(arrived)))
            .collect();
        let name = format!("{} {}", map.side, map.piece);
        let caption = format!("{}<strong>{name}</strong>", icon(map.side, map.piece));
        let note = if top.is_empty() { "Never moved".into() } else { top.join(", ") };
        card(&format!("Where the {name} goes"), &heat.collect::<String>(), &caption, &note)
    });
    format!(r#"<div class="diagrams">{}</div>"#, figures.collect::<String>())
}
