//! From a scan's counts to each template's distance, or to the few that are nearest.

use super::{
    Job, Scanner,
    counter::{Row, used_digits},
    measure::{Counts, Measure, Sieve},
    plan::{Formula, Whole},
    vector::{LANES, Vector},
};

impl Scanner {
    /// Each template's distance, at its best shift.
    pub fn distances(&mut self, measure: Measure, distances: &mut [f64]) {
        self.kernel.run(Distances { scanner: self, measure, distances });
    }

    /// Reports the lane and normalised distance of every template within `bound` or with no
    /// distance, and perhaps of a few more. `found` returns the bound from then on.
    pub fn sift(&mut self, bound: f64, found: impl FnMut(usize, f64) -> f64) {
        self.kernel.run(Sift { scanner: self, bound, found });
    }

    /// A normalised distance that at least `count` templates are within, or infinity where that
    /// cannot be had for little work.
    pub fn bound_on_nearest(&self, count: usize) -> f64 {
        let whole = self.unread.filter(|_| count <= self.lanes / LANES * LANES);
        whole.map_or(f64::INFINITY, |whole| self.kernel.run(Bisect { scanner: self, whole, count }))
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

struct Bisect<'a> {
    scanner: &'a Scanner,
    whole: Whole,
    count: usize,
}

impl Job for Bisect<'_> {
    type Output = f64;

    #[inline(always)]
    fn run<V: Vector>(self) -> f64 {
        let Self { scanner, whole, count } = self;
        let (mut low, mut high) = (0, whole.bits);
        while low < high {
            let (middle, mut found) = (low.midpoint(high), V::splat(0));
            for block in 0..scanner.lanes / LANES {
                found = found.add(scanner.within::<V>(whole, block, middle).count_ones());
            }
            if found.plane().0.iter().sum::<u32>() as usize >= count { high = middle } else { low = middle + 1 }
        }
        Measure::normalised(scanner.layout.geometry).distance(Counts { differing: low, valid: whole.bits })
    }
}

struct Sift<'a, F> {
    scanner: &'a mut Scanner,
    bound: f64,
    found: F,
}

impl<F: FnMut(usize, f64) -> f64> Job for Sift<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(mut self) {
        let (geometry, lanes) = (self.scanner.layout.geometry, self.scanner.lanes);
        let measure = Measure::normalised(geometry);
        if let Some(whole) = self.scanner.unread {
            // With every bit valid, the distance is a straight line in the differing bits.
            let [closest, farthest] =
                [0, whole.bits].map(|differing| measure.distance(Counts { differing, valid: whole.bits }));
            let slope = f64::from(whole.bits) / (farthest - closest);
            for (block, counter) in self.scanner.counters[..lanes.div_ceil(LANES)].iter().enumerate() {
                let most = ((self.bound.min(farthest) - closest) * slope + 1e-3) as i32;
                let passed = self.scanner.within::<V>(whole, block, most);
                passed.plane().for_each_lane(|lane| {
                    if block * LANES + lane < lanes {
                        let differing = whole.differing(counter.total(used_digits(geometry.bits()), lane));
                        let distance = measure.distance(Counts { differing, valid: whole.bits });
                        self.bound = (self.found)(block * LANES + lane, distance);
                    }
                });
            }
            return;
        }
        let (differing, valid) = self.scanner.best_shifts::<V>(measure);
        for (block, (differing, valid)) in differing.iter().zip(valid).enumerate() {
            let counts = |lane: usize| Counts { differing: differing[lane], valid: valid[lane] };
            let (sieve, mut passed) = (Sieve::new(geometry, self.bound), [0; LANES]);
            for (lane, passed) in passed.iter_mut().enumerate() {
                *passed = u32::from(sieve.passes(counts(lane)));
            }
            V::gather_bits(&passed).for_each_lane(|lane| {
                if block * LANES + lane < lanes {
                    self.bound = (self.found)(block * LANES + lane, measure.distance(counts(lane)));
                }
            });
        }
    }
}
