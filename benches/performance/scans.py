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
    Geometry,
    RowMajor,
    duration,
    enroll,
    eyes,
    harness,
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
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(__file__).with_name("read.c"), f"{folder}/read.so"
        subprocess.run(["cc", "-O3", "-march=native", "-shared", "-fPIC", source, "-o", built], check=True)
        read = ct.CDLL(built).read_all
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


def small() -> None:
    codes, masks = (bits[: PROBES + 50] for bits in eyes())
    database = enroll(Database(geometry=OPEN_IRIS), pack(codes[PROBES:]), pack(masks[PROBES:]))
    probes = [template(codes[i], masks[i]) for i in range(PROBES)]
    for name, count, rule in (("one pair", 1, policy(harness.FIXED, 0.3)), ("a gallery of 50", 50, None)):
        yardstick = RowMajor(codes[PROBES:][:count], masks[PROBES:][:count], 15)
        require_equal(database.verify(0, probes[0], rule).distance, yardstick.distances(codes[0], masks[0])[not rule][0])
        ours = in_turn(lambda i, rule=rule: database.verify(0, probes[i], rule))  # type: ignore[misc]
        theirs = in_turn(lambda i, it=yardstick: it.counts(it.turn(codes[i], masks[i])))  # type: ignore[misc]
        report(f"Verify: {name}", "row-major AVX2, turning included", *race(ours, theirs))


SECTIONS = (iris, shapes, memory, plain, small)
