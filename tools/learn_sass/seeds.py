"""A first word for every opcode: from real code, and from a sweep of the opcode's bits."""

import random
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .form import Form
from .generation import YIELD, Generation, bits_in, mask_of, subsets_of
from .oracle import Oracle, Sample

MOST_BYTES_A_FILE = 32 << 20
MODIFIERS = mask_of(72, 33)  # where they mostly are, since Volta


def code_sections(cubin: bytes) -> Iterator[bytes]:
    (start,), (size, count, names) = (
        struct.unpack_from("<Q", cubin, 40),
        struct.unpack_from("<3H", cubin, 58),
    )
    headers = [struct.unpack_from("<IIQQQQ", cubin, start + index * size) for index in range(count)]
    for name, _, _, _, offset, length in headers:
        if cubin.startswith(b".text.", headers[names][4] + name):
            yield cubin[offset : offset + length]


def words_in(code: bytes, generation: Generation) -> set[int]:
    if generation.size == 16:
        return {low | high << 64 for low, high in set(struct.iter_unpack("<2Q", code))}
    return {
        word | (control >> 21 * place & mask_of(0, 21)) << 105
        for control, *three in struct.iter_unpack("<4Q", code)
        for place, word in enumerate(three)
    }


def read_real_words(
    files: list[Path], architectures: list[str], generation: Generation
) -> list[int]:
    words: set[int] = set()
    for file in files:
        with tempfile.TemporaryDirectory() as folder:
            endings = ",".join(f".{name}.cubin" for name in architectures)
            subprocess.run(
                ["cuobjdump", "-xelf", endings, file.resolve(strict=True)],
                cwd=folder,
                capture_output=True,
            )
            cubins = sorted(Path(folder).iterdir())
            sections = [code for path in cubins for code in code_sections(path.read_bytes())]
        random.Random(0).shuffle(sections)
        total = 0
        for code in sections:
            if (total := total + len(code)) > MOST_BYTES_A_FILE:
                break
            words |= words_in(code, generation)
    return sorted(set(map(generation.plain, words)))


def sweep(oracle: Oracle, real: dict[int, list[int]]) -> dict[int, Sample]:
    """A legal word for each value of the opcode's bits that has one, under a few fillings."""
    generation, chance = oracle.generation, random.Random(0)
    real_words = [word for words in real.values() for word in words[:3] + words[-3:]]
    found = {sample.word & generation.opcode: sample for sample in oracle.ask(real_words) if sample}
    for attempt in range(5 if generation.size == 16 else 3):
        words = []
        for value in subsets_of(generation.opcode):
            sparse = chance.getrandbits(105) & chance.getrandbits(105) if attempt else 0
            if value not in found:
                words.append(generation.plain(sparse & ~generation.opcode | value | YIELD))
        found |= {sample.word & generation.opcode: sample for sample in oracle.ask(words) if sample}
    # An opcode whose legal words are too rare for that may have a variant that was found.
    changes = subsets_of(generation.variant)
    words = [
        s.word ^ change for v, s in found.items() for change in changes if v ^ change not in found
    ]

    return {
        sample.word & generation.opcode: sample for sample in oracle.ask(words) if sample
    } | found


def lend_words(forms: list[Form]) -> None:
    """Opcodes of one name mostly share their modifiers, some of which are legal only together."""
    by_name: dict[str, list[Form]] = {}
    for form in forms:
        by_name.setdefault(form.seed.text.words[0], []).append(form)
    for family in by_name.values():
        words = [word for form in family for word in form.some_of(form.real, 20000)]
        words += [form.seed.word for form in family]
        unlike = list({word & MODIFIERS: word for word in words}.values())
        for form in family:
            form.lent = [
                word & ~form.mask | form.seed.word & form.mask for word in form.some_of(unlike, 100)
            ]


def find_forms(oracle: Oracle, real_words: list[int]) -> list[Form]:
    """No two fit the same word. A short opcode takes in the values around it that have its name."""
    generation = oracle.generation
    real: dict[int, list[int]] = {}
    for word in real_words:
        real.setdefault(word & generation.opcode, []).append(word)
    found = sweep(oracle, real)

    forms, taken = [], set[int]()
    for value in sorted(found, key=lambda value: (-len(real.get(value, [])), value)):
        if value in taken:
            continue
        name, mask, values = found[value].text.words[0], generation.opcode, [value]
        for bit in bits_in(generation.loose_opcode):
            others = [other ^ 1 << bit for other in values]
            names = {found[other].text.words[0] for other in others if other in found}
            if names == {name} and taken.isdisjoint(others):
                mask, values = mask & ~(1 << bit), values + others
        taken.update(values)
        forms.append(
            Form(generation, mask, found[value], [word for v in values for word in real.get(v, [])])
        )
    lend_words(forms)
    return forms
