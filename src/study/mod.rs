//! What a run has learned: opening statistics, reports and the browser board.
//!
//! [`Server`] needs only a network. The rest reads a run's games through an `Archive`, and so
//! needs the feature `store`.

mod page;
mod serve;

pub use serve::{Server, ServerOptions};

#[cfg(feature = "store")]
mod archive;
#[cfg(feature = "store")]
mod findings;
#[cfg(feature = "store")]
mod judge;
#[cfg(feature = "store")]
mod openings;
#[cfg(feature = "store")]
mod repertoire;
#[cfg(feature = "store")]
mod report;
#[cfg(feature = "store")]
mod stats;
#[cfg(feature = "store")]
mod survey;
#[cfg(feature = "store")]
mod tabular;

#[cfg(feature = "store")]
pub use {
    archive::{Archive, Generations},
    findings::{Comparison, Findings},
    openings::{BookOptions, OpeningTable, Probe, ProbeOptions, write_book, write_lines},
    report::{write_comparison, write_report},
};
