//! NumPy archives of `codes`, with `masks` (1 for a valid bit), `ids`, `background` and `max_shift`.

mod array;
mod write;

use std::io::{Seek, SeekFrom};

use wolfgate::{
    Result, fail,
    import::{BitOrder, Entry, Format, Input, Layout, Masks, Packing, Position, Sink},
};
use zip::ZipArchive;

use self::array::Array;
pub use self::write::write;
use super::guard::guarded;

pub const FORMAT: Format = Format { extensions: &["npz"], parse };

/// Real codes are too random to shrink this much, even as 64-bit numbers.
const MAX_EXPANSION: u64 = 400;
const ALWAYS_ALLOWED_BYTES: u64 = 64 << 20;

fn parse(mut input: Input, layout: Layout, sink: Sink<'_>) -> Result<()> {
    let file_bytes = input.seek(SeekFrom::End(0))?;
    let archive = guarded("not a .npz archive, or a damaged one", || ZipArchive::new(input))?;
    let [mut a, mut b, mut c, mut d, mut e] = std::array::from_fn(|_| archive.clone());
    let Some(mut codes) = Array::open(&mut a, "codes")? else {
        fail!(ForeignFile, "it has no array `codes`; `masks` and `ids` go with that");
    };
    if codes.bytes > (file_bytes * MAX_EXPANSION).max(ALWAYS_ALLOWED_BYTES) {
        fail!(Limit, "`codes` expands to more than {MAX_EXPANSION} times the size of the archive");
    }
    let [mut masks, mut ids, mut background] =
        [Array::open(&mut b, "masks")?, Array::open(&mut c, "ids")?, Array::open(&mut d, "background")?];
    let Some((&count, template_shape)) = codes.shape.split_first().filter(|(_, rest)| !rest.is_empty()) else {
        fail!(BadInput, "`codes` has shape {:?}: it needs an axis of templates, then their own", codes.shape);
    };
    masks.iter().try_for_each(|masks| masks.expect_shape(&codes.shape))?;
    ids.iter().chain(&background).try_for_each(|labels| labels.expect_shape(&[count]))?;
    if masks.is_none() && archive.file_names().flatten().any(|name| name.to_lowercase().contains("mask")) {
        fail!(BadInput, "the array of masks must be named `masks`");
    }

    let max_shift = Array::open(&mut e, "max_shift")?.map(Array::only_number).transpose()?;
    let polarity = if masks.is_some() { Masks::Valid } else { Masks::Absent };
    let layout = layout.or(Layout { max_shift, masks: Some(polarity), ..Layout::default() });
    let (packing, packed) = packing(layout, template_shape)?;
    for position in (1..=count).map(Position::Record) {
        let mut read = || -> Result<Entry> {
            let bits = |array: &mut Array<'_>| array.next_template(packing.geometry, packed);
            let template = packing.unpack(bits(&mut codes)?, masks.as_mut().map(bits).transpose()?)?;
            let id = ids.as_mut().map(Array::next_text).transpose()?;
            let background = background.as_mut().map(Array::next_number).transpose()?.is_some_and(|flag| flag != 0);
            Ok(Entry { background, ..Entry::new(position, id, packing.geometry, template) })
        };
        sink(read().map_err(|error| error.at(position))?)?;
    }
    [Some(codes), masks, ids, background].into_iter().flatten().try_for_each(Array::finish)
}

/// The packing, and whether an element is a byte of packed bits and not a single bit.
fn packing(layout: Layout, axes: &[u64]) -> Result<(Packing, bool)> {
    let size = |axes: &[u64]| axes.iter().fold(1, |size: u32, &axis| size.saturating_mul(axis.min(1 << 30) as u32));
    let unpacked = Layout { bit_order: Some(BitOrder::MsbFirst), ..layout };
    let (layout, packed) = match (axes, layout.shape.map(|shape| size(&shape.map(u64::from)))) {
        (_, Some(bits)) if bits != size(axes) && bits.div_ceil(8) == size(axes) => (layout, true),
        ([_], None) => (unpacked.or(Layout { shape: Some([1, size(axes), 1]), max_shift: Some(0), ..layout }), false),
        ([rows, columns, cell @ ..], _) if !cell.is_empty() => {
            let shape = [size(&[*rows]), size(&[*columns]), size(cell)];
            if layout.shape.is_some_and(|stated| stated != shape) {
                fail!(WrongLength, "its templates have shape {axes:?}, which is not the geometry's");
            }
            (Layout { shape: Some(shape), ..unpacked }, false)
        }
        (_, Some(bits)) if bits != size(axes) => {
            fail!(WrongLength, "its templates have shape {axes:?}, but the geometry has {bits} bits")
        }
        _ => (unpacked, false),
    };
    Ok((layout.packing()?, packed))
}
