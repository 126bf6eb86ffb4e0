//! Opening a database, and reading from it.

use std::{ffi::CString, ptr};

use bytemuck::Zeroable;
use libc::{c_char, size_t};

use super::{
    call::{
        Growing, GrowingOutput, Handle, c_string, call, file_path, fill, free_handle, handle, new_handle, output, text,
    },
    policy::{read_policy, wolfgate_policy},
    types::{read_geometry, wolfgate_geometry},
    wolfgate_status,
};
use crate::{Database, Result, fail};

/// A template database.
pub struct wolfgate_db(Database);

impl Handle for wolfgate_db {
    const TAG: [u8; 8] = *b"wg-datab";
}

pub(super) unsafe fn read_db<'a>(db: *const wolfgate_db) -> Result<&'a Database> {
    // SAFETY: the pointer is valid, as the header requires.
    Ok(&unsafe { handle(db, "db") }?.0)
}

/// Refuses flags that this version does not know, rather than ignore what they ask for.
pub(super) fn check_flags(flags: u32, known: u32) -> Result<()> {
    if flags & !known != 0 {
        fail!(BadArgument, "`flags` has unknown bits {:#x}", flags & !known);
    }
    Ok(())
}

/// Every change through this handle fails with READ_ONLY.
pub const WOLFGATE_OPEN_READ_ONLY: u32 = 1;

/// Creates a database file that only its owner can read, or one in memory if `path` is NULL.
///
/// Fails with FILE_EXISTS (it never overwrites), FILE_NOT_FOUND (no such folder), BAD_GEOMETRY,
/// NOT_UTF8 or DISK_FULL.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_db_create(
    path: *const c_char,
    geometry: *const wolfgate_geometry,
    out: *mut *mut wolfgate_db,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        let out = output(out, ptr::null_mut(), "out")?;
        let path = (!path.is_null()).then(|| file_path(path, "path")).transpose()?;
        *out = new_handle(wolfgate_db(Database::create(path, read_geometry(geometry)?)?));
        Ok(())
    })
}

/// Opens a database file, checks every record and loads it. `flags` is 0 or WOLFGATE_OPEN_READ_ONLY.
/// Each later call first takes in what other handles and processes have committed.
///
/// Fails with FILE_NOT_FOUND, FOREIGN_FILE, NEWER_FORMAT, TRUNCATED, DAMAGED or NOT_UTF8.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_db_open(
    path: *const c_char,
    flags: u32,
    out: *mut *mut wolfgate_db,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        let out = output(out, ptr::null_mut(), "out")?;
        check_flags(flags, WOLFGATE_OPEN_READ_ONLY)?;
        *out = new_handle(wolfgate_db(Database::open(file_path(path, "path")?, flags != 0)?));
        Ok(())
    })
}

/// Releases a database, and wipes its templates from memory. Changes were saved as they were made.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wolfgate_db_close(db: *mut wolfgate_db) {
    // SAFETY: the pointer is valid, as the header requires.
    unsafe { free_handle(db) }
}

/// What a database holds, and what it can promise today.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct wolfgate_info {
    pub size: u32,
    /// 1 if the policy has the cohort it needs. If 0, claims get WOLFGATE_REASON_COHORT_TOO_SMALL.
    pub ready: u32,
    pub geometry: wolfgate_geometry,
    /// The subjects that can be claimed.
    pub subjects: u64,
    pub background_subjects: u64,
    /// The templates of both.
    pub templates: u64,
    pub cohort_cap: u64,
    /// The subjects in a claim's cohort.
    pub cohort_size: u64,
    /// As a decision would report them; 1 if the policy is not ready.
    pub guaranteed_bound: f64,
    pub modelled_bound: f64,
}

impl Growing for wolfgate_info {
    const LEAST: usize = std::mem::offset_of!(Self, subjects);
}

/// Counts the subjects, and gives the bounds that `policy` would have.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_db_info(
    db: *const wolfgate_db,
    policy: *const wolfgate_policy,
    info: *mut wolfgate_info,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        let (out, db) = (GrowingOutput::new(info, "info")?, read_db(db)?);
        let (info, bounds) = (db.info()?, db.bounds(read_policy(policy)?)?);
        out.write(wolfgate_info {
            size: 0,
            ready: bounds.is_some().into(),
            geometry: info.geometry.into(),
            subjects: info.subjects as u64,
            background_subjects: info.background as u64,
            templates: info.templates as u64,
            cohort_cap: info.cohort_cap as u64,
            cohort_size: info.cohort_size as u64,
            guaranteed_bound: bounds.map_or(1.0, |bounds| bounds.guaranteed),
            modelled_bound: bounds.map_or(1.0, |bounds| bounds.modelled),
        });
        Ok(())
    })
}

/// Sets the most subjects in a cohort (30 or more; the default is 10,000) and stores it in the file.
/// Past the cap the cohort is a secret random sample. A verification takes time in proportion to the
/// cap, and delta is guaranteed only from a cohort of 1/delta.
///
/// Fails with READ_ONLY or DISK_FULL.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_db_set_cohort_cap(db: *mut wolfgate_db, cap: size_t) -> wolfgate_status {
    // SAFETY: the pointer is valid, as the header requires.
    call(|| unsafe { read_db(db) }?.set_cohort_cap(cap))
}

/// A list of subjects' ids. Release it with wolfgate_subjects_free.
pub struct wolfgate_subjects(Vec<CString>);

impl Handle for wolfgate_subjects {
    const TAG: [u8; 8] = *b"wg-subjs";
}

/// Lists the background subjects in place of the claimable ones.
pub const WOLFGATE_LIST_BACKGROUND: u32 = 1;

/// Lists the subjects as of now, in byte order. `flags` is 0 or WOLFGATE_LIST_BACKGROUND.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_db_list(
    db: *const wolfgate_db,
    flags: u32,
    out: *mut *mut wolfgate_subjects,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        let out = output(out, ptr::null_mut(), "out")?;
        check_flags(flags, WOLFGATE_LIST_BACKGROUND)?;
        *out =
            new_handle(wolfgate_subjects(read_db(db)?.subjects(flags != 0)?.iter().map(|id| c_string(id)).collect()));
        Ok(())
    })
}

/// The id at `index`, valid until the list is released. NULL past the end, or if `subjects` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wolfgate_subjects_get(subjects: *const wolfgate_subjects, index: size_t) -> *const c_char {
    // SAFETY: the pointer is valid, as the header requires.
    let subjects = unsafe { handle(subjects, "subjects") };
    subjects.ok().and_then(|subjects| subjects.0.get(index)).map_or(ptr::null(), |id| id.as_ptr())
}

/// Releases a list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wolfgate_subjects_free(subjects: *mut wolfgate_subjects) {
    // SAFETY: the pointer is valid, as the header requires.
    unsafe { free_handle(subjects) }
}

/// Counts one subject's templates.
///
/// Fails with UNKNOWN_SUBJECT or NOT_UTF8.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_db_count_templates(
    db: *const wolfgate_db,
    subject: *const c_char,
    count: *mut size_t,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        let count = output(count, 0, "count")?;
        *count = read_db(db)?.templates(text(subject, "subject")?)?.len();
        Ok(())
    })
}

/// Copies a subject's template, counting from the oldest as 0, into two buffers of `len` bytes. The
/// bytes are those that were enrolled; a template with no mask gets one of all ones.
///
/// Fails with UNKNOWN_SUBJECT, NOT_UTF8 or BUFFER_TOO_SMALL.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_db_read_template(
    db: *const wolfgate_db,
    subject: *const c_char,
    index: size_t,
    code: *mut u8,
    mask: *mut u8,
    len: size_t,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, and the buffers `len` long, as the header requires.
    call(|| unsafe {
        let templates = read_db(db)?.templates(text(subject, "subject")?)?;
        let Some(template) = templates.get(index) else {
            fail!(BadArgument, "there is no template {index}: the subject has {}", templates.len());
        };
        if mask.is_null() {
            fail!(NullArgument, "`mask` is NULL");
        }
        fill(code, len, &template.code, "code")?;
        fill(mask, len, template.mask.as_deref().unwrap_or(&vec![0xff; template.code.len()]), "mask")
    })
}
