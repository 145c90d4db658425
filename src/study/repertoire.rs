//! The commonest opening positions of a run, with each move's games by era. Transpositions merge.

use std::collections::{BTreeMap, BinaryHeap};
use std::ops::RangeBounds;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::archive::Archive;
use super::judge::Step;
use super::stats::{Counts, Tally};
use super::survey::Survey;
use crate::game::{Kind, Position};
use crate::store::{Choice, GameRecord};

/// Keeps the report's page well under 10 MB.
const MAX_POSITIONS: usize = 4000;

pub(super) struct Node {
    /// Before any roll.
    pub position: Position,
    pub moves: BTreeMap<Step, BTreeMap<usize, Counts>>,
}

impl Node {
    /// Each move's own choices in a range of eras.
    pub fn own(&self, eras: impl RangeBounds<usize> + Clone) -> impl Iterator<Item = (Step, Tally)> {
        let total = move |by_era: &BTreeMap<_, Counts>| {
            by_era.range(eras.clone()).map(|(_, counts)| counts.own).sum()
        };
        self.moves.iter().map(move |(&step, by_era)| (step, total(by_era)))
    }

    /// How many own choices were made after a roll, in a range of eras.
    pub fn choices(&self, roll: Option<Kind>, eras: impl RangeBounds<usize> + Clone) -> u64 {
        self.own(eras).filter(|(step, _)| step.0 == roll).map(|(_, tally)| tally.games()).sum()
    }
}

pub(super) struct Repertoire {
    /// The start position comes first.
    pub nodes: Vec<Node>,
    places: FxHashMap<u64, usize>,
}

impl Repertoire {
    /// Picks the positions from the survey, then counts them in a second pass over whole games, so
    /// that the counts are those of the opening table.
    pub fn of(archive: &Archive, survey: &Survey) -> Result<Self> {
        let positions = commonest(survey);
        let places: FxHashMap<u64, usize> = positions.iter().map(Position::hash).zip(0..).collect();
        let mut nodes: Vec<Node> =
            positions.into_iter().map(|position| Node { position, moves: BTreeMap::new() }).collect();
        let first_visits = |_, records: &[GameRecord]| {
            let mut visits: Vec<(usize, _, _, _)> = Vec::new();
            for record in records {
                let (game_begins, era) = (visits.len(), survey.era_of(record.generation));
                for (position, ply) in record.positions() {
                    if let Some(&place) = places.get(&position.hash())
                        && visits[game_begins..].iter().all(|&(seen, ..)| seen != place)
                    {
                        visits.push((place, ply, era, record.outcome.winner));
                    }
                }
            }
            visits
        };
        archive.scan(first_visits, |visits| {
            for (place, ply, era, winner) in visits {
                let by_era = nodes[place].moves.entry((ply.roll, ply.played)).or_default();
                by_era.entry(era).or_default().add(ply.choice, Tally::of(winner));
            }
        })?;
        Ok(Self { nodes, places })
    }

    pub fn place(&self, position: &Position) -> Option<usize> {
        self.places.get(&position.hash()).copied()
    }

    pub fn node(&self, position: &Position) -> Option<&Node> {
        self.place(position).map(|place| &self.nodes[place])
    }
}

/// The games that have reached a position that is not yet chosen.
struct Candidate {
    position: Position,
    /// Each game's index, and the plies that it took.
    games: Vec<(u32, u8)>,
    weight: u64,
}

/// Grows the set from the start, always by the position that most games have reached from it.
fn commonest(survey: &Survey) -> Vec<Position> {
    let games = (0..survey.games.len() as u32).map(|game| (game, 0)).collect();
    let start = Candidate { position: survey.start, games, weight: 0 };
    let mut waiting = FxHashMap::from_iter([(survey.start.hash(), start)]);
    let mut queue = BinaryHeap::from([(0, survey.start.hash())]);
    let mut chosen = Vec::new();
    let mut taken = rustc_hash::FxHashSet::default();
    while let Some((_, hash)) = queue.pop().filter(|_| chosen.len() < MAX_POSITIONS) {
        let Some(parent) = waiting.remove(&hash) else { continue };
        taken.insert(hash);
        chosen.push(parent.position);
        let mut onward = BTreeMap::<_, (Vec<_>, u64)>::new();
        for (game, plies) in parent.games {
            if let Some(ply) = survey.games[game as usize].opening.get(usize::from(plies)) {
                let (games, weight) = onward.entry(ply.played).or_default();
                games.push((game, plies + 1));
                // The page's room goes to what the network plays, before what chance plays.
                *weight += match ply.choice {
                    Choice::Own => 8,
                    Choice::Noise => 4,
                    Choice::Random => 1,
                };
            }
        }
        for (played, (games, weight)) in onward {
            let position = parent.position.after(played);
            if !taken.contains(&position.hash()) {
                let child = waiting.entry(position.hash()).or_insert(Candidate {
                    position,
                    games: Vec::new(),
                    weight: 0,
                });
                child.games.extend(games);
                child.weight += weight;
                queue.extend((child.games.len() > 1).then_some((child.weight, position.hash())));
            }
        }
    }
    chosen
}
