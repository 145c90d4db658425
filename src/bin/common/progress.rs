//! Progress on standard error: a bar on a terminal, and a plain line now and then anywhere else.
//! Nothing here fails or panics if standard error is closed.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const BAR_STEPS: f64 = 1000.0;
const REDRAW_INTERVAL: Duration = Duration::from_millis(250);
const PLAIN_LINE_INTERVAL: Duration = Duration::from_secs(10);
/// A status that is slow to compute, such as the ratings of many players, gets this share of the time.
const MAX_STATUS_TIME_SHARE: f64 = 0.005;

/// What progress is counted in.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "each program uses some of them")]
pub enum Total {
    /// So many things with that plural name, shown as `12/100 games`.
    Count(u64, &'static str),
    /// A share from 0 to 1, shown as `42%`.
    Share,
    /// Work with no known end, which shows only its status.
    Unknown,
}

/// A bar that is cleared when it is dropped.
pub struct Progress {
    bar: ProgressBar,
    total: Total,
    started: Instant,
    done_at_start: f64,
    next_update: Mutex<Instant>,
}

impl Progress {
    /// `done` is what an earlier start has already finished, in the unit of `total`.
    pub fn new(total: Total, done: f64) -> Self {
        let template = match total {
            Total::Unknown => "{spinner} {msg}",
            _ => "{spinner} {wide_bar} {prefix}\n{msg}",
        };
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = ProgressBar::new(BAR_STEPS as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        let started = Instant::now();
        let first_update = started + if bar.is_hidden() { PLAIN_LINE_INTERVAL } else { Duration::ZERO };
        let progress = Self { bar, total, started, done_at_start: done, next_update: first_update.into() };
        if progress.is_terminal() {
            progress.show(done, "");
            progress.bar.enable_steady_tick(REDRAW_INTERVAL);
        }
        progress
    }

    /// Estimates the time left from the pace after this moment alone.
    #[allow(dead_code, reason = "only training has a slow start")]
    pub fn restart_estimate(&mut self, done: f64) {
        (self.started, self.done_at_start) = (Instant::now(), done);
    }

    pub fn is_terminal(&self) -> bool {
        !self.bar.is_hidden()
    }

    /// Shows the progress if it is time to, and only then calls `status`. It may be called very often.
    pub fn update(&self, done: f64, status: impl FnOnce() -> String) {
        let now = Instant::now();
        if now >= *self.next_update.lock().unwrap_or_else(PoisonError::into_inner) {
            let status = status();
            let pause = now.elapsed().div_f64(MAX_STATUS_TIME_SHARE);
            self.show(done, &status);
            self.pause_updates(pause);
        }
    }

    /// Shows the progress at once. The lines of `status` stand under the bar, or join the plain line.
    pub fn show(&self, done: f64, status: &str) {
        let (share, position) = match self.total {
            Total::Count(total, name) => (done / total.max(1) as f64, format!("{done:.0}/{total} {name}")),
            Total::Share => (done, format!("{:.0}%", 100.0 * done)),
            Total::Unknown => (0.0, String::new()),
        };
        let position =
            position + &self.time_left(done).map(|left| format!(", {left} left")).unwrap_or_default();
        if self.is_terminal() {
            self.bar.set_position((share * BAR_STEPS) as u64);
            self.bar.set_prefix(position);
            self.bar.set_message(status.to_owned());
        } else {
            let parts = [position.as_str()].into_iter().chain(status.lines().map(str::trim));
            self.log(parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; "));
        }
        self.pause_updates(Duration::ZERO);
    }

    /// Writes a line above the bar.
    pub fn log(&self, line: impl std::fmt::Display) {
        self.bar.suspend(|| super::log(line));
    }

    fn pause_updates(&self, at_least: Duration) {
        let interval = if self.is_terminal() { REDRAW_INTERVAL } else { PLAIN_LINE_INTERVAL };
        *self.next_update.lock().unwrap_or_else(PoisonError::into_inner) =
            Instant::now() + interval.max(at_least);
    }

    fn time_left(&self, done: f64) -> Option<humantime::FormattedDuration> {
        let total = match self.total {
            Total::Count(total, _) => total as f64,
            Total::Share => 1.0,
            Total::Unknown => return None,
        };
        let seconds = self.started.elapsed().as_secs_f64() * (total - done) / (done - self.done_at_start);
        (done > self.done_at_start).then(|| humantime::format_duration(Duration::from_secs(seconds as u64)))
    }
}
