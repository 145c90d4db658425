//! One table's file, which `docs/formats.md` describes.

use std::fs::File;
use std::io::{Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;
use memmap2::Mmap;
use serde::{Deserialize, Serialize};

use super::entry::Word;
use super::layout::Layout;
use super::material::Material;
use crate::game::Rules;
use crate::support::files;

pub(super) const EXTENSION: &str = "table";
/// A block is small enough to unpack during a search.
pub(super) const BLOCK_WORDS: usize = 1024;

const MAGIC: &[u8; 8] = b"CHATURTB";
const VERSION: u32 = 1;
/// The magic, the version, and the length and checksum of the header.
const PREFIX_BYTES: usize = 20;

/// What a table holds, in figures.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// The ending.
    pub material: Material,
    /// With White to move, and with Black to move.
    pub to_move: [Shares; 2],
    /// The longest win of White and of Black, if that side has any.
    pub longest: [Option<LongestWin>; 2],
}

/// The shares of all legal positions with one side to move, by their result for that side.
#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shares {
    /// Of wins.
    pub win: f64,
    /// Of draws.
    pub draw: f64,
    /// Of losses.
    pub loss: f64,
}

/// A won position that is farthest from a capture, a Padati move or the end.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LongestWin {
    /// Its [`Entry::distance`](super::Entry::distance).
    pub plies: u16,
    /// The position, in which either side may be to move.
    pub fen: String,
}

#[derive(Serialize, Deserialize)]
struct Header {
    /// As [`Material::rules_that_matter`] gives them.
    rules: Rules,
    summary: Summary,
    /// For each block, the length and checksum of its results and then of its distances.
    parts: Vec<(u32, u32)>,
}

/// A block's two parts, compressed.
pub(super) struct PackedBlock([Vec<u8>; 2]);

impl PackedBlock {
    /// `distances` are those of the decisive positions, in order.
    pub fn new(words: &[Word], distances: &[u16]) -> Result<Self> {
        let bits = words.iter().map(|word| word.won).chain(words.iter().map(|word| word.lost));
        let mut bytes: Vec<u8> = distances.iter().map(|&distance| distance as u8).collect();
        if distances.iter().any(|&distance| distance > 255) {
            bytes.extend(distances.iter().map(|&distance| (distance >> 8) as u8));
        }
        let results: Vec<[u8; 8]> = bits.map(u64::to_le_bytes).collect();
        Ok(Self([compressed(results.as_flattened())?, compressed(&bytes)?]))
    }
}

fn compressed(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(4));
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}

/// The name tells apart the tables of several rule sets in one folder. Only the header is believed.
pub(super) fn path_in(folder: &Path, material: Material, rules: &Rules) -> Result<PathBuf> {
    let checksum = crc32fast::hash(&serde_json::to_vec(&material.rules_that_matter(rules))?);
    Ok(folder.join(format!("{material}-{checksum:08x}.{EXTENSION}")))
}

pub(super) fn write(path: &Path, rules: &Rules, summary: Summary, blocks: &[PackedBlock]) -> Result<()> {
    let parts = || blocks.iter().flat_map(|block| &block.0);
    let header = serde_json::to_vec(&Header {
        rules: summary.material.rules_that_matter(rules),
        summary,
        parts: parts().map(|part| (part.len() as u32, crc32fast::hash(part))).collect(),
    })?;
    files::publish_with(path, |out| {
        out.write_all(MAGIC)?;
        for number in [VERSION, header.len() as u32, crc32fast::hash(&header)] {
            out.write_all(&number.to_le_bytes())?;
        }
        Ok([&header].into_iter().chain(parts()).try_for_each(|bytes| out.write_all(bytes))?)
    })
}

/// A table that is open for reading. Each part is checked as it is read.
pub(super) struct TableFile {
    pub path: PathBuf,
    pub layout: Layout,
    pub summary: Summary,
    bytes: Mmap,
    parts: Vec<(Range<usize>, u32)>,
}

impl TableFile {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        // SAFETY: a table is only ever replaced by a rename, which leaves the mapped file as it is.
        let bytes = unsafe { Mmap::map(&file) }.with_context(|| format!("cannot read {}", path.display()))?;
        let prefix = bytes.get(..PREFIX_BYTES).filter(|prefix| prefix.starts_with(MAGIC));
        let numbers = prefix.with_context(|| damage(path))?[MAGIC.len()..].as_chunks().0;
        let [version, length, checksum] = [0, 1, 2].map(|place| u32::from_le_bytes(numbers[place]));
        ensure!(
            version == VERSION,
            "{} is a table of version {version}, and this program reads version {VERSION}",
            path.display()
        );
        let mut end = PREFIX_BYTES + length as usize;
        let header = bytes.get(PREFIX_BYTES..end).filter(|header| crc32fast::hash(header) == checksum);
        let header = header.and_then(|header| serde_json::from_slice(header).ok());
        let Header { rules, summary, parts } = header.with_context(|| damage(path))?;
        let placed = |(length, checksum): (u32, u32)| {
            end += length as usize;
            (end - length as usize..end, checksum)
        };
        let parts: Vec<_> = parts.into_iter().map(placed).collect();
        let layout = Layout::new(summary.material, &rules);
        ensure!(end == bytes.len() && parts.len() == 2 * layout.words().div_ceil(BLOCK_WORDS), damage(path));
        Ok(Self { path: path.to_owned(), layout, summary, bytes, parts })
    }

    pub fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    /// Checks every part at once.
    pub fn verify(&self) -> Result<()> {
        (0..self.parts.len()).try_for_each(|part| self.checked(part).map(drop))
    }

    fn checked(&self, part: usize) -> Result<&[u8]> {
        let (range, checksum) = self.parts[part].clone();
        ensure!(crc32fast::hash(&self.bytes[range.clone()]) == checksum, damage(&self.path));
        Ok(&self.bytes[range])
    }

    fn unpacked(&self, part: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(BLOCK_WORDS * size_of::<Word>());
        let mut decoder = DeflateDecoder::new(self.checked(part)?).take(BLOCK_WORDS as u64 * 64 * 2);
        decoder.read_to_end(&mut bytes).with_context(|| damage(&self.path))?;
        Ok(bytes)
    }

    pub fn results(&self, block: usize) -> Result<Vec<Word>> {
        let (bytes, count) =
            (self.unpacked(2 * block)?, BLOCK_WORDS.min(self.layout.words() - block * BLOCK_WORDS));
        ensure!(bytes.len() == count * size_of::<Word>(), damage(&self.path));
        let (won, lost) = bytes.as_chunks().0.split_at(count);
        let word = |(&won, &lost)| Word { won: u64::from_le_bytes(won), lost: u64::from_le_bytes(lost) };
        Ok(won.iter().zip(lost).map(word).collect())
    }

    /// Those of the decisive positions among a block's `results`, in order.
    pub fn distances(&self, block: usize, results: &[Word]) -> Result<Vec<u16>> {
        let count = results.iter().map(|word| word.decisive().count_ones() as usize).sum();
        let bytes = self.unpacked(2 * block + 1)?;
        ensure!([count, 2 * count].contains(&bytes.len()), damage(&self.path));
        let (low, high) = bytes.split_at(count);
        let high = high.iter().chain(std::iter::repeat(&0));
        Ok(low.iter().zip(high).map(|(&low, &high)| u16::from_le_bytes([low, high])).collect())
    }
}

fn damage(path: &Path) -> String {
    format!("the table {} is damaged; delete it, and `tables build` will make it again", path.display())
}
