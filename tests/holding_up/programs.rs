//! The C programs of `tests/c`. Each stops at the first thing that is wrong.

use fastrand::Rng;
use wolfgate::{Geometry, TemplateBuf};

use crate::{
    common::{c_program, ok, stdout},
    sdk::*,
};

fn run(name: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    // Blocks in the allocator's own cache would count as in use.
    let mut program = c_program(&format!("tests/c/{name}.c"), folder.path());
    let output = stdout(program.env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0"));
    print!("{output}");
    output
}

#[test]
fn a_kill_loses_nothing_acknowledged_and_leaves_nothing_half_done() {
    assert!(run("killed").starts_with("200 kills"));
}

#[test]
fn changes_are_synced_first_and_survive_a_failing_disk() {
    assert!(run("disk").starts_with("synced before acknowledged"));
}

#[test]
fn forked_processes_share_a_file() {
    assert_eq!(run("processes"), "86 subjects\n");
}

#[test]
fn templates_and_probes_are_wiped() {
    assert_eq!(run("wiped"), "0 copies left\n");
}

#[test]
fn a_million_calls_leak_nothing() {
    assert_eq!(run("leaks"), "a million calls\n");
}

#[test]
fn a_program_with_a_shorter_struct_still_works() {
    assert_eq!(run("old_struct"), "status 0, size 24, accepted 1, distance 1000, 128 bytes untouched\n");
}

#[test]
fn a_large_file_opens_in_little_more_than_its_size_or_reports_the_lack() {
    let rng = &mut Rng::with_seed(1);
    for (geometry, subjects) in [(Geometry::OPEN_IRIS, 8_000), (Geometry::new(1, 2048, 1, 0).unwrap(), 100_000)] {
        let folder = tempfile::tempdir().unwrap();
        let mut noise = || {
            let mut bytes = vec![0; geometry.bytes()];
            rng.fill(&mut bytes);
            bytes.into()
        };
        let masked = geometry.max_shift() > 0;
        let templates: Vec<_> =
            (0..subjects).map(|_| TemplateBuf { code: noise(), mask: masked.then(&mut noise) }).collect();
        let db = Db::create(&folder.path().join("people.db"), geometry);
        ok(db.set_cap(300));
        drop(db.with(&templates));

        let output = stdout(&mut c_program("tests/c/memory.c", folder.path()));
        let (refused, resident) = output.trim().split_once(' ').unwrap();
        let size = (subjects * geometry.bytes()) << usize::from(masked);
        println!("{size} bytes of templates: {refused} limits refused, {resident} bytes resident");
        assert!(refused.parse::<u32>().unwrap() >= 10);
        assert!(resident.parse::<usize>().unwrap() <= size * 5 / 4 + 16_000_000);
    }
}
