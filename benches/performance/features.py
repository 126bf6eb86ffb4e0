"""Every other call, through the C API, on files from small to large."""

import ctypes as ct
import itertools
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
from common import (
    OPEN_IRIS,
    Database,
    call,
    duration,
    enroll,
    eyes,
    harness,
    pack,
    policy,
    race,
    row,
    searcher,
    template,
    templates,
    timed,
)


def resident() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096


def database_of(subjects: int) -> None:
    def report(name: str, seconds: float) -> None:
        row([name, f"{subjects:,}", duration(seconds)])

    def each(run: Callable[[int], object]) -> float:
        numbers = itertools.count()
        return median(timed(lambda: run(next(numbers))) for _ in range(9))

    codes, masks = eyes()
    probes = [template(codes[i], masks[i]) for i in range(20)]
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/people.db"
        writer = Database(path, OPEN_IRIS)
        # Past the first 10,000, the templates repeat.
        rows, batch = (pack(codes[20:][:subjects]), pack(masks[20:][:subjects])), min(subjects, 100_000)
        tiled_codes, tiled_masks = (np.tile(part, (batch // len(part), 1)) for part in rows)
        firsts = range(0, subjects, batch)
        seconds = timed(lambda: [enroll(writer, tiled_codes, tiled_masks, first) for first in firsts])
        report("Enrol all, in batches, unchecked", seconds)

        before, opened = resident(), []
        report("Open", timed(lambda: opened.append(Database(path))))
        reader, turn = opened[0], itertools.cycle(probes)
        report("Verify", race(lambda: reader.verify(1, next(turn)))[0])
        used = resident() - before
        row(
            [
                "Memory once open",
                f"{subjects:,}",
                f"{used / 1e6:,.1f} MB, {used / (subjects * 4096):.2f} of the templates",
            ]
        )
        fixed = policy(harness.FIXED, 0.3)
        report("Verify, fixed rule", race(lambda: reader.verify(1, next(turn), fixed), seconds=0.3)[0])
        code, mask = pack(codes[:1]), pack(masks[:1])
        report("Identify", race(searcher(reader, templates(code, mask)))[0])
        report("Enrol one, checked", each(lambda i: writer.enroll(f"new-{i}", probes[i], 0)))
        report("Enrol one, unchecked", each(lambda i: writer.enroll(f"more-{i}", probes[10 + i])))
        reader.verify(1, probes[0])
        report("Remove one", each(lambda i: writer.remove(10 + i)))
        reader.verify(1, probes[0])
        followed = []
        for subject in range(20, 29):
            writer.remove(subject)
            followed.append(timed(lambda: reader.verify(1, probes[0])))
        report("Verify after another handle's removal", median(followed))
        report("Check the file", timed(lambda: call("db_check", path.encode())))
        writer.close()
        reader.close()
        # A virtual machine is slow to get memory from its host, and now has some.
        report("Open again", timed(lambda: opened.append(Database(path))))
        opened[1].close()


def files() -> None:
    for subjects in (100, 10_000):
        database_of(subjects)


def million() -> None:
    database_of(1_000_000)


def scores() -> None:
    for count in (500, 10_000, 1_000_000):
        cohort = np.random.default_rng(7).gamma(4, size=count)
        seconds = race(lambda cohort=cohort: harness.verify_scores(None, 40, cohort), seconds=0.5)  # type: ignore[misc]
        row(["Verify from scores", f"{count:,}", duration(seconds[0])])


def duplicates() -> None:
    codes, masks = (pack(bits[:2000]) for bits in eyes())
    database, pairs = enroll(Database(geometry=OPEN_IRIS), codes, masks), ct.c_void_p()
    seconds = timed(lambda: call("db_find_duplicates", database.handle, None, None, None, ct.byref(pairs)))
    row(["Find all duplicates", "2,000", duration(seconds)])


SECTIONS = (files, million, scores, duplicates)
