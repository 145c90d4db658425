//! `chaturanga::store` in version 0.1.0, as `scripts/release_api.py` lists it.

use chaturanga::game::{Game, GameError, Kind, Move, Outcome, Position, Rules};
use chaturanga::store::{Choice, Detail, GameRecord, Metrics, Ply, RunFolder, Searched, Strength, WorkerRate};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};

fn export_pgn(run: &RunFolder, path: &Path) -> anyhow::Result<u64> { chaturanga::store::export_pgn(run, path) }
fn read_shard(path: &Path, detail: Detail) -> anyhow::Result<Vec<GameRecord>> { chaturanga::store::read_shard(path, detail) }
fn write_shard(path: &Path, games: &[GameRecord]) -> anyhow::Result<()> { chaturanga::store::write_shard(path, games) }

mod choice_type {
    use super::*;
    fn variants(it: Choice) { match it { Choice::Random | Choice::Noise | Choice::Own => {}, _ => {} } }
    const _: () = assert!(Choice::Random as isize == 0);
    const _: () = assert!(Choice::Noise as isize == 1);
    const _: () = assert!(Choice::Own as isize == 2);
    implements!(Choice: Clone + Copy + Debug + Eq + Hash + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod detail_type {
    use super::*;
    fn variants(it: Detail) { match it { Detail::Moves | Detail::Targets => {}, _ => {} } }
    const _: () = assert!(Detail::Moves as isize == 0);
    const _: () = assert!(Detail::Targets as isize == 1);
    implements!(Detail: Clone + Copy + Debug + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod game_record_type {
    use super::*;
    fn field_number(it: GameRecord) -> u64 { it.number }
    fn field_generation(it: GameRecord) -> u32 { it.generation }
    fn field_start(it: GameRecord) -> Position { it.start }
    fn field_plies(it: GameRecord) -> Vec<Ply> { it.plies }
    fn field_last_roll(it: GameRecord) -> Option<Kind> { it.last_roll }
    fn field_outcome(it: GameRecord) -> Outcome { it.outcome }
    fn new(number: u64, generation: u32, game: &Game, choices: impl IntoIterator<Item = Choice>) -> Option<GameRecord> { GameRecord::new(number, generation, game, choices) }
    fn positions(it: &GameRecord) -> impl Iterator<Item = (Position, Ply)> { GameRecord::positions(it) }
    fn searches(it: &GameRecord) -> impl Iterator<Item = Option<Searched<'_>>> { GameRecord::searches(it) }
    fn has_targets(it: &GameRecord) -> bool { GameRecord::has_targets(it) }
    fn replay(it: &GameRecord) -> Result<Game, GameError> { GameRecord::replay(it) }
    implements!(GameRecord: Clone + Debug + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod metrics_type {
    use super::*;
    fn field_generation(it: Metrics) -> u32 { it.generation }
    fn field_games(it: Metrics) -> u64 { it.games }
    fn field_positions(it: Metrics) -> u64 { it.positions }
    fn field_seconds(it: Metrics) -> f64 { it.seconds }
    fn field_samples(it: Metrics) -> u64 { it.samples }
    fn field_match_seconds(it: Metrics) -> f64 { it.match_seconds }
    fn field_games_per_second(it: Metrics) -> f64 { it.games_per_second }
    fn field_playouts_per_second(it: Metrics) -> f64 { it.playouts_per_second }
    fn field_value_loss(it: Metrics) -> Option<f64> { it.value_loss }
    fn field_policy_loss(it: Metrics) -> Option<f64> { it.policy_loss }
    fn field_learning_rate(it: Metrics) -> f64 { it.learning_rate }
    fn field_simulations(it: Metrics) -> u32 { it.simulations }
    fn field_draw_rate(it: Metrics) -> f64 { it.draw_rate }
    fn field_mean_plies(it: Metrics) -> f64 { it.mean_plies }
    fn field_endings(it: Metrics) -> BTreeMap<String, u64> { it.endings }
    fn field_strength(it: Metrics) -> Vec<Strength> { it.strength }
    fn field_workers(it: Metrics) -> Vec<WorkerRate> { it.workers }
    implements!(Metrics: Clone + Debug + Default + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe + for<'de> Deserialize<'de>);
}

mod ply_type {
    use super::*;
    fn field_played(it: Ply) -> Move { it.played }
    fn field_roll(it: Ply) -> Option<Kind> { it.roll }
    fn field_choice(it: Ply) -> Choice { it.choice }
    fn build_ply(played: Move, roll: Option<Kind>, choice: Choice) -> Ply { Ply { played, roll, choice } }
    implements!(Ply: Clone + Copy + Debug + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod run_folder_type {
    use super::*;
    fn open(path: &Path) -> anyhow::Result<RunFolder> { RunFolder::open(path) }
    fn path(it: &RunFolder) -> &Path { RunFolder::path(it) }
    fn name(it: &RunFolder) -> String { RunFolder::name(it) }
    fn rules(it: &RunFolder) -> anyhow::Result<Rules> { RunFolder::rules(it) }
    fn latest(it: &RunFolder) -> PathBuf { RunFolder::latest(it) }
    fn checkpoints(it: &RunFolder) -> anyhow::Result<Vec<(u32, PathBuf)>> { RunFolder::checkpoints(it) }
    fn metrics(it: &RunFolder) -> anyhow::Result<Vec<Metrics>> { RunFolder::metrics(it) }
    fn shards(it: &RunFolder) -> anyhow::Result<Vec<PathBuf>> { RunFolder::shards(it) }
    implements!(RunFolder: Clone + Debug + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod searched_type {
    use super::*;
    fn field_value<'a>(it: Searched<'a>) -> f32 { it.value }
    fn field_draw<'a>(it: Searched<'a>) -> f32 { it.draw }
    fn policy<'a>(it: &Searched<'a>, position: &Position) -> Vec<(Move, f32)> { Searched::policy(it, position) }
    implements!(Searched<'static>: Clone + Copy + Debug + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod strength_type {
    use super::*;
    fn field_opponent(it: Strength) -> String { it.opponent }
    fn field_nodes(it: Strength) -> u64 { it.nodes }
    fn field_wins(it: Strength) -> u32 { it.wins }
    fn field_draws(it: Strength) -> u32 { it.draws }
    fn field_losses(it: Strength) -> u32 { it.losses }
    implements!(Strength: Clone + Debug + Default + Eq + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe + for<'de> Deserialize<'de>);
}

mod worker_rate_type {
    use super::*;
    fn field_name(it: WorkerRate) -> String { it.name }
    fn field_games(it: WorkerRate) -> u64 { it.games }
    fn field_games_per_second(it: WorkerRate) -> f64 { it.games_per_second }
    fn field_playouts_per_second(it: WorkerRate) -> f64 { it.playouts_per_second }
    fn field_generations_behind(it: WorkerRate) -> f64 { it.generations_behind }
    implements!(WorkerRate: Clone + Debug + Default + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe + for<'de> Deserialize<'de>);
}
