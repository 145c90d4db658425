//! The command `analyse`.

use std::time::Duration;

use anyhow::Result;
use chaturanga::engine::Score;
use chaturanga::game::{Game, Position};
use chaturanga::network::Wdl;
use chaturanga::search::{Algorithm, Analysis, Engine, EngineOptions, Face, Limits, Line, Proof};
use clap::value_parser;
use serde_json::{Value, json};

use crate::common::{say, stop_on_signal};
use crate::player::uci::NetworkFlags;

/// The plies of a line that fit beside its score.
const SHOWN_PLIES: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    network: NetworkFlags,
    /// The position [default: the start]
    #[arg(long)]
    fen: Option<String>,
    /// Moves to play from it, in UCI or SAN
    #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    moves: String,
    /// Stop after that many playouts or nodes
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// Stop after that many milliseconds [default: 1000, without another limit]
    #[arg(long, value_name = "MS", value_parser = value_parser!(u64).range(1..=86_400_000))]
    movetime: Option<u64>,
    /// Stop at that depth in plies
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100))]
    depth: Option<u32>,
    /// How many of the best moves to show
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u16).range(1..=256))]
    lines: u16,
    /// alphabeta, mcts, or auto, which is alpha-beta wherever it can play
    #[arg(long, default_value = "auto")]
    search: Algorithm,
    /// Search threads
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=256))]
    threads: u16,
    /// The most memory for the search, in MiB
    #[arg(long, value_name = "MIB", default_value_t = 256, value_parser = value_parser!(u32).range(1..=65536))]
    hash: u32,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (network, rules) = args.network.open()?;
    let mut game = Game::from_fen(rules, args.fen.as_deref())?;
    game.play_text(&args.moves)?;
    let mut options = EngineOptions::default();
    (options.threads, options.hash_mb) = (args.threads.into(), args.hash as usize);
    (options.lines, options.algorithm) = (args.lines.into(), args.search);
    let mut limits = Limits::default();
    let default_time = (args.nodes.is_none() && args.depth.is_none()).then_some(1000);
    (limits.nodes, limits.depth) = (args.nodes, args.depth);
    limits.movetime = args.movetime.or(default_time).map(Duration::from_millis);
    let mut engine = Engine::new(network, options).with_tables(args.network.tables(&rules)?);
    let mut analysis = engine.search(&game, &limits, &*stop_on_signal()?, &mut |_| {})?;
    analysis.lines.truncate(options.lines);
    analysis.faces.iter_mut().for_each(|face| face.lines.truncate(options.lines));
    analysis.faces.sort_by_key(|face| face.kind);
    if args.json { say(as_json(&game, &analysis)) } else { say(as_text(&game, &analysis)) }
}

fn as_text(game: &Game, analysis: &Analysis) -> String {
    let position = game.position();
    let mut rows = vec![format!("{position}\n\n{}  ({})", position.fen(), game.rules())];
    rows.extend(game.outcome().map(|end| format!("The game is over: {} ({}).", end.result(), end.reason)));
    if analysis.lines.is_empty() && analysis.faces.is_empty() {
        return rows.join("\n");
    }
    let (Analysis { algorithm, nodes, depth, elapsed, .. }, mover) = (analysis, position.mover());
    let (action, score) =
        (if position.awaits_roll() { "roll" } else { "move" }, score_text(analysis.wdl, analysis.proof));
    rows.push(format!(
        "{mover} to {action}: {score} after {nodes} nodes of {algorithm}, depth {depth}, {:.2} s\n",
        elapsed.as_secs_f64()
    ));
    let first = if position.awaits_roll() { "Roll      Chance" } else { "Move" };
    rows.push(format!("{first:width$}   Score   Win  Draw  Loss  Line", width = first.len().max(7)));
    for line in &analysis.lines {
        rows.push(format!(
            "{:7} {}  {}",
            position.san(line.moves[0]),
            score_columns(line_evaluation(line)),
            principal_variation(position, line)
        ));
    }
    for roll @ Face { kind, probability, lines, .. } in &analysis.faces {
        let line = match lines.first() {
            None => "cannot answer the check".into(),
            Some(line) if line.visits == 0 => String::new(),
            Some(line) => principal_variation(position, line),
        };
        let (face, name) = (kind.face(), kind.to_string());
        rows.push(format!(
            "{face} {name:7} {:5.1}% {}  {line}",
            100.0 * probability,
            score_columns(face_evaluation(roll))
        ));
    }
    rows.join("\n")
}

/// The chances and the proof, or `None` for what was never searched.
type Evaluation = Option<(Wdl, Option<Proof>)>;

fn line_evaluation(line: &Line) -> Evaluation {
    Score::of_line(line).map(|_| (line.wdl, line.proof))
}

fn face_evaluation(face: &Face) -> Evaluation {
    (face.visits > 0).then_some((face.wdl, face.proof))
}

fn score_columns(evaluation: Evaluation) -> String {
    let Some((wdl, proof)) = evaluation else { return format!("{:>25}", "not searched") };
    let chances = [wdl.win, wdl.draw, wdl.loss].map(|chance| format!("{:5.0}%", 100.0 * chance));
    format!("{:>7}{}", score_text(wdl, proof), chances.concat())
}

fn score_text(wdl: Wdl, proof: Option<Proof>) -> String {
    match proof {
        Some(won @ Proof::Win(_)) if won.is_from_tables() => "won".into(),
        Some(lost) if lost.is_from_tables() => "lost".into(),
        Some(Proof::Draw) => "drawn".into(),
        _ => Score::new(wdl, proof).to_string(),
    }
}

fn principal_variation(position: &Position, line: &Line) -> String {
    position.san_line(&line.moves[..line.moves.len().min(SHOWN_PLIES)]).join(" ")
}

fn as_json(game: &Game, analysis: &Analysis) -> Value {
    let position = game.position();
    let face = |face: &Face| {
        let roll = json!({"roll": face.kind.face(), "piece": face.kind.to_string(), "probability": face.probability});
        joined([roll, lines_json(position, &face.lines), score_json(face_evaluation(face))])
    };
    // Before a roll no one move is best, so that of the most favourable face stands for them.
    let best_face = analysis.faces.iter().filter(|face| !face.lines.is_empty());
    let value = |face| face_evaluation(face).map_or(f32::MIN, |(wdl, _)| wdl.value());
    let best_face = best_face.max_by(|one, other| value(one).total_cmp(&value(other)));
    let search = json!({
        "faces": analysis.faces.iter().map(face).collect::<Vec<_>>(),
        "fen": position.fen(),
        "rules": game.rules().to_string(),
        "result": game.outcome().map_or("*", |end| end.result()),
        "search": analysis.algorithm,
        "nodes": analysis.nodes,
        "depth": analysis.depth,
        "seconds": analysis.elapsed.as_secs_f64(),
    });
    let lines = best_face.map_or(&analysis.lines, |face| &face.lines);
    joined([lines_json(position, lines), score_json(Some((analysis.wdl, analysis.proof))), search])
}

fn lines_json(position: &Position, lines: &[Line]) -> Value {
    let line = |line: &Line| {
        let moves: Vec<String> = line.moves.iter().map(ToString::to_string).collect();
        let about = json!({"uci": moves[0], "san": position.san(line.moves[0]), "prior": line.prior, "visits": line.visits, "pv": moves});
        joined([about, score_json(line_evaluation(line))])
    };
    let best = lines.first().map(|line| line.moves[0]);
    json!({
        "best_move": best.map(|best| best.to_string()),
        "san": best.map(|best| position.san(best)),
        "lines": lines.iter().map(line).collect::<Vec<_>>(),
    })
}

fn score_json(evaluation: Evaluation) -> Value {
    let Some((wdl, proof)) = evaluation else {
        return json!({"value": null, "wdl": null, "centipawns": null, "mate": null, "proven": false});
    };
    let mate = match Score::new(wdl, proof) {
        Score::Mate(moves) => Some(moves),
        Score::Centipawns(_) => None,
    };
    json!({"value": wdl.value(), "wdl": wdl, "centipawns": wdl.centipawns(), "mate": mate, "proven": proof.is_some()})
}

fn joined(objects: impl IntoIterator<Item = Value>) -> Value {
    objects.into_iter().filter_map(|object| object.as_object().cloned()).flatten().collect()
}
