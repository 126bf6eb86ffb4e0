//! Verifying templates.

use libc::{c_char, size_t};

use super::{
    call::{GrowingOutput, call, optional_text, text},
    database::{read_db, wolfgate_db},
    policy::{read_policy, wolfgate_policy},
    types::{read_geometry, read_template, read_templates, wolfgate_decision, wolfgate_geometry, wolfgate_template},
    wolfgate_status,
};
use crate::{Decision, Result};

/// Runs a call that decides. The decision is cleared first, so no failure can leave an acceptance.
pub(super) unsafe fn decide(out: *mut wolfgate_decision, body: impl FnOnce() -> Result<Decision>) -> wolfgate_status {
    call(|| {
        // SAFETY: the pointer is valid, as the header requires.
        let out = unsafe {
            // Even a caller who forgot to set `size` has room for `accepted`.
            if !out.is_null() && out.is_aligned() {
                (&raw mut (*out).accepted).write(0);
            }
            GrowingOutput::new(out, "decision")
        }?;
        out.write(body()?.into());
        Ok(())
    })
}

/// Decides whether `probe` is the claimed subject, with a threshold set for that probe from its
/// distances to the other subjects. It waits for no scan, and for a writer only to take in a commit.
///
/// Fails with UNKNOWN_SUBJECT, WRONG_LENGTH or NOT_UTF8.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_verify(
    db: *const wolfgate_db,
    policy: *const wolfgate_policy,
    subject: *const c_char,
    probe: *const wolfgate_template,
    decision: *mut wolfgate_decision,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    unsafe {
        decide(decision, || {
            let db = read_db(db)?;
            db.verify(read_policy(policy)?, text(subject, "subject")?, read_template(probe, db.geometry(), "probe")?)
        })
    }
}

/// Decides from 1 to 10 eyes or fingers at once, under one bound. Enrol each as a template of the
/// one subject; every probe is compared with all of them, and every probe needs enough usable data.
/// With several, `distance` and `threshold` are sums of standard units, for which lower is closer.
///
/// Fails as wolfgate_verify does, or with BAD_POLICY for several probes under a fixed threshold.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_verify_fused(
    db: *const wolfgate_db,
    policy: *const wolfgate_policy,
    subject: *const c_char,
    probes: *const wolfgate_template,
    count: size_t,
    decision: *mut wolfgate_decision,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    unsafe {
        decide(decision, || {
            let db = read_db(db)?;
            let probes = read_templates(probes, count, db.geometry(), "probes")?;
            db.verify_fused(read_policy(policy)?, text(subject, "subject")?, &probes)
        })
    }
}

/// Decides against a reference that is not enrolled, such as an ID card's, with the database as the
/// cohort. If the holder is enrolled too, that subject is left out: by id if `holder` is one, and
/// otherwise (it may be NULL) by searching the cohort for the reference, which doubles the time.
/// Authenticate the card yourself: whoever can write a reference can match it.
///
/// Fails with WRONG_LENGTH or NOT_UTF8.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_verify_reference(
    db: *const wolfgate_db,
    policy: *const wolfgate_policy,
    reference: *const wolfgate_template,
    holder: *const c_char,
    probe: *const wolfgate_template,
    decision: *mut wolfgate_decision,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    unsafe {
        decide(decision, || {
            let db = read_db(db)?;
            let reference = read_template(reference, db.geometry(), "reference")?;
            let probe = read_template(probe, db.geometry(), "probe")?;
            db.verify_reference(read_policy(policy)?, reference, optional_text(holder, "holder")?, probe)
        })
    }
}

/// Gives a probe's threshold and entropy with no claim: those that a claim on its nearest subject
/// would get, with `distance` to that subject. `accepted` is always 0, and `reason` is
/// WOLFGATE_REASON_NO_MATCH unless the rule declines. It scans every subject.
///
/// Fails with WRONG_LENGTH.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_threshold(
    db: *const wolfgate_db,
    policy: *const wolfgate_policy,
    probe: *const wolfgate_template,
    decision: *mut wolfgate_decision,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    unsafe {
        decide(decision, || {
            let db = read_db(db)?;
            db.threshold(read_policy(policy)?, read_template(probe, db.geometry(), "probe")?)
        })
    }
}

/// Compares one pair with no database, under WOLFGATE_RULE_FIXED for the raw distance or
/// WOLFGATE_RULE_DAUGMAN for the normalised one. With no cohort there is no bound on wolves.
///
/// Fails with BAD_POLICY for any other rule, BAD_GEOMETRY or WRONG_LENGTH.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_compare(
    geometry: *const wolfgate_geometry,
    policy: *const wolfgate_policy,
    reference: *const wolfgate_template,
    probe: *const wolfgate_template,
    decision: *mut wolfgate_decision,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    unsafe {
        decide(decision, || {
            let geometry = read_geometry(geometry)?;
            let reference = read_template(reference, geometry, "reference")?;
            crate::compare(geometry, read_policy(policy)?, reference, read_template(probe, geometry, "probe")?)
        })
    }
}
