//! Where the games of a round begin: a seeded generator, or a book.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rand::seq::{IndexedRandom, SliceRandom};

use super::players::Material;
use super::reading::{PgnReader, TEXT_LIMIT, read_epd};
use crate::files;
use crate::game::{Game, Move, Position, Rules};
use crate::random::Random;

/// Random lines that are tried before an unbalanced one is accepted.
const ATTEMPTS: usize = 200;

pub(crate) enum Openings {
    Generated { rules: Rules, plies: usize },
    Book(Vec<Line>),
}

/// An opening of a book, which takes far less memory than a [`Game`].
pub(crate) struct Line {
    start: Position,
    moves: Vec<Move>,
}

impl Line {
    fn new(game: &Game, line: u64) -> Result<Self> {
        let moves = game.turns().iter().map(|turn| turn.played).collect();
        let mut checked = Game::from_position(*game.start_position());
        let goes_on = game.turns().iter().all(|turn| checked.play(turn.played).is_ok());
        ensure!(
            goes_on && checked.outcome().is_none(),
            "line {line}: the game is over, so it is no opening{}",
            if game.turns().is_empty() { "" } else { "; --opening-plies cuts each game short" }
        );
        Ok(Self { start: *game.start_position(), moves })
    }
}

impl Openings {
    /// Reads a book of EPD, FEN or PGN. Of a PGN game it takes at most `plies`.
    pub fn read(path: &Path, rules: Rules, plies: usize, shuffle: Option<Random>) -> Result<Self> {
        let text = files::read_text(path, TEXT_LIMIT)?;
        let lines =
            if is_epd(path, &text) { epd_lines(&text, rules) } else { pgn_lines(&text, rules, plies) };
        let mut lines = lines.with_context(|| path.display().to_string())?;
        ensure!(!lines.is_empty(), "{} holds no opening", path.display());
        if let Some(mut random) = shuffle {
            lines.shuffle(&mut random);
        }
        Ok(Self::Book(lines))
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
            Self::Book(ref lines) => {
                let line = &lines[(round % lines.len() as u64) as usize];
                let mut game = Game::from_position(line.start);
                line.moves.iter().for_each(|&played| game.play_unchecked(played));
                game
            }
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

fn is_epd(path: &Path, text: &str) -> bool {
    let is_named = |ending: &str| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending));
    let first =
        text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with(['#', ';', '%']));
    let first_word = first.and_then(|line| line.split_whitespace().next()).unwrap_or_default();
    first_word.matches('/').count() > 2
        || (is_named("epd") || is_named("fen")) && !first_word.starts_with('[')
}

fn epd_lines(text: &str, rules: Rules) -> Result<Vec<Line>> {
    let lines = read_epd(text, rules);
    lines
        .map(|read| read.and_then(|read| Line::new(&Game::from_position(read.position), read.line as u64)))
        .collect()
}

fn pgn_lines(text: &str, rules: Rules, plies: usize) -> Result<Vec<Line>> {
    let (mut reader, mut lines) = (PgnReader::new(text.as_bytes()), Vec::new());
    while let Some(record) = reader.next_game()? {
        lines.push(Line::new(&record.replay(rules, plies)?, record.line)?);
    }
    Ok(lines)
}
