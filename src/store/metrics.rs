//! A line of `metrics.jsonl`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The result of a quick match during training, from the network's side.
#[derive(Clone, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Strength {
    /// The baseline played.
    pub opponent: String,
    /// Nodes a move, for both.
    pub nodes: u64,
    /// Games won.
    pub wins: u32,
    /// Games drawn.
    pub draws: u32,
    /// Games lost.
    pub losses: u32,
}

/// What a worker delivered during one generation.
#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WorkerRate {
    /// Its folder below `games/`.
    pub name: String,
    /// Its games that were taken in.
    pub games: u64,
    /// Their rate, by the worker's own clock.
    pub games_per_second: f64,
    /// The rate of their playouts.
    pub playouts_per_second: f64,
    /// How many generations the trainer was ahead of the network that played them, on average.
    pub generations_behind: f64,
}

/// What one generation did.
#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Metrics {
    /// Its number, from 1.
    pub generation: u32,
    /// Games so far.
    pub games: u64,
    /// Positions so far.
    pub positions: u64,
    /// Training time so far.
    pub seconds: f64,
    /// Samples trained on so far, apart from those of `--games-from`.
    pub samples: u64,
    /// The time of the quick matches so far.
    pub match_seconds: f64,
    /// This generation's rate of games.
    pub games_per_second: f64,
    /// This generation's rate of playouts.
    pub playouts_per_second: f64,
    /// The cross-entropy of win, draw and loss, if it trained.
    pub value_loss: Option<f64>,
    /// The cross-entropy of the policy, if it trained.
    pub policy_loss: Option<f64>,
    /// The optimiser's step size.
    pub learning_rate: f64,
    /// Playouts a move.
    pub simulations: u32,
    /// The share of this generation's games that were drawn.
    pub draw_rate: f64,
    /// Their mean length.
    pub mean_plies: f64,
    /// How many of them each [`Reason`](crate::game::Reason) ended.
    pub endings: BTreeMap<String, u64>,
    /// The quick matches played after it, if any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub strength: Vec<Strength>,
    /// The workers whose games it took in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub workers: Vec<WorkerRate>,
}
