//! Import and export.

use std::{path::Path, ptr};

use bytemuck::Zeroable;
use libc::{c_char, c_void, size_t};

use super::{choose, give_json, read_progress};
use crate::{
    Result,
    ffi::{
        call::{Growing, GrowingOutput, call, file_path, fill, growing_input, optional_text, output},
        database::{check_flags, read_db, wolfgate_db},
        library::wolfgate_text,
        search::wolfgate_progress,
        types::{read_geometry, wolfgate_geometry},
        wolfgate_status,
    },
    import::{BitOrder, Encoding, Export, ExportFormat, Format, Import, Layout, Masks, Naming, Source},
};

/// JSON or JSON Lines with the keys `iris_codes` and `mask_codes`, as open-iris and iris-mpc write them.
pub const WOLFGATE_FORMAT_OPEN_IRIS: u32 = 1;
/// A table with the columns `id`, `code` and `mask`. It is written in hex, and read in hex or base64.
pub const WOLFGATE_FORMAT_CSV: u32 = 2;
/// The same, but written in base64.
pub const WOLFGATE_FORMAT_CSV_BASE64: u32 = 3;
/// Records of one length: `id_bytes` of id, the code, then the mask.
pub const WOLFGATE_FORMAT_BINARY: u32 = 4;

/// A 1 in a mask marks a valid bit.
pub const WOLFGATE_MASKS_VALID: u32 = 1;
/// A 1 in a mask marks noise.
pub const WOLFGATE_MASKS_NOISE: u32 = 2;
/// The file has no masks.
pub const WOLFGATE_MASKS_ABSENT: u32 = 3;

/// The first bit of a byte is its most significant.
pub const WOLFGATE_BIT_ORDER_MSB: u32 = 1;
/// The first bit of a byte is its least significant.
pub const WOLFGATE_BIT_ORDER_LSB: u32 = 2;

/// A record with no id, in `007/left_2.json`, belongs to `007/left_2`.
pub const WOLFGATE_IDS_FILE: u32 = 0;
/// It belongs to `007`.
pub const WOLFGATE_IDS_FOLDER: u32 = 1;
/// It belongs to `007/left`.
pub const WOLFGATE_IDS_PREFIX: u32 = 2;

/// What you state about a file. A field left at zero comes from the format; where the format does not
/// define it either, the call fails with BAD_ARGUMENT and names it. Nothing is guessed. A NULL layout
/// states nothing. docs/formats.md describes the formats.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct wolfgate_layout {
    pub size: u32,
    /// A WOLFGATE_FORMAT_* value. Zero goes by each file's name: .json, .jsonl, .ndjson, .csv, .tsv or .bin.
    pub format: u32,
    /// A WOLFGATE_MASKS_* value.
    pub masks: u32,
    /// A WOLFGATE_BIT_ORDER_* value.
    pub bit_order: u32,
    /// A WOLFGATE_IDS_* value.
    pub ids: u32,
    /// The bytes of NUL-padded id that start each binary record.
    pub id_bytes: u32,
    /// With a database, NULL is the database's.
    pub geometry: *const wolfgate_geometry,
    /// For an export in open-iris's format: this label on each record, or NULL for none.
    pub iris_code_version: *const c_char,
}

impl Growing for wolfgate_layout {
    const LEAST: usize = size_of::<Self>();
}

impl wolfgate_layout {
    pub(super) unsafe fn read(layout: *const Self) -> Result<Self> {
        // SAFETY: the pointer is valid, as the header requires.
        if layout.is_null() { Ok(Self::zeroed()) } else { unsafe { growing_input(layout, "layout") } }
    }

    unsafe fn layout(&self) -> Result<Layout> {
        let layout = Layout {
            masks: choose(
                self.masks,
                "layout->masks",
                &[None, Some(Masks::Valid), Some(Masks::Noise), Some(Masks::Absent)],
            )?,
            bit_order: choose(
                self.bit_order,
                "layout->bit_order",
                &[None, Some(BitOrder::MsbFirst), Some(BitOrder::LsbFirst)],
            )?,
            id_bytes: self.id_bytes as usize,
            ..Layout::default()
        };
        // SAFETY: the pointer is valid, as the header requires.
        let geometry = (!self.geometry.is_null()).then(|| unsafe { read_geometry(self.geometry) }).transpose()?;
        Ok(geometry.map_or(layout, |geometry| layout.with_geometry(geometry)))
    }

    pub(super) unsafe fn source<'a>(&self, path: &'a Path) -> Result<Source<'a>> {
        let csv: &[Format] = &[Format::CSV];
        Ok(Source {
            path,
            formats: choose(
                self.format,
                "layout->format",
                &[&Format::BUILT_IN[..], &[Format::OPEN_IRIS], csv, csv, &[Format::BINARY]],
            )?,
            // SAFETY: the caller's word, passed on.
            layout: unsafe { self.layout() }?,
            naming: choose(self.ids, "layout->ids", &[Naming::File, Naming::Folder, Naming::Prefix])?,
        })
    }
}

/// Every subject of the import serves in cohorts, and cannot be claimed.
pub const WOLFGATE_IMPORT_BACKGROUND: u32 = 1;
/// A subject who is enrolled already gains the templates.
pub const WOLFGATE_IMPORT_ADD: u32 = 2;

/// What an import did.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct wolfgate_imported {
    pub size: u32,
    /// Always 0: run wolfgate_db_find_duplicates afterwards.
    pub checked_for_duplicates: u32,
    /// New subjects and new templates.
    pub subjects: u64,
    pub templates: u64,
    /// Captures that failed or have under 5% of their bits valid. They were not enrolled.
    pub failed_captures: u64,
    /// Files in the folder that are not about templates.
    pub other_files: u64,
}

impl Growing for wolfgate_imported {
    const LEAST: usize = size_of::<Self>();
}

/// Enrols every template of a file or folder in one transaction, or on any failure none. Records with
/// one id make one subject. The duplicate check is skipped. `progress` may be NULL; it counts bytes,
/// and must not use `db`. Unless `details` is NULL it receives JSON that names what was left out.
///
/// Fails with BAD_INPUT or WRONG_LENGTH (the message names the file and line), FOREIGN_FILE,
/// FILE_NOT_FOUND, SUBJECT_EXISTS, TOO_LITTLE_DATA (no capture is usable), BAD_GEOMETRY, NOT_UTF8,
/// LIMIT, CANCELLED, READ_ONLY or DISK_FULL.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_db_import(
    db: *mut wolfgate_db,
    path: *const c_char,
    layout: *const wolfgate_layout,
    flags: u32,
    progress: wolfgate_progress,
    context: *mut c_void,
    imported: *mut wolfgate_imported,
    details: *mut *mut wolfgate_text,
) -> wolfgate_status {
    // SAFETY: the pointers and the callback are valid, as the header requires.
    call(|| unsafe {
        let details = (!details.is_null()).then(|| output(details, ptr::null_mut(), "details")).transpose()?;
        let out = GrowingOutput::new(imported, "imported")?;
        check_flags(flags, WOLFGATE_IMPORT_BACKGROUND | WOLFGATE_IMPORT_ADD)?;
        let import =
            Import { background: flags & WOLFGATE_IMPORT_BACKGROUND != 0, add: flags & WOLFGATE_IMPORT_ADD != 0 };
        let source = wolfgate_layout::read(layout)?.source(file_path(path, "path")?)?;
        let done = import.run(read_db(db)?, source, &mut read_progress(progress, context))?;
        out.write(wolfgate_imported {
            size: 0,
            checked_for_duplicates: done.checked_for_duplicates.into(),
            subjects: done.subjects,
            templates: done.templates,
            failed_captures: done.left_out.failed_captures,
            other_files: done.left_out.other_files,
        });
        if let Some(details) = details {
            *details = give_json(&done)?;
        }
        Ok(())
    })
}

/// Writes every template as of one moment to a new file that only its owner can read. The format is
/// open-iris's, and the polarity and bit order are wolfgate's own, unless `layout` states others.
/// `progress` may be NULL; it counts templates, and must not use `db`.
///
/// Fails with FILE_EXISTS (it never overwrites), FILE_NOT_FOUND (no such folder), NOT_UTF8, CANCELLED
/// or DISK_FULL, and with BAD_ARGUMENT where the layout would lose a mask, cut an id short or make a
/// background subject claimable.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_db_export(
    db: *const wolfgate_db,
    path: *const c_char,
    layout: *const wolfgate_layout,
    progress: wolfgate_progress,
    context: *mut c_void,
) -> wolfgate_status {
    // SAFETY: the pointers and the callback are valid, as the header requires.
    call(|| unsafe {
        let stated = wolfgate_layout::read(layout)?;
        let json =
            ExportFormat::OpenIris { iris_code_version: optional_text(stated.iris_code_version, "iris_code_version")? };
        let formats =
            [json, json, ExportFormat::Csv(Encoding::Hex), ExportFormat::Csv(Encoding::Base64), ExportFormat::Binary];
        let export = Export { format: choose(stated.format, "layout->format", &formats)?, layout: stated.layout()? };
        export.run(read_db(db)?, file_path(path, "path")?, &mut read_progress(progress, context)).map(drop)
    })
}

/// Reads a file of one template, such as a probe, into two buffers of `capacity` bytes each, in
/// wolfgate's own polarity and bit order. A template with no mask is given one of all ones.
///
/// Fails as wolfgate_db_import does, and with BUFFER_TOO_SMALL.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_template_read(
    path: *const c_char,
    layout: *const wolfgate_layout,
    geometry: *const wolfgate_geometry,
    code: *mut u8,
    mask: *mut u8,
    capacity: size_t,
) -> wolfgate_status {
    // SAFETY: the pointers are valid for `capacity`, as the header requires.
    call(|| unsafe {
        let source = wolfgate_layout::read(layout)?.source(file_path(path, "path")?)?;
        let template = source.in_geometry(read_geometry(geometry)?)?.only()?.template;
        let valid = template.mask.unwrap_or_else(|| vec![u8::MAX; template.code.len()].into());
        fill(mask, capacity, &valid, "mask")?;
        fill(code, capacity, &template.code, "code")
    })
}
