//! Progress and live standings: a bar in a terminal, and plain lines anywhere else.

use std::time::{Duration, Instant};

use anyhow::Result;
use chaturanga::arena::Event;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const REDRAW_INTERVAL: Duration = Duration::from_millis(500);
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub struct Progress {
    bar: ProgressBar,
    describe: fn(&Event) -> String,
    due: Instant,
    shown: u64,
}

impl Progress {
    pub fn new(event: &Event, describe: fn(&Event) -> String) -> Result<Self> {
        let bar = ProgressBar::new(event.planned())
            .with_style(ProgressStyle::with_template("{bar:24} {pos}/{len} games, {eta} left  {msg}")?)
            .with_position(event.played())
            .with_finish(ProgressFinish::AndClear);
        bar.reset_eta();
        let due = Instant::now() + if bar.is_hidden() { LOG_INTERVAL } else { Duration::ZERO };
        if !event.is_finished() {
            bar.suspend(|| eprintln!("Playing up to {} games of {}.", event.planned(), event.rules()));
        }
        Ok(Self { bar, describe, due, shown: 0 })
    }

    pub fn update(&mut self, event: &Event, incident: Option<&str>) {
        if let Some(incident) = incident {
            self.bar.suspend(|| eprintln!("{incident}"));
        }
        let now = Instant::now();
        if now < self.due || event.played() == self.shown {
            return;
        }
        self.shown = event.played();
        let standings = (self.describe)(event);
        // Rating very many players must not take time from their games.
        let interval = if self.bar.is_hidden() { LOG_INTERVAL } else { REDRAW_INTERVAL };
        self.due = now + interval.max(200 * now.elapsed());
        if self.bar.is_hidden() {
            eprintln!("{}/{} games: {standings}", event.played(), event.planned());
        }
        self.bar.set_position(event.played());
        self.bar.set_message(standings);
    }
}
