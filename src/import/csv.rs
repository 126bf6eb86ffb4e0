//! Tables with a template in each row, as hex or base64.

use std::{cell::Cell, io::Write};

use super::{Encoding, Entry, Format, Input, Layout, Masks, Position, Sink};
use crate::{
    Error, ErrorKind, Result, TemplateBuf, fail,
    table::{Header, Row, Table, guard, plain},
    wipe::Wiped,
};

const ID: &[&str] = &["id", "subject", "subject id", "name", "user", "user id", "person", "label"];
const CODE: &[&str] = &["code", "codes", "template", "iris code", "iris codes"];
const MASK: &[&str] = &["mask", "masks", "mask code", "mask codes"];

impl Format {
    /// A table with the columns `id`, `code` and `mask`.
    pub const CSV: Self = Self { extensions: &["csv", "tsv"], parse };
}

fn parse(input: Input, layout: Layout, sink: Sink<'_>) -> Result<()> {
    let (path, seen) = (input.path(), Cell::new(false));
    let is_header = |header: &Header| {
        seen.set(seen.get() || header.has(CODE));
        header.has(CODE)
    };
    let mut table =
        Table::from_reader(input, &path, "id, code, mask", is_header).map_err(|error| match error.kind() {
            ErrorKind::BadInput if !seen.get() => Error::new(ErrorKind::ForeignFile, error.to_string()),
            _ => error,
        })?;
    let (id, code, mask) = (table.column(ID)?, table.require(CODE)?, table.column(MASK)?);
    let background = table.column(&["background"])?;
    let packing = layout.packing()?;
    while let Some(row) = table.next_row()? {
        let part = |column: usize, name: &str| bytes(row.text(column), packing.geometry.bytes(), name);
        let unpack = || packing.unpack(part(code, "code")?, mask.map(|mask| part(mask, "mask")).transpose()?);
        let template = unpack().map_err(|error| row.place(error))?;
        let id = id.map(|id| row.text(id).to_owned());
        let background = background.map_or(Ok(false), |column| flag(row, column))?;
        sink(Entry { background, ..Entry::new(Position::Line(row.line()), id, packing.geometry, template) })?;
    }
    Ok(())
}

/// The geometry fixes the number of bytes, so the length of the text tells hex from base64.
fn bytes(cell: &str, count: usize, name: &str) -> Result<Wiped> {
    let (hex, base64) = (2 * count, (4 * count).div_ceil(3));
    // Hex of another geometry can have base64's length, and would decode as base64.
    let all_hex = || cell.len() > 32 && cell.bytes().all(|digit| digit.is_ascii_hexdigit()) && cell.contains('0');
    match cell.strip_prefix("0x").or(cell.strip_prefix("\\x")).filter(|digits| digits.len() == hex).unwrap_or(cell) {
        digits if digits.len() == hex && !digits.ends_with('=') => Encoding::Hex.decode(digits, name),
        _ if cell.trim_end_matches('=').len() == base64 && !all_hex() => Encoding::Base64.decode(cell, name),
        _ => fail!(
            WrongLength,
            "the {name} has {} characters, but the geometry needs {hex} of hex or {} of base64",
            cell.len(),
            base64.next_multiple_of(4)
        ),
    }
}

fn flag(row: Row<'_>, column: usize) -> Result<bool> {
    match &*plain(row.cell(column)) {
        "true" | "yes" | "1" => Ok(true),
        "false" | "no" | "0" | "" => Ok(false),
        _ => Err(row.bad_cell(column, "is neither true nor false")),
    }
}

pub(super) fn write_header(out: &mut dyn Write, masks: Masks) -> Result<()> {
    Ok(writeln!(out, "id,code,{}background", if masks == Masks::Absent { "" } else { "mask," })?)
}

/// Written without a CSV writer, whose buffer could not be wiped.
pub(super) fn write(
    out: &mut dyn Write,
    (id, background): (&str, bool),
    packed: &TemplateBuf,
    encoding: Encoding,
) -> Result<()> {
    write!(out, "\"{}\",", guard(id).replace('"', "\"\""))?;
    for part in [&packed.code].into_iter().chain(&packed.mask) {
        // Base64 can start with a plus sign, as a formula does.
        let text = encoding.encode(part);
        out.write_all(if text.starts_with(b"+") { b"'" } else { b"" })?;
        out.write_all(&text)?;
        out.write_all(b",")?;
    }
    Ok(writeln!(out, "{background}")?)
}
