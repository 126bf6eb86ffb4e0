"""Prints the licence of every crate that is linked into the library or the command.

Usage: licences.py TARGET
"""

import json
import subprocess
import sys
from pathlib import Path

PREFIXES = ("licen", "copying", "copyright", "notice", "unlicense")


def cargo(*arguments: str) -> str:
    return subprocess.run(["cargo", *arguments, "--locked"], check=True, stdout=subprocess.PIPE, text=True).stdout


def standard_mit(licence: str, holders: list[str]) -> str:
    """For a crate that names the licence and carries no text of it."""
    if licence.split(" OR ")[0] != "MIT":
        sys.exit(f"there is no text for the licence {licence}")
    terms = (Path(__file__).parent.parent / "LICENSE-MIT").read_text("utf-8").partition("Permission")
    return f"Copyright (c) {', '.join(holders)}\n\n{terms[1]}{terms[2]}"


def main(target: str) -> None:
    tree = cargo("tree", "--edges", "normal,no-proc-macro", "--prefix", "none", "--target", target)
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    print("SQLite is in the public domain. Rust's standard library is under MIT OR Apache-2.0.")
    for package in json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", target))["packages"]:
        name, version = package["name"], package["version"]
        if name == "wolfgate" or (name, f"v{version}") not in linked:
            continue
        print(f"\n{'=' * 80}\n{name} {version}: {package['license']}")
        files = [path for path in sorted(Path(package["manifest_path"]).parent.iterdir()) if path.is_file()]
        texts = [path.read_text("utf-8") for path in files if path.name.lower().startswith(PREFIXES)]
        print(
            "", *(texts or [standard_mit(package["license"], package["authors"] or [package["repository"]])]), sep="\n"
        )


main(*sys.argv[1:])
