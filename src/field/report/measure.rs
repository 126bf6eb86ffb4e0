//! The kinds of failure, and the estimate of each.

use serde::Serialize;

use crate::{
    Result,
    field::{
        Options, Presenter,
        ledger::{Histogram, Ledger, Tally, VisitCounts, VisitTally},
    },
    stats::{Counts, Fit, FitMethod, Interval, IntervalMethod, RULE_OF_30, Sample, design_effect},
};

/// A kind of failure. A report's main rate is the first of these that has attempts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// Rejections among genuine comparisons.
    FalseRejection,
    /// Rejections among comparisons that nobody checked, some of which may be impostors'.
    UncheckedRejection,
    /// Acceptances among impostor tests.
    FalseAcceptance,
    /// Tries with no usable sample, among all tries.
    FailureToAcquire,
    /// People who never enrolled, among those who tried.
    FailureToEnrol,
    /// Visits that ended with no acceptance.
    FailedVisit,
    /// Visits with any failed try. Where a visit stops at a success, those whose first try failed.
    TroubledVisit,
}

impl Measure {
    /// Every one, in order.
    pub const ALL: [Self; 7] = [
        Self::FalseRejection,
        Self::UncheckedRejection,
        Self::FalseAcceptance,
        Self::FailureToAcquire,
        Self::FailureToEnrol,
        Self::FailedVisit,
        Self::TroubledVisit,
    ];

    /// What people call it, in the plural.
    pub fn title(self) -> &'static str {
        match self {
            Self::FalseRejection => "False rejections",
            Self::UncheckedRejection => "Rejections of unchecked attempts",
            Self::FalseAcceptance => "False acceptances",
            Self::FailureToAcquire => "Failures to acquire",
            Self::FailureToEnrol => "Failures to enrol",
            Self::FailedVisit => "Visits that failed",
            Self::TroubledVisit => "Visits with a failed try",
        }
    }

    /// What it is a share of.
    pub fn unit(self) -> &'static str {
        match self {
            Self::FailureToEnrol => "people",
            Self::FailedVisit | Self::TroubledVisit => "visits",
            _ => "attempts",
        }
    }

    /// Whose comparisons it counts, if it counts comparisons.
    pub(super) fn presenter(self) -> Option<Presenter> {
        match self {
            Self::FalseRejection => Some(Presenter::Genuine),
            Self::UncheckedRejection => Some(Presenter::Unknown),
            Self::FalseAcceptance => Some(Presenter::Impostor),
            _ => None,
        }
    }

    /// The presenter, if it counts rejections.
    pub(super) fn customer(self) -> Option<Presenter> {
        self.presenter().filter(|&presenter| presenter != Presenter::Impostor)
    }

    /// A tally says nothing of visits.
    pub(super) fn counts<T: Copy + Into<u64> + TryFrom<u64>, const CELLS: usize>(
        self,
        tally: &Tally<T, CELLS>,
    ) -> Counts {
        match self {
            Self::FailureToAcquire => tally.acquisitions(),
            Self::FailureToEnrol => tally.enrolment(),
            _ => self.presenter().map(|presenter| tally.errors(presenter)).unwrap_or_default(),
        }
    }

    /// `None` if there are no attempts.
    pub(super) fn estimate(self, ledger: &Ledger, method: FitMethod, options: &Options) -> Result<Option<Estimate>> {
        let Some(mut estimate) = Estimate::new(self.sample(ledger)?, method, options)? else { return Ok(None) };
        if let Some(presenter) = self.customer()
            && options.interval == IntervalMethod::Default
            && self.stopping_visits(ledger, estimate.counts)?.is_some()
        {
            let first_tries = sample_of_visits(ledger, presenter, |visits| (visits.rejected, visits.compared))?;
            estimate.interval = estimate.sample.default_interval(&first_tries, options.confidence)?;
        }
        Ok(Some(estimate))
    }

    /// Each visit's counts, if visits stop at a success and hold nearly all of `total`.
    pub(super) fn stopping_visits(self, ledger: &Ledger, total: Counts) -> Result<Option<Sample>> {
        let visits = sample_of([], &ledger.visits, |tally| self.counts(tally))?;
        let are_whole =
            !ledger.gaps.visits_scattered && visits.total().attempts >= total.attempts - total.attempts / 100;
        Ok((are_whole && visits.stops_at_success()).then_some(visits))
    }

    /// Each user's counts. Visits are the genuine ones if there are any, and otherwise the unchecked.
    fn sample(self, ledger: &Ledger) -> Result<Sample> {
        match self {
            Self::FailureToAcquire if !ledger.has_single_attempts => Ok(Sample::default()),
            Self::FailedVisit | Self::TroubledVisit if ledger.gaps.visits_scattered => Ok(Sample::default()),
            Self::FailedVisit | Self::TroubledVisit => {
                let is_genuine = |tally: &VisitTally| VisitCounts::of(tally, Presenter::Genuine).all > 0;
                let presenter =
                    if ledger.visits.keys().any(is_genuine) { Presenter::Genuine } else { Presenter::Unknown };
                sample_of_visits(ledger, presenter, |visits| {
                    (if self == Self::FailedVisit { visits.failed } else { visits.troubled }, visits.all)
                })
            }
            _ => {
                let people = ledger.people.iter().map(|(_, person)| self.counts(&person.tally));
                sample_of(people, &ledger.strangers, |tally| self.counts(tally))
            }
        }
    }
}

/// Each user's visits, as the failures and attempts that `pick` takes from their numbers.
fn sample_of_visits(ledger: &Ledger, presenter: Presenter, pick: impl Fn(VisitCounts) -> (u32, u32)) -> Result<Sample> {
    let counts = |visits| Counts { failures: pick(visits).0.into(), attempts: pick(visits).1.into() };
    let people = ledger.people.iter().map(|(_, person)| counts(person.visits[presenter as usize]));
    sample_of(people, &ledger.named_strangers, |tally| counts(VisitCounts::of(tally, presenter)))
}

/// People's counts together with those of a histogram of visits.
pub(super) fn sample_of(
    people: impl IntoIterator<Item = Counts>,
    visits: &Histogram,
    counts: impl Fn(&VisitTally) -> Counts,
) -> Result<Sample> {
    let visits = visits.iter().map(|(tally, &visits)| (counts(tally), visits));
    Sample::weighted(people.into_iter().map(|counts| (counts, 1)).chain(visits))
}

/// One rate, with what stands behind it.
#[derive(Clone, Debug, Serialize)]
pub struct Estimate {
    /// The clusters: users, or rounds in the report of rounds.
    pub users: u64,
    /// Over all of them.
    #[serde(flatten)]
    pub counts: Counts,
    /// The rate is its `mu`.
    #[serde(flatten)]
    pub fit: Fit,
    /// By the method asked for.
    pub interval: Interval,
    /// How many attempts are worth one independent attempt. Where rho is unknown it is taken as 1.
    pub design_effect: f64,
    /// The failures over the design effect.
    pub effective_failures: f64,
    /// Whether those reach Doddington's 30.
    pub meets_rule_of_30: bool,
    /// The counts behind it.
    #[serde(skip)]
    pub sample: Sample,
}

impl Estimate {
    /// `None` if there are no attempts.
    pub(super) fn new(sample: Sample, method: FitMethod, options: &Options) -> Result<Option<Self>> {
        let (users, counts) = (sample.users(), sample.total());
        if users == 0 {
            return Ok(None);
        }
        let fit = sample.fit(method)?;
        // The attempts of the user behind a typical attempt.
        let attempts = sample.mean(|one| (one.attempts as f64).powi(2)) / sample.mean(|one| one.attempts as f64);
        let design_effect = design_effect(attempts, if fit.rho.is_nan() { 1.0 } else { fit.rho });
        let effective_failures = counts.failures as f64 / design_effect;
        Ok(Some(Self {
            users,
            counts,
            fit,
            interval: sample.interval(options.interval, options.confidence)?,
            design_effect,
            effective_failures,
            meets_rule_of_30: effective_failures >= RULE_OF_30,
            sample,
        }))
    }

    pub(super) fn other_interval(&self, method: IntervalMethod, options: &Options) -> Result<Interval> {
        if method == options.interval { Ok(self.interval) } else { self.sample.interval(method, options.confidence) }
    }
}
