//! AdamW's constants and the coefficients of a step, which every backend shares.

/// β₁.
pub(super) const MEAN_DECAY: f64 = 0.9;
/// β₂. The second moment is kept as a decaying sum of squares, without the factor 1 − β₂.
pub(super) const SQUARES_DECAY: f64 = 0.999;
const EPSILON: f64 = 1e-8;
/// The step size rises over this many first steps, while the second moment is still noisy.
const WARM_UP_STEPS: f64 = 30.0;
/// Weight decay is applied once in so many steps.
pub(super) const DECAY_INTERVAL: i32 = 16;
/// The moments of unused weights would decay into subnormal floats, which are very slow. So, along
/// with weight decay, a smaller mean becomes 0 and a smaller sum of squares is raised.
pub(super) const MIN_MEAN: f64 = 1e-25;
pub(super) const MIN_SQUARES: f64 = 1e-30;

/// For a weight that inference keeps as a float. One that grows out of range means that training has
/// diverged, which clipping would hide.
pub(super) const UNCLIPPED: f64 = f64::INFINITY;

/// The optimiser's settings for one parameter.
#[derive(Clone, Copy)]
pub(super) struct ParameterGroup {
    /// What the learning rate is multiplied by.
    pub multiplier: f64,
    /// Each step clips the weights to ± this, so that they can be quantised.
    pub limit: f64,
}

/// One step moves a weight by −`step_size` × mean / (√squares + `epsilon`).
#[derive(Clone, Copy, Debug)]
pub(super) struct Update {
    /// It includes the bias corrections of both moments.
    pub step_size: f64,
    pub epsilon: f64,
    /// The share of a weight that decays in one step, on the steps that apply it.
    decay: Option<f64>,
}

impl Update {
    /// The update of a step, counted from 1.
    pub fn new(step: u64, learning_rate: f64, weight_decay: f64) -> Self {
        let steps = step as f64;
        let rate = learning_rate * (steps / WARM_UP_STEPS).min(1.0);
        let root_scale = ((1.0 - SQUARES_DECAY) / (1.0 - SQUARES_DECAY.powf(steps))).sqrt();
        Self {
            step_size: rate / (root_scale * (1.0 - MEAN_DECAY.powf(steps))),
            epsilon: EPSILON / root_scale,
            decay: step.is_multiple_of(DECAY_INTERVAL as u64).then_some(rate * weight_decay),
        }
    }

    /// The same at a multiple of the learning rate.
    pub fn scaled(self, multiplier: f64) -> Self {
        let decay = self.decay.map(|decay| decay * multiplier);
        Self { step_size: self.step_size * multiplier, decay, ..self }
    }

    /// What the weights are multiplied by, if this step applies weight decay.
    pub fn decay_factor(&self) -> Option<f64> {
        self.decay.map(|decay| (1.0 - decay).powi(DECAY_INTERVAL))
    }
}

/// The names of a parameter and of its two moments in a trainer state.
pub(super) fn state_names(parameter: &str) -> [String; 3] {
    ["weights", "mean", "squares"].map(|part| format!("{part}/{parameter}"))
}
