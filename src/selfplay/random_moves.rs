//! The moves of a self-play game that are made at random.

use std::ops::RangeInclusive;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::SelfPlaySettings;
use crate::game::{Game, Move};
use crate::support::random::Random;

/// The random plies of a long start. They leave a middlegame that no sensible play would reach, with odd
/// material and structure, so each game teaches the value something new.
const LONG_PLIES: RangeInclusive<usize> = 24..=120;
/// A long start is drawn again if the network's value is further from level, but only so often.
const MAX_START_VALUE: f32 = 0.4;
const MAX_REDRAWS: u32 = 100;

/// Which moves of one game are random.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct RandomMoves {
    plies: usize,
    redraws_left: u32,
    /// The chance of each later move of a lone Raja. One that searches mates before the army has
    /// come out. The chance holds all game long, or the network would learn that losing pieces
    /// slowly is the sign of a harmless opponent.
    lone_raja_lapses: f64,
}

impl RandomMoves {
    pub fn draw(settings: &SelfPlaySettings, random: &mut Random) -> Self {
        if settings.random_plies == 0 || !random.random_bool(settings.random_start_share) {
            return Self::default();
        }
        let is_long = settings.long_start_share > 0.0 && random.random_bool(settings.long_start_share);
        Self {
            plies: random.random_range(if is_long { LONG_PLIES } else { 1..=settings.random_plies }),
            redraws_left: if is_long { MAX_REDRAWS } else { 0 },
            lone_raja_lapses: settings.lone_raja_lapses,
        }
    }

    /// Whether the random plies are to be played anew, given the value where they ended. Once a start is
    /// kept, the answer is always no.
    pub fn redraws(&mut self, value: f32) -> bool {
        let redraws = self.redraws_left > 0 && value.abs() > MAX_START_VALUE;
        self.redraws_left = if redraws { self.redraws_left - 1 } else { 0 };
        redraws
    }

    /// The move to play, unless it is to be searched for.
    pub fn random_move(&self, game: &Game, random: &mut Random) -> Option<Move> {
        let is_lone = game.rules().is_lone(game.position().mover());
        let is_random = game.turns().len() < self.plies
            || is_lone && random.random_bool(self.lone_raja_lapses.clamp(0.0, 1.0));
        is_random.then(|| game.position().move_list().choose(random).copied())?
    }
}
