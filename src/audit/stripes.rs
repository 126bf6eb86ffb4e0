//! Radial stripes, at the widths and phases that people's own codes favour.

use std::f32::consts::TAU;

use super::pattern::Pattern;
use crate::{Geometry, wipe::Wiped};

const WIDTHS: usize = 12;
const MOST_CYCLES: usize = 128;

/// A wave's cosine and sine parts.
type Phasor = (f32, f32);

struct Wave {
    /// Its angle at each column.
    turns: Vec<Phasor>,
    /// Its power in the bit of the cell where it is strongest.
    power: f32,
    /// Each bit's phase and strength, relative to that one.
    bits: Vec<Phasor>,
}

pub fn stripes(people: &[Pattern]) -> Vec<Pattern> {
    let geometry = people[0].geometry;
    let people: Vec<Wiped<f32>> = people.iter().map(sum_of_rows).collect();
    let cycles = 0..=(geometry.columns() / 2).min(MOST_CYCLES);
    let mut waves: Vec<Wave> = cycles.map(|cycles| Wave::measure(geometry, &people, cycles)).collect();
    waves.sort_by(|a, b| b.power.total_cmp(&a.power));
    // Every third of the strongest, since neighbouring frequencies make much the same wolf.
    waves.iter().step_by(3).take(WIDTHS).map(|wave| wave.draw(geometry)).collect()
}

fn sum_of_rows(person: &Pattern) -> Wiped<f32> {
    let mut sums = Wiped::zeroed(person.geometry.row_bits());
    for row in person.weights.chunks(sums.len()) {
        sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += weight);
    }
    sums
}

impl Wave {
    fn measure(geometry: Geometry, people: &[Wiped<f32>], cycles: usize) -> Self {
        let (columns, cell) = (geometry.columns(), geometry.bits_per_cell());
        let angle = |column: usize| TAU * (cycles * column % columns) as f32 / columns as f32;
        let turns: Vec<Phasor> = (0..columns).map(angle).map(|angle| (angle.cos(), angle.sin())).collect();
        let amount = |person: &[f32], bit: usize| {
            let line = person[bit..].iter().step_by(cell).zip(&turns);
            line.fold((0.0, 0.0), |(x, y), (weight, (cos, sin))| (x + weight * cos, y + weight * sin))
        };
        let amounts: Vec<Vec<Phasor>> =
            (0..cell).map(|bit| people.iter().map(|person| amount(person, bit)).collect()).collect();
        let cross = |bit: usize, with: usize| -> Phasor {
            let pairs = amounts[bit].iter().zip(&amounts[with]);
            pairs.fold((0.0, 0.0), |(x, y), (a, b)| (x + a.0 * b.0 + a.1 * b.1, y + a.1 * b.0 - a.0 * b.1))
        };
        let strongest = (0..cell).max_by(|&a, &b| cross(a, a).0.total_cmp(&cross(b, b).0)).unwrap_or(0);
        Self { turns, power: cross(strongest, strongest).0, bits: (0..cell).map(|bit| cross(bit, strongest)).collect() }
    }

    fn draw(&self, geometry: Geometry) -> Pattern {
        Pattern::from_fn(geometry, |_, column, bit| {
            self.turns[column].0 * self.bits[bit].0 + self.turns[column].1 * self.bits[bit].1
        })
    }
}
