//! The integration tests, as one program because linking each against libtorch is slow.

mod common;
mod rules;
