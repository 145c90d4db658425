//! Whatever can choose a move: networks, the two baselines and outside engines.

mod entrant;
mod fairy;
mod handshake;
mod inside;
mod material;
mod outside;
mod process;
mod spec;

pub use spec::PlayerSpec;

pub(crate) use entrant::{Entrant, Samples, Terms, Training};
pub(crate) use inside::RandomMover;
pub(crate) use material::Material;

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::{Limit, Score};
use crate::game::{Game, Move};
use crate::random::Random;
use crate::search::{Clock, Limits};

/// One side of a game.
pub(crate) trait Player {
    /// Forgets earlier games, so that a game does not depend on which thread played it.
    fn new_game(&mut self, random: Random, stop: &AtomicBool) -> Result<(), Fault>;

    /// Chooses a legal move in a game that is not over and has no roll due.
    fn think(&mut self, game: &Game, request: &Request, stop: &AtomicBool) -> Result<Reply, Fault>;
}

/// What the referee allows for one move.
pub(crate) struct Request {
    pub limit: Limit,
    /// The mover's clock, if that is its limit.
    pub clock: Option<Clock>,
    pub opponent_clock: Option<Clock>,
    /// A move that takes longer loses on time.
    pub deadline: Option<Duration>,
}

impl Request {
    fn limits(&self) -> Limits {
        match self.limit {
            Limit::Nodes(nodes) => Limits::nodes(nodes),
            Limit::Movetime(time) => Limits::movetime(time),
            Limit::Clock(_) => self.clock.map(Limits::clock).unwrap_or_default(),
        }
    }
}

/// A legal move and what the player said about it.
#[derive(Clone, Copy)]
pub(crate) struct Reply {
    pub played: Move,
    pub score: Option<Score>,
    pub depth: u32,
}

/// What a player can do to forfeit a game.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Offence {
    Crash,
    Hang,
    Flood,
    IllegalMove,
    Time,
}

impl Offence {
    pub const ALL: [Self; 5] = [Self::Crash, Self::Hang, Self::Flood, Self::IllegalMove, Self::Time];

    /// The value of PGN's `Ending` tag.
    pub fn name(self) -> &'static str {
        match self {
            Self::Crash => "crash",
            Self::Hang => "hang",
            Self::Flood => "flood",
            Self::IllegalMove => "illegal move",
            Self::Time => "time forfeit",
        }
    }
}

/// Why a player gave no move.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    /// The text completes a sentence that begins with the player's name.
    #[error("{1}")]
    Forfeit(Offence, String),
    #[error("stopped")]
    Stopped,
    /// A failure of our own, which is no result.
    #[error(transparent)]
    Broken(#[from] anyhow::Error),
}
