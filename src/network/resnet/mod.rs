//! The residual family, for GPUs. libtorch evaluates it, in batches.

#[cfg(feature = "torch")]
pub(crate) mod encoded;
#[cfg(feature = "torch")]
mod evaluator;
#[cfg(feature = "torch")]
pub(crate) mod inputs;
mod shape;
#[cfg(feature = "torch")]
pub(crate) mod tower;

#[cfg(feature = "torch")]
pub(crate) use evaluator::ResnetEvaluator;
pub use shape::ResnetShape;
