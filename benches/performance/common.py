"""The C API through ctypes, made-up galleries, and fair timing."""

import ctypes as ct
import functools
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "shared" / "tools"))
import harness

Bits = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Geometry = tuple[int, int, int, int]

OPEN_IRIS: Geometry = (16, 256, 4, 15)
TEMPLATE = np.dtype([("code", "u8"), ("mask", "u8"), ("len", "u8")])
ENROLLMENT = np.dtype([("subject", "u8"), ("item", TEMPLATE), ("flags", "u4")], align=True)
call, library = harness.call, harness.library
Database, Decision, RowMajor = harness.Database, harness.Decision, harness.RowMajor
policy, template = harness.policy, harness.template


class Search(ct.Structure):
    _fields_ = [("size", ct.c_uint32), ("threads", ct.c_uint32)]


class Candidate(ct.Structure):
    _fields_ = [("subject", ct.c_char_p), ("distance", ct.c_double), ("matched", ct.c_uint32)]


class Identification(ct.Structure):
    _fields_ = [
        *((name, ct.c_uint32) for name in ("size", "accepted", "reason", "count")),
        ("candidates", ct.POINTER(Candidate)),
    ]


def pack(bits: Bits) -> Bytes:
    return np.packbits(bits.reshape(len(bits), -1), axis=1)


def noise(count: int, length: int, seed: int) -> Bytes:
    words = np.random.default_rng(seed).integers(0, 2**64, (count, length // 8), np.uint64)
    return words.view(np.uint8)


@functools.cache
def eyes() -> tuple[Bits, Bits]:
    """Synthetic eyes: 20 probes, then 10,000 subjects. Turned past the shifts, copies are unrelated."""
    people = harness.population(2020, 1, 5)
    codes, masks = (
        np.concatenate([people[key][:20], *(np.roll(people[key][20:], 48 * k, axis=2) for k in range(5))])
        for key in ("codes", "masks")
    )
    return codes, masks


def templates(codes: Bytes, masks: Bytes | None) -> NDArray[np.void]:
    """An array of wolfgate_template that points into the rows."""
    items = np.zeros(len(codes), TEMPLATE)
    for name, rows in (("code", codes), ("mask", masks)):
        if rows is not None:
            items[name] = rows.ctypes.data + np.arange(len(rows)) * rows.strides[0]
    items["len"] = codes.shape[1]
    return items


def enroll(database: Any, codes: Bytes, masks: Bytes | None, first: int = 0) -> Any:
    """Enrols the rows in one batch, under their numbers."""
    ids = np.arange(first, first + len(codes)).astype("S16")
    items = np.zeros(len(codes), ENROLLMENT)
    items["subject"] = ids.ctypes.data + np.arange(len(ids)) * ids.itemsize
    items["item"], items["flags"] = templates(codes, masks), harness.ALLOW_DUPLICATE
    call("db_enroll_batch", database.handle, items.ctypes, ct.c_size_t(len(items)), None)
    return database


def searcher(database: Any, probes: NDArray[np.void], threads: int = 1) -> Callable[[], None]:
    """A whole wolfgate_identify, with its arguments made ready."""
    results, identify, free = ct.c_void_p(), library().wolfgate_identify, library().wolfgate_results_free
    search = ct.pointer(Search(ct.sizeof(Search), threads))
    arguments = database.handle, search, probes.ctypes.data_as(ct.c_void_p), ct.c_size_t(len(probes)), ct.byref(results)

    def run() -> None:
        if identify(*arguments):
            raise RuntimeError(library().wolfgate_last_error())
        free(results)

    return run


def nearest(database: Any, probe: NDArray[np.void]) -> list[float]:
    """The normalised distances of the ten nearest subjects."""
    results, found = ct.c_void_p(), Identification(ct.sizeof(Identification))
    call("identify", database.handle, None, probe.ctypes, ct.c_size_t(1), ct.byref(results))
    call("results_get", results, ct.c_size_t(0), ct.byref(found))
    distances = [found.candidates[rank].distance for rank in range(found.count)]
    library().wolfgate_results_free(results)
    return distances


def require_equal(ours: Any, theirs: Any) -> None:
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9)


def race(*runners: Callable[[], object], seconds: float = 2.0) -> list[float]:
    """Each runner's median time. They take turns, so they share whatever else the machine is doing."""
    repeats = [max(1, int(0.002 / timed(run))) for run in runners]
    times: list[list[float]] = [[] for _ in runners]
    deadline = time.perf_counter() + seconds
    while len(times[0]) < 5 or time.perf_counter() < deadline:
        for run, count, taken in zip(runners, repeats, times, strict=True):
            taken.append(timed(run, count))
    return [statistics.median(taken) for taken in times]


def timed(run: Callable[[], object], count: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(count):
        run()
    return (time.perf_counter() - start) / count


def duration(seconds: float) -> str:
    unit, name = next(pair for pair in ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")) if seconds >= pair[0])
    return f"{float(f'{seconds / unit:.3g}'):g} {name}"


def row(cells: Sequence[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)
