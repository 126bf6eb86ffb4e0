//! Evaluations and audits.

use std::ptr;

use bytemuck::Zeroable;
use libc::{c_char, c_void, size_t};

use super::{choose, files::wolfgate_layout, give_json, read_progress};
use crate::{
    Order, Result,
    audit::Audit,
    evaluate::{FixedRule, Options, Population, ScoreSet, evaluate},
    fail,
    ffi::{
        call::{Growing, array, call, file_path, growing_input, input, output},
        database::{check_flags, read_db, wolfgate_db},
        library::wolfgate_text,
        search::wolfgate_progress,
        wolfgate_status,
    },
};

/// Judge the default rule over scores as it runs when it is given no profiles.
pub const WOLFGATE_TRIAL_NO_PROFILES: u32 = 1;

/// The settings of an evaluation or an audit. Zero or NULL is the default for each, and NULL in place
/// of the struct is all the defaults. docs/evaluation.md gives the method and the reports' keys.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct wolfgate_trial {
    pub size: u32,
    /// WOLFGATE_TRIAL_* values.
    pub flags: u32,
    /// The false match rates to ask each rule for: up to 16, or one in an audit. The defaults are
    /// 0.01, 0.001 and 0.0001, and in an audit 0.0001.
    pub rates: *const f64,
    pub rate_count: size_t,
    /// Your own fixed threshold, as a raw distance or a score. By default one is tuned.
    pub threshold: *const f64,
    /// The least and the greatest score that is not a failure, as in wolfgate_policy_set_score_range.
    pub score_range: *const f64,
    /// A WOLFGATE_ORDER_* value. By default the labels show it.
    pub order: u32,
    /// The least bits that the fixed rule needs valid in both templates. The default is a tenth of them.
    pub floor: u32,
    /// An audit's steps of hill climbing against each rule. The default is 500.
    pub steps: u32,
    /// The same seed gives an audit the same wolves.
    pub seed: u32,
    /// Told how each stage is going.
    pub progress: wolfgate_progress,
    pub context: *mut c_void,
}

impl Growing for wolfgate_trial {
    const LEAST: usize = size_of::<Self>();
}

impl wolfgate_trial {
    unsafe fn read(trial: *const Self) -> Result<(Self, Options)> {
        // SAFETY: the pointers are valid, as the header requires.
        unsafe {
            let trial = if trial.is_null() { Self::zeroed() } else { growing_input(trial, "trial")? };
            check_flags(trial.flags, WOLFGATE_TRIAL_NO_PROFILES)?;
            let rates = array(trial.rates, trial.rate_count, "rates")?;
            let threshold = (!trial.threshold.is_null()).then(|| input(trial.threshold, "threshold")).transpose()?;
            let range =
                (!trial.score_range.is_null()).then(|| array(trial.score_range, 2, "score_range")).transpose()?;
            let options = Options {
                rates: if rates.is_empty() { Options::default().rates } else { rates.to_vec() },
                fixed: FixedRule { threshold: threshold.copied(), floor: (trial.floor > 0).then_some(trial.floor) },
                order: choose(
                    trial.order,
                    "trial->order",
                    &[None, Some(Order::HigherIsCloser), Some(Order::LowerIsCloser)],
                )?,
                score_range: range.map(|ends| (ends[0], ends[1])),
                profiles: trial.flags & WOLFGATE_TRIAL_NO_PROFILES == 0,
            };
            Ok((trial, options))
        }
    }
}

/// Compares the rules on a file or folder of labelled templates, or on a table of another matcher's
/// labelled scores. `report` receives JSON.
///
/// Fails as wolfgate_db_import does, and with BAD_INPUT where there are no genuine or no impostor pairs.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_evaluate(
    path: *const c_char,
    layout: *const wolfgate_layout,
    trial: *const wolfgate_trial,
    report: *mut *mut wolfgate_text,
) -> wolfgate_status {
    // SAFETY: the pointers and the callback are valid, as the header requires.
    call(|| unsafe {
        let report = output(report, ptr::null_mut(), "report")?;
        let (trial, options) = wolfgate_trial::read(trial)?;
        let source = wolfgate_layout::read(layout)?.source(file_path(path, "path")?)?;
        *report = give_json(&evaluate(source, &options, &mut read_progress(trial.progress, trial.context))?)?;
        Ok(())
    })
}

/// The same for `subjects` * `subjects` scores in memory, row by row. A row is a probe, the diagonal is
/// genuine, and NaN is a missing score.
///
/// Fails with BAD_INPUT, LIMIT (past 50 million scores) or CANCELLED.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_evaluate_matrix(
    scores: *const f64,
    subjects: size_t,
    trial: *const wolfgate_trial,
    report: *mut *mut wolfgate_text,
) -> wolfgate_status {
    // SAFETY: the pointers and the callback are valid, as the header requires.
    call(|| unsafe {
        let report = output(report, ptr::null_mut(), "report")?;
        let (trial, options) = wolfgate_trial::read(trial)?;
        let scores = ScoreSet::from_matrix(array(scores, subjects.saturating_mul(subjects), "scores")?, subjects)?;
        *report = give_json(&scores.evaluate(&options, &mut read_progress(trial.progress, trial.context))?)?;
        Ok(())
    })
}

/// Builds wolves from some of a database's subjects, and tries them on the others under each rule. It
/// works on a copy, takes seconds, and changes nothing. `report` receives JSON. The callback must not
/// use `db`.
///
/// Fails with BAD_INPUT (under 62 subjects), BAD_POLICY, LIMIT or CANCELLED.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_db_audit(
    db: *const wolfgate_db,
    trial: *const wolfgate_trial,
    report: *mut *mut wolfgate_text,
) -> wolfgate_status {
    // SAFETY: the pointers and the callback are valid, as the header requires.
    call(|| unsafe {
        let report = output(report, ptr::null_mut(), "report")?;
        let ((trial, options), usual) = (wolfgate_trial::read(trial)?, Audit::default());
        let rate = match trial.rate_count {
            0 => usual.rate,
            1 => options.rates[0],
            count => fail!(BadArgument, "an audit takes one rate, not {count}"),
        };
        let steps = if trial.steps == 0 { usual.steps } else { trial.steps };
        let audit = Audit { rate, fixed: options.fixed, steps, seed: trial.seed.into() };
        let progress = &mut read_progress(trial.progress, trial.context);
        *report = give_json(&audit.run(&Population::of(read_db(db)?, progress)?, progress)?)?;
        Ok(())
    })
}
