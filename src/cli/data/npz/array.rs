//! One array of an archive, read an item at a time.

use std::io::{self, BufReader, Read, Seek};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use wolfgate::{Error, ErrorKind, Geometry, Result, fail, wipe::Wiped};
use zip::{ZipArchive, result::ZipError};

use crate::data::guard::guarded;

const MAX_HEADER_BYTES: usize = 4096;
const MAX_ELEMENT_BYTES: usize = 4096;

pub struct Array<'a> {
    name: &'static str,
    pub shape: Vec<u64>,
    /// Its size once expanded.
    pub bytes: u64,
    kind: TypeChar,
    width: usize,
    big_endian: bool,
    data: Box<dyn Read + 'a>,
}

impl<'a> Array<'a> {
    pub fn open(archive: &'a mut ZipArchive<impl Read + Seek>, name: &'static str) -> Result<Option<Self>> {
        let mut data = match archive.by_name(&format!("{name}.npy")) {
            Ok(member) => BufReader::new(member),
            Err(ZipError::FileNotFound) => return Ok(None),
            Err(error) => fail!(BadInput, "`{name}` cannot be read: {error}"),
        };
        let header = guarded(&format!("`{name}` is not a plain NumPy array"), || header(&mut data))?;
        let (element, width) = match (header.dtype(), header.dtype().num_bytes()) {
            (DType::Plain(element), Some(width @ 1..=MAX_ELEMENT_BYTES)) => (element, width),
            _ => fail!(BadInput, "`{name}` holds Python objects or very long text: save it with .astype(str or bool)"),
        };
        let shape = header.shape().to_vec();
        if header.order() == Order::Fortran && shape.len() > 1 {
            fail!(BadInput, "`{name}` is in Fortran order: save numpy.ascontiguousarray({name})");
        }
        let bytes = shape.iter().fold(width as u64, |bytes, &axis| bytes.saturating_mul(axis));
        let big_endian = element.endianness() == Endianness::Big;
        Ok(Some(Self { name, shape, bytes, kind: element.type_char(), width, big_endian, data: Box::new(data) }))
    }

    pub fn expect_shape(&self, shape: &[u64]) -> Result<()> {
        if self.shape != shape {
            fail!(BadInput, "`{}` has shape {:?}, but `codes` needs {shape:?}", self.name, self.shape);
        }
        Ok(())
    }

    /// The next template's bits, packed. `packed` says that they are stored so.
    pub fn next_template(&mut self, geometry: Geometry, packed: bool) -> Result<Wiped> {
        if packed {
            if (self.kind, self.width) != (TypeChar::Uint, 1) {
                fail!(WrongLength, "`{}` has too few bits for the geometry, and is not packed as uint8", self.name);
            }
            return self.take(geometry.bytes());
        }
        let stored = self.take(geometry.bits())?;
        let mut bits = Wiped::zeroed(geometry.bytes() * 8);
        match (self.kind, self.width) {
            (TypeChar::Bool | TypeChar::Int | TypeChar::Uint, 1) => bits[..stored.len()].copy_from_slice(&stored),
            _ => bits.iter_mut().zip(stored.chunks_exact(self.width)).for_each(|(bit, element)| {
                *bit = self.number(element).map_or(u8::MAX, |number| u8::try_from(number).unwrap_or(u8::MAX));
            }),
        }
        if bits.iter().fold(0, |all, bit| all | bit) > 1 {
            fail!(
                BadInput,
                "`{}` holds more than 0 and 1; for packed bytes give --geometry and --bit-order",
                self.name
            );
        }
        // The product gathers the lowest bit of each of the eight bytes in the highest byte.
        let gather = |&eight: &[u8; 8]| (u64::from_le_bytes(eight).wrapping_mul(0x8040_2010_0804_0201) >> 56) as u8;
        Ok(bits.as_chunks().0.iter().map(gather).collect::<Vec<u8>>().into())
    }

    pub fn next_number(&mut self) -> Result<i128> {
        let element = self.take(1)?;
        let Some(number) = self.number(&element) else { fail!(BadInput, "`{}` is not a whole number", self.name) };
        Ok(number)
    }

    pub fn only_number(mut self) -> Result<u32> {
        let Ok(number) = self.next_number()?.try_into() else { fail!(BadInput, "`{}` is out of range", self.name) };
        self.finish().map(|()| number)
    }

    pub fn next_text(&mut self) -> Result<String> {
        let text = match self.kind {
            TypeChar::ByteStr => String::from_utf8(self.take(1)?.to_vec()).ok(),
            TypeChar::UnicodeStr => {
                self.take(1)?.chunks(4).map(|unit| char::from_u32(self.word(unit) as u32)).collect()
            }
            _ => Some(self.next_number()?.to_string()),
        };
        let Some(text) = text else { fail!(NotUtf8, "`{}` holds text that is not Unicode", self.name) };
        Ok(text.trim_end_matches('\0').to_owned())
    }

    /// Reads to the end, which is where the archive's checksum is tested.
    pub fn finish(mut self) -> Result<()> {
        match self.data.read(&mut [0]) {
            Ok(0) => Ok(()),
            Ok(_) => fail!(BadInput, "`{}` is longer than expected", self.name),
            Err(error) => Err(self.damaged(&error)),
        }
    }

    fn take(&mut self, elements: usize) -> Result<Wiped> {
        if elements > 1 && self.width > 8 {
            fail!(BadInput, "`{}` does not hold bits", self.name);
        }
        let mut bytes = Wiped::zeroed(elements * self.width);
        self.data.read_exact(&mut bytes).map_err(|error| self.damaged(&error))?;
        Ok(bytes)
    }

    fn damaged(&self, error: &io::Error) -> Error {
        Error::new(ErrorKind::BadInput, format!("`{}` is damaged or cut short ({error})", self.name))
    }

    fn word(&self, bytes: &[u8]) -> u64 {
        let push = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
        if self.big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rev().fold(0, push) }
    }

    /// An element's value, if it is a whole number.
    fn number(&self, element: &[u8]) -> Option<i128> {
        let word = self.word(element);
        let whole = |real: f64| (real.fract() == 0.0).then_some(real as i128);
        match (self.kind, self.width) {
            (TypeChar::Bool | TypeChar::Uint, ..=8) => Some(word.into()),
            (TypeChar::Int, width @ ..=8) => Some(i128::from(word) << (128 - 8 * width) >> (128 - 8 * width)),
            (TypeChar::Float, 4) => whole(f32::from_bits(word as u32).into()),
            (TypeChar::Float, 8) => whole(f64::from_bits(word)),
            _ => None,
        }
    }
}

/// The parser allocates whatever length a header claims, and takes exponential time over nested brackets.
fn header(data: &mut impl Read) -> io::Result<NpyHeader> {
    let mut bytes = vec![0; 12];
    data.read_exact(&mut bytes)?;
    let length = match bytes[6] {
        1 => 10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]])),
        _ => (u32::from_le_bytes([bytes[8], bytes[9], bytes[10], bytes[11]]) as usize).saturating_add(12),
    };
    data.take(length.min(MAX_HEADER_BYTES).saturating_sub(12) as u64).read_to_end(&mut bytes)?;
    if bytes.len() != length || bytes[10..].iter().filter(|byte| b"([{".contains(byte)).count() > 4 {
        return Err(io::ErrorKind::InvalidData.into());
    }
    NpyHeader::from_reader(&*bytes)
}
