"""An instruction's text, taken apart."""

import re
from functools import lru_cache
from typing import NamedTuple

NUMBER = re.compile(
    r"(?<![\w.])("
    r"(?:U?R|U?P|S?B|SR)\d+|U?RZ|U?PT|-?0x[0-9a-f]+|[-+](?:INF|[QS]NAN)|-?\d+(?:\.\d+)?(?:e[-+]\d+)?"
    r")(?!\w)"
)
LETTERS = re.compile(r"UR|UP|SB|SR|R|P|B")
INTEGER, FLOAT = "integer", "float"


class Operand(NamedTuple):
    pieces: tuple[str, ...]  # the text before, between and after its numbers
    numbers: tuple[str, ...]  # registers too
    kinds: tuple[str, ...]  # of each number: INTEGER, FLOAT, or a register's letters


class Text(NamedTuple):
    words: tuple[str, ...]  # the opcode, then each modifier with its dot
    operands: tuple[Operand, ...]  # the guard comes first, even if it is empty
    shape: tuple[bool, ...]  # which operands are predicates, which come and go the most


def kind_of(number: str) -> str:
    letters = LETTERS.match(number)
    return letters[0] if letters else INTEGER if "0x" in number else FLOAT


@lru_cache(maxsize=1 << 16)
def parse_operand(text: str) -> tuple[Operand, bool]:
    # Sets, as in DEPBAR {1,0}, are no numbers.
    parts = [text] if "{" in text else NUMBER.split(text)
    kinds = tuple(map(kind_of, parts[1::2]))
    return Operand(tuple(parts[::2]), tuple(parts[1::2]), kinds), kinds in (("P",), ("UP",))


@lru_cache(maxsize=1 << 16)
def parse_mnemonic(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\.?[^.]+", text))


def parse(line: str) -> Text | None:
    """None for what nvdisasm prints but does not vouch for."""
    if "INVALID" in line or "??" in line or "<" in line or "$" in line:
        return None
    if "INF" in line or "NAN" in line:
        line = re.sub(r"([-+](?:INF|[QS]NAN)) ", r"\1", line)
    guard = ""
    if line[0] == "@":
        guard, _, line = line.partition(" ")
    mnemonic, _, rest = line.strip().partition(" ")
    parsed = [parse_operand(operand.strip()) for operand in rest.split(", ")] if rest else []
    operands = (parse_operand(guard)[0], *[operand for operand, _ in parsed])
    return Text(parse_mnemonic(mnemonic), operands, tuple([flag for _, flag in parsed]))
