//! The board in the browser.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use chaturanga::board::{Server, ServerOptions};
use chaturanga::game::Rules;
use chaturanga::network::DeviceChoice;
use chaturanga::store::load_checkpoint;
use chaturanga::tables::Tables;

use crate::common::{RuleFlags, log, say};

const MAX_SEARCH_TIME: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
pub struct Args {
    /// A checkpoint file or a run folder [default: the shipped model of each rule set]
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    #[command(flatten)]
    rules: RuleFlags,
    /// Where a residual network runs: auto, cpu, cuda, cuda:N or mps
    #[arg(long, default_value_t)]
    device: DeviceChoice,
    /// A folder of endgame tables, which may be of several rule sets
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,
    /// The address to listen on; any but loopback lets other machines play
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// The port; 0 takes any that is free
    #[arg(long, default_value_t = 8064)]
    port: u16,
    /// The longest search for one request, up to 10m [default: 10s for a move, 10m for the page's analysis]
    #[arg(long, value_parser = humantime::parse_duration)]
    search_time: Option<Duration>,
}

pub fn run(args: Args) -> Result<()> {
    let mut options = ServerOptions::default();
    if let Some(time) = args.search_time {
        ensure!(time <= MAX_SEARCH_TIME, "--search-time may be 10m at most");
        (options.search_time, options.analysis_time) = (time, time);
    }
    options.network =
        args.checkpoint.map(|path| load_checkpoint(&path)?.on_device(args.device)).transpose()?;
    options.network.iter().filter_map(|network| network.device_notice()).for_each(log);
    options.rules = args
        .rules
        .or(options.network.as_ref().map_or_else(Rules::default, |network| network.info().rules))?;
    options.tables = args.tables.map(|folder| Tables::open_for(&folder, &options.rules)).transpose()?;
    let server = Server::bind(&args.host, args.port, options)?;
    let address = server.address()?;
    if !address.ip().is_loopback() {
        log("There is no password: whoever can reach this address can run searches here.");
    }
    log("Open this in a browser; Ctrl-C stops the server.");
    say(format!("http://{address}/"))?;
    server.run();
    Ok(())
}
