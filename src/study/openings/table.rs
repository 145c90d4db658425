//! Counting what was played in one position.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::movetext;
use crate::game::{Game, Kind, Move, Position};
use crate::network::Network;
use crate::store::GameRecord;
use crate::study::archive::{Archive, Generations};
use crate::study::judge::{Judge, Opinion, Step, after_rolls, is_slow};
use crate::study::stats::{Counts, Estimate, Tally};

/// The games that reached a position. Each counts once, with the move of its first visit.
#[derive(Default)]
pub(super) struct Visits {
    reached: Tally,
    moves: BTreeMap<Step, Counts>,
}

impl Visits {
    pub fn of(records: &[GameRecord], wanted: &Position) -> Self {
        let is_wanted = |position: &Position| {
            position.hash() == wanted.hash() && wanted.roll().is_none_or(|kind| position.roll() == Some(kind))
        };
        let mut visits = Self::default();
        for record in records {
            let result = Tally::of(record.outcome.winner);
            let mut position = record.start;
            let mut plies = record.plies.iter();
            // Pieces never come back, so most games can be left early.
            while position.occupied().size() >= wanted.occupied().size() {
                let ply = plies.next();
                position.set_roll(ply.map_or(record.last_roll, |ply| ply.roll));
                if is_wanted(&position) {
                    visits.reached += result;
                    ply.inspect(|ply| {
                        visits.moves.entry((ply.roll, ply.played)).or_default().add(ply.choice, result)
                    });
                    break;
                }
                let Some(ply) = ply else { break };
                position.play_unchecked(ply.played);
            }
        }
        visits
    }

    fn merge(&mut self, other: Self) {
        self.reached += other.reached;
        other.moves.into_iter().for_each(|(step, counts)| self.moves.entry(step).or_default().merge(counts));
    }
}

#[derive(Clone, Serialize)]
pub(in crate::study) struct Figures {
    pub games: u64,
    #[serde(flatten)]
    pub results: Tally,
    pub share: Option<Estimate>,
    pub white_win_rate: Option<Estimate>,
    pub draw_rate: Option<Estimate>,
    pub black_win_rate: Option<Estimate>,
}

impl Figures {
    fn new(results: Tally, among: Tally) -> Self {
        let [white_win_rate, draw_rate, black_win_rate] = results.rates();
        let share = Estimate::share(results.games(), among.games());
        Self { games: results.games(), results, share, white_win_rate, draw_rate, black_win_rate }
    }

    pub fn estimates(&self) -> [Option<Estimate>; 4] {
        [self.share, self.white_win_rate, self.draw_rate, self.black_win_rate]
    }
}

#[derive(Clone, Serialize)]
pub(in crate::study) struct Row {
    pub uci: String,
    pub san: String,
    #[serde(flatten)]
    pub all: Figures,
    pub own: Figures,
    pub noise_games: u64,
    pub random_games: u64,
    #[serde(flatten)]
    pub opinion: Option<Opinion>,
}

/// Moves that compete with each other, the most chosen first.
#[derive(Clone, Serialize)]
pub(in crate::study) struct Rows {
    pub moves: Vec<Row>,
    /// The legal moves that no game has.
    pub unplayed: Vec<Row>,
}

impl Rows {
    fn new(
        position: &Position,
        counted: impl Iterator<Item = (Move, Counts)>,
        opinions: &[(Step, Opinion)],
    ) -> Self {
        let mut by_move: BTreeMap<Move, Counts> =
            position.legal_moves().into_iter().map(|legal| (legal, Counts::default())).collect();
        let mut total = Counts::default();
        for (played, counts) in counted {
            by_move.entry(played).or_default().merge(counts);
            total.merge(counts);
        }
        let rows = by_move.into_iter().map(|(played, counts)| Row {
            uci: played.to_string(),
            san: position.san(played),
            all: Figures::new(counts.all(), total.all()),
            own: Figures::new(counts.own, total.own),
            noise_games: counts.noise.games(),
            random_games: counts.random.games(),
            opinion: opinions
                .iter()
                .find(|(step, _)| *step == (position.roll(), played))
                .map(|found| found.1),
        });
        let mut rows: Vec<Row> = rows.collect();
        // Bits order as their floats do, among those that are not negative.
        let favour = |row: &Row| row.opinion.map(|opinion| opinion.search_share.to_bits());
        rows.sort_by_key(|row| Reverse((row.own.games, row.all.games, favour(row))));
        let (moves, unplayed) = rows.into_iter().partition(|row| row.all.games > 0);
        Self { moves, unplayed }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Row> {
        self.moves.iter().chain(&self.unplayed)
    }
}

#[derive(Serialize)]
struct Roll {
    roll: u8,
    piece: String,
    games: u64,
    #[serde(flatten)]
    rows: Rows,
}

#[derive(Serialize)]
pub(super) struct Consulted {
    pub generation: u32,
    pub nodes: u64,
}

/// Each move's games and results in one position, beside a network's opinion of it.
/// It prints as a table and serialises as the JSON of `chaturanga openings`.
#[derive(Serialize)]
pub struct OpeningTable {
    #[serde(flatten)]
    pub(super) heading: Heading,
    pub(super) games: u64,
    #[serde(flatten)]
    results: Tally,
    pub(super) network: Option<Consulted>,
    /// Before a roll, these pool all faces.
    #[serde(flatten)]
    rows: Rows,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rolls: Vec<Roll>,
    #[serde(skip)]
    pub(super) position: Position,
}

#[derive(Serialize)]
pub(super) struct Heading {
    pub source: String,
    pub rules: String,
    pub generations: Generations,
    pub fen: String,
    pub line: String,
}

impl OpeningTable {
    /// Counts the archive's games in the position where `line` stands. With a network, it also
    /// searches there, for `nodes` playouts or a number that suits the network.
    pub fn of(archive: &Archive, line: &Game, network: Option<&Network>, nodes: Option<u64>) -> Result<Self> {
        let mut visits = Visits::default();
        let generations =
            archive.scan(|_, records| Visits::of(records, line.position()), |more| visits.merge(more))?;
        Self::new((archive.run.name(), generations), line, &visits, network, nodes)
    }

    pub(super) fn new(
        (source, generations): (String, Generations),
        line: &Game,
        visits: &Visits,
        network: Option<&Network>,
        nodes: Option<u64>,
    ) -> Result<Self> {
        let position = *line.position();
        let nodes = nodes.unwrap_or(if network.is_some_and(is_slow) { 200 } else { 10_000 });
        let opinions = network.map(|network| Judge::new(network).opinions(&position, nodes)).transpose()?;
        let opinions = opinions.unwrap_or_default();
        let rows_of = |asked: &Position| {
            let fitting =
                visits.moves.iter().filter(|(step, _)| asked.awaits_roll() || step.0 == asked.roll());
            Rows::new(asked, fitting.map(|(step, &counts)| (step.1, counts)), &opinions)
        };
        let rolls = after_rolls(&position).into_iter().filter_map(|rolled| {
            let (kind, rows) = (rolled.roll()?, rows_of(&rolled));
            let games = rows.iter().map(|row| row.all.games).sum();
            Some(Roll { roll: kind.face(), piece: kind.to_string(), games, rows })
        });
        let rules = position.rules().to_string();
        Ok(Self {
            heading: Heading { source, rules, generations, fen: position.fen(), line: movetext(line) },
            games: visits.reached.games(),
            results: visits.reached,
            network: network
                .map(|network| Consulted { generation: network.info().progress.generation, nodes }),
            rows: rows_of(&position),
            rolls: rolls.collect(),
            position,
        })
    }

    /// The moves among which a choice is made: one group, or one for each roll.
    pub(in crate::study) fn groups(&self) -> Vec<(Option<Kind>, &Rows)> {
        if self.rolls.is_empty() {
            return vec![(None, &self.rows)];
        }
        self.rolls.iter().map(|roll| (Kind::from_face(roll.roll), &roll.rows)).collect()
    }
}
