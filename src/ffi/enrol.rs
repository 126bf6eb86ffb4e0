//! Enrolling and removing.

use bytemuck::Zeroable;
use libc::{c_char, size_t};

use super::{
    call::{Growing, GrowingOutput, array, call, optional_text, output, text},
    database::{check_flags, read_db, wolfgate_db},
    library::wolfgate_text,
    types::{read_template, wolfgate_template},
    wolfgate_status,
};
use crate::{Enrolment, Mode, Result, fail};

/// Skips the checks against other subjects, for a duplicate and for a lamb.
pub const WOLFGATE_ENROLL_ALLOW_DUPLICATE: u32 = 1;
/// Gives an enrolled subject one more template, up to 16.
pub const WOLFGATE_ENROLL_ADD: u32 = 2;
/// Makes this an enrolled subject's only template, and erases the others.
pub const WOLFGATE_ENROLL_REPLACE: u32 = 4;
/// The subject serves in cohorts, and cannot be claimed or identified. Background subjects must be
/// real people, through the same encoder: synthetic ones let real impostors in.
pub const WOLFGATE_ENROLL_BACKGROUND: u32 = 8;
/// Takes a template with under 5% of its bits valid.
pub const WOLFGATE_ENROLL_ALLOW_LITTLE_DATA: u32 = 16;

fn enrolment(flags: u32) -> Result<Enrolment> {
    check_flags(flags, 2 * WOLFGATE_ENROLL_ALLOW_LITTLE_DATA - 1)?;
    let has = |flag| flags & flag != 0;
    Ok(Enrolment {
        mode: match (has(WOLFGATE_ENROLL_ADD), has(WOLFGATE_ENROLL_REPLACE)) {
            (false, false) => Mode::New,
            (true, false) => Mode::Add,
            (false, true) => Mode::Replace,
            (true, true) => fail!(BadArgument, "`flags` asks both to add and to replace"),
        },
        background: has(WOLFGATE_ENROLL_BACKGROUND),
        allow_duplicate: has(WOLFGATE_ENROLL_ALLOW_DUPLICATE),
        allow_little_data: has(WOLFGATE_ENROLL_ALLOW_LITTLE_DATA),
    })
}

/// Enrols a template under an id of 1 to 1024 bytes. `flags` is 0, or WOLFGATE_ENROLL_* values ORed
/// together. When it returns WOLFGATE_OK, the change is on the disk.
///
/// Fails with SUBJECT_EXISTS; TOO_LITTLE_DATA; DUPLICATE or LAMB, which wolfgate_db_inspect
/// explains; UNKNOWN_SUBJECT, if adding or replacing; WRONG_LENGTH, NOT_UTF8, LIMIT, READ_ONLY or
/// DISK_FULL.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_db_enroll(
    db: *mut wolfgate_db,
    subject: *const c_char,
    item: *const wolfgate_template,
    flags: u32,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        let db = read_db(db)?;
        db.enrol(text(subject, "subject")?, read_template(item, db.geometry(), "item")?, enrolment(flags)?)
    })
}

/// One item of a batch: the arguments of wolfgate_db_enroll.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct wolfgate_enrollment {
    pub subject: *const c_char,
    pub item: wolfgate_template,
    pub flags: u32,
}

/// Enrols all of the items in order, in one transaction, or none of them. The duplicate check also
/// sees the earlier items that passed it. Unless it is NULL, `*failed` gets the index of the item
/// that failed, or `count` if none did.
///
/// Fails as wolfgate_db_enroll does.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_db_enroll_batch(
    db: *mut wolfgate_db,
    items: *const wolfgate_enrollment,
    count: size_t,
    failed: *mut size_t,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        let unwanted = &mut 0;
        let failed = if failed.is_null() { unwanted } else { output(failed, count, "failed")? };
        let (db, items) = (read_db(db)?, array(items, count, "items")?);
        db.write(|batch| {
            for (index, wolfgate_enrollment { subject, item, flags }) in items.iter().enumerate() {
                let mut enrol = || {
                    batch.enrol(
                        text(*subject, "subject")?,
                        read_template(item, db.geometry(), "item")?,
                        enrolment(*flags)?,
                    )
                };
                enrol().inspect_err(|_| *failed = index).map_err(|error| error.at(format_args!("item {index}")))?;
            }
            Ok(())
        })
    })
}

/// Removes a subject, claimable or background, and overwrites its id and templates in the file.
/// Every process stops accepting it from its next call.
///
/// Fails with UNKNOWN_SUBJECT, NOT_UTF8, READ_ONLY or DISK_FULL.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_db_remove(db: *mut wolfgate_db, subject: *const c_char) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe { read_db(db)?.remove(text(subject, "subject")?) })
}

/// What enrolment's checks make of a template.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct wolfgate_inspection {
    pub size: u32,
    /// 1 if at least 5% of its bits are valid.
    pub enough_data: u32,
    /// 1 if it matches another subject.
    pub duplicate: u32,
    /// 1 if it is unusually close to many subjects. It takes 100 subjects to tell.
    pub lamb: u32,
    pub valid_bits: u64,
    /// The normalised distance to the subject that it matches, or NaN.
    pub duplicate_distance: f64,
    /// Of its normalised distances to other subjects; NaN until there are 30.
    pub impostor_mean: f64,
    pub impostor_spread: f64,
}

impl Growing for wolfgate_inspection {
    const LEAST: usize = std::mem::offset_of!(Self, valid_bits);
}

/// Runs enrolment's checks without enrolling. `subject` is whose template it would be, and is not
/// compared with; it may be NULL. Unless `whom` is NULL, `*whom` gets the id of the subject that the
/// template matches, or NULL if there is none. That id is for the operator, not the person enrolling.
///
/// Fails with WRONG_LENGTH or NOT_UTF8.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_db_inspect(
    db: *const wolfgate_db,
    subject: *const c_char,
    item: *const wolfgate_template,
    inspection: *mut wolfgate_inspection,
    whom: *mut *mut wolfgate_text,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        let whom = (!whom.is_null()).then(|| output(whom, std::ptr::null_mut(), "whom")).transpose();
        let (out, whom, db) = (GrowingOutput::new(inspection, "inspection")?, whom?, read_db(db)?);
        let found = db.inspect(optional_text(subject, "subject")?, read_template(item, db.geometry(), "item")?)?;
        out.write(wolfgate_inspection {
            size: 0,
            enough_data: found.enough_data.into(),
            duplicate: found.duplicate.is_some().into(),
            lamb: found.lamb.into(),
            valid_bits: found.valid_bits as u64,
            duplicate_distance: found.duplicate.as_ref().map_or(f64::NAN, |&(_, distance)| distance),
            impostor_mean: found.profile.map_or(f64::NAN, |profile| profile.mean),
            impostor_spread: found.profile.map_or(f64::NAN, |profile| profile.spread),
        });
        if let Some((whom, (id, _))) = whom.zip(found.duplicate) {
            *whom = wolfgate_text::give(&id);
        }
        Ok(())
    })
}
