//! Showing a run's progress: a bar on a terminal, and plain lines elsewhere.

use std::time::{Duration, Instant};

use chaturanga::arena::Tally;
use chaturanga::store::{Metrics, Strength};
use chaturanga::train::Event;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};

const BAR_STEPS: f64 = 1000.0;
const PLAIN_LINE_INTERVAL: Duration = Duration::from_secs(10);

pub struct Progress {
    bar: ProgressBar,
    /// When training began here, and the share of the budget that was spent by then.
    began: (Instant, f64),
    last_line: Option<Instant>,
}

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{spinner} {wide_bar} {percent:>3}% {prefix}\n{msg}");
        let bar = ProgressBar::new(BAR_STEPS as u64).with_style(style.expect("the template is valid"));
        Self { bar, began: (Instant::now(), 0.0), last_line: None }
    }

    pub fn show(&mut self, event: Event<'_>) {
        match event {
            Event::Started { info, threads, device, spent, .. } => {
                let verb = match info.progress.generation {
                    0 => "Training".into(),
                    generation => format!("Resuming at generation {generation}:"),
                };
                self.log(&format!(
                    "{verb} {} with a {} network, {threads} threads, device {device}",
                    info.rules, info.architecture
                ));
                self.began = (Instant::now(), spent);
                self.bar.set_position((spent * BAR_STEPS) as u64);
                self.bar.enable_steady_tick(Duration::from_millis(250));
            }
            Event::Generation { metrics, spent, .. } => self.generation(metrics, spent),
            Event::Notice(text) => self.log(&format!("warning: {text}")),
            _ => {}
        }
    }

    fn generation(&mut self, metrics: &Metrics, spent: f64) {
        let seconds_left =
            self.began.0.elapsed().as_secs_f64() * (1.0 - spent) / (spent - self.began.1).max(1e-9);
        let left = format!("{} left", humantime::format_duration(Duration::from_secs(seconds_left as u64)));
        let lines = status(metrics);
        if !self.bar.is_hidden() {
            self.bar.set_position((spent * BAR_STEPS) as u64);
            self.bar.set_prefix(left);
            self.bar.set_message(lines.join("\n"));
        } else if spent >= 1.0 || self.last_line.is_none_or(|time| time.elapsed() >= PLAIN_LINE_INTERVAL) {
            self.last_line = Some(Instant::now());
            self.log(&format!("{:.0}%, {left}; {}", spent * 100.0, lines.join("; ")));
        }
        // The last matches belong to the final report.
        for strength in metrics.strength.iter().filter(|_| spent < 1.0) {
            self.log(&format!("{:.0}%: {}", spent * 100.0, describe(strength)));
        }
    }

    fn log(&self, line: &str) {
        use std::io::Write;
        // A closed terminal or pipe must not cost the run.
        let _ = self.bar.suspend(|| writeln!(std::io::stderr(), "{line}"));
    }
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

/// A quick match in a sentence.
pub fn describe(strength: &Strength) -> String {
    let Strength { opponent, nodes, wins, draws, losses } = strength;
    let tally = Tally { wins: *wins, draws: *draws, losses: *losses };
    format!("Against {opponent} at {nodes} nodes: {tally}")
}
