//! From a scan's counts to each template's distance, or to the few that are nearest.

use std::ops::Range;

use bytemuck::cast_slice;

use super::{
    Job, Scanner,
    block::MAX_GROUPS,
    counter::{Totals, used_digits},
    measure::{Counts, Measure, Sieve},
    plan::Whole,
    scan::grown,
    vector::{Row, Vector, integers, integers_mut},
};

impl Scanner {
    /// Each template's distance, at its best shift.
    pub fn distances(&mut self, measure: Measure, distances: &mut [f64]) {
        self.layout.kernel.run(Distances { scanner: self, measure, distances });
    }

    /// The lane and normalised distance of every template in some groups that is within `bound` or has
    /// no distance, and perhaps of a few more.
    pub fn sift(&mut self, groups: Range<usize>, bound: f64) -> &[(usize, f64)] {
        let mut passed = std::mem::take(&mut self.passed);
        passed.clear();
        self.layout.kernel.run(Sift { scanner: self, groups, bound, passed: &mut passed });
        self.passed = passed;
        &self.passed
    }

    /// A normalised distance that at least `count` templates are within, or infinity where that
    /// cannot be had for little work.
    pub fn bound_on_nearest(&self, count: usize) -> f64 {
        let whole = self.unread.filter(|_| count <= self.lanes - self.lanes % self.layout.kernel.lanes());
        whole.map_or(f64::INFINITY, |whole| self.layout.kernel.run(Select { scanner: self, whole, count }))
    }

    /// The differing and valid bits of each group's lanes, at their best shifts.
    ///
    /// Single precision settles nearly every lane. Where the runner-up is too near to be sure, the
    /// lane is settled exactly.
    #[inline(always)]
    fn best_shifts<V: Vector>(&mut self, measure: Measure) -> (&[Row<V>], &[Row<V>]) {
        self.read_unread::<V>();
        let shifts = self.layout.geometry.shift_count();
        let (differing, valid) = (cast_slice::<_, Row<V>>(&self.differing), cast_slice::<_, Row<V>>(&self.valid));
        if shifts == 1 {
            let groups = self.lanes.div_ceil(V::LANES);
            return (&differing[..groups], &valid[..groups]);
        }
        // Each rough closeness carries its step in its lowest bits.
        let step_bits = shifts.next_power_of_two() as i32 - 1;
        let mut leaders = [[V::splat(i32::MIN as u32); 32]; 2];
        let [first, second] = leaders.each_mut().map(integers_mut);
        for (step, (differing, valid)) in (0..).zip(differing.iter().zip(valid)) {
            for lane in 0..V::LANES {
                let counts = Counts { differing: integers(differing)[lane], valid: integers(valid)[lane] };
                let key = measure.rough_closeness(counts) & !step_bits | step;
                second[lane] = second[lane].max(first[lane].min(key));
                first[lane] = first[lane].max(key);
            }
        }
        let (best_differing, best_valid) = grown::<Row<V>>(&mut self.best, 2).split_at_mut(1);
        for lane in 0..self.lanes {
            let counts = |step: usize| Counts {
                differing: integers(&differing[step])[lane],
                valid: integers(&valid[step])[lane],
            };
            let best = match first[lane].abs_diff(second[lane]) > 2 * step_bits as u32 + 16 {
                true => counts((first[lane] & step_bits) as usize),
                false => (0..shifts).map(counts).fold(Counts::default(), |best, this| measure.closer(best, this)),
            };
            integers_mut(&mut best_differing[0])[lane] = best.differing;
            integers_mut(&mut best_valid[0])[lane] = best.valid;
        }
        (best_differing, best_valid)
    }
}

/// The lanes with at most this many differing bits.
#[inline(always)]
fn within<V: Vector>(totals: Totals<'_, V>, whole: Whole, differing: i32) -> V {
    let least = (whole.total(differing) + i32::from(!whole.under_ones)).clamp(0, (1 << totals.0.len()) - 1);
    let high = totals.at_least(least);
    if whole.under_ones { high } else { high.not() }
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
        let counts = cast_slice::<_, i32>(differing).iter().zip(cast_slice::<_, i32>(valid));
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
        let (totals, tied) =
            (scanner.unread_totals::<V>(), &mut [V::splat(!0); MAX_GROUPS][..scanner.lanes / V::LANES]);
        let (mut total, mut wanted) = (0, count as u32);
        let unless = |bit: bool| if bit { 0 } else { !0 };
        for place in (0..used_digits(whole.bits as usize)).rev() {
            let mut nearer = V::splat(0);
            for (group, &tied) in tied.iter().enumerate() {
                nearer =
                    nearer.add((tied & (totals(group).0[place] ^ V::splat(unless(whole.under_ones)))).count_ones());
            }
            let nearer: u32 = nearer.words().iter().sum();
            let bit = (nearer >= wanted) == whole.under_ones;
            wanted -= if nearer < wanted { nearer } else { 0 };
            total |= i32::from(bit) << place;
            for (group, tied) in tied.iter_mut().enumerate() {
                *tied = *tied & (totals(group).0[place] ^ V::splat(unless(bit)));
            }
        }
        let counts = Counts { differing: whole.differing(total), valid: whole.bits };
        Measure::normalised(scanner.layout.geometry).distance(counts)
    }
}

struct Sift<'a> {
    scanner: &'a mut Scanner,
    groups: Range<usize>,
    bound: f64,
    passed: &'a mut Vec<(usize, f64)>,
}

impl Job for Sift<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { scanner, groups, bound, passed } = self;
        let (geometry, lanes) = (scanner.layout.geometry, scanner.lanes);
        let measure = Measure::normalised(geometry);
        if let Some(whole) = scanner.unread {
            // With every bit valid, the distance is a straight line in the differing bits.
            let distance = |differing| measure.distance(Counts { differing, valid: whole.bits });
            let (closest, farthest) = (distance(0), distance(whole.bits));
            let most = ((bound.min(farthest) - closest) * f64::from(whole.bits) / (farthest - closest) + 1e-3) as i32;
            let totals = scanner.unread_totals::<V>();
            for group in groups {
                within(totals(group), whole, most).for_each_lane(|lane| passed.push((group * V::LANES + lane, 0.0)));
            }
            passed.retain(|&(lane, _)| lane < lanes);
            for (lane, found) in passed {
                let total = totals(*lane / V::LANES).total(*lane % V::LANES);
                *found = distance(whole.differing(total));
            }
            return;
        }
        let (differing, valid) = scanner.best_shifts::<V>(measure);
        let sieve = Sieve::new(geometry, bound);
        for group in groups {
            let (differing, valid, mut passes) =
                (integers(&differing[group]), integers(&valid[group]), [V::splat(0); 32]);
            for (lane, passes) in integers_mut(&mut passes).iter_mut().enumerate() {
                *passes = i32::from(sieve.passes(Counts { differing: differing[lane], valid: valid[lane] }));
            }
            V::gather_bits(&passes).for_each_lane(|lane| passed.push((group * V::LANES + lane, 0.0)));
        }
        passed.retain(|&(lane, _)| lane < lanes);
        let (differing, valid) = (cast_slice::<_, i32>(differing), cast_slice::<_, i32>(valid));
        for (lane, found) in passed {
            *found = measure.distance(Counts { differing: differing[*lane], valid: valid[*lane] });
        }
    }
}
