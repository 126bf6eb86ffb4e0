//! Safe wrappers that call the C API as a kiosk would.

use std::{ffi::CStr, path::Path, ptr};

use bytemuck::Zeroable;
use serde_json::Value;
use wolfgate::ffi::{
    field::{log::*, report::*},
    library::{wolfgate_text, wolfgate_text_chars, wolfgate_text_free},
};

use crate::common::{c, ok};

pub const NOON: i64 = 1_772_366_400;

/// What an _INIT macro gives.
pub fn sized<T: Zeroable>() -> T {
    let mut value = T::zeroed();
    unsafe { ptr::from_mut(&mut value).cast::<u32>().write(size_of::<T>() as u32) };
    value
}

pub struct Kiosk(pub *mut wolfgate_log);

// SAFETY: the header promises it.
unsafe impl Sync for Kiosk {}

impl Kiosk {
    pub fn try_open(path: &Path) -> Result<Self, i32> {
        let mut log = ptr::dangling_mut();
        match unsafe { wolfgate_log_open(c(path).as_ptr(), &mut log) } {
            0 => Ok(Self(log)),
            status if log.is_null() => Err(status),
            _ => panic!("a failure left a handle"),
        }
    }

    pub fn open(path: &Path) -> Self {
        Self::try_open(path).unwrap()
    }

    pub fn try_record(&self, [subject, visit, device]: [&str; 3], time: i64, result: u32, kind: u32) -> i32 {
        let names = [subject, visit, device].map(c);
        let [subject, visit, device] =
            names.each_ref().map(|name| if name.is_empty() { ptr::null() } else { name.as_ptr() });
        unsafe {
            wolfgate_log_record(self.0, &wolfgate_attempt { subject, visit, device, time, result, kind, ..sized() })
        }
    }

    /// The same genuine acceptance every time, as from a kiosk whose clock has stopped.
    pub fn accept(&self, subject: &str) {
        ok(self.try_record([subject, "1", "door"], NOON, WOLFGATE_RESULT_ACCEPTED, WOLFGATE_KIND_GENUINE));
    }

    pub fn merge(&self, other: &Path) -> u64 {
        let mut added = 0;
        ok(unsafe { wolfgate_log_merge(self.0, c(other).as_ptr(), &mut added) });
        added
    }

    pub fn erase(&self, subject: &str) -> u64 {
        let mut erased = 0;
        ok(unsafe { wolfgate_log_erase(self.0, c(subject).as_ptr(), &mut erased) });
        erased
    }

    pub fn try_report(&self, options: wolfgate_report_options) -> Result<Value, i32> {
        json(options, |options, out| unsafe { wolfgate_log_report(self.0, options, out) })
    }

    pub fn attempts(&self) -> u64 {
        self.try_report(sized()).unwrap()["attempts"].as_u64().unwrap_or(0)
    }
}

impl Drop for Kiosk {
    fn drop(&mut self) {
        unsafe { wolfgate_log_close(self.0) }
    }
}

pub fn report_files(paths: &[&Path], options: wolfgate_report_options) -> Result<Value, i32> {
    let paths: Vec<_> = paths.iter().map(c).collect();
    let pointers: Vec<_> = paths.iter().map(|path| path.as_ptr()).collect();
    json(options, |options, out| unsafe { wolfgate_report_files(pointers.as_ptr(), paths.len(), options, out) })
}

fn json(
    mut options: wolfgate_report_options,
    call: impl FnOnce(&wolfgate_report_options, &mut *mut wolfgate_text) -> i32,
) -> Result<Value, i32> {
    options.flags |= WOLFGATE_REPORT_JSON;
    let mut text = ptr::null_mut();
    if let status @ 1.. = call(&options, &mut text) {
        return Err(status);
    }
    let report = serde_json::from_slice(unsafe { CStr::from_ptr(wolfgate_text_chars(text)) }.to_bytes()).unwrap();
    unsafe { wolfgate_text_free(text) };
    Ok(report)
}
