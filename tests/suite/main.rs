//! The integration tests, as one program because linking each against libtorch is slow.

mod arena;
mod atlas;
mod bench;
mod common;
mod experiment;
mod formats;
mod models;
mod programs;
mod release;
mod resnet;
mod rules;
mod sarvatobhadra;
mod search;
mod study;
mod tables;
mod theory;
mod training;
