//! A file or folder of templates, read one record at a time.

use std::{
    cell::Cell,
    ffi::OsStr,
    fs::{self, File},
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use walkdir::WalkDir;

use super::{Capture, Entry, Format, Input, Layout, Place, Progress, Record, Spellings, carry_on};
use crate::{Error, ErrorKind, Geometry, Result, fail};

/// Where a subject's id comes from when the file gives none. Each example is for `007/left_2.json`,
/// a path inside the folder that is being read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Naming {
    /// `007/left_2`. The records of a file that holds several are `007/left_2:1`, `007/left_2:2` and so on.
    #[default]
    File,
    /// `007`.
    Folder,
    /// `007/left`: all before the name's last `_` or `-`.
    Prefix,
}

/// A file or folder, and how to read it.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// A file, or a folder to search to any depth.
    pub path: &'a Path,
    /// The formats to choose from, by each file's name. Given only one, a file's name does not matter.
    pub formats: &'a [Format],
    /// What the user states.
    pub layout: Layout,
    /// Ids for records that have none.
    pub naming: Naming,
}

impl<'a> Source<'a> {
    /// A source in any built-in format, of which nothing is stated.
    pub fn new(path: &'a Path) -> Self {
        Self { path, formats: &Format::BUILT_IN, layout: Layout::default(), naming: Naming::File }
    }

    /// Gives each record to `visit`, files in the order of their names, and returns the files of a
    /// folder that were passed over because they are not about templates. `progress` counts bytes.
    pub fn read(
        &self,
        progress: Progress<'_>,
        visit: &mut dyn FnMut(Record<'_>) -> Result<()>,
    ) -> Result<Vec<PathBuf>> {
        let files = self.files()?;
        let total = files.iter().map(|(_, size)| size).sum();
        let (mut done, mut records, mut passed_over) = (0, 0, Vec::new());
        let mut spellings = Spellings::default();
        for (path, size) in files {
            let mut report = |read: u64| carry_on(progress, done + read.min(size), total);
            let outcome = self.read_file(&path, &mut report, &mut |record| {
                records += 1;
                spellings.check(&record.id)?;
                visit(record)
            });
            match outcome {
                Err(error) if error.kind() == ErrorKind::ForeignFile && path != self.path => passed_over.push(path),
                // The table reader names the file itself.
                Err(error) if error.to_string().starts_with(&*path.to_string_lossy()) => return Err(error),
                other => other.map_err(Error::in_file(&path))?,
            }
            done += size;
        }
        if records == 0 {
            fail!(BadInput, "{}: there are no templates in it", self.path.display());
        }
        Ok(passed_over)
    }

    /// The one template that the source must hold.
    pub fn only(&self) -> Result<Capture> {
        let mut found = None;
        self.read(&mut |_, _| ControlFlow::Continue(()), &mut |record| match record.capture {
            _ if found.is_some() => fail!(BadInput, "there is more than one template, where only one is wanted"),
            None => fail!(TooLittleData, "the capture failed, so there is no template"),
            capture => {
                found = capture;
                Ok(())
            }
        })?;
        Ok(found.expect("`read` fails where there are no records"))
    }

    /// The geometry of its first template.
    pub fn geometry(&self) -> Result<Geometry> {
        let found = Cell::new(None);
        let until_found =
            &mut |_, _| if found.get().is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        let outcome = self.read(until_found, &mut |record| {
            found.set(record.capture.map(|capture| capture.geometry));
            Ok(())
        });
        let no_template = Error::new(ErrorKind::TooLittleData, "every capture failed, so none shows a geometry");
        found.get().ok_or_else(|| outcome.err().unwrap_or(no_template))
    }

    /// Whether it is one file, of no format but perhaps CSV.
    pub(crate) fn may_be_table(&self) -> bool {
        self.format_of(self.path).ok().is_none_or(|format| format.extensions == Format::CSV.extensions)
    }

    fn files(&self) -> Result<Vec<(PathBuf, u64)>> {
        let metadata = fs::metadata(self.path).map_err(Error::in_file(self.path))?;
        if !metadata.is_dir() {
            return Ok(vec![(self.path.to_owned(), metadata.len())]);
        }
        let mut files = Vec::new();
        let walk = WalkDir::new(self.path).follow_links(true).min_depth(1).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| !entry.is_hidden()) {
            let path = entry.map_err(|error| Error::new(ErrorKind::Io, error.to_string()))?.into_path();
            let metadata = fs::metadata(&path).map_err(Error::in_file(&path))?;
            if metadata.is_file() {
                files.push((path, metadata.len()));
            }
        }
        Ok(files)
    }

    fn format_of(&self, path: &Path) -> Result<Format> {
        let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default().to_ascii_lowercase();
        match (self.formats, self.formats.iter().find(|format| format.extensions.contains(&&*extension))) {
            ([format], _) | (_, Some(format)) => Ok(*format),
            _ => {
                let known: Vec<&str> = self.formats.iter().flat_map(|format| format.extensions).copied().collect();
                fail!(ForeignFile, "the name ends in none of .{}: state the format (--format)", known.join(" ."))
            }
        }
    }

    fn read_file(
        &self,
        path: &Path,
        progress: &mut dyn FnMut(u64) -> Result<()>,
        visit: &mut dyn FnMut(Record<'_>) -> Result<()>,
    ) -> Result<()> {
        let format = self.format_of(path)?;
        let input = Input::new(File::open(path)?, path);
        let mut send = |Entry { position, id, background, capture }, number: Option<u64>| {
            progress(input.bytes_read())?;
            let unnamed = id.is_none();
            let id = id.map_or_else(|| self.name(path, number), Ok);
            let sent =
                id.and_then(|id| visit(Record { place: Place(path, position), id, unnamed, background, capture }));
            sent.map_err(|error| error.at(position))
        };
        // Each entry waits for the next, which shows whether it is alone and so needs no number.
        let (mut waiting, mut sent) = (None::<Entry>, 0);
        (format.parse)(input.clone(), self.layout, &mut |entry| match waiting.replace(entry) {
            Some(previous) if waiting.as_ref().is_some_and(|next| next.id.is_some() != previous.id.is_some()) => {
                fail!(BadInput, "{}: this record or the next lacks the id that the other has", previous.position)
            }
            Some(previous) => {
                sent += 1;
                send(previous, Some(sent))
            }
            None => Ok(()),
        })?;
        let Some(last) = waiting else { fail!(ForeignFile, "there are no templates in it") };
        send(last, (sent > 0).then_some(sent + 1))
    }

    fn name(&self, path: &Path, number: Option<u64>) -> Result<String> {
        let inside = path.strip_prefix(self.path).ok().filter(|_| path != self.path);
        let bare = inside.or(path.file_name().map(Path::new)).unwrap_or(path).with_extension("");
        let Some(parts) = bare.iter().map(OsStr::to_str).collect::<Option<Vec<&str>>>() else {
            fail!(NotUtf8, "the file's name is not UTF-8, so it cannot name a subject");
        };
        let name = parts.join("/");
        let before = |separators: &[char], lack: &str| match name.rfind(separators).map(|at| name.split_at(at)) {
            Some((id, rest)) if !rest[1..].contains('/') => Ok(id.to_owned()),
            _ => fail!(BadInput, "no subject can be named after this file, which {lack}"),
        };
        match (self.naming, number) {
            (Naming::File, Some(number)) => Ok(format!("{name}:{number}")),
            (Naming::File, None) => Ok(name),
            (Naming::Folder, _) => before(&['/'], "is not in a subject's folder"),
            (Naming::Prefix, _) => before(&['_', '-'], "has no `_` or `-` in its name"),
        }
    }
}
