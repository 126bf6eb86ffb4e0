//! Other tools' files, evaluations and audits.

// The header follows this order.
pub mod files;

pub mod reports;

use std::ops::ControlFlow;

use libc::c_void;
use serde::Serialize;

use super::{library::wolfgate_text, search::wolfgate_progress};
use crate::{Result, fail};

/// The choice that a number from C stands for.
fn choose<T: Copy>(number: u32, name: &str, choices: &[T]) -> Result<T> {
    let Some(&choice) = choices.get(number as usize) else { fail!(BadArgument, "`{name}` is unknown: {number}") };
    Ok(choice)
}

/// The callback, as the library takes one. It must be valid for `context` while the result lives.
unsafe fn read_progress(progress: wolfgate_progress, context: *mut c_void) -> impl FnMut(u64, u64) -> ControlFlow<()> {
    // SAFETY: the caller's word, passed on.
    move |done, total| match progress.map_or(0, |progress| unsafe { progress(context, done, total) }) {
        0 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    }
}

fn give_json(report: &impl Serialize) -> Result<*mut wolfgate_text> {
    Ok(wolfgate_text::give(&serde_json::to_string(report).map_err(std::io::Error::from)?))
}
