//! Templates turned on their side, so that one plane holds one bit of 256 of them.
//!
//! A *block* is 256 templates. A masked block has two planes for each bit position, the valid zeros
//! and the valid ones; a plain block has only the ones. A *tile* is what one scan covers. Where
//! there are shifts it is one block. Otherwise it interleaves many, so that each position is a long
//! run of memory, and the positions that a probe does not need are never fetched.

use std::ops::Range;

use super::{
    Job, Kernel,
    rows::padded,
    vector::{LANES, Plane, Vector, transpose},
};
use crate::{Geometry, Template, TemplateBuf, wipe::Wiped};

/// The most blocks in a tile: a run is then about a page of memory.
pub(super) const MAX_BLOCKS: usize = 126;
/// Interleaving keeps a tile's templates under 8 MB.
const MAX_PLANES: usize = 63 << 12;

/// Where each plane of a tile is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub geometry: Geometry,
    pub masked: bool,
    /// The blocks in a tile.
    pub blocks: usize,
    /// The times that the block holds each template: more than once only where it is folded.
    pub(super) copies: usize,
}

impl Layout {
    /// Tiles of about `width` templates. Wide ones are quicker to read, but even one template takes a whole tile.
    pub fn new(geometry: Geometry, masked: bool, width: usize) -> Self {
        let depth = 1 + usize::from(masked);
        // An odd number of cache lines to a run spreads the runs over all cache sets.
        let lines = (width.div_ceil(LANES).min(MAX_BLOCKS / depth) * depth).div_ceil(2) | 1;
        let fitting = (MAX_PLANES / geometry.bits()).min(2 * lines) / depth;
        Self { geometry, masked, blocks: if geometry.shift_count() > 1 { 1 } else { fitting.max(1) }, copies: 1 }
    }

    /// The templates in a tile.
    pub fn lanes(self) -> usize {
        // Eight lanes are one bit of each of a plane's words.
        self.blocks * LANES / self.copies / 8 * 8
    }

    /// The planes in a tile, rounded up to a cache line.
    pub fn planes(self) -> usize {
        self.plane(self.zero_count().end, 0).next_multiple_of(2)
    }

    /// The planes of one position of one block.
    pub(super) fn depth(self) -> usize {
        1 + usize::from(self.masked)
    }

    /// The first plane of a position. One position past the last is always zero, for padding.
    #[inline(always)]
    pub(super) fn plane(self, position: usize, block: usize) -> usize {
        (position * self.blocks + block) * self.depth()
    }

    /// The positions where a plain block keeps the binary digits of each template's number of zeros.
    #[inline(always)]
    pub(super) fn zero_count(self) -> Range<usize> {
        let bits = self.geometry.bits();
        bits + 1..bits + 1 + if self.masked { 0 } else { bits.ilog2() as usize + 1 }
    }

    /// Reads a template back. Its masked bits read as 0.
    pub fn read(self, tile: &[Plane], lane: usize) -> TemplateBuf {
        let (block, lane) = (lane / LANES, lane % LANES);
        let mut code = Wiped::zeroed(self.geometry.bytes());
        let mut zeros = self.masked.then(|| Wiped::zeroed(self.geometry.bytes()));
        for (byte, ones) in code.iter_mut().enumerate() {
            let pack = |depth: usize| {
                (byte * 8..byte * 8 + 8).fold(0, |packed, position| {
                    let plane = &tile[self.plane(position.min(self.geometry.bits()), block) + depth];
                    packed << 1 | u8::from(plane.get(lane))
                })
            };
            *ones = pack(self.depth() - 1);
            if let Some(valid) = &mut zeros {
                valid[byte] = *ones | pack(0);
            }
        }
        TemplateBuf { code, mask: zeros }
    }

    /// Overwrites lanes of one block, each with a template or with zeros.
    pub fn write(self, kernel: Kernel, tile: &mut [Plane], block: usize, lanes: &[(usize, Option<Template<'_>>)]) {
        kernel.run(Write { layout: self, tile, block, lanes });
    }
}

struct Write<'a> {
    layout: Layout,
    tile: &'a mut [Plane],
    block: usize,
    lanes: &'a [(usize, Option<Template<'a>>)],
}

/// The 32-bit words taken from each template at once: a cache line.
const WORDS: usize = 16;
/// One word of every lane, with spare planes that keep these rows in different cache sets.
type Gathered = [Plane; 32 + 2];

impl Job for Write<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { layout, tile, block, lanes } = self;
        let (bits, depth) = (layout.geometry.bits(), layout.depth());
        let mut written = Plane::default();
        for &(lane, _) in lanes {
            written.set(lane, true);
        }
        let mut gathered = Wiped::<Gathered>::zeroed(WORDS * depth);
        for start in (0..bits).step_by(WORDS * 32) {
            for &(lane, template) in lanes {
                if let Some(template) = template {
                    gather(template, start / 8, lane, &mut gathered);
                }
            }
            for (index, words) in gathered.iter().enumerate() {
                let first = start + index % WORDS * 32;
                let mut rows = [V::splat(0); 32];
                for (row, plane) in rows.iter_mut().zip(words) {
                    *row = V::load(plane);
                }
                transpose(&mut rows);
                for (position, &row) in (first..bits).zip(rows.iter().rev()) {
                    let plane = &mut tile[layout.plane(position, block) + depth - 1 - index / WORDS];
                    // Storing without a load spares fresh memory a second page fault.
                    let kept = if lanes.len() == LANES { row } else { V::load(plane).and_not(V::load(&written)) };
                    *plane = (kept | row).plane();
                }
            }
        }
        for &(lane, template) in lanes.iter().filter(|_| !layout.masked) {
            let zeros = template.map_or(0, |template| bits - layout.geometry.ones(template.code));
            for (digit, position) in layout.zero_count().enumerate() {
                tile[layout.plane(position, block)].set(lane, zeros >> digit & 1 == 1);
            }
        }
    }
}

/// Puts a cache line of a template in its lane: first the valid ones, then any valid zeros.
#[inline(always)]
fn gather(template: Template<'_>, byte: usize, lane: usize, gathered: &mut [Gathered]) {
    let code: [[u8; 4]; WORDS] = bytemuck::cast(padded::<{ WORDS * 4 }>(template.code, byte));
    let mask = template.mask.map_or([0xff; WORDS * 4], |mask| padded(mask, byte));
    let mask: [[u8; 4]; WORDS] = bytemuck::cast(mask);
    for (rows, flip) in gathered.as_chunks_mut::<WORDS>().0.iter_mut().zip([0, !0]) {
        for word in 0..WORDS {
            let valid = (u32::from_be_bytes(code[word]) ^ flip) & u32::from_be_bytes(mask[word]);
            rows[word][lane % LANES / 8].0[lane % 8] = valid;
        }
    }
}
