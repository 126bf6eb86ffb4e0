//! The C API with its pointers hidden, and made-up templates to feed it.
#![allow(dead_code, reason = "each test program uses a part")]
#![allow(clippy::undocumented_unsafe_blocks, reason = "every block is a C call on live arguments")]

use std::{ffi::CStr, path::Path, ptr};

use bytemuck::Zeroable;
use fastrand::Rng;
use wolfgate::{
    Geometry, Order, Reason, Rule, TemplateBuf,
    ffi::{database::*, enrol::*, library::*, policy::*, scores::*, search::*, types::*, verify::*},
};

use crate::common::{c, ok};

pub const UNCHECKED: u32 = WOLFGATE_ENROLL_ALLOW_DUPLICATE | WOLFGATE_ENROLL_ALLOW_LITTLE_DATA;

/// A zeroed struct with its `size` set, as the header's macros make.
pub fn sized<T: Zeroable>() -> T {
    let mut value = T::zeroed();
    unsafe { ptr::from_mut(&mut value).cast::<u32>().write(size_of::<T>() as u32) };
    value
}

pub fn raw(template: &TemplateBuf) -> wolfgate_template {
    let mask = template.mask.as_ref().map_or(ptr::null(), |mask| mask.as_ptr());
    wolfgate_template { code: template.code.as_ptr(), mask, len: template.code.len() }
}

pub fn string(text: *const std::ffi::c_char) -> String {
    unsafe { CStr::from_ptr(text) }.to_str().unwrap().to_owned()
}

fn take_text(text: *mut wolfgate_text) -> Option<String> {
    let chars = (!text.is_null()).then(|| string(unsafe { wolfgate_text_chars(text) }));
    unsafe { wolfgate_text_free(text) };
    chars
}

/// Runs a call that decides, and checks what must hold of every decision.
#[track_caller]
pub fn decided(call: impl FnOnce(&mut wolfgate_decision) -> i32) -> Result<wolfgate_decision, i32> {
    let mut decision = wolfgate_decision { accepted: 1, ..sized() };
    let status = call(&mut decision);
    assert_eq!(decision.accepted, u32::from(status == 0 && decision.reason == Reason::Match as u32));
    if status == 0 { Ok(decision) } else { Err(status) }
}

#[track_caller]
pub fn unwrap<T>(outcome: Result<T, i32>) -> T {
    outcome.unwrap_or_else(|status| panic!("status {status}: {}", crate::common::last_error()))
}

pub fn status<T>(outcome: Result<T, i32>) -> i32 {
    outcome.err().unwrap_or(0)
}

pub fn reason(decision: wolfgate_decision) -> Reason {
    Reason::ALL[decision.reason as usize]
}

pub struct Policy(pub *mut wolfgate_policy);

pub const DEFAULT: &Policy = &Policy(ptr::null_mut());

impl Policy {
    pub fn new(rule: Rule, value: f64) -> Self {
        let mut policy = ptr::null_mut();
        ok(unsafe { wolfgate_policy_new(rule as u32, value, &mut policy) });
        Self(policy)
    }

    pub fn adaptive(delta: f64) -> Self {
        Self::new(Rule::Adaptive, delta)
    }

    pub fn set<T>(self, setter: unsafe extern "C" fn(*mut wolfgate_policy, T) -> i32, value: T) -> Self {
        ok(unsafe { setter(self.0, value) });
        self
    }

    pub fn with_no_floor(self) -> Self {
        self.set(wolfgate_policy_set_min_valid_share, 0.0)
    }

    pub fn try_scores(&self, claimed: f64, cohort: &[f64], order: Order) -> Result<wolfgate_decision, i32> {
        decided(|out| unsafe {
            wolfgate_verify_scores(self.0, claimed, cohort.as_ptr(), cohort.len(), order as u32, out)
        })
    }

    #[track_caller]
    pub fn scores(&self, claimed: f64, cohort: &[f64], order: Order) -> wolfgate_decision {
        unwrap(self.try_scores(claimed, cohort, order))
    }

    pub fn candidates(&self, claimed: f64, list: &[f64], searched: usize) -> Result<wolfgate_decision, i32> {
        let order = Order::HigherIsCloser as u32;
        decided(|out| unsafe {
            wolfgate_verify_candidates(self.0, claimed, list.as_ptr(), list.len(), searched, order, out)
        })
    }

    /// Each set is similarities with the claim's first, and perhaps their profiles.
    pub fn sets(&self, sets: &[(&[f64], Option<&[wolfgate_profile]>)]) -> Result<wolfgate_decision, i32> {
        let set = |&(scores, profiles): &(&[f64], Option<&[wolfgate_profile]>)| wolfgate_scores {
            order: Order::HigherIsCloser as u32,
            claimed: scores[0],
            cohort: scores[1..].as_ptr(),
            count: scores.len() - 1,
            claimed_profile: profiles.map_or(ptr::null(), <[_]>::as_ptr),
            cohort_profiles: profiles.map_or(ptr::null(), |profiles| profiles[1..].as_ptr()),
            ..sized()
        };
        let sets: Vec<_> = sets.iter().map(set).collect();
        let pointers: Vec<_> = sets.iter().map(ptr::from_ref).collect();
        decided(|out| unsafe { wolfgate_verify_score_sets(self.0, pointers.as_ptr(), pointers.len(), out) })
    }
}

impl Drop for Policy {
    fn drop(&mut self) {
        unsafe { wolfgate_policy_free(self.0) }
    }
}

pub fn profile(similarities: &[f64]) -> wolfgate_profile {
    let (mut profile, order) = (Zeroable::zeroed(), Order::HigherIsCloser as u32);
    ok(unsafe {
        wolfgate_profile_from_scores(ptr::null(), similarities.as_ptr(), similarities.len(), order, &mut profile)
    });
    profile
}

pub struct Db(pub *mut wolfgate_db);

// SAFETY: the header allows any number of threads on one handle.
unsafe impl Sync for Db {}

/// A search's answer: the reason, the threshold, the subjects searched, and each candidate's id,
/// distance and whether it matched.
pub type Found = (Reason, f64, u64, Vec<(String, f64, bool)>);

pub fn search(bound: f64, threads: u32) -> wolfgate_search {
    wolfgate_search { bound, threads, ..sized() }
}

fn take_results(results: *mut wolfgate_results, count: usize) -> Vec<Found> {
    let read = |index| {
        let mut found: wolfgate_identification = sized();
        ok(unsafe { wolfgate_results_get(results, index, &mut found) });
        assert_eq!(found.accepted == 1, found.reason == Reason::Match as u32);
        let candidates = unsafe { std::slice::from_raw_parts(found.candidates, found.candidate_count as usize) };
        let candidates = candidates.iter().map(|it| (string(it.subject), it.distance, it.matched == 1)).collect();
        (Reason::ALL[found.reason as usize], found.threshold, found.searched, candidates)
    };
    let found = (0..count).map(read).collect();
    unsafe { wolfgate_results_free(results) };
    found
}

pub fn merge(search: &wolfgate_search, summaries: &[&str]) -> Result<Found, i32> {
    let (summaries, mut results) = (summaries.iter().map(c).collect::<Vec<_>>(), ptr::null_mut());
    let pointers: Vec<_> = summaries.iter().map(|summary| summary.as_ptr()).collect();
    match unsafe { wolfgate_shard_merge(search, pointers.as_ptr(), pointers.len(), &mut results) } {
        0 => Ok(take_results(results, 1).remove(0)),
        status => Err(status),
    }
}

impl Db {
    fn made(call: impl FnOnce(&mut *mut wolfgate_db) -> i32) -> Result<Self, i32> {
        let mut db = ptr::dangling_mut();
        let status = call(&mut db);
        assert_eq!(db.is_null(), status != 0);
        if status == 0 { Ok(Self(db)) } else { Err(status) }
    }

    pub fn try_create(path: Option<&Path>, geometry: wolfgate_geometry) -> Result<Self, i32> {
        let path = path.map(c);
        Self::made(|out| unsafe {
            wolfgate_db_create(path.as_deref().map_or(ptr::null(), CStr::as_ptr), &geometry, out)
        })
    }

    pub fn create(path: &Path, geometry: Geometry) -> Self {
        unwrap(Self::try_create(Some(path), geometry.into()))
    }

    /// In memory, with the templates enrolled unchecked under their indices.
    pub fn of(geometry: Geometry, templates: &[TemplateBuf]) -> Self {
        unwrap(Self::try_create(None, geometry.into())).with(templates)
    }

    pub fn with(self, templates: &[TemplateBuf]) -> Self {
        ok(self.batch(templates.iter().enumerate().map(|(id, template)| (id, template, UNCHECKED))).0);
        self
    }

    pub fn try_open(path: &Path, flags: u32) -> Result<Self, i32> {
        Self::made(|out| unsafe { wolfgate_db_open(c(path).as_ptr(), flags, out) })
    }

    #[track_caller]
    pub fn open(path: &Path) -> Self {
        unwrap(Self::try_open(path, 0))
    }

    pub fn enroll(&self, id: impl ToString, template: &TemplateBuf, flags: u32) -> i32 {
        unsafe { wolfgate_db_enroll(self.0, c(id.to_string()).as_ptr(), &raw(template), flags) }
    }

    /// The status, and the index that failed.
    pub fn batch<'a>(&self, items: impl IntoIterator<Item = (impl ToString, &'a TemplateBuf, u32)>) -> (i32, usize) {
        let items: Vec<_> = items.into_iter().map(|(id, item, flags)| (c(id.to_string()), raw(item), flags)).collect();
        let batch: Vec<_> = items
            .iter()
            .map(|&(ref id, item, flags)| wolfgate_enrollment { subject: id.as_ptr(), item, flags })
            .collect();
        let mut failed = 0;
        (unsafe { wolfgate_db_enroll_batch(self.0, batch.as_ptr(), batch.len(), &mut failed) }, failed)
    }

    pub fn remove(&self, id: impl ToString) -> i32 {
        unsafe { wolfgate_db_remove(self.0, c(id.to_string()).as_ptr()) }
    }

    pub fn set_cap(&self, cap: usize) -> i32 {
        unsafe { wolfgate_db_set_cohort_cap(self.0, cap) }
    }

    pub fn try_verify(
        &self,
        policy: &Policy,
        id: impl ToString,
        probe: &TemplateBuf,
    ) -> Result<wolfgate_decision, i32> {
        decided(|out| unsafe { wolfgate_verify(self.0, policy.0, c(id.to_string()).as_ptr(), &raw(probe), out) })
    }

    #[track_caller]
    pub fn verify(&self, policy: &Policy, id: impl ToString, probe: &TemplateBuf) -> wolfgate_decision {
        let decision = unwrap(self.try_verify(policy, id, probe));
        assert_eq!(decision.accepted == 1, decision.distance < decision.threshold);
        decision
    }

    #[track_caller]
    pub fn accepts(&self, policy: &Policy, id: impl ToString, probe: &TemplateBuf) -> bool {
        self.verify(policy, id, probe).accepted == 1
    }

    pub fn fused(&self, policy: &Policy, id: impl ToString, probes: &[&TemplateBuf]) -> Result<wolfgate_decision, i32> {
        let (id, probes) = (c(id.to_string()), probes.iter().map(|probe| raw(probe)).collect::<Vec<_>>());
        decided(|out| unsafe {
            wolfgate_verify_fused(self.0, policy.0, id.as_ptr(), probes.as_ptr(), probes.len(), out)
        })
    }

    pub fn card(&self, reference: &TemplateBuf, holder: Option<&CStr>, probe: &TemplateBuf) -> wolfgate_decision {
        let holder = holder.map_or(ptr::null(), CStr::as_ptr);
        unwrap(decided(|out| unsafe {
            wolfgate_verify_reference(self.0, ptr::null(), &raw(reference), holder, &raw(probe), out)
        }))
    }

    pub fn threshold(&self, policy: &Policy, probe: &TemplateBuf) -> wolfgate_decision {
        unwrap(decided(|out| unsafe { wolfgate_threshold(self.0, policy.0, &raw(probe), out) }))
    }

    pub fn info(&self, policy: &Policy) -> wolfgate_info {
        let mut info = sized();
        ok(unsafe { wolfgate_db_info(self.0, policy.0, &mut info) });
        info
    }

    pub fn list(&self, flags: u32) -> Vec<String> {
        let mut list = ptr::null_mut();
        ok(unsafe { wolfgate_db_list(self.0, flags, &mut list) });
        let ids = (0..).map(|index| unsafe { wolfgate_subjects_get(list, index) });
        let ids = ids.take_while(|id| !id.is_null()).map(string).collect();
        unsafe { wolfgate_subjects_free(list) };
        ids
    }

    /// A subject's templates, each with a mask.
    pub fn read(&self, id: impl ToString) -> Vec<TemplateBuf> {
        let (id, mut count, shape) = (c(id.to_string()), 0, self.info(DEFAULT).geometry);
        let len = (shape.rows * shape.columns * shape.bits_per_cell).div_ceil(8) as usize;
        ok(unsafe { wolfgate_db_count_templates(self.0, id.as_ptr(), &mut count) });
        let read = |index| {
            let (mut code, mut mask) = (vec![0; len], vec![0; len]);
            ok(unsafe {
                wolfgate_db_read_template(self.0, id.as_ptr(), index, code.as_mut_ptr(), mask.as_mut_ptr(), len)
            });
            TemplateBuf { code: code.into(), mask: Some(mask.into()) }
        };
        (0..count).map(read).collect()
    }

    pub fn inspect(&self, subject: Option<&CStr>, template: &TemplateBuf) -> (wolfgate_inspection, Option<String>) {
        let (mut inspection, mut whom) = (sized(), ptr::null_mut());
        let subject = subject.map_or(ptr::null(), CStr::as_ptr);
        ok(unsafe { wolfgate_db_inspect(self.0, subject, &raw(template), &mut inspection, &mut whom) });
        (inspection, take_text(whom))
    }

    pub fn identify(&self, search: &wolfgate_search, probes: &[TemplateBuf]) -> Vec<Found> {
        let (probes, mut results) = (probes.iter().map(raw).collect::<Vec<_>>(), ptr::null_mut());
        ok(unsafe { wolfgate_identify(self.0, search, probes.as_ptr(), probes.len(), &mut results) });
        take_results(results, probes.len())
    }

    pub fn shard(&self, search: &wolfgate_search, probe: &TemplateBuf, shard: usize, shards: usize) -> String {
        let mut summary = ptr::null_mut();
        ok(unsafe { wolfgate_shard_search(self.0, search, &raw(probe), shard as u32, shards as u32, &mut summary) });
        take_text(summary).unwrap()
    }
}

impl Drop for Db {
    fn drop(&mut self) {
        unsafe { wolfgate_db_close(self.0) }
    }
}

/// Small enough to be quick, and long enough to tell people apart.
pub fn small() -> Geometry {
    Geometry::new(4, 64, 4, 2).unwrap()
}

/// Random bits, padding included, with this share valid; 1 gives no mask.
pub fn random(geometry: Geometry, valid: f64, rng: &mut Rng) -> TemplateBuf {
    let mut bytes = |density: f64| -> Vec<u8> {
        (0..geometry.bytes()).map(|_| (0..8).fold(0, |byte, _| byte << 1 | u8::from(rng.f64() < density))).collect()
    };
    TemplateBuf { code: bytes(0.5).into(), mask: (valid < 1.0).then(|| bytes(valid).into()) }
}

/// Made-up people of the `small` shape.
pub fn people(count: usize, seed: u64) -> Vec<TemplateBuf> {
    let rng = &mut Rng::with_seed(seed);
    (0..count).map(|_| random(small(), 0.8, rng)).collect()
}

/// Another capture, with about one bit in eight flipped.
pub fn mate(template: &TemplateBuf, seed: u64) -> TemplateBuf {
    let (mut mate, mut rng) = (template.clone(), Rng::with_seed(seed));
    mate.code.iter_mut().for_each(|byte| *byte ^= rng.u8(..) & rng.u8(..) & rng.u8(..));
    mate
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!(found == expected || (found - expected).abs() <= tolerance, "{found} is not {expected}");
}
