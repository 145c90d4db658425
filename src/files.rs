//! Reading users' text files, and writing files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

/// The most bytes in a rules, training or tournament TOML file.
pub(crate) const SETTINGS_LIMIT: u64 = 1 << 20;

/// The ending of a file that is still being written.
pub(crate) const UNFINISHED: &str = ".part";

const COMPRESSED: [(&[u8], &str); 6] = [
    (b"\x1f\x8b", "gzip"),
    (b"PK\x03\x04", "zip"),
    (b"\x28\xb5\x2f\xfd", "zstd"),
    (b"BZh9", "bzip2"),
    (b"\xfd7zXZ", "xz"),
    (b"7z\xbc\xaf", "7z"),
];

/// Reads a text file of at most `limit` bytes: UTF-8, or what its byte order mark says.
pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String> {
    let name = path.display();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {name}"))?;
    if let Some((_, format)) = COMPRESSED.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        bail!("{name} is a compressed ({format}) file; unpack it first");
    }
    ensure!(bytes.len() as u64 <= limit, "{name} is larger than the limit of {} MiB", limit >> 20);
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!text.contains('\0'), "{name} is a binary file, not text; save it as UTF-8");
    Ok(text.into_owned())
}

/// Lets `fill` write a temporary file beside `path`, then syncs it and renames it to `path`.
/// Missing folders are made. After a failure or a crash, whatever was at `path` is untouched.
pub(crate) fn publish(path: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let attempt = || -> Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let temporary = tempfile::Builder::new()
            .prefix(".")
            .suffix(UNFINISHED)
            .make_in(folder, |name| File::create_new(name))?
            .into_temp_path();
        fill(&temporary)?;
        File::open(&temporary)?.sync_all()?;
        temporary.persist(path).map_err(|failure| failure.error)?;
        Ok(File::open(folder)?.sync_all()?)
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// [`publish`] for content that is streamed.
pub(crate) fn publish_with(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    publish(path, |temporary| {
        let mut out = BufWriter::new(File::create(temporary)?);
        write(&mut out)?;
        Ok(out.flush()?)
    })
}

/// [`publish`] for content that is at hand.
pub(crate) fn publish_bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    publish(path, |temporary| Ok(fs::write(temporary, bytes)?))
}
