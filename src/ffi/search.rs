//! Searching whole populations.

use std::{ffi::CString, ops::ControlFlow, ptr};

use bytemuck::Zeroable;
use libc::{c_char, c_void, size_t};

use super::{
    call::{
        Growing, GrowingOutput, Handle, array, c_string, call, free_handle, growing_input, handle, new_handle,
        optional_text, output,
    },
    database::{read_db, wolfgate_db},
    library::wolfgate_text,
    types::{read_template, read_templates, wolfgate_template},
    wolfgate_status,
};
use crate::{Identification, Result, Search, fail};

/// How to search. A field left at 0 takes its default, and NULL in place of the struct takes them all.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct wolfgate_search {
    pub size: u32,
    /// Up to 256. By default the caller's alone. They end before the call returns, and results do not
    /// depend on their number.
    pub threads: u32,
    /// The chance that a person who is not enrolled matches anyone at all: 0.0001 by default. It is
    /// modelled, never guaranteed.
    pub bound: f64,
    /// The nearest subjects to list, up to 1000: 10 by default.
    pub candidates: u64,
}

impl Growing for wolfgate_search {
    const LEAST: usize = std::mem::offset_of!(Self, bound);
}

unsafe fn read_search(search: *const wolfgate_search) -> Result<Search> {
    let default = Search::default();
    if search.is_null() {
        return Ok(default);
    }
    // SAFETY: the pointer is valid, as the header requires.
    let wolfgate_search { threads, bound, candidates, .. } = unsafe { growing_input(search, "search") }?;
    Ok(Search {
        bound: if bound == 0.0 { default.bound } else { bound },
        candidates: if candidates == 0 { default.candidates } else { candidates.try_into().unwrap_or(usize::MAX) },
        threads: if threads == 0 { default.threads } else { threads as usize },
    })
}

/// One of the subjects nearest to a probe.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct wolfgate_candidate {
    pub subject: *const c_char,
    /// The normalised distance.
    pub distance: f64,
    /// 1 if it matches.
    pub matched: u32,
}

/// The answer for one probe.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct wolfgate_identification {
    pub size: u32,
    /// 1 if exactly one subject matches, which is then the first candidate.
    pub accepted: u32,
    /// WOLFGATE_REASON_MATCH; WOLFGATE_REASON_AMBIGUOUS if several match; WOLFGATE_REASON_NO_MATCH,
    /// the only reason that means "not enrolled"; or why there is no answer.
    pub reason: u32,
    pub candidate_count: u32,
    /// Closest first and then by id, less any background subjects. Valid until the results are released.
    pub candidates: *const wolfgate_candidate,
    /// The distance that the matches are within, or that the nearest subject was not.
    pub threshold: f64,
    /// The subjects that had a distance, background ones included.
    pub searched: u64,
    pub modelled_bound: f64,
}

impl Growing for wolfgate_identification {
    const LEAST: usize = std::mem::offset_of!(Self, threshold);
}

/// The answers of a search. Release them with wolfgate_results_free.
pub struct wolfgate_results(Vec<Answer>);

struct Answer {
    found: Identification,
    candidates: Vec<wolfgate_candidate>,
    /// What the candidates point to.
    _ids: Vec<CString>,
}

impl Handle for wolfgate_results {
    const TAG: [u8; 8] = *b"wg-reslt";
}

fn give(identifications: Vec<Identification>) -> *mut wolfgate_results {
    let answer = |found: Identification| {
        let ids: Vec<_> = found.candidates.iter().map(|candidate| c_string(&candidate.subject)).collect();
        let candidates = found.candidates.iter().zip(&ids).map(|(candidate, id)| wolfgate_candidate {
            subject: id.as_ptr(),
            distance: candidate.distance,
            matched: candidate.matched.into(),
        });
        Answer { candidates: candidates.collect(), found, _ids: ids }
    };
    new_handle(wolfgate_results(identifications.into_iter().map(answer).collect()))
}

/// Searches every subject for each of `count` probes. A batch shares each pass over memory. The
/// search sees the database as of its start, and holds up neither verifiers nor writers.
///
/// Fails with WRONG_LENGTH, or BAD_POLICY for a bound outside 0 to 1.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_identify(
    db: *const wolfgate_db,
    search: *const wolfgate_search,
    probes: *const wolfgate_template,
    count: size_t,
    out: *mut *mut wolfgate_results,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        let (out, db) = (output(out, ptr::null_mut(), "out")?, read_db(db)?);
        *out = give(db.identify(&read_search(search)?, &read_templates(probes, count, db.geometry(), "probes")?)?);
        Ok(())
    })
}

/// Reads the answer for the probe at `index`.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_results_get(
    results: *const wolfgate_results,
    index: size_t,
    identification: *mut wolfgate_identification,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        // Even a caller who forgot to set `size` has room for `accepted`.
        if !identification.is_null() && identification.is_aligned() {
            (&raw mut (*identification).accepted).write(0);
        }
        let (out, answers) = (GrowingOutput::new(identification, "identification")?, &handle(results, "results")?.0);
        let Some(Answer { found, candidates, .. }) = answers.get(index) else {
            fail!(BadArgument, "there is no result {index}: the search had {} probes", answers.len());
        };
        out.write(wolfgate_identification {
            size: 0,
            accepted: found.accepted.into(),
            reason: found.reason as u32,
            candidate_count: candidates.len() as u32,
            candidates: candidates.as_ptr(),
            threshold: found.threshold,
            searched: found.searched as u64,
            modelled_bound: found.modelled_bound,
        });
        Ok(())
    })
}

/// Releases the answers of a search.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wolfgate_results_free(results: *mut wolfgate_results) {
    // SAFETY: the pointer is valid, as the header requires.
    unsafe { free_handle(results) }
}

/// Searches this database as shard number `shard` (from 0) of `shards`, which hold different
/// subjects. The summary is text of up to about 100 kB, with ids and distances and no template.
///
/// Fails as wolfgate_identify does.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_shard_search(
    db: *const wolfgate_db,
    search: *const wolfgate_search,
    probe: *const wolfgate_template,
    shard: u32,
    shards: u32,
    summary: *mut *mut wolfgate_text,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        let (summary, db) = (output(summary, ptr::null_mut(), "summary")?, read_db(db)?);
        let probe = read_template(probe, db.geometry(), "probe")?;
        *summary =
            wolfgate_text::give(&db.search_shard(&read_search(search)?, probe, shard as usize, shards as usize)?);
        Ok(())
    })
}

/// Merges every shard's summary, in any order, into one result: exactly that of one database with
/// all their subjects. Summaries carry a checksum, not a signature, so move them by a trusted route.
///
/// Fails with BAD_SHARD if one is missing, NULL, repeated, damaged or from another search.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_shard_merge(
    search: *const wolfgate_search,
    summaries: *const *const c_char,
    count: size_t,
    out: *mut *mut wolfgate_results,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        let out = output(out, ptr::null_mut(), "out")?;
        let read = |&summary| optional_text(summary, "summary").ok().flatten().unwrap_or_default();
        let summaries: Vec<_> = array(summaries, count, "summaries")?.iter().map(read).collect();
        *out = give(vec![crate::merge_shards(&read_search(search)?, &summaries)?]);
        Ok(())
    })
}

/// Told how much of a long job is done, on the calling thread. Return 0 to go on, or anything else
/// to cancel. It must not throw or longjmp.
pub type wolfgate_progress = Option<unsafe extern "C" fn(context: *mut c_void, done: u64, total: u64) -> i32>;

/// The callback, as the library takes one. It must be valid for `context` while the result lives.
pub(super) unsafe fn read_progress(
    progress: wolfgate_progress,
    context: *mut c_void,
) -> impl FnMut(u64, u64) -> ControlFlow<()> {
    // SAFETY: the caller's word, passed on.
    move |done, total| match progress.map_or(0, |progress| unsafe { progress(context, done, total) }) {
        0 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    }
}

/// Two subjects that match each other.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct wolfgate_duplicate {
    /// The id that sorts first.
    pub first: *const c_char,
    pub second: *const c_char,
    /// The normalised distance.
    pub distance: f64,
}

/// Pairs of subjects. Release them with wolfgate_duplicates_free.
pub struct wolfgate_duplicates(Vec<(wolfgate_duplicate, [CString; 2])>);

impl Handle for wolfgate_duplicates {
    const TAG: [u8; 8] = *b"wg-dupls";
}

/// Searches for every subject's templates among all the other subjects, background ones included.
/// The bound applies to each of those searches, and the time grows as the square of the subjects.
/// `progress` may be NULL.
///
/// Fails with CANCELLED, or BAD_POLICY for a bound outside 0 to 1.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_db_find_duplicates(
    db: *const wolfgate_db,
    search: *const wolfgate_search,
    progress: wolfgate_progress,
    context: *mut c_void,
    out: *mut *mut wolfgate_duplicates,
) -> wolfgate_status {
    // SAFETY: the pointers and the callback are valid, as the header requires.
    call(|| unsafe {
        let out = output(out, ptr::null_mut(), "out")?;
        let pairs = read_db(db)?
            .find_duplicates(&read_search(search)?, read_progress(progress, context))?
            .into_iter()
            .map(|pair| {
                let ids = [c_string(&pair.first), c_string(&pair.second)];
                (wolfgate_duplicate { first: ids[0].as_ptr(), second: ids[1].as_ptr(), distance: pair.distance }, ids)
            });
        *out = new_handle(wolfgate_duplicates(pairs.collect()));
        Ok(())
    })
}

/// The pair at `index`, closest first, valid until the pairs are released. NULL past the end, or if
/// `duplicates` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wolfgate_duplicates_get(
    duplicates: *const wolfgate_duplicates,
    index: size_t,
) -> *const wolfgate_duplicate {
    // SAFETY: the pointer is valid, as the header requires.
    let duplicates = unsafe { handle(duplicates, "duplicates") };
    duplicates.ok().and_then(|duplicates| duplicates.0.get(index)).map_or(ptr::null(), |(pair, _)| pair)
}

/// Releases pairs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wolfgate_duplicates_free(duplicates: *mut wolfgate_duplicates) {
    // SAFETY: the pointer is valid, as the header requires.
    unsafe { free_handle(duplicates) }
}
