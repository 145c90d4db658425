//! Both searches over made-up evaluators, on trees whose answer is known.

use std::sync::atomic::AtomicBool;

use anyhow::{Result, bail};

use super::alphabeta::AlphaBeta;
use super::mcts::SearchControl;
use super::tunables::Params;
use super::{Analysis, EngineOptions, Limits, Mcts, Proof, Request};
use crate::game::{Game, Kind, Move, Position, Rules, Side, Square, Threats};
use crate::network::{DirectEvaluator, Evaluation, Evaluator, Query, Wdl};

/// A value for White, and a weight for each move.
#[derive(Clone, Copy)]
pub(crate) struct MadeUp {
    pub value: fn(&Position) -> f32,
    pub weight: fn(&Position, Move) -> f32,
}

impl MadeUp {
    pub const LEVEL: Self = Self { value: |_| 0.0, weight: |_, _| 1.0 };
}

impl DirectEvaluator for MadeUp {
    fn value(&mut self, position: &Position, _: &Threats) -> Wdl {
        let for_white = Wdl::from_value((self.value)(position), 0.0);
        if position.mover() == Side::White { for_white } else { for_white.flipped() }
    }

    fn policy(&mut self, position: &Position, _: &Threats, moves: &[Move], priors: &mut [f32]) {
        let total: f32 = moves.iter().map(|&listed| (self.weight)(position, listed)).sum();
        priors
            .iter_mut()
            .zip(moves)
            .for_each(|(prior, &listed)| *prior = (self.weight)(position, listed) / total);
    }
}

impl Evaluator for MadeUp {
    fn evaluate(&mut self, queries: &[Query<'_>]) -> Result<Vec<Evaluation>> {
        let evaluate = |&(position, moves): &Query<'_>| {
            let (threats, mut priors) = (Threats::of(position), vec![0.0; moves.len()]);
            self.policy(position, &threats, moves, &mut priors);
            Evaluation::new(DirectEvaluator::value(self, position, &threats), priors)
        };
        Ok(queries.iter().map(evaluate).collect())
    }
}

/// The results of direct MCTS, batched MCTS and alpha-beta.
fn each_search(mut evaluator: MadeUp, game: &Game, nodes: u64) -> [Analysis; 3] {
    let (limits, stop, mut report) = (Limits::nodes(nodes), AtomicBool::new(false), |_: &Analysis| {});
    let control = SearchControl::new(Request::new(&limits, &stop), &Params::DEFAULT, &mut report);
    let options = EngineOptions { hash_mb: 1, ..EngineOptions::default() };
    let mut alphabeta =
        AlphaBeta::new([evaluator].into_iter(), *game.rules(), &options, Params::DEFAULT).unwrap();
    [
        Mcts::new(16).search_direct(&mut [evaluator], None, game, control),
        Mcts::new(16).search(&mut evaluator, game, &limits, &stop, &mut report).unwrap(),
        alphabeta.run(game, Request::new(&limits, &stop), &mut report),
    ]
}

fn game(preset: &str, changes: &[&str], fen: &str, moves: &str) -> Game {
    let mut game = Game::from_fen(Rules::choose(preset, changes).unwrap(), Some(fen)).unwrap();
    game.play_text(moves).unwrap();
    game
}

fn best_move(analysis: &Analysis) -> String {
    analysis.best_move().unwrap().to_string()
}

#[test]
fn a_gain_three_plies_away_is_found_at_its_value() {
    // Black can only shuffle, and White's Padati is worth something from a6 on.
    let value = |position: &Position| {
        let far =
            position.pieces(Side::White, Kind::Padati).any(|square| square.file() == 0 && square.rank() >= 5);
        if far || position.count(Side::White, Kind::Mantri) > 0 { 0.5 } else { 0.0 }
    };
    let [direct, batched, alphabeta] = each_search(
        MadeUp { value, ..MadeUp::LEVEL },
        &game("chaturanga", &[], "7k/8/8/7p/P6P/8/8/7K w", ""),
        3000,
    );
    assert_eq!([best_move(&direct), best_move(&batched)], ["a4a5"; 2]);
    for found in [direct, batched, alphabeta] {
        assert!((found.wdl.value() - 0.5).abs() < 0.06, "{found:?}");
    }
}

#[test]
fn a_bait_with_a_high_prior_is_refused() {
    // Rxa5 wins a Padati, and loses the Ratha to bxa5.
    let value = |position: &Position| {
        let lead = |kind| position.count(Side::White, kind) as f32 - position.count(Side::Black, kind) as f32;
        (0.1 * lead(Kind::Padati) + 0.6 * lead(Kind::Ratha)).tanh()
    };
    let weight = |_: &Position, listed: Move| if listed.to_string() == "a1a5" { 100.0 } else { 1.0 };
    for found in each_search(
        MadeUp { value, weight },
        &game("chaturanga", &[], "6k1/2p5/1p6/p7/8/8/7P/R5K1 w", ""),
        3000,
    ) {
        assert_ne!(best_move(&found), "a1a5");
    }
}

#[test]
fn a_move_that_ends_the_game_is_seen_whatever_its_prior() {
    let weight = |position: &Position, listed: Move| {
        let is_repetition = listed.to() == Square::parse("h8").unwrap();
        if is_repetition || position.after(listed).outcome().is_some() { 1e-9 } else { 1.0 }
    };
    let evaluator = MadeUp { value: |_| 0.8, weight };
    for (rules, fen, best, plies) in [
        (&[][..], "8/8/3kn3/8/8/3K4/8/R7 w", "a1a6", 3),
        (&[], "k7/7p/1K6/8/8/8/8/6R1 w", "g1g8", 1),
        (&["bare_king=off"], "k7/2K5/8/1P6/8/8/8/8 w", "b5b6", 1),
        (&["goal=capture"], "k7/7p/8/8/8/8/8/R3K3 w", "a1a8", 1),
    ] {
        for found in each_search(evaluator, &game("chaturanga", rules, fen, ""), 3000) {
            assert_eq!((best_move(&found).as_str(), found.proof), (best, Some(Proof::Win(plies))), "{fen}");
        }
    }
    // Black is lost, but for the third repetition.
    let repeated = game("chaturanga", &[], "7k/p7/8/8/8/8/R7/K7 w", "Rb2 Kg8 Ra2 Kh8 Rb2 Kg8 Ra2");
    for found in each_search(evaluator, &repeated, 200) {
        assert_eq!((best_move(&found).as_str(), found.wdl.draw), ("g8h8", 1.0));
    }
}

#[test]
fn a_position_seen_once_before_the_root_is_no_draw() {
    let game = game("shatranj", &[], "7k/5K2/6R1/8/8/p7/P7/8 b - - 0 1", "h8h7 g6f6 h7h8 f6g6 h8h7 g6f6");
    for found in each_search(MadeUp::LEVEL, &game, 1000) {
        assert_eq!(found.proof, Some(Proof::Loss(2)));
    }
}

#[test]
fn a_draw_by_rule_is_a_draw_in_the_chances() {
    for game in [
        game("shatranj", &["repetitions=2"], "7k/5K2/6R1/8/8/p7/P7/8 b - - 0 1", "h8h7 g6f6 h7h8 f6g6"),
        game("shatranj", &[], "4k3/8/8/p7/P7/8/8/R3K3 w - - 138 1", ""),
    ] {
        for found in each_search(MadeUp::LEVEL, &game, 5000) {
            assert_eq!(found.wdl.draw, 1.0, "{found:?}");
        }
    }
}

#[test]
fn a_line_that_was_never_searched_has_no_visits() {
    let weight = |_: &Position, listed: Move| if listed.to_string() == "e2e3" { 1e6 } else { 1.0 };
    let [direct, ..] = each_search(MadeUp { value: |_| 0.0, weight }, &Game::start(Rules::default()), 50);
    assert_eq!(
        direct.lines.iter().map(|line| line.visits).filter(|&visits| visits > 0).collect::<Vec<_>>(),
        [50]
    );
}

#[test]
fn an_evaluators_failure_or_nonsense_ends_the_search_with_its_cause() {
    struct Broken(fn(usize) -> Result<Vec<Evaluation>>);
    impl Evaluator for Broken {
        fn evaluate(&mut self, queries: &[Query<'_>]) -> Result<Vec<Evaluation>> {
            self.0(queries[0].1.len())
        }
    }
    const DRAW: Wdl = Wdl { win: 0.0, draw: 1.0, loss: 0.0 };
    for (mut evaluator, cause) in [
        (Broken(|_| bail!("the device is gone")), "the device is gone"),
        (Broken(|_| Ok(Vec::new())), "0 evaluations for 1 positions"),
        (Broken(|_| Ok(vec![Evaluation::new(DRAW, vec![1.0])])), "1 priors for the 16 moves"),
        (Broken(|moves| Ok(vec![Evaluation::new(DRAW, vec![f32::NAN; moves])])), "priors for rnb"),
        (
            Broken(|moves| Ok(vec![Evaluation::new(Wdl { win: 3.0, ..DRAW }, vec![0.0625; moves])])),
            "chances for",
        ),
    ] {
        let (game, stop) = (Game::start(Rules::default()), AtomicBool::new(false));
        let error =
            Mcts::new(1).search(&mut evaluator, &game, &Limits::nodes(10), &stop, &mut |_| {}).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
