//! Packed records of one length: an optional id, the code, then the mask.

use std::io::{self, Read, Write};

use super::{Entry, Format, Input, Layout, Masks, Packing, Position, Sink};
use crate::{Result, TemplateBuf, fail, wipe::Wiped};

const MAX_ID_BYTES: usize = 4096;

impl Format {
    /// Packed binary records.
    pub const BINARY: Self = Self { extensions: &["bin"], parse };
}

fn parse(mut input: Input, layout: Layout, sink: Sink<'_>) -> Result<()> {
    let packing = layout.packing()?;
    let parts = if packing.masks == Masks::Absent { 1 } else { 2 };
    let mut record = Wiped::zeroed(id_bytes(layout)? + parts * packing.geometry.bytes());
    for position in (1..).map(Position::Record) {
        match Input::fill(&mut input, &mut record)? {
            0 => break,
            read if read < record.len() => {
                fail!(BadInput, "{position}: the file ends after {read} of this record's {} bytes", record.len())
            }
            _ => {
                let (id, template) = split(&record, layout.id_bytes, packing).map_err(|error| error.at(position))?;
                sink(Entry::new(position, id, packing.geometry, template))?;
            }
        }
    }
    Ok(())
}

fn split(record: &[u8], id_bytes: usize, packing: Packing) -> Result<(Option<String>, TemplateBuf)> {
    let (id, template) = record.split_at(id_bytes);
    let (code, mask) = template.split_at(packing.geometry.bytes());
    let Ok(id) = str::from_utf8(id) else { fail!(NotUtf8, "the id is not UTF-8") };
    let id = (id_bytes > 0).then(|| id.trim_end_matches(['\0', ' ']).to_owned());
    Ok((id, packing.unpack(code.into(), (!mask.is_empty()).then(|| mask.into()))?))
}

pub(super) fn write(out: &mut dyn Write, layout: Layout, id: &str, packed: &TemplateBuf) -> Result<()> {
    match id_bytes(layout)? {
        0 => {}
        room if id.len() > room => fail!(BadArgument, "the id has {} bytes, and a record only {room}", id.len()),
        room => drop(io::copy(&mut id.as_bytes().chain(io::repeat(0)).take(room as u64), out)?),
    }
    out.write_all(&packed.code)?;
    Ok(out.write_all(packed.mask.as_deref().unwrap_or_default())?)
}

fn id_bytes(layout: Layout) -> Result<usize> {
    if layout.id_bytes > MAX_ID_BYTES {
        fail!(Limit, "a record's id has at most {MAX_ID_BYTES} bytes");
    }
    Ok(layout.id_bytes)
}
