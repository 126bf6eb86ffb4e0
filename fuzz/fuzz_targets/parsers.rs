//! Feeds one parser, named by the variable `PARSER`. It may refuse anything, but never crash.
#![no_main]

use std::{env, fs, io::Cursor, ops::ControlFlow, path::Path, sync::LazyLock};

use wolfgate::{
    Database, Policy, Search, evaluate,
    import::{Format, Input, Layout},
};

/// The command's own readers.
#[allow(dead_code, unused_imports)]
#[path = "../../src/cli/data"]
mod data {
    pub mod guard;
    pub mod masek;
    pub mod npz;
}

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
static PARSER: LazyLock<String> = LazyLock::new(|| env::var("PARSER").expect("set PARSER"));

libfuzzer_sys::fuzz_target!(
    // Other crates' panics are caught on purpose. One that escapes still aborts.
    init: drop(std::panic::take_hook()),
    |bytes: &[u8]| {
        let saved = |name: &str, bytes: &[u8]| {
            fs::write(FOLDER.path().join(name), bytes).unwrap();
            FOLDER.path().join(name)
        };
        match PARSER.as_str() {
            "scores" => drop(evaluate::ScoreSet::read(&saved("scores.csv", bytes)).map(|scores| {
                scores.evaluate(&evaluate::Options::default(), &mut |_, _| ControlFlow::Continue(()))
            })),
            "attempts" => report(&saved("attempts.csv", bytes)),
            "log" => report(&saved("log", &edited(&LOG, bytes))),
            "database" => database(&saved("people.db", &edited(include_bytes!("../../tests/api/fixtures/version-1.db"), bytes))),
            "shard" => shards(&String::from_utf8_lossy(bytes)),
            extension => templates(extension, bytes),
        }
    }
);

static LOG: LazyLock<Vec<u8>> = LazyLock::new(|| {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/field/fixtures/made-up-format-1.log")).unwrap()
});

/// A sound file, with each four bytes of input as a place and a change.
fn edited(file: &[u8], edits: &[u8]) -> Vec<u8> {
    let mut file = file.to_vec();
    for &[low, middle, high, change] in edits.as_chunks().0 {
        let place = u32::from_le_bytes([low, middle, high, 0]) as usize % file.len();
        file[place] ^= change;
    }
    file
}

fn report(path: &Path) {
    drop(wolfgate::field::report_files(&[path], &Default::default()).map(|report| report.to_string()));
}

fn database(path: &Path) {
    let rescued = path.with_extension("rescued");
    drop((Database::check(path), Database::salvage(path, &rescued), fs::remove_file(rescued)));
    if let Ok(database) = Database::open(path, false) {
        let template = database.templates("1").expect("a file that opens is whole").remove(0);
        assert!(database.verify(&Policy::DEFAULT, "1", template.view()).unwrap().accepted);
        assert!(!database.verify(&Policy::DEFAULT, "3", template.view()).unwrap().accepted);
    }
}

/// Each line is given its checksum, so that the rest of the parser is reached.
fn shards(text: &str) {
    let seal = |json: &str| format!("wolfgate-shard-1 {:016x} {json}", xxhash_rust::xxh3::xxh3_64(json.as_bytes()));
    let summaries: Vec<String> = text.lines().map(seal).collect();
    drop(wolfgate::merge_shards(&Search::default(), &summaries.iter().map(String::as_str).collect::<Vec<_>>()));
}

fn templates(extension: &str, bytes: &[u8]) {
    let mut formats = Format::BUILT_IN.into_iter().chain([data::masek::FORMAT, data::npz::FORMAT]);
    let format = formats.find(|format| format.extensions.contains(&extension)).expect("there is no such PARSER");
    for layout in [Layout::default(), Layout { shape: Some([2, 5, 3]), max_shift: Some(1), ..Layout::NATIVE }] {
        let input = Input::new(Cursor::new(bytes.to_vec()), Path::new("input"));
        drop((format.parse)(input, layout, &mut |entry| {
            entry.capture.iter().for_each(|capture| capture.geometry.check(capture.template.view()).unwrap());
            Ok(())
        }));
    }
}
