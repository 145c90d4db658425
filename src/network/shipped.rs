//! The trained models that are built into the programs. `models/README.md` says how each was made.

/// The checkpoint file for a preset.
pub(super) fn model(preset: &str) -> Option<&'static [u8]> {
    Some(match preset {
        "chaturanga" => include_bytes!("../../models/chaturanga.safetensors"),
        "chaturanga-file-promotion" => include_bytes!("../../models/chaturanga-file-promotion.safetensors"),
        "shatranj" => include_bytes!("../../models/shatranj.safetensors"),
        "sarvatobhadra" => include_bytes!("../../models/sarvatobhadra.safetensors"),
        _ => return None,
    })
}
