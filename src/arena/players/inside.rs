//! The random mover and networks as players.

use std::sync::atomic::AtomicBool;

use anyhow::Context;
use rand::seq::IndexedRandom;

use super::{Fault, Player, Reply, Request};
use crate::arena::Score;
use crate::game::Game;
use crate::random::{self, Random};
use crate::search::Engine;

pub(super) const NO_MOVE: &str = "a move was asked for where none is legal";

/// Plays every legal move equally often.
pub(crate) struct RandomMover(Random);

impl Default for RandomMover {
    fn default() -> Self {
        Self(random::stream(0, 0))
    }
}

impl Player for RandomMover {
    fn new_game(&mut self, random: Random, _: &AtomicBool) -> Result<(), Fault> {
        self.0 = random;
        Ok(())
    }

    fn think(&mut self, game: &Game, _: &Request, _: &AtomicBool) -> Result<Reply, Fault> {
        let played = *game.position().move_list().choose(&mut self.0).context(NO_MOVE)?;
        Ok(Reply { played, score: None, depth: 0 })
    }
}

impl Player for Engine {
    fn new_game(&mut self, _: Random, _: &AtomicBool) -> Result<(), Fault> {
        Engine::new_game(self);
        Ok(())
    }

    fn think(&mut self, game: &Game, request: &Request, stop: &AtomicBool) -> Result<Reply, Fault> {
        let analysis = self.search(game, &request.limits(), stop, &mut |_| {})?;
        let score = Some(Score::new(analysis.wdl, analysis.proof));
        Ok(Reply { played: analysis.best_move().context(NO_MOVE)?, score, depth: analysis.depth })
    }
}
