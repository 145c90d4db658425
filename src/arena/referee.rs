//! One game between two players: dice, clocks, forfeits and its PGN.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::players::{ForfeitReason, MoveReply, MoveRequest, Player, PlayerError};
use super::{Adjudication, Limit};
use crate::game::{Game, Pgn, Reason, Rules, Side};
use crate::search::Clock;
use crate::support::random::{self, Random};
use crate::tables::{ExactResult, Tables};

/// Under a time for each move, a player has twice that time and this much more.
const MOVETIME_GRACE: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default)]
pub(crate) struct Referee {
    pub adjudication: Adjudication,
    /// A game ends as soon as they have its result.
    pub tables: Option<Tables>,
    /// How far a clock may run below zero.
    pub time_margin: Duration,
}

/// A player with its limit, clock and random stream for one game.
pub(crate) struct ClockedPlayer<'a> {
    player: &'a mut dyn Player,
    limit: Limit,
    clock: Option<Clock>,
    random: Random,
}

/// A game that has its result.
pub(crate) struct FinishedGame {
    game: Game,
    replies: Vec<MoveReply>,
    times: Vec<Duration>,
    limits: [Limit; 2],
    winner: Option<Side>,
    ending: Ending,
}

enum Ending {
    Rules(Reason),
    Adjudicated(&'static str),
    Resignation,
    Forfeit(ForfeitReason, String),
}

impl<'a> ClockedPlayer<'a> {
    pub fn new(player: &'a mut dyn Player, limit: Limit, random: Random) -> Self {
        let clock = match limit {
            Limit::Clock(control) => Some(control.clock(control.base, 0)),
            _ => None,
        };
        Self { player, limit, clock, random }
    }

    pub fn new_game(&mut self, rules: &Rules, stop: &AtomicBool) -> Result<(), PlayerError> {
        self.player.new_game(self.random.clone(), stop)?;
        match self.limit {
            // A few nodes touch only a few pages, and no clock runs while they do.
            Limit::Nodes(_) => Ok(()),
            Limit::Movetime(_) | Limit::Clock(_) => self.player.allocate(rules),
        }
    }

    fn update_clock(&mut self, spent: Duration) {
        if let (Some(clock), Limit::Clock(control)) = (&mut self.clock, self.limit) {
            *clock = control.after_move(*clock, spent);
        }
    }
}

impl Referee {
    /// What decides its adjudications. Stored tournaments compare it, so its form is fixed.
    pub fn description(&self, rules: &Rules) -> serde_json::Value {
        let mut description = serde_json::json!(self.adjudication);
        if let Some(tables) = &self.tables {
            description["tables"] = tables.description(rules).into();
        }
        description
    }

    /// Plays on from an opening, with White first in `players`. Games with the same `dice_seed` have the same
    /// roll at each ply. `None` if it was stopped.
    pub fn play(
        &self,
        mut game: Game,
        mut players: [ClockedPlayer; 2],
        dice_seed: u64,
        stop: &AtomicBool,
    ) -> Result<Option<FinishedGame>> {
        let (mut replies, mut times) = (Vec::new(), Vec::new());
        let (winner, ending) =
            match self.play_moves(&mut game, &mut players, &mut replies, &mut times, dice_seed, stop) {
                Ok(result) => result,
                Err((side, PlayerError::Forfeit(reason, detail))) => {
                    (Some(!side), Ending::Forfeit(reason, detail))
                }
                Err((side, PlayerError::Resigned)) => (Some(!side), Ending::Resignation),
                Err((_, PlayerError::Stopped)) => return Ok(None),
                Err((_, PlayerError::Internal(error))) => return Err(error),
            };
        Ok(Some(FinishedGame {
            game,
            replies,
            times,
            limits: players.map(|clocked| clocked.limit),
            winner,
            ending,
        }))
    }

    fn play_moves(
        &self,
        game: &mut Game,
        players: &mut [ClockedPlayer; 2],
        replies: &mut Vec<MoveReply>,
        times: &mut Vec<Duration>,
        dice_seed: u64,
        stop: &AtomicBool,
    ) -> Result<(Option<Side>, Ending), (Side, PlayerError)> {
        for (side, clocked) in Side::BOTH.into_iter().zip(&mut *players) {
            clocked.new_game(game.rules(), stop).map_err(|error| (side, error))?;
        }
        loop {
            let mover = game.position().mover();
            if let Some(outcome) = game.outcome() {
                return Ok((outcome.winner, Ending::Rules(outcome.reason)));
            }
            let exact = self.tables.as_ref().map_or(Ok(None), |tables| tables.probe(game.position()));
            if let Some(entry) = exact.map_err(|error| (mover, PlayerError::Internal(error)))? {
                let winner = if entry.result == ExactResult::Win { mover } else { !mover };
                return Ok((
                    (entry.result != ExactResult::Draw).then_some(winner),
                    Ending::Adjudicated("endgame tables"),
                ));
            }
            if let Some((winner, reason)) = self.adjudication.adjudicate(game, replies) {
                return Ok((winner, Ending::Adjudicated(reason)));
            }
            // A stream for each ply, so that a reroll in one game does not shift the other's dice.
            if let Some(kind) =
                game.position().random_roll(&mut random::stream(dice_seed, game.turns().len() as u64))
            {
                game.roll(kind).map_err(|error| (mover, PlayerError::Internal(error.into())))?;
                continue;
            }
            let opponent_clock = players[(!mover).index()].clock;
            let (reply, spent) = self
                .request_move(&mut players[mover.index()], game, opponent_clock, stop)
                .map_err(|error| (mover, error))?;
            game.play_unchecked(reply.played);
            replies.push(reply);
            times.push(spent);
        }
    }

    /// The mover's reply and the time that it took.
    pub fn request_move(
        &self,
        clocked: &mut ClockedPlayer,
        game: &Game,
        opponent_clock: Option<Clock>,
        stop: &AtomicBool,
    ) -> Result<(MoveReply, Duration), PlayerError> {
        let deadline = match clocked.limit {
            Limit::Movetime(time) => Some(2 * time + MOVETIME_GRACE),
            _ => clocked.clock.map(|clock| clock.remaining),
        };
        let deadline = deadline.map(|deadline| deadline + self.time_margin);
        let request = MoveRequest { limit: clocked.limit, clock: clocked.clock, opponent_clock, deadline };
        let started = Instant::now();
        let reply = clocked.player.choose_move(game, &request, stop);
        let spent = started.elapsed();
        // A search that was cut short must not decide a game.
        if stop.load(Ordering::Relaxed) {
            return Err(PlayerError::Stopped);
        }
        let reply = reply?;
        if let Some(deadline) = deadline.filter(|&deadline| spent > deadline) {
            let (spent, left) = (spent.as_secs_f64(), deadline.as_secs_f64());
            return Err(PlayerError::Forfeit(
                ForfeitReason::Time,
                format!("took {spent:.3} s with {left:.3} s left"),
            ));
        }
        clocked.update_clock(spent);
        Ok((reply, spent))
    }
}

impl FinishedGame {
    pub fn half_points(&self, side: Side) -> u8 {
        self.winner.map_or(1, |winner| if winner == side { 2 } else { 0 })
    }

    /// The loser and what it did, if the game was forfeited.
    pub fn forfeit(&self) -> Option<(Side, &str)> {
        match &self.ending {
            Ending::Forfeit(_, detail) => Some((!self.winner?, detail)),
            _ => None,
        }
    }

    /// The game with its result, the reason for it, and each player's evaluations.
    pub fn pgn(&self) -> Pgn<'_> {
        let (ending, termination) = match self.ending {
            Ending::Rules(reason) => (reason.name(), "normal"),
            Ending::Resignation => ("resignation", "normal"),
            Ending::Adjudicated(reason) => (reason, "adjudication"),
            Ending::Forfeit(reason @ ForfeitReason::Time, _) => (reason.name(), "time forfeit"),
            Ending::Forfeit(reason @ (ForfeitReason::IllegalMove | ForfeitReason::FalseClaim), _) => {
                (reason.name(), "rules infraction")
            }
            Ending::Forfeit(reason, _) => (reason.name(), "abandoned"),
        };
        let pgn = Pgn::new(&self.game)
            .tag("Result", ["0-1", "1/2-1/2", "1-0"][usize::from(self.half_points(Side::White))])
            .tag("Ending", ending)
            .tag("Termination", termination)
            .tag("PlyCount", self.game.turns().len())
            .comments(self.comments());
        match self.forfeit() {
            Some((side, detail)) => pgn.tag("Fault", format!("{side} {detail:.600}")),
            None => pgn,
        }
    }

    /// `+0.34/7 0.021s`, as Cute Chess writes it. Time is left out where it does not matter, so
    /// that the same match gives the same file.
    fn comments(&self) -> Vec<String> {
        let (opening, searched) = self.game.turns().split_at(self.game.turns().len() - self.replies.len());
        let searched = searched.iter().zip(&self.replies).zip(&self.times).map(|((turn, reply), spent)| {
            let score = reply.score.map(|score| format!("{score}/{}", reply.depth)).unwrap_or_default();
            match self.limits[turn.before.mover().index()] {
                Limit::Nodes(_) => score,
                _ => format!("{score} {:.3}s", spent.as_secs_f64()).trim_start().to_owned(),
            }
        });
        opening.iter().map(|_| "book".to_owned()).chain(searched).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Allocations(u32);

    impl Player for Allocations {
        fn new_game(&mut self, _: Random, _: &AtomicBool) -> Result<(), PlayerError> {
            Ok(())
        }

        fn allocate(&mut self, _: &Rules) -> Result<(), PlayerError> {
            self.0 += 1;
            Ok(())
        }

        fn choose_move(
            &mut self,
            _: &Game,
            _: &MoveRequest,
            _: &AtomicBool,
        ) -> Result<MoveReply, PlayerError> {
            Err(PlayerError::Resigned)
        }
    }

    #[test]
    fn only_a_timed_player_takes_its_memory_before_the_game() {
        let mut sides = [Allocations(0), Allocations(0)];
        let [timed, untimed] = &mut sides;
        let players = [
            ClockedPlayer::new(timed, Limit::Movetime(Duration::from_secs(1)), random::stream(0, 0)),
            ClockedPlayer::new(untimed, Limit::Nodes(100), random::stream(0, 1)),
        ];
        Referee::default().play(Game::start(Rules::default()), players, 0, &AtomicBool::new(false)).unwrap();
        assert_eq!(sides.map(|side| side.0), [1, 0]);
    }
}
