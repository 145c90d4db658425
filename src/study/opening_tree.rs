//! The commonest opening positions of a run, with each move's games by era. Transpositions merge.

use std::collections::{BTreeMap, BinaryHeap};
use std::ops::RangeBounds;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::archive::Archive;
use super::counts::ResultCounts;
use super::counts::ResultsByChoice;
use super::game_index::GameIndex;
use super::searcher::{RolledMove, roll_chance, without_roll_if_pass};
use crate::game::Position;
use crate::store::{Choice, GameRecord};

/// Keeps the report's page well under 10 MB.
const MAX_POSITIONS: usize = 4000;

pub(super) struct Node {
    /// Before any roll.
    pub position: Position,
    pub moves: BTreeMap<RolledMove, BTreeMap<usize, ResultsByChoice>>,
}

impl Node {
    /// Each move's own choices in a range of eras.
    pub fn own(
        &self,
        eras: impl RangeBounds<usize> + Clone,
    ) -> impl Iterator<Item = (RolledMove, ResultCounts)> {
        let total = move |by_era: &BTreeMap<_, ResultsByChoice>| {
            by_era.range(eras.clone()).map(|(_, counts)| counts.own).sum()
        };
        self.moves.iter().map(move |(&rolled_move, by_era)| (rolled_move, total(by_era)))
    }

    /// The moves by which a line can go on, with their own choices in a range of eras.
    pub fn continuations(&self, eras: impl RangeBounds<usize> + Clone) -> Vec<Continuation> {
        let (mut by_move, mut by_roll) = (BTreeMap::<_, ResultCounts>::new(), BTreeMap::<_, u64>::new());
        for (rolled_move, results) in self.own(eras) {
            let rolled_move = without_roll_if_pass(rolled_move);
            *by_move.entry(rolled_move).or_default() += results;
            *by_roll.entry(rolled_move.0).or_default() += results.games();
        }
        let continuation = |((roll, played), results): (RolledMove, _)| {
            let rolled = roll.and_then(|kind| self.position.rolled(kind)).unwrap_or(self.position);
            Continuation {
                rolled_move: (roll, played),
                results,
                choices: by_roll[&roll],
                legal_moves: if played.is_pass() { 1 } else { rolled.move_list().len().max(1) },
                roll_chance: roll_chance(&self.position, (roll, played)),
            }
        };
        by_move.into_iter().map(continuation).collect()
    }
}

pub(super) struct Continuation {
    pub rolled_move: RolledMove,
    pub results: ResultCounts,
    /// The own choices of all moves after its roll.
    pub choices: u64,
    /// After its roll.
    pub legal_moves: usize,
    pub roll_chance: f64,
}

pub(super) struct OpeningTree {
    /// The start position comes first.
    pub nodes: Vec<Node>,
    ids: FxHashMap<u64, usize>,
}

impl OpeningTree {
    /// Picks the positions from the game index, then counts them in a second pass over whole games, so
    /// that the counts are those of the opening table.
    pub fn of(archive: &Archive, index: &GameIndex) -> Result<Self> {
        let positions = commonest(index);
        let ids: FxHashMap<u64, usize> = positions.iter().map(Position::hash).zip(0..).collect();
        let mut nodes: Vec<Node> =
            positions.into_iter().map(|position| Node { position, moves: BTreeMap::new() }).collect();
        let first_visits = |_, records: &[GameRecord]| {
            let mut visits: Vec<(usize, _, _, _)> = Vec::new();
            for record in records {
                let (game_begins, era) = (visits.len(), index.era_of(record.generation));
                for (position, ply) in record.positions() {
                    if let Some(&id) = ids.get(&position.hash())
                        && visits[game_begins..].iter().all(|&(seen, ..)| seen != id)
                    {
                        visits.push((id, ply, era, record.outcome.winner));
                    }
                }
            }
            visits
        };
        archive.scan(first_visits, |visits| {
            for (id, ply, era, winner) in visits {
                let by_era = nodes[id].moves.entry((ply.roll, ply.played)).or_default();
                by_era.entry(era).or_default().add(ply.choice, ResultCounts::of(winner));
            }
        })?;
        Ok(Self { nodes, ids })
    }

    pub fn node(&self, position: &Position) -> Option<&Node> {
        self.ids.get(&position.hash()).map(|&id| &self.nodes[id])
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
fn commonest(index: &GameIndex) -> Vec<Position> {
    let games = (0..index.games.len() as u32).map(|game| (game, 0)).collect();
    let start = Candidate { position: index.start, games, weight: 0 };
    let mut waiting = FxHashMap::from_iter([(index.start.hash(), start)]);
    let mut queue = BinaryHeap::from([(0, index.start.hash())]);
    let mut chosen = Vec::new();
    let mut taken = rustc_hash::FxHashSet::default();
    while let Some((_, hash)) = queue.pop().filter(|_| chosen.len() < MAX_POSITIONS) {
        let Some(parent) = waiting.remove(&hash) else { continue };
        taken.insert(hash);
        chosen.push(parent.position);
        let mut by_next_move = BTreeMap::<_, (Vec<_>, u64)>::new();
        for (game, plies) in parent.games {
            if let Some(ply) = index.games[game as usize].opening.get(usize::from(plies)) {
                let (games, weight) = by_next_move.entry(ply.played).or_default();
                games.push((game, plies + 1));
                // The network's own moves get the limited places first, and random moves last.
                *weight += match ply.choice {
                    Choice::Own => 8,
                    Choice::Noise => 4,
                    Choice::Random => 1,
                };
            }
        }
        for (played, (games, weight)) in by_next_move {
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
