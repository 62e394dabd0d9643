"""What the benchmarks share: building their programs, finding tools, and timing commands."""

import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
RUNS = 3
USUAL_FLAGS = ("-O2", "-lineinfo", "-arch=sm_90")
DEBUG_FLAGS = ("-G", "-arch=sm_90")
Command = Sequence[str | Path]


class Missing(Exception):
    """A part cannot run without this."""


def tool(name: str, folder: str | Path | None = None) -> Path:
    found = (folder and shutil.which(name, path=folder)) or shutil.which(name)
    if not found:
        raise Missing(name)
    return Path(found)


def nvcc(cuda: int = 13) -> Path:
    if cuda == 13:
        return tool("nvcc")
    if "WARPGLASS_NVCC12" not in os.environ:
        raise Missing("CUDA 12's nvcc in WARPGLASS_NVCC12")
    return tool(os.environ["WARPGLASS_NVCC12"])


def toolkit(cuda: int = 13) -> Path:
    return nvcc(cuda).resolve().parents[1]


def nvidia_tool(name: str) -> Path:
    return tool(name, os.environ.get("WARPGLASS_NVIDIA_TOOLS") or toolkit() / "bin")


def library(name: str, cuda: int = 13) -> Path:
    """Such as libcublas, from the toolkit."""
    for path in sorted(toolkit(cuda).glob(f"lib*/{name}.so*")):
        return path.resolve()
    raise Missing(f"{name} in CUDA {cuda}'s toolkit")


def output_of(command: Command, folder: Path = HERE) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}{command[0]} ended with status {done.returncode}")
    return done.stdout


class Build:
    """A build folder, in which the benchmarks keep their programs too."""

    def __init__(self, folder: str) -> None:
        self.warpglass = Path(folder).resolve() / "warpglass"
        self.programs = self.warpglass.parent / "bench"
        self.programs.mkdir(exist_ok=True)

    def compile(self, compiler: Path, source: Path, flags: Sequence[str], name: str) -> Path:
        output = self.programs / name
        inputs = [source, compiler, *source.parent.glob("*.h"), *HERE.glob("*.py")]
        if not output.exists() or output.stat().st_mtime < max(p.stat().st_mtime for p in inputs):
            output_of([compiler, source, *flags, "-o", output])
        return output

    def cuda(self, name: str, variant: str = "", flags: Sequence[str] = USUAL_FLAGS) -> Path:
        return self.compile(nvcc(), HERE / f"{name}.cu", flags, name + variant)

    def run(self, *words: str | Path) -> Command:
        return [self.warpglass, "run", *words]


def seconds_of(command: Command) -> float:
    start = time.perf_counter()
    output_of(command)
    return time.perf_counter() - start


@dataclass
class Usage:
    seconds: float
    user_seconds: float
    cpu_seconds: float
    megabytes: float
    output: bytes


def usage_of(command: Command, keeps_output: bool = False, may_differ: bool = False) -> Usage:
    """GNU time starts the command, because a child of Python begins with Python's peak."""
    timed: Command = [tool("time"), "--quiet", "--format=%U %S %M", "--output=usage", *command]
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "output") if keeps_output else Path(os.devnull)
        with output.open("wb") as file:
            start = time.perf_counter()
            done = subprocess.run(timed, cwd=folder, stdout=file, stderr=subprocess.PIPE, text=True)
            seconds = time.perf_counter() - start
        if done.returncode > may_differ:
            sys.exit(f"{done.stderr}{command[0]} ended with status {done.returncode}")
        user, system, kilobytes = map(float, Path(folder, "usage").read_text().split())
        return Usage(seconds, user, user + system, kilobytes / 1024, output.read_bytes())


def measure(command: Command) -> dict[str, tuple[float, float]]:
    """Each kernel's seconds and checksum."""
    rows = (line.split("\t") for line in output_of(command).splitlines() if "\t" in line)
    return {name: (float(seconds), float(checksum)) for name, seconds, checksum in rows}


def compare_kernels(commands: dict[str, Command], runs: int = RUNS) -> None:
    """The two named commands take turns. The ratio is the first one's median to the second's."""
    pairs = [[measure(command) for command in commands.values()] for _ in range(runs)]
    ratios = []
    print(f"{'kernel':12}{''.join(f'{name:>16}' for name in commands)}{'ratio':>8}")
    for name in pairs[0][0]:
        if not all(math.isclose(a[name][1], b[name][1], rel_tol=1e-3) for a, b in pairs):
            sys.exit(f"{name}: the two give different results")
        one, other = (statistics.median(pair[side][name][0] for pair in pairs) for side in (0, 1))
        ratios.append(one / other)
        print(f"{name:12}{1000 * one:13.2f} ms{1000 * other:13.2f} ms{one / other:8.3f}")
    print(f"{'geometric mean':44}{statistics.geometric_mean(ratios):8.3f}")
