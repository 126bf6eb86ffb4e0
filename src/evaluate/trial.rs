//! One probe's claims.

use super::measures::Errors;

/// A probe, and what one rule makes of its comparisons. Subjects go by number.
#[derive(Clone, Copy)]
pub(super) struct Trial<'a> {
    /// Whose probe it is.
    pub subject: u32,
    /// Whether it was put to its own subject's reference, even if that failed.
    pub claims_own: bool,
    /// The subjects with whom a comparison worked.
    pub references: &'a [u32],
    /// For each of those, what the rule compares. Lower is closer.
    pub values: &'a [f64],
    /// The loosest threshold that the rule may set on those.
    pub limit: f64,
}

impl Trial<'_> {
    /// Where its own subject is among the references.
    pub fn mate(self) -> Option<usize> {
        self.references.iter().position(|&reference| reference == self.subject)
    }

    /// Counts its claims as attempts: the genuine one, and those on others that `counts` accepts.
    pub fn count_attempts(self, subjects: &mut [Errors], counts: impl Fn(u32) -> bool) {
        let mut others = 0;
        for &reference in self.references.iter().filter(|&&reference| reference != self.subject && counts(reference)) {
            subjects[reference as usize].as_reference.attempts += 1;
            others += 1;
        }
        let own = &mut subjects[self.subject as usize];
        own.as_probe.attempts += others;
        own.genuine.attempts += u64::from(self.claims_own);
    }
}

/// Counts one false match against both of its subjects.
pub(super) fn count_false_match(subjects: &mut [Errors], probe: u32, reference: u32) {
    subjects[probe as usize].as_probe.failures += 1;
    subjects[reference as usize].as_reference.failures += 1;
}
