"""Prints the tables of docs/performance.md. Usage, from the project's root: benches/run [SECTION...]"""

import os
import sys

import faiss
import features
import scans
from common import row

TABLES = (
    (["Work", "Against", "wolfgate", "Theirs", "Speed ratio"], scans.SECTIONS),
    (["Call", "Subjects", "Takes"], features.SECTIONS),
)


def main(wanted: list[str]) -> None:
    names = [section.__name__ for _, sections in TABLES for section in sections]
    if not set(wanted) <= set(names):
        sys.exit(f"the sections are: {' '.join(names)}")
    faiss.omp_set_num_threads(1)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for heading, sections in TABLES:
        if chosen := [section for section in sections if section.__name__ in (wanted or names)]:
            row(heading)
            row(["---"] * len(heading))
            for section in chosen:
                section()
            print()


main(sys.argv[1:])
