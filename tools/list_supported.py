"""Prints docs/supported.md from the tables of instructions and calls.

Usage: list_supported.py > docs/supported.md
"""

import re
import subprocess
import textwrap
from collections.abc import Iterable
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "src"

HEAD = """# Supported instructions and calls

`tools/list_supported.py` makes this page from the code's own tables. What is missing here stops a
run by name, with status 125, when the program reaches it.

## PTX instructions

A form runs if PTX allows it and its row has all its types and modifiers. Of what only hand-written
PTX has, these are refused: `.global` and `.const` variables inside a function, a register as an
array's index, `name<N>` for anything but registers, 32-bit pointers other than to shared and local
memory, and a narrower result in a 128-bit register.

| instruction | types | modifiers |
|---|---|---|"""


def rows_of(table: str, macro: str) -> list[str]:
    """The table's rows, as the preprocessor expands them through `macro`."""
    command = ["cc", "-E", "-P", "-x", "c", f"-I{SOURCE}", f"-D{macro}", str(SOURCE / table)]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [row.strip() for row in text.split("ROW")[1:]]


def words_in(literals: str) -> str:
    return " ".join("".join(re.findall(r'"([^"]*)"', literals)).split())


def print_instructions() -> None:
    macro = "WG_PTX_OP(id,text,operands,types,modifiers,...)=ROW text @ types @ modifiers"
    for row in sorted(rows_of("ptx/opcodes.def", macro)):
        name, types, modifiers = map(words_in, row.split("@"))
        print(f"| `{name}` | {types} | {modifiers} |")


def plain(name: str) -> str:
    return re.sub(r"(_v\d)?(_pt[sd][sz])?$", "", name)


def print_names(title: str, names: Iterable[str]) -> None:
    print(f"\n## {title}\n")
    print(textwrap.fill(", ".join(f"`{name}`" for name in sorted(names)), 100))


def print_calls() -> None:
    names = set(map(plain, rows_of("cuda/entry_points.def", "WG_ENTRY_POINT(name,...)=ROW name")))
    print_names("Runtime calls", (name for name in names if name.startswith("cuda")))
    print_names("Driver calls", (name for name in names if re.match("cu[A-Z]", name)))


if __name__ == "__main__":
    print(HEAD)
    print_instructions()
    print_calls()
