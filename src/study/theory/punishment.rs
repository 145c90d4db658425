//! What a refutation does to the side that made the mistake, in words.

use crate::game::{Kind, Move, Position};
use crate::study::prose::listed;

/// A refutation is shown for so many plies,
const SHORTEST: usize = 3;
/// or, if it wins nothing, for so many,
const WITHOUT_GAIN: usize = 6;
/// and captures later than this are taken for ordinary play.
const LONGEST: usize = 12;
/// Most valuable first.
const KINDS: [Kind; 5] = [Kind::Ratha, Kind::Ashva, Kind::Mantri, Kind::Gaja, Kind::Padati];

/// For each of the kinds, how many more the mover has lost than the opponent after the moves.
fn deficits(before: &Position, played: Move, replies: &[Move]) -> [i32; 5] {
    let end = replies.iter().fold(before.after(played), |position, &reply| position.after(reply));
    let lead = |position: &Position, kind| {
        position.count(before.mover(), kind) as i32 - position.count(!before.mover(), kind) as i32
    };
    KINDS.map(|kind| lead(before, kind) - lead(&end, kind))
}

/// The beginning of a refutation, up to where the material has settled.
pub(super) fn up_to_its_point<'a>(before: &Position, played: Move, line: &'a [Move]) -> &'a [Move] {
    let mut position = before.after(played);
    let is_capture = |&reply: &Move| {
        let is_capture = position.is_capture(reply);
        position = position.after(reply);
        is_capture
    };
    let captures = Vec::from_iter(line.iter().map(is_capture));
    if position.outcome().is_some() && line.len() <= LONGEST {
        return line;
    }
    // An exchange that has begun is shown to its end, also if a move comes between its captures.
    let is_settled = |&plies: &usize| !captures[plies..].iter().take(2).any(|&is_capture| is_capture);
    let has_lost = |&plies: &usize| deficits(before, played, &line[..plies]).iter().any(|&lost| lost > 0);
    let settled = |from: usize| (from.min(line.len())..=line.len()).filter(is_settled);
    let point = settled(SHORTEST).take_while(|&plies| plies <= LONGEST).find(has_lost);
    &line[..point.or(settled(WITHOUT_GAIN).next()).unwrap_or(line.len())]
}

/// As in `loses an Ashva for a Padati`.
pub(super) fn cost_in_words(before: &Position, played: Move, replies: &[Move]) -> String {
    let end = replies.iter().fold(before.after(played), |position, &reply| position.after(reply));
    let pieces = |sign: i32| {
        let counts = KINDS.into_iter().zip(deficits(before, played, replies));
        let names = counts.filter_map(|(kind, deficit)| match sign * deficit {
            ..=0 => None,
            1 if kind == Kind::Ashva => Some(format!("an {kind}")),
            1 => Some(format!("a {kind}")),
            count => Some(format!("{count} {kind}s")),
        });
        listed(&Vec::from_iter(names))
    };
    match (end.outcome().map(|end| end.winner), pieces(1), pieces(-1)) {
        (Some(Some(winner)), ..) if winner != before.mover() => "loses the game".into(),
        (Some(None), ..) => "allows a draw".into(),
        (_, lost, won) if lost.is_empty() && won.is_empty() => "loses ground, but no piece yet".into(),
        (_, lost, won) if lost.is_empty() => format!("loses ground, although it wins {won}"),
        (_, lost, won) if won.is_empty() => format!("loses {lost}"),
        (_, lost, won) => format!("loses {lost} for {won}"),
    }
}

#[cfg(test)]
mod tests {
    use super::{cost_in_words, up_to_its_point};
    use crate::game::{Game, Rules};

    #[test]
    fn a_refutation_ends_when_the_exchange_does_and_names_what_is_lost() {
        for (line, mistake_at, plies, cost) in [
            ("Nf3 d6 Ne5 dxe5 a3 a6 b3 b6", 2, 3, "loses an Ashva"),
            ("Nf3 f6 Nd4 e6 Nxe6 dxe6 a3 a6 b3", 4, 3, "loses an Ashva for a Padati"),
            ("e3 e6 e4 d6 e5 a6 a3 b6 b3 dxe5 c3 c6 h3", 4, 5, "loses a Padati"),
            ("e3 e6 a3 a6 b3 b6 c3 c6 d3 d6", 0, 6, "loses ground, but no piece yet"),
        ] {
            let mut game = Game::start(Rules::preset("shatranj").unwrap());
            game.play_text(line).unwrap();
            let (turn, later) = game.turns()[mistake_at..].split_first().unwrap();
            let replies = Vec::from_iter(later.iter().map(|turn| turn.played));
            let shown = up_to_its_point(&turn.before, turn.played, &replies);
            assert_eq!((shown.len(), &*cost_in_words(&turn.before, turn.played, shown)), (plies, cost));
        }
    }
}
