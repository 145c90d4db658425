//! The class `Rules`.

use std::path::PathBuf;

use chaturanga::game;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::raise;

/// A rule set: a preset's name or a TOML file, with any options changed.
///
/// `Rules("shatranj", elephant="silver")` is `--rules shatranj --rule elephant=silver`.
#[pyclass(module = "chaturanga", frozen, eq, hash)]
#[derive(PartialEq, Hash)]
pub struct Rules(pub game::Rules);

/// Reads an argument that is a `Rules`, a preset's name or a file.
pub fn rules_from(given: &Bound<'_, PyAny>) -> PyResult<game::Rules> {
    match given.cast::<Rules>() {
        Ok(rules) => Ok(rules.get().0),
        Err(_) => {
            game::Rules::choose(&given.extract::<PathBuf>()?.to_string_lossy(), &[""; 0]).map_err(raise)
        }
    }
}

#[pymethods]
impl Rules {
    #[new]
    #[pyo3(signature = (base = game::Rules::default(), /, **options))]
    #[pyo3(text_signature = "(base='chaturanga', /, **options)")]
    fn new(
        #[pyo3(from_py_with = rules_from)] base: game::Rules,
        options: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let changes: Vec<_> =
            options.into_iter().flatten().map(|(key, value)| format!("{key}={value}")).collect();
        base.with_changes(&changes).map(Self).map_err(raise)
    }

    /// The names of the presets.
    #[staticmethod]
    fn presets() -> Vec<&'static str> {
        game::Rules::presets().iter().map(|(name, _)| *name).collect()
    }

    /// Whether White rolls a die before each move.
    #[getter]
    fn has_dice(&self) -> bool {
        self.0.has_dice()
    }

    /// The rules in words.
    fn explain(&self) -> String {
        self.0.explain().join("\n")
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    pub fn __repr__(&self) -> String {
        let (preset, changes) = self.0.nearest_preset();
        let options = changes.iter().map(|change| format!(", {}'", change.replace('=', "='")));
        format!("Rules('{preset}'{})", options.collect::<String>())
    }

    fn __getnewargs_ex__<'py>(&self, py: Python<'py>) -> PyResult<((&'static str,), Bound<'py, PyDict>)> {
        let ((preset, changes), options) = (self.0.nearest_preset(), PyDict::new(py));
        for (key, value) in changes.iter().filter_map(|change| change.split_once('=')) {
            options.set_item(key, value)?;
        }
        Ok(((preset,), options))
    }
}
