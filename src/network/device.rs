//! Choosing where Torch runs.

use anyhow::{Result, ensure};
use tch::{Cuda, Device};

/// The device that a `device` setting asks for. One that is absent is an error, never the CPU.
pub(crate) fn choose(setting: &str) -> Result<Device> {
    let has_mps = tch::utils::has_mps;
    match setting {
        "cuda" => ensure!(Cuda::is_available(), "device cuda is not available: {}", why_no_cuda()),
        "mps" => ensure!(has_mps(), "device mps is not available: it needs a Mac with Apple silicon"),
        _ => {}
    }
    Ok(match setting {
        "cuda" | "auto" if Cuda::is_available() => Device::Cuda(0),
        "mps" | "auto" if has_mps() => Device::Mps,
        _ => Device::Cpu,
    })
}

fn why_no_cuda() -> &'static str {
    "no NVIDIA GPU and driver were found, or this program was built against a libtorch without CUDA"
}
