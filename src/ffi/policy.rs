//! Policies.

use super::{
    call::{Handle, call, free_handle, handle, handle_mut, new_handle, output},
    wolfgate_status,
};
use crate::{Policy, Result, Rule, fail};

/// A rule and its settings. Wherever one is taken, NULL means WOLFGATE_RULE_ADAPTIVE at delta = 0.0001.
pub struct wolfgate_policy(Policy);

impl Handle for wolfgate_policy {
    const TAG: [u8; 8] = *b"wg-polcy";
}

/// A caller's policy, or the default for NULL.
pub(super) unsafe fn read_policy<'a>(policy: *const wolfgate_policy) -> Result<&'a Policy> {
    // SAFETY: the pointer is valid, as the header requires.
    if policy.is_null() { Ok(&Policy::DEFAULT) } else { Ok(&unsafe { handle(policy, "policy") }?.0) }
}

unsafe fn change(policy: *mut wolfgate_policy, change: impl FnOnce(Policy) -> Result<Policy>) -> wolfgate_status {
    call(|| {
        // SAFETY: the pointer is valid and not shared, as the header requires.
        let policy = unsafe { handle_mut(policy, "policy") }?;
        policy.0 = change(policy.0)?;
        Ok(())
    })
}

/// Makes a policy from a WOLFGATE_RULE_* value. `value` is delta, strictly between 0 and 1, or the
/// threshold for WOLFGATE_RULE_DAUGMAN and WOLFGATE_RULE_FIXED.
///
/// Fails with BAD_POLICY, as each setter does for a value out of range.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_policy_new(rule: u32, value: f64, out: *mut *mut wolfgate_policy) -> wolfgate_status {
    call(|| {
        // SAFETY: the pointer is valid, as the header requires.
        let out = unsafe { output(out, std::ptr::null_mut(), "out") }?;
        let Some(&rule) = Rule::ALL.get(rule as usize) else { fail!(BadPolicy, "there is no rule {rule}") };
        *out = new_handle(wolfgate_policy(Policy::new(rule, value)?));
        Ok(())
    })
}

/// Releases a policy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wolfgate_policy_free(policy: *mut wolfgate_policy) {
    // SAFETY: the pointer is valid, as the header requires.
    unsafe { free_handle(policy) }
}

/// Makes delta, and the bounds that a decision reports, cover a whole visit of up to `tries` (1 to
/// 1000; the default is 1). Each try is then held to delta / tries. You enforce the limit.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_policy_set_tries(policy: *mut wolfgate_policy, tries: u32) -> wolfgate_status {
    // SAFETY: the pointer is valid, as the header requires.
    unsafe { change(policy, |policy| policy.with_tries(tries)) }
}

/// Also requires the product's old threshold, so that nothing it denied is accepted. The claimed
/// score, or over templates the raw distance, must be strictly closer than it: if the product accepts
/// integer scores of 40 and up, pass 39.5. Where probes are fused, each must pass.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_policy_set_legacy_threshold(
    policy: *mut wolfgate_policy,
    threshold: f64,
) -> wolfgate_status {
    // SAFETY: the pointer is valid, as the header requires.
    unsafe { change(policy, |policy| policy.with_legacy_threshold(threshold)) }
}

/// Sets the share of a probe's bits that must be valid, from 0 to 1 (the default is 0.05). A probe
/// with fewer, or with none, gets WOLFGATE_REASON_RECAPTURE under every rule.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_policy_set_min_valid_share(
    policy: *mut wolfgate_policy,
    share: f64,
) -> wolfgate_status {
    // SAFETY: the pointer is valid, as the header requires.
    unsafe { change(policy, |policy| policy.with_min_valid_share(share)) }
}

/// Makes raw distances skip any shift where fewer than `bits` are valid in both templates (the
/// default is 1). Normalised distances allow for the overlap already.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_policy_set_min_overlap(policy: *mut wolfgate_policy, bits: u32) -> wolfgate_status {
    // SAFETY: the pointer is valid, as the header requires.
    unsafe { change(policy, |policy| Ok(policy.with_min_overlap(bits))) }
}

/// Says which scores are real: `least` to `most`, ends included, either of which may be infinite.
/// Any other is a failed comparison. By default that is any negative score where lower is closer,
/// and -1 where higher is.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_policy_set_score_range(
    policy: *mut wolfgate_policy,
    least: f64,
    most: f64,
) -> wolfgate_status {
    // SAFETY: the pointer is valid, as the header requires.
    unsafe { change(policy, |policy| policy.with_score_range(least, most)) }
}
