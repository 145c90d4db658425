//! The opening table of any position, probe games, and the export of lines and books.

mod book;
mod lines;
mod probe;
mod table;
mod test_book;
mod text;

pub(super) use book::epd;
pub use book::{BookOptions, write_book};
pub use lines::Lines;
pub use probe::{Probe, ProbeOptions};
pub use table::OpeningTable;
pub use test_book::write_unbalanced_book;
