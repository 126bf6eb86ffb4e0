//! Field statistics: tables, the distribution, logs and reports.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "the tests call the C API")]

mod c_api;
#[cfg(feature = "cli")]
mod command;
#[path = "../common/mod.rs"]
mod common;
mod log;
mod made_up;
mod numbers;
mod reference;
mod report;
mod simulation;
mod table;
