//! Finding the device for a choice: trying it, and saying why a GPU cannot be used.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{LazyLock, Mutex, PoisonError};

use anyhow::{Result, anyhow};
use tch::{Device, Kind, Tensor};

use super::DeviceChoice;
use crate::network::Architecture;
use crate::network::torch::on_device;

/// The device that a choice comes to.
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Selection {
    pub device: Device,
    /// Why `auto` leaves a GPU unused.
    pub notice: Option<String>,
}

impl Selection {
    /// A GPU that is asked for and does not work is an error, never the CPU.
    pub fn new(choice: DeviceChoice, architecture: Architecture) -> Result<Self> {
        let machine = Machine {
            // The second is the GPU's device file under WSL.
            has_nvidia_gpu: ["/dev/nvidiactl", "/dev/dxg"].iter().any(|path| Path::new(path).exists()),
            has_cuda_build: tch::utils::has_cudart(),
            has_mps: tch::utils::has_mps(),
            try_device: &try_once,
        };
        machine.select(choice, matches!(architecture, Architecture::Sparse(_)))
    }

    /// The choice that names this device.
    pub fn choice(&self) -> DeviceChoice {
        match self.device {
            Device::Cuda(number) => DeviceChoice::Cuda(number as u8),
            Device::Mps => DeviceChoice::Mps,
            _ => DeviceChoice::Cpu,
        }
    }
}

/// All that the selection depends on, so that it can be tested without a GPU.
struct Machine<'a> {
    has_nvidia_gpu: bool,
    has_cuda_build: bool,
    has_mps: bool,
    /// Gives libtorch's message if the device does not work.
    try_device: &'a dyn Fn(Device) -> Result<(), String>,
}

impl Machine<'_> {
    fn select(&self, choice: DeviceChoice, is_sparse: bool) -> Result<Selection> {
        let cpu = |notice| Ok(Selection { device: Device::Cpu, notice });
        let device = match choice {
            DeviceChoice::Cpu => return cpu(None),
            DeviceChoice::Cuda(number) => Device::Cuda(number.into()),
            DeviceChoice::Mps => Device::Mps,
            DeviceChoice::Auto if is_sparse => {
                return cpu((self.has_nvidia_gpu || self.has_mps).then(|| {
                    "the GPU is not used, because a sparse network is built for CPUs; \
                     `--config resnet-gpu` trains a network for GPUs"
                        .to_owned()
                }));
            }
            DeviceChoice::Auto if self.has_mps => Device::Mps,
            DeviceChoice::Auto if self.has_nvidia_gpu => Device::Cuda(0),
            DeviceChoice::Auto => return cpu(None),
        };
        match self.check(device) {
            Ok(()) => Ok(Selection { device, notice: None }),
            Err(cause) if choice == DeviceChoice::Auto => cpu(Some(format!("the GPU is not used: {cause}"))),
            Err(cause) => Err(anyhow!("device {choice} is not available: {cause}")),
        }
    }

    /// Says why a GPU does not work, and what to do.
    fn check(&self, device: Device) -> Result<(), String> {
        match device {
            Device::Mps if !self.has_mps => Err("it needs a Mac with Apple silicon".to_owned()),
            Device::Cuda(_) if !self.has_cuda_build => Err(format!(
                "{}this program has a libtorch without CUDA; build it again with \
                 `make build CHATURANGA_TORCH=cuda`, or give a bundle a PyTorch with CUDA",
                if self.has_nvidia_gpu { "" } else { "no NVIDIA GPU was found, and " }
            )),
            _ => (self.try_device)(device).map_err(|message| explain(&message)),
        }
    }
}

/// Puts the cause and the remedy before a message of libtorch.
fn explain(message: &str) -> String {
    const CUDA_12: &str = "a libtorch for CUDA 12.6 (see docs/installing.md)";
    let says = |parts: &[&str]| parts.iter().any(|part| message.contains(part));
    let advice = if says(&["too old", "driver version is insufficient"]) {
        format!(
            "the NVIDIA driver is too old for this libtorch; install driver 580 or newer, or use {CUDA_12}"
        )
    } else if says(&["no kernel image", "ARCH_MISMATCH"]) {
        format!("this libtorch has no kernels for the GPU; a V100 or older needs {CUDA_12}")
    } else if says(&["invalid device ordinal"]) {
        "there is no GPU of that number; they count from 0, among those in CUDA_VISIBLE_DEVICES".to_owned()
    } else if says(&["No CUDA GPUs", "no NVIDIA driver", "no CUDA-capable device"]) {
        "no GPU is visible; check nvidia-smi, CUDA_VISIBLE_DEVICES and, under Slurm, --gpus".to_owned()
    } else if says(&["out of memory", "busy or unavailable"]) {
        "another program has taken the GPU or its memory".to_owned()
    } else {
        "a small test computation failed".to_owned()
    };
    format!("{advice} ({message})")
}

/// [`try_device`], remembered for the life of the process.
fn try_once(device: Device) -> Result<(), String> {
    static TRIED: LazyLock<Mutex<HashMap<Device, Result<(), String>>>> = LazyLock::new(Mutex::default);
    let mut tried = TRIED.lock().unwrap_or_else(PoisonError::into_inner);
    tried.entry(device).or_insert_with(|| try_device(device).map_err(|error| error.to_string())).clone()
}

/// Computes a small convolution. libtorch counts a GPU as available even if it has no kernels for it.
fn try_device(device: Device) -> Result<()> {
    on_device(device, "its other load", || {
        let ones = Tensor::f_ones([1, 8, 3, 3], (Kind::Half, device))?;
        let sum = ones.f_conv2d(&ones, None::<Tensor>, 1, 0, 1, 1)?.f_double_value(&[0, 0, 0, 0])?;
        anyhow::ensure!(sum == 72.0, "72 ones add up to {sum}");
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use tch::Device;

    use super::{DeviceChoice, Machine, Selection, try_device};

    const WITH_GPU: Machine<'_> =
        Machine { has_nvidia_gpu: true, has_cuda_build: true, has_mps: false, try_device: &|_| Ok(()) };

    fn select(machine: &Machine<'_>, choice: &str, is_sparse: bool) -> Selection {
        machine.select(choice.parse().unwrap(), is_sparse).unwrap()
    }

    #[test]
    fn auto_takes_a_gpu_only_for_a_residual_network_and_a_named_device_is_obeyed() {
        let mac = Machine { has_nvidia_gpu: false, has_cuda_build: false, has_mps: true, ..WITH_GPU };
        let plain = Machine { has_nvidia_gpu: false, try_device: &|_| unreachable!(), ..WITH_GPU };
        let quietly = |device| Selection { device, notice: None };
        assert_eq!(select(&WITH_GPU, "auto", false), quietly(Device::Cuda(0)));
        assert_eq!(select(&mac, "auto", false), quietly(Device::Mps));
        for is_sparse in [false, true] {
            assert_eq!(select(&plain, "auto", is_sparse), quietly(Device::Cpu));
            assert_eq!(select(&WITH_GPU, "cpu", is_sparse), quietly(Device::Cpu));
            assert_eq!(select(&WITH_GPU, "cuda:2", is_sparse).choice(), DeviceChoice::Cuda(2));
        }
        for machine in [WITH_GPU, mac] {
            let Selection { device, notice } = select(&machine, "auto", true);
            assert!(device == Device::Cpu && notice.unwrap().contains("resnet-gpu"));
        }
    }

    #[test]
    fn a_gpu_that_fails_is_explained_and_only_auto_goes_on_without_it() {
        let expect = |machine: Machine<'_>, advice: &str| {
            let Selection { device, notice } = select(&machine, "auto", false);
            assert!(device == Device::Cpu && notice.unwrap().contains(advice), "{advice}");
            let error = machine.select(DeviceChoice::Cuda(1), false).unwrap_err().to_string();
            assert!(error.starts_with("device cuda:1 is not available") && error.contains(advice), "{error}");
        };
        expect(Machine { has_cuda_build: false, ..WITH_GPU }, "CHATURANGA_TORCH=cuda");
        for (message, advice) in [
            ("The NVIDIA driver on your system is too old (found version 12040).", "driver 580"),
            ("CUDA error: no kernel image is available for execution on the device", "V100"),
            ("CUDA error: invalid device ordinal", "no GPU of that number"),
            ("No CUDA GPUs are available", "CUDA_VISIBLE_DEVICES"),
            ("something new", "something new"),
        ] {
            expect(Machine { try_device: &|_| Err(message.to_owned()), ..WITH_GPU }, advice);
        }
    }

    #[test]
    fn the_test_computation_passes_on_the_cpu_and_fails_in_one_line_on_a_missing_gpu() {
        try_device(Device::Cpu).unwrap();
        assert_eq!(try_device(Device::Cuda(127)).unwrap_err().to_string().lines().count(), 1);
    }
}
