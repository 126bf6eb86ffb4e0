//! Templates in other tools' files: reading them, enrolling them, and writing them back.

mod binary;
mod csv;
mod enrol;
mod export;
mod input;
mod json;
mod layout;
mod open_iris;
mod record;
mod source;
mod spellings;
mod text;

use std::ops::ControlFlow;

pub use enrol::{Import, Imported, LeftOut};
pub use export::{Export, ExportFormat, Exported};
pub use input::Input;
pub use layout::{BitOrder, Layout, Masks, Packing};
pub use record::{Capture, Entry, Format, Place, Position, Record, Sink};
pub use source::{Naming, Source};
pub(crate) use spellings::Spellings;
pub use text::Encoding;

use crate::{Result, fail};

/// Told how much of a long job is done and its total. It can cancel the job.
pub type Progress<'a> = &'a mut dyn FnMut(u64, u64) -> ControlFlow<()>;

/// Reports progress, and fails if that cancels the job.
pub(crate) fn carry_on(progress: Progress<'_>, done: u64, total: u64) -> Result<()> {
    if progress(done, total).is_break() {
        fail!(Cancelled, "cancelled by the progress callback");
    }
    Ok(())
}
