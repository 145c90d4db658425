//! `chaturanga::bench` in version 0.1.0, as `scripts/release_api.py` lists it.

use chaturanga::bench::Report;
use chaturanga::network::Network;
use std::time::Duration;

fn report_alias<'a>(it: Report<'a>) -> &'a mut dyn FnMut(&str, f64) -> anyhow::Result<()> { it }
fn signature() -> anyhow::Result<u64> { chaturanga::bench::signature() }
fn speeds(network: &Network, time: Duration, threads: usize, report: Report<'_>) -> anyhow::Result<()> { chaturanga::bench::speeds(network, time, threads, report) }
