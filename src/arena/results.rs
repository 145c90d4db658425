//! The sum of many games, built only from their PGN, so that file and standings cannot disagree.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::players::{Offence, Training};
use super::stats::{Meeting, Meetings, Tally};
use crate::game::{Rules, Side};
use crate::readers::{PgnGame, PgnReader};

/// The fit takes time with the cube of this.
pub(crate) const MAX_PLAYERS: usize = 2000;
/// Endings and variants are named by other people's files, and only this many are told apart.
const MAX_LABELS: usize = 100;

/// Who scored what against whom, in any number of PGN files.
#[derive(Default)]
pub struct Results {
    pub(crate) players: Vec<Contestant>,
    pub(crate) meetings: Meetings,
    pub(crate) games: u64,
    pub(crate) endings: BTreeMap<String, u64>,
    pub(crate) duplicates: u64,
    /// Games without a result.
    pub(crate) unfinished: u64,
    /// Games with the same name on both sides.
    pub(crate) against_self: u64,
    variants: BTreeSet<String>,
    numbers: HashMap<String, usize>,
    /// White's half points in each game that the other game of its pair has not followed yet.
    unpaired: HashMap<(u64, [usize; 2]), u8>,
    seen: HashSet<u64>,
}

pub(crate) struct Contestant {
    pub name: String,
    pub training: Option<Training>,
    pub forfeits: u32,
}

impl Results {
    /// Adds a file's games. Each move must have the form of one, in any game like chess.
    pub fn read_pgn(&mut self, path: &Path) -> Result<()> {
        self.read(path, |_| Ok(()))
    }

    /// [`Results::read_pgn`], but each move must also be legal: under `rules`, or else its tags.
    pub fn replay_pgn(&mut self, path: &Path, rules: Option<Rules>) -> Result<()> {
        self.read(path, |record| {
            record.replay(rules.map_or_else(|| record.rules(), Ok)?, usize::MAX).map(drop)
        })
    }

    fn read(&mut self, path: &Path, check: impl Fn(&PgnGame) -> Result<()>) -> Result<()> {
        let mut reader = PgnReader::open(path)?;
        let mut read_all = || {
            let mut games = 0_u64;
            while let Some(record) = reader.next_game()? {
                check(record)?;
                self.add(record)?;
                games += 1;
            }
            ensure!(games > 0, "it holds no game");
            Ok(())
        };
        read_all().with_context(|| path.display().to_string())
    }

    /// The number of a player, who is added if new.
    pub(crate) fn enter(&mut self, name: &str) -> Result<usize> {
        if let Some(&number) = self.numbers.get(name) {
            return Ok(number);
        }
        ensure!(self.players.len() < MAX_PLAYERS, "there are more than {MAX_PLAYERS} players");
        self.numbers.insert(name.to_owned(), self.players.len());
        self.players.push(Contestant { name: name.to_owned(), training: None, forfeits: 0 });
        Ok(self.players.len() - 1)
    }

    pub(crate) fn number(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    /// One player's results against another.
    pub(crate) fn meeting(&self, one: usize, other: usize) -> Meeting {
        let meeting = self.meetings.get(&(one.min(other), one.max(other))).copied().unwrap_or_default();
        if one < other { meeting } else { meeting.flipped() }
    }

    pub(crate) fn add(&mut self, record: &PgnGame) -> Result<()> {
        let Some(half_points) = record.half_points else {
            self.unfinished += 1;
            return Ok(());
        };
        let (white, black) = (self.seated(record, Side::White)?, self.seated(record, Side::Black)?);
        if white == black {
            self.against_self += 1;
            return Ok(());
        }
        self.games += 1;
        let players = (white.min(black), white.max(black));
        let meeting = self.meetings.entry(players).or_default();
        let (side, points) = if white < black { (0, half_points) } else { (1, 2 - half_points) };
        meeting.by_side[side] = meeting.by_side[side] + Tally::of_game(points);

        let round = digest(["Event", "Round", "FEN"].map(|name| record.tag(name)));
        if let Some(earlier) = self.unpaired.remove(&(round, [black, white])) {
            let [as_white, as_black] =
                if white < black { [half_points, earlier] } else { [earlier, half_points] };
            meeting.pairs[usize::from(as_white)][usize::from(2 - as_black)] += 1;
        } else {
            self.unpaired.insert((round, [white, black]), half_points);
        }

        let ending = record.tag("Ending").or_else(|| record.tag("Termination"));
        if Offence::ALL.iter().any(|offence| Some(offence.name()) == ending) && half_points != 1 {
            self.players[if half_points == 0 { white } else { black }].forfeits += 1;
        }
        if let Some(ending) =
            ending.filter(|&name| self.endings.len() < MAX_LABELS || self.endings.contains_key(name))
        {
            *self.endings.entry(ending.to_owned()).or_default() += 1;
        }
        if self.variants.len() < MAX_LABELS {
            self.variants.extend(record.variant());
        }
        let is_new = self.seen.insert(digest((players, record.tag("FEN"), record.movetext())));
        self.duplicates += u64::from(!is_new && !record.movetext().is_empty());
        Ok(())
    }

    fn seated(&mut self, record: &PgnGame, side: Side) -> Result<usize> {
        let [name, run, seconds] = tags_of(side);
        let number = record.tag(name).with_context(|| format!("the game has no {side} tag"));
        let number =
            number.and_then(|name| self.enter(name)).with_context(|| format!("line {}", record.line))?;
        if self.players[number].training.is_none() {
            let seconds = record.tag(seconds).and_then(|text| super::parse::number(text, 0.0..=1e12).ok());
            let training =
                record.tag(run).zip(seconds).map(|(run, seconds)| Training { run: run.into(), seconds });
            self.players[number].training = training;
        }
        Ok(number)
    }

    /// What a reader must know before trusting figures from these games.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let Self { games, duplicates, unfinished, against_self, .. } = *self;
        let mut warnings = Vec::new();
        if duplicates > 0 {
            warnings.push(format!(
                "Duplicates: {duplicates} of {games} games repeat an earlier one move for move, \
                 so the error bars are too small. Use more openings."
            ));
        }
        for player in self.players.iter().filter(|player| player.forfeits > 0) {
            warnings.push(format!("Forfeits: {} by {}.", player.forfeits, player.name));
        }
        if unfinished > 0 {
            warnings.push(format!("Games left out because they have no result: {unfinished}."));
        }
        if against_self > 0 {
            warnings.push(format!("Games left out because both sides have the same name: {against_self}."));
        }
        if self.variants.len() > 1 {
            let variants = Vec::from_iter(self.variants.iter().map(String::as_str)).join(", ");
            warnings.push(format!("The games are of different variants: {variants}."));
        }
        warnings
    }
}

/// The tags for a side's name, its run, and the seconds that it had been trained.
pub(crate) fn tags_of(side: Side) -> [&'static str; 3] {
    match side {
        Side::White => ["White", "WhiteRun", "WhiteTrainingSeconds"],
        Side::Black => ["Black", "BlackRun", "BlackTrainingSeconds"],
    }
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
