//! Limits the time spent on housekeeping whose cost grows with the run, such as listing its files.

use std::time::{Duration, Instant};

/// The interval after a task is this many times as long as the task took.
const INTERVAL_FACTOR: u32 = 30;

pub(crate) struct Throttle {
    min_interval: Duration,
    next: Instant,
}

impl Throttle {
    /// For a task that is due now.
    pub fn new(min_interval: Duration) -> Self {
        Self { min_interval, next: Instant::now() }
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.next
    }

    /// Runs the task, due or not, and sets when it is next due.
    pub fn run<T>(&mut self, task: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let result = task();
        self.next = Instant::now() + self.min_interval.max(began.elapsed() * INTERVAL_FACTOR);
        result
    }
}
