//! Templates turned on their side, so that one plane holds one bit of 256 or 512 of them.
//!
//! A *block* is such a group of templates, or a few [abreast](Layout::abreast). A masked block has two
//! planes for each bit position, the valid zeros and the valid ones; a plain block has only the ones.
//! A *tile* is the run of blocks that one scan covers.

use std::ops::Range;

use super::{
    Job, Kernel,
    rows::padded,
    vector::{Line, Vector, transpose},
};
use crate::{Geometry, Template, TemplateBuf, wipe::Wiped};

/// The most groups in a tile.
pub(super) const MAX_GROUPS: usize = 64;
const MAX_TILE_BYTES: usize = 4 << 20;
/// Processors fetch cache lines in twos.
const FETCHED_BYTES: usize = 2 * size_of::<Line>();

/// Where each plane of a block is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub kernel: Kernel,
    pub geometry: Geometry,
    pub masked: bool,
    /// The times that the block holds each template: more than once only where it is folded.
    pub(super) copies: usize,
}

impl Layout {
    pub fn new(kernel: Kernel, geometry: Geometry, masked: bool) -> Self {
        Self { kernel, geometry, masked, copies: 1 }
    }

    /// The templates in a block.
    #[inline(always)]
    pub fn lanes(self) -> usize {
        // A copy takes whole bits of each of a plane's words.
        32 / self.copies * self.words() * self.abreast()
    }

    /// The cache lines in a block.
    #[inline(always)]
    pub fn lines(self) -> usize {
        self.offset(self.zero_count().end).div_ceil(size_of::<Line>())
    }

    /// The most blocks in a tile. Without shifts a block is so little work that many are ranked at once.
    pub fn tile_blocks(self) -> usize {
        let fitting = MAX_TILE_BYTES / size_of::<Line>() / self.lines();
        if self.geometry.shift_count() > 1 { 1 } else { fitting.clamp(1, MAX_GROUPS / self.abreast()) }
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

    /// The groups in a block. With no masks and no shifts a probe skips half of the positions, which
    /// saves memory traffic only if each fills what is fetched at once.
    #[inline(always)]
    pub(super) fn abreast(self) -> usize {
        if self.masked || self.geometry.shift_count() > 1 { 1 } else { FETCHED_BYTES / self.plane_bytes() }
    }

    /// A group's planes for one position.
    #[inline(always)]
    pub(super) fn depth(self) -> usize {
        1 + usize::from(self.masked)
    }

    /// The first plane of a position. One position past the last is always zero, for padding.
    #[inline(always)]
    pub(super) fn plane(self, position: usize) -> usize {
        position * self.depth() * self.abreast()
    }

    /// The bytes before that plane.
    #[inline(always)]
    pub(super) fn offset(self, position: usize) -> usize {
        self.plane(position) * self.plane_bytes()
    }

    /// The positions where a plain block keeps the binary digits of each template's number of zeros.
    #[inline(always)]
    pub(super) fn zero_count(self) -> Range<usize> {
        let bits = self.geometry.bits();
        bits + 1..bits + 1 + if self.masked { 0 } else { bits.ilog2() as usize + 1 }
    }

    /// Reads a template back. Its masked bits read as 0.
    pub fn read(self, block: &[Line], lane: usize) -> TemplateBuf {
        self.kernel.run(Read { layout: self, block, lane })
    }

    /// Overwrites lanes, each with a template or with zeros.
    pub fn write(self, block: &mut [Line], lanes: &[(usize, Option<Template<'_>>)]) {
        for lanes in lanes.chunk_by(|a, b| a.0 / self.kernel.lanes() == b.0 / self.kernel.lanes()) {
            self.kernel.run(Write { layout: self, block, lanes });
        }
    }
}

struct Read<'a> {
    layout: Layout,
    block: &'a [Line],
    lane: usize,
}

impl Job for Read<'_> {
    type Output = TemplateBuf;

    #[inline(always)]
    fn run<V: Vector>(self) -> TemplateBuf {
        let (layout, block) = (self.layout, &bytemuck::cast_slice::<_, V>(self.block)[self.lane / V::LANES..]);
        let mut code = Wiped::zeroed(layout.geometry.bytes());
        let mut zeros = layout.masked.then(|| Wiped::zeroed(layout.geometry.bytes()));
        for (byte, ones) in code.iter_mut().enumerate() {
            let pack = |depth: usize| {
                (byte * 8..byte * 8 + 8).fold(0, |packed, position| {
                    let plane = &block[layout.plane(position.min(layout.geometry.bits())) + depth];
                    packed << 1 | u8::from(plane.get(self.lane))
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

/// Writes lanes of one group.
struct Write<'a> {
    layout: Layout,
    block: &'a mut [Line],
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
        let Self { layout, block, lanes } = self;
        let block = &mut bytemuck::cast_slice_mut::<_, V>(block)[lanes[0].0 / V::LANES..];
        let (bits, depth) = (layout.geometry.bits(), layout.depth());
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
                    let plane = &mut block[layout.plane(position) + depth - 1 - index / WORDS];
                    // Storing without a load spares fresh memory a second page fault.
                    let kept = if lanes.len() == V::LANES { row } else { plane.and_not(written) };
                    *plane = kept | row;
                }
            }
        }
        for &(lane, template) in lanes.iter().filter(|_| !layout.masked) {
            let zeros = template.map_or(0, |template| bits - layout.geometry.ones(template.code));
            for (digit, position) in layout.zero_count().enumerate() {
                block[layout.plane(position)].set(lane, zeros >> digit & 1 == 1);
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
            rows[word][lane / V::WORDS % 32].words_mut()[lane % V::WORDS] = valid;
        }
    }
}
