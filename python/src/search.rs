//! Searching a board with a network or a Python evaluator.

use std::path::PathBuf;
use std::time::Duration;

use chaturanga::engine::Score;
use chaturanga::game::Position;
use chaturanga::network::Wdl;
use chaturanga::search::{self, Algorithm, Engine, EngineOptions, Limits, Mcts, Proof};
use chaturanga::tables::Tables;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::background::Background;
use crate::board::Board;
use crate::convert::{raise, whole};
use crate::network::Network;

/// The keyword arguments of `chaturanga.search`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options<'py> {
    nodes: Option<Bound<'py, PyAny>>,
    movetime: Option<Bound<'py, PyAny>>,
    depth: Option<Bound<'py, PyAny>>,
    algorithm: String,
    multipv: Bound<'py, PyAny>,
    threads: Bound<'py, PyAny>,
    hash: Bound<'py, PyAny>,
    tables: Option<PathBuf>,
}

impl Options<'_> {
    fn limits(&self) -> PyResult<Limits> {
        let limit = |name, value: &Option<_>, most| {
            value.as_ref().map(|value| whole(name, value, 1..=most)).transpose()
        };
        let mut limits = Limits::default();
        limits.nodes = limit("nodes", &self.nodes, 1_000_000_000_000)?;
        limits.movetime = limit("movetime", &self.movetime, 86_400_000)?.map(Duration::from_millis);
        limits.depth = limit("depth", &self.depth, 100)?.map(|depth| depth as u32);
        Ok(limits)
    }

    fn engine(&self) -> PyResult<EngineOptions> {
        let mut options = EngineOptions::default();
        options.algorithm = self.algorithm.parse().map_err(raise)?;
        options.lines = whole("multipv", &self.multipv, 1..=256)? as usize;
        options.threads = whole("threads", &self.threads, 1..=256)? as usize;
        options.hash_mb = whole("hash", &self.hash, 1..=65_536)? as usize;
        Ok(options)
    }
}

#[pyfunction]
pub fn analyse(
    evaluator: &Bound<'_, PyAny>,
    board: &Bound<'_, Board>,
    options: Options<'_>,
) -> PyResult<Analysis> {
    let (py, game) = (board.py(), board.try_borrow()?.game.clone());
    let tables = options.tables.as_ref().map(|folder| Tables::open_for(folder, game.rules()));
    let tables = tables.transpose().map_err(raise)?;
    let (limits, options, mut background) = (options.limits()?, options.engine()?, Background::new());
    let analysis = if let Ok(network) = evaluator.cast::<Network>() {
        network.get().check_fit(py, game.rules())?;
        let mut engine = Engine::new(network.get().0.clone(), options).with_tables(tables);
        background.run(py, |stop| engine.search(&game, &limits, stop, &mut |_| {}))?
    } else if options.algorithm == Algorithm::AlphaBeta || options.threads > 1 || tables.is_some() {
        return Err(PyValueError::new_err("a function drives only MCTS, on one thread and without tables"));
    } else {
        let (mut remote, mut mcts) = (background.remote(evaluator), Mcts::new(options.hash_mb));
        background.run(py, |stop| mcts.search(&mut remote, &game, &limits, stop, &mut |_| {}))?
    };
    Ok(Analysis::new(game.position(), &analysis))
}

/// This and the next three become dicts for the classes of `_analysis.py`.
#[derive(IntoPyObject)]
pub struct Analysis {
    algorithm: String,
    score: Chances,
    lines: Vec<Line>,
    faces: Vec<Face>,
    nodes: u64,
    depth: u32,
}

#[derive(IntoPyObject)]
struct Line {
    score: Option<Chances>,
    pv: Vec<String>,
    san: String,
    prior: f32,
    visits: u64,
}

#[derive(IntoPyObject)]
struct Face {
    score: Option<Chances>,
    roll: u8,
    probability: f32,
    visits: u64,
    lines: Vec<Line>,
}

#[derive(IntoPyObject)]
struct Chances {
    wdl: (f32, f32, f32),
    mate: Option<i32>,
    proven: bool,
}

impl Chances {
    fn new(wdl: Wdl, proof: Option<Proof>) -> Self {
        let mate = match Score::new(wdl, proof) {
            Score::Mate(moves) => Some(moves),
            Score::Centipawns(_) => None,
        };
        Self { wdl: (wdl.win, wdl.draw, wdl.loss), mate, proven: proof.is_some() }
    }
}

impl Analysis {
    fn new(position: &Position, analysis: &search::Analysis) -> Self {
        let line = |line: &search::Line| Line {
            score: Score::of_line(line).map(|_| Chances::new(line.wdl, line.proof)),
            pv: line.moves.iter().map(ToString::to_string).collect(),
            san: position.san(line.moves[0]),
            prior: line.prior,
            visits: line.visits,
        };
        let face = |face: &search::Face| Face {
            score: (face.visits > 0).then(|| Chances::new(face.wdl, face.proof)),
            roll: face.kind.face(),
            probability: face.probability,
            visits: face.visits,
            lines: face.lines.iter().map(line).collect(),
        };
        Self {
            algorithm: analysis.algorithm.to_string(),
            score: Chances::new(analysis.wdl, analysis.proof),
            lines: analysis.lines.iter().map(line).collect(),
            faces: analysis.faces.iter().map(face).collect(),
            nodes: analysis.nodes,
            depth: analysis.depth,
        }
    }
}
