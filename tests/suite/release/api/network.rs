//! `chaturanga::network` in version 0.1.0, as `scripts/release_api.py` lists it.

use chaturanga::game::{Move, Position, Rules};
use chaturanga::network::{Architecture, CheckpointInfo, Network, Prediction, Progress, ResnetShape, SparseShape, Wdl};
use serde::{Deserialize, Serialize};
use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;

mod architecture_type {
    use super::*;
    fn variants(it: Architecture) { match it { Architecture::Sparse { .. } | Architecture::Resnet { .. } => {}, _ => {} } }
    fn read_sparse(it: Architecture) { if let Architecture::Sparse(field0) = it { let _: SparseShape = field0; } }
    fn build_sparse(field0: SparseShape) -> Architecture { Architecture::Sparse(field0) }
    fn read_resnet(it: Architecture) { if let Architecture::Resnet(field0) = it { let _: ResnetShape = field0; } }
    fn build_resnet(field0: ResnetShape) -> Architecture { Architecture::Resnet(field0) }
    implements!(Architecture: Clone + Copy + Debug + Display + Eq + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe + for<'de> Deserialize<'de>);
}

mod checkpoint_info_type {
    use super::*;
    fn field_architecture(it: CheckpointInfo) -> Architecture { it.architecture }
    fn field_rules(it: CheckpointInfo) -> Rules { it.rules }
    fn field_progress(it: CheckpointInfo) -> Progress { it.progress }
    implements!(CheckpointInfo: Clone + Copy + Debug + Eq + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe + for<'de> Deserialize<'de>);
}

mod network_type {
    use super::*;
    fn load(path: &Path) -> anyhow::Result<Network> { Network::load(path) }
    fn shipped(rules: &Rules) -> anyhow::Result<Network> { Network::shipped(rules) }
    fn untrained(rules: Rules, seed: u64) -> Network { Network::untrained(rules, seed) }
    fn save(it: &Network, path: &Path) -> anyhow::Result<()> { Network::save(it, path) }
    fn info(it: &Network) -> &CheckpointInfo { Network::info(it) }
    fn fit(it: &Network, rules: &Rules) -> anyhow::Result<Option<String>> { Network::fit(it, rules) }
    fn predict(it: &Network, position: &Position) -> anyhow::Result<Prediction> { Network::predict(it, position) }
    implements!(Network: Clone + Debug + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod prediction_type {
    use super::*;
    fn field_wdl(it: Prediction) -> Wdl { it.wdl }
    fn field_priors(it: Prediction) -> Vec<(Move, f32)> { it.priors }
    implements!(Prediction: Clone + Debug + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod progress_type {
    use super::*;
    fn field_generation(it: Progress) -> u32 { it.generation }
    fn field_games(it: Progress) -> u64 { it.games }
    fn field_positions(it: Progress) -> u64 { it.positions }
    implements!(Progress: Clone + Copy + Debug + Default + Eq + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe + for<'de> Deserialize<'de>);
}

mod resnet_shape_type {
    use super::*;
    fn field_blocks(it: ResnetShape) -> usize { it.blocks }
    fn field_channels(it: ResnetShape) -> usize { it.channels }
    implements!(ResnetShape: Clone + Copy + Debug + Eq + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe + for<'de> Deserialize<'de>);
}

mod sparse_shape_type {
    use super::*;
    fn field_value_width(it: SparseShape) -> usize { it.value_width }
    fn field_policy_width(it: SparseShape) -> usize { it.policy_width }
    implements!(SparseShape: Clone + Copy + Debug + Default + Eq + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe + for<'de> Deserialize<'de>);
}

mod wdl_type {
    use super::*;
    fn field_win(it: Wdl) -> f32 { it.win }
    fn field_draw(it: Wdl) -> f32 { it.draw }
    fn field_loss(it: Wdl) -> f32 { it.loss }
    fn build_wdl(win: f32, draw: f32, loss: f32) -> Wdl { Wdl { win, draw, loss } }
    fn value(it: Wdl) -> f32 { Wdl::value(it) }
    fn flipped(it: Wdl) -> Wdl { Wdl::flipped(it) }
    fn centipawns(it: Wdl) -> i32 { Wdl::centipawns(it) }
    implements!(Wdl: Clone + Copy + Debug + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe);
}
