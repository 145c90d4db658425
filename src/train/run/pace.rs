//! Spacing out chores whose cost grows with the run, such as listing its files.

use std::time::{Duration, Instant};

/// A chore rests this many times as long as it took.
const REST: u32 = 30;

pub(crate) struct Pace {
    least_rest: Duration,
    next: Instant,
}

impl Pace {
    /// A chore that is due now.
    pub fn new(least_rest: Duration) -> Self {
        Self { least_rest, next: Instant::now() }
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.next
    }

    /// Does the chore, due or not, and sets when it is next due.
    pub fn time<T>(&mut self, chore: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let result = chore();
        self.next = Instant::now() + self.least_rest.max(began.elapsed() * REST);
        result
    }
}
