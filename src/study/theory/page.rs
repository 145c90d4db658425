//! The theory as one HTML page. `web/theory.js` has the types of the explorer's data.

use anyhow::Result;
use serde_json::{Value, json};

use super::formations::found::Shape;
use super::formations::ranking::RankedFormation;
use super::method::Method;
use super::mistakes::{DEEPER, Mistake};
use super::punishment::{cost_in_words, up_to_its_point};
use super::results::{MoveResult, TheoryResults};
use super::summary::{discovery, rare_share};
use super::tree::Tree;
use super::verdict::{EQUAL_MARGIN, Judged, MISTAKE_MARGIN, Verdict, judged_moves, sentences};
use crate::game::{Move, Rules, Side, Square};
use crate::study::prose::listed;
use crate::study::report::{INCLUDES, TABLES_SCRIPT, piece};
use crate::support::html::{ADDRESS_SCRIPT, BOARD_SCRIPTS, Page};
use crate::support::text_table::NumberFormat::{Hundredths, Percent};
use crate::support::text_table::count;

pub(super) fn render(results: &TheoryResults, tree: &Tree, rules: Rules) -> Result<String> {
    let page = Page {
        title: &format!("Opening theory of {rules}"),
        subtitle: &results.description(),
        template: include_str!("web/theory.html"),
        includes: INCLUDES,
        scripts: &[&BOARD_SCRIPTS[..], &[ADDRESS_SCRIPT, TABLES_SCRIPT, include_str!("web/theory.js")]]
            .concat(),
    };
    let positions: Value = (0..tree.nodes.len()).map(|id| position(tree, id, &results.mistakes)).collect();
    let sides = Side::BOTH.map(|side| {
        let mistakes = results.mistakes.iter().filter(|it| it.side() == side).map(mistake);
        let advice = [&results.advice.white, &results.advice.black][side.index()];
        json!({ "name": side.to_string(), "advice": advice, "mistakes": mistakes.collect::<Value>() })
    });
    page.render(json!({
        "sides": sides,
        "findings": results.findings,
        "players": results.players,
        "first_moves": results.first_moves_table(),
        "verdicts": results.verdicts_table(),
        "formations": results.formations.iter().map(formation).collect::<Value>(),
        "formation_moves": Shape::of(tree.method).moves,
        "values_every_move": tree.method == Method::Strongest,
        "deeper": DEEPER,
        "margins": { "equal": EQUAL_MARGIN, "mistake": MISTAKE_MARGIN },
        "rules": rules.explain(),
        // It holds only moves, numbers and our own words, so nothing in it can end the script element.
        "explorer_data": json!({ "fen": results.fen, "positions": positions }).to_string(),
    }))
}

/// Its moves are arrays, since a page has tens of thousands.
fn position(tree: &Tree, id: usize, mistakes: &[Mistake]) -> Value {
    let before = &tree.nodes[id].position;
    let listed = |it: Judged| {
        let (MoveResult { uci, san, roll, value, ending, .. }, played) =
            (MoveResult::new(tree, id, it), it.edge.played());
        let hundredths =
            [value.mean].into_iter().chain(value.by_player).map(|it| (100.0 * it).round() as i32);
        let mut rare = serde_json::Map::new();
        rare.extend(roll.map(|roll| ("roll".into(), roll.into())));
        rare.extend(ending.filter(|_| it.edge.is_searched()).map(|ending| ("ending".into(), ending.into())));
        let confirmed =
            mistakes.iter().find(|mistake| (mistake.node, mistake.rolled_move) == (id, it.edge.rolled_move));
        let replies = match confirmed {
            Some(mistake) => &mistake.replies[..],
            None if it.verdict.is_sound() => &[],
            None => up_to_its_point(before, played, &it.edge.replies),
        };
        if !replies.is_empty() {
            let names = replies.iter().zip(before.after(played).san_line(replies));
            rare.insert(
                "replies".into(),
                Vec::from_iter(names.map(|(uci, san)| format!("{uci} {san}"))).join(" ").into(),
            );
        }
        if it.verdict == Verdict::Mistake && !replies.is_empty() {
            rare.insert("cost".into(), cost_in_words(before, played, replies).into());
        }
        let mut fields = vec![
            json!(uci),
            json!(san),
            json!(it.verdict as u8),
            hundredths.collect(),
            json!(it.edge.child()),
        ];
        fields.extend((!rare.is_empty()).then_some(rare.into()));
        Value::from(fields)
    };
    json!({ "summary": sentences(tree, id), "moves": judged_moves(tree, id).into_iter().map(listed).collect::<Value>() })
}

fn mistake(mistake: &Mistake) -> Value {
    let name =
        |roll: Option<u8>, played: Move| roll.map_or(played.to_string(), |face| format!("{played}-{face}"));
    let names =
        mistake.game.turns().iter().map(|turn| name(turn.before.roll().map(|kind| kind.face()), turn.played));
    json!({
        "address": Vec::from_iter(names).join(" "),
        "line": mistake.line_text(),
        "refutation": mistake.refutation_text(),
        "cost": mistake.cost,
        "better": mistake.better_san,
        "loss": Hundredths.value(mistake.loss),
        "chance": rare_share(mistake.chance),
    })
}

fn formation(formation: &RankedFormation) -> Value {
    let pieces = Square::all().filter_map(|square| {
        let found = formation.position.piece_at(square).filter(|found| found.side == Side::White)?;
        Some(json!({ "piece": piece(found.side, found.kind), "x": square.file(), "y": 7 - square.rank() }))
    });
    json!({
        "name": formation.name,
        "entered": formation.entered,
        "moves": formation.sans[Side::White.index()].join(" "),
        "pieces": pieces.collect::<Value>(),
        "score": Percent.with_range(Some(formation.score)),
        "ahead_of": listed(&Vec::from_iter(formation.ahead_of.iter().map(|place| format!("no.\u{a0}{place}")))),
        "results": formation.results.to_string(),
        "independent_games": count(formation.independent_games),
        "completed": (formation.completed < 0.995).then(|| Percent.value(formation.completed)),
        "discovery": discovery(formation),
    })
}
