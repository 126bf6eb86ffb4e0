//! Biometric verification with a threshold set for each probe, so that no input matches many people.

pub mod audit;
mod codes;
mod error;
pub mod evaluate;
pub mod ffi;
pub mod field;
mod gallery;
pub mod import;
mod kernel;
mod matcher;
mod room;
mod sqlite;
pub mod stats;
mod store;
pub mod synthetic;
pub mod table;
pub mod template;
pub mod threshold;
pub mod wipe;

pub use codes::{ErrorKind, Order, Reason, Rule};
pub use error::{Error, Result};
pub use matcher::{
    Batch, Candidate, Checked, Database, Duplicate, Enrolled, Enrolment, Identification, Info, Inspection,
    MAX_TEMPLATES, Mode, Salvaged, Search, Survey, Surveyor, compare, merge_shards,
};
pub use sqlite::publish;
pub use store::MAX_ID_BYTES;
pub use template::{Geometry, Template, TemplateBuf};
pub use threshold::{Bounds, Decision, Policy, Profile};

/// The instructions that scans use on this processor: `avx512`, `avx2`, `neon` or `portable`.
pub fn kernel_name() -> &'static std::ffi::CStr {
    kernel::Kernel::best().name()
}
