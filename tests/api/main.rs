//! Verification, enrolment and search, through the C ABI.
#![allow(unsafe_code)]

mod accuracy;
mod bad_input;
#[path = "../common/mod.rs"]
mod common;
mod enrolment;
mod examples;
mod files;
mod lambs;
mod naive;
mod scores;
#[path = "../common/sdk.rs"]
mod sdk;
mod search;
mod verification;
