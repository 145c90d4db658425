//! What a run has learned: opening statistics, findings and reports.
//!
//! All but [`annotate`] and [`endings`] read games through an `Archive`, and so need the feature `store`.

pub mod annotate;
pub mod endings;
#[cfg(all(feature = "torch", feature = "store"))]
pub mod experiment;

#[cfg(feature = "store")]
mod archive;
#[cfg(feature = "store")]
mod counts;
#[cfg(feature = "store")]
mod eras;
#[cfg(feature = "store")]
mod findings;
#[cfg(feature = "store")]
mod game_index;
#[cfg(feature = "store")]
mod independence;
#[cfg(feature = "store")]
mod movetext;
#[cfg(feature = "store")]
mod opening_tree;
#[cfg(feature = "store")]
mod openings;
#[cfg(feature = "store")]
mod pgn_games;
#[cfg(feature = "store")]
mod play_out;
#[cfg(feature = "store")]
mod proof;
#[cfg(feature = "store")]
mod prose;
#[cfg(feature = "store")]
mod report;
#[cfg(feature = "store")]
mod searcher;
#[cfg(feature = "store")]
mod studied_game;
#[cfg(feature = "store")]
mod theory;

#[cfg(feature = "store")]
pub use {
    archive::Archive,
    findings::{Comparison, Findings},
    openings::{BookOptions, Lines, OpeningTable, Probe, ProbeOptions, write_book, write_unbalanced_book},
    proof::{ProvenBound, prove_sarvatobhadra},
    report::{write_comparison, write_report},
    theory::{EnteredFormation, Theory, TheoryEvent, TheoryOptions, TheoryResults},
};
