//! Calling Torch: moving numbers in and out, its threads, and its errors.

use std::sync::{Mutex, PoisonError};

use anyhow::{Result, anyhow};
use ndarray::Dimension;
use tch::kind::Element;
use tch::{Device, Kind, TchError, Tensor};

use super::tensors::Array;

/// What to lower when the weights do not fit on a device.
pub(crate) const SIZE_SETTINGS: &str = "the sizes under [network]";
/// What to lower when a training step does not.
pub(crate) const BATCH_SETTING: &str = "training.batch";

pub(crate) fn upload_slice(values: &[impl Element], device: Device) -> Result<Tensor, TchError> {
    Tensor::f_from_slice(values)?.f_to_device(device)
}

pub(crate) fn to_tensor(array: &Array, device: Device) -> Result<Tensor> {
    shaped_tensor(&array.values, &array.shape, device)
}

/// tch is built on an older ndarray, so an array's values go as a slice.
pub(crate) fn upload(array: &ndarray::Array<f32, impl Dimension>, device: Device) -> Result<Tensor> {
    shaped_tensor(array.as_standard_layout().as_slice().unwrap_or_default(), array.shape(), device)
}

fn shaped_tensor(values: &[f32], shape: &[usize], device: Device) -> Result<Tensor> {
    Ok(upload_slice(values, device)?.f_view(sizes(shape).as_slice())?)
}

pub(crate) fn sizes(shape: &[usize]) -> Vec<i64> {
    shape.iter().map(|&size| size as i64).collect()
}

pub(crate) fn to_array(tensor: &Tensor) -> Result<Array> {
    let mut values = vec![0.0; tensor.numel()];
    tensor
        .f_detach()?
        .f_to_device(Device::Cpu)?
        .f_to_kind(Kind::Float)?
        .f_contiguous()?
        .f_copy_data(&mut values, tensor.numel())?;
    Ok(Array { shape: tensor.size().into_iter().map(|size| size as usize).collect(), values })
}

/// Sets how many threads libtorch computes with on the CPU, for calls from the current thread.
pub(crate) fn use_threads(count: usize) {
    // Setting the count empties libtorch's caches, so it is done only when it differs.
    if tch::get_num_threads() != count as i32 {
        tch::set_num_threads(count as i32);
    }
}

/// Makes calls of Torch on a device, and names the setting to lower if memory runs out. MPS crashes
/// when two threads use it at once, so there they take turns, and such calls must not be nested.
pub(crate) fn on_device<T>(device: Device, setting: &str, calls: impl FnOnce() -> Result<T>) -> Result<T> {
    static MPS: Mutex<()> = Mutex::new(());
    let _lock = (device == Device::Mps).then(|| MPS.lock().unwrap_or_else(PoisonError::into_inner));
    naming_memory_setting(setting, calls())
}

/// Cuts an error of libtorch down to its first line, which a C++ backtrace follows, and names the
/// setting to lower if memory ran out.
fn naming_memory_setting<T>(setting: &str, outcome: Result<T>) -> Result<T> {
    outcome.map_err(|error| {
        let text = format!("{error:#}");
        let cause = text.lines().next().unwrap_or_default();
        // cuBLAS and cuDNN allocate for themselves, and have their own words.
        let signs = [
            "out of memory",
            "can't allocate memory",
            "ALLOC_FAILED",
            "ALLOCATION_FAILED",
            "Invalid buffer size",
        ];
        if signs.iter().any(|sign| cause.contains(sign)) {
            anyhow!("the device ran out of memory; lower {setting} ({cause})")
        } else {
            anyhow!("{cause}")
        }
    })
}

#[cfg(test)]
mod tests {
    use tch::{Device, Kind, Tensor};

    #[test]
    fn a_failed_allocation_names_the_setting() {
        let outcome = Tensor::f_empty([1 << 58], (Kind::Float, Device::Cpu)).map_err(Into::into);
        let message = super::naming_memory_setting("training.batch", outcome).unwrap_err().to_string();
        assert!(message.starts_with("the device ran out of memory; lower training.batch"), "{message}");
        assert_eq!(message.lines().count(), 1);
    }
}
