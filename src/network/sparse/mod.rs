//! The sparse family: one wide layer over a few dozen active inputs, evaluated by our own kernels.

pub(crate) mod counts;
mod forward;
pub(crate) mod inputs;
mod kernels;
mod lanes;
mod layer;
pub(crate) mod moves;
mod weights;

#[cfg(all(feature = "torch", feature = "store"))]
pub(crate) use kernels::Kernel;
pub(crate) use kernels::Nnue;
#[cfg(all(feature = "torch", feature = "store"))]
pub(crate) use layer::UNIT;
pub use weights::SparseShape;
pub(crate) use weights::SparseWeights;
