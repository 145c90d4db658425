//! Where a tree keeps its nodes: a vector, or one thread's access to a vector that several search.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::node::Node;

/// Nodes by number, with room for more.
pub(crate) trait Storage {
    fn span(&self, range: Range<usize>) -> &[Node];
    fn span_mut(&mut self, range: Range<usize>) -> &mut [Node];
    /// Stores nodes side by side, and returns their numbers.
    fn add(&mut self, nodes: impl ExactSizeIterator<Item = Node>) -> Range<usize>;

    #[inline(always)]
    fn at(&self, index: usize) -> &Node {
        &self.span(index..index + 1)[0]
    }

    #[inline(always)]
    fn at_mut(&mut self, index: usize) -> &mut Node {
        &mut self.span_mut(index..index + 1)[0]
    }
}

impl Storage for Vec<Node> {
    #[inline(always)]
    fn span(&self, range: Range<usize>) -> &[Node] {
        &self[range]
    }

    #[inline(always)]
    fn span_mut(&mut self, range: Range<usize>) -> &mut [Node] {
        &mut self[range]
    }

    #[inline(always)]
    fn add(&mut self, nodes: impl ExactSizeIterator<Item = Node>) -> Range<usize> {
        let first = self.len();
        self.extend(nodes);
        first..self.len()
    }

    #[inline(always)]
    fn at(&self, index: usize) -> &Node {
        &self[index]
    }

    #[inline(always)]
    fn at_mut(&mut self, index: usize) -> &mut Node {
        &mut self[index]
    }
}

/// A vector that several threads share, which add nodes in its spare capacity.
pub(super) struct SharedNodes<'a> {
    base: *mut Node,
    length: AtomicUsize,
    capacity: usize,
    _borrowed: PhantomData<&'a mut Vec<Node>>,
}

// SAFETY: nodes are reached only through `ThreadNodes`, whose makers promise to keep them apart.
unsafe impl Sync for SharedNodes<'_> {}

impl SharedNodes<'_> {
    /// Shares a vector with room for so many more nodes.
    pub fn share<T>(nodes: &mut Vec<Node>, room: usize, work: impl FnOnce(&SharedNodes<'_>) -> T) -> T {
        nodes.reserve(room);
        let (length, capacity) = (nodes.len().into(), nodes.len() + room);
        let shared = SharedNodes { base: nodes.as_mut_ptr(), length, capacity, _borrowed: PhantomData };
        let outcome = work(&shared);
        let length = shared.length.into_inner();
        // SAFETY: `add` has filled every place that it took, or else it panicked past this line.
        unsafe { nodes.set_len(length) };
        outcome
    }

    pub fn room(&self) -> usize {
        self.capacity.saturating_sub(self.length.load(Relaxed))
    }

    /// # Safety
    /// A thread must touch only nodes that exist and that no other thread touches meanwhile.
    pub unsafe fn for_thread(&self) -> ThreadNodes<'_> {
        ThreadNodes(self)
    }
}

/// One thread's access to the shared nodes.
pub(super) struct ThreadNodes<'a>(&'a SharedNodes<'a>);

impl ThreadNodes<'_> {
    #[inline(always)]
    fn start(&self, range: &Range<usize>) -> *mut Node {
        assert!(range.start <= range.end && range.end <= self.0.capacity);
        self.0.base.wrapping_add(range.start)
    }
}

impl Storage for ThreadNodes<'_> {
    #[inline(always)]
    fn span(&self, range: Range<usize>) -> &[Node] {
        // SAFETY: the range is in the vector, and see `SharedNodes::for_thread`.
        unsafe { std::slice::from_raw_parts(self.start(&range), range.len()) }
    }

    #[inline(always)]
    fn span_mut(&mut self, range: Range<usize>) -> &mut [Node] {
        // SAFETY: as in `span`.
        unsafe { std::slice::from_raw_parts_mut(self.start(&range), range.len()) }
    }

    #[inline(always)]
    fn add(&mut self, mut nodes: impl ExactSizeIterator<Item = Node>) -> Range<usize> {
        let first = self.0.length.fetch_add(nodes.len(), Relaxed);
        let range = first..first + nodes.len();
        let start = self.start(&range);
        for place in 0..range.len() {
            // SAFETY: the range is in the vector's capacity, and was given to this thread alone.
            unsafe { start.add(place).write(nodes.next().expect("the iterator knows its length")) };
        }
        range
    }
}
