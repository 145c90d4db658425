//! Showing a run's progress: a bar on a terminal, and plain lines elsewhere.

use std::collections::BTreeMap;
use std::io::Write;
use std::time::{Duration, Instant};

use chaturanga::arena::Tally;
use chaturanga::store::{Metrics, Ratings, Strength, WorkerRate};
use chaturanga::train::TrainEvent;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};

const BAR_STEPS: f64 = 1000.0;
const PLAIN_LINE_INTERVAL: Duration = Duration::from_secs(10);
/// A worker that has added nothing for this long is no longer shown.
const WORKER_SILENCE: Duration = Duration::from_secs(120);
/// With more workers, only the stalest are listed; `metrics.jsonl` has them all.
const MAX_WORKER_LINES: usize = 8;

pub struct Progress {
    bar: ProgressBar,
    /// When training began here, and the share of the budget that was spent by then.
    began: (Instant, f64),
    /// What the last generation did.
    lines: Vec<String>,
    /// Each worker's last rates, and when they came.
    workers: BTreeMap<String, (WorkerRate, Instant)>,
    /// When a plain line last told of a generation, and of anything at all.
    last_generation_line: Option<Instant>,
    last_line: Option<Instant>,
}

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{spinner} {wide_bar} {percent:>3}% {prefix}\n{msg}");
        Self {
            bar: ProgressBar::new(BAR_STEPS as u64).with_style(style.expect("the template is valid")),
            began: (Instant::now(), 0.0),
            lines: Vec::new(),
            workers: BTreeMap::new(),
            last_generation_line: None,
            last_line: None,
        }
    }

    pub fn show(&mut self, event: TrainEvent<'_>) {
        match event {
            TrainEvent::Started { info, threads, device, spent, .. } => {
                let verb = match info.progress.generation {
                    0 => "Training".into(),
                    generation => format!("Resuming at generation {generation}:"),
                };
                let (rules, architecture) = (info.rules, info.architecture);
                let line = format!(
                    "{verb} {rules} with a {architecture} network, {threads} threads, device {device}"
                );
                log(&self.bar, &line);
                self.began = (Instant::now(), spent);
                self.bar.set_position((spent * BAR_STEPS) as u64);
                self.bar.enable_steady_tick(Duration::from_millis(250));
            }
            TrainEvent::Busy { activity, spent, .. } => {
                self.draw(spent, Some(activity));
                if self.bar.is_hidden() && is_older(self.last_line, 2 * PLAIN_LINE_INTERVAL) {
                    self.plain(spent, activity);
                }
            }
            TrainEvent::Generation { metrics, spent, .. } => self.generation(metrics, spent),
            TrainEvent::Rated { ratings, spent, .. } if spent < 1.0 => {
                let gain = ratings
                    .gain
                    .filter(|gain| gain.over > 0)
                    .map(|gain| format!("; {gain}"))
                    .unwrap_or_default();
                log(&self.bar, &format!("{:.0}%: {}{gain}", spent * 100.0, describe_ratings(ratings)));
            }
            TrainEvent::Notice(text) => log(&self.bar, &format!("warning: {text}")),
            _ => {}
        }
    }

    fn generation(&mut self, metrics: &Metrics, spent: f64) {
        self.lines = status(metrics).into();
        self.workers
            .extend(metrics.workers.iter().map(|rate| (rate.name.clone(), (rate.clone(), Instant::now()))));
        if !self.workers.is_empty() {
            self.lines[1] +=
                &format!(", reuse {:.1}", metrics.samples as f64 / metrics.positions.max(1) as f64);
        }
        self.draw(spent, None);
        if self.bar.is_hidden() && (spent >= 1.0 || is_older(self.last_generation_line, PLAIN_LINE_INTERVAL))
        {
            self.last_generation_line = Some(Instant::now());
            self.plain(spent, &self.lines.join("; "));
            self.worker_lines().iter().for_each(|line| log(&self.bar, line));
        }
        for strength in &metrics.strength {
            log(&self.bar, &format!("{:.0}%: {}", spent * 100.0, describe(strength)));
        }
    }

    fn draw(&mut self, spent: f64, activity: Option<&str>) {
        self.workers.retain(|_, (_, seen)| seen.elapsed() < WORKER_SILENCE);
        if !self.bar.is_hidden() {
            let lines =
                [self.lines.clone(), self.worker_lines(), Vec::from_iter(activity.map(str::to_owned))];
            self.bar.set_position((spent * BAR_STEPS) as u64);
            self.bar.set_prefix(self.time_left(spent).unwrap_or_default());
            self.bar.set_message(lines.concat().join("\n"));
        }
    }

    fn plain(&mut self, spent: f64, text: &str) {
        let left = self.time_left(spent).map_or_else(String::new, |left| format!(", {left}"));
        self.last_line = Some(Instant::now());
        log(&self.bar, &format!("{:.0}%{left}; {text}", spent * 100.0));
    }

    fn time_left(&self, spent: f64) -> Option<String> {
        let (began, gained) = (self.began.0, spent - self.began.1);
        let seconds = (gained > 0.0).then(|| began.elapsed().as_secs_f64() * (1.0 - spent) / gained)?;
        Some(format!("{} left", humantime::format_duration(Duration::from_secs(seconds as u64))))
    }

    fn worker_lines(&self) -> Vec<String> {
        let mut rates: Vec<&WorkerRate> = self.workers.values().map(|(rate, _)| rate).collect();
        let mut lines = Vec::new();
        if rates.len() > MAX_WORKER_LINES {
            let total: f64 = rates.iter().map(|rate| rate.games_per_second).sum();
            lines.push(format!("  {} workers, {total:.1} games/s together; the stalest:", rates.len()));
            rates.sort_by(|one, other| other.generations_behind.total_cmp(&one.generations_behind));
        }
        lines.extend(rates.iter().take(MAX_WORKER_LINES).map(|rate| {
            format!(
                "  {}: {:.1} games/s, {} playouts/s, {:.1} generations behind",
                rate.name.escape_debug(),
                rate.games_per_second,
                HumanCount(rate.playouts_per_second as u64),
                rate.generations_behind
            )
        }));
        lines
    }
}

fn is_older(time: Option<Instant>, age: Duration) -> bool {
    time.is_none_or(|time| time.elapsed() >= age)
}

/// Writes a line above the bar. A closed terminal or pipe must not cost the run.
pub fn log(bar: &ProgressBar, line: &str) {
    let _ = bar.suspend(|| writeln!(std::io::stderr(), "{line}"));
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn status(metrics: &Metrics) -> [String; 3] {
    let loss = |loss: Option<f64>| loss.map_or_else(|| "-".into(), |loss| format!("{loss:.3}"));
    let total = metrics.endings.values().sum::<u64>().max(1) as f64;
    let mut endings: Vec<_> = metrics.endings.iter().collect();
    endings.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let endings: Vec<String> = endings
        .into_iter()
        .map(|(name, &count)| format!("{name} {:.0}%", 100.0 * count as f64 / total))
        .collect();
    [
        format!(
            "generation {}, {} games, {:.1} games/s, {} playouts/s",
            metrics.generation,
            HumanCount(metrics.games),
            metrics.games_per_second,
            HumanCount(metrics.playouts_per_second as u64)
        ),
        format!(
            "value loss {}, policy loss {}, draws {:.0}%, {:.0} plies",
            loss(metrics.value_loss),
            loss(metrics.policy_loss),
            metrics.draw_rate * 100.0,
            metrics.mean_plies
        ),
        endings.join(", "),
    ]
}

/// A match against a baseline in a sentence.
pub fn describe(strength: &Strength) -> String {
    let Strength { opponent, nodes, wins, draws, losses, .. } = strength;
    let tally = Tally { wins: *wins, draws: *draws, losses: *losses };
    format!("Against {opponent} at {nodes} nodes: {tally}")
}

/// The newest checkpoint's rating in a sentence.
pub fn describe_ratings(ratings: &Ratings) -> String {
    let (Some(first), Some(newest)) = (ratings.checkpoints.first(), ratings.checkpoints.last()) else {
        return "No checkpoint is rated yet".into();
    };
    format!(
        "Generation {} is rated {:+.0} Elo ({:+.0} to {:+.0}{}) against generation {}, at {} nodes",
        newest.generation,
        newest.elo,
        newest.low,
        newest.high,
        if newest.is_lower_bound { " or more" } else { "" },
        first.generation,
        ratings.nodes
    )
}
