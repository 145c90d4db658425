//! Matches and tournaments that can be stopped at any moment and resumed.

mod ledger;
mod manifest;
mod plan;
mod settings;
mod workers;

pub use settings::Settings;

pub(crate) use plan::open_entrants;

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::players::Samples;
use super::{MatchReport, Results, Standings, Verdict};
use crate::game::Rules;
use crate::readers::{PgnGame, PgnReader};
use crate::spelling;
use ledger::Ledger;
use manifest::Manifest;
use plan::{Fixture, Plan};

const MATCH_GAMES: u64 = 100;
const SPRT_GAMES: u64 = 100_000;
const TOURNAMENT_GAMES: u64 = 20;
const USUAL_SAMPLE: usize = 8;
const SAVE_INTERVAL: Duration = Duration::from_secs(10);

/// A match or tournament, with the games that it has so far.
///
/// ```
/// # use chaturanga::arena::{Event, Settings};
/// let mut settings = Settings::default();
/// settings.set_players(vec!["material".parse()?, "random".parse()?]);
/// settings.set("games", "4")?;
/// let stop = Default::default();
/// let mut event = Event::open_match(&settings, &stop)?;
/// event.play(&stop, &mut |_, _| {})?;
/// assert_eq!(event.match_report().tally.games(), 4);
/// # Ok::<(), anyhow::Error>(())
/// ```
pub struct Event {
    plan: Arc<Plan>,
    ledger: Option<Ledger>,
    /// A tournament's folder.
    folder: Option<PathBuf>,
    anchor: Option<String>,
    results: Results,
    done: HashSet<Fixture>,
    /// The games of the schedule that are not among those done.
    left: u64,
    verdict: Option<Verdict>,
    notices: Vec<String>,
}

impl Event {
    /// A match between two players, resumed if its PGN file already holds some of its games.
    pub fn open_match(settings: &Settings, stop: &AtomicBool) -> Result<Self> {
        ensure!(settings.players.len() == 2, "a match needs two players, not {}", settings.players.len());
        let games =
            settings.games.unwrap_or(if settings.sprt()?.is_some() { SPRT_GAMES } else { MATCH_GAMES });
        let mut event = Self::new(Plan::new(settings, games, 1, &mut Samples::new())?, stop)?;
        if let Some(path) = &settings.pgn {
            ensure!(settings.book.as_ref() != Some(path), "the book cannot also take the games");
            event.resume(Ledger::lock(path)?)?;
        }
        Ok(event)
    }

    /// A round robin or gauntlet in the folder `out`, resumed if it was begun there.
    pub fn open_tournament(settings: &Settings, stop: &AtomicBool) -> Result<Self> {
        let folder = settings.out.as_deref().context("a tournament needs --out DIR for its games")?;
        ensure!(settings.sprt()?.is_none(), "only a match has an SPRT");
        let earlier = Manifest::read(folder)?;
        let mut samples = earlier.as_ref().map(|earlier| earlier.samples.clone()).unwrap_or_default();
        let (games, sample) =
            (settings.games.unwrap_or(TOURNAMENT_GAMES), settings.sample.unwrap_or(USUAL_SAMPLE));
        let plan = Plan::new(settings, games, sample, &mut samples)?;
        let mut described = plan.identity.clone();
        described["sample"] = sample.into();
        earlier.map_or(Ok(()), |earlier| earlier.admit(&described, folder))?;
        let names = || plan.entrants.iter().map(|entrant| &entrant.name);
        if let Some(anchor) = settings.anchor.as_ref().filter(|&anchor| !names().any(|name| name == anchor)) {
            bail!(spelling::unknown("anchor", anchor, names()));
        }
        let mut event = Self::new(plan, stop)?;
        (event.folder, event.anchor) = (Some(folder.to_owned()), settings.anchor.clone());
        event.resume(Ledger::lock(&settings.pgn.clone().unwrap_or_else(|| folder.join("games.pgn")))?)?;
        Manifest::write(folder, described, samples)?;
        Ok(event)
    }

    fn new(plan: Plan, stop: &AtomicBool) -> Result<Self> {
        let (mut results, mut notices) = (Results::default(), Vec::new());
        for entrant in &plan.entrants {
            entrant.audition(stop)?;
            results.enter(&entrant.name)?;
            notices.extend(entrant.notice.iter().map(|notice| format!("{}: {notice}", entrant.name)));
        }
        if let Some(size) = plan.openings.size().filter(|&size| size < plan.rounds()) {
            notices.push(format!(
                "the book's openings last for {} games of a pairing, and then repeat",
                2 * size
            ));
        }
        let (left, plan, done) = (plan.size(), Arc::new(plan), HashSet::new());
        Ok(Self {
            plan,
            ledger: None,
            folder: None,
            anchor: None,
            results,
            done,
            left,
            verdict: None,
            notices,
        })
    }

    fn resume(&mut self, mut ledger: Ledger) -> Result<()> {
        let (name, mut others) = (self.plan.event_name(), 0_u64);
        ledger.recover(|record| {
            others += u64::from(record.tag("Event") != Some(&name));
            if record.tag("Event") == Some(&name) { self.count(record) } else { Ok(()) }
        })?;
        let file = ledger.path().display();
        if others > 0 {
            ensure!(
                self.folder.is_none(),
                "{file} holds {others} games of another event; choose another --out"
            );
            self.notices
                .push(format!("{file} holds {others} games of other events, which stay but do not count"));
        }
        if self.played() > 0 {
            self.notices.push(format!("resuming after the {} games in {file}", self.played()));
        }
        self.ledger = Some(ledger);
        Ok(())
    }

    /// Games just played pass through here as text too, so a resumed event cannot differ.
    fn count(&mut self, record: &PgnGame) -> Result<()> {
        let player = |tag| self.results.number(record.tag(tag)?);
        let fixture = || {
            let round = record.tag("Round")?.parse::<u64>().ok()?.checked_sub(1)?;
            record.half_points.and(Some(Fixture { round, players: [player("White")?, player("Black")?] }))
        };
        let line = record.line;
        let fixture =
            fixture().with_context(|| format!("line {line}: this game's tags have been changed"))?;
        ensure!(self.done.insert(fixture), "line {line}: this game is there twice; remove one");
        self.left = self.left.saturating_sub(self.plan.holds(fixture).into());
        self.results.add(record)?;
        self.verdict = self.plan.sprt.and_then(|sprt| sprt.verdict(self.results.meeting(0, 1).pentanomial()));
        Ok(())
    }

    /// Plays until the event is finished or `stop` is raised. `watch` is called many times a second,
    /// and is told of each forfeit.
    pub fn play(&mut self, stop: &AtomicBool, watch: &mut dyn FnMut(&Self, Option<&str>)) -> Result<()> {
        self.save()?;
        if self.is_finished() {
            return Ok(());
        }
        let (plan, done) = (Arc::clone(&self.plan), self.done.clone());
        let (mut save_due, mut saved_games) = (Instant::now() + SAVE_INTERVAL, self.played());
        workers::play_all(
            &plan,
            plan.schedule().filter(|fixture| !done.contains(fixture)),
            stop,
            |finished| {
                if let Some(finished) = &finished {
                    self.ledger.iter_mut().try_for_each(|ledger| ledger.append(&finished.pgn))?;
                    self.count(
                        PgnReader::new(finished.pgn.as_bytes()).next_game()?.context("an empty game")?,
                    )?;
                }
                let now = Instant::now();
                if now >= save_due && saved_games < self.played() {
                    self.save()?;
                    // Rating very many players must not take time from their games.
                    (save_due, saved_games) = (now + SAVE_INTERVAL.max(100 * now.elapsed()), self.played());
                }
                watch(self, finished.and_then(|finished| finished.incident).as_deref());
                Ok(if self.is_finished() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            },
        )?;
        self.save()
    }

    fn save(&mut self) -> Result<()> {
        self.ledger.iter_mut().try_for_each(Ledger::sync)?;
        match &self.folder {
            Some(folder) if self.played() > 0 => self.standings()?.write_folder(folder),
            _ => Ok(()),
        }
    }

    /// What the user should be told before play begins.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// The rules of every game.
    pub fn rules(&self) -> &Rules {
        &self.plan.rules
    }

    /// The file that holds the games, if there is one.
    pub fn pgn_path(&self) -> Option<&Path> {
        self.ledger.as_ref().map(Ledger::path)
    }

    /// The games that have a result.
    pub fn played(&self) -> u64 {
        self.results.games
    }

    /// The games that there will be, unless an SPRT ends the match sooner.
    pub fn planned(&self) -> u64 {
        self.played() + self.left
    }

    /// Whether every game has been played, or the SPRT has ended.
    pub fn is_finished(&self) -> bool {
        self.left == 0 || self.verdict.is_some()
    }

    /// The first player's results against the second.
    pub fn match_report(&self) -> MatchReport {
        MatchReport::new(&self.results, self.plan.rules, self.plan.sprt, self.is_finished())
    }

    /// Everyone's rating, once a game has been played.
    pub fn standings(&self) -> Result<Standings> {
        let has_played =
            |player| self.results.meetings.keys().any(|&(one, other)| [one, other].contains(&player));
        let anchor = self.anchor.as_deref().filter(|&name| self.results.number(name).is_some_and(has_played));
        self.results.standings(anchor)
    }
}
