//! The C API. It translates and holds no logic; its comments become `include/wolfgate.h`.
//!
//! Every function is unsafe for the one reason that the header's preamble gives: pointers must be valid.
#![allow(unsafe_code, non_camel_case_types, missing_docs, clippy::missing_safety_doc)]

mod call;

// The header follows this order.
pub mod library;

pub mod types;

pub mod policy;

pub mod database;

pub mod enrol;

pub mod verify;

pub mod scores;

pub mod search;

pub mod care;

pub mod interchange;

pub mod field;

/// WOLFGATE_OK, or a WOLFGATE_ERROR_* value.
pub type wolfgate_status = i32;

/// The call worked. A denial is a call that worked.
pub const WOLFGATE_OK: wolfgate_status = 0;
