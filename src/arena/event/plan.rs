//! An event with everything settled: who plays whom, under what, and from which opening.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Result, ensure};
use rand::RngExt;
use serde_json::{Value, json};

use super::Settings;
use crate::arena::openings::Openings;
use crate::arena::players::{Entrant, Samples, Terms};
use crate::arena::referee::{Played, Referee};
use crate::arena::results::{MAX_PLAYERS, tags_of};
use crate::arena::{Limit, Sprt};
use crate::game::{Game, Rules, Side};
use crate::network::Network;
use crate::random::{self, Random};
use crate::readers::Book;

/// Every `Event` tag begins with this.
pub(super) const EVENT_PREFIX: &str = "chaturanga-eval ";
const USUAL_LIMIT: Limit = Limit::Nodes(1000);
const USUAL_OPENING_PLIES: usize = 8;

pub(super) struct Plan {
    pub rules: Rules,
    pub entrants: Vec<Entrant>,
    pub openings: Openings,
    pub referee: Referee,
    pub sprt: Option<Sprt>,
    /// The games of each pairing.
    pub games: u64,
    pub concurrency: usize,
    /// Whatever decides how a game is played. Games count as this event's only if it is equal.
    pub identity: Value,
    pairings: Vec<[usize; 2]>,
    seed: u64,
}

/// One game of the schedule.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct Fixture {
    /// Every pairing plays a round's opening twice. From 0.
    pub round: u64,
    /// White, then Black.
    pub players: [usize; 2],
}

/// The entrants of each player in turn, under the rules asked for or else the first checkpoint's.
pub(crate) fn open_entrants(
    settings: &Settings,
    usual_limit: Limit,
    sample: usize,
    samples: &mut Samples,
) -> Result<(Rules, Vec<Vec<Entrant>>)> {
    let files = settings.players.iter().map(|spec| spec.checkpoints(sample, samples));
    let files: Vec<Vec<PathBuf>> = files.collect::<Result<_>>()?;
    let rules = settings.rules_or(|| match files.iter().flatten().next() {
        Some(file) => Ok(Network::load(file)?.info().rules),
        None => Ok(Rules::default()),
    })?;
    let terms = Terms { rules, limit: settings.limit.unwrap_or(usual_limit), timeout: settings.timeout() };
    let entrants =
        settings.players.iter().zip(&files).map(|(spec, files)| Entrant::open(spec, files, &terms));
    Ok((rules, entrants.collect::<Result<_>>()?))
}

impl Plan {
    /// A folder stands for `sample` of its checkpoints.
    pub fn new(settings: &Settings, games: u64, sample: usize, samples: &mut Samples) -> Result<Self> {
        let (rules, entrants) = open_entrants(settings, USUAL_LIMIT, sample, samples)?;
        let challengers = entrants.first().map_or(0, Vec::len);
        let mut entrants: Vec<Entrant> = entrants.into_iter().flatten().collect();
        let size = entrants.len();
        ensure!((2..=MAX_PLAYERS).contains(&size), "an event needs 2 to {MAX_PLAYERS} players, not {size}");
        name_apart(&mut entrants);
        let pairings = (0..size).flat_map(|one| (one + 1..size).map(move |other| [one, other]));
        let in_gauntlet = |[one, other]: &[usize; 2]| (*one + 1..=*other).contains(&challengers);
        let pairings: Vec<_> =
            pairings.filter(|pairing| !settings.gauntlet || in_gauntlet(pairing)).collect();
        ensure!(!pairings.is_empty(), "a gauntlet needs opponents after its first player");

        let (seed, plies) = (settings.seed, settings.opening_plies);
        let shuffle = settings.shuffle_book.then(|| random::stream(seed, u64::MAX));
        let openings = match &settings.book {
            Some(book) => {
                Openings::from_book(Book::read(book, rules, plies.unwrap_or(usize::MAX))?.openings, shuffle)
            }
            None => Openings::Generated { rules, plies: plies.unwrap_or(USUAL_OPENING_PLIES) },
        };
        let players = entrants.iter().map(|entrant| format!("{}: {}", entrant.name, entrant.identity));
        let identity = json!({
            "rules": rules.to_string(),
            "players": players.collect::<Vec<_>>(),
            "gauntlet": settings.gauntlet,
            "openings": openings.identity(),
            "seed": seed,
            "adjudication": settings.referee.adjudication,
        });
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = entrants.iter().map(|entrant| entrant.threads).max().unwrap_or(1);
        let concurrency = settings.concurrency.unwrap_or((cores / threads).max(1));
        let (referee, sprt) = (settings.referee, settings.sprt()?);
        Ok(Self { rules, entrants, openings, referee, sprt, games, concurrency, identity, pairings, seed })
    }

    /// The `Event` tag, by which a resumed event knows its own games.
    pub fn event_name(&self) -> String {
        let identity = self.identity.to_string();
        let sums = [crc32fast::hash(identity.as_bytes()), crc32c::crc32c(identity.as_bytes())];
        format!("{EVENT_PREFIX}{:08x}{:08x}", sums[0], sums[1])
    }

    pub fn rounds(&self) -> u64 {
        self.games.div_ceil(2)
    }

    pub fn size(&self) -> u64 {
        self.games * self.pairings.len() as u64
    }

    /// Round by round, so that the standings are fair at any moment and more games only add rounds.
    pub fn schedule(&self) -> impl Iterator<Item = Fixture> + Send {
        (0..self.rounds()).flat_map(move |round| {
            let legs = (self.games - 2 * round).min(2) as usize;
            let both_ways =
                move |&[one, other]: &[usize; 2]| [[one, other], [other, one]].into_iter().take(legs);
            self.pairings.iter().flat_map(both_ways).map(move |players| Fixture { round, players })
        })
    }

    /// Whether the schedule has this game.
    pub fn holds(&self, Fixture { round, players: [white, black] }: Fixture) -> bool {
        round.saturating_mul(2).saturating_add(u64::from(white > black)) < self.games
    }

    /// The opening and the seed of the dice, which all games of a round share.
    pub fn start(&self, round: u64) -> (Game, u64) {
        let mut random = random::stream(self.seed, round);
        let dice = random.random();
        (self.openings.opening(round, random), dice)
    }

    /// The stream for a player's own choices in one game.
    pub fn random(&self, Fixture { round, players: [white, black] }: Fixture, side: Side) -> Random {
        let seat = (white * MAX_PLAYERS + black) * 2 + side.index();
        random::stream(random::scramble(self.seed) ^ round, seat as u64)
    }

    pub fn pgn(&self, event: &str, fixture: Fixture, played: &Played) -> String {
        let date = humantime::format_rfc3339(SystemTime::now()).to_string()[..10].replace('-', ".");
        let mut pgn = played.pgn().tag("Event", event).tag("Date", date).tag("Round", fixture.round + 1);
        let entrants = fixture.players.map(|player| &self.entrants[player]);
        for (side, entrant) in Side::BOTH.into_iter().zip(entrants) {
            let [name, run, seconds] = tags_of(side);
            pgn = pgn.tag(name, &entrant.name).tag(&format!("{side}Limit"), entrant.limit);
            if let Some(training) = &entrant.training {
                pgn = pgn.tag(run, &training.run).tag(seconds, format!("{:.1}", training.seconds));
            }
        }
        match entrants.map(|entrant| entrant.limit) {
            [Limit::Clock(white), Limit::Clock(black)] if white == black => pgn.tag("TimeControl", white),
            _ => pgn,
        }
        .to_string()
    }
}

/// Gives each entrant a name of its own that survives a PGN tag.
fn name_apart(entrants: &mut [Entrant]) {
    for entrant in &mut *entrants {
        entrant.name = entrant.name.replace(char::is_control, " ").trim().to_owned();
    }
    let named: Vec<_> = entrants.iter().map(|entrant| (entrant.name.clone(), entrant.limit)).collect();
    let mut taken = HashSet::from([String::new()]);
    for entrant in entrants {
        if named.iter().any(|(name, limit)| *name == entrant.name && *limit != entrant.limit) {
            entrant.name += &format!(" ({})", entrant.limit);
        }
        let stem = entrant.name.clone();
        for copy in 2.. {
            if taken.insert(entrant.name.clone()) {
                break;
            }
            entrant.name = format!("{stem}#{copy}");
        }
    }
}
