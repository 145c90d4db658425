//! How certain results pass from children to their parent.

use super::Proof;
use crate::game::{Outcome, Side};
use crate::network::Wdl;
use crate::tables::ExactResult;

/// What a table's win counts beside its known plies. Any mate is better, and any estimate worse.
pub(super) const TABLE_PLIES: u16 = 20_000;

impl Proof {
    /// A table's result, so many plies before the capture or Padati move that keeps it.
    pub(super) fn of_table(result: ExactResult, plies: u16) -> Self {
        match result {
            ExactResult::Win => Self::Win(TABLE_PLIES + plies),
            ExactResult::Draw => Self::Draw,
            ExactResult::Loss => Self::Loss(TABLE_PLIES + plies),
        }
    }

    /// Whether it is a win or a loss that rests on an endgame table, and so has no known length.
    pub fn is_from_tables(self) -> bool {
        matches!(self, Self::Win(plies) | Self::Loss(plies) if plies >= TABLE_PLIES)
    }

    /// The plies of a win or a loss to the end of the game, or else to where a table takes over.
    pub(crate) fn known_plies(self) -> u16 {
        match self {
            Self::Win(plies) | Self::Loss(plies) => plies % TABLE_PLIES,
            Self::Draw => 0,
        }
    }

    pub(crate) fn of(outcome: Outcome, mover: Side) -> Self {
        match outcome.winner {
            None => Self::Draw,
            Some(winner) if winner == mover => Self::Win(0),
            Some(_) => Self::Loss(0),
        }
    }

    pub(crate) fn wdl(self) -> Wdl {
        match self {
            Self::Win(_) => Wdl { win: 1.0, draw: 0.0, loss: 0.0 },
            Self::Draw => Wdl { win: 0.0, draw: 1.0, loss: 0.0 },
            Self::Loss(_) => Wdl { win: 0.0, draw: 0.0, loss: 1.0 },
        }
    }

    /// The same result for the side that made the move to it.
    pub(crate) fn before_move(self) -> Self {
        match self {
            Self::Win(plies) => Self::Loss(plies.saturating_add(1)),
            Self::Draw => Self::Draw,
            Self::Loss(plies) => Self::Win(plies.saturating_add(1)),
        }
    }

    /// Larger is better: a quick win, a slow win, a draw, a slow loss, a quick loss.
    pub(crate) fn rank(self) -> i32 {
        match self {
            Self::Win(plies) => 100_000 - i32::from(plies),
            Self::Draw => 0,
            Self::Loss(plies) => i32::from(plies) - 100_000,
        }
    }

    /// One winning move proves a win; anything else needs every move proven.
    pub(crate) fn of_best_move(children: impl Iterator<Item = Option<Self>> + Clone) -> Option<Self> {
        let best = children.clone().flatten().map(Self::before_move).max_by_key(|proof| proof.rank())?;
        (matches!(best, Self::Win(_)) || children.into_iter().all(|proof| proof.is_some())).then_some(best)
    }

    /// A result before a roll is certain only if every face has it.
    pub(crate) fn of_every_face(faces: impl Iterator<Item = Option<Self>>) -> Option<Self> {
        let both = |one: Option<Self>, other: Option<Self>| match (one?, other?) {
            (Self::Win(one), Self::Win(other)) => Some(Self::Win(one.max(other))),
            (Self::Loss(one), Self::Loss(other)) => Some(Self::Loss(one.max(other))),
            (Self::Draw, Self::Draw) => Some(Self::Draw),
            _ => None,
        };
        faces.reduce(both)?
    }
}
