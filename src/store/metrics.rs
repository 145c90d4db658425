//! A line of `metrics.jsonl`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The result of a quick match during training, from the network's side.
#[derive(Clone, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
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
}
