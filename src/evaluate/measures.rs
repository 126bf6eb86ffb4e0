//! The measures of Inuma, Otsuka and Imai, from each subject's counts.

use serde::Serialize;

use crate::{
    Result,
    stats::{Counts, Rate, mean_rate},
};

/// The confidence of every interval.
pub const CONFIDENCE: f64 = 0.95;
/// The most subjects that are listed as wolves, as lambs and as goats.
const LISTED: usize = 100;

/// One subject's errors under one rule.
#[derive(Clone, Copy, Default)]
pub(super) struct Errors {
    /// Their own claims that were denied.
    pub genuine: Counts,
    /// Their claims to be others that were accepted.
    pub as_probe: Counts,
    /// Others' claims to be them that were accepted.
    pub as_reference: Counts,
}

/// How one rule fared at one setting. Every subject has an equal say.
#[derive(Clone, Debug, Serialize)]
pub struct Measures {
    /// FAR, the false match rate: the mean of FAR_w over subjects.
    pub far: Rate,
    /// FRR, the false non-match rate: the mean of FRR_u over subjects.
    pub frr: Rate,
    /// AR, the chance that a subject who claims to be anyone at random is accepted.
    pub ar: f64,
    /// The largest AR_w among these subjects. WAP, which is over every possible input, is at least this.
    pub wap_at_least: f64,
    /// All the impostors' claims, and those accepted.
    pub false_matches: Counts,
    /// All the genuine claims, and those denied.
    pub false_non_matches: Counts,
    /// The subjects who matched others most. Their rate is FAR_w.
    pub wolves: Vec<Animal>,
    /// The subjects whom others matched most.
    pub lambs: Vec<Animal>,
    /// The subjects who were denied most. Their rate is FRR_u.
    pub goats: Vec<Animal>,
}

/// A subject with errors of one kind.
#[derive(Clone, Debug, Serialize)]
pub struct Animal {
    /// Who.
    pub subject: String,
    /// The errors, and the claims that they are among.
    #[serde(flatten)]
    pub counts: Counts,
    /// Their share.
    pub rate: f64,
    /// AR_w. Where it is some p above AR, the subject is a p-wolf.
    pub ar_w: f64,
}

impl Measures {
    pub(super) fn new(subjects: &[Errors], ids: &[String]) -> Result<Self> {
        let rate = |kind: fn(&Errors) -> Counts| mean_rate(subjects.iter().map(kind), CONFIDENCE);
        let total = |kind: fn(&Errors) -> Counts| subjects.iter().map(kind).fold(Counts::default(), |a, b| a + b);
        let (frr, mut far) = (rate(|errors| errors.genuine)?, rate(|errors| errors.as_probe)?);
        // Pairs that share a reference are no more independent than those that share a probe.
        let by_reference = rate(|errors| errors.as_reference)?.interval;
        far.interval.low = far.interval.low.min(by_reference.low);
        far.interval.high = far.interval.high.max(by_reference.high);

        // Lemma 1, where one claim in n is the subject's own.
        let own = 1.0 / subjects.iter().filter(|errors| errors.as_reference.attempts > 0).count() as f64;
        let acceptance = |frr: f64, far: f64| own * (1.0 - frr) + (1.0 - own) * far;
        let ar_w = |errors: &Errors| {
            let far_w = errors.as_probe.failures as f64 / errors.as_probe.attempts.max(1) as f64;
            if errors.genuine.attempts == 0 { far_w } else { acceptance(errors.genuine.rate(), far_w) }
        };
        let worst = |kind: fn(&Errors) -> Counts| {
            let erring = subjects.iter().zip(ids).filter(|(errors, _)| kind(errors).failures > 0);
            let mut erring: Vec<_> = erring.collect();
            erring.sort_by(|a, b| kind(b.0).rate().total_cmp(&kind(a.0).rate()).then(a.1.cmp(b.1)));
            let animal = |(errors, id): (&Errors, &String)| Animal {
                subject: id.clone(),
                counts: kind(errors),
                rate: kind(errors).rate(),
                ar_w: ar_w(errors),
            };
            erring.into_iter().take(LISTED).map(animal).collect()
        };
        Ok(Self {
            far,
            frr,
            ar: acceptance(frr.rate, far.rate),
            wap_at_least: subjects.iter().map(ar_w).fold(0.0, f64::max),
            false_matches: total(|errors| errors.as_probe),
            false_non_matches: total(|errors| errors.genuine),
            wolves: worst(|errors| errors.as_probe),
            lambs: worst(|errors| errors.as_reference),
            goats: worst(|errors| errors.genuine),
        })
    }
}
