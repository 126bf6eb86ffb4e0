//! Field statistics: tables, the distribution, logs and reports.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "the tests call the C API")]

#[path = "../common/mod.rs"]
mod common;
mod made_up;
mod reference;
mod simulation;
mod table;
