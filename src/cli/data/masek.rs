//! MATLAB files as Libor Masek's encoder and its ports save them: `template`, and `mask` with 1 for noise.

use std::io::Read;

use flate2::read::ZlibDecoder;
use matfile::{Array, MatFile, NumericData};
use wolfgate::{
    Error, ErrorKind, Result, fail,
    import::{BitOrder, Entry, Format, Input, Layout, Masks, Position, Sink},
    wipe::Wiped,
};

use super::guard::guarded;

pub const FORMAT: Format = Format { extensions: &["mat"], parse };
pub const SHAPE: [u32; 3] = [20, 240, 2];
pub const MAX_SHIFT: u32 = 8;

const MAX_BYTES: usize = 64 << 20;
const HEADER_BYTES: usize = 128;
const DAMAGED: &str = "the MATLAB file is damaged or cut short";

fn parse(input: Input, layout: Layout, sink: Sink<'_>) -> Result<()> {
    let plain = inflated(&at_most(input, MAX_BYTES)?)?;
    let file = guarded(DAMAGED, || MatFile::parse(&*plain))?;
    let Some(code) = file.find_by_name("template") else {
        // The parser stops without a word at a damaged variable.
        if file.arrays().is_empty() || file.find_by_name("mask").is_some() {
            fail!(BadInput, "no numeric variable `template` can be read from it");
        }
        fail!(ForeignFile, "it has no variables `template` and `mask`");
    };
    let mask = file.find_by_name("mask");

    // Other sizes do not say how many filters share a column.
    let shape = (code.size() == &[20, 480]).then_some(SHAPE);
    let format = Layout { shape, max_shift: Some(MAX_SHIFT), masks: Some(Masks::Noise), ..Layout::NATIVE };
    let packing = Layout { bit_order: Some(BitOrder::MsbFirst), ..layout }.or(format).packing()?;
    let size = [packing.geometry.rows(), packing.geometry.row_bits()];
    let template = packing.unpack(packed(code, size)?, mask.map(|mask| packed(mask, size)).transpose()?)?;
    sink(Entry::new(Position::Record(1), None, packing.geometry, template))
}

fn at_most(input: impl Read, limit: usize) -> Result<Wiped> {
    let mut bytes = Vec::new();
    input.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        fail!(Limit, "a MATLAB file may expand to at most {} MB", MAX_BYTES >> 20);
    }
    Ok(bytes.into())
}

/// The same file with only its arrays, uncompressed. The parser would inflate them without a limit.
fn inflated(file: &[u8]) -> Result<Wiped> {
    const MATRIX: u32 = 14;
    const COMPRESSED: u32 = 15;
    let (word, (header, mut rest)): (fn([u8; 4]) -> u32, _) = match file.split_at_checked(HEADER_BYTES) {
        Some(parts) if parts.0.ends_with(b"\0\x01IM") => (u32::from_le_bytes, parts),
        Some(parts) if parts.0.ends_with(b"\x01\0MI") => (u32::from_be_bytes, parts),
        _ => fail!(BadInput, "not a MATLAB file of version 5 to 7; save version 7.3 again with `-v7`"),
    };
    // An element's kind, and its length with its tag.
    let element = |bytes: &[u8]| match bytes.as_chunks().0 {
        &[kind, size, ..] if word(size) as usize <= bytes.len() - 8 => Ok((word(kind), 8 + word(size) as usize)),
        _ => Err(Error::new(ErrorKind::BadInput, DAMAGED)),
    };
    let mut plain = header.to_vec();
    while !rest.is_empty() {
        let (kind, length) = element(rest)?;
        let (stored, padded) = match kind {
            COMPRESSED => (at_most(ZlibDecoder::new(&rest[8..length]), MAX_BYTES.saturating_sub(plain.len()))?, length),
            _ => (rest[..length].into(), length.next_multiple_of(8)),
        };
        if let (MATRIX, length) = element(&stored)? {
            plain.extend(&stored[..length]);
            plain.resize(plain.len().next_multiple_of(8), 0);
        }
        rest = rest.get(padded..).unwrap_or_default();
    }
    Ok(plain.into())
}

fn packed(array: &Array, [rows, columns]: [usize; 2]) -> Result<Wiped> {
    let name = array.name();
    if array.size() != &[rows, columns] {
        fail!(WrongLength, "`{name}` has size {:?}, but the geometry needs [{rows}, {columns}]", array.size());
    }
    macro_rules! numbers {
        ($($kind:ident)+) => {
            match array.data() {
                $(NumericData::$kind { real, imag: None } => real.iter().map(|&number| number as f64).collect(),)+
                _ => fail!(BadInput, "`{name}` holds complex numbers, not bits"),
            }
        };
    }
    let numbers: Vec<f64> = numbers!(Int8 UInt8 Int16 UInt16 Int32 UInt32 Int64 UInt64 Single Double);
    let mut bytes = Wiped::zeroed((rows * columns).div_ceil(8));
    for (stored, &number) in Wiped::from(numbers).iter().enumerate() {
        if number != 0.0 && number != 1.0 {
            fail!(BadInput, "`{name}` holds numbers other than 0 and 1");
        }
        // MATLAB stores a column at a time.
        let index = stored % rows * columns + stored / rows;
        bytes[index / 8] |= (number as u8) << (7 - index % 8);
    }
    Ok(bytes)
}
