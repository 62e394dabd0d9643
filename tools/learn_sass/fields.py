"""Fields: bits that give one number of the text. They are found by flipping one bit at a time."""

import math
import random
import struct
from collections.abc import Mapping
from functools import lru_cache

from .generation import bits_in, mask_of
from .oracle import Sample
from .text import FLOAT, INTEGER

# For each float: its letter in `struct`, and its size.
FLOATS = {"f16": ("<e", 2), "f32": ("<f", 4), "f64": ("<d", 8)}
FORMATS = {INTEGER: ["u", "pc"], FLOAT: list(FLOATS)}
LAST_REGISTERS = {"R": "RZ", "UR": "URZ", "P": "PT", "UP": "UPT"}
# The states of a field, beside the particular values that it lists.
ORDINARY, POWER_OF_TWO = -1, -2


@lru_cache(maxsize=1 << 14)
def spell_float(form: str, bits: int) -> str:
    letter, size = FLOATS[form]
    (value,) = struct.unpack(letter, bits.to_bytes(size, "little"))
    sign = "-" if bits >> 8 * size - 1 else "+"
    if not math.isfinite(value):
        is_signalling = form == "f64" and not bits >> 51 & 1
        return sign + ("INF" if math.isinf(value) else "SNAN" if is_signalling else "QNAN")
    if value == 0:
        return "-0.0" if sign == "-" else "0"
    return f"{value:.20e}" if abs(value) >= 1e9 else f"{value:.20g}"


def runs_of(bits: list[int]) -> list[tuple[int, int]]:
    """The start and count of each run of consecutive bits."""
    runs: list[tuple[int, int]] = []
    for bit in bits:
        if runs and sum(runs[-1]) == bit:
            runs[-1] = runs[-1][0], runs[-1][1] + 1
        else:
            runs.append((bit, 1))
    return runs


def spell_bits(bits: list[int]) -> str:
    return ",".join(
        f"{start}+{count}" if count > 1 else str(start) for start, count in runs_of(bits)
    )


class Field:
    def __init__(self, kind: str, form: str, bits: list[int], shift: int, inverted: int) -> None:
        self.kind, self.form, self.bits = kind, form, bits
        self.shift, self.inverted = shift, inverted
        self.index = 0  # among its form's
        self.mask = sum(1 << bit for bit in bits)
        self.ones = mask_of(0, len(bits))
        self.runs = [(start, count, mask_of(0, count)) for start, count in reversed(runs_of(bits))]
        # Values for which NVIDIA may hide an operand, or use another name for the opcode.
        self.states = [ORDINARY]
        if kind in LAST_REGISTERS:
            self.states.append(self.ones ^ inverted)
        elif kind == INTEGER and len(bits) > 3:
            self.states += [0, self.ones]
        if kind == INTEGER and len(bits) == 32:
            self.states += [1, 1 << 16, 1 << 31, POWER_OF_TWO]

    def __str__(self) -> str:
        factor = f"*{1 << self.shift:#x}" if self.shift else ""
        inverted = f"^{self.inverted}" if self.inverted else ""
        return f"<{self.form} {spell_bits(self.bits)}{factor}{inverted}>"

    def read(self, word: int) -> int:
        value = 0
        for start, count, ones in self.runs:
            value = value << count | word >> start & ones
        return value

    def write(self, word: int, value: int) -> int:
        word &= ~self.mask
        for start, count, ones in reversed(self.runs):
            word |= (value & ones) << start
            value >>= count
        return word

    def spell(self, value: int, next_address: int) -> str:
        value ^= self.inverted
        if self.kind == INTEGER:
            if self.form != "u" and value > self.ones >> 1:
                value -= self.ones + 1
            return hex((value << self.shift) + (next_address if self.form == "pc" else 0))
        if self.kind == FLOAT:
            return spell_float(self.form, value << self.shift)
        is_last = value == (7 if self.kind[-1] == "P" else self.ones)
        if is_last and self.kind in LAST_REGISTERS:
            return LAST_REGISTERS[self.kind]
        return f"{self.kind}{value << self.shift}"

    def state(self, value: int) -> int:
        if value in self.states:
            return value
        return (
            POWER_OF_TWO if self.states[-1] == POWER_OF_TWO and not value & value - 1 else ORDINARY
        )

    def put_in_state(self, word: int, state: int, chance: random.Random) -> int:
        if state >= 0:
            return self.write(word, state)
        while True:
            width = len(self.bits)
            value = (
                1 << chance.randrange(width) if state == POWER_OF_TWO else chance.getrandbits(width)
            )
            if self.state(value) == state:
                return self.write(word, value)


def value_of(number: str, form: str, sample: Sample) -> int | None:
    if form in FLOATS:
        try:
            return int.from_bytes(struct.pack(FLOATS[form][0], float(number)), "little")
        except (ValueError, OverflowError):
            return None
    if form in ("u", "pc"):
        return int(number, 16) - (sample.next_address if form == "pc" else 0)
    digits = number.removeprefix(form)
    return int(digits) if digits.isdigit() else {"RZ": 255, "PT": 7, "UPT": 7}.get(number)


def fit_format(
    form: str, base: Sample, place: tuple[int, int], flips: Mapping[int, Sample]
) -> Field | None:
    operand, index = place
    kind, number = (
        base.text.operands[operand].kinds[index],
        base.text.operands[operand].numbers[index],
    )
    value = value_of(number, form, base)
    bit_of: dict[int, int] = {}
    is_signed = False
    for bit, flip in flips.items():
        other = value_of(flip.text.operands[operand].numbers[index], form, flip)
        change = 0 if value is None or other is None else value ^ other
        if abs(change).bit_count() == 1:
            weight = abs(change).bit_length() - 1
            if weight not in bit_of or bit_of.get(weight - 1) == bit - 1:
                bit_of[weight] = bit
                is_signed |= change < 0
    if not bit_of or len(runs_of(sorted(bit_of))) > 1 or (form == "pc" and not is_signed):
        return None
    bits = [bit_of[weight] for weight in sorted(bit_of)]
    for inverted in (0, 7) if kind[-1] == "P" and len(bits) == 3 else (0,):
        field = Field(kind, "s" if is_signed and form == "u" else form, bits, min(bit_of), inverted)
        if field.spell(field.read(base.word), base.next_address) == number:
            return field
    return None


def keeps_numbers(base: Sample, other: Sample, operand: int) -> bool:
    """A modifier that changes how a number is read, such as .U32, is no part of its field."""
    a, b = base.text, other.text
    is_alike = a.shape == b.shape and a.words == b.words
    return is_alike and a.operands[operand].kinds == b.operands[operand].kinds


def find_fields(base: Sample, flips: Mapping[int, Sample]) -> list[Field]:
    """From the legal words that differ from `base` in one bit."""
    found = []
    for place, operand in enumerate(base.text.operands):
        alike = {bit: flip for bit, flip in flips.items() if keeps_numbers(base, flip, place)}
        for index, kind in enumerate(operand.kinds):
            fits = (
                fit_format(form, base, (place, index), alike) for form in FORMATS.get(kind, [kind])
            )
            if best := max(filter(None, fits), key=lambda field: len(field.bits), default=None):
                found.append(best)
    return found


def number_bits(base: Sample, flips: Mapping[int, Sample]) -> list[int]:
    """The bits that change a number, and leave the text as it is otherwise."""
    mask = 0
    for bit, flip in flips.items():
        pairs = list(zip(base.text.operands, flip.text.operands, strict=False))
        is_alike = flip.text.shape == base.text.shape and flip.text.words == base.text.words
        if is_alike and all(a.pieces == b.pieces and a.kinds == b.kinds for a, b in pairs):
            mask |= any(a != b for a, b in pairs) << bit
    return bits_in(mask)
