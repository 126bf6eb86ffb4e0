//! Hill climbing against one rule, on the attacker's own subjects.

use std::rc::Rc;

use fastrand::Rng;

use super::{
    contender::{Attack, Contender},
    wolves::{Family, Wolf, patch},
};
use crate::{Result, Surveyor};

pub struct Climber<'a> {
    pub contender: &'a Contender,
    pub best: Wolf,
    pub fitness: f64,
}

impl Climber<'_> {
    /// Tries one change, and keeps it if the wolf gains by it.
    pub fn step(&mut self, pack: &[Wolf], surveyor: &mut Surveyor, rng: &mut Rng) -> Result<()> {
        let changed = changed(&self.best, pack, rng);
        self.consider(&changed, &self.contender.face(surveyor, changed.template().view())?);
        Ok(())
    }

    pub fn consider(&mut self, wolf: &Wolf, attack: &Attack) {
        let fitness = attack.fitness();
        if fitness > self.fitness {
            (self.best, self.fitness) = (wolf.clone(), fitness);
        }
    }
}

/// Changes to whole patterns carry over to strangers. Flipping single bits would only learn the
/// attacker's own subjects by heart.
fn changed(wolf: &Wolf, pack: &[Wolf], rng: &mut Rng) -> Wolf {
    let geometry = wolf.pattern.geometry;
    let (own, mut shown) = (&*wolf.pattern, wolf.shown);
    let pattern = match rng.u8(..6) {
        0 => {
            shown = ((shown as f32 * (rng.f32() - 0.5).exp()).round() as usize).clamp(1, geometry.bits());
            own.clone()
        }
        1 => own.scaled(&patch(geometry, 0.3 * rng.f64() + 0.01, rng), 2.0 * rng.f32(), 1.0),
        2 => own.blurred(1).unit().plus(2.0 * rng.f32(), own),
        _ => {
            let other = (*pack[rng.usize(..pack.len())].pattern).clone();
            let turn = if rng.bool() { 0 } else { rng.usize(..geometry.columns()) };
            own.clone().plus(1.6 * rng.f32() - 0.8, &other.turned(turn))
        }
    };
    Wolf { family: Family::HillClimbing, pattern: Rc::new(pattern.unit()), shown }
}
