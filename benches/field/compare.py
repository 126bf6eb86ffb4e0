"""Times the fit against SciPy, and the command on large logs. All data are made up.

Needs NumPy and SciPy, on Linux. Run `cargo bench --bench field` first: it builds the programs and writes the logs.
"""

import ctypes
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

# Threads only slow SciPy down on arrays this small.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special  # type: ignore[import-untyped, unused-ignore]

PROJECT = Path(__file__).resolve().parents[2]
TARGET = PROJECT / os.environ.get("CARGO_TARGET_DIR", "target")
USERS = 100_000

Integers = NDArray[np.int64]
Reals = NDArray[np.float64]


class Counts(ctypes.Structure):
    _fields_ = [
        ("failures", ctypes.c_void_p),
        ("attempts", ctypes.c_void_p),
        ("users", ctypes.c_void_p),
        ("rows", ctypes.c_size_t),
    ]


class Fit(ctypes.Structure):
    """The first fields of wolfgate_fit. The library writes only those that fit."""

    _fields_ = [
        ("size", ctypes.c_uint32),
        ("status", ctypes.c_uint32),
        ("mu", ctypes.c_double),
        ("rho", ctypes.c_double),
    ]


def fit_with_wolfgate(library: ctypes.CDLL, failures: Integers, attempts: Integers) -> tuple[float, float]:
    counts = Counts(failures.ctypes.data, attempts.ctypes.data, None, len(failures))
    fit = Fit(ctypes.sizeof(Fit))
    if library.wolfgate_counts_fit(ctypes.byref(counts), 0, ctypes.byref(fit)):
        sys.exit("wolfgate_counts_fit failed")
    return fit.mu, fit.rho


def fit_with_scipy(failures: Integers, attempts: Integers) -> tuple[float, float]:
    """L-BFGS-B on a histogram, with an analytic gradient."""
    base = int(attempts.max()) + 1
    histogram = np.bincount(attempts * base + failures)
    (cells,) = histogram.nonzero()
    n, x = np.divmod(cells, base)
    weights = histogram[cells] / len(failures)

    def cost(logs: Reals) -> tuple[float, Reals]:
        a, b = np.exp(logs)
        shared = special.digamma(a + b) - special.digamma(a + b + n)
        by_a = weights @ (special.digamma(a + x) - special.digamma(a) + shared)
        by_b = weights @ (special.digamma(b + n - x) - special.digamma(b) + shared)
        return special.betaln(a, b) - weights @ special.betaln(a + x, b + n - x), -np.array([a * by_a, b * by_b])

    a, b = np.exp(optimize.minimize(cost, np.zeros(2), jac=True, method="L-BFGS-B").x)
    return a / (a + b), 1 / (1 + a + b)


def median_ms(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.thread_time()
        work()
        return time.thread_time() - start

    return 1000 * statistics.median(once() for _ in range(200))


def compare_fits(library: ctypes.CDLL, fewest: int, most: int) -> None:
    random = np.random.default_rng(1)
    attempts = random.integers(fewest, most + 1, USERS)
    failures = random.binomial(attempts, random.beta(0.78, 3.6, USERS))
    np.testing.assert_allclose(
        fit_with_wolfgate(library, failures, attempts), fit_with_scipy(failures, attempts), rtol=1e-3
    )
    ours = median_ms(lambda: fit_with_wolfgate(library, failures, attempts))
    theirs = median_ms(lambda: fit_with_scipy(failures, attempts))
    print(
        f"fit, {fewest} to {most} attempts: {ours:.3f} ms, SciPy {theirs:.3f} ms, ratio {ours / theirs:.2f} (CPU time)"
    )


def time_command(label: str, *arguments: str | Path) -> None:
    start = time.perf_counter()
    process = subprocess.Popen([TARGET / "release/wolfgate", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label} failed")
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"{label}: {wall:.2f} s, {cpu:.2f} s of CPU, at most {usage.ru_maxrss / 1024:.0f} MiB")


def main() -> None:
    library = ctypes.CDLL(str(TARGET / "release/deps/libwolfgate.so"))
    compare_fits(library, 10, 10)
    compare_fits(library, 1, 50)
    for attempts in (1_000_000, 10_000_000):
        log = TARGET / f"tmp/made-up-{attempts}.log"
        with tempfile.TemporaryDirectory(dir=log.parent) as name:
            csv, merged, page = (Path(name, file) for file in ("attempts.csv", "merged.log", "page.html"))
            time_command(f"stats, log of {attempts}", "stats", log, "--html", page)
            time_command(f"export of {attempts}", "log", "export", log, csv)
            time_command(f"stats, CSV of {attempts}", "stats", csv)
            time_command(f"merge of {attempts}", "log", "merge", log, "--into", merged)
            time_command(f"erase from {attempts}", "log", "erase", merged, "user-1")


if __name__ == "__main__":
    main()
