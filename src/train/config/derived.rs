//! The settings that follow from the budget, the threads and the memory. `docs/training.md` states
//! these rules, and what they were measured on.

use super::settings::{Derive, Family, Settings};
use crate::train::data::window::BYTES_PER_POSITION;

/// About what one thread makes in a second, training included. It is a constant, so that the same
/// command gives the same recipe on any machine.
const PLAYOUTS_PER_SECOND: f64 = 750_000.0;
/// Those of a residual network, which vary far more with the device.
const RESNET_PLAYOUTS_PER_SECOND: f64 = 5_000.0;
/// Ten minutes on two cores.
const UNIT_PLAYOUTS: f64 = 1200.0 * PLAYOUTS_PER_SECOND;
/// No rule was measured on a smaller budget than these, for a new network and for a trained one.
const MIN_SIZE: f64 = 0.1;
const MIN_CONTINUING_SIZE: f64 = 0.005;
/// The finish trades noise for bias, and measured no gain in a long run.
const MAX_SIZE_WITH_FINISH: f64 = 4.0;
/// A trained network lacks games more than depth.
pub(super) const CONTINUING_SIMULATIONS: u32 = 64;
const PLIES_PER_GAME: f64 = 240.0;
/// What a run spends of its playouts a move, where decided positions get fewer.
const SHARE_WITH_DECIDED: f64 = 0.8;
/// The replay window may take this share of the machine's memory.
const WINDOW_MEMORY_SHARE: f64 = 0.25;

/// What the rules go by.
pub(super) struct Scale {
    /// The budget, in runs of ten minutes on two cores.
    size: f64,
    threads: f64,
    memory_bytes: f64,
    derive: Derive,
}

type Rule = fn(&Scale) -> f64;

pub(super) const RULES: &[(&str, Rule)] = &[
    ("network.value_width", |at| power_of_two(at.grown(104.0, 0.17)).clamp(64.0, 1024.0)),
    ("network.start_width", |at| at.either(64.0, 0.0)),
    ("selfplay.games", |at| at.grown(96.0, 0.5).clamp(48.0, 4096.0)),
    ("selfplay.simulations", |at| {
        at.by_start(
            at.grown(24.0, 0.15),
            at.shrunk(CONTINUING_SIMULATIONS.into(), 0.1),
            at.shrunk(128.0, 0.28),
        )
    }),
    ("selfplay.final_simulations", Scale::final_simulations),
    ("selfplay.candidates", |at| {
        (at.final_simulations() / at.by_start(8.0, 6.0, 8.0)).round().clamp(8.0, 16.0)
    }),
    ("selfplay.decided_chance", |_| 0.9),
    ("selfplay.value_scale", |at| at.by_start(2.0, 1.0, 2.0)),
    ("selfplay.exploration", |_| 0.5),
    ("selfplay.long_start_share", |_| 0.8),
    ("training.batch", |at| power_of_two(at.grown(2048.0, 0.25).max(256.0 * at.threads)).min(16_384.0)),
    ("training.reuse", |at| at.either(4.0, at.shrunk(30.0, 0.08) / 10.0)),
    ("training.learning_rate", |at| {
        at.by_start(at.shrunk(30.0, -0.15) / 1e4, at.shrunk(60.0, 0.2) / 1e5, 0.001)
    }),
    ("training.warmup_positions", |at| at.either(0.0, at.shrunk(4e6, 1.0))),
    ("training.averaging", |at| at.either(0.01, 0.06)),
    ("training.weight_decay", |at| at.by_start(0.1, 0.03, 0.1)),
    ("training.policy_share", |_| 0.25),
    ("training.lambda", |at| at.by_start(0.93, at.shrunk(93.0, 0.03) / 100.0, 0.88)),
    ("training.q_lambda", |_| 0.6),
    ("training.q_ratio", |_| 0.4),
    ("training.finish_share", |at| {
        if at.size > MAX_SIZE_WITH_FINISH { 0.0 } else { at.by_start(0.25, 0.0, 0.25) }
    }),
    ("training.window_share", |at| at.either(0.2, 1.0)),
    ("training.window_limit", |at| {
        let fitting = WINDOW_MEMORY_SHARE * at.memory_bytes / BYTES_PER_POSITION as f64;
        at.grown(8e6, 1.0).clamp(8e6, 1e9).min(fitting.round())
    }),
];

fn power_of_two(number: f64) -> f64 {
    number.log2().round().exp2()
}

impl Scale {
    pub fn of(settings: &Settings, memory_bytes: u64) -> Self {
        let least = if settings.derive == Derive::New { MIN_SIZE } else { MIN_CONTINUING_SIZE };
        Self {
            size: (settings.expected_playouts() / UNIT_PLAYOUTS).max(least),
            threads: settings.threads() as f64,
            memory_bytes: memory_bytes as f64,
            derive: settings.derive,
        }
    }

    /// A whole number that is `unit` for ten minutes on two cores, and follows that power of the budget.
    fn grown(&self, unit: f64, power: f64) -> f64 {
        (unit * self.size.powf(power)).round()
    }

    /// The same, but never more than `unit`.
    fn shrunk(&self, unit: f64, power: f64) -> f64 {
        self.grown(unit, power).min(unit)
    }

    fn either(&self, new: f64, trained: f64) -> f64 {
        self.by_start(new, trained, trained)
    }

    /// The value for a new network, for a trained one, or for one that has new moves to learn.
    fn by_start(&self, new: f64, continuing: f64, adapting: f64) -> f64 {
        match self.derive {
            Derive::New | Derive::Off => new,
            Derive::Continue => continuing,
            Derive::Adapt => adapting,
        }
    }

    fn final_simulations(&self) -> f64 {
        let from_zero = self.grown(128.0, if self.size < 1.0 { 0.5 } else { 0.2 });
        let least = self.by_start(32.0, self.shrunk(96.0, 0.15), self.shrunk(160.0, 0.32));
        self.by_start(from_zero, self.grown(67.0, 0.2), from_zero).clamp(least, 800.0)
    }
}

impl Settings {
    /// Only for a sparse network without a die have the rules been measured.
    pub fn follows_budget(&self) -> bool {
        self.derive != Derive::Off && self.network.family == Family::Sparse && !self.rules.has_dice()
    }

    /// About how many playouts the whole budget comes to.
    pub fn expected_playouts(&self) -> f64 {
        let (budget, threads) = (self.budget, self.threads());
        let rate = if self.network.family == Family::Sparse {
            PLAYOUTS_PER_SECOND
        } else {
            RESNET_PLAYOUTS_PER_SECOND
        };
        let of_generation = self.games_on(threads) as f64 * PLIES_PER_GAME * self.mean_simulations();
        let limits = [
            budget.time.as_secs_f64() * threads as f64 * rate,
            f64::from(budget.generations) * of_generation,
            budget.playouts as f64,
        ];
        limits.into_iter().filter(|&limit| limit > 0.0).fold(f64::INFINITY, f64::min)
    }

    /// The playouts of the mean position. Equal parts of the budget give more positions while playouts are few.
    pub fn mean_simulations(&self) -> f64 {
        let [first, last] = [self.selfplay.simulations, self.selfplay.final_simulations].map(f64::from);
        let harmonic = if first == last { first } else { (last / first).ln() / (1.0 / first - 1.0 / last) };
        harmonic * if self.selfplay.decided_chance < 1.0 { SHARE_WITH_DECIDED } else { 1.0 }
    }
}
