//! An analysis as `info` lines.

use std::fmt::Write;

use super::Score;
use crate::network::Wdl;
use crate::search::Analysis;

/// A line for each of the best moves, up to `most`, each with its line end.
pub(super) fn info_lines(analysis: &Analysis, most: usize) -> String {
    let Analysis { depth, nodes, elapsed, .. } = analysis;
    let speed = (*nodes as f64 / elapsed.as_secs_f64().max(1e-6)) as u64;
    let mut text = String::new();
    for (place, line) in (1..).zip(analysis.lines.iter().take(most)) {
        let score = match Score::new(line.wdl, line.proof) {
            Score::Centipawns(centipawns) => format!("cp {centipawns}"),
            Score::Mate(moves) => format!("mate {moves}"),
        };
        let ([win, draw, loss], time) = (per_mille(line.wdl), elapsed.as_millis());
        let _ = write!(
            text,
            "info depth {} multipv {place} score {score} wdl {win} {draw} {loss} \
             nodes {nodes} nps {speed} time {time} pv",
            depth.max(&1)
        );
        text.extend(line.moves.iter().map(|played| format!(" {played}")).chain(["\n".into()]));
    }
    text
}

/// Whole numbers that sum to 1000.
fn per_mille(wdl: Wdl) -> [u32; 3] {
    let round = |chance: f32| ((1000.0 * chance).round() as u32).min(1000);
    let win = round(wdl.win);
    let loss = round(wdl.loss).min(1000 - win);
    [win, 1000 - win - loss, loss]
}
