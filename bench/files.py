"""The time and the peak memory of the commands that read files, on NVIDIA's large libraries."""

import statistics
import sys
from pathlib import Path

from common import RUNS, Build, Command, library, nvidia_tool, usage_of

CUOBJDUMP_RUNS = 5


def compare(ours: Command, theirs: Command, options: str, path: Path) -> None:
    """A run of each warms the page cache, and shows that they print the same."""
    commands = [[*program, *options.split(), path] for program in (ours, theirs)]
    if len({usage_of(command, keeps_output=True).output for command in commands}) > 1:
        sys.exit(f"{options} {path}: the two print different text")
    turns = ([usage_of(command) for command in commands] for _ in range(CUOBJDUMP_RUNS))
    sides = list(zip(*turns, strict=True))
    our_time, their_time = (statistics.median(run.seconds for run in side) for side in sides)
    our_peak, their_peak = (max(run.megabytes for run in side) for side in sides)
    print(
        f"{path.name.partition('.')[0]:14}{options:11}{our_time:8.3f} s{their_time:8.3f} s"
        f"{their_time / our_time:7.1f}{our_peak:7.0f} MB{their_peak:6.0f} MB"
        f"{their_peak / our_peak:7.1f}"
    )


def cuobjdump(build: Build) -> None:
    """`warpglass cuobjdump` beside NVIDIA's. Files are extracted under $TMPDIR."""
    theirs, paths = nvidia_tool("cuobjdump"), [library("libcublas"), library("libcublasLt")]
    print(f"{'':25}{'ours':>10}{'NVIDIA':>10}{'ratio':>7}{'ours':>10}{'NVIDIA':>9}{'ratio':>7}")
    for path in paths:
        for options in ("-lelf", "-res-usage", "-xelf all"):
            compare([build.warpglass, "cuobjdump"], [theirs], options, path)


def report(build: Build, words: str, subject: str, *paths: Path, runs: int = RUNS) -> None:
    command: Command = [build.warpglass, *words.split(), *paths]
    usages = [usage_of(command, may_differ=words.startswith("diff")) for _ in range(runs)]
    median = sorted(usages, key=lambda usage: usage.seconds)[runs // 2]
    print(
        f"{words:34}{subject:22}{median.seconds:7.2f} s{median.user_seconds:7.2f} s of user time"
        f"{median.megabytes:6.0f} MB"
    )


def libraries(build: Build) -> None:
    """Listing, extracting and disassembling all of a library."""
    fft, blas, blas_lt = map(library, ["libcufft", "libcublas", "libcublasLt"])
    for words in ("cuobjdump -all", "list", "list --sort size --totals", "extract --to out"):
        report(build, words, "cuFFT", fft)
    report(build, "list", "cuBLASLt", blas_lt)
    report(build, "cuobjdump -sass", "cuBLAS", blas)


def lint(build: Build) -> None:
    """The checks of images, on all of the toolkit's libraries."""
    folder = library("libcublas").parent
    size = sum(path.lstat().st_size for path in folder.iterdir())
    report(build, "lint --check images --arch h100", f"{size / 1e9:.1f} GB", folder)


def diff(build: Build) -> None:
    """Comparing the cuBLASLt of CUDA 12 with that of CUDA 13."""
    paths = library("libcublasLt", cuda=12), library("libcublasLt")
    report(build, "diff --brief --arch h100", "cuBLASLt", *paths, runs=1)
