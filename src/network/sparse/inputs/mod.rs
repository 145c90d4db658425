//! The input sets: the ways in which a sparse network can see a position. A new one is a module that
//! implements [`InputSet`], and a line in the list at the end.

#[cfg(test)]
mod pieces;
mod threats_and_counts;

use fearless_simd::Simd;
use serde::{Deserialize, Serialize};

use super::features::{Features, InputSet, InputSizes};
use crate::game::{Position, Threats};
use crate::network::view::View;

macro_rules! input_sets {
    ($($(#[doc = $about:literal])* $(#[cfg($condition:meta)])? $module:ident::$set:ident = $name:literal,)+) => {
        $($(#[cfg($condition)])? const _: () = assert!($module::$set::SIZES.fit());)+

        /// The inputs of a sparse network.
        #[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum SparseInputs {
            $($(#[doc = $about])* $(#[cfg($condition)])? #[serde(rename = $name)] $set,)+
        }

        impl SparseInputs {
            #[cfg(test)]
            pub(crate) const ALL: &[Self] = &[$(Self::$set),+];

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $($(#[cfg($condition)])? Self::$set => $name,)+
                }
            }

            #[inline(always)]
            pub(crate) fn sizes(self) -> InputSizes {
                match self {
                    $($(#[cfg($condition)])? Self::$set => $module::$set::SIZES,)+
                }
            }

            /// Writes a position's features over those of another of this set.
            #[inline(always)]
            pub(crate) fn write<S: Simd, const WITH_COUNTS: bool>(
                self,
                simd: S,
                (position, threats, view): (&Position, &Threats, View),
                features: &mut Features,
            ) {
                match self {
                    $($(#[cfg($condition)])? Self::$set => {
                        if WITH_COUNTS {
                            $module::$set::write_counts(simd, position, threats, &mut features.counts);
                        }
                        $module::$set::write(simd, position, threats, view, features);
                    })+
                }
            }
        }
    };
}

input_sets! {
    /// Pieces by square and by whether they are attacked and defended, 128 global features and 128 counts.
    threats_and_counts::ThreatsAndCounts = "threats-and-counts",
    /// Pieces by square and nothing else, which shows in the tests that no size is assumed.
    #[cfg(test)]
    pieces::Pieces = "pieces",
}

impl SparseInputs {
    /// A position's features, outside the kernels.
    #[cfg(any(test, all(feature = "torch", feature = "store")))]
    pub(crate) fn features(self, seen: (&Position, &Threats, View)) -> Features {
        let mut features = Features::NONE;
        fearless_simd::dispatch!(fearless_simd::Level::new(), simd => self.write::<_, true>(simd, seen, &mut features));
        features
    }
}
