//! The one table of search constants. They are constants in a normal build. With the cargo feature
//! `tuning`, each engine has its own values, which `chaturanga-eval tune` varies.

use anyhow::{Result, anyhow, ensure};

use crate::support::spelling;

/// A constant of the search that can be tuned.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Tunable {
    /// Its name in the table, which is also its UCI option in a tuning build.
    pub name: &'static str,
    /// Its value in a normal build.
    pub default: i32,
    /// The least value allowed.
    pub min: i32,
    /// The greatest value allowed.
    pub max: i32,
    /// A change that is just large enough to matter: SPSA's last perturbation.
    pub step: i32,
}

macro_rules! tunables {
    ($($name:ident: $default:literal, $min:literal..=$max:literal, $step:literal;)+) => {
        /// Every tunable of alpha-beta, PUCT and time management.
        pub const TUNABLES: &[Tunable] =
            &[$(Tunable { name: stringify!($name), default: $default, min: $min, max: $max, step: $step }),+];

        /// The values that one engine searches with. It is empty in a normal build.
        #[derive(Clone, Debug)]
        pub(crate) struct Params {
            $(#[cfg(feature = "tuning")] $name: i32,)+
        }

        impl Params {
            pub const DEFAULT: Self = Self { $(#[cfg(feature = "tuning")] $name: $default,)+ };

            $(
                #[inline(always)]
                pub fn $name(&self) -> i32 {
                    #[cfg(feature = "tuning")]
                    return self.$name;
                    #[cfg(not(feature = "tuning"))]
                    return $default;
                }
            )+

            /// `None` in a normal build.
            fn field(&mut self, name: &str) -> Option<&mut i32> {
                match name {
                    $(#[cfg(feature = "tuning")] stringify!($name) => Some(&mut self.$name),)+
                    _ => None,
                }
            }
        }
    };
}

// Margins are in centipawns, reductions in hundredths of a ply, and negative log priors (NLP) in
// 256ths of a bit. Some ranges reach far enough to turn a technique off, for `scripts/measure/ablate-search.sh`.
tunables! {
    // name: default, range, step;
    // The root, the transposition table, and changes of depth.
    aspiration_window: 7, 4..=60, 3;
    aspiration_max_reduction: 2, 0..=4, 1;
    shared_tt_min_depth: 4, 1..=8, 1;
    hindsight_min_reduction: 3, 1..=99, 1;
    iir_min_depth: 5, 2..=99, 1;
    // Margins shrink by so many percent for each level of drawishness.
    drawish_margin: 6, 0..=16, 3;
    // Pruning before the move loop.
    razor_margin: 35, 10..=9999, 8;
    rfp_max_depth: 8, 0..=14, 1;
    rfp_margin: 48, 5..=150, 5;
    rfp_quadratic: 3, 0..=40, 3;
    rfp_improving: 36, 0..=100, 6;
    rfp_correction: 11, 0..=200, 20;
    rfp_threat: 28, 0..=120, 10;
    nmp_min_depth: 2, 1..=99, 1;
    nmp_margin: 33, 0..=100, 10;
    nmp_base: 464, 200..=700, 50;
    nmp_depth: 30, 10..=60, 5;
    nmp_lead: 25, 0..=200, 25;
    nmp_improving: 46, 0..=200, 40;
    probcut_min_depth: 5, 5..=99, 1;
    probcut_margin: 72, 30..=300, 20;
    // Extensions. The singular margin is in tenths of a centipawn for each ply.
    singular_min_depth: 6, 3..=99, 1;
    singular_margin: 15, 3..=100, 6;
    singular_double_margin: 15, 0..=100, 6;
    singular_max_doubles: 5, 0..=12, 1;
    singular_negative: 2, 0..=4, 1;
    singular_negative_cut_node: 1, 0..=4, 1;
    // Pruning in the move loop.
    futility_max_depth: 4, 0..=10, 1;
    futility_base: 24, 0..=200, 10;
    futility_margin: 31, 5..=150, 6;
    futile_nlp: 840, 0..=2500, 200;
    see_max_depth: 5, 0..=12, 1;
    see_margin: 61, 0..=300, 15;
    see_capture_margin: 28, 0..=300, 15;
    see_check_margin: 94, 0..=2000, 40;
    lmp_base: 748, 0..=20000, 80;
    lmp_depth: 139, 32..=800, 30;
    lmp_quadratic: 17, 0..=80, 6;
    lmp_improving: 83, 0..=600, 60;
    lmp_pv: 102, 0..=1500, 120;
    lmp_deficit: 60, 0..=120, 10;
    lmp_count: 14, 1..=255, 1;
    lmp_capture: 1304, 0..=3000, 150;
    lmp_check: 1206, 0..=9000, 300;
    // Late move reductions.
    lmr_base: 38, -5000..=200, 15;
    lmr_depth_offset: 12, 0..=600, 60;
    lmr_prior: 13, 0..=40, 2;
    lmr_count: 11, 0..=50, 4;
    lmr_max_nlp: 2728, 1000..=5000, 250;
    lmr_cut_node: 97, 0..=250, 25;
    lmr_not_improving: 37, 0..=200, 20;
    lmr_deficit: 69, 0..=150, 15;
    lmr_drawish: 22, 0..=60, 8;
    lmr_in_check: 54, -100..=200, 30;
    lmr_no_tt_move: 77, 0..=200, 25;
    lmr_tt_capture: 38, 0..=200, 25;
    lmr_child_cutoffs: 62, 0..=200, 25;
    lmr_raised_alpha: 62, 0..=200, 25;
    lmr_correction: 35, 0..=400, 50;
    lmr_pv: 99, 0..=250, 25;
    lmr_tt_pv: 80, 0..=250, 25;
    lmr_deep_tt: 87, 0..=250, 25;
    lmr_capture: 59, 0..=200, 25;
    lmr_noisy: 135, 0..=250, 25;
    lmr_max_check: 1, 0..=6, 1;
    lmr_deeper_margin: 20, 0..=9999, 8;
    lmr_root: 133, 0..=300, 30;
    lmr_root_noisy: 230, 0..=900, 50;
    // Quiescence search.
    qsearch_delta: 183, 30..=600, 20;
    qsearch_check_margin: 4, 0..=500, 30;
    qsearch_max_loss: 31, -100..=100, 15;
    qsearch_max_moves: 3, 1..=8, 1;
    // History. A table's weight is the NLP that a full entry takes off.
    killer_bonus: 230, 0..=1000, 80;
    history_depth: 6, 0..=30, 3;
    history_max_depth: 11, 0..=99, 2;
    history_tt_bonus: 223, 0..=800, 40;
    history_bonus: 456, 20..=800, 40;
    history_malus: 428, 20..=800, 40;
    history_fail_low_bonus: 178, 0..=600, 40;
    history_eval_gain: 129, 0..=400, 30;
    history_max_bonus: 1831, 200..=6000, 300;
    history_butterfly: 621, 0..=1500, 80;
    history_continuation_1: 734, 0..=1500, 80;
    history_continuation_2: 443, 0..=1500, 80;
    history_continuation_4: 223, 0..=1500, 80;
    history_capture: 798, 0..=2000, 120;
    // Correction history. A table's weight is in percent.
    correction_rate: 46, 2..=80, 4;
    correction_pawns: 23, 0..=150, 10;
    correction_non_pawns: 60, 0..=150, 10;
    correction_continuation: 48, 0..=150, 10;
    correction_threats: 36, 0..=150, 10;
    // PUCT, in thousandths.
    puct_exploration: 450, 100..=3000, 70;
    puct_fpu_reduction: 50, 0..=500, 15;
    // Time management, in moves and percent.
    time_moves_to_go: 50, 10..=100, 5;
    time_increment: 85, 10..=100, 8;
    time_hard_limit: 400, 120..=800, 40;
    time_nodes_base: 166, 100..=300, 12;
    time_nodes_share: 115, 0..=200, 12;
    time_changes: 45, 0..=120, 10;
    time_fall: 50, 0..=150, 12;
}

impl Params {
    pub fn set(&mut self, name: &str, value: i32) -> Result<()> {
        let tunable = TUNABLES.iter().find(|tunable| tunable.name.eq_ignore_ascii_case(name));
        let &Tunable { name, min, max, .. } = tunable.ok_or_else(|| {
            anyhow!(spelling::unknown("tunable", name, TUNABLES.iter().map(|known| known.name)))
        })?;
        ensure!((min..=max).contains(&value), "{name} must be from {min} to {max}, not {value}");
        *self.field(name).ok_or_else(|| {
            anyhow!("{name} is a constant in this build; `make tuning` builds a program that can change it")
        })? = value;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::{Params, TUNABLES};

    #[test]
    fn each_default_lies_in_a_range_of_several_steps() {
        for tunable in TUNABLES {
            assert!((tunable.min..=tunable.max).contains(&tunable.default), "{tunable:?}");
            assert!(tunable.step > 0 && 4 * tunable.step <= tunable.max - tunable.min, "{tunable:?}");
        }
    }

    #[test]
    fn only_a_tuning_build_changes_a_value_and_only_within_its_range() {
        let mut params = Params::DEFAULT;
        assert_eq!(params.set("rfp_margin", 99).is_ok(), cfg!(feature = "tuning"));
        assert_eq!(params.rfp_margin() == 99, cfg!(feature = "tuning"));
        assert!(params.set("rfp_margin", -1).unwrap_err().to_string().contains("from 5 to 150"));
        assert!(params.set("rfp_margn", 9).unwrap_err().to_string().contains("`rfp_margin`"));
    }
}
