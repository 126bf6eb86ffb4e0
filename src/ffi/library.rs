//! Facts about the library, and its text.

use std::ffi::CStr;

use libc::c_char;

use super::{
    call::{Handle, LAST_ERROR, c_string, free_handle, handle, new_handle},
    wolfgate_status,
};

/// The linked library's version, such as "1.2.3". WOLFGATE_VERSION is the header's. Static text.
#[unsafe(no_mangle)]
pub extern "C" fn wolfgate_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The instructions that scans use on this processor: "avx512", "avx2", "neon" or "portable". All give the
/// same results. Static text.
#[unsafe(no_mangle)]
pub extern "C" fn wolfgate_kernel_name() -> *const c_char {
    crate::kernel_name().as_ptr()
}

/// A few words for a WOLFGATE_REASON_* value, for the operator. Static text, never NULL.
#[unsafe(no_mangle)]
pub extern "C" fn wolfgate_reason_text(reason: u32) -> *const c_char {
    crate::Reason::ALL.get(reason as usize).map_or(c"unknown reason", |reason| reason.text()).as_ptr()
}

/// What went wrong in this thread's last call that returned a status, or "" if nothing did. Never
/// NULL. The text is yours to read until this thread's next such call, and holds no template data.
#[unsafe(no_mangle)]
pub extern "C" fn wolfgate_last_error() -> *const c_char {
    let message = LAST_ERROR.try_with(|last| last.borrow().as_deref().map(CStr::as_ptr));
    message.ok().flatten().unwrap_or(c"".as_ptr())
}

/// A few words for any status. Static text, never NULL.
#[unsafe(no_mangle)]
pub extern "C" fn wolfgate_status_text(status: wolfgate_status) -> *const c_char {
    const TEXTS: [&CStr; 31] = [
        c"ok",
        c"null argument",
        c"bad argument",
        c"wrong template length",
        c"bad geometry",
        c"text is not UTF-8",
        c"unknown subject",
        c"bad score",
        c"bad policy",
        c"subject exists",
        c"duplicate of another subject",
        c"too little usable data",
        c"template is close to many subjects",
        c"past a limit",
        c"file not found",
        c"file exists",
        c"foreign file",
        c"file from a newer version",
        c"file truncated",
        c"file damaged",
        c"file replaced",
        c"read-only",
        c"busy",
        c"disk full",
        c"input or output failed",
        c"out of memory",
        c"bad input",
        c"buffer too small",
        c"cancelled",
        c"bad shard",
        c"internal fault",
    ];
    usize::try_from(status).ok().and_then(|index| TEXTS.get(index)).unwrap_or(&c"unknown status").as_ptr()
}

/// Text that the library made for you, such as a report. Release it with wolfgate_text_free.
pub struct wolfgate_text(std::ffi::CString);

impl Handle for wolfgate_text {
    const TAG: [u8; 8] = *b"wg-text ";
}

impl wolfgate_text {
    pub(super) fn give(text: &str) -> *mut Self {
        new_handle(Self(c_string(text)))
    }
}

/// The characters, valid until `text` is released; "" if `text` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wolfgate_text_chars(text: *const wolfgate_text) -> *const c_char {
    // SAFETY: the pointer is valid, as the header requires.
    unsafe { handle(text, "text") }.map_or(c"".as_ptr(), |text| text.0.as_ptr())
}

/// Releases text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wolfgate_text_free(text: *mut wolfgate_text) {
    // SAFETY: the pointer is valid, as the header requires.
    unsafe { free_handle(text) }
}
