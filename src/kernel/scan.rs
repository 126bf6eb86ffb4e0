//! Runs a plan over a tile.

use super::{
    Job, Kernel,
    counter::{Counter, Row, used_digits},
    plan::{CHUNK, Formula, Plan, Sum, Tally, Whole},
    tile::Layout,
    vector::{LANES, Plane, Vector},
    walk::{Running, Walk},
};

/// The working memory of scans, and the counts from the last one.
pub struct Scanner {
    pub(super) kernel: Kernel,
    pub(super) layout: Layout,
    pub(super) lanes: usize,
    pub(super) counters: Vec<Counter>,
    /// With no masks and no shifts, a search can sift the counters as they are. This is set while
    /// the counts are only there.
    pub(super) unread: Option<Whole>,
    /// A row for each shift or, where there are no shifts, for each block.
    pub(super) differing: Vec<Row>,
    pub(super) valid: Vec<Row>,
    /// The differing and valid bits at each lane's best shift.
    pub(super) best: [Row; 2],
    pub(super) passed: Vec<(usize, f64)>,
}

impl Scanner {
    pub fn new(kernel: Kernel, layout: Layout) -> Self {
        let (counters, differing, valid, passed) = Default::default();
        Self { kernel, layout, lanes: 0, counters, unread: None, differing, valid, best: [[0; LANES]; 2], passed }
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Compares a probe with the first `lanes` templates of a tile, at every shift. `next` is the
    /// tile that will be scanned next, and is only prefetched.
    pub fn count(&mut self, plan: &Plan, tile: &[Plane], lanes: usize, next: &[Plane]) {
        // The plan's offsets are followed unchecked.
        assert!(plan.layout == self.layout && tile.len() == self.layout.planes() && lanes <= self.layout.lanes());
        self.lanes = lanes;
        grow(&mut self.counters, plan.sums.len() * rows(self.layout, lanes));
        self.kernel.run(Count { scanner: self, plan, tile, next });
    }

    /// Turns the counters of a plan's tallies into differing and valid bits.
    #[inline(always)]
    pub(super) fn read<V: Vector>(&mut self, formula: Formula, changes: [Option<&Tally>; 2]) {
        let (rows, digits) = (rows(self.layout, self.lanes), used_digits(self.layout.geometry.bits()));
        grow(&mut self.differing, rows.max(self.layout.geometry.shift_count()));
        grow(&mut self.valid, self.differing.len());
        let halves = matches!(formula, Formula::Whole(_));
        let sums = [&mut self.differing, &mut self.valid].into_iter().take(if halves { 1 } else { 2 });
        for ((sum, counters), changes) in sums.zip(self.counters.chunks(rows)).zip(changes) {
            for (row, counter) in counters.iter().enumerate() {
                let (earlier, rest) = sum.split_at_mut(row);
                let base = earlier.last().zip(changes).map_or((&[0; LANES], 0), |(previous, changes)| {
                    // Each difference was counted one too high.
                    (previous, ((changes.chunks.len() * CHUNK / 2) as i32) << u32::from(halves))
                });
                counter.read::<V>(digits, halves, base, &mut rest[0]);
            }
        }
        let sums = self.differing[..rows].as_flattened_mut().iter_mut().zip(self.valid.as_flattened_mut());
        match formula {
            Formula::Masked => {}
            Formula::Plain { ones, valid } => {
                for (first, second) in sums {
                    (*first, *second) = (ones.wrapping_add(*first).wrapping_sub(*second), valid);
                }
            }
            Formula::Whole(whole) => {
                for (first, second) in sums {
                    (*first, *second) = (whole.differing(*first), whole.bits);
                }
            }
        }
        self.layout.unfold(&mut self.differing);
        self.layout.unfold(&mut self.valid);
    }
}

#[inline(always)]
fn rows(layout: Layout, lanes: usize) -> usize {
    layout.steps().max(lanes.div_ceil(LANES))
}

fn grow<T: bytemuck::Zeroable>(items: &mut Vec<T>, length: usize) {
    if items.len() < length {
        *items = bytemuck::zeroed_vec(length);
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
        let Self { scanner, plan, tile, next } = self;
        let (layout, rows) = (plan.layout, rows(plan.layout, scanner.lanes));
        let mut spare = &mut scanner.counters[..];
        let mut running = [None, None, None, None];
        for (slot, tally) in running.iter_mut().zip(plan.sums.iter().flat_map(Sum::tallies)) {
            let counters = spare.split_off_mut(..tally.steps.min(rows)).unwrap_or_default();
            for (step, counter) in counters.iter_mut().enumerate() {
                let digits = counter.clear::<V>(used_digits(layout.geometry.bits()));
                if matches!(plan.formula, Formula::Whole(_)) && !tally.subtracts {
                    for (digit, position) in digits.iter_mut().zip(layout.zero_count()) {
                        let plane = layout.plane(position, if layout.blocks > 1 { step } else { 0 });
                        *digit = tile[plane];
                        V::prefetch(next.as_ptr().wrapping_add(plane).cast());
                    }
                }
            }
            *slot = Some(Running::new(tally, counters));
        }

        Walk::new(plan, tile, next).run(scanner.kernel, &mut running);

        scanner.unread = None;
        match plan.formula {
            Formula::Whole(whole) if layout.geometry.shift_count() == 1 => scanner.unread = Some(whole),
            formula => scanner.read::<V>(formula, [0, 1].map(|sum| plan.sums.get(sum)?.changes.as_ref())),
        }
    }
}
