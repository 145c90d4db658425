//! The one table of search constants. They are constants in a normal build. With the cargo feature
//! `tuning`, each engine has its own values, which `chaturanga-eval tune` varies.

use anyhow::{Result, anyhow, ensure};

use crate::spelling;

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

// Margins are in centipawns, reductions in hundredths of a ply, and negative log priors in 256ths
// of a bit.
tunables! {
    // name: default, range, step;
    aspiration_window: 12, 4..=60, 3;
    rfp_max_depth: 6, 2..=14, 1;
    rfp_margin: 35, 5..=150, 5;
    rfp_improving: 25, 0..=100, 6;
    nmp_base: 4, 2..=7, 1;
    nmp_depth_divisor: 3, 2..=8, 1;
    singular_min_depth: 4, 3..=10, 1;
    singular_margin: 4, 1..=12, 1;
    futility_max_depth: 4, 1..=10, 1;
    futility_margin: 30, 5..=150, 5;
    prior_pruning_max_depth: 8, 1..=14, 1;
    prior_pruning_base: 640, 0..=2000, 80;
    prior_pruning_depth: 192, 32..=800, 30;
    prior_pruning_deficit: 4, 0..=12, 1;
    prior_pruning_capture: 768, 0..=3000, 120;
    lmr_base: 43, -100..=200, 15;
    lmr_prior: 17, 2..=40, 2;
    lmr_cut_node: 60, 0..=250, 20;
    lmr_not_improving: 40, 0..=200, 15;
    lmr_deficit: 40, 0..=150, 10;
    lmr_pv: 100, 0..=250, 20;
    lmr_noisy: 100, 0..=250, 20;
    qsearch_max_nlp: 640, 128..=2000, 80;
    qsearch_delta: 130, 30..=600, 20;
    history_bonus: 120, 20..=400, 20;
    history_max_bonus: 1200, 200..=4000, 150;
    // PUCT, in thousandths.
    puct_exploration: 700, 100..=3000, 70;
    puct_fpu_reduction: 50, 0..=500, 15;
    // Time management, in moves and percent.
    time_moves_to_go: 40, 10..=80, 4;
    time_increment: 50, 10..=100, 8;
    time_hard_limit: 300, 120..=800, 40;
    time_nodes_base: 130, 100..=250, 10;
    time_nodes_share: 90, 0..=100, 10;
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
