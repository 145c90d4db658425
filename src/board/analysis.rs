//! A search's state as the page shows it: from White's side, and in SAN.

use anyhow::Result;
use serde_json::{Value, json};

use crate::game::{Game, Position, Side};
use crate::network::{Network, Wdl};
use crate::search::{Analysis, Line, Proof};
use crate::study::annotate::line_to_the_end;

pub(super) const MAX_LINES: usize = 6;

/// So many of the best moves, or before a roll the best move of each face.
pub(super) fn describe(analysis: &Analysis, game: &Game, network: &Network, count: usize) -> Result<Value> {
    let (position, mover) = (game.position(), game.position().mover());
    let line = |position: &Position, line: &Line, all_lines: &[Line]| {
        let moves = line_to_the_end(network, game, line)?;
        let visits: u64 = all_lines.iter().map(|other| other.visits).sum();
        // A move that was never searched has no score.
        let wdl = line.proof.map(Proof::wdl).or((line.visits > 0).then_some(line.wdl));
        Ok(json!({
            "uci": line.moves[0].to_string(),
            "ucis": moves.iter().map(ToString::to_string).collect::<Vec<_>>(),
            "sans": position.san_line(&moves),
            "roll": position.roll().map(|kind| kind.face()),
            "prior": line.prior,
            "share": line.visits as f64 / visits.max(1) as f64,
            "chances": wdl.map(|wdl| chances(wdl, mover)),
            "proof": line.proof.map(|proof| proof_text(proof, mover)),
        }))
    };
    let moves = analysis.lines.iter().take(count).map(|best| line(position, best, &analysis.lines));
    let faces = analysis
        .faces
        .iter()
        .filter_map(|face| Some(line(&position.rolled(face.kind)?, face.lines.first()?, &face.lines)));
    Ok(json!({
        "chances": chances(analysis.proof.map_or(analysis.wdl, Proof::wdl), mover),
        "proof": analysis.proof.map(|proof| proof_text(proof, mover)),
        "lines": moves.chain(faces).collect::<Result<Vec<_>>>()?,
        "nodes": analysis.nodes,
        "depth": analysis.depth,
        "seconds": analysis.elapsed.as_secs_f64(),
        "done": false,
    }))
}

fn chances(for_mover: Wdl, mover: Side) -> [f32; 3] {
    let for_white = if mover == Side::White { for_mover } else { for_mover.flipped() };
    [for_white.win, for_white.draw, for_white.loss]
}

fn proof_text(proof: Proof, mover: Side) -> String {
    match proof {
        Proof::Win(_) if proof.is_from_tables() => format!("{mover} wins by the tables"),
        Proof::Loss(_) if proof.is_from_tables() => format!("{} wins by the tables", !mover),
        Proof::Win(plies) => format!("{mover} wins in {}", plies.div_ceil(2)),
        Proof::Loss(plies) => format!("{} wins in {}", !mover, plies.div_ceil(2)),
        Proof::Draw => "Draw".into(),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;

    use crate::game::{Game, Rules};
    use crate::network::Network;
    use crate::search::{Algorithm, Engine, EngineOptions, Limits};

    #[test]
    fn a_move_that_was_never_searched_has_no_score() {
        for (_, rules) in Rules::presets() {
            let (game, options) =
                (Game::start(*rules), EngineOptions { algorithm: Algorithm::Mcts, ..Default::default() });
            let mut engine = Engine::new(Network::untrained(*rules, 1), options);
            let analysis =
                engine.search(&game, &Limits::nodes(2), &AtomicBool::new(false), &mut |_| {}).unwrap();
            let described = super::describe(&analysis, &game, engine.network(), super::MAX_LINES).unwrap();
            let lines = described["lines"].as_array().unwrap();
            assert!(lines.iter().any(|line| line["chances"].is_null()), "{described}");
            assert!(
                lines.iter().all(|line| line["chances"].is_null() == (line["share"] == 0.0)),
                "{described}"
            );
        }
    }
}
