//! The options that say how to read a file of templates.

use std::path::Path;

use clap::ValueEnum;
use wolfgate::{
    Geometry, Result, TemplateBuf,
    import::{BitOrder, Format, Layout, Masks, Naming, Source},
};

use super::{masek, npz};

#[derive(clap::Args)]
#[command(next_help_heading = "Files of templates")]
pub struct Files {
    /// The format, where a file's name does not tell it
    #[arg(long)]
    format: Option<FormatName>,
    /// ROWSxCOLUMNSxBITS, a number of bits, open-iris, iris-mpc or masek [default: the database's or the format's]
    #[arg(long, value_parser = geometry)]
    geometry: Option<Layout>,
    /// The most columns to turn by, each way [default: the database's or the format's]
    #[arg(long, value_name = "N")]
    max_shift: Option<u32>,
    #[command(flatten)]
    bytes: Bytes,
    /// Whose a record with no id is, shown for 007/left_2.json
    #[arg(long, default_value = "file")]
    ids: NamingName,
}

/// The options that an export shares.
#[derive(clap::Args)]
pub struct Bytes {
    /// What a 1 in a mask marks
    #[arg(long)]
    mask: Option<MasksName>,
    /// The first bit of each byte: the most or the least significant
    #[arg(long)]
    bit_order: Option<BitOrderName>,
    /// The bytes of NUL-padded id that start each binary record
    #[arg(long, value_name = "N", default_value_t = 0)]
    id_bytes: usize,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    #[value(alias = "iris-mpc")]
    OpenIris,
    Csv,
    Binary,
    Npz,
    Masek,
}

#[derive(Clone, Copy, ValueEnum)]
enum MasksName {
    Valid,
    Noise,
    Absent,
}

#[derive(Clone, Copy, ValueEnum)]
enum BitOrderName {
    Msb,
    Lsb,
}

#[derive(Clone, Copy, ValueEnum)]
enum NamingName {
    /// 007/left_2
    File,
    /// 007
    Folder,
    /// 007/left
    Prefix,
}

/// In the order of their names above.
static FORMATS: [Format; 5] = [Format::OPEN_IRIS, Format::CSV, Format::BINARY, npz::FORMAT, masek::FORMAT];

fn geometry(text: &str) -> Result<Layout, &'static str> {
    let text = text.to_lowercase();
    let numbers = text.split(['x', '×']).map(|number| number.trim().parse()).collect::<Result<Vec<u32>, _>>();
    let (shape, max_shift) = match (&*text, numbers.as_deref()) {
        ("open-iris", _) => return Ok(Layout::default().with_geometry(Geometry::OPEN_IRIS)),
        ("iris-mpc", _) => ([16, 200, 4], Some(15)),
        ("masek", _) => (masek::SHAPE, Some(masek::MAX_SHIFT)),
        (_, Ok(&[bits])) => ([1, bits, 1], Some(0)),
        (_, Ok(&[rows, columns, bits_per_cell])) => ([rows, columns, bits_per_cell], None),
        _ => return Err("write it like 16x256x4 or 2048, or as open-iris, iris-mpc or masek"),
    };
    Ok(Layout { shape: Some(shape), max_shift, ..Layout::default() })
}

impl Bytes {
    pub fn layout(&self) -> Layout {
        Layout {
            masks: self.mask.map(|name| [Masks::Valid, Masks::Noise, Masks::Absent][name as usize]),
            bit_order: self.bit_order.map(|name| [BitOrder::MsbFirst, BitOrder::LsbFirst][name as usize]),
            id_bytes: self.id_bytes,
            ..Layout::default()
        }
    }
}

impl Files {
    pub fn layout(&self) -> Layout {
        Layout { max_shift: self.max_shift, ..self.bytes.layout() }.or(self.geometry.unwrap_or_default())
    }

    pub fn source<'a>(&self, path: &'a Path) -> Source<'a> {
        Source {
            path,
            formats: self.format.map_or(&FORMATS, |name| std::slice::from_ref(&FORMATS[name as usize])),
            layout: self.layout(),
            naming: [Naming::File, Naming::Folder, Naming::Prefix][self.ids as usize],
        }
    }

    /// The one template of a file, for a database of this geometry.
    pub fn template(&self, path: &Path, geometry: Geometry) -> Result<TemplateBuf> {
        Ok(self.source(path).in_geometry(geometry)?.only()?.template)
    }
}
