//! How long a search may run.

use std::time::Duration;

/// Kept back from a clock for the referee and the operating system.
const MOVE_OVERHEAD: Duration = Duration::from_millis(20);
/// Games are long, so the clock is spread over many moves.
const MOVES_PLANNED: u32 = 40;

/// The mover's clock.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Clock {
    /// The time left.
    pub remaining: Duration,
    /// The time added after each move.
    pub increment: Duration,
    /// The moves until more time is given, if it will be.
    pub moves_to_go: Option<u32>,
}

/// A search ends at the first of these limits. With none, the default, it runs until it is
/// stopped or the result is proven.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub struct Limits {
    /// New playouts, or nodes of alpha-beta.
    pub nodes: Option<u64>,
    /// Time for this move.
    pub movetime: Option<Duration>,
    /// A clock to budget from.
    pub clock: Option<Clock>,
    /// Depth in plies.
    pub depth: Option<u32>,
}

/// The time that a search may take.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    /// What an ordinary move should take.
    pub usual: Duration,
    /// What no move may exceed.
    pub most: Duration,
}

impl Limits {
    /// Only a number of nodes.
    pub fn nodes(nodes: u64) -> Self {
        Self { nodes: Some(nodes), ..Self::default() }
    }

    /// Only a time for the move.
    pub fn movetime(time: Duration) -> Self {
        Self { movetime: Some(time), ..Self::default() }
    }

    /// Only a clock.
    pub fn clock(clock: Clock) -> Self {
        Self { clock: Some(clock), ..Self::default() }
    }

    pub(crate) fn allowance(&self) -> Allowance {
        let fixed = self.movetime.unwrap_or(Duration::MAX);
        let Some(clock) = self.clock else {
            return Allowance { usual: fixed, most: fixed };
        };
        // A twentieth of a long clock, and more of a short one, is never touched.
        let spendable = clock.remaining.saturating_sub(MOVE_OVERHEAD + clock.remaining / 20);
        let moves = clock.moves_to_go.unwrap_or(MOVES_PLANNED).clamp(1, MOVES_PLANNED);
        let usual = (spendable / moves).saturating_add(clock.increment / 2);
        let most = usual.saturating_mul(3).min(spendable / moves.min(4)).min(fixed);
        Allowance { usual: usual.min(most), most }
    }
}
