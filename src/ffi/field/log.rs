//! The recorder.

use std::ptr;

use bytemuck::Zeroable;
use libc::c_char;

use crate::{
    Result, fail,
    ffi::{
        call::{
            Growing, Handle, call, file_path, free_handle, growing_input, handle, new_handle, optional_text, output,
            text,
        },
        wolfgate_status,
    },
    field::{Attempt, Log, Outcome, Presenter, export_attempts},
};

/// Compared, and let in.
pub const WOLFGATE_RESULT_ACCEPTED: u32 = 1;
/// Compared, and turned away.
pub const WOLFGATE_RESULT_REJECTED: u32 = 2;
/// No usable sample was captured, as with WOLFGATE_REASON_RECAPTURE.
pub const WOLFGATE_RESULT_NOT_ACQUIRED: u32 = 3;
/// An enrolment that worked.
pub const WOLFGATE_RESULT_ENROLLED: u32 = 4;
/// An enrolment that failed for want of a usable sample.
pub const WOLFGATE_RESULT_NOT_ENROLLED: u32 = 5;

/// Nobody checked who was there.
pub const WOLFGATE_KIND_UNKNOWN: u32 = 0;
/// The subject was there, as a clerk or a document showed.
pub const WOLFGATE_KIND_GENUINE: u32 = 1;
/// Someone else claimed to be the subject, as a test.
pub const WOLFGATE_KIND_IMPOSTOR: u32 = 2;

/// A log of attempts. It holds no templates and no scores, and needs no database.
pub struct wolfgate_log(Log);

impl Handle for wolfgate_log {
    const TAG: [u8; 8] = *b"wg-log  ";
}

pub(super) unsafe fn read_log<'a>(log: *const wolfgate_log) -> Result<&'a Log> {
    // SAFETY: the pointer is valid, as the header requires.
    Ok(&unsafe { handle(log, "log") }?.0)
}

/// One try at a device. Each name is at most 1024 bytes, and NULL or "" if it is not known.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct wolfgate_attempt {
    pub size: u32,
    /// A WOLFGATE_RESULT_* value.
    pub result: u32,
    /// Seconds since 1970, UTC, or 0 for now. A wrong clock never loses or repeats an attempt.
    pub time: i64,
    /// The identity claimed.
    pub subject: *const c_char,
    /// The same for all tries in one stay at the device, such as a ticket number. It may recur on
    /// another day or for another subject.
    pub visit: *const c_char,
    /// The reader or kiosk.
    pub device: *const c_char,
    /// A WOLFGATE_KIND_* value.
    pub kind: u32,
    /// Leave it 0.
    pub reserved: u32,
}

impl Growing for wolfgate_attempt {
    const LEAST: usize = std::mem::offset_of!(Self, reserved) + size_of::<u32>();
}

/// Opens a log, or creates one that only its owner can read if there is no such file.
///
/// Fails with FILE_NOT_FOUND (no such folder), FOREIGN_FILE, NEWER_FORMAT, TRUNCATED, DAMAGED, DISK_FULL
/// or NOT_UTF8.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_log_open(path: *const c_char, out: *mut *mut wolfgate_log) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        let out = output(out, ptr::null_mut(), "out")?;
        *out = new_handle(wolfgate_log(Log::open_or_create(file_path(path, "path")?)?));
        Ok(())
    })
}

/// Releases a log. Attempts were saved as they were recorded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wolfgate_log_close(log: *mut wolfgate_log) {
    // SAFETY: the pointer is valid, as the header requires.
    unsafe { free_handle(log) }
}

/// Records an attempt. It is on the disk when the call returns.
///
/// Fails with LIMIT (a name is too long), NOT_UTF8, READ_ONLY or DISK_FULL.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_log_record(
    log: *mut wolfgate_log,
    attempt: *const wolfgate_attempt,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        let (log, attempt) = (read_log(log)?, growing_input(attempt, "attempt")?);
        let Some(outcome) = Outcome::from_number(attempt.result) else {
            fail!(BadArgument, "`attempt->result` is {}, which is no WOLFGATE_RESULT_* value", attempt.result);
        };
        let Some(presenter) = Presenter::from_number(attempt.kind) else {
            fail!(BadArgument, "`attempt->kind` is {}, which is no WOLFGATE_KIND_* value", attempt.kind);
        };
        log.record(&[Attempt {
            subject: optional_text(attempt.subject, "attempt->subject")?.unwrap_or_default(),
            visit: optional_text(attempt.visit, "attempt->visit")?.unwrap_or_default(),
            device: optional_text(attempt.device, "attempt->device")?.unwrap_or_default(),
            time: Some(if attempt.time == 0 { jiff::Timestamp::now().as_second() } else { attempt.time }),
            outcome,
            presenter,
        }])
    })
}

/// Runs a call that gives a count, for a caller who may not want it.
unsafe fn counting(count: *mut u64, name: &str, body: impl FnOnce() -> Result<u64>) -> wolfgate_status {
    call(|| {
        let mut unwanted = 0;
        // SAFETY: the pointer is valid, as the header requires.
        let count = if count.is_null() { &mut unwanted } else { unsafe { output(count, 0, name) }? };
        *count = body()?;
        Ok(())
    })
}

/// Adds the attempts that the log at `path` has and `log` lacks. Merging again, or merging a copy, adds
/// nothing. An attempt that was erased from either log ends up erased from `log`. `added` may be NULL.
///
/// Fails with FILE_NOT_FOUND, FOREIGN_FILE, NEWER_FORMAT, TRUNCATED, NOT_UTF8, READ_ONLY or DISK_FULL.
/// Repeat a failed call: it may have erased attempts and not yet cleared their bytes.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_log_merge(
    log: *mut wolfgate_log,
    path: *const c_char,
    added: *mut u64,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    unsafe { counting(added, "added", || read_log(log)?.merge(file_path(path, "path")?)) }
}

/// Erases every attempt of a subject, and rebuilds the file so that none of their bytes remain. That
/// takes memory and disk space of the file's size. `erased` may be NULL; a subject with no attempts is
/// no failure. The log keeps no trace of the name, so erase it from each kiosk's log: attempts that this
/// log has never held would still come in with a merge.
///
/// Fails with NOT_UTF8, READ_ONLY or DISK_FULL. Repeat a failed call: it may have erased the attempts
/// and not yet cleared their bytes.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_log_erase(
    log: *mut wolfgate_log,
    subject: *const c_char,
    erased: *mut u64,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    unsafe { counting(erased, "erased", || read_log(log)?.erase(text(subject, "subject")?)) }
}

/// Writes the attempts to a new CSV file that only its owner can read. `written` may be NULL.
///
/// Fails with FILE_EXISTS (it never overwrites), FILE_NOT_FOUND (no such folder), NOT_UTF8 or DISK_FULL.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_log_export(
    log: *const wolfgate_log,
    path: *const c_char,
    written: *mut u64,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    unsafe { counting(written, "written", || export_attempts(read_log(log)?, file_path(path, "path")?)) }
}
