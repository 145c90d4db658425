//! What every stage needs and that knows nothing of the game: files, settings, random numbers,
//! statistics, and tables, charts and pages to show them in.

pub(crate) mod chart;
pub mod files;
pub(crate) mod html;
pub(crate) mod machine;
pub(crate) mod parse;
pub mod random;
#[cfg_attr(not(all(feature = "torch", feature = "store")), allow(dead_code, unused_imports, unused_macros))]
pub(crate) mod settings;
pub(crate) mod spelling;
pub(crate) mod spreadsheet;
pub mod stats;
pub(crate) mod text_table;
