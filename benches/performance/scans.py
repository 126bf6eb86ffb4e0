"""Scans against other matchers, each a ratio in one run with equal results."""

import ctypes as ct
import itertools
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import faiss
import numkong
import numpy as np
from common import (
    OPEN_IRIS,
    Bits,
    Bytes,
    Database,
    Decision,
    Geometry,
    RowMajor,
    duration,
    enroll,
    eyes,
    harness,
    library,
    nearest,
    noise,
    pack,
    policy,
    race,
    require_equal,
    row,
    searcher,
    template,
    templates,
)

PROBES = 20


def yardsticks() -> ct.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(__file__).with_name("yardsticks.c"), f"{folder}/yardsticks.so"
        subprocess.run(["cc", "-O3", "-march=native", "-shared", "-fPIC", source, "-o", built], check=True)
        return ct.CDLL(built)


def report(work: str, against: str, ours: float, theirs: float) -> None:
    row([work, against, duration(ours), duration(theirs), f"{theirs / ours:.2f}"])


def in_turn(run: Callable[[int], object]) -> Callable[[], object]:
    probes = itertools.cycle(range(PROBES))
    return lambda: run(next(probes))


def verification(work: str, geometry: Geometry, codes: Bits, masks: Bits) -> tuple[Any, Callable[[], object]]:
    """A whole verification against the row-major scan alone. The first rows are the probes."""
    database = enroll(Database(geometry=geometry), pack(codes[PROBES:]), pack(masks[PROBES:]))
    yardstick = RowMajor(codes[PROBES:], masks[PROBES:], geometry[3])
    probes = [template(codes[i], masks[i]) for i in range(PROBES)]
    turned = [yardstick.turn(codes[i], masks[i]) for i in range(PROBES)]
    code, mask = pack(codes[:1]), pack(masks[:1])
    require_equal(nearest(database, templates(code, mask)), np.sort(yardstick.distances(codes[0], masks[0])[1])[:10])
    verify = in_turn(lambda i: database.verify(i, probes[i]))
    report(work, "row-major AVX2", *race(verify, in_turn(lambda i: yardstick.counts(turned[i]))))
    return database, verify


def peers(gallery: Bytes, queries: Bytes) -> tuple[Any, dict[str, Callable[[], object]]]:
    """FAISS's ten nearest, and each peer's search. NumKong only gives distances, and is not charged for ranking them."""
    index = faiss.IndexBinaryFlat(gallery.shape[1] * 8)
    index.add(gallery)
    packed, packed_queries = numkong.hammings_pack(gallery), numkong.hammings_pack(queries)
    out, turned_out = numkong.hammings_packed(queries, packed), numkong.hammings_packed(gallery, packed_queries)
    searches: dict[str, Callable[[], object]] = {
        "FAISS": lambda: index.search(queries, 10),
        "NumKong": lambda: numkong.hammings_packed(queries, packed, out=out),
        "NumKong, gallery as rows": lambda: numkong.hammings_packed(gallery, packed_queries, out=turned_out),
    }
    best = index.search(queries, 10)[0]
    require_equal(np.sort(np.asarray(out)[0])[:10], best[0])
    return best, searches


def against_fastest(work: str, ours: Callable[[], object], searches: dict[str, Callable[[], object]]) -> None:
    mine, *theirs = race(ours, *searches.values())
    fastest, name = min(zip(theirs, searches, strict=True))
    report(work, name.split(",")[0], mine, fastest)


def iris() -> None:
    codes, masks = eyes()
    _, verify = verification("Verify: 16,384 bits, masks, 31 shifts, 10,000 subjects", OPEN_IRIS, codes, masks)
    queries = pack(np.stack([np.roll(codes[0], shift, axis=1) for shift in range(-15, 16)]))
    against_fastest("The same; the peer has no masks", verify, peers(pack(codes[PROBES:]), queries)[1])


def shapes() -> None:
    for name, geometry in (("2,048 bits, 15 shifts", (8, 128, 2, 7)), ("9,600 bits, 17 shifts", (20, 240, 2, 8))):
        codes, masks = (bits[:, np.arange(geometry[0]) % 16, : geometry[1], ::2] for bits in eyes())
        verification(f"Verify: {name}, masks", geometry, codes, masks)
    codes, masks = (bits.copy() for bits in eyes())
    codes[:PROBES], masks[:PROBES] = np.random.default_rng(1).random((2, *codes[:PROBES].shape)) < 0.5
    verification("Verify: a probe of random bits and a random mask", OPEN_IRIS, codes, masks)


def memory() -> None:
    rows = noise(250_000, 4096, 2)
    database = enroll(Database(geometry=OPEN_IRIS), rows[:, :2048], rows[:, 2048:])
    codes, masks = (pack(bits[:PROBES]) for bits in eyes())
    probes = templates(codes, masks)
    searches = [searcher(database, probes[i : i + 1]) for i in range(PROBES)]
    read = yardsticks().read_all
    times = race(in_turn(lambda i: searches[i]()), lambda: read(rows.ctypes, ct.c_size_t(rows.size)), seconds=8)
    report("Search: 250,000 templates, 31 shifts", "one read of the memory", *times)

    batch = np.tile(probes[:16], 2)
    pinned = os.sched_getaffinity(0)
    os.sched_setaffinity(0, range(os.cpu_count() or 1))
    report("32 such searches, two threads", "one thread", *race(*(searcher(database, batch, n) for n in (2, 1))))
    os.sched_setaffinity(0, pinned)
    database.close()


def plain() -> None:
    for bits, count in itertools.product((512, 2048), (10_000, 1_000_000)):
        gallery = noise(count, bits // 8, 3)
        database = enroll(Database(geometry=(1, bits, 1, 0)), gallery, None)
        for batch in (1, 32):
            queries = noise(batch, bits // 8, 4)
            probes = templates(queries, None)
            best, searches = peers(gallery, queries)
            require_equal(nearest(database, probes), 0.5 - (0.5 - best[0] / bits) * np.sqrt(2048 / 911))
            work = f"Search: {count:,} plain {bits:,}-bit strings, {'one probe' if batch == 1 else f'{batch} probes'}"
            against_fastest(work, searcher(database, probes), searches)
        database.close()


def few(name: str, count: int, rule: object) -> None:
    """Both sides are called with their arguments made ready, so that Python's share is small and alike."""
    codes, masks = (bits[: PROBES + 50] for bits in eyes())
    database = enroll(Database(geometry=OPEN_IRIS), pack(codes[PROBES:]), pack(masks[PROBES:]))
    yardstick, turn = RowMajor(codes[PROBES:][:count], masks[PROBES:][:count], 15), yardsticks().turn
    probes, rows = [template(codes[i], masks[i]) for i in range(PROBES)], RowMajor.pack(codes, masks)
    require_equal(database.verify(0, probes[0], rule).distance, yardstick.distances(codes[0], masks[0])[not rule][0])

    turned, counts = yardstick.turn(codes[1], masks[1]), np.empty((2, count, 31), np.int32)
    gallery, into, differing, valid, *starts = (
        ct.c_void_p(array.ctypes.data) for array in (yardstick.gallery, turned, *counts, *rows)
    )
    turn(starts[0], into)
    require_equal(turned, yardstick.turn(codes[0], masks[0]))
    sizes, decision = [*map(ct.c_size_t, (count, 31, 64))], ct.pointer(Decision(ct.sizeof(Decision)))
    verify, pointers = library().wolfgate_verify, [*map(ct.pointer, probes)]

    def theirs(probe: int) -> None:
        turn(starts[probe], into)
        yardstick.kernel(gallery, sizes[0], into, sizes[1], sizes[2], differing, valid)

    ours = in_turn(lambda probe: verify(database.handle, rule, b"0", pointers[probe], decision))
    report(f"Verify: {name}", "row-major AVX2, turning included", *race(ours, in_turn(theirs)))


def small() -> None:
    few("one pair", 1, policy(harness.FIXED, 0.3))
    few("a gallery of 50", 50, None)


def open_iris() -> None:
    script = Path(__file__).with_name("open_iris_pair.py")
    output = subprocess.run(["target/open-iris/bin/python", script], check=True, stdout=subprocess.PIPE).stdout
    report("Verify: one pair", "open-iris", *map(float, output.split()))


SECTIONS = (iris, shapes, memory, plain, small, open_iris)
