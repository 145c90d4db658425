//! Endgame tables: the exact result of every position of up to five pieces, under any two-army rules.

mod build;
mod cache;
mod entry;
mod file;
mod folder;
mod layout;
mod material;
mod probe;
#[cfg(test)]
mod tests;

pub use build::BuildPlan;
pub use entry::{Entry, ExactResult};
pub use file::{LongestWin, Shares, Summary};
pub use folder::Tables;
pub use material::{MAX_PIECES, Material};
