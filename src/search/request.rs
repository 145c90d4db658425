//! What one search is asked to do, and the flags by which another thread steers it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::Limits;
use crate::game::Move;
use crate::tables::Tables;

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub limits: Limits,
    pub started: Instant,
    pub stop: &'a AtomicBool,
    /// While it is raised no time limit applies. Afterwards, the time spent pondering counts as spent.
    pub pondering: Option<&'a AtomicBool>,
    /// The legal moves to choose from. With none, all are searched.
    pub root_moves: &'a [Move],
    pub tables: Option<&'a Tables>,
}

impl<'a> Request<'a> {
    /// A search of all moves that starts now.
    pub fn new(limits: &Limits, stop: &'a AtomicBool) -> Self {
        Self {
            limits: *limits,
            started: Instant::now(),
            stop,
            pondering: None,
            root_moves: &[],
            tables: None,
        }
    }

    pub(super) fn allows(&self, played: Move) -> bool {
        self.root_moves.is_empty() || self.root_moves.contains(&played)
    }

    pub(super) fn is_past(&self, limit: Duration) -> bool {
        self.started.elapsed() >= limit && !self.pondering.is_some_and(|flag| flag.load(Relaxed))
    }

    pub(super) fn must_stop(&self, limit: Duration) -> bool {
        self.stop.load(Relaxed) || self.is_past(limit)
    }
}
