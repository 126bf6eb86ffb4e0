//! Biometric verification with a threshold set for each probe, so that no input matches many people.

pub mod audit;
mod codes;
mod error;
pub mod evaluate;
pub mod ffi;
pub mod field;
pub mod import;
mod kernel;
mod sqlite;
pub mod stats;
pub mod table;
pub mod template;
pub mod wipe;

pub use codes::{ErrorKind, Order, Reason, Rule};
pub use error::{Error, Result};
pub use sqlite::publish;
pub use template::{Geometry, Template, TemplateBuf};
