//! JSON as open-iris's `IrisTemplate.serialize()` and iris-mpc write it.

use std::{borrow::Cow, io::Write};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde_json::{json, value::RawValue};

use super::{Capture, Encoding, Entry, Format, Input, Layout, Position, Sink, json::for_each_object};
use crate::{Error, ErrorKind, Geometry, Result, TemplateBuf, fail, wipe::Wiped};

/// The two shapes that the format has: open-iris's and iris-mpc's.
const SHAPES: [[u32; 3]; 2] = [[16, 256, 4], [16, 200, 4]];

impl Format {
    /// open-iris and iris-mpc: JSON and JSON Lines.
    pub const OPEN_IRIS: Self = Self { extensions: &["json", "jsonl", "ndjson"], parse };
}

/// The values stay raw, because serde's own message for a wrong type would quote the template.
#[derive(Deserialize)]
struct Object<'a> {
    #[serde(borrow, alias = "subject", alias = "subject_id")]
    id: Option<&'a RawValue>,
    background: Option<&'a RawValue>,
    iris_codes: Option<&'a RawValue>,
    mask_codes: Option<&'a RawValue>,
    iris_code_version: Option<&'a RawValue>,
    /// The pipeline's output holds the template here, or null where it failed.
    #[serde(default, deserialize_with = "even_if_null")]
    iris_template: Option<&'a RawValue>,
}

fn even_if_null<'de, D: serde::Deserializer<'de>>(value: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(value).map(Some)
}

fn parse(input: Input, layout: Layout, sink: Sink<'_>) -> Result<()> {
    let mut buffer = Wiped::zeroed(1 << 13);
    let text =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build_with_buffer(input, &mut *buffer)?;
    let mut reader = Reader { layout: layout.or(Layout::NATIVE), version: None };
    let (mut templates, mut first_stranger) = (false, None);
    for_each_object(text, |position, text| {
        let entry = reader.entry(position, text).map_err(|error| error.at(position))?;
        templates |= entry.is_some();
        first_stranger = first_stranger.or(entry.is_none().then_some(position));
        match first_stranger {
            Some(position) if templates => fail!(BadInput, "{position}: the record has no `iris_codes`"),
            _ => entry.map_or(Ok(()), &mut *sink),
        }
    })?;
    if first_stranger.is_some() {
        fail!(ForeignFile, "no object in it has the keys `iris_codes` and `mask_codes`");
    }
    Ok(())
}

struct Reader {
    layout: Layout,
    /// The first `iris_code_version` in the file.
    version: Option<String>,
}

impl Reader {
    /// `None` for an object that is not about a template.
    fn entry(&mut self, position: Position, text: &str) -> Result<Option<Entry>> {
        let outer: Object<'_> = value(text, "a key stands twice")?;
        let capture = match outer.iris_template.map(RawValue::get) {
            Some("null") => None,
            Some(inner) => Some(self.capture(&value(inner, "`iris_template` is not a serialised template")?)?),
            None if outer.iris_codes.or(outer.mask_codes).is_some() => Some(self.capture(&outer)?),
            None => return Ok(None),
        };
        let id = outer.id.map(|id| match id.get() {
            number if number.bytes().all(|byte| byte.is_ascii_digit()) => Ok(number.to_owned()),
            other => value(other, "the id is neither text nor a whole number"),
        });
        let background = outer.background.map(|flag| value(flag.get(), "`background` is neither true nor false"));
        Ok(Some(Entry { position, id: id.transpose()?, background: background.transpose()? == Some(true), capture }))
    }

    fn capture(&mut self, object: &Object<'_>) -> Result<Capture> {
        if let Some(version) = object.iris_code_version.map(RawValue::get)
            && version != self.version.get_or_insert_with(|| version.to_owned())
        {
            fail!(BadInput, "`iris_code_version` differs from earlier records', so the codes cannot be compared");
        }
        let Some(code) = object.iris_codes else { fail!(BadInput, "the record has no `iris_codes`") };
        let code = bytes(code, "code")?;
        let mask = object.mask_codes.map(|mask| bytes(mask, "mask")).transpose()?;
        let shape = SHAPES.into_iter().find(|shape| shape.iter().product::<u32>() as usize == 8 * code.len());
        let max_shift = Some(Geometry::OPEN_IRIS.max_shift() as u32);
        let layout = self.layout.or(Layout { shape, max_shift, ..Layout::NATIVE });
        let packing = layout.packing().map_err(|error| error.at(format_args!("a code of {} bytes", code.len())))?;
        Ok(Capture { geometry: packing.geometry, template: packing.unpack(code, mask)? })
    }
}

fn value<'a, T: Deserialize<'a>>(text: &'a str, fault: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|_| Error::new(ErrorKind::BadInput, fault))
}

fn bytes(string: &RawValue, name: &str) -> Result<Wiped> {
    #[derive(Deserialize)]
    struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

    let Text(text) = value(string.get(), "`iris_codes` and `mask_codes` must be base64 strings")?;
    let bytes = Encoding::Base64.decode(text.trim(), name);
    if let Cow::Owned(unescaped) = text {
        drop(Wiped::from(unescaped.into_bytes()));
    }
    bytes
}

pub(super) fn write(
    out: &mut dyn Write,
    (id, background): (&str, bool),
    packed: &TemplateBuf,
    version: Option<&str>,
) -> Result<()> {
    write!(out, r#"{{"id": {}"#, json!(id))?;
    for (key, part) in [("iris_codes", Some(&packed.code)), ("mask_codes", packed.mask.as_ref())] {
        if let Some(part) = part {
            write!(out, r#", "{key}": ""#)?;
            out.write_all(&Encoding::Base64.encode(part))?;
            write!(out, "\"")?;
        }
    }
    if let Some(version) = version {
        write!(out, r#", "iris_code_version": {}"#, json!(version))?;
    }
    Ok(writeln!(out, "{}}}", if background { r#", "background": true"# } else { "" })?)
}
