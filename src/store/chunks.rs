//! Writing a column with HDF5's standard filters, applied on the current rayon pool if there is one. The
//! library would apply them on one thread, while all the others wait.

use std::io::Write;

use anyhow::{Result, ensure};
use bytemuck::Pod;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use hdf5::H5Type;
use hdf5::sync::sync;
use hdf5_sys::h5d::H5Dwrite_chunk;
use hdf5_sys::h5p::H5P_DEFAULT;
use rayon::iter::ParallelIterator;
use rayon::slice::ParallelSlice;

const CHUNK_VALUES: usize = 1 << 18;
const DEFLATE_LEVEL: u8 = 2;

pub(super) fn write_column<T: H5Type + Pod + Sync>(
    file: &hdf5::File,
    name: &str,
    values: &[T],
) -> Result<()> {
    let (mut builder, size) =
        (file.new_dataset::<T>().obj_track_times(false), values.len().min(CHUNK_VALUES));
    if size > 0 {
        builder = builder.chunk(size).shuffle().deflate(DEFLATE_LEVEL).fletcher32();
    }
    let column = builder.shape(values.len()).create(name)?;
    // Rayon's global pool would ignore `--threads`, and hang in a process that Python has forked.
    let chunks: Vec<_> = match rayon::current_thread_index() {
        Some(_) => values.par_chunks(CHUNK_VALUES).map(|values| filtered(values, size)).collect(),
        None => values.chunks(CHUNK_VALUES).map(|values| filtered(values, size)).collect(),
    };
    for (chunk, offset) in chunks.into_iter().zip((0..).step_by(CHUNK_VALUES)) {
        let chunk = chunk?;
        // SAFETY: the library's lock is held, the column is open and has one dimension, and the buffer has that size.
        let status = sync(|| unsafe {
            H5Dwrite_chunk(column.id(), H5P_DEFAULT, 0, &offset, chunk.len(), chunk.as_ptr().cast())
        });
        ensure!(status >= 0, "HDF5 could not store the column {name}");
    }
    Ok(())
}

/// A chunk of `size` values, which ends in zeros if there are fewer: shuffled, deflated and checksummed.
fn filtered<T: Pod>(values: &[T], size: usize) -> Result<Vec<u8>> {
    let mut shuffled = vec![0; size * size_of::<T>()];
    for (place, bytes) in shuffled.chunks_mut(size).enumerate() {
        bytes.iter_mut().zip(values).for_each(|(byte, value)| *byte = bytemuck::bytes_of(value)[place]);
    }
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(DEFLATE_LEVEL.into()));
    encoder.write_all(&shuffled)?;
    let mut chunk = encoder.finish()?;
    chunk.extend(fletcher32(&chunk).to_le_bytes());
    Ok(chunk)
}

/// HDF5's kind, which reads big-endian words, and keeps 65,535 where the usual one has 0.
fn fletcher32(bytes: &[u8]) -> u32 {
    let (mut words, mut sums) = (0_u64, 0_u64);
    for pair in bytes.chunks(2) {
        words += u64::from(u16::from_be_bytes([pair[0], pair.get(1).copied().unwrap_or(0)]));
        sums += words;
    }
    let folded = |sum: u64| sum.checked_sub(1).map_or(0, |sum| sum % 65_535 + 1) as u32;
    folded(sums) << 16 | folded(words)
}

#[cfg(test)]
mod tests {
    use hdf5::H5Type;
    use rand::RngExt;

    use super::{CHUNK_VALUES, Pod, fletcher32, write_column};
    use crate::store::hdf5_image;
    use crate::support::random;

    fn assert_read_back<T: H5Type + Pod + Sync + PartialEq>(values: Vec<T>) {
        let file = hdf5_image::create().unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        pool.install(|| write_column(&file, "column", &values)).unwrap();
        let file = hdf5_image::open(hdf5_image::to_bytes(&file).unwrap()).unwrap();
        assert!(file.dataset("column").unwrap().read_raw::<T>().unwrap() == values, "{}", values.len());
    }

    #[test]
    fn the_library_reads_and_verifies_columns_of_any_length() {
        let mut random = random::stream(1, 0);
        for length in (0..40).chain([CHUNK_VALUES - 1, CHUNK_VALUES, 2 * CHUNK_VALUES + 3]) {
            assert_read_back((0..length).map(|_| random.random::<u8>()).collect());
            assert_read_back((0..length).map(|_| random.random_range(-300..300_i16)).collect());
            assert_read_back((0..length).map(|_| random.random::<u64>()).collect());
        }
    }

    #[test]
    fn a_sum_that_is_a_multiple_of_the_modulus_is_not_zero() {
        assert_eq!([fletcher32(&[0, 0]), fletcher32(&[0xff, 0xff])], [0, u32::MAX]);
    }
}
