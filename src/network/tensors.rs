//! Safetensors files of named `f32` arrays, with a JSON description, a version and a checksum.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

/// The one metadata key. Several would be written in a random order, and equal files would differ.
const METADATA_KEY: &str = "chaturanga";
const MAX_FILE_BYTES: u64 = 8 << 30;
/// Far beyond what training gives, and yet within half precision.
pub(crate) const MAX_WEIGHT: f32 = 1e4;

/// An array with its shape.
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Array {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

/// Arrays by name.
pub(crate) type Tensors = BTreeMap<String, Array>;

/// A kind of tensor file, and the newest version of it.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub name: &'static str,
    pub version: u64,
}

impl Format {
    pub fn encode(self, description: &impl Serialize, tensors: &Tensors) -> Result<Vec<u8>> {
        let mut metadata =
            json!({ "format": self.name, "format_version": self.version, "crc32": checksum(tensors) });
        for (key, value) in
            serde_json::from_value::<serde_json::Map<_, _>>(serde_json::to_value(description)?)?
        {
            metadata[key] = value;
        }
        let views = tensors.iter().map(|(name, array)| {
            Ok((name, TensorView::new(Dtype::F32, array.shape.clone(), bytemuck::cast_slice(&array.values))?))
        });
        let metadata = HashMap::from([(METADATA_KEY.to_owned(), metadata.to_string())]);
        Ok(safetensors::serialize(views.collect::<Result<Vec<_>>>()?, Some(metadata))?)
    }

    pub fn read<T: DeserializeOwned>(self, path: &Path) -> Result<(T, Tensors)> {
        let attempt = || {
            let mut file = File::open(path)?;
            let size = file.metadata()?.len();
            ensure!(size <= MAX_FILE_BYTES, "it is larger than the limit of {} GiB", MAX_FILE_BYTES >> 30);
            let mut bytes = Vec::with_capacity(size as usize);
            file.by_ref().take(size).read_to_end(&mut bytes)?;
            self.decode(&bytes)
        };
        attempt().with_context(|| format!("cannot load the {} {}", self.name, path.display()))
    }

    pub fn decode<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<(T, Tensors)> {
        let damaged = |error| anyhow!("it is damaged, or no safetensors file ({error})");
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let text = header.metadata().as_ref().and_then(|metadata| metadata.get(METADATA_KEY));
        let text = text.context("it is a safetensors file of some other program")?;
        let metadata: serde_json::Value = serde_json::from_str(text).context("its description is damaged")?;
        ensure!(metadata["format"] == self.name, "it holds a {}", metadata["format"]);
        let version = metadata["format_version"].as_u64().context("it has no format version")?;
        ensure!(
            version <= self.version,
            "it has format version {version}, and this program reads up to {}; upgrade the program",
            self.version
        );
        let mut tensors = Tensors::new();
        for (name, view) in SafeTensors::deserialize(bytes).map_err(damaged)?.iter() {
            ensure!(view.dtype() == Dtype::F32, "its tensor {name} is not float32");
            let values: Vec<f32> = bytemuck::pod_collect_to_vec(view.data());
            tensors.insert(name.to_owned(), Array { shape: view.shape().to_vec(), values });
        }
        ensure!(metadata["crc32"] == checksum(&tensors), "it is damaged: its checksum does not match");
        Ok((serde_json::from_value(metadata).context("its description cannot be read")?, tensors))
    }
}

/// The CRC-32 of all values, the tensors taken in order of name.
fn checksum(tensors: &Tensors) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    for array in tensors.values() {
        hasher.update(bytemuck::cast_slice(&array.values));
    }
    hasher.finalize()
}

/// The values of a tensor that must have that shape, and weights that a network can run with.
pub(crate) fn shaped<'a>(tensors: &'a Tensors, name: &str, shape: &[usize]) -> Result<&'a [f32]> {
    shaped_within(tensors, name, shape, MAX_WEIGHT)
}

/// The values of a tensor that must have that shape, and must all be finite and within ±`max`.
pub(crate) fn shaped_within<'a>(
    tensors: &'a Tensors,
    name: &str,
    shape: &[usize],
    max: f32,
) -> Result<&'a [f32]> {
    let array = tensors.get(name).with_context(|| format!("it has no tensor {name}"))?;
    ensure!(array.shape == shape, "its tensor {name} has shape {:?}, not {shape:?}", array.shape);
    match array.values.iter().find(|value| value.is_nan() || value.abs() > max) {
        Some(value) if value.is_finite() => {
            bail!(
                "its tensor {name} holds {value:e}, and only weights within ±{max} can be evaluated correctly"
            )
        }
        Some(_) => bail!("its tensor {name} holds a non-finite number"),
        None => Ok(&array.values),
    }
}
