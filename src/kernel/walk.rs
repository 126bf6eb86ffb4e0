//! The inner loop: adds a tile's planes, a chunk at a time, with a prefetch running ahead.

use super::{
    Job, Kernel,
    adder::{Terms, Two},
    counter::{Counter, SAVED, used_digits},
    plan::{CHUNK, Plan, Sum, Tally},
    vector::{Line, Vector},
};

/// How far the prefetch runs ahead.
const LEAD_BYTES: usize = 48 << 10;
const LINE_BYTES: usize = size_of::<Line>();
/// What each step prefetches, at the least.
const FETCH_BYTES: usize = 8 * LINE_BYTES;
/// From this length, a position's run of blocks is read as a stream.
const LONG_RUN_BYTES: usize = 2 << 10;

/// A tally under way.
pub struct Running<'a> {
    tally: &'a Tally,
    counters: &'a mut [Line],
    done: usize,
    /// Where the next chunk starts, or `FINISHED`.
    reached: i32,
}

const FINISHED: i32 = i32::MAX;

impl<'a> Running<'a> {
    pub fn new(tally: &'a Tally, counters: &'a mut [Line]) -> Self {
        let mut running = Self { tally, counters, done: 0, reached: 0 };
        running.reach(0);
        running
    }

    #[inline(always)]
    fn reach(&mut self, chunk: usize) {
        (self.done, self.reached) = (chunk, self.tally.chunks.get(chunk).map_or(FINISHED, |offsets| offsets[0]));
    }
}

/// The way through one tile.
#[derive(Clone, Copy)]
pub struct Walk {
    tile: *const u8,
    next: *const u8,
    bytes: usize,
    step_bytes: usize,
    /// Whether the steps are blocks, which need no moves, and make long runs.
    streams: bool,
    digits: usize,
    /// How far the prefetch has come, and how far it goes with each step.
    fetched: usize,
    pace: usize,
}

impl Walk {
    pub fn new(plan: &Plan, tile: &[Line], next: &[Line]) -> Self {
        let (layout, bytes) = (plan.layout, size_of_val(tile));
        let interleaved = layout.blocks > 1;
        let step = if interleaved { layout.plane(0, 1) } else { layout.plane(layout.geometry.bits_per_cell(), 0) };
        let steps: usize = plan.sums.iter().flat_map(Sum::tallies).map(|tally| tally.chunks.len() * tally.steps).sum();
        Self {
            tile: tile.as_ptr().cast(),
            next: next.as_ptr().cast(),
            bytes,
            step_bytes: step * layout.plane_bytes(),
            streams: interleaved && layout.position_bytes() >= LONG_RUN_BYTES,
            digits: used_digits(layout.geometry.bits()),
            fetched: LEAD_BYTES.min(bytes),
            // Shifts use nearly all of a tile, so it is fetched in order. Without them, much is skipped.
            pace: if interleaved { 0 } else { (bytes / steps.max(1)).min(CHUNK * LINE_BYTES) },
        }
    }

    /// Finishes the tallies. The one that is furthest behind goes next, so that they share what is in the cache.
    pub fn run(&mut self, kernel: Kernel, tallies: &mut [Option<Running<'_>>]) {
        while let Some(running) = tallies.iter_mut().flatten().min_by_key(|running| running.reached)
            && running.reached != FINISHED
        {
            match (running.tally.either, running.tally.subtracts) {
                (false, false) => kernel.run(Advance::<false, false> { walk: self, running }),
                (false, true) => kernel.run(Advance::<false, true> { walk: self, running }),
                (true, false) => kernel.run(Advance::<true, false> { walk: self, running }),
                (true, true) => kernel.run(Advance::<true, true> { walk: self, running }),
            }
        }
    }
}

#[inline(always)]
fn counters<V: Vector>(lines: &mut [Line]) -> &mut [Counter<V>] {
    bytemuck::cast_slice_mut(lines)
}

/// Adds a tally's next chunk, at every step.
struct Advance<'a, 'b, const EITHER: bool, const SUBTRACTS: bool> {
    walk: &'a mut Walk,
    running: &'a mut Running<'b>,
}

impl<const EITHER: bool, const SUBTRACTS: bool> Job for Advance<'_, '_, EITHER, SUBTRACTS> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(mut self) {
        let Running { tally, done, .. } = *self.running;
        if !SUBTRACTS && self.walk.streams {
            self.stream::<V>();
        } else {
            self.step::<V>();
        }
        if (done + 1) % SAVED == 0 || done + 1 == tally.chunks.len() {
            for counter in counters::<V>(self.running.counters) {
                counter.add_carries(done % SAVED + 1, self.walk.digits);
            }
        }
        self.running.reach(done + 1);
    }
}

impl<const EITHER: bool, const SUBTRACTS: bool> Advance<'_, '_, EITHER, SUBTRACTS> {
    #[inline(always)]
    fn step<V: Vector>(&mut self) {
        let (Running { tally, done, .. }, Walk { step_bytes, pace, .. }) = (&*self.running, *self.walk);
        let (mut offsets, saved, mut base) = (tally.chunks[*done], *done % SAVED, self.walk.tile);
        let mut moves = tally.moves.get(*done).map_or(&[][..], |moves| moves);
        let slots = if moves.is_empty() { 0 } else { moves.len() / (tally.steps - 1) };
        let mut ahead = match self.walk.fetched.checked_sub(self.walk.bytes) {
            Some(into_next) => self.walk.next.wrapping_add(into_next),
            None => self.walk.tile.wrapping_add(self.walk.fetched),
        };
        let counters = counters::<V>(self.running.counters);
        self.walk.fetched += pace * counters.len();

        for counter in counters {
            for start in (0..pace).step_by(FETCH_BYTES) {
                for line in (0..FETCH_BYTES).step_by(LINE_BYTES) {
                    V::prefetch(ahead.wrapping_add(start + line));
                }
            }
            counter.add_chunk(&Chunk::<EITHER, SUBTRACTS> { base, offsets: &offsets }, saved);
            for planned in moves.split_off(..slots).unwrap_or_default() {
                let offset = &mut offsets[planned.entry as usize % CHUNK];
                *offset = offset.wrapping_add(planned.by);
            }
            (base, ahead) = (base.wrapping_add(step_bytes), ahead.wrapping_add(pace));
        }
    }

    /// The processor's own prefetcher can follow 16 runs of memory at once, and not 64.
    #[inline(always)]
    fn stream<V: Vector>(&mut self) {
        let Running { tally, done, .. } = *self.running;
        for quarter in 0..4 {
            for (step, counter) in counters::<V>(self.running.counters).iter_mut().enumerate() {
                let base = self.walk.tile.wrapping_add(step * self.walk.step_bytes);
                let chunk = Chunk::<EITHER, SUBTRACTS> { base, offsets: &tally.chunks[done] };
                counter.add_quarter(&chunk, quarter, done % SAVED);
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
        let plane = self.base.wrapping_offset(self.offsets[entry] as isize).cast::<V>();
        // SAFETY: the plan's moves keep each offset, plus its step, on a position of the layout, and
        // `count` checked the tile against that layout. `EITHER` is set only on a masked position's
        // first plane.
        unsafe { if EITHER { *plane | *plane.add(1) } else { *plane } }
    }
}

impl<V: Vector, const EITHER: bool, const SUBTRACTS: bool> Terms<V> for Chunk<'_, EITHER, SUBTRACTS> {
    #[inline(always)]
    fn two(&self, index: usize) -> V::Two {
        let (first, second) = (self.plane(index), self.plane(index + CHUNK / 2));
        if SUBTRACTS { V::Two::difference(first, second) } else { V::Two::sum(first, second) }
    }
}
