//! A self-play game as it is stored.

use crate::game::{Game, GameError, Kind, Move, Outcome, Position};

/// Who or what picked a move.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Choice {
    /// Drawn at random, to vary the opening or as a lone Raja's lapse; there was no search.
    Random,
    /// Exploration noise picked it over the move that the search preferred.
    Noise,
    /// The search's own preference, or the only legal move.
    Own,
}

/// One turn of a stored game.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Ply {
    /// The move.
    pub played: Move,
    /// The roll before it, if the mover had a die.
    pub roll: Option<Kind>,
    /// Who or what picked it.
    pub choice: Choice,
}

/// What the searches of a game found, for training. Plies that were random have no entries.
#[derive(Clone, PartialEq, Eq, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Targets {
    /// For each searched ply, the mover's win minus loss chance, times 127.
    pub values: Vec<i8>,
    /// For each searched ply, the chance of a draw, times 255.
    pub draws: Vec<u8>,
    /// For each searched ply, its number of legal moves.
    pub policy_sizes: Vec<u8>,
    /// For each legal move in order of [`Move::code`], the square root of its probability, times 255.
    pub policies: Vec<u8>,
}

/// What the search found at one ply, for the side to move.
#[derive(Clone, Copy, Debug)]
pub struct Searched<'a> {
    /// The chance of a win minus that of a loss.
    pub value: f32,
    /// The chance of a draw.
    pub draw: f32,
    policy: &'a [u8],
}

impl Searched<'_> {
    /// The search's probability for each legal move of `position`, the one that was searched.
    pub fn policy(&self, position: &Position) -> Vec<(Move, f32)> {
        policy(position, self.policy).collect()
    }

    /// The policy as [`Targets::policies`] holds it.
    #[cfg(feature = "store")]
    pub(crate) fn roots(&self) -> &[u8] {
        self.policy
    }
}

/// Each legal move with its probability, from a policy as [`Targets::policies`] holds it.
pub(super) fn policy(position: &Position, roots: &[u8]) -> impl Iterator<Item = (Move, f32)> {
    let mut moves = position.move_list();
    moves.sort_unstable();
    let squared = |&root: &u8| f32::from(root).powi(2);
    let total = roots.iter().map(squared).sum::<f32>().max(1.0);
    moves.into_iter().zip(roots.iter().map(move |root| squared(root) / total))
}

impl Targets {
    /// Adds a search; `policy` is in order of [`Move::code`].
    pub fn push(&mut self, value: f32, draw: f32, policy: impl ExactSizeIterator<Item = f32>) {
        self.values.push((value * 127.0).round() as i8);
        self.draws.push((draw * 255.0).round() as u8);
        self.policy_sizes.push(policy.len() as u8);
        self.policies.extend(policy.map(|probability| (probability.sqrt() * 255.0 + 0.5) as u8));
    }

    pub fn iter(&self) -> impl Iterator<Item = Searched<'_>> {
        let mut rest = self.policies.as_slice();
        self.values.iter().zip(&self.draws).zip(&self.policy_sizes).map_while(
            move |((&value, &draw), &size)| {
                let policy = rest.split_off(..usize::from(size))?;
                Some(Searched { value: f32::from(value) / 127.0, draw: f32::from(draw) / 255.0, policy })
            },
        )
    }
}

/// A finished self-play game. Its positions come from replaying it.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct GameRecord {
    /// Its number among the games of the trainer or worker that played it.
    pub number: u64,
    /// The generation of the checkpoint that played it.
    pub generation: u32,
    /// Where it began.
    pub start: Position,
    /// Its turns.
    pub plies: Vec<Ply>,
    /// A roll that no move followed, because it could not answer a check.
    pub last_roll: Option<Kind>,
    /// How it ended.
    pub outcome: Outcome,
    pub(crate) targets: Targets,
}

impl GameRecord {
    /// The record of a finished game, with who picked each move and no search results.
    /// `None` if the game is not over.
    pub fn new(
        number: u64,
        generation: u32,
        game: &Game,
        choices: impl IntoIterator<Item = Choice>,
    ) -> Option<Self> {
        let turns = game.turns().iter().zip(choices);
        Some(Self {
            number,
            generation,
            start: *game.start_position(),
            plies: turns
                .map(|(turn, choice)| Ply { played: turn.played, roll: turn.before.roll(), choice })
                .collect(),
            last_roll: game.position().roll(),
            outcome: game.outcome()?,
            targets: Targets::default(),
        })
    }

    /// Each ply with the position before it, roll included. Fast, because it checks nothing.
    pub fn positions(&self) -> impl Iterator<Item = (Position, Ply)> {
        let mut position = self.start;
        self.plies.iter().map(move |&ply| {
            position.set_roll(ply.roll);
            let before = position;
            position.play_unchecked(ply.played);
            (before, ply)
        })
    }

    /// For each ply, what the search found: nothing for a random ply, or in a record that was
    /// read or kept without its targets.
    pub fn searches(&self) -> impl Iterator<Item = Option<Searched<'_>>> {
        let mut targets = self.targets.iter();
        self.plies.iter().map(move |ply| if ply.choice == Choice::Random { None } else { targets.next() })
    }

    /// Whether it holds what each of its searches found.
    pub fn has_targets(&self) -> bool {
        self.targets.values.len() == self.plies.iter().filter(|ply| ply.choice != Choice::Random).count()
    }

    /// Replays the game, checking every roll, every move and the ending.
    pub fn replay(&self) -> Result<Game, GameError> {
        let mut game = Game::from_position(self.start);
        for ply in &self.plies {
            if let Some(kind) = ply.roll.filter(|_| ply.roll != game.position().roll()) {
                game.roll(kind)?;
            }
            game.play(ply.played)?;
        }
        if let Some(kind) = self.last_roll.filter(|_| game.position().awaits_roll()) {
            game.roll(kind)?;
        }
        if game.outcome() != Some(self.outcome) {
            return Err(GameError::Move(format!("game {} does not end as it is stored", self.number)));
        }
        Ok(game)
    }
}
