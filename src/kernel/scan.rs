//! Runs a plan over a tile.

use bytemuck::{cast_slice, cast_slice_mut};

use super::{
    Job,
    counter::{Counter, used_digits},
    plan::{CHUNK, Formula, Plan, Sum, Tally, Whole},
    tile::Layout,
    vector::{Line, Row, Vector},
    walk::{Running, Walk},
};

/// The working memory of scans, and the counts from the last one.
pub struct Scanner {
    pub(super) layout: Layout,
    pub(super) lanes: usize,
    /// Each [`Counter`], in the kernel's vectors.
    pub(super) counters: Vec<Line>,
    /// With no masks and no shifts, a search can sift the counters as they are. This is set while
    /// the counts are only there.
    pub(super) unread: Option<Whole>,
    /// A [`Row`] for each shift or, where there are no shifts, for each block.
    pub(super) differing: Vec<Line>,
    pub(super) valid: Vec<Line>,
    /// Rows of the differing and valid bits at each lane's best shift.
    pub(super) best: Vec<Line>,
    pub(super) passed: Vec<(usize, f64)>,
}

impl Scanner {
    pub fn new(layout: Layout) -> Self {
        let (counters, differing, valid, best, passed) = Default::default();
        Self { layout, lanes: 0, counters, unread: None, differing, valid, best, passed }
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Compares a probe with the first `lanes` templates of a tile, at every shift. `next` is the
    /// tile that will be scanned next, and is only prefetched.
    pub fn count(&mut self, plan: &Plan, tile: &[Line], lanes: usize, next: &[Line]) {
        // The plan's offsets are followed unchecked.
        assert!(plan.layout == self.layout && tile.len() == self.layout.lines() && lanes <= self.layout.lanes());
        self.lanes = lanes;
        self.layout.kernel.run(Count { scanner: self, plan, tile, next });
    }

    /// Turns the counters of a plan's tallies into differing and valid bits.
    #[inline(always)]
    pub(super) fn read<V: Vector>(&mut self, formula: Formula, changes: [Option<&Tally>; 2]) {
        let (rows, digits) = (rows(self.layout, self.lanes), used_digits(self.layout.geometry.bits()));
        let [differing, valid] = [&mut self.differing, &mut self.valid]
            .map(|lines| grown::<Row<V>>(lines, rows.max(self.layout.geometry.shift_count())));
        let (halves, zeros) = (matches!(formula, Formula::Whole(_)), [V::splat(0); 32]);
        let sums = [&mut *differing, &mut *valid].into_iter().take(if halves { 1 } else { 2 });
        for ((sum, counters), changes) in
            sums.zip(cast_slice::<_, Counter<V>>(&self.counters).chunks(rows)).zip(changes)
        {
            for (row, counter) in counters.iter().enumerate() {
                let (earlier, rest) = sum.split_at_mut(row);
                let base = earlier.last().zip(changes).map_or((&zeros, 0), |(previous, changes)| {
                    // Each difference was counted one too high.
                    (previous, ((changes.chunks.len() * CHUNK / 2) as i32) << u32::from(halves))
                });
                counter.read(digits, halves, base, &mut rest[0]);
            }
        }
        let sums = cast_slice_mut::<_, i32>(&mut differing[..rows]).iter_mut().zip(cast_slice_mut::<_, i32>(valid));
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
        self.layout.unfold(differing);
        self.layout.unfold(valid);
    }
}

#[inline(always)]
fn rows(layout: Layout, lanes: usize) -> usize {
    layout.steps().max(lanes.div_ceil(layout.kernel.lanes()))
}

/// Makes room for `count` items, each whole cache lines long.
#[inline(always)]
pub(super) fn grown<T: bytemuck::Pod>(lines: &mut Vec<Line>, count: usize) -> &mut [T] {
    let length = count * size_of::<T>() / size_of::<Line>();
    if lines.len() < length {
        *lines = bytemuck::zeroed_vec(length);
    }
    cast_slice_mut(&mut lines[..length])
}

struct Count<'a> {
    scanner: &'a mut Scanner,
    plan: &'a Plan,
    tile: &'a [Line],
    next: &'a [Line],
}

impl Job for Count<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { scanner, plan, tile, next } = self;
        let (layout, rows) = (plan.layout, rows(plan.layout, scanner.lanes));
        let mut spare = grown::<Counter<V>>(&mut scanner.counters, plan.sums.len() * rows);
        let mut running = [None, None, None, None];
        for (slot, tally) in running.iter_mut().zip(plan.sums.iter().flat_map(Sum::tallies)) {
            let counters = spare.split_off_mut(..tally.steps.min(rows)).unwrap_or_default();
            for (step, counter) in counters.iter_mut().enumerate() {
                let digits = counter.clear(used_digits(layout.geometry.bits()));
                if matches!(plan.formula, Formula::Whole(_)) && !tally.subtracts {
                    for (digit, position) in digits.iter_mut().zip(layout.zero_count()) {
                        let plane = layout.plane(position, if layout.blocks > 1 { step } else { 0 });
                        *digit = cast_slice::<_, V>(tile)[plane];
                        V::prefetch(next.as_ptr().cast::<V>().wrapping_add(plane).cast());
                    }
                }
            }
            *slot = Some(Running::new(tally, cast_slice_mut(counters)));
        }

        Walk::new(plan, tile, next).run(layout.kernel, &mut running);

        scanner.unread = None;
        match plan.formula {
            Formula::Whole(whole) if layout.geometry.shift_count() == 1 => scanner.unread = Some(whole),
            formula => scanner.read::<V>(formula, [0, 1].map(|sum| plan.sums.get(sum)?.changes.as_ref())),
        }
    }
}
