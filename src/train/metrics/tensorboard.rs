//! A run's metrics as TensorBoard scalars, under `tensorboard/` in its folder.
//!
//! An event file is a series of TFRecords, each holding one `Event` of TensorFlow's `event.proto`.
//! It is derived from `metrics.jsonl`, so it is written anew at each start and never synced.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use prost::Message;

use crate::arena::Tally;
use crate::files;
use crate::game::Reason;
use crate::store::Metrics;

const PREFIX: &str = "events.out.tfevents.";
const SUFFIX: &str = ".chaturanga";

#[derive(Message)]
struct Event {
    #[prost(double, tag = "1")]
    wall_time: f64,
    #[prost(int64, tag = "2")]
    step: i64,
    #[prost(string, optional, tag = "3")]
    file_version: Option<String>,
    #[prost(message, optional, tag = "5")]
    summary: Option<Summary>,
}

#[derive(Message)]
struct Summary {
    #[prost(message, repeated, tag = "1")]
    values: Vec<Scalar>,
}

#[derive(Message)]
struct Scalar {
    #[prost(string, tag = "1")]
    tag: String,
    /// Optional, because a plain 0 would be left out and the scalar lost.
    #[prost(float, optional, tag = "2")]
    value: Option<f32>,
}

/// An open event file.
pub(crate) struct TensorBoard {
    path: PathBuf,
    file: File,
    /// When the run would have begun had it never stopped, so that relative time is training time.
    epoch: f64,
}

impl TensorBoard {
    /// Replaces the run's event file with one that holds exactly `so_far`.
    pub fn open(run: &Path, so_far: &[Metrics]) -> Result<Self> {
        let folder = run.join("tensorboard");
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let stamp = |name: &str| name.strip_prefix(PREFIX)?.strip_suffix(SUFFIX)?.parse::<u64>().ok();
        let older: Vec<_> =
            entries.filter_map(|entry| Some((stamp(entry.file_name().to_str()?)?, entry.path()))).collect();
        let now = SystemTime::UNIX_EPOCH.elapsed()?;
        // A running TensorBoard moves on only to a file whose name sorts later.
        let stamp = older.iter().map(|(stamp, _)| stamp.saturating_add(1)).fold(now.as_secs(), u64::max);
        let path = folder.join(format!("{PREFIX}{stamp}{SUFFIX}"));
        let epoch = now.as_secs_f64() - so_far.last().map_or(0.0, |line| line.seconds);

        let version =
            Event { wall_time: epoch, file_version: Some("brain.Event:2".into()), ..Event::default() };
        let events = [version].into_iter().chain(so_far.iter().map(|line| event(line, epoch)));
        files::publish_bytes(&path, &events.flat_map(|event| record(&event)).collect::<Vec<_>>())?;
        for (_, stale) in older {
            fs::remove_file(&stale).with_context(|| format!("cannot remove {}", stale.display()))?;
        }
        let file = File::options()
            .append(true)
            .open(&path)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { path, file, epoch })
    }

    /// Adds one generation.
    pub fn append(&mut self, line: &Metrics) -> Result<()> {
        self.file
            .write_all(&record(&event(line, self.epoch)))
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}

fn event(line: &Metrics, epoch: f64) -> Event {
    let named = [
        ("loss/value", line.value_loss),
        ("loss/policy", line.policy_loss),
        ("games/draw_rate", Some(line.draw_rate)),
        ("games/mean_plies", Some(line.mean_plies)),
        ("progress/games", Some(line.games as f64)),
        ("progress/positions", Some(line.positions as f64)),
        ("schedule/learning_rate", Some(line.learning_rate)),
        ("schedule/simulations", Some(line.simulations.into())),
        ("speed/games_per_second", Some(line.games_per_second)),
        ("speed/playouts_per_second", Some(line.playouts_per_second)),
    ];
    let mut scalars: Vec<(String, f64)> =
        named.into_iter().filter_map(|(tag, value)| Some((tag.into(), value?))).collect();
    let ended = line.endings.values().sum::<u64>() as f64;
    scalars.extend(Reason::ALL.iter().filter(|_| ended > 0.0).map(|reason| {
        (
            format!("endings/{reason}"),
            line.endings.get(reason.name()).map_or(0.0, |&games| games as f64 / ended),
        )
    }));
    scalars.extend(line.strength.iter().map(|played| {
        let results = Tally { wins: played.wins, draws: played.draws, losses: played.losses };
        (format!("elo/{}", played.opponent), results.elo())
    }));
    let values = scalars
        .into_iter()
        .map(|(tag, value)| Scalar { tag: tag.replace(' ', "_"), value: Some(value as f32) });
    let summary = Some(Summary { values: values.collect() });
    Event { wall_time: epoch + line.seconds, step: line.generation.into(), file_version: None, summary }
}

/// The length and the event, each followed by its masked checksum.
fn record(event: &Event) -> Vec<u8> {
    let checksum =
        |bytes: &[u8]| crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes();
    let data = event.encode_to_vec();
    let length = (data.len() as u64).to_le_bytes();
    [&length[..], &checksum(&length), &data, &checksum(&data)].concat()
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use serde_json::{Value, json};

    use super::TensorBoard;
    use crate::store::{Metrics, Strength};

    const READER: &str = "
import json, sys
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
events = EventAccumulator(sys.argv[1]).Reload()
print(json.dumps({tag: [[at.step, at.value] for at in events.Scalars(tag)] for tag in events.Tags()['scalars']}))";

    #[test]
    fn tensorboard_reads_a_run_that_was_resumed_from_an_earlier_generation() {
        let line = |generation, loss| Metrics { generation, value_loss: loss, ..Metrics::default() };
        let run = tempfile::tempdir().unwrap();
        let lines = [line(1, None), line(2, Some(0.75)), line(3, Some(9.0)), line(4, Some(9.0))];
        let mut board = TensorBoard::open(run.path(), &[]).unwrap();
        lines.iter().for_each(|line| board.append(line).unwrap());

        let strength = vec![Strength { opponent: "random".into(), nodes: 1, wins: 5, draws: 0, losses: 5 }];
        let endings = [("bare raja".into(), 1), ("checkmate".into(), 3)].into();
        let mut board = TensorBoard::open(run.path(), &lines[..2]).unwrap();
        board.append(&Metrics { strength, endings, ..line(3, Some(0.5)) }).unwrap();

        let mut python = Command::new(env!("CHATURANGA_TEST_PYTHON"));
        let output = python.args(["-c", READER]).arg(run.path().join("tensorboard")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let scalars: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(scalars["loss/value"], json!([[2, 0.75], [3, 0.5]]));
        assert_eq!(scalars["games/draw_rate"], json!([[1, 0.0], [2, 0.0], [3, 0.0]]));
        assert_eq!(scalars["endings/bare_raja"], json!([[3, 0.25]]));
        assert_eq!(scalars["elo/random"][0][1].as_f64(), Some(0.0));
    }
}
