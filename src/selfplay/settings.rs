//! The `[selfplay]` settings. `configs/default.toml` explains each.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct SelfPlaySettings {
    pub games: u64,
    pub games_in_flight: usize,
    pub simulations: u32,
    pub final_simulations: u32,
    pub candidates: usize,
    pub value_scale: f32,
    pub exploration: f32,
    pub first_play_penalty: f32,
    pub reuse_tree: bool,
    pub random_start_share: f64,
    pub random_plies: usize,
    pub lone_raja_lapses: f64,
}

impl SelfPlaySettings {
    /// The playouts a move once that share of the run's budget is spent.
    pub fn simulations_at(&self, spent: f64) -> u32 {
        let (first, last) = (f64::from(self.simulations), f64::from(self.final_simulations));
        (first * (last / first).powf(spent)).round() as u32
    }
}
