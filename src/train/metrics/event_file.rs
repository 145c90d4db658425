//! TensorBoard's event files: TFRecords that each hold one `Event` of TensorFlow's `event.proto`.
//!
//! A running TensorBoard keeps its file open and never goes back in it. So files are only added
//! and appended to, and a point is withdrawn with `SessionLog.START`.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use prost::Message;

use crate::store::RunFolder;

const PREFIX: &str = "events.out.tfevents.";
const SUFFIX: &str = ".chaturanga";
const STATUS_START: i32 = 1;

#[derive(Message)]
pub(super) struct TensorBoardEvent {
    #[prost(double, tag = "1")]
    wall_time: f64,
    #[prost(int64, tag = "2")]
    step: i64,
    #[prost(string, optional, tag = "3")]
    file_version: Option<String>,
    #[prost(message, optional, tag = "5")]
    summary: Option<Summary>,
    #[prost(message, optional, tag = "7")]
    session_log: Option<SessionLog>,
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

#[derive(Message)]
struct SessionLog {
    #[prost(int32, tag = "1")]
    status: i32,
}

impl TensorBoardEvent {
    pub fn scalars(step: u32, wall_time: f64, scalars: impl IntoIterator<Item = (String, f64)>) -> Self {
        let values = scalars.into_iter().map(|(tag, value)| Scalar { tag, value: Some(value as f32) });
        let summary = Some(Summary { values: values.collect() });
        Self { wall_time, step: step.into(), summary, ..Self::default() }
    }

    /// Makes TensorBoard drop every point from that step on.
    pub fn restart_at(step: u32) -> Self {
        let session_log = Some(SessionLog { status: STATUS_START });
        Self { wall_time: now(), step: step.into(), session_log, ..Self::default() }
    }

    /// The length and the event, each followed by its masked checksum.
    fn record(&self) -> Vec<u8> {
        let checksum =
            |bytes: &[u8]| crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes();
        let data = self.encode_to_vec();
        let length = (data.len() as u64).to_le_bytes();
        [&length[..], &checksum(&length), &data, &checksum(&data)].concat()
    }
}

/// Seconds since 1970.
pub(super) fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

/// The time stamp in the name of the folder's newest event file.
pub(super) fn newest_stamp(folder: &Path) -> Option<u64> {
    let stamp = |name: &str| name.strip_prefix(PREFIX)?.strip_suffix(SUFFIX)?.parse::<u64>().ok();
    fs::read_dir(folder).ok()?.flatten().filter_map(|entry| stamp(entry.file_name().to_str()?)).max()
}

pub(super) struct EventFile {
    path: PathBuf,
    file: File,
}

impl EventFile {
    /// Adds a file to a folder of the run. It replaces the older files' points from `first_step` on.
    pub fn create(run: &RunFolder, folder: &Path, first_step: u32) -> Result<Self> {
        // A running TensorBoard moves on only to a file whose name sorts later.
        let stamp = newest_stamp(folder).map_or(0, |stamp| stamp.saturating_add(1)).max(now() as u64);
        let path = folder.join(format!("{PREFIX}{stamp}{SUFFIX}"));
        let file_version = Some("brain.Event:2".into());
        let version = TensorBoardEvent { wall_time: now(), file_version, ..Default::default() };
        // TensorBoard ignores the first restart that it sees, and the first release's files have none.
        let restart = TensorBoardEvent::restart_at(first_step).record();
        run.write(&path, &[version.record(), restart.clone(), restart].concat())?;
        let file = File::options().append(true).open(&path);
        Ok(Self { file: file.with_context(|| format!("cannot write {}", path.display()))?, path })
    }

    pub fn append(&mut self, events: impl IntoIterator<Item = TensorBoardEvent>) -> Result<()> {
        let bytes: Vec<u8> = events.into_iter().flat_map(|event| event.record()).collect();
        self.file.write_all(&bytes).with_context(|| format!("cannot write {}", self.path.display()))
    }
}
