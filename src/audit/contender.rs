//! A rule under attack.

use crate::{Geometry, Policy, Result, Rule, Survey, Surveyor, Template, threshold::Ranking};

pub struct Contender {
    pub policy: Policy,
    pub geometry: Geometry,
    /// The fixed rule's floor on bits valid in both templates.
    pub floor: Option<u32>,
}

/// What one probe did to one rule.
pub struct Attack {
    /// The subjects that it opened.
    pub opened: usize,
    values: Vec<f64>,
    threshold: Option<f64>,
}

impl Contender {
    pub fn face(&self, surveyor: &mut Surveyor, probe: Template<'_>) -> Result<Attack> {
        Ok(self.judge(&surveyor.survey(&self.policy, probe)?, probe))
    }

    /// Each contender's answer to a probe, from as few scans as their floors allow.
    pub fn face_all(all: &[Self], surveyor: &mut Surveyor, probe: Template<'_>) -> Result<Vec<Attack>> {
        let mut attacks = Vec::new();
        for alike in all.chunk_by(|a, _| a.policy.rule() != Rule::Fixed) {
            let survey = surveyor.survey(&alike[alike.len() - 1].policy, probe)?;
            attacks.extend(alike.iter().map(|contender| contender.judge(&survey, probe)));
        }
        Ok(attacks)
    }

    fn judge(&self, survey: &Survey, probe: Template<'_>) -> Attack {
        let heard = self.policy.has_enough_data(self.geometry.valid_bits(probe), self.geometry.bits());
        let values = if heard { survey.values(self.policy.rule()).to_vec() } else { Vec::new() };
        let ranking = Ranking::new(&values).within(survey.limit(self.policy.rule()));
        Attack { opened: ranking.opened(&self.policy).len(), threshold: ranking.threshold(&self.policy).ok(), values }
    }
}

impl Attack {
    /// The subjects opened, with part marks for near misses, so that a climb has a slope to follow.
    pub fn fitness(&self) -> f64 {
        let Some(threshold) = self.threshold else { return 0.0 };
        let mut values: Vec<f64> = self.values.iter().copied().filter(|value| value.is_finite()).collect();
        values.sort_unstable_by(f64::total_cmp);
        let softness = ((values[values.len() * 3 / 4] - values[values.len() / 4]) / 4.0).max(f64::EPSILON);
        self.opened as f64
            + values.iter().map(|value| 1.0 / (1.0 + ((value - threshold) / softness).exp())).sum::<f64>()
    }
}
