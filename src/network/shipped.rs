//! The trained models that are built into the programs.

/// The checkpoint file for a preset.
pub(super) fn model(_preset: &str) -> Option<&'static [u8]> {
    None
}
