//! The memory that holds blocks of one layout.

use std::sync::Arc;

use memmap2::MmapMut;

use crate::{
    Error, ErrorKind, Result, Template, TemplateBuf,
    kernel::{Layout, Line},
    wipe::wipe,
};

/// Large enough for huge pages, and small enough to copy when a scan still holds it.
const SLAB_BYTES: usize = 8 << 20;
const HUGE_PAGE: usize = 2 << 20;

/// Whole tiles, in memory that the system hands over only as it is touched.
struct Slab {
    memory: MmapMut,
    touched: usize,
}

impl Slab {
    /// The first `small` bytes are kept out of huge pages.
    fn new(lines: usize, small: usize) -> Result<Self> {
        let bytes = lines * size_of::<Line>();
        // The system aligns a mapping of whole huge pages.
        let memory = MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE))
            .map_err(|_| Error::new(ErrorKind::OutOfMemory, "there is not enough memory for the templates"))?;
        // Both are only hints. A last few bytes must not cost a huge page of their own.
        #[cfg(target_os = "linux")]
        let _ = (
            memory.advise(memmap2::Advice::DontDump),
            memory.advise_range(
                memmap2::Advice::HugePage,
                small,
                (bytes / HUGE_PAGE * HUGE_PAGE).saturating_sub(small),
            ),
        );
        #[cfg(not(target_os = "linux"))]
        let _ = small;
        Ok(Self { memory, touched: 0 })
    }

    fn lines(&self) -> &[Line] {
        bytemuck::cast_slice(&self.memory)
    }

    fn touch(&mut self, lines: usize) -> &mut [Line] {
        self.touched = self.touched.max(lines);
        &mut bytemuck::cast_slice_mut(&mut self.memory)[..lines]
    }
}

impl Drop for Slab {
    fn drop(&mut self) {
        wipe(self.touch(self.touched));
    }
}

/// Templates of one layout, by index.
#[derive(Clone)]
pub struct Rack {
    pub layout: Layout,
    slabs: Vec<Arc<Slab>>,
}

impl Rack {
    pub fn new(layout: Layout) -> Self {
        Self { layout, slabs: Vec::new() }
    }

    /// It is a whole number of tiles.
    fn slab_blocks(&self) -> usize {
        // A block of a round size has a few planes extra, and should not cost the slab one tile.
        let fitting = (SLAB_BYTES + SLAB_BYTES / 64) / (self.layout.lines() * size_of::<Line>());
        (fitting / self.layout.tile_blocks()).max(1) * self.layout.tile_blocks()
    }

    /// Blocks of one tile.
    fn blocks(&self, first: usize, count: usize) -> &[Line] {
        let (slab, place) = (first / self.slab_blocks(), first % self.slab_blocks());
        &self.slabs[slab].lines()[place * self.layout.lines()..][..count * self.layout.lines()]
    }

    pub fn tile(&self, tile: usize) -> &[Line] {
        self.blocks(tile * self.layout.tile_blocks(), self.layout.tile_blocks())
    }

    pub fn read(&self, index: usize) -> TemplateBuf {
        self.layout.read(self.blocks(index / self.layout.lanes(), 1), index % self.layout.lanes())
    }

    /// Overwrites indices, given in rising order, each with a template or with zeros.
    pub fn write(&mut self, templates: &[(usize, Option<Template<'_>>)]) -> Result<()> {
        let (layout, lanes) = (self.layout, self.layout.lanes());
        for block in templates.chunk_by(|a, b| a.0 / lanes == b.0 / lanes) {
            let placed: Vec<_> = block.iter().map(|&(index, template)| (index % lanes, template)).collect();
            layout.write(self.block_mut(block[0].0 / lanes)?, &placed);
        }
        Ok(())
    }

    /// A copy for scanning alone, if that is quicker for so few templates and there is memory for it.
    pub fn folded(&self, count: usize) -> Option<Self> {
        let layout = Some(self.layout.folded(count)).filter(|&layout| layout != self.layout)?;
        let mut folded = Self::new(layout);
        layout.fold(self.blocks(0, 1), folded.block_mut(0).ok()?);
        Some(folded)
    }

    /// Frees the slabs that `count` templates do not reach.
    pub fn shrink(&mut self, count: usize) {
        self.slabs.truncate(count.div_ceil(self.layout.lanes()).div_ceil(self.slab_blocks()));
    }

    fn block_mut(&mut self, block: usize) -> Result<&mut [Line]> {
        let (lines, blocks) = (self.layout.lines(), self.slab_blocks());
        let (index, place) = (block / blocks, block % blocks);
        // A small gallery should not cost a huge page.
        let new_slab = || Slab::new(blocks * lines, if index == 0 { HUGE_PAGE } else { 0 });
        if index == self.slabs.len() {
            self.slabs.push(Arc::new(new_slab()?));
        }
        let slab = &mut self.slabs[index];
        if Arc::get_mut(slab).is_none() {
            let mut copy = new_slab()?;
            copy.touch(slab.touched).copy_from_slice(&slab.lines()[..slab.touched]);
            *slab = Arc::new(copy);
        }
        let slab = Arc::get_mut(slab).expect("no one else has it");
        Ok(&mut slab.touch((place + 1) * lines)[place * lines..])
    }
}
