//! Crashes, full disks, damage, threads, processes and tight memory.
//! With `--nocapture`, these print the figures of `docs/reliability.md`.
#![cfg(all(target_os = "linux", target_env = "gnu"))]
#![allow(unsafe_code)]

#[path = "../common/mod.rs"]
mod common;
mod damage;
mod nulls;
mod programs;
#[path = "../common/sdk.rs"]
mod sdk;
mod threads;
