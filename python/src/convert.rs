//! Errors, numbers and arrays on their way between Rust and Python.

use std::io;
use std::ops::RangeInclusive;

use chaturanga::game::Position;
use chaturanga::network::encoding::{PLANES, write_planes};
use numpy::{Element, PyArray1, PyArrayMethods, PyReadwriteArrayDyn};
use pyo3::exceptions::{PyOSError, PyOverflowError, PyValueError};
use pyo3::prelude::*;

/// An `OSError` if reading or writing failed, and else a `ValueError`, with the library's message.
pub fn raise(error: impl Into<anyhow::Error>) -> PyErr {
    let error = error.into();
    let message = format!("{error:#}");
    match error.chain().find_map(|cause| cause.downcast_ref::<io::Error>()).map(io::Error::raw_os_error) {
        // The number selects the subclass, such as FileNotFoundError.
        Some(Some(number)) => PyOSError::new_err((number, message)),
        Some(None) => PyOSError::new_err(message),
        None => PyValueError::new_err(message),
    }
}

/// Issues each notice as a `UserWarning` of the code that called the package.
pub fn warn(py: Python<'_>, notices: impl IntoIterator<Item: AsRef<str>>) -> PyResult<()> {
    notices.into_iter().try_for_each(|notice| {
        py.import("warnings")?.call_method1("warn", (notice.as_ref(), py.None(), 2)).map(drop)
    })
}

/// A whole number in a range. PyO3 alone would raise `OverflowError`, without the argument's name.
pub fn whole(name: &str, value: &Bound<'_, PyAny>, range: RangeInclusive<u64>) -> PyResult<u64> {
    match value.extract() {
        Ok(number) if range.contains(&number) => Ok(number),
        Err(error) if !error.is_instance_of::<PyOverflowError>(value.py()) => Err(error),
        _ => {
            let (least, most) = range.into_inner();
            Err(PyValueError::new_err(format!("{name} must be from {least} to {most}, not {value}")))
        }
    }
}

/// A large array to fill. NumPy asks for huge pages, which cost far less to touch than those of a `Vec`.
pub fn zeros<'py, T: Element>(py: Python<'py>, shape: &[usize]) -> PyResult<PyReadwriteArrayDyn<'py, T>> {
    py.import("numpy")?.call_method1("zeros", (shape, numpy::dtype::<T>(py)))?.extract()
}

pub fn planes<'py, 'a>(
    py: Python<'py>,
    positions: impl ExactSizeIterator<Item = &'a Position>,
) -> PyResult<Bound<'py, PyAny>> {
    let mut planes = zeros(py, &[positions.len(), PLANES, 8, 8])?;
    write_planes(positions, planes.as_slice_mut()?);
    Ok(planes.as_any().clone())
}

/// An array with a row of win, draw and loss for each position.
pub fn chances(py: Python<'_>, rows: Vec<[f32; 3]>) -> PyResult<Bound<'_, PyAny>> {
    let count = rows.len();
    Ok(PyArray1::from_vec(py, rows.into_flattened()).reshape([count, 3])?.into_any())
}
