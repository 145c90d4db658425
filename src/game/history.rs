//! A game: a start position and the turns played from it.

use super::{GameError, Kind, Lookback, Move, Outcome, Position, Reason, Rules};

/// One move, with the position that it was played in.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Turn {
    /// The position before the move, with its roll if the move had one.
    pub before: Position,
    /// The move.
    pub played: Move,
}

/// A game in progress or finished.
///
/// ```
/// # use chaturanga::game::{Game, Rules};
/// let mut game = Game::start(Rules::default());
/// game.play_text("1. e3 d7d6 2. Nf3")?;
/// assert_eq!(game.turns().len(), 3);
/// assert_eq!(game.outcome(), None);
/// # Ok::<(), chaturanga::game::GameError>(())
/// ```
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Game {
    start: Position,
    turns: Vec<Turn>,
    position: Position,
}

impl Game {
    /// A game from the start position of a rule set.
    pub fn start(rules: Rules) -> Self {
        Self::from_position(Position::start(rules))
    }

    /// A game from any position.
    pub fn from_position(start: Position) -> Self {
        Self { start, turns: Vec::new(), position: start }
    }

    /// A game from a FEN, or from the start position without one.
    pub fn from_fen(rules: Rules, fen: Option<&str>) -> Result<Self, GameError> {
        fen.map_or(Ok(Position::start(rules)), |fen| Position::from_fen(rules, fen)).map(Self::from_position)
    }

    /// The rules in force.
    pub fn rules(&self) -> &Rules {
        self.start.rules()
    }

    /// Where the game began.
    pub fn start_position(&self) -> &Position {
        &self.start
    }

    /// Where the game stands.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// The turns played so far.
    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    /// How the game has ended, if it has.
    pub fn outcome(&self) -> Option<Outcome> {
        let repeated = || {
            let hash_at = |distance: usize| self.turns[self.turns.len() - distance].before.hash();
            Lookback::RULE
                .finds_draw(&self.position, self.turns.len(), hash_at)
                .then_some(Outcome { winner: None, reason: Reason::Repetition })
        };
        self.position.outcome().or_else(repeated)
    }

    /// Lets the die rest on a face.
    pub fn roll(&mut self, kind: Kind) -> Result<(), GameError> {
        self.refuse_if_over(&format!("roll {}", kind.face()))?;
        self.position = self.position.rolled(kind).ok_or_else(|| {
            let why =
                if self.position.awaits_roll() { "it cannot answer the check" } else { "no roll is due" };
            GameError::Move(format!("roll {} is impossible in {}: {why}", kind.face(), self.position.fen()))
        })?;
        Ok(())
    }

    /// Plays a legal move in a game that is not over. Before a roll, the move implies its roll.
    pub fn play(&mut self, played: Move) -> Result<(), GameError> {
        self.refuse_if_over(&played.to_string())?;
        self.play_past_end(played)
    }

    /// Plays a legal move even after baring or a draw by count, as other referees may allow.
    pub fn play_past_end(&mut self, played: Move) -> Result<(), GameError> {
        if !self.position.move_list().contains(&played) {
            return Err(self.position.illegal(&played.to_string()));
        }
        self.play_unchecked(played);
        Ok(())
    }

    /// Plays moves in UCI or SAN, parted by spaces or commas; move numbers are skipped.
    pub fn play_text(&mut self, moves: &str) -> Result<(), GameError> {
        let words = moves.split(|letter: char| letter.is_whitespace() || letter == ',');
        for word in words.filter_map(|word| word.rsplit('.').next()).filter(|word| !word.is_empty()) {
            self.refuse_if_over(word)?;
            self.play_unchecked(self.position.parse_move(word)?);
        }
        Ok(())
    }

    pub(crate) fn play_unchecked(&mut self, played: Move) {
        if self.position.awaits_roll() && !played.is_pass() {
            self.position.set_roll(self.position.kind_at(played.from()));
        }
        self.turns.push(Turn { before: self.position, played });
        self.position.play_unchecked(played);
    }

    /// Takes back the last move. Its roll stands, so that a player cannot undo for a better one.
    pub fn undo(&mut self) -> Option<Move> {
        let turn = self.turns.pop()?;
        self.position = turn.before;
        Some(turn.played)
    }

    /// Takes back the roll that stands in the current position, unless the game began with it.
    pub fn undo_roll(&mut self) {
        if self.position != self.start || !self.turns.is_empty() {
            self.position.set_roll(None);
        }
    }

    fn refuse_if_over(&self, action: &str) -> Result<(), GameError> {
        match self.outcome() {
            Some(end) => Err(GameError::Move(format!(
                "`{action}` comes after the end of the game ({}, {})",
                end.result(),
                end.reason
            ))),
            None => Ok(()),
        }
    }
}
