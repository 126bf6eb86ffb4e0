//! Writes a database as the archive that the reader takes.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use npyz::{DType, WriteOptions, WriterBuilder};
use wolfgate::{
    Database, Result, TemplateBuf, fail,
    import::{BitOrder, Exported, Layout, Progress},
    template::bit,
    wipe::Wiped,
};
use zip::{ZipWriter, write::SimpleFileOptions};

pub fn write(database: &Database, path: &Path, layout: Layout, progress: Progress<'_>) -> Result<Exported> {
    if layout.bit_order == Some(BitOrder::LsbFirst) {
        fail!(BadArgument, "an archive holds each bit as a number, so it has no bit order");
    }
    let geometry = database.geometry();
    let packing = layout.with_geometry(geometry).or(Layout::NATIVE).packing()?;
    // The arrays are written one after another, so one moment's templates are held.
    let (mut subjects, mut rows) = (0, Vec::<(String, bool, TemplateBuf)>::new());
    database.for_each(|subject| {
        subjects += 1;
        for &template in subject.templates {
            rows.push((subject.id.to_owned(), subject.background, packing.pack(template.into())?));
        }
        Ok(())
    })?;
    let codes: Vec<&Wiped> = rows.iter().map(|row| &row.2.code).collect();
    let masks: Vec<&Wiped> = rows.iter().filter_map(|row| row.2.mask.as_ref()).collect();
    let [height, width, cell, max_shift] = geometry.to_array();
    let (count, mut done) = (rows.len() as u64, 0);

    wolfgate::publish(path, |draft| {
        let mut archive = ZipWriter::new(BufWriter::new(File::options().write(true).open(draft)?));
        let mut bits = Wiped::zeroed(geometry.bits());
        for (name, parts) in
            [("codes", &codes), ("masks", &masks)].into_iter().filter(|(_, parts)| parts.len() == rows.len())
        {
            start(&mut archive, name, "|b1", &[count, height.into(), width.into(), cell.into()])?;
            for part in parts {
                bits.iter_mut().enumerate().for_each(|(index, slot)| *slot = bit(part, index).into());
                archive.write_all(&bits)?;
                done += 1;
                let _ = progress(done, (codes.len() + masks.len()) as u64);
            }
        }
        let letters = rows.iter().map(|row| row.0.chars().count()).max().unwrap_or(1);
        start(&mut archive, "ids", &format!("<U{letters}"), &[count])?;
        for (id, ..) in &rows {
            let padded = id.chars().chain(std::iter::repeat('\0')).take(letters);
            archive.write_all(&padded.flat_map(|letter| u32::from(letter).to_le_bytes()).collect::<Vec<u8>>())?;
        }
        start(&mut archive, "background", "|b1", &[count])?;
        archive.write_all(&rows.iter().map(|row| row.1.into()).collect::<Vec<u8>>())?;
        start(&mut archive, "max_shift", "<u4", &[])?;
        archive.write_all(&max_shift.to_le_bytes())?;
        archive.finish().map_err(io::Error::from)?.flush()?;
        Ok(Exported { subjects, templates: count })
    })
}

/// Begins an array. Its elements follow as plain bytes.
fn start(archive: &mut ZipWriter<BufWriter<File>>, name: &str, element: &str, shape: &[u64]) -> io::Result<()> {
    let options = SimpleFileOptions::default().large_file(true).compression_level(Some(2));
    archive.start_file(format!("{name}.npy"), options)?;
    let element = DType::Plain(element.parse().map_err(io::Error::other)?);
    WriteOptions::new_header_only().dtype(element).shape(shape).writer(archive).write_header_only().map(drop)
}
