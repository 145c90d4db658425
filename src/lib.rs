//! A self-play trainer for Chaturanga, the ancestor of chess.
//!
//! The modules form a pipeline, and each uses only those before it.

#![warn(missing_docs)]

mod parse;
#[cfg_attr(not(all(feature = "torch", feature = "store")), allow(dead_code, unused_imports, unused_macros))]
mod settings;
mod spelling;
mod spreadsheet;

pub mod files;

pub mod random;

pub mod game;

pub mod network;

pub mod search;

pub mod store;

mod readers;

mod session;

pub mod uci;

pub mod xboard;

mod stats;

mod chart;
pub mod diagram;
mod html;
mod text_table;

pub mod annotate;

pub mod selfplay;

pub mod arena;

#[cfg(all(feature = "torch", feature = "store"))]
pub mod train;

mod server;

pub mod study;

#[cfg(all(feature = "torch", feature = "store"))]
pub mod experiment;

#[cfg(all(feature = "torch", feature = "store"))]
pub mod bench;
