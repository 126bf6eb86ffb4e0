//! Reports on logs and CSV files.

use std::{io, ptr};

use bytemuck::Zeroable;
use libc::{c_char, size_t};

use super::{
    log::{read_log, wolfgate_log},
    stats::{read_fit_method, read_interval_method},
};
use crate::{
    Result, fail,
    ffi::{
        call::{Growing, array, call, file_path, growing_input, output},
        database::check_flags,
        library::wolfgate_text,
        wolfgate_status,
    },
    field::{DateOrder, Options, Report, report_files},
};

/// Gives JSON in place of sentences. docs/field-statistics.md lists its fields.
pub const WOLFGATE_REPORT_JSON: u32 = 1;
/// Also fits each user's visits, or rows of counts, as clusters.
pub const WOLFGATE_REPORT_ROUNDS: u32 = 2;
/// Lists every user in the JSON, not only the flagged and the ten poorest.
pub const WOLFGATE_REPORT_EVERY_USER: u32 = 4;
/// Reads 01/02/2026 in a CSV file as 1 February.
pub const WOLFGATE_REPORT_DAY_FIRST: u32 = 8;
/// Reads 01/02/2026 in a CSV file as 2 January.
pub const WOLFGATE_REPORT_MONTH_FIRST: u32 = 16;

/// What to report. A field left at 0 takes its default. Rates are shares: 0.001 is 0.1%.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct wolfgate_report_options {
    pub size: u32,
    /// WOLFGATE_REPORT_* values, joined with |.
    pub flags: u32,
    /// The first second to count, since 1970 in UTC. By default, the start.
    pub since: i64,
    /// The first second not to count. By default, none.
    pub until: i64,
    /// The vendor's false rejection rate, to be judged.
    pub claimed_frr: f64,
    /// The vendor's false acceptance rate, to be judged.
    pub claimed_far: f64,
    /// Of every interval. By default 0.95.
    pub confidence: f64,
    /// The chance allowed of flagging any user by mistake, and likewise any device. By default 0.05.
    pub false_alarm: f64,
    /// Flags the users whose rate is shown to be above this. By default, those who stand out.
    pub tolerable_rate: f64,
    /// For the share of people who fail this many tries in a row: at most 100, and by default 3.
    pub tries: u32,
    /// A WOLFGATE_INTERVAL_* value other than NAIVE.
    pub interval: u32,
    /// A WOLFGATE_METHOD_* value.
    pub method: u32,
    /// Leave it 0.
    pub reserved: u32,
}

impl Growing for wolfgate_report_options {
    const LEAST: usize = 2 * size_of::<u32>();
}

impl wolfgate_report_options {
    fn read(&self) -> Result<Options> {
        const DATE_ORDERS: u32 = WOLFGATE_REPORT_DAY_FIRST | WOLFGATE_REPORT_MONTH_FIRST;
        check_flags(
            self.flags,
            WOLFGATE_REPORT_JSON | WOLFGATE_REPORT_ROUNDS | WOLFGATE_REPORT_EVERY_USER | DATE_ORDERS,
        )?;
        fn given<T: Default + PartialEq>(value: T) -> Option<T> {
            (value != T::default()).then_some(value)
        }
        let default = Options::default();
        Ok(Options {
            confidence: given(self.confidence).unwrap_or(default.confidence),
            interval: read_interval_method(self.interval)?,
            fit: read_fit_method(self.method)?,
            claimed_frr: given(self.claimed_frr),
            claimed_far: given(self.claimed_far),
            false_alarm: given(self.false_alarm).unwrap_or(default.false_alarm),
            tolerable_rate: given(self.tolerable_rate),
            tries: given(self.tries).unwrap_or(default.tries),
            since: given(self.since),
            until: given(self.until),
            rounds: self.flags & WOLFGATE_REPORT_ROUNDS != 0,
            every_user: self.flags & WOLFGATE_REPORT_EVERY_USER != 0,
            date_order: match self.flags & DATE_ORDERS {
                0 => None,
                WOLFGATE_REPORT_DAY_FIRST => Some(DateOrder::DayFirst),
                WOLFGATE_REPORT_MONTH_FIRST => Some(DateOrder::MonthFirst),
                _ => fail!(BadArgument, "`flags` has both DAY_FIRST and MONTH_FIRST"),
            },
        })
    }
}

unsafe fn give_report(
    options: *const wolfgate_report_options,
    out: *mut *mut wolfgate_text,
    make: impl FnOnce(&Options) -> Result<Report>,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        let out = output(out, ptr::null_mut(), "out")?;
        let options = if options.is_null() { Zeroable::zeroed() } else { growing_input(options, "options")? };
        let report = make(&options.read()?)?;
        *out = wolfgate_text::give(&match options.flags & WOLFGATE_REPORT_JSON {
            0 => report.to_string(),
            _ => serde_json::to_string(&report).map_err(io::Error::from)?,
        });
        Ok(())
    })
}

/// Reports on a log: its rates with intervals that count users, and the users and devices to look at.
/// The text names users, so it is for the operator. Others can go on recording meanwhile, and an empty
/// log is no failure. `options` may be NULL.
///
/// Fails with LIMIT, or BAD_INPUT if the method needs equal attempts.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_log_report(
    log: *const wolfgate_log,
    options: *const wolfgate_report_options,
    out: *mut *mut wolfgate_text,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    unsafe { give_report(options, out, |options| read_log(log)?.report(options)) }
}

/// The same for logs, CSV files of attempts and CSV files of counts, taken together. An attempt that is
/// in several logs counts once. `options` may be NULL.
///
/// Fails with BAD_INPUT (the message names the file and line), FILE_NOT_FOUND, FOREIGN_FILE, NEWER_FORMAT,
/// TRUNCATED, DAMAGED, BUSY, IO, LIMIT or NOT_UTF8.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_report_files(
    paths: *const *const c_char,
    count: size_t,
    options: *const wolfgate_report_options,
    out: *mut *mut wolfgate_text,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    unsafe {
        give_report(options, out, |options| {
            let paths = array(paths, count, "paths")?.iter().map(|&path| file_path(path, "paths[]"));
            report_files(&paths.collect::<Result<Vec<_>>>()?, options)
        })
    }
}
