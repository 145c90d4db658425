//! The trainable parameters of the sparse network (NNUE).
//!
//! The inputs are factorised: a piece input's row is the sum of its own, one for its piece and
//! square, and one for its piece and state, so that rare inputs learn from common ones. Likewise
//! the output buckets share a value head. A checkpoint holds the sums.

use super::adamw::{ParameterGroup, UNCLIPPED};

/// A tensor that training changes.
#[derive(Clone, Copy)]
pub(super) struct Parameter {
    /// Its name in trainer states.
    pub name: &'static str,
    pub group: ParameterGroup,
}

const fn parameter(name: &'static str, multiplier: f64, limit: f64) -> Parameter {
    Parameter { name, group: ParameterGroup { multiplier, limit } }
}

// The first layer learns slowly. Adam moves every row by about the learning rate, and a unit sums a
// hundred rows, so at the heads' rate it would saturate within a few steps and never recover. The
// limits of a row's three parts add up to less than the 32 that a quantised weight can hold.

/// The value's columns of the piece inputs. Results are so noisy that these rare rows mostly overfit.
pub(super) const PIECE_VALUE: Parameter = parameter("input.for_value", 0.04, 15.0);
/// The policy's columns of the piece inputs.
pub(super) const PIECE_POLICY: Parameter = parameter("input.for_policy", 0.3, 15.0);
pub(super) const BY_SQUARE: Parameter = parameter("input.by_square", 0.15, 8.0);
pub(super) const BY_STATE: Parameter = parameter("input.by_state", 0.1, 8.0);
/// The inputs that belong to no square.
pub(super) const GLOBAL: Parameter = parameter("input.facts", 0.3, 31.0);
pub(super) const INPUT_BIAS: Parameter = parameter("input.bias", 0.1, 31.0);
pub(super) const COUNT_WEIGHT: Parameter = parameter("count.weight", 0.15, 31.0);

pub(super) const VALUE_WEIGHT: Parameter = parameter("value.weight", 3.0, UNCLIPPED);
pub(super) const VALUE_SHARED: Parameter = parameter("value.shared", 3.0, UNCLIPPED);
pub(super) const VALUE_BIAS: Parameter = parameter("value.bias", 3.0, UNCLIPPED);
pub(super) const POLICY_WEIGHT: Parameter = parameter("policy.weight", 3.0, UNCLIPPED);
pub(super) const POLICY_BIAS: Parameter = parameter("policy.bias", 8.0, UNCLIPPED);
