//! What an audit found.

use serde::Serialize;

use super::{Family, Portrait};
use crate::{Geometry, Rule, import::LeftOut};

/// An audit. It holds no wolf's bits, since those are made of people's templates.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// Delta, and the false match rate that the legacy thresholds were tuned to.
    pub rate: f64,
    /// The templates' shape.
    pub geometry: Geometry,
    /// All the subjects.
    pub subjects: usize,
    /// Those that the wolves were built from, and the legacy thresholds tuned on.
    pub subjects_built_from: usize,
    /// Others, that the wolves were then tried on.
    pub subjects_attacked: usize,
    /// The wolves tried on them.
    pub wolves: usize,
    /// What could not be used.
    #[serde(flatten)]
    pub left_out: LeftOut,
    /// The default first. The fixed rule stands twice: with its floor, and with none.
    pub rules: Vec<RuleReport>,
    /// For Daugman's rule and the fixed rule.
    pub portraits: Vec<Portrait>,
}

/// How one rule stood up.
#[derive(Clone, Debug, Serialize)]
pub struct RuleReport {
    /// Which.
    pub rule: Rule,
    /// The fixed rule's floor on valid bits.
    pub floor: Option<u32>,
    /// Delta, or the threshold.
    pub setting: f64,
    /// Whether the subjects are too few for the rule, so that it accepts no one at all.
    pub declines: bool,
    /// FAR: the share of claims by ordinary impostors that it accepted.
    pub far: f64,
    /// The most that any wolf opened. Its `ar_w` is a lower bound on WAP.
    pub best: Finding,
    /// The upper bound on WAP that the rule guarantees among the subjects attacked. 1 is no bound.
    pub wap_at_most: f64,
    /// The best of each family.
    pub families: Vec<Finding>,
}

/// What one wolf did.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Finding {
    /// How it was made.
    pub family: Family,
    /// The bits that it shows.
    pub valid_bits: usize,
    /// The subjects that it opened.
    pub opened: usize,
    /// AR_w, their share: it is a p-wolf with this p, if that is above AR.
    pub ar_w: f64,
}
