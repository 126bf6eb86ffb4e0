//! What the caller asks for.

use crate::{Order, Result, Rule, fail};

/// A rule and its settings. The default is [`Rule::Adaptive`] at a delta of 0.0001.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Policy {
    rule: Rule,
    value: f64,
    tries: u32,
    legacy_threshold: Option<f64>,
    min_valid_share: f64,
    min_overlap: u32,
    score_range: Option<(f64, f64)>,
}

impl Policy {
    /// The default policy.
    pub const DEFAULT: Self = Self {
        rule: Rule::Adaptive,
        value: 1e-4,
        tries: 1,
        legacy_threshold: None,
        min_valid_share: 0.05,
        min_overlap: 1,
        score_range: None,
    };

    /// `value` is delta for the rules that use a cohort, and the threshold for the others.
    pub fn new(rule: Rule, value: f64) -> Result<Self> {
        if rule.uses_cohort() && !(value > 0.0 && value < 1.0) {
            fail!(BadPolicy, "delta is {value}; it must lie strictly between 0 and 1");
        }
        Ok(Self { rule, value: finite(value, "threshold")?, ..Self::DEFAULT })
    }

    /// Makes delta the bound on a whole visit of up to this many tries.
    pub fn with_tries(self, tries: u32) -> Result<Self> {
        if !(1..=1000).contains(&tries) {
            fail!(BadPolicy, "tries is {tries}; it must be 1 to 1000");
        }
        if tries > 1 && !self.rule.uses_cohort() {
            fail!(BadPolicy, "a rule with one fixed threshold has no delta to share among tries");
        }
        Ok(Self { tries, ..self })
    }

    /// Also requires a score, or a raw distance, strictly closer than the vendor's old threshold.
    pub fn with_legacy_threshold(self, threshold: f64) -> Result<Self> {
        Ok(Self { legacy_threshold: Some(finite(threshold, "legacy threshold")?), ..self })
    }

    /// Sets the share of a probe's bits that must be valid. It is 0.05 by default.
    pub fn with_min_valid_share(self, share: f64) -> Result<Self> {
        if !(0.0..=1.0).contains(&share) {
            fail!(BadPolicy, "the share of valid bits is {share}; it must be 0 to 1");
        }
        Ok(Self { min_valid_share: share, ..self })
    }

    /// Makes raw distances skip shifts where fewer bits than this are valid in both templates.
    pub fn with_min_overlap(self, bits: u32) -> Self {
        Self { min_overlap: bits.clamp(1, i32::MAX as u32), ..self }
    }

    /// Makes any score outside this range, ends included, a failed comparison.
    pub fn with_score_range(self, least: f64, most: f64) -> Result<Self> {
        if least.is_nan() || most.is_nan() || least >= most {
            fail!(BadPolicy, "the score range {least} to {most} is empty");
        }
        Ok(Self { score_range: Some((least, most)), ..self })
    }

    /// The rule.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// Delta, or the threshold.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// Whether a probe with this many valid bits, out of `bits`, has enough usable data.
    pub fn has_enough_data(&self, valid: usize, bits: usize) -> bool {
        valid > 0 && valid as f64 >= self.min_valid_share * bits as f64
    }

    pub(crate) fn tries(&self) -> f64 {
        self.tries.into()
    }

    /// The bound on one try.
    pub(crate) fn delta(&self) -> f64 {
        self.value / self.tries()
    }

    pub(crate) fn legacy_threshold(&self) -> Option<f64> {
        self.legacy_threshold
    }

    pub(crate) fn min_overlap(&self) -> i32 {
        self.min_overlap as i32
    }

    /// Whether a score reports a comparison that failed. SDKs use -1 for that.
    pub(crate) fn is_failure(&self, score: f64, order: Order) -> bool {
        match (self.score_range, order) {
            (Some((least, most)), _) => score < least || score > most,
            (None, Order::LowerIsCloser) => score < 0.0,
            (None, Order::HigherIsCloser) => score == -1.0,
        }
    }

    pub(crate) fn has_score_range(&self) -> bool {
        self.score_range.is_some()
    }

    /// The same policy, with its thresholds as distances.
    pub(crate) fn in_order(self, order: Order) -> Self {
        let value = if self.rule.uses_cohort() { self.value } else { order.as_distance(self.value) };
        Self { value, legacy_threshold: self.legacy_threshold.map(|score| order.as_distance(score)), ..self }
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self::DEFAULT
    }
}

fn finite(value: f64, name: &str) -> Result<f64> {
    if !value.is_finite() {
        fail!(BadPolicy, "the {name} is {value}; it must be a finite number");
    }
    Ok(value)
}

impl Rule {
    /// All five, in the order of their numbers.
    pub const ALL: [Self; 5] = [Self::Adaptive, Self::Empirical, Self::Gaussian, Self::Daugman, Self::Fixed];

    /// Whether it sets a threshold for each probe, from a cohort.
    pub fn uses_cohort(self) -> bool {
        !matches!(self, Self::Daugman | Self::Fixed)
    }
}

impl Order {
    /// Turns a score into a number for which lower is closer, and back.
    pub fn as_distance(self, score: f64) -> f64 {
        match self {
            Self::HigherIsCloser => 0.0 - score,
            Self::LowerIsCloser => score,
        }
    }
}
