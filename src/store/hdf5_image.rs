//! HDF5 files in memory. The library never touches the disk, so an I/O error is never mistaken for
//! damage, a full disk cannot keep a file from closing, and no file locks are needed.

use std::ffi::CString;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, anyhow};
use hdf5::plist::FileAccess;
use hdf5::sync::sync;
use hdf5_sys::h5f::{H5F_ACC_RDONLY, H5Fget_file_image, H5Fopen};
use hdf5_sys::h5p::H5Pset_file_image;

/// Files that are open at the same time need different names, even in memory.
fn unique_name() -> String {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    format!("chaturanga-image-{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

/// An empty file to write to.
pub(super) fn create() -> Result<hdf5::File> {
    Ok(hdf5::File::with_options()
        .with_fapl(|access| access.core_filebacked(false).libver_v18())
        // With the usual size of index nodes, even a shard of one game would take 30 kB.
        .with_fcpl(|creation| creation.istore_k(2))
        .create(unique_name())?)
}

/// The bytes of an open file.
pub(super) fn to_bytes(file: &hdf5::File) -> Result<Vec<u8>> {
    file.flush()?;
    let copy_into = |buffer: *mut u8, size: usize| {
        // SAFETY: the file is open, the library's lock is held, and the buffer is null or has that size.
        let length = sync(|| unsafe { H5Fget_file_image(file.id(), buffer.cast(), size) });
        usize::try_from(length).map_err(|_| anyhow!("HDF5 could not serialise it"))
    };
    let mut image = vec![0; copy_into(std::ptr::null_mut(), 0)?];
    copy_into(image.as_mut_ptr(), image.len())?;
    Ok(image)
}

/// Opens those bytes for reading.
pub(super) fn open(mut image: Vec<u8>) -> Result<hdf5::File> {
    let (name, access) = (CString::new(unique_name())?, FileAccess::build().core_filebacked(false).finish()?);
    // SAFETY: the library's lock is held, it copies the image, and nothing else owns the new file's id.
    Ok(sync(|| unsafe {
        let is_set = H5Pset_file_image(access.id(), image.as_mut_ptr().cast(), image.len()) >= 0;
        match is_set.then(|| H5Fopen(name.as_ptr(), H5F_ACC_RDONLY, access.id())) {
            Some(id) if id >= 0 => hdf5::from_id(id),
            _ => Err(hdf5::Error::query()?),
        }
    })?)
}
