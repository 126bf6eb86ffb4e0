"""Time evaluate, audit and import through the release command, on one core.

Usage: python3 benches/data/timings.py [POPULATION.npz]

It builds the command first, and exits with 1 if a time is past its goal. Linux only.
"""

import base64
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
POPULATION = PROJECT / "../shared/data/iris/synthetic_425x5.npz"
IMPORTED = 100_000


def build() -> str:
    cargo = ["cargo", "build", "--release", "--bin", "wolfgate", "--message-format", "json-render-diagnostics"]
    messages = subprocess.run(cargo, cwd=PROJECT, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    return next(str(path) for line in messages if (path := json.loads(line).get("executable")))


def write_open_iris(path: Path, exported: Path) -> None:
    """Templates with the population's texture: its own, each turned by a random number of bytes."""
    rng = random.Random(0)
    records = [json.loads(line) for line in exported.read_text().splitlines()]
    templates = [{key: base64.b64decode(record[key]) for key in ("iris_codes", "mask_codes")} for record in records]
    with path.open("w") as out:
        for subject in range(IMPORTED):
            turn, parts = rng.randrange(2048), templates[subject % len(templates)].items()
            record = {key: base64.b64encode(part[turn:] + part[:turn]).decode() for key, part in parts}
            print(json.dumps({"id": str(subject), **record}), file=out)
        out.flush()
        os.fsync(out.fileno())


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def meets_goal(name: str, goal: float, *command: str | Path) -> bool:
    cpu, clock = cpu_seconds(), time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    cpu, clock = cpu_seconds() - cpu, time.perf_counter() - clock
    print(f"{name:<10}{clock:6.1f} s, {cpu:6.1f} s of CPU; the goal is under {goal:.0f} s")
    return clock < goal


def main() -> int:
    population = Path(sys.argv[1]) if len(sys.argv) > 1 else POPULATION
    wolfgate = build()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        site, registry, exported, lines = (Path(folder) / name for name in ("a.db", "b.db", "a.jsonl", "b.jsonl"))
        for arguments in (
            ("create", site, "--like", population),
            ("import", site, population),
            ("export", site, exported),
            ("create", registry, "--geometry", "open-iris"),
        ):
            subprocess.run([wolfgate, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
        write_open_iris(lines, exported)
        met = [
            meets_goal("evaluate", 10, wolfgate, "evaluate", population),
            meets_goal("audit", 60, wolfgate, "audit", site, "--delta", "0.001"),
            meets_goal("import", 10, wolfgate, "import", registry, lines),
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
