//! The blocks that were unpacked last, which all threads share.

use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use crate::support::random::scramble;

/// A table's number and a block's.
type Key = (usize, usize);

pub(super) struct BlockCache<T>(Vec<Mutex<Option<(Key, T)>>>);

impl<T> BlockCache<T> {
    pub fn new(slots: usize) -> Self {
        Self((0..slots).map(|_| Mutex::new(None)).collect())
    }

    /// Gives `read` the block, which `unpack` makes if it is not here.
    pub fn with<R>(
        &self,
        key: Key,
        unpack: impl FnOnce() -> Result<T>,
        read: impl FnOnce(&T) -> R,
    ) -> Result<R> {
        // The blocks of one table take slots in a row, so that they do not evict each other.
        let place = (scramble(key.0 as u64) as usize).wrapping_add(key.1) % self.0.len();
        let mut slot = self.0[place].lock().unwrap_or_else(PoisonError::into_inner);
        match &*slot {
            Some((held, block)) if *held == key => Ok(read(block)),
            _ => Ok(read(&slot.insert((key, unpack()?)).1)),
        }
    }
}
