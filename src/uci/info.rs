//! An analysis as `info` lines.

use std::fmt::Write;

use super::Score;
use crate::network::Wdl;
use crate::search::Analysis;

/// A line for each of the best moves, each with its line end. A move that was never searched is left
/// out, unless it is the best, which then has no score.
pub(super) fn info_lines(analysis: &Analysis, multi_pv: usize) -> String {
    let Analysis { depth, nodes, elapsed, .. } = analysis;
    let (nps, time) = ((*nodes as f64 / elapsed.as_secs_f64().max(1e-6)) as u64, elapsed.as_millis());
    let shown = analysis
        .lines
        .iter()
        .enumerate()
        .filter(|(index, line)| *index == 0 || Score::of_line(line).is_some());
    let mut text = String::new();
    for (rank, (_, line)) in (1..).zip(shown.take(multi_pv)) {
        let [win, draw, loss] = per_mille(line.wdl);
        let score = match Score::of_line(line) {
            Some(Score::Centipawns(centipawns)) => format!(" score cp {centipawns} wdl {win} {draw} {loss}"),
            Some(Score::Mate(moves)) => format!(" score mate {moves} wdl {win} {draw} {loss}"),
            None => String::new(),
        };
        let depth = depth.max(&1);
        let _ =
            write!(text, "info depth {depth} multipv {rank}{score} nodes {nodes} nps {nps} time {time} pv");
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
