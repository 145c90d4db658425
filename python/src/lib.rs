//! `chaturanga._native`, the compiled part of the Python package. `Board` and `Rules` are public as
//! they are; the Python files wrap the rest, and hold its defaults and documentation.

mod background;
mod board;
mod convert;
mod data;
mod network;
mod play;
mod rules;
mod search;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use chaturanga::network::encoding;
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        board::Board,
        data::{Batches, read_games, searched_shards, shards},
        network::{Network, encode},
        play::{SelfPlay, play_match},
        rules::Rules,
        search::analyse,
    };

    #[pymodule_init]
    fn add_constants(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
        module.add("PLANES", encoding::PLANES)?;
        module.add("MOVES", encoding::moves().map(|listed| listed.to_string()).collect::<Vec<_>>())
    }
}
