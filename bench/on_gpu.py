"""What --gpu costs, beside the plain program and compute-sanitizer.

Usage: on_gpu.py BUILD_FOLDER
"""

import sys
from pathlib import Path

from compare import Command, compare_kernels, output_of, seconds_of


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build = Path(sys.argv[1]).resolve()
    out = build / "bench-gpu"
    out.mkdir(exist_ok=True)
    for name in ("cuda", "launches", "tiny"):
        flags = ["-O2", "-lineinfo", "-arch=native", "-DFOR_GPU"]
        output_of(["nvcc", *flags, f"{name}.cu", "-o", out / name])

    tools: dict[str, Command] = {
        "plain": [],
        "run --gpu": [build / "warpglass", "run", "--gpu"],
        "profile --gpu": [build / "warpglass", "profile", "--gpu"],
        "compute-sanitizer": ["compute-sanitizer", "--log-file", "/dev/null"],
    }
    checked: Command = [*tools["run --gpu"], out / "cuda"]
    compare_kernels(checked, [out / "cuda"], "plain", runs=1)
    compare_kernels(checked, [*tools["compute-sanitizer"], out / "cuda"], "sanitizer", runs=1)
    print(
        f"{'a launch, in microseconds':26}{'queued':>8}{'waited':>8}{'malloc':>8}  a tiny program"
    )
    for name, tool in tools.items():
        launches = output_of([*tool, out / "launches"])
        tiny = min(seconds_of([*tool, out / "tiny"]) for _ in range(2))
        print(f"{name:26}{launches}{tiny:14.2f} s")


if __name__ == "__main__":
    main()
