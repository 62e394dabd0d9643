"""How much longer a program takes under `debug` than under `run`, up to a breakpoint."""

import statistics
import sys
from pathlib import Path

from common import (
    DEBUG_FLAGS,
    HERE,
    Build,
    Command,
    compare_kernels,
    measure,
    output_of,
    seconds_of,
    usage_of,
)

RUNS = 5
SHORT_RUNS = 9
CONDITIONS = [
    "blockIdx.x == 99999999",
    "blockIdx.x * 256 + threadIdx.x == 999999999",
    "a[blockIdx.x * 256 + threadIdx.x] > 2",
]
UNNAMED_A = "((float *)arg0)["  # only -G keeps the names of parameters
WORKING_LINES = {"saxpy": "2.5f * a[i]", "matmul": "sum += a[y * n + k]"}


def programs_by_level(build: Build, name: str = "cuda") -> dict[str, Path]:
    return {"-O2": build.cuda(name), "-G": build.cuda(name, "-G", DEBUG_FLAGS)}


def debugged(build: Build, mark: str, condition: str, program: Command) -> Command:
    """With a breakpoint on each line of the kernels that holds the mark."""
    options = ["--batch"]
    for number, text in enumerate((HERE / "kernels.h").read_text().splitlines(), 1):
        if mark in text:
            options += ["-ex", f"break kernels.h:{number} if {condition}"]
    return [build.warpglass, "debug", *options, "-ex", "run", *program]


def debug(build: Build) -> None:
    """Each kernel with a breakpoint whose condition never holds, against a plain run."""
    for level, path in programs_by_level(build).items():
        commands = {"debug": debugged(build, "out[", CONDITIONS[0], [path]), "run": build.run(path)}
        print(level)
        compare_kernels(commands)
        turns = [[seconds_of(command) for command in commands.values()] for _ in range(RUNS)]
        ours, plain = map(statistics.median, zip(*turns, strict=True))
        print(f"{'whole run':12}{ours:14.2f} s{plain:14.2f} s{ours / plain:8.3f}")


def far_breakpoint(build: Build) -> None:
    """Whole runs of each kernel, up to a breakpoint in one that follows, over plain runs."""
    programs = programs_by_level(build, "far_breakpoint")
    to_last: Command = [build.warpglass, "debug", "--batch", "-ex", "break last", "-ex", "run"]
    print(f"{'':12}{''.join(f'{level:>8}' for level in programs)}")
    for kernel in measure(build.run(programs["-O2"])):
        ratios = []
        for path in programs.values():
            commands: list[Command] = [[*to_last, path, kernel], build.run(path, kernel)]
            if "Breakpoint 1, last" not in output_of(commands[0]):
                sys.exit(f"{kernel} did not come to the breakpoint")
            turns = [[seconds_of(command) for command in commands] for _ in range(SHORT_RUNS)]
            ours, plain = map(statistics.median, zip(*turns, strict=True))
            ratios.append(ours / plain)
        print(f"{kernel:12}{''.join(f'{ratio:8.2f}' for ratio in ratios)}")


def user_seconds(command: Command, kernel: str) -> float:
    usage = usage_of(command, keeps_output=True)
    if f"{kernel}\t" not in usage.output.decode():
        sys.exit(f"{usage.output.decode()}{kernel} did not run to its end")
    return usage.user_seconds


def conditions(build: Build) -> None:
    """The user time of a run with each kind of condition, over that of a plain run."""
    print(f"{'':12}{'   '.join(CONDITIONS)}")
    for kernel, mark in WORKING_LINES.items():
        for level, path in programs_by_level(build).items():
            texts = [t if level == "-G" else t.replace("a[", UNNAMED_A) for t in CONDITIONS]
            commands = [debugged(build, mark, text, [path, kernel]) for text in texts]
            commands.append(build.run(path, kernel))
            turns = [[user_seconds(command, kernel) for command in commands] for _ in range(RUNS)]
            *times, plain = map(statistics.median, zip(*turns, strict=True))
            cells = (f"{t / plain:{len(c)}.2f}" for t, c in zip(times, CONDITIONS, strict=True))
            print(f"{kernel:7}{level:5}{'   '.join(cells)}")


if __name__ == "__main__":
    debug(Build(sys.argv[1]))
