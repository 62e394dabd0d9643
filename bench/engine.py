"""The speed and the memory of `warpglass run`."""

import os
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import (
    DEBUG_FLAGS,
    HERE,
    RUNS,
    Build,
    Command,
    Missing,
    compare_kernels,
    measure,
    output_of,
    seconds_of,
    tool,
)

COMPUTE_BOUND = ("matmul", "tiled", "mandelbrot", "nbody")
SHORT_RUNS = 21
THREAD_RUNS = 15
SHADOWED_MEBIBYTES = 256  # what shadow.cu touches


def beside_pocl(build: Build, prefix: Command) -> None:
    if not any(Path("/etc/OpenCL/vendors").glob("pocl*.icd")):
        raise Missing("PoCL")
    opencl = build.compile(tool("cc"), HERE / "opencl.c", ["-O2", "-lOpenCL"], "opencl")
    ours = [*prefix, *build.run("--check", "memory", build.cuda("cuda"))]
    compare_kernels({"Warpglass": ours, "PoCL": [opencl]})


def pocl(build: Build) -> None:
    """The memory check on the widest vectors, against PoCL's compiled code."""
    beside_pocl(build, ["env", "-u", "WARPGLASS_VECTORS"])


def avx2(build: Build) -> None:
    """The same with WARPGLASS_VECTORS=avx2."""
    if "avx2" not in Path("/proc/cpuinfo").read_text().split():
        raise Missing("a processor with AVX2")
    beside_pocl(build, ["env", "WARPGLASS_VECTORS=avx2"])


def checks(build: Build) -> None:
    """The default checks, against the memory check alone."""
    program = build.cuda("cuda")
    compare_kernels(
        {"default": build.run(program), "memory": build.run("--check", "memory", program)}
    )


def kernel_seconds(command: Command, copies: int) -> float:
    """The mean time of the command's one kernel, with that many processes at once."""
    with ThreadPoolExecutor(copies) as pool:
        results = list(pool.map(measure, [command] * copies))
    return statistics.mean(seconds for result in results for seconds, _ in result.values())


def threads(build: Build) -> None:
    """One thread against two, with the memory check. Two processes show what the cores allow."""
    if len(os.sched_getaffinity(0)) < 2:
        raise Missing("a second core")
    print(f"{'kernel':12}{'-j 1':>12}{'two threads':>14}{'two processes':>16}")
    gains = []
    for kernel in COMPUTE_BOUND:
        one, two = (
            build.run("-j", n, "--check", "memory", build.cuda("cuda"), kernel) for n in "12"
        )
        turns = [
            (kernel_seconds(one, 1), kernel_seconds(two, 1), kernel_seconds(one, 2) / 2)
            for _ in range(THREAD_RUNS)
        ]
        alone, threaded, apart = map(statistics.median, zip(*turns, strict=True))
        gains.append((alone / threaded, alone / apart))
        print(f"{kernel:12}{1000 * alone:9.2f} ms{alone / threaded:14.2f}{alone / apart:16.2f}")
    of_threads, of_processes = map(statistics.geometric_mean, zip(*gains, strict=True))
    print(f"{'geometric mean':24}{of_threads:14.2f}{of_processes:16.2f}")


def seconds_to_first_kernel(command: Command) -> float:
    """The program prints the time by the same clock."""
    start = time.clock_gettime(time.CLOCK_MONOTONIC)
    return float(output_of(command)) - start


def start(build: Build) -> None:
    """A tiny program, and a large one's first kernel, from the start of `warpglass run`."""
    tiny, large = build.run(build.cuda("tiny")), build.cuda("algorithms")
    seconds = statistics.median(seconds_of(tiny) for _ in range(SHORT_RUNS))
    print(f"a tiny program, from start to finish: {1000 * seconds:.1f} ms")
    size = len(output_of([build.warpglass, "cuobjdump", "-ptx", large]))
    seconds = statistics.median(
        seconds_to_first_kernel(build.run(large)) for _ in range(SHORT_RUNS)
    )
    print(f"Thrust with {size / 1e6:.1f} MB of PTX, to its first kernel's end: ", end="")
    print(f"{1000 * seconds:.1f} ms")


def launches(build: Build) -> None:
    """An empty launch, with the default checks."""
    program = build.cuda("empty")
    alone, together = (
        dict(line.split("\t") for line in output_of(build.run(*words, program)).splitlines())
        for words in (["-j", "1"], [])
    )
    print(f"{'':16}{'-j 1':>11}{'all cores':>11}")
    for shape in alone:
        print(f"{shape:16}{float(alone[shape]):8.2f} µs{float(together[shape]):8.2f} µs")


def allocations(build: Build) -> None:
    """Many live allocations, with the default checks."""
    for count in (100_000, 1_000_000):
        seconds, megabytes = output_of(build.run(build.cuda("many"), str(count))).split()
        print(f"{count:,} allocations, {count // 10:,} launches: ", end="")
        print(f"{float(seconds):.2f} s, {megabytes} MB")


def thrust(build: Build) -> None:
    """A Thrust sort of a million numbers, and a dozen other algorithms."""
    words: Command = [build.cuda("algorithms"), "1000000"]
    compare_kernels(
        {"default": build.run(*words), "memory": build.run("--check", "memory", *words)}
    )


def unoptimised(build: Build) -> None:
    """A -G build against an optimised one, with the memory check."""
    programs = {"-G": build.cuda("cuda", "-G", DEBUG_FLAGS), "-O2": build.cuda("cuda")}
    compare_kernels(
        {name: build.run("--check", "memory", path) for name, path in programs.items()}, runs=1
    )


def shadow(build: Build) -> None:
    """The memory that the race and init checks take."""
    for pattern, meaning in [("copy", "a copy"), ("swap", "a stencil, back and forth")]:
        checked, bare = (
            int(output_of(build.run("--check", names, build.cuda("shadow"), pattern)).split()[0])
            for names in ("default", "memory")
        )
        print(f"{meaning}: {(checked - bare) / SHADOWED_MEBIBYTES:.1f} times what is touched")


def textures(build: Build) -> None:
    """Texture reads on one thread, with the default checks."""
    runs = [measure(build.run("-j", "1", build.cuda("textures"))) for _ in range(RUNS)]
    for name, (_, reads) in runs[0].items():
        seconds = statistics.median(run[name][0] for run in runs)
        print(f"{name}: {reads / seconds / 1e6:.1f} million reads a second")
