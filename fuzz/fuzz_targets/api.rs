//! Any sequence of C calls on sound pointers. None may crash, report an internal fault, or accept in error.
#![no_main]

use std::{ffi::CString, ptr};

use bytemuck::Zeroable;
use libfuzzer_sys::arbitrary::{self, Arbitrary};
use wolfgate::{
    ErrorKind,
    ffi::{database::*, enrol::*, policy::*, scores::*, search::*, types::*, verify::*},
};

#[derive(Arbitrary, Debug)]
enum Call {
    Policy { rule: u8, value: f64, tries: u8, legacy: Option<f64>, share: f64, overlap: u32, range: Option<(f64, f64)> },
    Enroll { id: u8, item: Item, flags: u8 },
    Crowd { first: u8, item: Item },
    Remove { id: u8 },
    Cap(u8),
    Verify { id: u8, probes: Vec<Item> },
    Card { reference: Item, probe: Item },
    Threshold(Item),
    Identify { probe: Item, bound: f64, candidates: u8 },
    Scores { claimed: f64, cohort: Vec<f64>, coarse: Vec<i8>, unlisted: u64, order: u8, fused: bool },
}

/// Bytes that are repeated to the geometry's length.
#[derive(Arbitrary, Debug)]
struct Item {
    code: [u8; 7],
    mask: Option<[u8; 5]>,
}

struct Bytes(Vec<u8>, Option<Vec<u8>>);

impl Item {
    fn bytes(&self, len: usize, salt: u8) -> Bytes {
        let fill = |bytes: &[u8], salt: u8| {
            (0..len).map(|at| bytes[at % bytes.len()] ^ salt.wrapping_mul(at as u8 | 37)).collect()
        };
        Bytes(fill(&self.code, salt), self.mask.map(|mask| fill(&mask, 0)))
    }
}

impl Bytes {
    fn raw(&self) -> wolfgate_template {
        let mask = self.1.as_ref().map_or(ptr::null(), |mask| mask.as_ptr());
        wolfgate_template { code: self.0.as_ptr(), mask, len: self.0.len() }
    }
}

fn sized<T: Zeroable>() -> T {
    let mut value = T::zeroed();
    // SAFETY: it is used only for structs that start with their size.
    unsafe { ptr::from_mut(&mut value).cast::<u32>().write(size_of::<T>() as u32) };
    value
}

fn sound(status: i32) {
    assert_ne!(status, ErrorKind::Internal as i32);
}

fn decide(call: impl FnOnce(&mut wolfgate_decision) -> i32) {
    let mut decision = sized();
    let status = call(&mut decision);
    sound(status);
    assert!(decision.accepted == 0 || status == 0 && decision.distance.is_finite() && decision.threshold.is_finite());
    assert!(decision.accepted == 0 || decision.distance != decision.threshold);
}

libfuzzer_sys::fuzz_target!(|input: ([u8; 4], Vec<Call>)| {
    let [rows, columns, bits_per_cell, max_shift] =
        std::array::from_fn(|at| u32::from(input.0[at] % [4, 80, 10, 6][at]));
    let len = (rows * columns * bits_per_cell).div_ceil(8) as usize;
    let name = |id: u8| CString::new(id.to_string()).unwrap();
    let (mut db, mut policy) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: every pointer is NULL or to live data of the stated length.
    unsafe {
        sound(wolfgate_db_create(ptr::null(), &wolfgate_geometry { rows, columns, bits_per_cell, max_shift }, &mut db));
        for call in input.1.into_iter().take(20) {
            match call {
                Call::Policy { rule, value, tries, legacy, share, overlap, range } => {
                    wolfgate_policy_free(policy);
                    sound(wolfgate_policy_new(u32::from(rule % 6), value, &mut policy));
                    sound(wolfgate_policy_set_tries(policy, tries.into()));
                    sound(wolfgate_policy_set_min_valid_share(policy, share));
                    sound(wolfgate_policy_set_min_overlap(policy, overlap));
                    sound(legacy.map_or(0, |legacy| wolfgate_policy_set_legacy_threshold(policy, legacy)));
                    sound(range.map_or(0, |(least, most)| wolfgate_policy_set_score_range(policy, least, most)));
                }
                Call::Enroll { id, item, flags } => {
                    sound(wolfgate_db_enroll(db, name(id).as_ptr(), &item.bytes(len, 0).raw(), u32::from(flags % 32)));
                }
                Call::Crowd { first, item } => {
                    let crowd: Vec<_> =
                        (first..first.saturating_add(35)).map(|id| (name(id), item.bytes(len, id))).collect();
                    let item = |(id, bytes): &(CString, Bytes)| wolfgate_enrollment {
                        subject: id.as_ptr(),
                        item: bytes.raw(),
                        flags: 17,
                    };
                    let items: Vec<_> = crowd.iter().map(item).collect();
                    sound(wolfgate_db_enroll_batch(db, items.as_ptr(), items.len(), ptr::null_mut()));
                }
                Call::Remove { id } => sound(wolfgate_db_remove(db, name(id).as_ptr())),
                Call::Cap(cap) => sound(wolfgate_db_set_cohort_cap(db, cap.into())),
                Call::Verify { id, probes } => {
                    let bytes: Vec<_> = probes.iter().map(|probe| probe.bytes(len, 0)).collect();
                    let probes: Vec<_> = bytes.iter().map(Bytes::raw).collect();
                    decide(|out| {
                        wolfgate_verify_fused(db, policy, name(id).as_ptr(), probes.as_ptr(), probes.len(), out)
                    });
                }
                Call::Card { reference, probe } => decide(|out| {
                    let (reference, probe) = (reference.bytes(len, 0), probe.bytes(len, 0));
                    wolfgate_verify_reference(db, policy, &reference.raw(), ptr::null(), &probe.raw(), out)
                }),
                Call::Threshold(probe) => decide(|out| wolfgate_threshold(db, policy, &probe.bytes(len, 0).raw(), out)),
                Call::Identify { probe, bound, candidates } => {
                    let search = wolfgate_search { bound, candidates: candidates.into(), ..sized() };
                    let (mut results, mut pairs) = (ptr::null_mut(), ptr::null_mut());
                    sound(wolfgate_identify(db, &search, &probe.bytes(len, 0).raw(), 1, &mut results));
                    if candidates == 0 {
                        sound(wolfgate_db_find_duplicates(db, &search, None, ptr::null_mut(), &mut pairs));
                    }
                    wolfgate_results_free(results);
                    wolfgate_duplicates_free(pairs);
                }
                Call::Scores { claimed, mut cohort, coarse, unlisted, order, fused } => {
                    cohort.extend(coarse.into_iter().map(f64::from));
                    let (start, count, order) = (cohort.as_ptr(), cohort.len(), u32::from(order % 3));
                    let searched = count.wrapping_add(unlisted as usize);
                    let profiles: Vec<_> =
                        cohort.iter().rev().map(|&mean| wolfgate_profile { mean, spread: mean.abs() }).collect();
                    let (claimed_profile, cohort_profiles) =
                        (&wolfgate_profile { mean: 0.0, spread: 1.0 }, profiles.as_ptr());
                    let set = &wolfgate_scores {
                        order,
                        claimed,
                        cohort: start,
                        count,
                        claimed_profile,
                        cohort_profiles,
                        ..sized()
                    };
                    sound(wolfgate_candidates_needed(policy, searched, &mut 0));
                    decide(|out| wolfgate_verify_candidates(policy, claimed, start, count, searched, order, out));
                    decide(|out| wolfgate_threshold_scores(policy, start, count, searched, order, out));
                    decide(|out| {
                        wolfgate_verify_score_sets(
                            policy,
                            [ptr::from_ref(set); 2].as_ptr(),
                            1 + usize::from(fused),
                            out,
                        )
                    });
                }
            }
        }
        wolfgate_policy_free(policy);
        wolfgate_db_close(db);
    }
});
