//! The progress of a match or tournament, with its live standings.

use anyhow::Result;
use chaturanga::arena::Event;

use crate::common::progress::{self, Total};

pub struct Progress {
    bar: progress::Progress,
    describe: fn(&Event) -> String,
    games_shown: u64,
}

impl Progress {
    pub fn new(event: &Event, describe: fn(&Event) -> String) -> Result<Self> {
        let bar = progress::Progress::new(Total::Count(event.planned(), "games"), event.played() as f64);
        if !event.is_finished() {
            bar.log(format!("Playing up to {} games of {}.", event.planned(), event.rules()));
        }
        Ok(Self { bar, describe, games_shown: 0 })
    }

    pub fn update(&mut self, event: &Event, incident: Option<&str>) {
        incident.inspect(|incident| self.bar.log(incident));
        if event.played() > self.games_shown {
            self.bar.update(event.played() as f64, || {
                self.games_shown = event.played();
                (self.describe)(event)
            });
        }
    }
}
