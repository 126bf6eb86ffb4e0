//! The stuff that wolves are made of.

use std::ops::Range;

use crate::{Geometry, Template, TemplateBuf, wipe::Wiped};

/// A number for each bit: its sign is the bit, and its size is how much the bit is worth showing.
#[derive(Clone)]
pub struct Pattern {
    pub geometry: Geometry,
    pub weights: Wiped<f32>,
}

/// Some rows and columns. The columns may run past the last one, and round.
pub struct Patch {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

impl Pattern {
    /// From the weight at each row, column and bit of the cell.
    pub fn from_fn(geometry: Geometry, mut weight: impl FnMut(usize, usize, usize) -> f32) -> Self {
        let mut weights = Wiped::zeroed(geometry.bits());
        for (row, cells) in weights.chunks_mut(geometry.row_bits()).enumerate() {
            for (column, cell) in cells.chunks_mut(geometry.bits_per_cell()).enumerate() {
                cell.iter_mut().enumerate().for_each(|(bit, slot)| *slot = weight(row, column, bit));
            }
        }
        Self { geometry, weights }
    }

    /// 1 and -1 for a template's bits, and 0 where it is masked.
    pub fn of(geometry: Geometry, template: Template<'_>) -> Self {
        let weight = |index| template.bit(index).map_or(0.0, |bit| f32::from(u8::from(bit)) * 2.0 - 1.0);
        Self { geometry, weights: (0..geometry.bits()).map(weight).collect::<Vec<f32>>().into() }
    }

    pub fn zero(geometry: Geometry) -> Self {
        Self { geometry, weights: Wiped::zeroed(geometry.bits()) }
    }

    pub fn at(&self, row: usize, column: usize, bit: usize) -> f32 {
        self.weights[row * self.geometry.row_bits() + column * self.geometry.bits_per_cell() + bit]
    }

    pub fn dot(&self, other: &Self) -> f32 {
        // Eight sums side by side, which the compiler can keep in one vector.
        let mut sums = [0.0; 8];
        for (own, other) in self.weights.chunks(8).zip(other.weights.chunks(8)) {
            sums.iter_mut().zip(own).zip(other).for_each(|((sum, a), b)| *sum += a * b);
        }
        sums.iter().sum()
    }

    #[must_use]
    pub fn plus(mut self, factor: f32, other: &Self) -> Self {
        self.weights.iter_mut().zip(&*other.weights).for_each(|(own, other)| *own += factor * other);
        self
    }

    /// Scaled to a length of 1, unless it is all zero.
    #[must_use]
    pub fn unit(self) -> Self {
        Self::zero(self.geometry).plus(self.dot(&self).sqrt().max(f32::MIN_POSITIVE).recip(), &self)
    }

    #[must_use]
    pub fn turned(mut self, columns: usize) -> Self {
        let by = columns % self.geometry.columns() * self.geometry.bits_per_cell();
        self.weights.chunks_mut(self.geometry.row_bits()).for_each(|row| row.rotate_right(by));
        self
    }

    /// Each weight summed with those up to `reach` rows above and below it.
    pub fn blurred(&self, reach: usize) -> Self {
        let near = |row: usize| row.saturating_sub(reach)..(row + reach + 1).min(self.geometry.rows());
        Self::from_fn(self.geometry, |row, column, bit| near(row).map(|row| self.at(row, column, bit)).sum())
    }

    /// Multiplied by one factor inside a patch, and by another outside it.
    pub fn scaled(&self, patch: &Patch, inside: f32, outside: f32) -> Self {
        Self::from_fn(self.geometry, |row, column, bit| {
            let in_columns =
                patch.columns.contains(&column) || patch.columns.contains(&(column + self.geometry.columns()));
            self.at(row, column, bit) * if patch.rows.contains(&row) && in_columns { inside } else { outside }
        })
    }

    /// A template that shows the heaviest `count` bits, and masks the rest and all of no weight.
    pub fn heaviest(&self, count: usize) -> TemplateBuf {
        // The index breaks ties, and so makes the count exact.
        let key = |index: usize| u64::from(self.weights[index].abs().to_bits()) << 32 | index as u64;
        let mut keys = Wiped::from((0..self.weights.len()).map(key).collect::<Vec<u64>>());
        let lightest = *keys.select_nth_unstable(self.weights.len() - count.clamp(1, self.weights.len())).1;
        TemplateBuf::from_fn(self.geometry, |index| {
            let weight = self.weights[index];
            ((key(index) >= lightest) & (weight != 0.0)).then_some(weight > 0.0)
        })
    }
}
