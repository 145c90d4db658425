//! Noticing that the run has ended.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::store::RunFolder;
use crate::train::run::status::Status;

/// How long a worker that finds the run finished plays on, in case a trainer is about to extend it.
pub(super) const WAIT_FOR_EXTENSION: Duration = Duration::from_secs(40);

pub(super) struct EndOfRun<'a> {
    run: &'a RunFolder,
    began: Instant,
    has_seen_it_running: AtomicBool,
    must_stop: AtomicBool,
}

impl<'a> EndOfRun<'a> {
    pub fn new(run: &'a RunFolder, status: Status) -> Self {
        let has_seen_it_running = (!status.finished).into();
        Self { run, began: Instant::now(), has_seen_it_running, must_stop: false.into() }
    }

    /// Reads `status.json`, and returns whether the run is finished.
    pub fn poll(&self) -> bool {
        let Ok(Status { finished, .. }) = Status::read(self.run) else { return false };
        let was_running = self.has_seen_it_running.fetch_or(!finished, Ordering::Relaxed);
        let must_stop = finished && (was_running || self.began.elapsed() >= WAIT_FOR_EXTENSION);
        self.must_stop.fetch_or(must_stop, Ordering::Relaxed);
        finished
    }

    /// Polls, and returns whether the run has ended while this worker played.
    pub fn has_just_ended(&self) -> bool {
        self.poll() && self.has_seen_it_running.load(Ordering::Relaxed)
    }

    /// Whether the polls so far tell the worker to stop.
    pub fn must_stop(&self) -> bool {
        self.must_stop.load(Ordering::Relaxed)
    }
}
