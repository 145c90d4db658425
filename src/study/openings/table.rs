//! Counting what was played in one position.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::movetext;
use crate::game::{Game, Kind, Move, Position};
use crate::network::Network;
use crate::stats::Interval;
use crate::store::GameRecord;
use crate::study::archive::{Archive, Generations};
use crate::study::counts::ResultCounts;
use crate::study::counts::ResultsByChoice;
use crate::study::searcher::{MoveEvaluation, RolledMove, Searcher, after_rolls, is_residual};

/// The games that reached a position. Each counts once, with the move of its first visit.
#[derive(Default)]
pub(super) struct PositionCounts {
    reached: ResultCounts,
    moves: BTreeMap<RolledMove, ResultsByChoice>,
}

impl PositionCounts {
    pub fn of(records: &[GameRecord], wanted: &Position) -> Self {
        let is_wanted = |position: &Position| {
            position.hash() == wanted.hash() && wanted.roll().is_none_or(|kind| position.roll() == Some(kind))
        };
        let mut counted_games = Self::default();
        for record in records {
            let result = ResultCounts::of(record.outcome.winner);
            let mut position = record.start;
            let mut plies = record.plies.iter();
            // Pieces never come back, so most games can be left early.
            while position.occupied().size() >= wanted.occupied().size() {
                let ply = plies.next();
                position.set_roll(ply.map_or(record.last_roll, |ply| ply.roll));
                if is_wanted(&position) {
                    counted_games.reached += result;
                    ply.inspect(|ply| {
                        counted_games.moves.entry((ply.roll, ply.played)).or_default().add(ply.choice, result)
                    });
                    break;
                }
                let Some(ply) = ply else { break };
                position.play_unchecked(ply.played);
            }
        }
        counted_games
    }

    fn merge(&mut self, other: Self) {
        self.reached += other.reached;
        other
            .moves
            .into_iter()
            .for_each(|(rolled_move, counts)| self.moves.entry(rolled_move).or_default().merge(counts));
    }
}

#[derive(Clone, Serialize)]
pub(in crate::study) struct MoveStats {
    pub games: u64,
    #[serde(flatten)]
    pub results: ResultCounts,
    pub share: Option<Interval>,
    pub white_win_rate: Option<Interval>,
    pub draw_rate: Option<Interval>,
    pub black_win_rate: Option<Interval>,
}

impl MoveStats {
    fn new(results: ResultCounts, among: ResultCounts) -> Self {
        let [white_win_rate, draw_rate, black_win_rate] = results.rates();
        let share = Interval::share(results.games(), among.games());
        Self { games: results.games(), results, share, white_win_rate, draw_rate, black_win_rate }
    }

    pub fn intervals(&self) -> [Option<Interval>; 4] {
        [self.share, self.white_win_rate, self.draw_rate, self.black_win_rate]
    }
}

#[derive(Clone, Serialize)]
pub(in crate::study) struct Row {
    pub uci: String,
    pub san: String,
    #[serde(flatten)]
    pub all: MoveStats,
    pub own: MoveStats,
    pub noise_games: u64,
    pub random_games: u64,
    #[serde(flatten)]
    pub evaluation: Option<MoveEvaluation>,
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
        counted: impl Iterator<Item = (Move, ResultsByChoice)>,
        evaluations: &[(RolledMove, MoveEvaluation)],
    ) -> Self {
        let mut by_move: BTreeMap<Move, ResultsByChoice> =
            position.legal_moves().into_iter().map(|legal| (legal, ResultsByChoice::default())).collect();
        let mut total = ResultsByChoice::default();
        for (played, counts) in counted {
            by_move.entry(played).or_default().merge(counts);
            total.merge(counts);
        }
        let rows = by_move.into_iter().map(|(played, counts)| Row {
            uci: played.to_string(),
            san: position.san(played),
            all: MoveStats::new(counts.all(), total.all()),
            own: MoveStats::new(counts.own, total.own),
            noise_games: counts.noise.games(),
            random_games: counts.random.games(),
            evaluation: evaluations
                .iter()
                .find(|(rolled_move, _)| *rolled_move == (position.roll(), played))
                .map(|found| found.1),
        });
        let mut rows: Vec<Row> = rows.collect();
        // Bits order as their floats do, among those that are not negative.
        let search_share = |row: &Row| row.evaluation.map(|evaluation| evaluation.search_share.to_bits());
        rows.sort_by_key(|row| Reverse((row.own.games, row.all.games, search_share(row))));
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
pub(super) struct SearchUsed {
    pub generation: u32,
    pub nodes: u64,
}

/// Each move's games and results in one position, beside a network's evaluation of it.
/// It prints as a table and serialises as the JSON of `chaturanga openings`.
#[derive(Serialize)]
pub struct OpeningTable {
    #[serde(flatten)]
    pub(super) heading: Heading,
    pub(super) games: u64,
    #[serde(flatten)]
    results: ResultCounts,
    pub(super) network: Option<SearchUsed>,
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
        let mut counted_games = PositionCounts::default();
        let generations = archive.scan(
            |_, records| PositionCounts::of(records, line.position()),
            |more| counted_games.merge(more),
        )?;
        Self::new((archive.run.name(), generations), line, &counted_games, network, nodes)
    }

    pub(super) fn new(
        (source, generations): (String, Generations),
        line: &Game,
        counted_games: &PositionCounts,
        network: Option<&Network>,
        nodes: Option<u64>,
    ) -> Result<Self> {
        let position = *line.position();
        let nodes = nodes.unwrap_or(if network.is_some_and(is_residual) { 200 } else { 10_000 });
        let evaluations =
            network.map(|network| Searcher::new(network).evaluate_moves(&position, nodes)).transpose()?;
        let evaluations = evaluations.unwrap_or_default();
        let rows_of = |asked: &Position| {
            let with_that_roll = counted_games
                .moves
                .iter()
                .filter(|(rolled_move, _)| asked.awaits_roll() || rolled_move.0 == asked.roll());
            Rows::new(
                asked,
                with_that_roll.map(|(rolled_move, &counts)| (rolled_move.1, counts)),
                &evaluations,
            )
        };
        let rolls = after_rolls(&position).into_iter().filter_map(|rolled| {
            let (kind, rows) = (rolled.roll()?, rows_of(&rolled));
            let games = rows.iter().map(|row| row.all.games).sum();
            Some(Roll { roll: kind.face(), piece: kind.to_string(), games, rows })
        });
        let rules = position.rules().to_string();
        Ok(Self {
            heading: Heading { source, rules, generations, fen: position.fen(), line: movetext(line) },
            games: counted_games.reached.games(),
            results: counted_games.reached,
            network: network
                .map(|network| SearchUsed { generation: network.info().progress.generation, nodes }),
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
