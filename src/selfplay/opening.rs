//! The random plies with which some self-play games begin.
//!
//! In Sarvatobhadra a lone Raja that searches mates before the army has come out, so White would
//! never see the rest of the game. There the random start is long and peaceful,
//! and for a while after it only White searches.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::SelfPlaySettings;
use crate::game::{Game, Move, Rules};
use crate::random::Random;

/// Sarvatobhadra's random start is this many times as long, since a die develops an army slowly.
const DICE_STRETCH: usize = 16;
/// The most plies after it in which the lone Raja still moves at random.
const LONE_RAJA_GRACE: usize = 200;

/// How one game begins.
#[derive(Default)]
pub(super) struct Opening {
    /// Both sides move at random before this ply.
    both_until: usize,
    /// The lone Raja does so before this one.
    lone_until: usize,
}

impl Opening {
    pub fn draw(rules: &Rules, settings: &SelfPlaySettings, random: &mut Random) -> Self {
        if settings.random_plies == 0 || !random.random_bool(settings.random_start_share) {
            return Self::default();
        }
        if !rules.has_dice() {
            return Self { both_until: random.random_range(1..=settings.random_plies), lone_until: 0 };
        }
        let both_until = random.random_range(1..=settings.random_plies * DICE_STRETCH);
        Self { both_until, lone_until: both_until + random.random_range(0..=LONE_RAJA_GRACE) }
    }

    /// The move to play, unless it is to be searched for.
    pub fn random_move(&self, game: &Game, random: &mut Random) -> Option<Move> {
        let (position, ply) = (game.position(), game.turns().len());
        let is_lone = position.rules().is_lone(position.mover());
        if ply >= if is_lone { self.lone_until } else { self.both_until } {
            return None;
        }
        let mut moves = position.legal_moves();
        let is_peaceful = |&listed: &Move| !position.is_capture(listed) && !position.after(listed).in_check();
        if is_lone && ply < self.both_until && moves.iter().any(is_peaceful) {
            moves.retain(is_peaceful);
        }
        moves.choose(random).copied()
    }
}
