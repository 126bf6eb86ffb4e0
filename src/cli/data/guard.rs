//! A fence around other people's parsers.

use std::panic::{self, AssertUnwindSafe};

use wolfgate::{Error, ErrorKind, Result};

/// Runs a parser that may panic on a damaged file. Its own message is dropped, since it may quote the file.
pub fn guarded<T, E>(fault: &str, parse: impl FnOnce() -> Result<T, E>) -> Result<T> {
    let report = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let outcome = panic::catch_unwind(AssertUnwindSafe(parse));
    panic::set_hook(report);
    outcome.ok().and_then(Result::ok).ok_or_else(|| Error::new(ErrorKind::BadInput, fault))
}
