//! The command that measures speed.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use chaturanga::arena::bench::{self, DeepSignature};
use chaturanga::game::Rules;
use chaturanga::network::{DeviceChoice, Network};
use chaturanga::store::load_checkpoint;

use crate::common::{log, say};

#[derive(clap::Args)]
pub struct Args {
    /// A checkpoint or run folder, which also sets the rules [default: the shipped shatranj model]
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// How long to measure each speed; 0 prints only the node counts
    #[arg(long, default_value = "1s", value_parser = humantime::parse_duration)]
    time: Duration,
    /// The threads to compare with one
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: u16,
    /// Where a residual network runs: auto, cpu, cuda, cuda:N or mps
    #[arg(long, default_value_t)]
    device: DeviceChoice,
}

pub fn run(args: Args) -> Result<()> {
    if !args.time.is_zero() {
        print_speeds(args)?;
    }
    say(format!("{:<40}{:>14}", "signature nodes", bench::signature()?))?;
    // The form that OpenBench reads.
    let DeepSignature { nodes, elapsed } = bench::deep_signature()?;
    say(format!("{nodes} nodes {:.0} nps", nodes as f64 / elapsed.as_secs_f64()))
}

fn print_speeds(args: Args) -> Result<()> {
    let network = match &args.checkpoint {
        Some(path) => load_checkpoint(path)?,
        None => Network::shipped(&Rules::preset("shatranj")?)?,
    };
    let network = network.on_device(args.device)?;
    network.device_notice().into_iter().for_each(log);
    say(format!("{}, {}", network.info().rules, network.info().architecture))?;
    let time = args.time.clamp(Duration::from_millis(1), Duration::from_secs(3600));
    let mut report =
        |name: &str, value: f64| say(format!("{name:<40}{value:>14.*}", if value < 1000.0 { 2 } else { 0 }));
    bench::speeds(&network, time, args.threads.into(), &mut report)?;
    #[cfg(all(feature = "torch", feature = "store"))]
    chaturanga::train::bench::step_figures(&network, time, args.threads.into(), &mut report)?;
    Ok(())
}
