//! What alpha-beta leaves out or searches less deeply. No piece has a given value, so the network's
//! priors do the work that material does in other engines. Margins are in centipawns.

use super::frame::Frame;
use super::ordering::HALVING;
use crate::game::{Kind, Move, Position};

/// Past the horizon, only captures and checks that the network finds at least this likely are followed.
pub(super) const LIKELY: i32 = 5 * HALVING / 2;
/// The network sees what hangs, so its score already counts all but this much of a capture's gain.
pub(super) const HORIZON_REACH: i32 = 130;

/// How much a move forces the opponent's hand.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Force {
    Quiet,
    Capture,
    Check,
}

impl Force {
    #[inline(always)]
    pub fn of(position: &Position, played: Move) -> Self {
        let (kind, target) = (position.kind_at(played.from()), position.raja(!position.mover()));
        if position.reach_after(played, kind.unwrap_or(Kind::Raja)).has(target) {
            Self::Check
        } else if position.is_capture(played) {
            Self::Capture
        } else {
            Self::Quiet
        }
    }
}

impl Frame {
    /// Whether the score is so far above beta that the plies left will hardly bring it back.
    pub fn is_safely_ahead(self) -> bool {
        self.depth <= 6 && self.expected - 35 * self.depth + 25 * i32::from(self.is_improving()) >= self.beta
    }

    /// Whether a move is too unlikely to matter so near the horizon.
    #[inline(always)]
    pub fn can_skip(self, force: Force, surprise: i32) -> bool {
        let bearable = HALVING * (10 + 3 * self.depth) / 4 - 4 * self.shortfall();
        match force {
            Force::Quiet if self.depth <= 4 && self.expected + 30 * (self.depth + 1) <= self.alpha => true,
            Force::Quiet => self.depth <= 8 && surprise > bearable,
            Force::Capture => self.depth <= 8 && surprise > bearable + 3 * HALVING,
            Force::Check => false,
        }
    }

    /// By how many plies a move that is not the first is searched less deeply.
    #[inline(always)]
    pub fn reduction(self, force: Force, surprise: i32) -> i32 {
        let hundredths = hundredths_for_surprise(self.depth, surprise)
            + 60 * i32::from(self.should_cut)
            + 40 * i32::from(!self.is_improving())
            + 2 * self.shortfall() / 5
            - 100 * i32::from(self.is_principal())
            - 100 * i32::from(force != Force::Quiet);
        (hundredths / 100).clamp(0, if force == Force::Check { 1 } else { i32::MAX })
    }

    /// The same at the root, where a mistake costs most.
    pub fn root_reduction(self, force: Force, surprise: i32) -> i32 {
        if force == Force::Quiet {
            (hundredths_for_surprise(self.depth, surprise) / 100 - 1).max(0)
        } else {
            0
        }
    }

    /// How much a move must gain to matter.
    #[inline(always)]
    fn shortfall(self) -> i32 {
        (self.alpha - self.expected).clamp(-200, 400)
    }
}

#[inline(always)]
fn hundredths_for_surprise(depth: i32, surprise: i32) -> i32 {
    let log_depth = ((depth * depth).max(1) as u32).ilog2() as i32;
    43 + (log_depth + 1) * surprise * 17 / (2 * HALVING)
}
