//! Reading games and positions as people have them: PGN, EPD and lists of FENs.

mod epd;
mod pgn;
mod record;
mod scanner;

pub(crate) use epd::{EpdLine, read_epd};
pub(crate) use pgn::PgnReader;
pub(crate) use record::Record;

use anyhow::{Context, Result};

use crate::game::{Game, Rules};

/// The most bytes of a book or test suite, and of any text that cannot be streamed.
pub(crate) const TEXT_LIMIT: u64 = 256 << 20;

/// The first game of a PGN text: under `rules` if given, else under its `Variant` and `Rules`
/// tags, else under the default rules.
///
/// ```
/// let game = chaturanga::arena::read_pgn_game("[Variant \"Shatranj\"] 1. e3 {solid} Nf6 *", None)?;
/// assert_eq!((game.rules().to_string().as_str(), game.turns().len()), ("shatranj", 2));
/// # Ok::<(), anyhow::Error>(())
/// ```
pub fn read_pgn_game(text: &str, rules: Option<Rules>) -> Result<Game> {
    let mut reader = PgnReader::new(text.as_bytes());
    let record = reader.next_game()?.context("the text holds no game")?;
    record.replay(rules.map_or_else(|| record.rules(), Ok)?, usize::MAX)
}
