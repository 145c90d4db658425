//! The flags that choose a network and its rules, and the command `uci`.

use std::io::{self, BufReader, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;
use chaturanga::engine;
use chaturanga::game::Rules;
use chaturanga::network::{DeviceChoice, Network};
use chaturanga::store;
use chaturanga::tables::Tables;

use crate::common::{RuleFlags, log};

#[derive(clap::Args, Default)]
pub struct NetworkFlags {
    /// A checkpoint or run folder, which plays its own rules unless told otherwise [default: the shipped model]
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Where a residual network runs: auto, cpu, cuda, cuda:N or mps
    #[arg(long, default_value_t)]
    device: DeviceChoice,
    /// A folder of endgame tables for the search
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,
    #[command(flatten)]
    rules: RuleFlags,
}

impl NetworkFlags {
    /// The network and the rules that it is to play, with a notice if they are not its own.
    pub fn open(&self) -> Result<(Network, Rules)> {
        let own = self.checkpoint.as_deref().map(store::load_checkpoint).transpose()?;
        let rules = self.rules.or(own.as_ref().map(|network| network.info().rules).unwrap_or_default())?;
        let network = own.map_or_else(|| Network::shipped(&rules), Ok)?.on_device(self.device)?;
        for notice in network.fit(&rules)?.into_iter().chain(network.device_notice()) {
            log(format_args!("note: {notice}"));
        }
        Ok((network, rules))
    }

    pub fn tables(&self, rules: &Rules) -> Result<Option<Tables>> {
        self.tables.as_ref().map(|folder| Tables::open_for(folder, rules)).transpose()
    }
}

pub fn run_uci(flags: NetworkFlags) -> Result<()> {
    let rules = flags.rules.are_given().then(|| flags.open()).transpose()?.map(|(_, rules)| rules);
    if io::stdin().is_terminal() {
        log(
            "This is a UCI and XBoard engine; `quit` leaves it. `chaturanga-eval --help` lists the other commands.",
        );
    }
    engine::serve(
        flags.device,
        flags.checkpoint.as_deref(),
        flags.tables.as_deref(),
        rules,
        BufReader::new(io::stdin()),
        io::stdout(),
    )
}
