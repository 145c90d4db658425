//! Playing many games at once, and handing them over in the order of the schedule.
//!
//! The order makes the PGN independent of the number of threads, and keeps short games from
//! deciding an SPRT.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use anyhow::Result;

use super::plan::{Fixture, Plan};
use crate::arena::players::Player;
use crate::arena::referee::Seat;
use crate::game::{Game, Side};

/// How often the stop flag is read and progress may be shown.
const GLANCE: Duration = Duration::from_millis(50);
/// Each thread keeps this many outside engines running between games, since they are slow to start.
const BENCH_SIZE: usize = 8;

/// A game that is ready for the ledger.
pub(super) struct Finished {
    pub pgn: String,
    /// Who forfeited it and how.
    pub incident: Option<String>,
}

type Message = Result<(usize, Finished)>;

/// Plays the fixtures, and gives `take` each game, or `None` at intervals, until it breaks.
pub(super) fn play_all(
    plan: &Plan,
    fixtures: impl Iterator<Item = Fixture> + Send,
    stop: &AtomicBool,
    take: impl FnMut(Option<Finished>) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let (queue, halt) = (Mutex::new(fixtures.enumerate()), AtomicBool::new(false));
    let (sender, receiver) = mpsc::sync_channel(plan.concurrency);
    thread::scope(|scope| {
        for sender in vec![sender; plan.concurrency] {
            let (queue, halt) = (&queue, &halt);
            scope.spawn(move || work(plan, || queue.lock().ok()?.next(), halt, &sender));
        }
        let outcome = collect(receiver, stop, &halt, take);
        halt.store(true, Ordering::Relaxed);
        outcome
    })
}

fn collect(
    receiver: Receiver<Message>,
    stop: &AtomicBool,
    halt: &AtomicBool,
    mut take: impl FnMut(Option<Finished>) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let (mut waiting, mut next) = (BTreeMap::new(), 0);
    loop {
        halt.fetch_or(stop.load(Ordering::Relaxed), Ordering::Relaxed);
        match receiver.recv_timeout(GLANCE) {
            Ok(message) => waiting.extend([message?]),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        while let Some(finished) = waiting.remove(&next) {
            next += 1;
            if take(Some(finished))?.is_break() {
                return Ok(());
            }
        }
        if take(None)?.is_break() {
            return Ok(());
        }
    }
    // After a stop, games that waited for an earlier one are kept too.
    for finished in waiting.into_values() {
        if take(Some(finished))?.is_break() {
            break;
        }
    }
    Ok(())
}

fn work(
    plan: &Plan,
    next: impl Fn() -> Option<(usize, Fixture)>,
    halt: &AtomicBool,
    out: &SyncSender<Message>,
) {
    let mut table = Table { plan, event: plan.event_name(), bench: Vec::new(), start: None };
    while let Some((place, fixture)) = next().filter(|_| !halt.load(Ordering::Relaxed)) {
        let Some(finished) = table.play(fixture, halt).transpose() else { break };
        if out.send(finished.map(|finished| (place, finished))).is_err() {
            break;
        }
    }
}

/// What one thread keeps from game to game.
struct Table<'a> {
    plan: &'a Plan,
    event: String,
    /// Entrants' numbers and copies, the least recently used first.
    bench: Vec<(usize, Box<dyn Player>)>,
    /// The last round, with its opening and dice.
    start: Option<(u64, (Game, u64))>,
}

impl Table<'_> {
    fn play(&mut self, fixture: Fixture, halt: &AtomicBool) -> Result<Option<Finished>> {
        let (plan, round) = (self.plan, fixture.round);
        let kept = self.start.take().filter(|(kept, _)| *kept == round);
        let (opening, dice) = self.start.insert(kept.unwrap_or_else(|| (round, plan.start(round)))).1.clone();
        let mut players = fixture.players.map(|entrant| {
            let place = self.bench.iter().position(|(seated, _)| *seated == entrant);
            place.map_or_else(|| plan.entrants[entrant].seat(), |place| self.bench.remove(place).1)
        });
        self.bench.drain(..self.bench.len().saturating_sub(BENCH_SIZE - 2));

        let [white, black] = &mut players;
        let entrant = |side: Side| &plan.entrants[fixture.players[side.index()]];
        let seats = [(Side::White, white), (Side::Black, black)].map(|(side, player)| {
            Seat::new(player.as_mut(), entrant(side).limit, plan.random(fixture, side))
        });
        let played = plan.referee.play(opening, seats, dice, halt)?;
        let seated = fixture.players.into_iter().zip(players);
        self.bench.extend(seated.filter(|&(entrant, _)| plan.entrants[entrant].is_outside()));
        Ok(played.map(|played| Finished {
            pgn: plan.pgn(&self.event, fixture, &played),
            incident: played.forfeit().map(|(side, detail)| {
                format!("{} forfeits as {side} in round {}: it {detail}", entrant(side).name, round + 1)
            }),
        }))
    }
}
