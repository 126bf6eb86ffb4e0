//! From a scan's counts to each template's distance, or to the few that are nearest.

use std::ops::Range;

use super::{
    Job, Scanner,
    counter::{Row, used_digits},
    measure::{Counts, Measure, Sieve},
    plan::{Formula, Whole},
    tile::MAX_BLOCKS,
    vector::{LANES, Vector},
};

impl Scanner {
    /// Each template's distance, at its best shift.
    pub fn distances(&mut self, measure: Measure, distances: &mut [f64]) {
        self.kernel.run(Distances { scanner: self, measure, distances });
    }

    /// The lane and normalised distance of every template in some blocks that is within `bound` or has
    /// no distance, and perhaps of a few more.
    pub fn sift(&mut self, blocks: Range<usize>, bound: f64) -> &[(usize, f64)] {
        let mut passed = std::mem::take(&mut self.passed);
        passed.clear();
        self.kernel.run(Sift { scanner: self, blocks, bound, passed: &mut passed });
        self.passed = passed;
        &self.passed
    }

    /// A normalised distance that at least `count` templates are within, or infinity where that
    /// cannot be had for little work.
    pub fn bound_on_nearest(&self, count: usize) -> f64 {
        let whole = self.unread.filter(|_| count <= self.lanes / LANES * LANES);
        whole.map_or(f64::INFINITY, |whole| self.kernel.run(Select { scanner: self, whole, count }))
    }

    /// The lanes of an unread block with at most this many differing bits.
    #[inline(always)]
    fn within<V: Vector>(&self, whole: Whole, block: usize, differing: i32) -> V {
        let digits = used_digits(whole.bits as usize);
        let least = (whole.total(differing) + i32::from(!whole.under_ones)).clamp(0, (1 << digits) - 1);
        let high = self.counters[block].at_least::<V>(digits, least);
        if whole.under_ones { high } else { high.not() }
    }

    /// The differing and valid bits of each block's lanes, at their best shifts.
    ///
    /// Single precision settles nearly every lane. Where the runner-up is too near to be sure, the
    /// lane is settled exactly.
    #[inline(always)]
    fn best_shifts<V: Vector>(&mut self, measure: Measure) -> (&[Row], &[Row]) {
        if let Some(whole) = self.unread.take() {
            self.read::<V>(Formula::Whole(whole), [None; 2]);
        }
        let shifts = self.layout.geometry.shift_count();
        if shifts == 1 {
            let blocks = self.lanes.div_ceil(LANES);
            return (&self.differing[..blocks], &self.valid[..blocks]);
        }
        // Each rough closeness carries its step in its lowest bits.
        let step_bits = shifts.next_power_of_two() as i32 - 1;
        let (mut first, mut second) = ([i32::MIN; LANES], [i32::MIN; LANES]);
        for (step, (differing, valid)) in (0..).zip(self.differing.iter().zip(&self.valid)) {
            for lane in 0..LANES {
                let counts = Counts { differing: differing[lane], valid: valid[lane] };
                let key = measure.rough_closeness(counts) & !step_bits | step;
                second[lane] = second[lane].max(first[lane].min(key));
                first[lane] = first[lane].max(key);
            }
        }
        for lane in 0..self.lanes {
            let counts = |step: usize| Counts { differing: self.differing[step][lane], valid: self.valid[step][lane] };
            let best = match first[lane].abs_diff(second[lane]) > 2 * step_bits as u32 + 16 {
                true => counts((first[lane] & step_bits) as usize),
                false => (0..shifts).map(counts).fold(Counts::default(), |best, this| measure.closer(best, this)),
            };
            (self.best[0][lane], self.best[1][lane]) = (best.differing, best.valid);
        }
        self.best.split_at(1)
    }
}

struct Distances<'a> {
    scanner: &'a mut Scanner,
    measure: Measure,
    distances: &'a mut [f64],
}

impl Job for Distances<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let (differing, valid) = self.scanner.best_shifts::<V>(self.measure);
        let counts = differing.as_flattened().iter().zip(valid.as_flattened());
        for (distance, (&differing, &valid)) in self.distances.iter_mut().zip(counts) {
            *distance = self.measure.distance(Counts { differing, valid });
        }
    }
}

struct Select<'a> {
    scanner: &'a Scanner,
    whole: Whole,
    count: usize,
}

impl Job for Select<'_> {
    type Output = f64;

    #[inline(always)]
    fn run<V: Vector>(self) -> f64 {
        let Self { scanner, whole, count } = self;
        // The total of the `count`-th nearest is settled a digit at a time, from the top.
        let (counters, mut tied) = (&scanner.counters[..scanner.lanes / LANES], [V::splat(!0); MAX_BLOCKS]);
        let (mut total, mut wanted) = (0, count as u32);
        let unless = |bit: bool| if bit { 0 } else { !0 };
        for place in (0..used_digits(whole.bits as usize)).rev() {
            let mut nearer = V::splat(0);
            for (counter, &tied) in counters.iter().zip(&tied) {
                nearer =
                    nearer.add((tied & (counter.digit::<V>(place) ^ V::splat(unless(whole.under_ones)))).count_ones());
            }
            let nearer: u32 = nearer.plane().0.iter().sum();
            let bit = (nearer >= wanted) == whole.under_ones;
            wanted -= if nearer < wanted { nearer } else { 0 };
            total |= i32::from(bit) << place;
            for (counter, tied) in counters.iter().zip(&mut tied) {
                *tied = *tied & (counter.digit::<V>(place) ^ V::splat(unless(bit)));
            }
        }
        let counts = Counts { differing: whole.differing(total), valid: whole.bits };
        Measure::normalised(scanner.layout.geometry).distance(counts)
    }
}

struct Sift<'a> {
    scanner: &'a mut Scanner,
    blocks: Range<usize>,
    bound: f64,
    passed: &'a mut Vec<(usize, f64)>,
}

impl Job for Sift<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { scanner, blocks, bound, passed } = self;
        let (geometry, lanes) = (scanner.layout.geometry, scanner.lanes);
        let measure = Measure::normalised(geometry);
        if let Some(whole) = scanner.unread {
            // With every bit valid, the distance is a straight line in the differing bits.
            let distance = |differing| measure.distance(Counts { differing, valid: whole.bits });
            let (closest, farthest) = (distance(0), distance(whole.bits));
            let most = ((bound.min(farthest) - closest) * f64::from(whole.bits) / (farthest - closest) + 1e-3) as i32;
            for block in blocks {
                scanner
                    .within::<V>(whole, block, most)
                    .plane()
                    .for_each_lane(|lane| passed.push((block * LANES + lane, 0.0)));
            }
            passed.retain(|&(lane, _)| lane < lanes);
            for (lane, found) in passed {
                let total = scanner.counters[*lane / LANES].total(used_digits(geometry.bits()), *lane % LANES);
                *found = distance(whole.differing(total));
            }
            return;
        }
        let (differing, valid) = scanner.best_shifts::<V>(measure);
        let sieve = Sieve::new(geometry, bound);
        for block in blocks {
            let (differing, valid, mut passes) = (&differing[block], &valid[block], [0; LANES]);
            for (lane, passes) in passes.iter_mut().enumerate() {
                *passes = u32::from(sieve.passes(Counts { differing: differing[lane], valid: valid[lane] }));
            }
            V::gather_bits(&passes).for_each_lane(|lane| passed.push((block * LANES + lane, 0.0)));
        }
        passed.retain(|&(lane, _)| lane < lanes);
        let (differing, valid) = (differing.as_flattened(), valid.as_flattened());
        for (lane, found) in passed {
            *found = measure.distance(Counts { differing: differing[*lane], valid: valid[*lane] });
        }
    }
}
