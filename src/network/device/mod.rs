//! Choosing where Torch runs.

#[cfg(feature = "torch")]
mod selection;

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, bail};
use serde::{Deserialize, Serialize};

#[cfg(feature = "torch")]
pub(crate) use selection::Selection;

/// A device as a user names it: `auto`, `cpu`, `cuda`, `cuda:N` or `mps`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum DeviceChoice {
    /// The CPU for a sparse network. For a residual one, the first of CUDA, MPS and the CPU that works.
    #[default]
    Auto,
    /// The CPU, whatever else there is.
    Cpu,
    /// The NVIDIA GPU of that number.
    Cuda(u8),
    /// The GPU of a Mac with Apple silicon.
    Mps,
}

/// libtorch keeps a device's number in a signed byte.
const MAX_GPU_NUMBER: u8 = 127;

impl FromStr for DeviceChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_ascii_lowercase();
        Ok(match (name.as_str(), name.strip_prefix("cuda:").map(str::parse)) {
            ("auto", _) => Self::Auto,
            ("cpu", _) => Self::Cpu,
            ("cuda", _) => Self::Cuda(0),
            ("mps", _) => Self::Mps,
            (_, Some(Ok(number @ ..=MAX_GPU_NUMBER))) => Self::Cuda(number),
            _ => bail!("expected auto, cpu, mps, cuda, or cuda:N with N from 0 to {MAX_GPU_NUMBER}"),
        })
    }
}

impl fmt::Display for DeviceChoice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => out.write_str("auto"),
            Self::Cpu => out.write_str("cpu"),
            Self::Cuda(0) => out.write_str("cuda"),
            Self::Cuda(number) => write!(out, "cuda:{number}"),
            Self::Mps => out.write_str("mps"),
        }
    }
}

impl TryFrom<String> for DeviceChoice {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<DeviceChoice> for String {
    fn from(choice: DeviceChoice) -> Self {
        choice.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::DeviceChoice;

    #[test]
    fn names_are_read_in_any_case_and_written_back() {
        for name in ["auto", "cpu", "cuda", "cuda:3", "mps"] {
            assert_eq!(name.to_uppercase().parse::<DeviceChoice>().unwrap().to_string(), name);
        }
        assert_eq!("cuda:0".parse::<DeviceChoice>().unwrap(), DeviceChoice::Cuda(0));
        for name in ["", "gpu", "cuda:", "cuda:-1", "cuda:128", "cuda:x", "cpu:0"] {
            assert!(name.parse::<DeviceChoice>().unwrap_err().to_string().contains("cuda:N"), "{name}");
        }
    }
}
