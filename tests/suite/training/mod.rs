//! Training as a user meets it: the loop, what survives which mishap, workers and long runs.

mod damage;
mod fixtures;
mod harness;
mod learning;
mod long_runs;
mod settings;
mod stopping;
mod workers;
