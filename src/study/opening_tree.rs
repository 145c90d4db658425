//! The commonest opening positions of a run, with each move's games by era. Transpositions merge.

use std::collections::{BTreeMap, BinaryHeap};
use std::ops::RangeBounds;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::archive::Archive;
use super::counts::{ResultCounts, ResultsByChoice};
use super::game_index::GameIndex;
use super::searcher::{RolledMove, roll_chance, without_roll_if_pass};
use super::studied_game::StudiedGame;
use crate::game::Position;
use crate::store::Choice;

/// Bounds the report's page, which has about 20 MB for a million games.
const MAX_POSITIONS: usize = 4000;

pub(super) struct Node {
    /// Before any roll.
    pub position: Position,
    pub moves: BTreeMap<RolledMove, BTreeMap<usize, ResultsByChoice>>,
}

impl Node {
    /// Each move's counts in a range of eras.
    pub fn counts(
        &self,
        eras: impl RangeBounds<usize> + Clone,
    ) -> impl Iterator<Item = (RolledMove, ResultsByChoice)> {
        self.moves.iter().map(move |(&rolled_move, by_era)| {
            let mut total = ResultsByChoice::default();
            by_era.range(eras.clone()).for_each(|(_, &counts)| total.merge(counts));
            (rolled_move, total)
        })
    }

    /// The own choices of all moves in a range of eras.
    pub fn choices(&self, eras: impl RangeBounds<usize> + Clone) -> u64 {
        self.counts(eras).map(|(_, counts)| counts.preferred).sum()
    }

    /// The moves by which a line can go on, with their own choices in a range of eras.
    pub fn continuations(&self, eras: impl RangeBounds<usize> + Clone) -> Vec<Continuation> {
        let (mut by_move, mut by_roll) = (BTreeMap::<_, ResultsByChoice>::new(), BTreeMap::<_, u64>::new());
        for (rolled_move, counts) in self.counts(eras) {
            let rolled_move = without_roll_if_pass(rolled_move);
            by_move.entry(rolled_move).or_default().merge(counts);
            *by_roll.entry(rolled_move.0).or_default() += counts.preferred;
        }
        let continuation = |((roll, played), counts): (RolledMove, ResultsByChoice)| {
            let rolled = roll.and_then(|kind| self.position.rolled(kind)).unwrap_or(self.position);
            Continuation {
                rolled_move: (roll, played),
                preferred: counts.preferred,
                results: counts.own,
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
    pub preferred: u64,
    /// Of the games in which it was played as the own choice.
    pub results: ResultCounts,
    /// The own choices of all moves after its roll.
    pub choices: u64,
    /// After its roll.
    pub legal_moves: usize,
    pub roll_chance: f64,
}

pub(super) struct OpeningTree {
    pub nodes: Vec<Node>,
    ids: FxHashMap<u64, usize>,
}

impl OpeningTree {
    /// The commonest positions, of which the start is the first.
    pub fn of(archive: &Archive, index: &GameIndex) -> Result<Self> {
        Self::of_positions(archive, index, commonest(index))
    }

    /// Counts in a pass over whole games, so that the counts are those of the opening table.
    pub fn of_positions(archive: &Archive, index: &GameIndex, positions: Vec<Position>) -> Result<Self> {
        let ids: FxHashMap<u64, usize> = positions.iter().map(Position::hash).zip(0..).collect();
        let mut nodes: Vec<Node> =
            positions.into_iter().map(|position| Node { position, moves: BTreeMap::new() }).collect();
        let first_visits = |_, records: &[StudiedGame]| {
            let mut visits: Vec<(usize, _, _, _, _)> = Vec::new();
            for record in records {
                let (game_begins, era) = (visits.len(), index.era_of(record.generation));
                for (number, (position, ply)) in record.positions().enumerate() {
                    if let Some(&id) = ids.get(&position.hash())
                        && visits[game_begins..].iter().all(|&(seen, ..)| seen != id)
                    {
                        visits.push((id, ply, record.preferred(number, &position), era, record.winner));
                    }
                }
            }
            visits
        };
        archive.scan(first_visits, |visits| {
            for (id, ply, preferred, era, winner) in visits {
                let by_era = nodes[id].moves.entry((ply.roll, ply.played)).or_default();
                by_era.entry(era).or_default().add(ply.choice, ResultCounts::of(winner));
                if let Some(chosen) = preferred {
                    nodes[id]
                        .moves
                        .entry((ply.roll, chosen))
                        .or_default()
                        .entry(era)
                        .or_default()
                        .preferred += 1;
                }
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
    let (mut chosen, mut taken) = (Vec::new(), FxHashSet::default());
    while let Some((_, hash)) = queue.pop().filter(|_| chosen.len() < MAX_POSITIONS) {
        let Some(parent) = waiting.remove(&hash) else { continue };
        taken.insert(hash);
        chosen.push(parent.position);
        let mut reached = FxHashSet::default();
        for (game, plies) in parent.games {
            // A game that transposes into chosen positions goes on through them.
            let mut position = parent.position;
            let rest = index.games[game as usize].opening.iter().zip(1..).skip(plies.into());
            let mut rest = rest.map(|(ply, plies)| {
                position.play_unchecked(ply.played);
                (position, ply.choice, plies)
            });
            let Some((position, choice, plies)) = rest.find(|(next, ..)| !taken.contains(&next.hash()))
            else {
                continue;
            };
            let new = Candidate { position, games: Vec::new(), weight: 0 };
            let child = waiting.entry(position.hash()).or_insert(new);
            child.games.push((game, plies));
            // The network's own moves get the limited places first, and random moves last.
            child.weight += match choice {
                Choice::Own => 8,
                Choice::Noise => 4,
                Choice::Random => 1,
            };
            reached.extend((child.games.len() > 1).then_some(position.hash()));
        }
        queue.extend(reached.into_iter().map(|hash| (waiting[&hash].weight, hash)));
    }
    chosen
}
