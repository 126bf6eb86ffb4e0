//! Runs a plan over a tile.

use super::{
    Job, Kernel,
    counter::{Counter, Row},
    plan::{CHUNK, Formula, Plan, Sum},
    tile::Layout,
    vector::{LANES, Plane, Vector},
    walk::{Running, Walk},
};

/// The tallies take turns over this much of a tile, so that they find it in the cache.
const SECTION_BYTES: usize = 32 << 10;
/// The working memory of scans, and the counts from the last one.
pub struct Scanner {
    pub(super) kernel: Kernel,
    pub(super) layout: Layout,
    counters: Vec<Counter>,
    /// A row for each shift or, where there are no shifts, for each block.
    pub(super) differing: Vec<Row>,
    pub(super) valid: Vec<Row>,
    /// The differing and valid bits at each lane's best shift.
    pub(super) best: [Row; 2],
    pub(super) lanes: usize,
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

    /// The counts at a lane's `step`-th shift.
    #[cfg(test)]
    pub fn counts(&self, lane: usize, step: usize) -> super::Counts {
        let at = step * LANES + lane;
        super::Counts { differing: self.differing.as_flattened()[at], valid: self.valid.as_flattened()[at] }
    }
}

struct Count<'a> {
    scanner: &'a mut Scanner,
    plan: &'a Plan,
    tile: &'a [Plane],
    next: &'a [Plane],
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
            for counter in counters.iter_mut() {
                counter.clear::<V>(tally.digits());
            }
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
