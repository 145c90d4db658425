//! One self-play game, apart from the playouts, which a driver runs for it.

use super::SelfPlaySettings;
use super::opening::Opening;
use crate::game::{Game, Rules};
use crate::random::{self, Random};
use crate::search::gumbel::{Gumbel, Halving};
use crate::search::puct::Puct;
use crate::search::tree::Tree;
use crate::store::{Choice, GameRecord, Targets};

/// Room for a search and the subtree that it inherits, yet small enough to stay in the cache.
const TREE_BYTES_PER_SIMULATION: usize = 4096;

/// Everything but the network that decides how a numbered game goes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GameSpec {
    pub rules: Rules,
    pub settings: SelfPlaySettings,
    pub simulations: u32,
    /// Of the network that plays.
    pub generation: u32,
    pub seed: u64,
}

/// A game that is being played. A driver repeats [`Self::reach_next_search`], expanding the
/// tree's root, [`Self::begin_search`], the playouts, and [`Self::finish_search`].
pub(crate) struct GameInPlay {
    pub tree: Tree,
    assignment: GameSpec,
    number: u64,
    random: Random,
    opening: Opening,
    game: Game,
    choices: Vec<Choice>,
    targets: Targets,
}

impl GameInPlay {
    pub fn new(assignment: &GameSpec, number: u64) -> Self {
        let mut random = random::stream(assignment.seed, number);
        let game = Game::start(assignment.rules);
        Self {
            tree: Tree::new(&game, assignment.simulations as usize * TREE_BYTES_PER_SIMULATION),
            assignment: *assignment,
            number,
            opening: Opening::draw(&assignment.settings, &mut random),
            random,
            game,
            choices: Vec::new(),
            targets: Targets::default(),
        }
    }

    pub fn puct(&self) -> Puct {
        let SelfPlaySettings { exploration, first_play_penalty, .. } = self.assignment.settings;
        Puct { exploration, first_play_penalty }
    }

    /// Makes any rolls and random moves, and puts the tree's root at the position to search.
    /// False once the game is over.
    pub fn reach_next_search(&mut self) -> bool {
        while self.game.outcome().is_none() {
            if let Some(kind) = self.game.position().random_roll(&mut self.random) {
                self.game.roll(kind).expect("the die rests only on a possible face");
            } else if let Some(played) = self.opening.random_move(&self.game, &mut self.random) {
                self.game.play_unchecked(played);
                self.choices.push(Choice::Random);
            } else {
                if self.assignment.settings.reuse_tree {
                    self.tree.advance(&self.game);
                } else {
                    self.tree.restart(&self.game);
                }
                return true;
            }
        }
        false
    }

    pub fn begin_search(&mut self) -> Halving {
        let SelfPlaySettings { candidates, value_scale, .. } = self.assignment.settings;
        let gumbel = Gumbel { simulations: self.assignment.simulations, candidates, value_scale };
        Halving::new(&self.tree, gumbel, &mut self.random)
    }

    /// Records what the search found, and plays its move.
    pub fn finish_search(&mut self, halving: Halving) {
        let (verdict, children) = (halving.verdict(&self.tree), self.tree.root_children());
        let mut policy: Vec<_> = children.iter().map(|child| child.played()).zip(verdict.policy).collect();
        policy.sort_unstable_by_key(|&(listed, _)| listed);
        self.targets.push(
            verdict.wdl.value(),
            verdict.wdl.draw,
            policy.iter().map(|&(_, probability)| probability),
        );
        self.choices.push(if verdict.is_preferred { Choice::Own } else { Choice::Noise });
        self.game.play_unchecked(children[verdict.chosen].played());
    }

    /// The record, if the game is over.
    pub fn finish(self) -> Option<GameRecord> {
        let record = GameRecord::new(self.number, self.assignment.generation, &self.game, self.choices)?;
        Some(GameRecord { targets: self.targets, ..record })
    }
}
