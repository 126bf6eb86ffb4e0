//! Import and export, the daily commands, evaluate and audit.
#![cfg(feature = "cli")]
#![allow(unsafe_code, reason = "the tests call the C API")]

#[path = "../common/mod.rs"]
mod common;

mod audit;
mod bad_input;
mod c_api;
mod commands;
mod evaluate;
mod formats;
mod made_up;
mod paper;
mod samples;
mod scratch;
