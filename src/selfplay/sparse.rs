//! Self-play with a sparse network: each thread plays one game at a time, start to end.

use std::sync::Arc;

use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

use super::game::GameInPlay;
use super::{GameSpec, PlayedGames};
use crate::game::Position;
use crate::network::sparse::{Nnue, SparseWeights};
use crate::network::{Cached, DirectEvaluator};
use crate::search::mcts::playout::Playout;
use crate::store::GameRecord;

/// Plays `count` games from number `first`. Those under way when `halted` turns true are dropped.
pub(super) fn play(
    weights: &Arc<SparseWeights>,
    (spec, starts): (&GameSpec, &[Position]),
    first: u64,
    count: u64,
    halted: &(dyn Fn() -> bool + Sync),
) -> PlayedGames {
    let play_one = |index: usize| {
        let game = GameInPlay::new(spec, starts, first + index as u64);
        play_game(game, &mut Cached::new(Nnue::new(weights)), halted)
    };
    let (games, playouts): (Vec<_>, Vec<u64>) =
        (0..count as usize).into_par_iter().with_max_len(1).map(play_one).unzip();
    PlayedGames {
        games: games.into_iter().flatten().collect(),
        playouts: playouts.iter().sum(),
        batched_leaves: 0,
    }
}

/// The game, unless it was halted, and the playouts that it took.
fn play_game(
    mut game: GameInPlay,
    evaluator: &mut impl DirectEvaluator,
    halted: &dyn Fn() -> bool,
) -> (Option<GameRecord>, u64) {
    let (mut playout, puct, mut playouts) = (Playout::new(&game.tree), game.puct(), 0);
    while !halted() && game.reach_next_search() {
        game.tree.prepare_root(&mut playout, evaluator);
        if !game.keeps_start() {
            continue;
        }
        let mut root = game.begin_search();
        while let Some(child) = root.next(&mut game.tree) {
            game.tree.play_out(&mut playout, Some(child), evaluator, &puct);
            playouts += 1;
        }
        game.finish_search(root);
    }
    (game.finish(), playouts)
}

#[cfg(test)]
mod tests {
    use super::{GameSpec, play};
    use crate::game::Rules;
    use crate::network::Network;
    use crate::selfplay::SelfPlaySettings;
    use crate::store::Choice;

    #[test]
    fn a_long_start_ends_in_a_nearly_level_position_from_which_every_move_is_searched() {
        let rules = Rules::preset("shatranj").unwrap();
        let network = Network::shipped(&rules).unwrap();
        let settings =
            SelfPlaySettings { random_start_share: 1.0, long_start_share: 1.0, ..Default::default() };
        let spec = GameSpec { rules, settings, simulations: 4, generation: 0, seed: 1 };
        let games = play(network.sparse_weights().unwrap(), (&spec, &[]), 0, 40, &|| false).games;
        assert_eq!(games.len(), 40);
        for game in games {
            let random = game.plies.iter().take_while(|ply| ply.choice == Choice::Random).count();
            let (start, _) = game.positions().nth(random).unwrap();
            assert!(random >= 24 && network.predict(&start).unwrap().wdl.value().abs() <= 0.4, "{start:?}");
            assert_eq!(game.searches().flatten().count(), game.plies.len() - random);
            assert!(game.replay().is_ok());
        }
    }
}
