//! A self-play trainer for Chaturanga, the ancestor of chess.
//!
//! The modules form a pipeline, and each uses only those before it.
//!
#![doc = include_str!("../docs/library.md")]
#![warn(missing_docs)]

pub mod support;

pub mod game;

pub mod tables;

pub mod network;

pub mod search;

pub mod store;

pub mod engine;

pub mod selfplay;

pub mod arena;

#[cfg(all(feature = "torch", feature = "store"))]
pub mod train;

pub mod study;

pub mod board;
