"""Compares `warpglass cuobjdump -sass` with NVIDIA's, on a seeded sample of each file's cubins.

NVIDIA's cuobjdump and nvdisasm must be on PATH. The speed is a ratio of CPU times. The exit status
is 1 if any instruction is wrong, as opposed to unknown.
"""

import argparse
import random
import re
import resource
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

INSTRUCTION = re.compile(r"\s*/\*([0-9a-f]{4,})\*/([^/]+)")
MOST_CUBIN_BYTES = 4 << 20  # NVIDIA's tool takes minutes over larger ones


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def listing(command: list[str | Path]) -> tuple[dict[tuple[str, str], str], float]:
    """Each instruction by its function and address, and the CPU time that it took."""
    start = children_seconds()
    printed = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
    instructions, function = {}, ""
    for line in printed.splitlines():
        if "Function :" in line:
            function = line.split()[-1]
        elif found := INSTRUCTION.match(line):
            instructions[function, found[1]] = " ".join(re.sub("[{};]", " ", found[2]).split())
    return instructions, children_seconds() - start


def sample_cubins(file: Path, count: int, only: str) -> Iterator[tuple[str, Path]]:
    with tempfile.TemporaryDirectory() as folder:
        command: list[str | Path] = ["cuobjdump", "-xelf", "all", file.resolve()]
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        by_architecture = defaultdict(list)
        for cubin in sorted(Path(folder).glob("*.cubin")):
            architecture = cubin.suffixes[-2][1:]
            if cubin.stat().st_size < MOST_CUBIN_BYTES and re.fullmatch(only, architecture):
                by_architecture[architecture].append(cubin)
        for architecture, cubins in by_architecture.items():
            for cubin in random.Random(1).sample(cubins, min(count, len(cubins))):
                yield architecture, cubin


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--sample", type=int, default=4, help="cubins a file and architecture")
    parser.add_argument("--only", default=".*", help="architectures, as a regular expression")
    parser.add_argument("--warpglass", type=Path, default=Path("build/warpglass"))
    options = parser.parse_args()

    counts: dict[str, Counter[str]] = defaultdict(Counter)
    examples: dict[tuple[str, str], str] = {}
    our_seconds = their_seconds = 0.0
    for file in options.files:
        for architecture, cubin in sample_cubins(file, options.sample, options.only):
            theirs, seconds = listing(["cuobjdump", "-sass", cubin])
            their_seconds += seconds
            ours, seconds = listing([options.warpglass, "cuobjdump", "-sass", cubin])
            our_seconds += seconds
            for place, text in theirs.items():
                mine = ours.get(place, "nothing")
                verdict = "same" if mine == text else "unknown" if "unknown" in mine else "wrong"
                counts[architecture][verdict] += 1
                if verdict != "same":
                    opcode = re.sub(r"^@\S+ ", "", text).partition(" ")[0]
                    examples[architecture, opcode] = f"{text!r}, ours {mine!r}"

    for (architecture, _), example in sorted(examples.items()):
        print(f"{architecture}: {example}")
    print(f"{'':8}{'instructions':>14}{'identical':>12}{'unknown':>9}{'wrong':>7}")
    for architecture, count in sorted(counts.items(), key=lambda item: (len(item[0]), item[0])):
        share = 100 * count["same"] / max(count.total(), 1)
        print(
            f"{architecture:8}{count.total():14,}{share:11.3f}%{count['unknown']:9}{count['wrong']:7}"
        )
    print(f"{their_seconds / max(our_seconds, 1e-3):.0f} times as fast")
    return int(any(count["wrong"] for count in counts.values()))


if __name__ == "__main__":
    sys.exit(main())
