//! The arena, mostly through `chaturanga-eval` as a user runs it.

mod events;
mod faults;
mod files;
mod in_process;
mod library;
mod people;
mod ratings;
mod statistics;
mod uci;
mod workshop;
