//! One joint maximum-likelihood rating of many players.
//!
//! White's expected score is logistic in its rating less Black's plus the first-move advantage,
//! and a draw is half a win. The intervals use the spread that each player's results really have,
//! pair by pair, so draws and paired openings narrow them as they do in a match.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

use super::graph::Graph;
use super::{Bound, ELO_PER_LOGIT, Meeting, Z95, logistic, normal_cdf};

/// Each two players that met, the lower number first, with that one's results.
pub(crate) type Meetings = BTreeMap<(usize, usize), Meeting>;

/// A weak prior, 0 ± 200 Elo, keeps the advantage finite where colours never change or always win.
const ADVANTAGE_PRECISION: f64 = (ELO_PER_LOGIT / 200.0) * (ELO_PER_LOGIT / 200.0);
/// Every player's spread starts from that of two games without draws.
const PRIOR_VARIANCE: f64 = 0.5;

/// The games in which one player had White against another.
struct Cell {
    players: [usize; 2],
    games: f64,
    white_points: f64,
    /// One side took every point, so the cell holds a share of an invented draw.
    padded: bool,
}

impl Cell {
    /// The parameters that the cell depends on, with their signs.
    fn terms(&self, advantage: usize) -> [(usize, f64); 3] {
        [(self.players[0], 1.0), (self.players[1], -1.0), (advantage, 1.0)]
    }
}

/// Ratings, with each group's anchor or mean at 0.
pub(crate) struct Fit {
    /// For each player, the first player of its group: those linked to it by games.
    pub groups: Vec<usize>,
    pub bounds: Vec<Option<Bound>>,
    /// The players' and then the advantage's, in logits.
    logits: DVector<f64>,
    covariance: DMatrix<f64>,
}

impl Fit {
    pub fn new(players: usize, meetings: &Meetings, anchor: Option<usize>) -> Result<Self> {
        let groups =
            Graph::new(players, meetings.keys().flat_map(|&(one, other)| [(one, other), (other, one)]));
        let groups = groups.components();
        let took_points = meetings.iter().flat_map(|(&(one, other), meeting)| {
            let score = meeting.total().score();
            [(score > 0.0).then_some((one, other)), (score < 1.0).then_some((other, one))]
        });
        let took_points = Graph::new(players, took_points.flatten());
        let tiers = took_points.components();
        let cells = cells(meetings, &tiers);
        let (logits, curvature) = maximise(&cells, &groups)?;
        let inverse = curvature.inverse();
        let covariance = &inverse * score_variance(&cells, meetings, &logits) * &inverse;
        let bounds = bounds(&took_points, &groups, &tiers, anchor);
        let mut fit = Self { groups, bounds, logits, covariance };
        if let Some(anchor) = anchor {
            fit.shift_to(anchor);
        }
        Ok(fit)
    }

    /// A player's Elo and its 95% margin.
    pub fn rating(&self, player: usize) -> (f64, f64) {
        let deviation = self.covariance[(player, player)].max(0.0).sqrt();
        (ELO_PER_LOGIT * self.logits[player], ELO_PER_LOGIT * Z95 * deviation)
    }

    /// The first-move advantage in Elo and its 95% margin.
    pub fn advantage(&self) -> (f64, f64) {
        self.rating(self.groups.len())
    }

    /// The likelihood that one player is stronger than another of its group.
    pub fn superiority(&self, one: usize, other: usize) -> f64 {
        let at = |row, column| self.covariance[(row, column)];
        let variance = at(one, one) + at(other, other) - 2.0 * at(one, other);
        normal_cdf((self.logits[one] - self.logits[other]) / variance.max(f64::MIN_POSITIVE).sqrt())
    }

    fn shift_to(&mut self, anchor: usize) {
        let members = || (0..self.groups.len()).filter(|&player| self.groups[player] == self.groups[anchor]);
        let (logit, row) = (self.logits[anchor], self.covariance.row(anchor).into_owned());
        for player in members() {
            self.logits[player] -= logit;
            self.covariance.set_row(player, &(self.covariance.row(player) - &row));
        }
        let column = self.covariance.column(anchor).into_owned();
        for player in members() {
            self.covariance.set_column(player, &(self.covariance.column(player) - &column));
        }
    }
}

/// The likelihood has no maximum where one tier of players took every point from another, so one
/// draw is shared among the games between two such tiers. Other games are taken as they are.
fn cells(meetings: &Meetings, tiers: &[usize]) -> Vec<Cell> {
    let tier_pair = |one: usize, other: usize| (tiers[one].min(tiers[other]), tiers[one].max(tiers[other]));
    let mut games_between = BTreeMap::<_, f64>::new();
    for (&(one, other), meeting) in meetings {
        *games_between.entry(tier_pair(one, other)).or_default() += f64::from(meeting.total().games());
    }
    let mut cells = Vec::new();
    for (&(one, other), meeting) in meetings {
        let padded = tiers[one] != tiers[other];
        for (players, tally) in
            [([one, other], meeting.by_side[0]), ([other, one], meeting.by_side[1].flipped())]
        {
            let games = f64::from(tally.games());
            let draws = if padded { games / games_between[&tier_pair(one, other)] } else { 0.0 };
            cells.push(Cell {
                players,
                games: games + draws,
                white_points: tally.points() + draws / 2.0,
                padded,
            });
        }
    }
    cells
}

fn white_logit(logits: &DVector<f64>, [white, black]: [usize; 2]) -> f64 {
    logits[white] - logits[black] + logits[logits.len() - 1]
}

fn log_likelihood(cells: &[Cell], logits: &DVector<f64>) -> f64 {
    let of_cell = |cell: &Cell| {
        let logit = white_logit(logits, cell.players);
        cell.white_points * logit - cell.games * (logit.max(0.0) + (-logit.abs()).exp().ln_1p())
    };
    cells.iter().map(of_cell).sum::<f64>() - ADVANTAGE_PRECISION * logits[logits.len() - 1].powi(2) / 2.0
}

fn add_outer_product(matrix: &mut DMatrix<f64>, terms: [(usize, f64); 3], weight: f64) {
    for (row, left) in terms {
        for (column, right) in terms {
            matrix[(row, column)] += weight * left * right;
        }
    }
}

/// Newton's method. Returns the maximum and the curvature there.
fn maximise(cells: &[Cell], groups: &[usize]) -> Result<(DVector<f64>, Cholesky<f64, Dyn>)> {
    let advantage = groups.len();
    let mut logits = DVector::zeros(advantage + 1);
    for steps_left in (0..200).rev() {
        // Only differences are defined; these ones hold each group's mean at 0.
        let mut curvature = DMatrix::from_fn(advantage + 1, advantage + 1, |row, column| {
            f64::from(u8::from(groups.get(row) == groups.get(column)))
        });
        curvature[(advantage, advantage)] = ADVANTAGE_PRECISION;
        let mut slope = DVector::zeros(advantage + 1);
        slope[advantage] = -ADVANTAGE_PRECISION * logits[advantage];
        for cell in cells {
            let (expected, terms) = (logistic(white_logit(&logits, cell.players)), cell.terms(advantage));
            terms.iter().for_each(|&(place, sign)| {
                slope[place] += sign * (cell.white_points - cell.games * expected)
            });
            add_outer_product(&mut curvature, terms, cell.games * expected * (1.0 - expected));
        }
        let curvature = curvature.cholesky().context("the results are too lopsided to rate")?;
        let mut step = curvature.solve(&slope);
        let before = log_likelihood(cells, &logits);
        while step.amax() > 1e-6 && log_likelihood(cells, &(&logits + &step)) < before {
            step /= 2.0;
        }
        logits += &step;
        if step.amax() <= 1e-6 || steps_left == 0 {
            return Ok((logits, curvature));
        }
    }
    unreachable!("the last step returns")
}

/// The variance of the likelihood's slope: the model's, scaled by the spread that was observed.
fn score_variance(cells: &[Cell], meetings: &Meetings, logits: &DVector<f64>) -> DMatrix<f64> {
    let advantage = logits.len() - 1;
    let scales = spreads(meetings, logits);
    let mut variance = DMatrix::zeros(advantage + 1, advantage + 1);
    variance[(advantage, advantage)] = ADVANTAGE_PRECISION;
    for cell in cells {
        let [white, black] = cell.players;
        let scale = if cell.padded { 1.0 } else { (scales[white] * scales[black]).sqrt() };
        let terms = [(white, scale), (black, -scale), (advantage, scales[advantage])];
        let expected = logistic(white_logit(logits, cell.players));
        add_outer_product(&mut variance, terms, cell.games * expected * (1.0 - expected));
    }
    variance
}

/// For each parameter, the deviation of its results as a share of what independent games without
/// draws would have. A pair of games counts as one result.
fn spreads(meetings: &Meetings, logits: &DVector<f64>) -> Vec<f64> {
    let advantage = logits.len() - 1;
    let mut sums = vec![[PRIOR_VARIANCE; 2]; advantage + 1];
    for (&(one, other), meeting) in meetings {
        let expected = [white_logit(logits, [one, other]), -white_logit(logits, [other, one])].map(logistic);
        let surprise = |side: usize, half_points: usize| half_points as f64 / 2.0 - expected[side];
        let (mut squares, mut modelled) = (0.0, 0.0);
        for (side, tally) in meeting.by_side.into_iter().enumerate() {
            modelled += f64::from(tally.games()) * expected[side] * (1.0 - expected[side]);
            let counts = tally.by_half_points().into_iter().enumerate();
            squares +=
                counts.map(|(points, count)| f64::from(count) * surprise(side, points).powi(2)).sum::<f64>();
        }
        // A lopsided opening cancels out of the players' difference, and adds up in White's score.
        let within_pairs: f64 = meeting
            .pair_counts()
            .map(|([white, black], count)| 2.0 * f64::from(count) * surprise(0, white) * surprise(1, black))
            .sum();
        for (place, sign) in [(one, 1.0), (other, 1.0), (advantage, -1.0)] {
            sums[place][0] += squares + sign * within_pairs;
            sums[place][1] += modelled;
        }
    }
    sums.into_iter().map(|[observed, modelled]| (observed / modelled).sqrt()).collect()
}

/// Marks the players that a perfect score parts from the anchor, or from their group's largest tier.
fn bounds(
    took_points: &Graph,
    groups: &[usize],
    tiers: &[usize],
    anchor: Option<usize>,
) -> Vec<Option<Bound>> {
    let mut sizes = vec![0; tiers.len()];
    tiers.iter().for_each(|&tier| sizes[tier] += 1);
    let mut bounds = vec![None; groups.len()];
    for group in (0..groups.len()).filter(|&player| groups[player] == player) {
        let members = || (group..groups.len()).filter(|&player| groups[player] == group);
        let centre = members().max_by_key(|&player| (Some(player) == anchor, sizes[tiers[player]]));
        let reach = took_points.reach(centre.unwrap_or(group));
        for player in members() {
            bounds[player] = match reach[player] {
                [true, true] => None,
                [true, false] => Some(Bound::Upper),
                [false, true] => Some(Bound::Lower),
                [false, false] => Some(Bound::Open),
            };
        }
    }
    bounds
}
