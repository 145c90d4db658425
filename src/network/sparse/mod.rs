//! The sparse family, an NNUE (efficiently updatable neural network): one wide layer over a few
//! dozen active inputs, evaluated by our own kernels.

mod accumulator;
pub(crate) mod counts;
mod features;
mod forward;
pub(crate) mod inputs;
mod kernels;
mod lanes;
pub(crate) mod moves;
#[cfg(test)]
mod tests;
mod weights;

#[cfg(all(feature = "torch", feature = "store"))]
pub(crate) use accumulator::UNIT;
#[cfg(any(test, all(feature = "torch", feature = "store")))]
pub(crate) use kernels::Kernel;
pub(crate) use kernels::Nnue;
pub use weights::SparseShape;
pub(crate) use weights::SparseWeights;
