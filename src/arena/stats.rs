//! The old names of [`crate::stats`].

pub use crate::stats::{Bound, Estimate, Pentanomial, Sprt, SprtModel, Tally, Verdict};
pub(crate) use crate::stats::{Crosstable as Meetings, HeadToHead as Meeting, RatingFit as Fit};
