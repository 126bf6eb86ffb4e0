//! Templates turned on their side, so that one plane holds one bit of 256 or 512 of them.
//!
//! A *block* is that many templates. A masked block has two planes for each bit position, the valid zeros
//! and the valid ones; a plain block has only the ones. A *tile* is what one scan covers. Where
//! there are shifts it is one block. Otherwise it interleaves many, so that each position is a long
//! run of memory, and the positions that a probe does not need are never fetched.

use std::ops::Range;

use super::{
    Job, Kernel,
    rows::padded,
    vector::{Line, Vector, transpose},
};
use crate::{Geometry, Template, TemplateBuf, wipe::Wiped};

/// The longest run of one position's blocks: about a page of memory.
const MAX_RUN_BYTES: usize = 63 * size_of::<Line>();
/// The most blocks in a tile, which the narrowest planes give.
pub(super) const MAX_BLOCKS: usize = MAX_RUN_BYTES / 32;
/// Interleaving keeps a tile's templates under 8 MB.
const MAX_TILE_BYTES: usize = MAX_RUN_BYTES << 11;

/// Where each plane of a tile is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub kernel: Kernel,
    pub geometry: Geometry,
    pub masked: bool,
    /// The blocks in a tile.
    pub blocks: usize,
    /// The times that the block holds each template: more than once only where it is folded.
    pub(super) copies: usize,
}

impl Layout {
    /// Tiles of about `width` templates. Wide ones are quicker to read, but even one template takes a whole tile.
    pub fn new(kernel: Kernel, geometry: Geometry, masked: bool, width: usize) -> Self {
        let single = Self { kernel, geometry, masked, blocks: 1, copies: 1 };
        if geometry.shift_count() > 1 {
            return single;
        }
        let block_bytes = single.position_bytes();
        let fitting = (MAX_TILE_BYTES / geometry.bits()).min(MAX_RUN_BYTES) / block_bytes;
        // An odd number of cache lines to a run spreads the runs over all cache sets.
        let per_line = size_of::<Line>().div_ceil(block_bytes);
        let wanted = (width.div_ceil(kernel.lanes() * per_line) | 1) * per_line;
        Self { blocks: wanted.min(fitting).max(1), ..single }
    }

    /// The templates in a tile.
    #[inline(always)]
    pub fn lanes(self) -> usize {
        // A copy takes whole bits of each of a plane's words.
        self.blocks * (32 / self.copies) * self.words()
    }

    /// The cache lines in a tile.
    pub fn lines(self) -> usize {
        (self.zero_count().end * self.position_bytes()).div_ceil(size_of::<Line>())
    }

    /// The 32-bit words in a plane.
    #[inline(always)]
    pub(super) fn words(self) -> usize {
        self.kernel.lanes() / 32
    }

    #[inline(always)]
    pub(super) fn plane_bytes(self) -> usize {
        self.kernel.lanes() / 8
    }

    /// The bytes of one position of all the blocks.
    #[inline(always)]
    pub(super) fn position_bytes(self) -> usize {
        self.plane(1, 0) * self.plane_bytes()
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
    pub fn read(self, tile: &[Line], lane: usize) -> TemplateBuf {
        self.kernel.run(Read { layout: self, tile, lane })
    }

    /// Overwrites lanes of one block, each with a template or with zeros.
    pub fn write(self, tile: &mut [Line], block: usize, lanes: &[(usize, Option<Template<'_>>)]) {
        self.kernel.run(Write { layout: self, tile, block, lanes });
    }
}

struct Read<'a> {
    layout: Layout,
    tile: &'a [Line],
    lane: usize,
}

impl Job for Read<'_> {
    type Output = TemplateBuf;

    #[inline(always)]
    fn run<V: Vector>(self) -> TemplateBuf {
        let (layout, tile) = (self.layout, bytemuck::cast_slice::<_, V>(self.tile));
        let (block, lane) = (self.lane / V::LANES, self.lane % V::LANES);
        let mut code = Wiped::zeroed(layout.geometry.bytes());
        let mut zeros = layout.masked.then(|| Wiped::zeroed(layout.geometry.bytes()));
        for (byte, ones) in code.iter_mut().enumerate() {
            let pack = |depth: usize| {
                (byte * 8..byte * 8 + 8).fold(0, |packed, position| {
                    let plane = &tile[layout.plane(position.min(layout.geometry.bits()), block) + depth];
                    packed << 1 | u8::from(plane.get(lane))
                })
            };
            *ones = pack(layout.depth() - 1);
            if let Some(valid) = &mut zeros {
                valid[byte] = *ones | pack(0);
            }
        }
        TemplateBuf { code, mask: zeros }
    }
}

struct Write<'a> {
    layout: Layout,
    tile: &'a mut [Line],
    block: usize,
    lanes: &'a [(usize, Option<Template<'a>>)],
}

/// The 32-bit words taken from each template at once: a cache line.
const WORDS: usize = 16;
/// One word of every lane, with spare planes that keep these rows in different cache sets.
type Gathered<V> = [V; 32 + 2];

impl Job for Write<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { layout, tile, block, lanes } = self;
        let (tile, bits, depth) = (bytemuck::cast_slice_mut::<_, V>(tile), layout.geometry.bits(), layout.depth());
        let mut written = V::splat(0);
        for &(lane, _) in lanes {
            written.set(lane, true);
        }
        let mut gathered = Wiped::<Gathered<V>>::zeroed(WORDS * depth);
        for start in (0..bits).step_by(WORDS * 32) {
            for &(lane, template) in lanes {
                if let Some(template) = template {
                    gather(template, start / 8, lane, &mut gathered);
                }
            }
            for (index, words) in gathered.iter().enumerate() {
                let first = start + index % WORDS * 32;
                let mut rows = [V::splat(0); 32];
                rows.copy_from_slice(&words[..32]);
                transpose(&mut rows);
                for (position, &row) in (first..bits).zip(rows.iter().rev()) {
                    let plane = &mut tile[layout.plane(position, block) + depth - 1 - index / WORDS];
                    // Storing without a load spares fresh memory a second page fault.
                    let kept = if lanes.len() == V::LANES { row } else { plane.and_not(written) };
                    *plane = kept | row;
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
fn gather<V: Vector>(template: Template<'_>, byte: usize, lane: usize, gathered: &mut [Gathered<V>]) {
    let code: [[u8; 4]; WORDS] = bytemuck::cast(padded::<{ WORDS * 4 }>(template.code, byte));
    let mask = template.mask.map_or([0xff; WORDS * 4], |mask| padded(mask, byte));
    let mask: [[u8; 4]; WORDS] = bytemuck::cast(mask);
    for (rows, flip) in gathered.as_chunks_mut::<WORDS>().0.iter_mut().zip([0, !0]) {
        for word in 0..WORDS {
            let valid = (u32::from_be_bytes(code[word]) ^ flip) & u32::from_be_bytes(mask[word]);
            rows[word][lane % V::LANES / V::WORDS].words_mut()[lane % V::WORDS] = valid;
        }
    }
}
