//! Small synthetic populations, and files of them written without the product's own writers.

use std::io::{Cursor, Write};

use base64::prelude::*;
use fastrand::Rng;
use flate2::{Compression, write::ZlibEncoder};
use serde_json::json;
use wolfgate::{Geometry, TemplateBuf, stats::normal_quantile, template::bit};
use zip::{ZipWriter, write::SimpleFileOptions};

pub type Rows = Vec<(String, TemplateBuf)>;

/// The options that state [`small`].
pub const SMALL: &str = "--geometry 4x64x2 --max-shift 3";

pub fn small() -> Geometry {
    Geometry::new(4, 64, 2, 3).unwrap()
}

/// Eyes whose bits lean the same way, captured with noise and masks. The ids are in byte order.
pub fn eyes(geometry: Geometry, subjects: usize, captures: usize) -> Rows {
    let rng = &mut Rng::with_seed(1);
    let leanings: Vec<f64> = (0..geometry.bits()).map(|_| 0.32 + 0.36 * rng.f64()).collect();
    let mut rows = Rows::new();
    for subject in 0..subjects {
        let eye: Vec<bool> = leanings.iter().map(|&leaning| rng.f64() < leaning).collect();
        for _ in 0..captures {
            let noise = 0.1 + 0.3 * rng.f64().powi(6);
            let template =
                TemplateBuf::from_fn(geometry, |at| (rng.f64() < 0.8).then(|| eye[at] ^ (rng.f64() < noise)));
            rows.push((format!("s{subject:03}"), template));
        }
    }
    rows
}

pub fn normal(rng: &mut Rng) -> f64 {
    normal_quantile(rng.f64().max(1e-12))
}

pub fn mask(template: &TemplateBuf) -> &[u8] {
    template.mask.as_deref().unwrap()
}

pub fn object(template: &TemplateBuf) -> serde_json::Value {
    json!({"iris_codes": BASE64_STANDARD.encode(&*template.code), "mask_codes": BASE64_STANDARD.encode(mask(template))})
}

pub fn json_lines(rows: &[(String, TemplateBuf)]) -> String {
    let line = |(id, template): &(String, TemplateBuf)| {
        let mut record = object(template);
        record["id"] = json!(id);
        format!("{record}\n")
    };
    rows.iter().map(line).collect()
}

pub fn hex(bytes: impl IntoIterator<Item = u8>) -> String {
    bytes.into_iter().map(|byte| format!("{byte:02X}")).collect()
}

pub fn matrix(scores: &[Vec<f64>]) -> String {
    scores.iter().map(|row| row.iter().map(f64::to_string).collect::<Vec<_>>().join(",") + "\n").collect()
}

pub fn unpacked(bytes: &[u8], bits: usize) -> impl Iterator<Item = u8> {
    (0..bits).map(|at| bit(bytes, at).into())
}

pub fn npy(element: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{element}', 'fortran_order': False, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

pub fn npz(arrays: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in arrays {
        archive.start_file(format!("{name}.npy"), SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A MATLAB 7 file of logical arrays, each given as its name, its rows and its bits row by row.
pub fn mat(arrays: &[(&str, usize, Vec<u8>)]) -> Vec<u8> {
    let tagged = |kind: u32, data: &[u8]| [&kind.to_le_bytes(), &(data.len() as u32).to_le_bytes(), data].concat();
    let padded =
        |kind, data: &[u8]| [tagged(kind, data), vec![0; data.len().next_multiple_of(8) - data.len()]].concat();
    let mut file = format!("{:124}\0\x01IM", "MATLAB 5.0 MAT-file").into_bytes();
    for (name, rows, bits) in arrays {
        let columns = bits.len() / rows;
        let by_column: Vec<u8> = (0..bits.len()).map(|at| bits[at % rows * columns + at / rows]).collect();
        let size = [*rows as u32, columns as u32].map(u32::to_le_bytes).concat();
        let parts =
            [padded(6, &[9, 2, 0, 0, 0, 0, 0, 0]), padded(5, &size), padded(1, name.as_bytes()), padded(2, &by_column)];
        let mut deflated = ZlibEncoder::new(Vec::new(), Compression::fast());
        deflated.write_all(&tagged(14, &parts.concat())).unwrap();
        file.extend(tagged(15, &deflated.finish().unwrap()));
    }
    file
}
