//! The moves of a self-play game that are made at random.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::SelfPlaySettings;
use crate::game::{Game, Move};
use crate::support::random::Random;

/// Which moves of one game are random.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct RandomMoves {
    plies: usize,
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
        Self {
            plies: random.random_range(1..=settings.random_plies),
            lone_raja_lapses: settings.lone_raja_lapses,
        }
    }

    /// The move to play, unless it is to be searched for.
    pub fn random_move(&self, game: &Game, random: &mut Random) -> Option<Move> {
        let is_lone = game.rules().is_lone(game.position().mover());
        let is_random = game.turns().len() < self.plies
            || is_lone && random.random_bool(self.lone_raja_lapses.clamp(0.0, 1.0));
        is_random.then(|| game.position().move_list().choose(random).copied())?
    }
}
