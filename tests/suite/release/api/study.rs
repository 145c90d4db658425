//! `chaturanga::study` in version 0.1.0, as `scripts/release_api.py` lists it.

use chaturanga::game::{Game, Rules};
use chaturanga::network::Network;
use chaturanga::study::{Archive, BookOptions, Comparison, Findings, Generations, OpeningTable, Probe, ProbeOptions, Server, ServerOptions};
use serde::Serialize;
use std::fmt::{Debug, Display};
use std::net::SocketAddr;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

fn write_book(archive: &Archive, path: &Path, options: BookOptions) -> anyhow::Result<usize> { chaturanga::study::write_book(archive, path, options) }
fn write_comparison(comparison: &Comparison, path: &Path) -> anyhow::Result<()> { chaturanga::study::write_comparison(comparison, path) }
fn write_lines(archive: &Archive, path: &Path, count: usize, plies: usize) -> anyhow::Result<usize> { chaturanga::study::write_lines(archive, path, count, plies) }
fn write_report(archive: &Archive, path: &Path) -> anyhow::Result<()> { chaturanga::study::write_report(archive, path) }

mod archive_type {
    use super::*;
    fn open(path: &Path, generations: Generations) -> anyhow::Result<Archive> { Archive::open(path, generations) }
    fn rules(it: &Archive) -> Rules { Archive::rules(it) }
    fn network(it: &Archive) -> anyhow::Result<Option<Network>> { Archive::network(it) }
    implements!(Archive: Clone + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod book_options_type {
    use super::*;
    fn field_count(it: BookOptions) -> usize { it.count }
    fn field_plies(it: BookOptions) -> usize { it.plies }
    fn field_margin(it: BookOptions) -> f32 { it.margin }
    implements!(BookOptions: Clone + Copy + Debug + Default + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod comparison_type {
    use super::*;
    fn of(archives: &[Archive], moves: &str) -> anyhow::Result<Comparison> { Comparison::of(archives, moves) }
    fn csv(it: &Comparison) -> anyhow::Result<String> { Comparison::csv(it) }
    implements!(Comparison: Display + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe);
}

mod findings_type {
    use super::*;
    fn of(archive: &Archive) -> anyhow::Result<Findings> { Findings::of(archive) }
    implements!(Findings: RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe);
}

mod generations_type {
    use super::*;
    const ALL: Generations = Generations::ALL;
    implements!(Generations: Clone + Copy + Debug + Display + Eq + FromStr<Err = anyhow::Error> + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe);
}

mod opening_table_type {
    use super::*;
    fn of(archive: &Archive, line: &Game, network: Option<&Network>, nodes: Option<u64>) -> anyhow::Result<OpeningTable> { OpeningTable::of(archive, line, network, nodes) }
    fn csv(it: &OpeningTable) -> anyhow::Result<String> { OpeningTable::csv(it) }
    implements!(OpeningTable: Display + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe);
}

mod probe_type {
    use super::*;
    fn play(network: &Network, line: &Game, options: ProbeOptions, finished: impl Fn() + Sync) -> anyhow::Result<Probe> { Probe::play(network, line, options, finished) }
    fn games(it: &Probe) -> &[Game] { Probe::games(it) }
    fn table(it: &Probe) -> anyhow::Result<OpeningTable> { Probe::table(it) }
    fn write_pgn(it: &Probe, path: &Path) -> anyhow::Result<()> { Probe::write_pgn(it, path) }
    implements!(Probe: RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod probe_options_type {
    use super::*;
    fn field_games(it: ProbeOptions) -> u64 { it.games }
    fn field_nodes(it: ProbeOptions) -> u64 { it.nodes }
    fn field_seed(it: ProbeOptions) -> u64 { it.seed }
    implements!(ProbeOptions: Clone + Copy + Debug + Default + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod server_type {
    use super::*;
    fn bind(host: &str, port: u16, options: ServerOptions) -> anyhow::Result<Server> { Server::bind(host, port, options) }
    fn address(it: &Server) -> anyhow::Result<SocketAddr> { Server::address(it) }
    fn run(it: &Server) { Server::run(it) }
    implements!(Server: RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod server_options_type {
    use super::*;
    fn field_network(it: ServerOptions) -> Option<Network> { it.network }
    fn field_rules(it: ServerOptions) -> Rules { it.rules }
    fn field_search_time(it: ServerOptions) -> Duration { it.search_time }
    implements!(ServerOptions: Clone + Debug + Default + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}
