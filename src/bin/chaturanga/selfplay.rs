//! The worker's command.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use chaturanga::train::{self, WorkEvent, WorkRequest, WorkSummary};
use indicatif::HumanCount;

use crate::common::progress::{Progress, Total};
use crate::common::say;
use crate::train::signals;

#[derive(clap::Args)]
pub struct Args {
    /// The run's folder
    #[arg(long, value_name = "DIR")]
    run: PathBuf,
    /// Threads that play [default: every core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Stop after this long, such as 90s or 1h [default: when the run ends]
    #[arg(long, value_parser = humantime::parse_duration)]
    time: Option<Duration>,
    /// Where Torch runs: auto, cpu, cuda, cuda:N or mps
    #[arg(long, default_value = "auto")]
    device: String,
    /// What the trainer calls this worker, before a random ending
    #[arg(long, default_value = "worker")]
    name: String,
    /// How long to wait for a trainer to begin the run
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = humantime::parse_duration)]
    wait: Duration,
}

pub fn run(args: Args) -> Result<()> {
    let mut request = WorkRequest::new(args.run);
    (request.name, request.device) = (args.name, args.device);
    (request.threads, request.time, request.wait) = (args.threads.unwrap_or(0), args.time, args.wait);
    let bar = Progress::new(Total::Unknown, 0.0);
    let summary = train::work(&request, &*signals()?, &mut |event| match event {
        WorkEvent::Started { name, info, threads, device, .. } => bar.log(format!(
            "{name} plays {} with a {} network, {threads} threads, device {device}",
            info.rules, info.architecture
        )),
        WorkEvent::Delivered(summary) => bar.show(0.0, &describe(summary)),
        WorkEvent::Notice(text) => bar.log(format!("warning: {text}")),
        _ => {}
    });
    drop(bar);
    let summary = summary?;
    let ending = if summary.run_finished { " The run is finished." } else { "" };
    say(format!("Added {} games in {:.1} s.{ending}", summary.games, summary.seconds))
}

fn describe(summary: &WorkSummary) -> String {
    format!(
        "generation {}, {} games, {:.1} games/s, {} playouts/s",
        summary.generation,
        HumanCount(summary.games),
        summary.games as f64 / summary.seconds,
        HumanCount((summary.playouts as f64 / summary.seconds) as u64)
    )
}
