//! From a scan's counts to each template's distance, or to the few that are nearest.

use super::{
    Job, Scanner,
    counter::Row,
    measure::{Counts, Measure, Sieve},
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

    /// A normalised distance that at least `count` templates are within, or infinity. Where a tile
    /// has many blocks, the best of each lane give a tight one for little work.
    pub fn bound_on_nearest(&mut self, count: usize) -> f64 {
        let whole_blocks = self.lanes / LANES;
        if whole_blocks < 2 || count > LANES {
            return f64::INFINITY;
        }
        let mut distances = self.kernel.run(LaneLeaders { scanner: self, blocks: whole_blocks });
        *distances.select_nth_unstable_by(count - 1, f64::total_cmp).1
    }

    /// The differing and valid bits of each block's lanes, at their best shifts.
    ///
    /// Single precision settles nearly every lane. Where the runner-up is too near to be sure, the
    /// lane is settled exactly.
    #[inline(always)]
    fn best_shifts(&mut self, measure: Measure) -> (&[Row], &[Row]) {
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
        let (differing, valid) = self.scanner.best_shifts(self.measure);
        let counts = differing.as_flattened().iter().zip(valid.as_flattened());
        for (distance, (&differing, &valid)) in self.distances.iter_mut().zip(counts) {
            *distance = self.measure.distance(Counts { differing, valid });
        }
    }
}

struct LaneLeaders<'a> {
    scanner: &'a Scanner,
    blocks: usize,
}

impl Job for LaneLeaders<'_> {
    type Output = [f64; LANES];

    /// Any choice of leader gives a true bound, so the simplest test will do.
    #[inline(always)]
    fn run<V: Vector>(self) -> Self::Output {
        let Scanner { differing, valid, layout, .. } = self.scanner;
        // The agreement in the high bits, and the block in the low ones.
        let mut leaders = [i32::MIN; LANES];
        for (block, (differing, valid)) in (0..).zip(differing[..self.blocks].iter().zip(valid)) {
            for lane in 0..LANES {
                leaders[lane] = leaders[lane].max(valid[lane].wrapping_sub(differing[lane] << 1) << 8 | block);
            }
        }
        let (measure, mut distances) = (Measure::normalised(layout.geometry), [0.0; LANES]);
        for (lane, distance) in distances.iter_mut().enumerate() {
            let block = leaders[lane] as usize & 0xff;
            *distance = measure.distance(Counts { differing: differing[block][lane], valid: valid[block][lane] });
        }
        distances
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
        let (differing, valid) = self.scanner.best_shifts(measure);
        for (block, (differing, valid)) in differing.iter().zip(valid).enumerate() {
            let counts = |lane: usize| Counts { differing: differing[lane], valid: valid[lane] };
            let (sieve, mut passed) = (Sieve::new(geometry, self.bound), [0; LANES]);
            for (lane, passed) in passed.iter_mut().enumerate() {
                *passed = u32::from(sieve.passes(counts(lane)));
            }
            for (word, mut left) in V::gather_bits(&passed).0.into_iter().enumerate() {
                while left != 0 {
                    let lane = left.trailing_zeros() as usize * 8 + word;
                    if block * LANES + lane < lanes {
                        self.bound = (self.found)(block * LANES + lane, measure.distance(counts(lane)));
                    }
                    left &= left - 1;
                }
            }
        }
    }
}
