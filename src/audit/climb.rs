//! Hill climbing against each rule, on the attacker's own subjects.
//!
//! A wolf opens the people that it was built from far more easily than strangers, so they cannot judge
//! a change. Each change is judged on a stand-in, which is built without the judges.

use std::rc::Rc;

use fastrand::Rng;

use super::{
    Audit, MIN_PART,
    contender::Contender,
    wolves::{Family, Wolf, pack, patch},
};
use crate::{
    MAX_TEMPLATES, Result,
    evaluate::{Subject, enrol_for_survey},
    import::{Progress, carry_on},
};

#[derive(Clone)]
struct Climber {
    wolf: Wolf,
    stand_in: Wolf,
    fitness: f64,
}

impl Audit {
    /// The pack, and for each rule the pack's best after a climb.
    pub(super) fn breed(
        &self,
        known: &[Subject],
        contenders: &[Contender],
        progress: Progress<'_>,
    ) -> Result<Vec<Wolf>> {
        let (geometry, mut rng) = (contenders[0].geometry, Rng::with_seed(self.seed));
        let third = known.len() / 3;
        let stand_ins = pack(geometry, &known[third..], &mut rng.clone());
        let mut wolves = pack(geometry, known, &mut rng);
        let judges = &mut enrol_for_survey(geometry, &known[..third.max(MIN_PART)], MAX_TEMPLATES)?.surveyor()?;

        let start = Climber { wolf: wolves[0].clone(), stand_in: stand_ins[0].clone(), fitness: 0.0 };
        let mut climbers = vec![start; contenders.len()];
        for (wolf, stand_in) in wolves.iter().zip(&stand_ins) {
            let attacks = Contender::face_all(contenders, judges, stand_in.template().view())?;
            for (climber, fitness) in climbers.iter_mut().zip(attacks.iter().map(|attack| attack.fitness())) {
                if fitness > climber.fitness {
                    *climber = Climber { wolf: wolf.clone(), stand_in: stand_in.clone(), fitness };
                }
            }
        }
        for step in 1..=self.steps {
            for (climber, contender) in climbers.iter_mut().zip(contenders) {
                let change = rng.u64(..);
                let stand_in = changed(&climber.stand_in, &stand_ins, change);
                let fitness = contender.face(judges, stand_in.template().view())?.fitness();
                if fitness > climber.fitness {
                    *climber = Climber { wolf: changed(&climber.wolf, &wolves, change), stand_in, fitness };
                }
            }
            carry_on(progress, step.into(), self.steps.into())?;
        }
        wolves.extend(climbers.into_iter().map(|climber| Wolf { family: Family::HillClimbing, ..climber.wolf }));
        Ok(wolves)
    }
}

/// Changes to whole patterns carry over to strangers. Flipping single bits would only learn the judges
/// by heart.
fn changed(wolf: &Wolf, pack: &[Wolf], seed: u64) -> Wolf {
    let (geometry, rng) = (wolf.pattern.geometry, &mut Rng::with_seed(seed));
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
    Wolf { pattern: Rc::new(pattern.unit()), shown, ..*wolf }
}
