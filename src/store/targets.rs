//! The value targets of a game.

use crate::game::{Move, Position, Side};
use crate::network::Wdl;
use crate::store::{GameRecord, Searched};

/// A position to learn from. One whose move was random has only a value target.
pub(crate) struct Target<'a> {
    pub position: Position,
    pub search: Option<Searched<'a>>,
    /// For the side to move.
    pub wdl: Wdl,
    #[cfg_attr(not(feature = "torch"), allow(dead_code))]
    pub played: Move,
}

/// The positions from the game's first search on, each with TD(λ) of the later searches and the result.
pub(crate) fn targets(game: &GameRecord, lambda: f32) -> Vec<Target<'_>> {
    let plies = game.positions().zip(game.searches()).skip_while(|(_, search)| search.is_none());
    let placeholder = Wdl::from_value(0.0, 1.0);
    let mut targets: Vec<_> = plies
        .map(|((position, ply), search)| Target { position, search, wdl: placeholder, played: ply.played })
        .collect();
    trace(game, &mut targets, lambda);
    targets
}

/// Gives a game's targets the values of that λ.
pub(crate) fn trace(game: &GameRecord, targets: &mut [Target<'_>], lambda: f32) {
    // From the end of the game backwards, in White's terms.
    let (mut value, mut draw) =
        (game.outcome.value_for(Side::White), f32::from(game.outcome.winner.is_none()));
    for Target { position, search, wdl, .. } in targets.iter_mut().rev() {
        let sign = if position.mover() == Side::White { 1.0 } else { -1.0 };
        if let Some(searched) = search {
            value += (1.0 - lambda) * (sign * searched.value - value);
            draw += (1.0 - lambda) * (searched.draw - draw);
        }
        if position.rules().is_lone(position.mover()) {
            let (result, share) = mobility_target(position);
            (value, draw) = (value + share * (result - value), draw - share * draw);
        }
        *wdl = Wdl::from_value(sign * value, draw);
    }
}

/// With the lone Raja to move, a result for White and the part of it that the position counts as.
/// Games of Sarvatobhadra are long and end by luck, so their results alone give too weak a signal.
fn mobility_target(position: &Position) -> (f32, f32) {
    let moves = position.move_list();
    let mates = |&listed: &Move| {
        let next = position.after(listed);
        next.in_check() && next.move_list().is_empty()
    };
    // The army wins by leaving it no move, so few are a part of that.
    if moves.iter().any(mates) { (-1.0, 0.5) } else { (1.0, 2.0 / ((moves.len() + 1) as f32).powi(2)) }
}

#[cfg(test)]
mod tests {
    use super::targets;
    use crate::game::{Game, Rules};
    use crate::store::{Choice, GameRecord};

    fn record(rules: Rules, fen: &str, moves: &str, searches: &[Option<f32>]) -> GameRecord {
        let mut game = Game::from_fen(rules, Some(fen)).unwrap();
        game.play_text(moves).unwrap();
        let choices = searches.iter().map(|search| search.map_or(Choice::Random, |_| Choice::Own));
        let mut record = GameRecord::new(0, 0, &game, choices).unwrap();
        for &value in searches.iter().flatten() {
            record.targets.push(value, 0.0, [1.0].into_iter());
        }
        record
    }

    fn values(record: &GameRecord) -> Vec<f32> {
        targets(record, 0.75).iter().map(|target| target.wdl.value()).collect()
    }

    #[test]
    fn values_blend_later_searches_with_the_result_and_skip_the_random_start() {
        let (fen, searches) = ("k7/7p/1K6/8/8/8/8/6R1 b", [None, Some(0.0), None, Some(-1.0)]);
        let game = record(Rules::default(), fen, "h6 Rg2 h5 Rg8", &searches);
        assert_eq!(values(&game), [0.375, -0.5, 0.5]);
    }

    #[test]
    fn a_lone_raja_with_few_moves_counts_as_part_of_a_win() {
        let rules = Rules::choose("sarvatobhadra", &["quiet_moves=1"]).unwrap();
        let game = record(rules, "k7/8/8/8/8/1K6/2R5/1R6 w", "Rcc1 Ka7", &[Some(0.0), None]);
        let moves = game.positions().last().unwrap().0.legal_moves().len();
        let share = 2.0 / ((moves + 1) * (moves + 1)) as f32;
        assert!(share > 0.01 && (values(&game)[1] + share).abs() < 1e-6);
        assert!((values(&game)[0] - 0.75 * share).abs() < 1e-6);
    }

    #[test]
    fn a_mate_that_the_lone_raja_overlooks_counts_as_half_a_loss() {
        let rules = Rules::choose("sarvatobhadra", &["quiet_moves=1"]).unwrap();
        // From e3 it would mate, as a Ratha, an Ashva and a Raja at once.
        let game = record(rules, "8/8/8/8/8/k7/8/3K4 w", "Ke1 Ka8", &[Some(0.0), None]);
        assert_eq!(values(&game), [-0.375, 0.5]);
    }
}
