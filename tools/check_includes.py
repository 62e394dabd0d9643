#!/usr/bin/env python3
"""Check that each folder of src/ includes only from lower rows of docs/architecture.md's table."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

TABLE = re.compile(r"^## Folders\n.*?^\|---.*?\n((?:\|[^\n]*\n)+)", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
C_SUFFIXES = {".c", ".h", ".def", ".inc"}


def read_rows(page: Path) -> dict[str, int]:
    """Each folder's row, counted from the top."""
    table = TABLE.search(page.read_text(encoding="utf-8"))
    if not table:
        sys.exit(f"{page}: there is no table under 'Folders'")
    return {
        folder: number
        for number, row in enumerate(table[1].splitlines())
        for folder in re.findall(r"`(\w+)/`", row.split("|")[1])
    }


def included_folders(path: Path, src: Path) -> Iterator[tuple[int, str]]:
    """For each include of a file in `src`: its line, and the folder that holds that file."""
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if include := INCLUDE.match(line):
            for base in (path.parent, src):
                header = (base / include[1]).resolve()
                if header.is_file() and header.is_relative_to(src):
                    yield number, header.relative_to(src).parts[0]
                    break


def find_faults(root: Path) -> Iterator[str]:
    src = root / "src"
    rows = read_rows(root / "docs" / "architecture.md")
    folders = {path.name for path in src.iterdir() if path.is_dir()}
    for folder in sorted(folders ^ rows.keys()):
        yield f"docs/architecture.md: {folder}/ must be both in the table and in src/"
    for folder in sorted(folders & rows.keys()):
        for path in sorted((src / folder).rglob("*")):
            if path.suffix not in C_SUFFIXES:
                continue
            for line, other in included_folders(path, src):
                if other != folder and other in rows and rows[other] <= rows[folder]:
                    place = f"{path.relative_to(root)}:{line}"
                    yield f"{place}: {other}/ is not on a row below {folder}/"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", nargs="?", type=Path, default=Path(__file__).parent.parent)
    if faults := list(find_faults(parser.parse_args().root.resolve())):
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
