//! Other tools' files, evaluations and audits.

// The header follows this order.
pub mod files;

pub mod reports;

use serde::Serialize;

use super::{library::wolfgate_text, search::read_progress};
use crate::{Result, fail};

/// The choice that a number from C stands for.
fn choose<T: Copy>(number: u32, name: &str, choices: &[T]) -> Result<T> {
    let Some(&choice) = choices.get(number as usize) else { fail!(BadArgument, "`{name}` is unknown: {number}") };
    Ok(choice)
}

fn give_json(report: &impl Serialize) -> Result<*mut wolfgate_text> {
    Ok(wolfgate_text::give(&serde_json::to_string(report).map_err(std::io::Error::from)?))
}
