//! The settings of a run, with their ranges. `configs/default.toml` has the defaults, and explains each.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::game::Rules;
use crate::network::sparse::shape::{MAX_FURTHER_LAYERS, MAX_WIDTH};
use crate::network::{
    Activation, Architecture, DeviceChoice, ResnetInputs, ResnetShape, SparseInputs, SparseShape,
};
use crate::selfplay::SelfPlaySettings;
use crate::support::settings::{Section, Word, duration, settings};

/// With fewer games, threads idle for long while the last ones end.
const MIN_GAMES_PER_THREAD: u64 = 8;
const TEN_YEARS: Duration = Duration::from_secs(10 * 31_557_600);

settings! {
    #[derive(Clone)]
    pub(crate) struct Settings {
        seed: u64 = 0..=i64::MAX as u64,
        threads: usize = 0..=1024,
        device: DeviceChoice = Word,
        derive: Derive = Word,
        budget: Budget = Section,
        network: NetworkSettings = Section,
        selfplay: SelfPlaySettings = Section,
        training: Training = Section,
        trainer: TrainerSettings = Section,
        evaluation: Evaluation = Section,
        storage: Storage = Section,
        /// `Rules` checks its own options. They come last, so a `config.toml` that is cut short lacks some.
        #[serde(default)]
        rules: Rules = Word,
    }
}

impl Settings {
    pub fn threads(&self) -> usize {
        match self.threads {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        }
    }

    /// The games of a generation on so many threads.
    pub fn games_on(&self, threads: usize) -> u64 {
        self.selfplay.games.max(MIN_GAMES_PER_THREAD * threads as u64)
    }
}

/// Whether settings follow from the budget.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Derive {
    /// For a network that begins untrained.
    New,
    /// For one that is trained already.
    Continue,
    /// For a trained one that has new moves to learn.
    Adapt,
    Off,
}

settings! {
    /// A run ends at the first of these limits. Zero is no limit.
    #[derive(Clone, Copy, Default, PartialEq)]
    pub(crate) struct Budget {
        #[serde(with = "duration")]
        time: Duration = Duration::ZERO..=TEN_YEARS,
        generations: u32 = 0..=100_000_000,
        playouts: u64 = 0..=1_000_000_000_000_000,
    }
}

impl Budget {
    /// The share of the budget that is spent, from 0 to 1. Every schedule follows it.
    pub fn spent(&self, generation: u32, seconds: f64, playouts: u64) -> f64 {
        let share = |used: f64, total: f64| if total > 0.0 { used / total } else { 0.0 };
        share(seconds, self.time.as_secs_f64())
            .max(share(generation.into(), self.generations.into()))
            .max(share(playouts as f64, self.playouts as f64))
            .min(1.0)
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limits = [
            (!self.time.is_zero()).then(|| humantime::format_duration(self.time).to_string()),
            (self.generations > 0).then(|| format!("{} generations", self.generations)),
            (self.playouts > 0).then(|| format!("{} playouts", self.playouts)),
        ];
        out.write_str(&limits.into_iter().flatten().collect::<Vec<_>>().join(" or "))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Family {
    Sparse,
    Resnet,
}

settings! {
    /// The sizes of both families, of which only those of `family` count.
    #[derive(Clone, Copy)]
    pub(crate) struct NetworkSettings {
        family: Family = Word,
        value_width: usize = 32..=MAX_WIDTH,
        start_width: usize = 0..=MAX_WIDTH,
        policy_width: usize = 32..=MAX_WIDTH,
        inputs: SparseInputs = Word,
        king_buckets: usize = 1..=8,
        activation: Activation = Word,
        further_layers: usize = 0..=MAX_FURTHER_LAYERS,
        blocks: usize = 1..=64,
        channels: usize = 8..=1024,
    }
}

impl NetworkSettings {
    /// The architecture once that share of the budget is spent. The value's width doubles each time
    /// that the share has quadrupled, for the last time at a quarter, and never falls below what it is.
    pub fn architecture_at(&self, spent: f64, current: Option<Architecture>) -> Architecture {
        let least = match (self.start_width, current) {
            (0, _) => self.value_width,
            (start, Some(Architecture::Sparse(shape))) => start.max(shape.value_width),
            (start, _) => start,
        };
        let (mut value_width, mut from) = (self.value_width, 0.25);
        while spent < from && value_width > least {
            (value_width, from) = ((value_width / 2).next_multiple_of(32).max(least), from / 4.0);
        }
        Self { value_width, ..*self }.architecture()
    }

    /// The architecture at the end of the budget.
    pub fn architecture(&self) -> Architecture {
        let Self {
            value_width,
            policy_width,
            inputs,
            king_buckets,
            activation,
            further_layers,
            blocks,
            channels,
            ..
        } = *self;
        match self.family {
            Family::Sparse => Architecture::Sparse(SparseShape {
                value_width,
                policy_width,
                inputs,
                king_buckets,
                activation,
                further_layers,
            }),
            Family::Resnet => {
                Architecture::Resnet(ResnetShape { blocks, channels, inputs: ResnetInputs::PiecesAndAttacks })
            }
        }
    }

    pub fn set_architecture(&mut self, architecture: Architecture) {
        *self = match architecture {
            Architecture::Sparse(SparseShape {
                value_width,
                policy_width,
                inputs,
                king_buckets,
                activation,
                further_layers,
            }) => Self {
                family: Family::Sparse,
                value_width,
                policy_width,
                inputs,
                king_buckets,
                activation,
                further_layers,
                ..*self
            },
            Architecture::Resnet(ResnetShape {
                blocks,
                channels,
                inputs: ResnetInputs::PiecesAndAttacks,
            }) => Self { family: Family::Resnet, blocks, channels, ..*self },
        };
    }
}

/// What computes a training step.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Backend {
    /// Our own kernels for a sparse network on the CPU, and otherwise Torch.
    #[default]
    Auto,
    Torch,
}

settings! {
    #[derive(Clone, Copy)]
    pub(crate) struct Training {
        batch: usize = 1..=65_536,
        reuse: f64 = 0.01..=100.0,
        learning_rate: f64 = 1e-9..=1.0,
        final_learning_rate: f64 = 0.0..=1.0,
        warmup_positions: u64 = 0..=1_000_000_000_000,
        weight_decay: f64 = 0.0..=1.0,
        averaging: f64 = 0.0..=1.0,
        policy_weight: f64 = 0.0..=100.0,
        policy_share: f64 = 0.01..=1.0,
        lambda: f32 = 0.0..=1.0,
        q_lambda: f32 = 0.0..=1.0,
        q_ratio: f32 = 0.0..=1.0,
        q_ratio_after: u64 = 0..=1_000_000_000_000,
        finish_share: f64 = 0.0..=1.0,
        finish_tactical_weight: f32 = 0.0..=1.0,
        finish_max_error: f32 = 0.001..=2.0,
        window_base: usize = 1000..=1_000_000_000,
        window_share: f64 = 0.0..=1.0,
        window_limit: usize = 1000..=1_000_000_000,
        backend: Backend = Word,
    }
}

/// What the value is trained towards, and what each error counts for in the gradients.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct ValueTarget {
    /// The share of the short target.
    pub q_ratio: f32,
    /// Of a position in check or before a capture, which a search settles better than a network.
    pub tactical_weight: f32,
    /// A value that is further off pulls no harder, as in Huber's loss. Most large errors are tactics that
    /// no small network can see, and their noise drowns the small, steady errors.
    pub max_error: f32,
}

impl ValueTarget {
    pub const PLAIN: Self = Self { q_ratio: 0.0, tactical_weight: 1.0, max_error: 2.0 };
}

impl Training {
    /// The learning rate once that share of the budget is spent and so many positions have been played.
    pub fn learning_rate_at(&self, spent: f64, positions: u64) -> f64 {
        let warmup = ((positions + 1) as f64 / (self.warmup_positions + 1) as f64).min(1.0);
        warmup * (self.learning_rate + (self.final_learning_rate - self.learning_rate) * spent)
    }

    /// What the value learns at that share of the budget and after so many positions. The finish has less
    /// noise but is biased, and over a whole run that bias would shrink every advantage.
    pub fn value_target_at(&self, spent: f64, positions: u64) -> ValueTarget {
        if spent > 1.0 - self.finish_share {
            return ValueTarget {
                q_ratio: 1.0,
                tactical_weight: self.finish_tactical_weight,
                max_error: self.finish_max_error,
            };
        }
        ValueTarget {
            q_ratio: if positions >= self.q_ratio_after { self.q_ratio } else { 0.0 },
            ..ValueTarget::PLAIN
        }
    }

    /// What the newest weights count for in the moving average, after so many new samples of so many in all.
    pub fn newest_share(&self, new: u64, all: u64) -> f32 {
        let span = self.averaging * all as f64;
        if span > 0.0 { 1.0 - (-(new as f64) / span).exp() as f32 } else { 1.0 }
    }

    /// How many positions the replay window holds once so many have been played.
    pub fn window_size(&self, positions: u64) -> usize {
        (self.window_base + (positions as f64 * self.window_share) as usize).min(self.window_limit)
    }
}

settings! {
    #[derive(Clone, Copy)]
    pub(crate) struct TrainerSettings {
        plays: bool = false..=true,
        least_positions: u64 = 0..=100_000_000,
        borrow_share: f64 = 0.01..=1.0,
    }
}

settings! {
    #[derive(Clone, Copy)]
    pub(crate) struct Evaluation {
        checks: u32 = 0..=1000,
        nodes: u64 = 1..=1_000_000,
        rating_nodes: u64 = 0..=1_000_000,
        pairs: u32 = 0..=10_000,
    }
}

settings! {
    #[derive(Clone, Copy)]
    pub(crate) struct Storage {
        checkpoints: u32 = 1..=100_000,
        /// Short, so that a crash costs under a minute.
        #[serde(with = "duration")]
        save_every: Duration = Duration::ZERO..=Duration::from_secs(30),
        limit_gb: f64 = 0.0..=1e9,
    }
}
