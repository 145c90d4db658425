//! Where the games of a round begin: a seeded generator, or a book.

use rand::seq::{IndexedRandom, SliceRandom};

use super::players::Material;
use crate::game::{Game, Move, Rules};
use crate::random::Random;
use crate::readers::Opening;

/// Random lines that are tried before an unbalanced one is accepted.
const ATTEMPTS: usize = 200;

pub(crate) enum Openings {
    Generated { rules: Rules, plies: usize },
    Book(Vec<Opening>),
}

impl Openings {
    /// A book's openings, shuffled if a random stream is given.
    pub fn from_book(mut openings: Vec<Opening>, shuffle: Option<Random>) -> Self {
        if let Some(mut random) = shuffle {
            openings.shuffle(&mut random);
        }
        Self::Book(openings)
    }

    /// How many rounds pass before an opening returns, if one must.
    pub fn size(&self) -> Option<u64> {
        match self {
            Self::Generated { .. } => None,
            Self::Book(lines) => Some(lines.len() as u64),
        }
    }

    /// Changes whenever the openings do, but not with the way that a book is spelled.
    pub fn identity(&self) -> String {
        match self {
            Self::Generated { plies, .. } => format!("{plies} random plies"),
            Self::Book(lines) => {
                let mut sum = crc32fast::Hasher::new();
                for line in lines {
                    sum.update(format!("{} {:?}", line.start.fen(), line.moves).as_bytes());
                }
                format!("book {:08x} of {} openings", sum.finalize(), lines.len())
            }
        }
    }

    /// The opening of a round; `random` must depend on nothing but the round and the seed.
    pub fn opening(&self, round: u64, mut random: Random) -> Game {
        match *self {
            Self::Generated { rules, plies } => (0..ATTEMPTS)
                .map(|_| random_opening(rules, plies, &mut random))
                .find(Material::finds_level)
                .unwrap_or_else(|| random_opening(rules, plies, &mut random)),
            Self::Book(ref lines) => lines[(round % lines.len() as u64) as usize].game(),
        }
    }
}

/// Random moves without captures, which stop short of any ending.
pub(crate) fn random_opening(rules: Rules, plies: usize, random: &mut Random) -> Game {
    let mut game = Game::start(rules);
    for _ in 0..plies {
        let position = *game.position();
        let mut moves = position.move_list();
        moves.retain(|&mut listed| !listed.is_pass() && !position.is_capture(listed));
        // Moving a piece again would often just take it home.
        let is_fresh = |listed: &Move| game.turns().iter().all(|turn| turn.played.to() != listed.from());
        if moves.iter().any(is_fresh) {
            moves.retain(|listed| is_fresh(listed));
        }
        let Some(&played) = moves.choose(random) else { break };
        let before = game.clone();
        game.play_unchecked(played);
        if game.outcome().is_some() {
            return before;
        }
    }
    game
}
