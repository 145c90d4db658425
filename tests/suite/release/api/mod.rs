//! Every public item of the release, with its signature, fields, variants and trait impls.
//! Nothing here runs: a break in the API stops the tests from compiling.
//!
//! `scripts/release_api.py` wrote the other files of this folder. Mend the library, never them.

#![allow(dead_code, deprecated, irrefutable_let_patterns, unused_imports, clippy::all)]

macro_rules! implements {
    ($type:ty: $($bounds:tt)+) => {
        const _: () = {
            fn implements<T: $($bounds)+>() {}
            let _ = implements::<$type>;
        };
    };
}

#[rustfmt::skip]
mod arena;
#[rustfmt::skip]
mod bench;
#[rustfmt::skip]
mod game;
#[rustfmt::skip]
mod network;
#[rustfmt::skip]
mod random;
#[rustfmt::skip]
mod search;
#[rustfmt::skip]
mod store;
#[rustfmt::skip]
mod study;
#[rustfmt::skip]
mod train;
