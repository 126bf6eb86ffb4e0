//! What a format's parser is, and what it gives.

use std::{fmt, path::Path};

use super::{Input, Layout};
use crate::{Geometry, Result, TemplateBuf};

/// Where a parser sends each entry.
pub type Sink<'a> = &'a mut dyn FnMut(Entry) -> Result<()>;

/// A kind of file.
#[derive(Clone, Copy)]
pub struct Format {
    /// The endings of its files' names, in lower case.
    pub extensions: &'static [&'static str],
    /// Its parser, which fails with [`crate::ErrorKind::ForeignFile`] on a sound file that is not about templates.
    pub parse: fn(Input, Layout, Sink<'_>) -> Result<()>,
}

impl Format {
    /// The formats that the library reads.
    pub const BUILT_IN: [Self; 3] = [Self::OPEN_IRIS, Self::CSV, Self::BINARY];
}

/// A template, and the geometry that it was read in.
#[derive(Clone, Debug)]
pub struct Capture {
    /// From the user or the format.
    pub geometry: Geometry,
    /// In wolfgate's bit order and polarity.
    pub template: TemplateBuf,
}

/// What a file says of one template.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Where in the file it is.
    pub position: Position,
    /// Its subject, if the file names one.
    pub id: Option<String>,
    /// Whether the file marks its subject as background.
    pub background: bool,
    /// `None` where the file records that the capture failed.
    pub capture: Option<Capture>,
}

impl Entry {
    /// The entry of an ordinary subject.
    pub fn new(position: Position, id: Option<String>, geometry: Geometry, template: TemplateBuf) -> Self {
        Self { position, id, background: false, capture: Some(Capture { geometry, template }) }
    }
}

/// A place in a file, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Of a text file.
    Line(u64),
    /// Of any other.
    Record(u64),
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(out, "line {line}"),
            Self::Record(record) => write!(out, "record {record}"),
        }
    }
}

/// A file, and a position in it.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a>(pub(super) &'a Path, pub(super) Position);

impl fmt::Display for Place<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.0.display(), self.1)
    }
}

/// An [`Entry`] whose subject has been named.
#[derive(Debug)]
pub struct Record<'a> {
    /// Where it came from.
    pub place: Place<'a>,
    /// Its subject.
    pub id: String,
    /// Whether the file gave no id, so that it comes from the file's name.
    pub unnamed: bool,
    /// Whether the file marks its subject as background.
    pub background: bool,
    /// `None` where the file records that the capture failed.
    pub capture: Option<Capture>,
}
