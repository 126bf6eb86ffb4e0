//! The owner's self-test: build wolves from some subjects, and try them on the others under each rule.

mod climb;
mod contender;
mod pattern;
mod portrait;
mod report;
mod stripes;
mod wolves;

use self::{contender::Contender, wolves::Wolf};
pub use self::{
    portrait::{Histogram, Portrait},
    report::{Finding, Report, RuleReport},
    wolves::Family,
};
use crate::{
    Database, Geometry, MAX_TEMPLATES, Policy, Result, Rule, TemplateBuf,
    evaluate::{FixedRule, Population, Subject, enrol_for_survey, tuned_threshold},
    fail,
    import::{Progress, carry_on},
    threshold::MIN_COHORT,
};

/// Each part needs a claimed subject and a cohort.
const MIN_PART: usize = MIN_COHORT + 1;
/// The attacker's part stops growing at this many bits, which is 1,024 open-iris templates.
const ATTACKER_BITS: usize = 1 << 24;
const ATTACKER_TEMPLATES: usize = 2048;
/// The ordinary impostors that are tried, for comparison.
const IMPOSTORS: usize = 250;
const MAX_STEPS: u32 = 1_000_000;

/// How to audit.
#[derive(Clone, Copy, Debug)]
pub struct Audit {
    /// Delta, and the false match rate to tune the legacy thresholds to.
    pub rate: f64,
    /// The fixed rule as its owner runs it.
    pub fixed: FixedRule,
    /// The steps of hill climbing against each rule.
    pub steps: u32,
    /// The same seed gives the same wolves.
    pub seed: u64,
}

impl Default for Audit {
    fn default() -> Self {
        Self { rate: Policy::DEFAULT.value(), fixed: FixedRule::default(), steps: 500, seed: 0 }
    }
}

impl Audit {
    /// Runs it. Nothing but the population is read, and nothing is changed.
    pub fn run(&self, population: &Population, progress: Progress<'_>) -> Result<Report> {
        Policy::new(Rule::Adaptive, self.rate)?;
        if self.steps > MAX_STEPS {
            fail!(Limit, "hill climbing takes at most {MAX_STEPS} steps");
        }
        let geometry = population.geometry;
        let (known, attacked) = split(population)?;
        let contenders = self.contenders(geometry, known)?;
        let wolves = self.breed(known, &contenders, &mut |done, total| progress(done, 2 * total))?;

        let target = enrol_for_survey(geometry, attacked, MAX_TEMPLATES)?;
        let impostors: Vec<&TemplateBuf> = known.iter().take(IMPOSTORS).map(|subject| &subject.templates[0]).collect();
        let probes = wolves.iter().map(Wolf::template).chain(impostors.iter().copied().cloned());
        let (mut surveyor, total) = (target.surveyor()?, (wolves.len() + impostors.len()) as u64);
        let mut opened = vec![Vec::new(); contenders.len()];
        for (probe, done) in probes.zip(total + 1..) {
            let attacks = Contender::face_all(&contenders, &mut surveyor, probe.view())?;
            opened.iter_mut().zip(attacks).for_each(|(opened, attack)| opened.push(attack.opened));
            carry_on(progress, done, 2 * total)?;
        }

        let (mut rules, mut portraits) = (Vec::new(), Vec::new());
        for (contender, opened) in contenders.iter().zip(&opened) {
            let (report, best) = summarise(&target, contender, &wolves, opened)?;
            if report.rule == Rule::Daugman || report.floor.is_some() {
                let probes = [&best.template(), impostors[0]];
                portraits.push(Portrait::new(
                    &target,
                    &contenders,
                    contender,
                    best.family,
                    probes.map(TemplateBuf::view),
                )?);
            }
            rules.push(report);
        }
        Ok(Report {
            rate: self.rate,
            geometry,
            subjects: population.total,
            subjects_built_from: known.len(),
            subjects_attacked: attacked.len(),
            wolves: wolves.len(),
            left_out: population.left_out.clone(),
            rules,
            portraits,
        })
    }

    /// The rules, with the legacy thresholds tuned on the attacker's subjects.
    fn contenders(&self, geometry: Geometry, known: &[Subject]) -> Result<Vec<Contender>> {
        let floor = self.fixed.floor(geometry);
        let mut surveyor = enrol_for_survey(geometry, known, MAX_TEMPLATES)?.surveyor()?;
        let mut impostors = [Vec::new(), Vec::new(), Vec::new()];
        for (number, subject) in known.iter().enumerate() {
            for probe in subject.templates.iter().take(MAX_TEMPLATES) {
                let floored = surveyor.survey(&Policy::DEFAULT.with_min_overlap(floor), probe.view())?;
                let bare = surveyor.survey(&Policy::DEFAULT, probe.view())?;
                for (all, mut distances) in impostors.iter_mut().zip([bare.normalised, floored.raw, bare.raw]) {
                    distances.swap_remove(number);
                    all.extend(distances);
                }
            }
        }
        let [daugman, floored, bare] = impostors.map(|mut distances| {
            distances.sort_unstable_by(f64::total_cmp);
            tuned_threshold(distances.into_iter(), self.rate).expect("each part has several subjects")
        });
        let fixed = |tuned| Policy::new(Rule::Fixed, self.fixed.threshold.unwrap_or(tuned));
        let policies = [
            (Policy::new(Rule::Adaptive, self.rate)?, None),
            (Policy::new(Rule::Empirical, self.rate)?, None),
            (Policy::new(Rule::Gaussian, self.rate)?, None),
            (Policy::new(Rule::Daugman, daugman)?, None),
            (fixed(floored)?.with_min_overlap(floor), Some(floor)),
            (fixed(bare)?.with_min_valid_share(0.0)?, None),
        ];
        Ok(policies.map(|(policy, floor)| Contender { policy, geometry, floor }).into())
    }
}

/// The subjects whose templates the attacker knows, and those who are attacked.
fn split(population: &Population) -> Result<(&[Subject], &[Subject])> {
    let subjects = &population.subjects;
    if subjects.len() < 2 * MIN_PART {
        let (least, found) = (2 * MIN_PART, subjects.len());
        fail!(
            BadInput,
            "an audit needs {least} subjects, half to build wolves from and half to attack; there are {found}"
        );
    }
    let (room, mut templates) = ((ATTACKER_BITS / population.geometry.bits()).min(ATTACKER_TEMPLATES), 0);
    let fit = subjects.iter().take_while(|subject| {
        templates += subject.templates.len().min(MAX_TEMPLATES);
        templates <= room
    });
    Ok(subjects.split_at(fit.count().clamp(MIN_PART, subjects.len() / 2)))
}

/// `opened` holds each wolf's count, then each ordinary impostor's.
fn summarise<'a>(
    target: &Database,
    contender: &Contender,
    wolves: &'a [Wolf],
    opened: &[usize],
) -> Result<(RuleReport, &'a Wolf)> {
    let (Contender { policy, geometry, floor }, subjects) = (contender, target.info()?.subjects as f64);
    let (by_wolves, by_impostors) = opened.split_at(wolves.len());
    // Of equals, the first and so the simplest.
    let best_of = |family: Option<Family>| {
        let chosen = wolves.iter().zip(by_wolves).filter(|(wolf, _)| family.is_none_or(|family| family == wolf.family));
        chosen.rev().max_by_key(|&(_, opened)| opened).expect("every family has a wolf")
    };
    let finding = |(wolf, &opened): (&Wolf, &usize)| Finding {
        family: wolf.family,
        valid_bits: geometry.valid_bits(wolf.template().view()),
        opened,
        ar_w: opened as f64 / subjects,
    };
    let bounds = target.bounds(policy)?;
    let report = RuleReport {
        rule: policy.rule(),
        floor: *floor,
        setting: policy.value(),
        declines: bounds.is_none(),
        far: by_impostors.iter().sum::<usize>() as f64 / by_impostors.len() as f64 / subjects,
        best: finding(best_of(None)),
        wap_at_most: bounds.map_or(0.0, |bounds| bounds.guaranteed),
        families: Family::ALL.map(|family| finding(best_of(Some(family)))).into(),
    };
    Ok((report, best_of(None).0))
}
