//! Verifiers beside writers and searches.

use std::{
    ops::ControlFlow,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    thread,
};

use wolfgate::{Database, Enrolment, ErrorKind::UnknownSubject, Geometry, Search};

use crate::{common::ok, sdk::*};

#[test]
fn sixteen_verifiers_beside_a_writer() {
    let (folder, everyone) = (tempfile::tempdir().unwrap(), &people(140, 1));
    let on_disk = Db::create(&folder.path().join("people.db"), small()).with(&everyone[..100]);
    for db in [&on_disk, &Db::of(small(), &everyone[..100])] {
        // The writer has removed this many of the first, and enrolled as many of the last.
        let (changed, finished) = (&AtomicUsize::new(0), &AtomicBool::new(false));
        thread::scope(|scope| {
            for thread in 0..16 {
                scope.spawn(move || {
                    while !finished.load(SeqCst) {
                        let (stays, done) = (50 + thread, changed.load(SeqCst).checked_sub(1));
                        assert!(
                            db.accepts(DEFAULT, stays, &everyone[stays]) && !db.accepts(DEFAULT, stays, &everyone[0])
                        );
                        if let Some(done) = done {
                            assert_eq!(status(db.try_verify(DEFAULT, done, &everyone[done])), UnknownSubject as i32);
                            assert!(db.accepts(DEFAULT, 100 + done, &everyone[100 + done]));
                        }
                        thread::yield_now();
                    }
                });
            }
            let writer = scope.spawn(|| {
                for id in 0..20 {
                    ok(db.remove(id));
                    ok(db.enroll(100 + id, &everyone[100 + id], 0));
                    changed.store(id + 1, SeqCst);
                }
            });
            let written = writer.join();
            finished.store(true, SeqCst);
            written.unwrap();
        });
    }
}

/// Each wait here would be for ever, since the other side is held until the verifier returns.
#[test]
fn a_verifier_waits_for_neither_a_search_nor_a_long_write() {
    let (folder, rng) = (tempfile::tempdir().unwrap(), &mut fastrand::Rng::with_seed(2));
    let (path, geometry) = (folder.path().join("people.db"), Geometry::new(1, 1 << 16, 1, 0).unwrap());
    let everyone: Vec<_> = (0..41).map(|_| random(geometry, 0.9, rng)).collect();
    let other = Db::create(&path, geometry).with(&everyone[..40]);
    let db = Database::open(&path, false).unwrap();
    let verify_elsewhere = || {
        let verify = || db.verify(&wolfgate::Policy::DEFAULT, "0", everyone[0].view()).unwrap().accepted;
        assert!(thread::scope(|scope| scope.spawn(verify).join().unwrap()) && other.accepts(DEFAULT, 0, &everyone[0]));
    };

    let mut removed = 30..;
    let pairs = db.find_duplicates(&Search::default(), |_, _| {
        db.remove(&removed.next().unwrap().to_string()).unwrap();
        verify_elsewhere();
        ControlFlow::Continue(())
    });
    assert!(pairs.unwrap().is_empty() && removed.start > 31);

    // This much outgrows SQLite's cache, so the writer takes the whole file before it commits.
    db.write(|batch| {
        (100..500).try_for_each(|id| batch.enrol(&id.to_string(), everyone[40].view(), Enrolment::UNCHECKED))?;
        let blocked = rusqlite::Connection::open(&path).unwrap();
        blocked.busy_timeout(std::time::Duration::ZERO).unwrap();
        assert!(blocked.execute_batch("SELECT 1 FROM sqlite_schema").is_err());
        verify_elsewhere();
        batch.remove("nobody")
    })
    .unwrap_err();
    verify_elsewhere();
}
