"""Kernel time under Warpglass beside PoCL's compiled code, and how a run scales.

Usage: compare.py BUILD_FOLDER
"""

import math
import statistics
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
RUNS = 3
Command = list[str | Path]


def output_of(command: Command) -> str:
    done = subprocess.run(command, cwd=HERE, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stderr}{command[0]} ended with status {done.returncode}")
    return done.stdout


def measure(command: Command) -> dict[str, tuple[float, float]]:
    """Each kernel's seconds and checksum."""
    rows = (line.split("\t") for line in output_of(command).splitlines() if "\t" in line)
    return {name: (float(seconds), float(checksum)) for name, seconds, checksum in rows}


def compare_kernels(ours: Command, theirs: Command, peer_name: str, runs: int = RUNS) -> None:
    pairs = [(measure(ours), measure(theirs)) for _ in range(runs)]
    ratios = []
    print(f"{'kernel':12}{'Warpglass':>13}{peer_name:>13}{'ratio':>8}")
    for name in pairs[0][0]:
        if not all(math.isclose(a[name][1], b[name][1], rel_tol=1e-3) for a, b in pairs):
            sys.exit(f"{name}: the two give different results")
        mine, peer = (statistics.median(pair[side][name][0] for pair in pairs) for side in (0, 1))
        ratios.append(mine / peer)
        print(f"{name:12}{1000 * mine:10.2f} ms{1000 * peer:10.2f} ms{mine / peer:8.3f}")
    print(f"{'geometric mean':38}{statistics.geometric_mean(ratios):8.3f}")


def seconds_of(command: Command) -> float:
    start = time.perf_counter()
    output_of(command)
    return time.perf_counter() - start


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build = Path(sys.argv[1]).resolve()
    out = build / "bench"
    out.mkdir(exist_ok=True)
    for name in ("cuda", "tiny", "many"):
        output_of(["nvcc", "-O2", "-lineinfo", "-arch=sm_90", f"{name}.cu", "-o", out / name])
    output_of(["cc", "-O2", "opencl.c", "-lOpenCL", "-o", out / "opencl"])

    run: Command = [build / "warpglass", "run"]
    compare_kernels([*run, "--check", "memory", out / "cuda"], [out / "opencl"], "PoCL")
    tiny = statistics.median(seconds_of([*run, out / "tiny"]) for _ in range(21))
    print(f"a tiny program, from start to finish: {1000 * tiny:.1f} ms")
    for count in (100_000, 1_000_000):
        seconds, megabytes = output_of([*run, out / "many", str(count)]).split()
        print(
            f"{count} allocations, {count // 10} launches: {float(seconds):.2f} s, {megabytes} MB"
        )


if __name__ == "__main__":
    main()
