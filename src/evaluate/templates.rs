//! Trials from templates: each subject's first is enrolled, and the others are probes.

use super::{Data, MAX_COMPARISONS, Options, Population, Report, Subject, Tests, enrol_for_survey, trial::Trial};
use crate::{
    Order, Policy, Result, Rule, fail,
    import::{Progress, carry_on},
};

impl Population {
    /// Compares the rules on these templates.
    pub fn evaluate(&self, options: &Options, progress: Progress<'_>) -> Result<Report> {
        let (subjects, probes) = self.affordable();
        if probes == 0 {
            fail!(
                BadInput,
                "no id has more than one template, and a genuine comparison needs two; \
                 to take ids from files' names, give --ids folder or --ids prefix"
            );
        }
        let ids: Vec<String> = subjects.iter().map(|subject| subject.id.clone()).collect();
        let mut tests = Tests::new(&Rule::ALL, options, Order::LowerIsCloser, &ids)?;
        let floor = options.fixed.floor(self.geometry);
        let policy = Policy::DEFAULT.with_min_overlap(floor);
        let mut surveyor = enrol_for_survey(self.geometry, subjects, 1)?.surveyor()?;
        let mut data = Data {
            subjects: subjects.len(),
            subjects_not_sampled: self.total - subjects.len(),
            geometry: Some(self.geometry),
            floor: Some(floor),
            left_out: self.left_out.clone(),
            ..Data::default()
        };
        for (own, subject) in subjects.iter().zip(0..) {
            let failed = Trial { subject, claims_own: true, references: &[], values: &[], limit: f64::INFINITY };
            for probe in
                own.templates[1..].iter().map(|probe| Some(probe.view())).chain(vec![None; own.failed_captures])
            {
                match probe
                    .filter(|&probe| policy.has_enough_data(self.geometry.valid_bits(probe), self.geometry.bits()))
                {
                    None => tests.add(|_| failed)?,
                    Some(probe) => {
                        let survey = surveyor.survey(&policy, probe)?;
                        let worked = (0..).zip(&survey.normalised).filter(|(_, distance)| distance.is_finite());
                        let references: Vec<u32> = worked.map(|(reference, _)| reference).collect();
                        let kept = |rule| references.iter().map(|&at| survey.values(rule)[at as usize]).collect();
                        let values: [Vec<f64>; 5] = Rule::ALL.map(kept);
                        tests.add(|rule| Trial {
                            references: &references,
                            values: &values[rule as usize],
                            limit: survey.limit(rule),
                            ..failed
                        })?;
                        data.failed_comparisons += (subjects.len() - references.len()) as u64;
                    }
                }
                data.probes += 1;
                carry_on(progress, data.probes as u64, probes as u64)?;
            }
        }
        tests.report(data)
    }

    /// As many subjects as stay within the limit on comparisons, and the number of their probes.
    fn affordable(&self) -> (&[Subject], usize) {
        let (mut count, mut probes) = (0, 0);
        for subject in &self.subjects {
            let more = probes + subject.templates.len() - 1 + subject.failed_captures;
            if more * (count + 1) > MAX_COMPARISONS {
                break;
            }
            (count, probes) = (count + 1, more);
        }
        (&self.subjects[..count], probes)
    }
}
