//! A limit on how many of something may go on at once.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

pub(super) struct Slots {
    free: Mutex<usize>,
    freed: Condvar,
}

/// Dropping it frees the slot.
pub(super) struct Slot<'a>(&'a Slots);

impl Slots {
    pub fn new(count: usize) -> Self {
        Self { free: Mutex::new(count), freed: Condvar::new() }
    }

    /// A slot, if one comes free in time.
    pub fn take(&self, patience: Duration) -> Option<Slot<'_>> {
        let (mut free, _) =
            self.freed.wait_timeout_while(self.free.lock().ok()?, patience, |free| *free == 0).ok()?;
        *free = free.checked_sub(1)?;
        Some(Slot(self))
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        *self.0.free.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        self.0.freed.notify_one();
    }
}
