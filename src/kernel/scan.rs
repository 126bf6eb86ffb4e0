//! Runs a plan over a tile.

use bytemuck::Zeroable;

use super::{
    Job, Kernel,
    adder::{Terms, Two, add_16, add_64},
    measure::{Counts, Measure, Sieve},
    plan::{CHUNK, Formula, Plan, Sum, Tally},
    tile::Layout,
    vector::{LANES, Plane, Vector, transpose},
};

/// The digits that a chunk is added to. What carries out of them is kept for later.
const LOW_DIGITS: usize = 6;
/// The carries that are saved up and then added in one go.
const SAVED: usize = 16;
/// Enough to count every bit of the largest template, with padding.
const DIGITS: usize = 22;
/// The tallies take turns over this much of a tile, so that they find it in the cache.
const SECTION_BYTES: usize = 32 << 10;
/// How far the prefetch runs ahead.
const LEAD_BYTES: usize = 128 << 10;
const LINE_BYTES: usize = 64;

/// An integer for each lane.
type Row = [i32; LANES];

/// One step's total in each lane, with a plane for each binary digit.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
struct Counter {
    digits: [Plane; DIGITS],
    carries: [Plane; SAVED],
}

/// The working memory of scans, and the counts from the last one.
pub struct Scanner {
    kernel: Kernel,
    layout: Layout,
    counters: Vec<Counter>,
    /// A row for each shift or, where there are no shifts, for each block.
    differing: Vec<Row>,
    valid: Vec<Row>,
    /// The differing and valid bits at each lane's best shift.
    best: [Row; 2],
    lanes: usize,
}

impl Scanner {
    pub fn new(kernel: Kernel, layout: Layout) -> Self {
        let rows = layout.geometry.shift_count().max(layout.blocks);
        let (differing, valid) = (bytemuck::zeroed_vec(rows), bytemuck::zeroed_vec(rows));
        let counters = bytemuck::zeroed_vec(2 * rows);
        Self { kernel, layout, counters, differing, valid, best: [[0; LANES]; 2], lanes: 0 }
    }

    /// Compares a probe with the first `lanes` templates of a tile, at every shift. `next` is the
    /// tile that will be scanned next, and is only prefetched.
    pub fn count(&mut self, plan: &Plan, tile: &[Plane], lanes: usize, next: &[Plane]) {
        // The plan's offsets are followed unchecked.
        assert!(plan.layout == self.layout && tile.len() == self.layout.planes() && lanes <= self.layout.lanes());
        self.lanes = lanes;
        self.kernel.run(Count { scanner: self, plan, tile, next });
    }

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

    /// The counts at a lane's `step`-th shift.
    #[cfg(test)]
    pub fn counts(&self, lane: usize, step: usize) -> Counts {
        let at = step * LANES + lane;
        Counts { differing: self.differing.as_flattened()[at], valid: self.valid.as_flattened()[at] }
    }

    /// The differing and valid bits of each block's lanes, at their best shifts.
    #[inline(always)]
    fn best_shifts(&mut self, measure: Measure) -> (&[Row], &[Row]) {
        if self.layout.geometry.shift_count() == 1 {
            let blocks = self.lanes.div_ceil(LANES);
            return (&self.differing[..blocks], &self.valid[..blocks]);
        }
        let (mut best_differing, mut best_valid) = (self.differing[0], self.valid[0]);
        for (differing, valid) in self.differing.iter().zip(&self.valid).skip(1) {
            for lane in 0..LANES {
                let best = Counts { differing: best_differing[lane], valid: best_valid[lane] };
                let this = Counts { differing: differing[lane], valid: valid[lane] };
                let closer = -i32::from(measure.is_closer(this, best));
                best_differing[lane] ^= closer & (best.differing ^ this.differing);
                best_valid[lane] ^= closer & (best.valid ^ this.valid);
            }
        }
        self.best = [best_differing, best_valid];
        self.best.split_at(1)
    }
}

struct Count<'a> {
    scanner: &'a mut Scanner,
    plan: &'a Plan,
    tile: &'a [Plane],
    next: &'a [Plane],
}

/// A tally under way.
struct Running<'a> {
    tally: &'a Tally,
    counters: &'a mut [Counter],
    done: usize,
}

impl Job for Count<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { scanner: Scanner { layout, counters, differing, valid, lanes, .. }, plan, tile, next } = self;
        let rows = if layout.blocks > 1 { lanes.div_ceil(LANES) } else { differing.len() };
        let mut spare = &mut counters[..];
        let mut running = [None, None, None, None];
        for (slot, tally) in running.iter_mut().zip(plan.sums.iter().flat_map(Sum::tallies)) {
            let counters = spare.split_off_mut(..tally.steps.min(rows)).unwrap_or_default();
            counters.iter_mut().for_each(|counter| counter.digits = Zeroable::zeroed());
            *slot = Some(Running { tally, counters, done: 0 });
        }

        let mut walk = Walk::new(plan, tile, next);
        let section = if layout.blocks > 1 { size_of_val(tile) } else { SECTION_BYTES };
        for end in (section..size_of_val(tile) + section).step_by(section) {
            for running in running.iter_mut().flatten() {
                match (running.tally.either, running.tally.subtracts) {
                    (false, false) => walk.advance::<V, false, false>(running, end),
                    (false, true) => walk.advance::<V, false, true>(running, end),
                    (true, false) => walk.advance::<V, true, false>(running, end),
                    (true, true) => walk.advance::<V, true, true>(running, end),
                }
            }
        }

        let mut running = running.iter().flatten();
        for (sum, rows) in plan.sums.iter().zip([&mut differing[..rows], &mut valid[..rows]]) {
            let mut row = 0;
            for Running { tally, counters, .. } in running.by_ref().take(sum.tallies().count()) {
                for counter in counters.iter() {
                    let (earlier, rest) = rows.split_at_mut(row);
                    counter.read::<V>(tally.digits(), &mut rest[0]);
                    if let Some(previous) = earlier.last().filter(|_| tally.subtracts) {
                        // Each difference was counted one too high.
                        let excess = (tally.chunks.len() * CHUNK / 2) as i32;
                        for lane in 0..LANES {
                            rest[0][lane] = rest[0][lane].wrapping_add(previous[lane]).wrapping_sub(excess);
                        }
                    }
                    row += 1;
                }
            }
        }
        apply(plan, tile, &mut differing[..rows], &mut valid[..rows]);
    }
}

/// Turns a plain tile's sums into differing and valid bits.
#[inline(always)]
fn apply(plan: &Plan, tile: &[Plane], first: &mut [Row], second: &mut [Row]) {
    for (row, (first, second)) in first.iter_mut().zip(second).enumerate() {
        match plan.formula {
            Formula::Masked => {}
            Formula::Plain { ones, valid } => {
                for lane in 0..LANES {
                    first[lane] = ones.wrapping_add(first[lane]).wrapping_sub(second[lane]);
                }
                second.fill(valid);
            }
            Formula::Whole { ones, under_ones } => {
                let weights = &tile[plan.layout.weights(row % plan.layout.blocks)..];
                for (sum, &weight) in first.iter_mut().zip(bytemuck::cast_slice::<_, i32>(weights)) {
                    let surplus = weight.wrapping_sub(*sum << 1);
                    *sum = if under_ones { ones.wrapping_add(surplus) } else { ones.wrapping_sub(surplus) };
                }
                second.fill(plan.layout.geometry.bits() as i32);
            }
        }
    }
}

impl Sum {
    fn tallies(&self) -> impl Iterator<Item = &Tally> {
        std::iter::once(&self.full).chain(&self.changes)
    }
}

impl Tally {
    /// The digits that its totals can fill.
    fn digits(&self) -> usize {
        (usize::BITS - (self.chunks.len() * CHUNK).leading_zeros()) as usize
    }
}

/// The way through one tile, with a prefetch running ahead.
struct Walk {
    tile: *const u8,
    next: *const u8,
    bytes: usize,
    step_bytes: usize,
    interleaved: bool,
    /// How far the prefetch has come, and how far it goes with each step.
    fetched: usize,
    fetch_bytes: usize,
}

impl Walk {
    fn new(plan: &Plan, tile: &[Plane], next: &[Plane]) -> Self {
        let (layout, bytes) = (plan.layout, size_of_val(tile));
        let interleaved = layout.blocks > 1;
        let step = if interleaved { layout.plane(0, 1) } else { layout.plane(layout.geometry.bits_per_cell(), 0) };
        let steps: usize = plan.sums.iter().flat_map(Sum::tallies).map(|tally| tally.chunks.len() * tally.steps).sum();
        Self {
            tile: tile.as_ptr().cast(),
            next: next.as_ptr().cast(),
            bytes,
            step_bytes: step * size_of::<Plane>(),
            interleaved,
            fetched: LEAD_BYTES.min(bytes),
            fetch_bytes: (bytes / steps.max(1)).min(CHUNK * LINE_BYTES),
        }
    }

    /// Adds the tally's chunks that start before the byte `end`.
    #[inline(always)]
    fn advance<V: Vector, const EITHER: bool, const SUBTRACTS: bool>(&mut self, running: &mut Running<'_>, end: usize) {
        let Running { tally, counters, done } = running;
        while let Some(&(mut offsets)) = tally.chunks.get(*done).filter(|offsets| (offsets[0] as usize) < end) {
            let moves = tally.moves.get(*done).map_or(&[][..], |moves| moves);
            let mut moves = moves.chunks_exact((moves.len() / (tally.steps - 1).max(1)).max(1));
            let (coming_tile, coming) = match tally.chunks.get(*done + 1) {
                Some(coming) => (self.tile, coming),
                None => (self.next, &tally.chunks[0]),
            };
            let (saved, steps) = (*done % SAVED, counters.len());
            let mut coming = coming.chunks(CHUNK.div_ceil(steps));
            for (step, counter) in counters.iter_mut().enumerate() {
                if self.interleaved {
                    self.prefetch_runs::<V>(coming_tile, coming.next().unwrap_or_default(), steps);
                } else {
                    self.prefetch_ahead::<V>();
                }
                let base = self.tile.wrapping_add(step * self.step_bytes);
                counter.add_chunk::<V>(&Chunk::<EITHER, SUBTRACTS> { base, offsets: &offsets }, saved);
                for planned in moves.next().unwrap_or_default() {
                    let offset = &mut offsets[planned.entry as usize % CHUNK];
                    *offset = offset.wrapping_add(planned.by);
                }
            }
            *done += 1;
            if saved + 1 == SAVED || *done == tally.chunks.len() {
                for counter in counters.iter_mut() {
                    counter.add_carries::<V>(saved + 1, tally.digits());
                }
            }
        }
    }

    /// Shifts use nearly all of a tile, so it is fetched in order, at an even pace.
    #[inline(always)]
    fn prefetch_ahead<V: Vector>(&mut self) {
        let start = match self.fetched.checked_sub(self.bytes) {
            Some(into_next) => self.next.wrapping_add(into_next),
            None => self.tile.wrapping_add(self.fetched),
        };
        for line in 0..self.fetch_bytes.div_ceil(LINE_BYTES) {
            V::prefetch(start.wrapping_add(line * LINE_BYTES));
        }
        self.fetched += self.fetch_bytes;
    }

    /// With no shifts, only the runs that the next chunk names are fetched.
    #[inline(always)]
    fn prefetch_runs<V: Vector>(&self, tile: *const u8, offsets: &[i32], steps: usize) {
        for &offset in offsets {
            for line in 0..(steps * self.step_bytes).div_ceil(LINE_BYTES) {
                V::prefetch(tile.wrapping_add(offset as usize + line * LINE_BYTES));
            }
        }
    }
}

/// One chunk's planes at one step.
struct Chunk<'a, const EITHER: bool, const SUBTRACTS: bool> {
    base: *const u8,
    offsets: &'a [i32; CHUNK],
}

impl<const EITHER: bool, const SUBTRACTS: bool> Chunk<'_, EITHER, SUBTRACTS> {
    #[inline(always)]
    fn plane<V: Vector>(&self, entry: usize) -> V {
        let plane = self.base.wrapping_offset(self.offsets[entry] as isize).cast::<Plane>();
        // SAFETY: the plan's moves keep each offset, plus its step, on a position of the layout, and
        // `count` checked the tile against that layout. `EITHER` is set only on a masked position's
        // first plane.
        unsafe { if EITHER { V::load(&*plane) | V::load(&*plane.add(1)) } else { V::load(&*plane) } }
    }
}

impl<V: Vector, const EITHER: bool, const SUBTRACTS: bool> Terms<V> for Chunk<'_, EITHER, SUBTRACTS> {
    #[inline(always)]
    fn two(&self, index: usize) -> Two<V> {
        let (first, second) = (self.plane(index), self.plane(index + CHUNK / 2));
        if SUBTRACTS { Two::difference(first, second) } else { Two::sum(first, second) }
    }
}

impl<V: Vector> Terms<V> for [Plane; SAVED] {
    #[inline(always)]
    fn two(&self, index: usize) -> Two<V> {
        Two::sum(V::load(&self[2 * index]), V::load(&self[2 * index + 1]))
    }
}

impl Counter {
    #[inline(always)]
    fn load<V: Vector, const N: usize>(&self, first: usize) -> [V; N] {
        let mut digits = [V::splat(0); N];
        for (digit, plane) in digits.iter_mut().zip(&self.digits[first..]) {
            *digit = V::load(plane);
        }
        digits
    }

    #[inline(always)]
    fn store<V: Vector, const N: usize>(&mut self, first: usize, digits: [V; N]) {
        for (plane, digit) in self.digits[first..].iter_mut().zip(digits) {
            *plane = digit.plane();
        }
    }

    #[inline(always)]
    fn add_chunk<V: Vector>(&mut self, chunk: &impl Terms<V>, saved: usize) {
        let mut digits = self.load::<V, LOW_DIGITS>(0);
        self.carries[saved] = add_64(chunk, 0, &mut digits).add_to(&mut digits[LOW_DIGITS - 1]).plane();
        self.store(0, digits);
    }

    #[inline(always)]
    fn add_carries<V: Vector>(&mut self, saved: usize, used_digits: usize) {
        self.carries[saved..].fill(Plane::default());
        let mut digits = self.load::<V, 4>(LOW_DIGITS);
        let mut carry = add_16(&self.carries, 0, &mut digits).add_to(&mut digits[3]);
        self.store(LOW_DIGITS, digits);
        for plane in self.digits.iter_mut().take(used_digits).skip(LOW_DIGITS + 4) {
            let digit = V::load(plane);
            *plane = (digit ^ carry).plane();
            carry = carry & digit;
        }
    }

    /// Writes each lane's total as an integer.
    #[inline(always)]
    fn read<V: Vector>(&self, used_digits: usize, totals: &mut Row) {
        let totals: &mut [[u32; 8]; 32] = bytemuck::cast_mut(totals);
        let (mut low, low_half) = (self.load::<V, 16>(0), V::splat(0xffff));
        transpose(&mut low);
        for (index, low) in low.into_iter().enumerate() {
            totals[index] = (low & low_half).plane().0;
            totals[index + 16] = low.shift_right(16).plane().0;
        }
        if used_digits > 16 {
            let mut high = self.load::<V, 16>(16);
            transpose(&mut high);
            for (index, high) in high.into_iter().enumerate() {
                totals[index] = (V::load(&Plane(totals[index])) | high.shift_left(16)).plane().0;
                totals[index + 16] = (V::load(&Plane(totals[index + 16])) | high.and_not(low_half)).plane().0;
            }
        }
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
        for ((distance, &differing), &valid) in
            self.distances.iter_mut().zip(differing.as_flattened()).zip(valid.as_flattened())
        {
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
        let mut leaders = [differing[0], valid[0]];
        for (differing, valid) in differing[1..self.blocks].iter().zip(&valid[1..]) {
            for lane in 0..LANES {
                let [lead_differing, lead_valid] = [leaders[0][lane], leaders[1][lane]];
                let leads =
                    valid[lane].wrapping_sub(differing[lane] << 1) > lead_valid.wrapping_sub(lead_differing << 1);
                leaders[0][lane] = if leads { differing[lane] } else { lead_differing };
                leaders[1][lane] = if leads { valid[lane] } else { lead_valid };
            }
        }
        let (measure, mut distances) = (Measure::normalised(layout.geometry), [0.0; LANES]);
        for (lane, distance) in distances.iter_mut().enumerate() {
            *distance = measure.distance(Counts { differing: leaders[0][lane], valid: leaders[1][lane] });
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
            let (sieve, mut passed) = (Sieve::new(geometry, self.bound), [0u32; 8]);
            for bit in 0..32 {
                for (word, passed) in passed.iter_mut().enumerate() {
                    *passed |= u32::from(sieve.passes(counts(bit * 8 + word))) << bit;
                }
            }
            for (word, mut left) in passed.into_iter().enumerate() {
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
