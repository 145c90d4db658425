//! Formations (ta'biyat): one side's array after twelve moves, in whatever order it was built.
//!
//! Exact arrays seldom repeat, so a formation is an array with all those near it. The array with the
//! most neighbours is taken first, then the one with the most among those that are left, and so on.

use serde::Serialize;

use super::as_name;
use crate::game::{Bitboard, Kind, Position, Side, Square};
use crate::store::Choice;
use crate::study::stats::{Estimate, Tally, spread};
use crate::study::survey::{OPENING_PLIES, Summary};

const MAX_FORMATIONS: usize = 4;
/// Centres are sought among this many games; all games are then counted.
const MAX_CANDIDATES: usize = 2000;
/// The radius grows until the first formation holds one game in this many.
const COMMON_ENOUGH: usize = 12;
const RADII: std::ops::RangeInclusive<usize> = 1..=6;

/// One side's pieces, by kind.
#[derive(Clone, Copy)]
struct Array([Bitboard; 6]);

impl Array {
    fn of(position: &Position, side: Side) -> Self {
        Self(Kind::ALL.map(|kind| position.pieces(side, kind)))
    }

    /// How many pieces must be moved, added or removed to turn one array into the other.
    fn distance(&self, other: &Self) -> usize {
        let only_in =
            |one: &Self, other: &Self| one.0.iter().zip(other.0).map(|(&own, its)| (own & !its).size()).sum();
        usize::max(only_in(self, other), only_in(other, self))
    }
}

#[derive(Serialize)]
pub(in crate::study) struct Placed {
    #[serde(serialize_with = "as_name")]
    pub piece: Kind,
    #[serde(serialize_with = "as_name")]
    pub square: Square,
    /// The part of the formation's games that have it there.
    pub agreement: f64,
}

#[derive(Serialize)]
pub(in crate::study) struct Formation {
    /// The pieces that have left home, as in `Nc3 Be3 d3`.
    pub name: String,
    pub pieces: Vec<Placed>,
    pub games: u64,
    pub share: Option<Estimate>,
    #[serde(flatten)]
    pub results: Tally,
    /// For the side that built it.
    pub score: Option<Estimate>,
    /// The part of that side's twelve moves that the search chose; noise or chance picked the rest.
    pub own_moves: f64,
}

#[derive(Serialize)]
pub(in crate::study) struct Formations {
    #[serde(serialize_with = "as_name")]
    pub side: Side,
    pub games: usize,
    /// How many pieces a game may have elsewhere and still belong to a formation.
    pub radius: usize,
    pub commonest: Vec<Formation>,
}

impl Formations {
    /// `None` for a lone Raja, and if no game lasted twelve moves.
    pub fn of(games: &[&Summary], start: &Position, side: Side) -> Option<Self> {
        let array = |game: &Summary| Some(Array::of(&game.position_at(start, OPENING_PLIES)?, side));
        let mut left: Vec<(Array, &Summary)> =
            games.iter().filter_map(|&game| Some((array(game)?, game))).collect();
        let total = left.len();
        if total == 0 || start.rules().is_lone(side) {
            return None;
        }
        let mut candidates: Vec<Array> = spread(&left, MAX_CANDIDATES).map(|(array, _)| *array).collect();
        let suffices = |&radius: &usize| densest(&candidates, radius).1 * COMMON_ENOUGH >= candidates.len();
        let radius = RADII.clone().find(suffices).unwrap_or(*RADII.end());
        let mut commonest = Vec::new();
        while commonest.len() < MAX_FORMATIONS && !candidates.is_empty() {
            let centre = candidates[densest(&candidates, radius).0];
            candidates.retain(|array| array.distance(&centre) > radius);
            let members: Vec<_> =
                left.extract_if(.., |(array, _)| array.distance(&centre) <= radius).collect();
            commonest.push(describe(&centre, &members, total, (start, side)));
        }
        commonest.sort_by_key(|formation| std::cmp::Reverse(formation.games));
        Some(Self { side, games: total, radius, commonest })
    }
}

/// The place of the array with the most neighbours, and their number. Of equals, the most central.
fn densest(arrays: &[Array], radius: usize) -> (usize, usize) {
    let crowds = arrays.iter().enumerate().map(|(place, centre)| {
        let near = arrays.iter().map(|array| array.distance(centre)).filter(|&distance| distance <= radius);
        (near.fold((0, 0), |(count, closeness), distance| (count + 1, closeness + radius - distance)), place)
    });
    crowds.max().map_or((0, 0), |((count, _), place)| (place, count))
}

fn describe(
    centre: &Array,
    members: &[(Array, &Summary)],
    total: usize,
    (start, side): (&Position, Side),
) -> Formation {
    let games = members.len() as f64;
    let placed = Kind::ALL.into_iter().rev().flat_map(|piece| {
        centre.0[piece.index()].map(move |square| {
            let agreeing = members.iter().filter(|(array, _)| array.0[piece.index()].has(square));
            Placed { piece, square, agreement: agreeing.count() as f64 / games }
        })
    });
    let pieces: Vec<Placed> = placed.collect();
    let moved = pieces.iter().filter(|placed| !start.pieces(side, placed.piece).has(placed.square));
    let names: Vec<String> =
        moved.map(|placed| format!("{}{}", placed.piece.letter(), placed.square).replace('P', "")).collect();
    let results: Tally = members.iter().map(|(_, game)| Tally::of(game.outcome.winner)).sum();
    let as_white = match side {
        Side::White => results,
        Side::Black => Tally { white_wins: results.black_wins, black_wins: results.white_wins, ..results },
    };
    let moves = members.iter().flat_map(|(_, game)| game.opening.iter().skip(side.index()).step_by(2));
    Formation {
        name: if names.is_empty() { "all at home".into() } else { names.join(" ") },
        pieces,
        games: results.games(),
        share: Estimate::share(results.games(), total as u64),
        results,
        score: as_white.white_score(),
        own_moves: moves.filter(|ply| ply.choice == Choice::Own).count() as f64
            / games
            / (OPENING_PLIES / 2) as f64,
    }
}
