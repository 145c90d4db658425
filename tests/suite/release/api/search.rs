//! `chaturanga::search` in version 0.1.0, as `scripts/release_api.py` lists it.

use chaturanga::game::{Game, Kind, Move};
use chaturanga::network::{Network, Wdl};
use chaturanga::search::{Algorithm, Analysis, Clock, Engine, EngineOptions, Face, Limits, Line, Proof};
use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::str::FromStr;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

mod algorithm_type {
    use super::*;
    fn variants(it: Algorithm) { match it { Algorithm::Auto | Algorithm::Mcts | Algorithm::AlphaBeta => {}, _ => {} } }
    const _: () = assert!(Algorithm::Auto as isize == 0);
    const _: () = assert!(Algorithm::Mcts as isize == 1);
    const _: () = assert!(Algorithm::AlphaBeta as isize == 2);
    implements!(Algorithm: Clone + Copy + Debug + Default + Display + Eq + FromStr<Err = anyhow::Error> + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod analysis_type {
    use super::*;
    fn field_wdl(it: Analysis) -> Wdl { it.wdl }
    fn field_proof(it: Analysis) -> Option<Proof> { it.proof }
    fn field_lines(it: Analysis) -> Vec<Line> { it.lines }
    fn field_faces(it: Analysis) -> Vec<Face> { it.faces }
    fn field_nodes(it: Analysis) -> u64 { it.nodes }
    fn field_depth(it: Analysis) -> u32 { it.depth }
    fn field_elapsed(it: Analysis) -> Duration { it.elapsed }
    fn best_move(it: &Analysis) -> Option<Move> { Analysis::best_move(it) }
    implements!(Analysis: Clone + Debug + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod clock_type {
    use super::*;
    fn field_remaining(it: Clock) -> Duration { it.remaining }
    fn field_increment(it: Clock) -> Duration { it.increment }
    fn field_moves_to_go(it: Clock) -> Option<u32> { it.moves_to_go }
    fn build_clock(remaining: Duration, increment: Duration, moves_to_go: Option<u32>) -> Clock { Clock { remaining, increment, moves_to_go } }
    implements!(Clock: Clone + Copy + Debug + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod engine_type {
    use super::*;
    fn new(network: Network, options: EngineOptions) -> Engine { Engine::new(network, options) }
    fn network(it: &Engine) -> &Network { Engine::network(it) }
    fn new_game(it: &mut Engine) { Engine::new_game(it) }
    fn search(it: &mut Engine, game: &Game, limits: &Limits, stop: &AtomicBool, report: &mut dyn FnMut(&Analysis)) -> anyhow::Result<Analysis> { Engine::search(it, game, limits, stop, report) }
    implements!(Engine: Send + Unpin);
}

mod engine_options_type {
    use super::*;
    fn field_threads(it: EngineOptions) -> usize { it.threads }
    fn field_hash_mb(it: EngineOptions) -> usize { it.hash_mb }
    fn field_lines(it: EngineOptions) -> usize { it.lines }
    fn field_algorithm(it: EngineOptions) -> Algorithm { it.algorithm }
    implements!(EngineOptions: Clone + Copy + Debug + Default + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod face_type {
    use super::*;
    fn field_kind(it: Face) -> Kind { it.kind }
    fn field_probability(it: Face) -> f32 { it.probability }
    fn field_wdl(it: Face) -> Wdl { it.wdl }
    fn field_proof(it: Face) -> Option<Proof> { it.proof }
    fn field_lines(it: Face) -> Vec<Line> { it.lines }
    implements!(Face: Clone + Debug + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod limits_type {
    use super::*;
    fn field_nodes(it: Limits) -> Option<u64> { it.nodes }
    fn field_movetime(it: Limits) -> Option<Duration> { it.movetime }
    fn field_clock(it: Limits) -> Option<Clock> { it.clock }
    fn field_depth(it: Limits) -> Option<u32> { it.depth }
    fn nodes(nodes: u64) -> Limits { Limits::nodes(nodes) }
    fn movetime(time: Duration) -> Limits { Limits::movetime(time) }
    fn clock(clock: Clock) -> Limits { Limits::clock(clock) }
    implements!(Limits: Clone + Copy + Debug + Default + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod line_type {
    use super::*;
    fn field_moves(it: Line) -> Vec<Move> { it.moves }
    fn field_wdl(it: Line) -> Wdl { it.wdl }
    fn field_proof(it: Line) -> Option<Proof> { it.proof }
    fn field_prior(it: Line) -> f32 { it.prior }
    fn field_visits(it: Line) -> u64 { it.visits }
    implements!(Line: Clone + Debug + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod proof_type {
    use super::*;
    fn variants(it: Proof) { match it { Proof::Win { .. } | Proof::Draw | Proof::Loss { .. } => {} } }
    fn read_win(it: Proof) { if let Proof::Win(field0) = it { let _: u16 = field0; } }
    fn build_win(field0: u16) -> Proof { Proof::Win(field0) }
    fn read_loss(it: Proof) { if let Proof::Loss(field0) = it { let _: u16 = field0; } }
    fn build_loss(field0: u16) -> Proof { Proof::Loss(field0) }
    implements!(Proof: Clone + Copy + Debug + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}
