//! The game: rules as data, positions, legal moves, endings and notation.

mod attacks;
mod checks;
mod dice;
mod ending;
mod ending_moves;
mod error;
mod explain;
mod history;
mod lookback;
mod movegen;
mod moves;
mod notation;
#[cfg(all(feature = "torch", feature = "store"))]
pub(crate) mod packed;
mod perft;
mod piece;
mod position;
mod presets;
pub mod readers;
mod repetition;
mod rules;
mod square;
mod threats;
mod tree;
mod zobrist;

pub use ending::{Outcome, Reason};
pub use error::GameError;
pub use history::{Game, Turn};
pub use moves::Move;
pub use notation::diagram;
pub use notation::pgn::Pgn;
pub use piece::{Kind, Piece, Side};
pub(crate) use position::NO_KIND;
pub use position::Position;
pub use rules::{BareKing, Chariot, Elephant, Goal, Promotion, Rules, Setup, Stalemate, UnansweredCheck};
pub use square::Square;

pub(crate) use attacks::{between, forward, king_steps};
pub(crate) use checks::Checks;
pub(crate) use ending_moves::EndingFilter;
pub(crate) use lookback::Lookback;
pub(crate) use moves::{MAX_MOVES, MoveList};
pub(crate) use notation::typography::{plain_notation, without_move_number};
pub(crate) use repetition::PositionHistory;
pub(crate) use square::Bitboard;
pub(crate) use threats::{Attacks, Threats};
pub(crate) use tree::{GameTree, MAX_NESTING, MAX_PLIES, Node, take_command};
