//! The wolves that the literature describes, built from other people's templates.

use std::rc::Rc;

use fastrand::Rng;
use serde::Serialize;

use super::{
    pattern::{Patch, Pattern},
    stripes::stripes,
};
use crate::{Geometry, MAX_TEMPLATES, TemplateBuf, evaluate::Subject};

const DIRECTIONS: usize = 4;
const POWER_STEPS: usize = 12;
const MIXES: usize = 24;
/// The shares of its bits that each pattern shows. The least is just over the default policy's floor.
const SHARES: [f64; 6] = [0.051, 0.12, 0.25, 0.5, 0.75, 1.0];

/// A way to make a wolf.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Family {
    /// A handful of valid bits, which some shift is sure to match.
    TinyMask,
    /// One valid rectangle.
    PatchMask,
    /// The commonest value of each bit, showing only the most biased.
    Majority,
    /// Where templates differ most from each other, so that many lie far out along it.
    PrincipalDirection,
    /// The same wave in every row, which shifts bring into step with most eyes.
    RadialStripes,
    /// The AND, the OR or the agreement of two people's codes.
    Mix,
    /// The best of those, improved step by step against the rule under test.
    HillClimbing,
}

impl Family {
    /// All of them.
    pub const ALL: [Self; 7] = [
        Self::TinyMask,
        Self::PatchMask,
        Self::Majority,
        Self::PrincipalDirection,
        Self::RadialStripes,
        Self::Mix,
        Self::HillClimbing,
    ];
}

#[derive(Clone)]
pub struct Wolf {
    pub family: Family,
    pub pattern: Rc<Pattern>,
    /// How many of the pattern's bits it shows.
    pub shown: usize,
}

impl Wolf {
    pub fn template(&self) -> TemplateBuf {
        self.pattern.heaviest(self.shown)
    }
}

/// Every wolf that needs no knowledge of the rule. Any subjects give the same kinds in the same order.
pub fn pack(geometry: Geometry, subjects: &[Subject], rng: &mut Rng) -> Vec<Wolf> {
    let person = |subject: &Subject| {
        let add = |sum: Pattern, template: &TemplateBuf| sum.plus(1.0, &Pattern::of(geometry, template.view()));
        subject.templates.iter().take(MAX_TEMPLATES).fold(Pattern::zero(geometry), add).unit()
    };
    let people = &subjects.iter().map(person).collect::<Vec<_>>();
    let bits = geometry.bits();
    let sum = people.iter().fold(Pattern::zero(geometry), |sum, person| sum.plus(1.0, person));
    // Neighbouring rows share their bias, so blurring takes out more noise than signal.
    let reaches = [0, 1, 2, 4].into_iter().filter(|&reach| reach < geometry.rows());
    let majorities: Vec<Pattern> = reaches.map(|reach| sum.blurred(reach)).collect();
    let mean = Pattern::zero(geometry).plus(1.0 / people.len() as f32, &sum);

    let mut wolves = Vec::new();
    let mut add = |family, pattern: Pattern, counts: &[usize]| {
        let pattern = Rc::new(pattern.unit());
        wolves.extend(counts.iter().map(|&shown| Wolf { family, pattern: pattern.clone(), shown }));
    };
    let counts = SHARES.map(|share| (share * bits as f64).ceil() as usize);
    add(Family::TinyMask, sum.clone(), &[1, 2, 3, 4, 8, 16, 32, 64]);
    for (share, majority) in SHARES[..4].iter().flat_map(|&share| majorities.iter().map(move |one| (share, one))) {
        add(Family::PatchMask, majority.scaled(&patch(geometry, share, rng), 1.0, 0.0), &[bits]);
    }
    majorities.into_iter().for_each(|majority| add(Family::Majority, majority, &counts));
    for direction in principal_directions(people, &mean, rng) {
        add(Family::PrincipalDirection, Pattern::zero(geometry).plus(-1.0, &direction), &counts);
        add(Family::PrincipalDirection, direction, &counts);
    }
    stripes(people).into_iter().for_each(|stripes| add(Family::RadialStripes, stripes, &counts[2..]));
    for bias in [-1.0, 0.0, 1.0].repeat(MIXES / 3) {
        let [a, b] = [(); 2].map(|()| Pattern::of(geometry, subjects[rng.usize(..subjects.len())].templates[0].view()));
        add(Family::Mix, mix(&a, &b, bias), &[bits]);
    }
    wolves
}

/// A patch of about this share of the bits, of any shape and anywhere.
pub fn patch(geometry: Geometry, share: f64, rng: &mut Rng) -> Patch {
    let (rows, columns) = (geometry.rows(), geometry.columns());
    let height = rng.usize((share * rows as f64).ceil() as usize..=rows);
    let width = (share * (rows * columns) as f64 / height as f64).ceil() as usize;
    let (top, left) = (rng.usize(..=rows - height), rng.usize(..columns));
    Patch { rows: top..top + height, columns: left..left + width }
}

/// Where the two disagree, a `bias` of -1 gives their AND, 1 their OR, and 0 a masked bit.
fn mix(a: &Pattern, b: &Pattern, bias: f32) -> Pattern {
    Pattern::from_fn(a.geometry, |row, column, bit| match (a.at(row, column, bit), b.at(row, column, bit)) {
        (a, b) if a * b < 0.0 => bias,
        (a, b) => a + b,
    })
}

/// By power iteration, each kept square to those before it.
fn principal_directions(people: &[Pattern], mean: &Pattern, rng: &mut Rng) -> Vec<Pattern> {
    let mut found: Vec<Pattern> = Vec::new();
    for _ in 0..DIRECTIONS {
        let mut direction = Pattern::from_fn(mean.geometry, |_, _, _| rng.f32() - 0.5);
        for _ in 0..POWER_STEPS {
            // These lengths sum to zero, so the people need no centring of their own.
            let centre = mean.dot(&direction);
            let add = |sum: Pattern, person: &Pattern| sum.plus(person.dot(&direction) - centre, person);
            let stretched = people.iter().fold(Pattern::zero(mean.geometry), add);
            let without = |rest: Pattern, earlier: &Pattern| {
                let overlap = rest.dot(earlier);
                rest.plus(-overlap, earlier)
            };
            direction = found.iter().fold(stretched, without).unit();
        }
        found.push(direction);
    }
    found
}
