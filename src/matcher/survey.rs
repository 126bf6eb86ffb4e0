//! Every claim that a probe could make, from one scan: for evaluations and audits.

use std::sync::Arc;

use super::{Database, verify};
use crate::{
    Policy, Result, Rule, Template,
    gallery::{Gallery, Workspace},
    kernel::Measure,
};

/// A database's cohort sample as of one moment. That is every subject, up to one past the cohort cap.
pub struct Surveyor {
    gallery: Arc<Gallery>,
    /// The sample's members, in the order of their ids.
    order: Vec<usize>,
    workspace: Workspace,
}

/// What the rules compare, for one probe and each subject. Infinity is no distance.
pub struct Survey {
    /// For the fixed rule.
    pub raw: Vec<f64>,
    /// For the empirical, Gaussian and Daugman rules.
    pub normalised: Vec<f64>,
    /// For the default rule: in each template's own standard units.
    pub standardised: Vec<f64>,
    limit: f64,
}

impl Database {
    /// Takes a snapshot to survey probes against.
    pub fn surveyor(&self) -> Result<Surveyor> {
        let gallery = self.gallery()?;
        let members = &gallery.sample().members;
        let mut order: Vec<usize> = (0..members.len()).collect();
        order.sort_unstable_by_key(|&member| gallery.roster().id(members[member]));
        Ok(Surveyor { gallery, order, workspace: Workspace::default() })
    }
}

impl Surveyor {
    /// The subjects' ids, in byte order, which is the order of a survey's values.
    pub fn subjects(&self) -> impl Iterator<Item = &str> {
        self.order.iter().map(|&member| self.gallery.roster().id(self.gallery.sample().members[member]))
    }

    /// Scans one probe. The policy gives only the least overlap for raw distances.
    pub fn survey(&mut self, policy: &Policy, probe: Template<'_>) -> Result<Survey> {
        let geometry = self.gallery.geometry();
        geometry.check(probe)?;
        let measures = [verify::raw(policy), Measure::normalised(geometry)];
        let distances = self.gallery.scan_sample(&[probe], &measures, &mut self.workspace);
        let values = |measure: usize, standardised| {
            let by_member = self.gallery.sample().by_member(&distances[measure], standardised);
            self.order.iter().map(|&member| by_member[member]).collect()
        };
        let limit = self.gallery.sample().scale(Default::default(), 1).limit;
        Ok(Survey { limit, raw: values(0, false), normalised: values(1, false), standardised: values(1, true) })
    }
}

impl Survey {
    /// The loosest threshold that a rule may set on its values.
    pub fn limit(&self, rule: Rule) -> f64 {
        if rule == Rule::Adaptive { self.limit } else { f64::INFINITY }
    }

    /// The values that a rule compares, which a [`Ranking`](crate::threshold::Ranking) takes.
    pub fn values(&self, rule: Rule) -> &[f64] {
        match rule {
            Rule::Adaptive => &self.standardised,
            Rule::Empirical | Rule::Gaussian | Rule::Daugman => &self.normalised,
            Rule::Fixed => &self.raw,
        }
    }
}
