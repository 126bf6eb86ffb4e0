//! The database file.

use std::{fs, path::Path};

use fastrand::Rng;
use wolfgate::{
    ErrorKind::*,
    Geometry, Rule,
    ffi::{care::*, database::*, enrol::*},
};

use crate::{
    common::{c, fails, ok, project},
    sdk::*,
};

fn check(path: &Path) -> i32 {
    // SAFETY: the path is live.
    unsafe { wolfgate_db_check(c(path).as_ptr()) }
}

fn salvage(from: &Path, to: &Path) -> Result<(u64, u64, bool), i32> {
    let mut done: wolfgate_salvage = sized();
    // SAFETY: the arguments are live.
    match unsafe { wolfgate_db_salvage(c(from).as_ptr(), c(to).as_ptr(), &mut done) } {
        0 => Ok((done.recovered, done.lost, done.lost_is_exact == 1)),
        status => Err(status),
    }
}

fn position(file: &[u8], bytes: &[u8]) -> usize {
    file.windows(bytes.len()).position(|window| window == bytes).unwrap()
}

#[test]
fn a_file_is_private_and_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let (path, copy) = (folder.path().join("file:w\u{e4}re?.db"), folder.path().join("copy.db"));
    let db = Db::create(&path, small()).with(&people(3, 1));
    // SAFETY: the arguments are live.
    let backup = || unsafe { wolfgate_db_backup(db.0, c(&copy).as_ptr()) };
    ok(backup());
    fails(backup(), FileExists, "copy.db");
    fails(status(Db::try_create(Some(&path), small().into())), FileExists, "never overwritten");
    for path in [&path, &copy] {
        assert_eq!(Db::open(path).list(0), ["0", "1", "2"]);
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(path).unwrap()) & 0o777, 0o600);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn a_bad_file_is_named_and_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let (path, everyone) = (folder.path().join("people.db"), people(300, 2));
    fails(status(Db::try_open(&path, 0)), FileNotFound, "people.db");
    fails(status(Db::try_open(folder.path(), 0)), ForeignFile, "regular file");
    rusqlite::Connection::open(&path).unwrap().execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE t (x)").unwrap();
    let foreign = fs::read(&path).unwrap();
    fs::remove_file(&path).unwrap();
    drop(Db::create(&path, small()).with(&everyone));
    let sound = fs::read(&path).unwrap();
    let changed = |at: usize, by: u8| [&sound[..at], &[sound[at] ^ by], &sound[at + 1..]].concat();
    for (bytes, kind, cause) in [
        (foreign, ForeignFile, "not a wolfgate database"),
        (b"subject,code\n".repeat(100), ForeignFile, "not a wolfgate database"),
        (Vec::new(), Truncated, "0 bytes"),
        (sound[..sound.len() - 1].to_vec(), Truncated, "truncated"),
        (sound[..sound.len() / 2].to_vec(), Truncated, "truncated"),
        (changed(63, 3), NewerFormat, "version 2"),
        (changed(position(&sound, &everyone[9].code), 1), Damaged, "record 9"),
    ] {
        fs::write(&path, &bytes).unwrap();
        fails(status(Db::try_open(&path, 0)), kind, cause);
        fails(check(&path), kind, cause);
        assert!(fs::read(&path).unwrap() == bytes && fs::read_dir(&folder).unwrap().count() == 1, "{cause}");
    }
}

#[test]
fn another_handle_sees_each_change_at_its_next_call() {
    let folder = tempfile::tempdir().unwrap();
    let (path, everyone) = (folder.path().join("people.db"), people(41, 3));
    let writer = Db::create(&path, small()).with(&everyone[..40]);
    let reader = unwrap(Db::try_open(&path, WOLFGATE_OPEN_READ_ONLY));
    fails(reader.remove(0), ReadOnly, "read-only");
    assert!(reader.accepts(DEFAULT, 0, &everyone[0]));
    let earlier = fs::read(&path).unwrap();

    // The newcomer takes over the record that the removal left.
    ok(writer.remove(0));
    ok(writer.enroll("x", &everyone[40], 0));
    fails(status(reader.try_verify(DEFAULT, 0, &everyone[0])), UnknownSubject, "\"0\"");
    assert!(reader.accepts(DEFAULT, "x", &everyone[40]) && !reader.accepts(DEFAULT, "x", &everyone[0]));

    fs::write(&path, &earlier).unwrap();
    fails(status(reader.try_verify(DEFAULT, "x", &everyone[40])), UnknownSubject, "\"x\"");
    assert!(reader.accepts(DEFAULT, 0, &everyone[0]));

    #[cfg(unix)]
    {
        fs::remove_file(&path).unwrap();
        fs::write(&path, &earlier).unwrap();
        fails(status(reader.try_verify(DEFAULT, 0, &everyone[0])), FileReplaced, "open it again");
    }
}

#[test]
fn removed_and_replaced_bytes_are_gone_from_the_file() {
    let rng = &mut Rng::with_seed(4);
    for (bytes, count) in [(16, 1500), (255, 1500), (510, 700), (2048, 300), (40_000, 20)] {
        let (geometry, folder) = (Geometry::new(1, bytes * 8, 1, 0).unwrap(), tempfile::tempdir().unwrap());
        let path = folder.path().join("people.db");
        let subjects: Vec<_> =
            (0..count).map(|_| (format!("{:016x}", rng.u64(..)), random(geometry, 0.5, rng))).collect();
        let db = Db::create(&path, geometry);
        ok(db.batch(subjects.iter().map(|(id, template)| (id, template, UNCHECKED))).0);
        // Each subject's first record is erased, by one route or the other.
        let replacement = random(geometry, 1.0, rng);
        let (removed, replaced) = subjects.split_at(count / 15);
        ok(db.batch(subjects.iter().step_by(3).map(|(id, _)| (id, &replacement, UNCHECKED | WOLFGATE_ENROLL_ADD))).0);
        let pieces = |file: &[u8]| -> std::collections::HashSet<[u8; 12], foldhash::fast::RandomState> {
            file.array_windows().filter(|window| **window != [0; 12]).copied().collect()
        };
        let holds = |file: &std::collections::HashSet<_, _>, bytes: &[u8]| {
            bytes.as_chunks::<12>().0.iter().any(|it| file.contains(it))
        };
        let before = pieces(&fs::read(&path).unwrap());
        assert!(subjects.iter().all(|(id, template)| holds(&before, id.as_bytes()) && holds(&before, &template.code)));

        ok(db.batch(replaced.iter().map(|(id, _)| (id, &replacement, UNCHECKED | WOLFGATE_ENROLL_REPLACE))).0);
        removed.iter().for_each(|(id, _)| ok(db.remove(id)));
        let after = pieces(&fs::read(&path).unwrap());
        assert!(subjects.iter().all(|(_, it)| !holds(&after, &it.code) && !holds(&after, it.mask.as_ref().unwrap())));
        assert!(removed.iter().all(|(id, _)| !holds(&after, id.as_bytes())));
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}

#[test]
fn a_file_does_not_grow_with_turnover() {
    let folder = tempfile::tempdir().unwrap();
    let (path, rng) = (folder.path().join("people.db"), &mut Rng::with_seed(5));
    let (db, mut sizes) = (Db::create(&path, Geometry::OPEN_IRIS), Vec::new());
    for visitor in 100..160 {
        ok(db.enroll(visitor, &random(Geometry::OPEN_IRIS, 0.5, rng), 0));
        ok(db.remove(visitor));
        sizes.push(fs::metadata(&path).unwrap().len());
    }
    assert_eq!(sizes.first(), sizes.last());
}

#[test]
fn damage_costs_only_the_records_that_it_touched() {
    let rng = &mut Rng::with_seed(6);
    for bytes in [100, 20_000, 70_000] {
        let (geometry, folder) = (Geometry::new(1, bytes * 8, 1, 0).unwrap(), tempfile::tempdir().unwrap());
        let [path, rescued] = ["people.db", "rescued.db"].map(|name| folder.path().join(name));
        let everyone: Vec<_> = (0..12).map(|_| random(geometry, 0.5, rng)).collect();
        let db = Db::create(&path, geometry).with(&everyone[..10]);
        ok(db.enroll(1, &everyone[10], UNCHECKED | WOLFGATE_ENROLL_ADD));
        ok(db.enroll("background", &everyone[11], UNCHECKED | WOLFGATE_ENROLL_BACKGROUND));
        ok(db.remove(2));
        drop(db);
        ok(check(&path));

        let mut file = fs::read(&path).unwrap();
        let in_fifth = position(&file, &everyone[5].code[..20]);
        file[in_fifth] ^= 1;
        for header_is_lost in [false, true] {
            file[..4096 * usize::from(header_is_lost)].fill(0);
            fs::write(&path, &file).unwrap();
            assert_eq!(unwrap(salvage(&path, &rescued)), (9, 1, !header_is_lost));
            fails(status(salvage(&path, &rescued)), FileExists, "rescued.db");
            let db = Db::open(&rescued);
            assert_eq!(db.list(0), ["0", "1", "3", "4", "6", "7", "8", "9"]);
            assert_eq!(db.list(WOLFGATE_LIST_BACKGROUND), ["background"]);
            assert_eq!(db.read(1), [everyone[1].clone(), everyone[10].clone()]);
            drop(db);
            fs::remove_file(&rescued).unwrap();
        }
        fs::write(&path, "not a database").unwrap();
        fails(status(salvage(&path, &rescued)), ForeignFile, "no sound record");
    }
}

/// The fixture must never be made again: it stands for the files that users already have.
#[test]
fn a_version_1_file_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("people.db");
    fs::copy(project("tests/api/fixtures/version-1.db"), &path).unwrap();
    let db = Db::open(&path);
    let info = db.info(DEFAULT);
    assert_eq!((info.subjects, info.background_subjects, info.templates, info.cohort_cap), (39, 1, 41, 500));
    let everyone: Vec<u8> = db
        .list(0)
        .iter()
        .flat_map(|id| db.read(id))
        .flat_map(|it| [it.code.to_vec(), it.mask.unwrap().to_vec()].concat())
        .collect();
    assert_eq!(xxhash_rust::xxh3::xxh3_64(&everyone), 0x22d5_0ac8_d2e9_17b5);
    let second = &db.read("1")[1];
    assert!(db.accepts(DEFAULT, "1", second) && !db.accepts(&Policy::new(Rule::Fixed, 0.3), "3", second));
    ok(db.remove("1"));
    ok(check(&path));
}
