//! One game between two players: dice, clocks, forfeits and the record.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::players::{Fault, Offence, Player, Reply, Request};
use super::{Adjudication, Limit};
use crate::game::{Game, Pgn, Reason, Side};
use crate::random::{self, Random};
use crate::search::Clock;

/// Under a time for each move, a player has twice that time and this much more.
const MOVETIME_GRACE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Referee {
    pub adjudication: Adjudication,
    /// How far a clock may run below zero.
    pub time_margin: Duration,
}

/// A player for one game.
pub(crate) struct Seat<'a> {
    player: &'a mut dyn Player,
    limit: Limit,
    clock: Option<Clock>,
    random: Random,
}

/// A game that has its result.
pub(crate) struct Played {
    game: Game,
    replies: Vec<(Reply, Duration)>,
    limits: [Limit; 2],
    winner: Option<Side>,
    ending: Ending,
}

enum Ending {
    Rules(Reason),
    Adjudicated(&'static str),
    Forfeit(Offence, String),
}

impl<'a> Seat<'a> {
    pub fn new(player: &'a mut dyn Player, limit: Limit, random: Random) -> Self {
        let clock = match limit {
            Limit::Clock(control) => Some(Clock {
                remaining: control.base,
                increment: control.increment,
                moves_to_go: control.moves,
            }),
            _ => None,
        };
        Self { player, limit, clock, random }
    }

    fn charge(&mut self, spent: Duration) {
        if let (Some(clock), Limit::Clock(control)) = (&mut self.clock, self.limit) {
            clock.remaining = clock.remaining.saturating_sub(spent) + clock.increment;
            clock.moves_to_go = clock.moves_to_go.map(|moves| moves - 1);
            if clock.moves_to_go == Some(0) {
                (clock.remaining, clock.moves_to_go) = (clock.remaining + control.base, control.moves);
            }
        }
    }
}

impl Referee {
    /// Plays on from an opening, White's seat first. Games with the same `dice` seed have the same
    /// roll at each ply. `None` if it was stopped.
    pub fn play(
        &self,
        mut game: Game,
        mut seats: [Seat; 2],
        dice: u64,
        stop: &AtomicBool,
    ) -> Result<Option<Played>> {
        let mut replies = Vec::new();
        let (winner, ending) = match self.conduct(&mut game, &mut seats, &mut replies, dice, stop) {
            Ok(result) => result,
            Err((side, Fault::Forfeit(offence, detail))) => (Some(!side), Ending::Forfeit(offence, detail)),
            Err((_, Fault::Stopped)) => return Ok(None),
            Err((_, Fault::Broken(error))) => return Err(error),
        };
        Ok(Some(Played { game, replies, limits: seats.map(|seat| seat.limit), winner, ending }))
    }

    fn conduct(
        &self,
        game: &mut Game,
        seats: &mut [Seat; 2],
        replies: &mut Vec<(Reply, Duration)>,
        dice: u64,
        stop: &AtomicBool,
    ) -> Result<(Option<Side>, Ending), (Side, Fault)> {
        for (side, seat) in Side::BOTH.into_iter().zip(&mut *seats) {
            seat.player.new_game(seat.random.clone(), stop).map_err(|fault| (side, fault))?;
        }
        let mut scores = Vec::new();
        loop {
            let mover = game.position().mover();
            if let Some(outcome) = game.outcome() {
                return Ok((outcome.winner, Ending::Rules(outcome.reason)));
            }
            if let Some((winner, grounds)) = self.adjudication.judge(game, &scores) {
                return Ok((winner, Ending::Adjudicated(grounds)));
            }
            // A stream for each ply, so that a reroll in one game does not shift the other's dice.
            if let Some(kind) =
                game.position().random_roll(&mut random::stream(dice, game.turns().len() as u64))
            {
                game.roll(kind).map_err(|error| (mover, Fault::Broken(error.into())))?;
                continue;
            }
            let opponent_clock = seats[(!mover).index()].clock;
            let (reply, spent) = self
                .ask(&mut seats[mover.index()], game, opponent_clock, stop)
                .map_err(|fault| (mover, fault))?;
            game.play_unchecked(reply.played);
            scores.push(reply.score);
            replies.push((reply, spent));
        }
    }

    /// The mover's reply and the time that it took.
    pub fn ask(
        &self,
        seat: &mut Seat,
        game: &Game,
        opponent_clock: Option<Clock>,
        stop: &AtomicBool,
    ) -> Result<(Reply, Duration), Fault> {
        let deadline = match seat.limit {
            Limit::Movetime(time) => Some(2 * time + MOVETIME_GRACE),
            _ => seat.clock.map(|clock| clock.remaining),
        };
        let deadline = deadline.map(|deadline| deadline + self.time_margin);
        let request = Request { limit: seat.limit, clock: seat.clock, opponent_clock, deadline };
        let started = Instant::now();
        let reply = seat.player.think(game, &request, stop);
        let spent = started.elapsed();
        // A search that was cut short must not decide a game.
        if stop.load(Ordering::Relaxed) {
            return Err(Fault::Stopped);
        }
        let reply = reply?;
        if let Some(deadline) = deadline.filter(|&deadline| spent > deadline) {
            let (spent, left) = (spent.as_secs_f64(), deadline.as_secs_f64());
            return Err(Fault::Forfeit(Offence::Time, format!("took {spent:.3} s with {left:.3} s left")));
        }
        seat.charge(spent);
        Ok((reply, spent))
    }
}

impl Played {
    pub fn half_points(&self, side: Side) -> u8 {
        self.winner.map_or(1, |winner| if winner == side { 2 } else { 0 })
    }

    /// The offender and what it did, if the game was forfeited.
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
            Ending::Adjudicated(grounds) => (grounds, "adjudication"),
            Ending::Forfeit(offence @ Offence::Time, _) => (offence.name(), "time forfeit"),
            Ending::Forfeit(offence @ Offence::IllegalMove, _) => (offence.name(), "rules infraction"),
            Ending::Forfeit(offence, _) => (offence.name(), "abandoned"),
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
        let searched = searched.iter().zip(&self.replies).map(|(turn, (reply, spent))| {
            let score = reply.score.map(|score| format!("{score}/{}", reply.depth)).unwrap_or_default();
            match self.limits[turn.before.mover().index()] {
                Limit::Nodes(_) => score,
                _ => format!("{score} {:.3}s", spent.as_secs_f64()).trim_start().to_owned(),
            }
        });
        opening.iter().map(|_| "book".to_owned()).chain(searched).collect()
    }
}
