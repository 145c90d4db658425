//! The atlas's rule sets, and the experiment that trains them.

use anyhow::{Result, bail, ensure};
use toml::{Table, Value};

use super::options::AtlasOptions;
use crate::game::Rules;
use crate::support::{parse, spelling};

/// Every other value of each option, with the preset that it changes. The counts are turned off.
/// `setup=lone-raja` needs further changes, and so is only among the presets.
const CHANGES: [(&str, &str); 15] = [
    ("chaturanga", "setup=facing-e"),
    ("chaturanga", "setup=facing-d"),
    ("chaturanga", "elephant=orthogonal"),
    ("chaturanga", "elephant=silver"),
    ("chaturanga", "chariot=leap"),
    ("chaturanga", "promotion=by-file"),
    ("chaturanga", "raja_leap=true"),
    ("chaturanga", "goal=capture"),
    ("chaturanga", "stalemate=win"),
    ("chaturanga", "stalemate=draw"),
    ("chaturanga", "bare_king=reply"),
    ("chaturanga", "bare_king=off"),
    ("chaturanga", "repetitions=0"),
    ("chaturanga", "quiet_moves=0"),
    ("sarvatobhadra", "unanswered_check=loss"),
];

/// The rule set that is also trained from zero, with its baseline.
const CHECKED: &str = "elephant=silver";
/// Such a run has this many times a branch's playouts.
pub(super) const ZERO_PLAYOUTS_FACTOR: u64 = 6;
/// A baseline has at most this many times the seeds of the others.
const MAX_BASELINE_FACTOR: usize = 3;

/// A preset, or one change to a preset.
#[derive(Clone, Copy)]
pub(super) struct AtlasArm {
    pub name: &'static str,
    /// The preset that it is compared with: `chaturanga`, or with a die `sarvatobhadra`.
    pub baseline: Option<&'static str>,
    /// Whether it repeats a branched rule set from zero.
    pub is_check: bool,
    preset: &'static str,
}

impl AtlasArm {
    /// Many comparisons share a baseline's error, so they are most precise if its seeds grow with the
    /// square root of their number.
    pub fn seeds_factor(&self, all: &[Self]) -> u64 {
        let compared =
            all.iter().filter(|arm| arm.baseline == Some(self.name) && arm.is_check == self.is_check);
        compared.count().isqrt().clamp(1, MAX_BASELINE_FACTOR) as u64
    }
}

/// The presets, the changes, and for branches their check; with `only`, those of these names and their baselines.
pub(super) fn chosen(only: &[String], branches: bool) -> Result<Vec<AtlasArm>> {
    let (first, _) = Rules::presets()[0];
    let arm = |name, baseline, preset| AtlasArm { name, baseline, is_check: false, preset };
    let presets = Rules::presets().iter();
    let presets =
        presets.map(|&(name, rules)| arm(name, (name != first && !rules.has_dice()).then_some(first), name));
    let mut arms =
        Vec::from_iter(presets.chain(CHANGES.map(|(preset, name)| arm(name, Some(preset), preset))));
    let mut wanted = Vec::new();
    for name in only {
        match arms.iter().find(|arm| arm.name.eq_ignore_ascii_case(name.trim())) {
            Some(arm) => wanted.extend([Some(arm.name), arm.baseline]),
            None => bail!(spelling::unknown("rule set", name, arms.iter().map(|arm| arm.name))),
        }
    }
    arms.retain(|arm| only.is_empty() || wanted.contains(&Some(arm.name)));
    if let Some(&checked) = arms.iter().find(|arm| branches && arm.name == CHECKED) {
        arms.extend([arm(first, None, first), checked].map(|arm| AtlasArm { is_check: true, ..arm }));
    }
    Ok(arms)
}

/// The experiment's file. `model` gives what a preset's branches start from; none trains all from zero.
pub(super) fn design(
    arms: &[AtlasArm],
    options: &AtlasOptions,
    model: Option<fn(&str) -> String>,
) -> Result<String> {
    let mut base = Table::from_iter([("budget.playouts".into(), Value::from(options.playouts.to_string()))]);
    for setting in &options.settings {
        let Some((key, value)) = setting.split_once('=') else {
            bail!("`{setting}` is not of the form KEY=VALUE, as in training.reuse=4");
        };
        let key = parse::key(key.trim());
        ensure!(
            !["rules", "budget", "from"].iter().any(|section| key.starts_with(section)),
            "--set {setting}: the atlas chooses the rules and the first network, and --playouts the budget"
        );
        base.insert(key, value.trim().into());
    }
    let mut text = format!("seeds = {:?}\n\n[base]\n{base}", Vec::from_iter(1..=options.seeds));
    for AtlasArm { name, preset, is_check, .. } in arms {
        let label = if *is_check { format!("{name}+zero") } else { (*name).to_owned() };
        text += &format!("\n[arms.{label:?}]\nrules.preset = {preset:?}\n");
        text.extend(name.split_once('=').map(|(key, value)| format!("rules.{key} = {value:?}\n")));
        if *is_check {
            text += &format!("budget.playouts = \"{}\"\n", ZERO_PLAYOUTS_FACTOR * options.playouts);
        } else if let Some(model) = model {
            text += &format!("from = {:?}\n", model(preset));
            // A baseline that was trained more gently than a changed piece would differ from it for that reason.
            text.extend((!base.contains_key("derive")).then_some("derive = \"adapt\"\n"));
            // Only the last is played with, and each is as large as the model.
            text.extend((!base.contains_key("storage.checkpoints")).then_some("storage.checkpoints = 1\n"));
        }
    }
    Ok(text)
}
