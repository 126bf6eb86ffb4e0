//! Checking, copying and rescuing a database file.

use bytemuck::Zeroable;
use libc::c_char;

use super::{
    call::{Growing, GrowingOutput, call, file_path},
    database::{read_db, wolfgate_db},
    wolfgate_status,
};
use crate::Database;

/// Checks every page and record of a database file, in little memory. It may be in use.
///
/// Fails as wolfgate_db_open does, with a message that names the damage.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_db_check(path: *const c_char) -> wolfgate_status {
    // SAFETY: the pointer is valid, as the header requires.
    call(|| Database::check(unsafe { file_path(path, "path") }?).map(drop))
}

/// Copies the database as of one moment to a new file that only its owner can read, and checks the
/// copy. Verifiers carry on meanwhile; writers wait, and may get BUSY.
///
/// Fails with FILE_EXISTS, FILE_NOT_FOUND (no such folder), NOT_UTF8 or DISK_FULL.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_db_backup(db: *const wolfgate_db, path: *const c_char) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe { read_db(db)?.backup(file_path(path, "path")?).map(drop) })
}

/// What a salvage rescued.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct wolfgate_salvage {
    pub size: u32,
    /// 1 if the old file's total was readable. If 0, more than `lost` may be lost.
    pub lost_is_exact: u32,
    /// Subjects, background ones included.
    pub recovered: u64,
    pub lost: u64,
}

impl Growing for wolfgate_salvage {
    const LEAST: usize = size_of::<Self>();
}

/// Writes every sound record of a damaged or truncated file to a new database. The damage costs only
/// the subjects whose bytes it touched.
///
/// Fails with FILE_NOT_FOUND, FILE_EXISTS, FOREIGN_FILE (nothing to rescue), NOT_UTF8 or DISK_FULL.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_db_salvage(
    damaged_path: *const c_char,
    new_path: *const c_char,
    salvage: *mut wolfgate_salvage,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        let out = GrowingOutput::new(salvage, "salvage")?;
        let done = Database::salvage(file_path(damaged_path, "damaged_path")?, file_path(new_path, "new_path")?)?;
        let (recovered, lost) = (done.recovered as u64, done.lost as u64);
        out.write(wolfgate_salvage { size: 0, lost_is_exact: done.lost_is_exact.into(), recovered, lost });
        Ok(())
    })
}
