"""nvdisasm, as a function from words to texts."""

import re
import subprocess
import tempfile
from dataclasses import dataclass, field

from .generation import YIELD, Generation, generation_of, mask_of
from .text import Text, parse

LINE = re.compile(r"^\s+/\*([0-9a-f]+)\*/\s+([^;\n]*[^;\s])\s*;", re.MULTILINE)
BAD_ADDRESS = re.compile(r"at address 0x([0-9a-f]+)")
BATCH = 90000
START = mask_of(0, 63)


@dataclass(slots=True)
class Sample:
    word: int
    next_address: int  # that branches count from
    text: Text
    # For each number of each operand, a bit for every field of its form that gives that number.
    matches: list[tuple[int, ...]] = field(default_factory=list)
    states: list[int] = field(default_factory=list)  # of each field of its form


class Oracle:
    def __init__(self, architecture: str) -> None:
        self.flag = architecture.replace("sm_", "SM")
        self.generation: Generation = generation_of(architecture)
        self.probes = 0

    def ask(self, words: list[int]) -> list[Sample | None]:
        """None for an illegal word."""
        self.probes += len(words)
        answers: list[Sample | None] = []
        for start in range(0, len(words), BATCH):
            answers += self.ask_batch(words[start : start + BATCH])
        return answers

    def address_of(self, index: int) -> int:
        return 16 * index if self.generation.size == 16 else 8 * (index + index // 3 + 1)

    def encode(self, words: list[int]) -> bytes:
        if self.generation.size == 16:
            return b"".join([word.to_bytes(16, "little") for word in words])
        parts: list[int] = []
        padded = words + [self.generation.plain(self.generation.nop | YIELD)] * (-len(words) % 3)
        for start in range(0, len(padded), 3):
            three = padded[start : start + 3]
            parts.append(sum(word >> 105 << 21 * place for place, word in enumerate(three)))
            parts += [word & mask_of(0, 64) for word in three]
        return b"".join([part.to_bytes(8, "little") for part in parts])

    def run(self, words: list[int]) -> subprocess.CompletedProcess[str]:
        with tempfile.NamedTemporaryFile() as file:
            file.write(self.encode(words))
            file.flush()
            command = ["nvdisasm", "-b", self.flag, file.name]
            return subprocess.run(command, capture_output=True, text=True, errors="replace")

    def ask_batch(self, words: list[int]) -> list[Sample | None]:
        """One illegal word silences nvdisasm, but it names them: ask again with NOPs there."""
        index_of = {self.address_of(index): index for index in range(len(words))}
        # It refuses a word that starts with 63 zeros without naming it, which costs a long search.
        illegal = {index for index, word in enumerate(words) if not word & START}
        nop = self.generation.plain(self.generation.nop | YIELD)
        asked = [nop if index in illegal else word for index, word in enumerate(words)]
        while (done := self.run(asked)).returncode:
            addresses = (int(address, 16) for address in BAD_ADDRESS.findall(done.stderr))
            named = {index_of[address] for address in addresses if address in index_of} - illegal
            if not named:
                return self.ask_halves(words, done.stderr)
            illegal |= named
            for index in named:
                asked[index] = nop

        answers: list[Sample | None] = [None] * len(words)
        for digits, line in LINE.findall(done.stdout):
            address = int(digits, 16)
            index = index_of.get(address, -1)
            if index >= 0 and index not in illegal and (text := parse(line)):
                answers[index] = Sample(words[index], address + self.generation.size, text)
        return answers

    def ask_halves(self, words: list[int], complaint: str) -> list[Sample | None]:
        """For a failure that names no word."""
        if "not defined for option" in complaint:
            raise SystemExit(complaint.strip())
        if len(words) == 1:
            return [None]
        return self.ask_batch(words[: len(words) // 2]) + self.ask_batch(words[len(words) // 2 :])
