"""What --gpu costs, beside the plain program and compute-sanitizer.

Usage: on_gpu.py BUILD_FOLDER
"""

import sys

from common import Build, Command, compare_kernels, output_of, seconds_of


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build = Build(sys.argv[1])
    flags = ["-O2", "-lineinfo", "-arch=native", "-DFOR_GPU"]
    kernels, launches, tiny = (
        build.cuda(name, "-gpu", flags) for name in ("cuda", "launches", "tiny")
    )

    tools: dict[str, Command] = {
        "plain": [],
        "run --gpu": [build.warpglass, "run", "--gpu"],
        "profile --gpu": [build.warpglass, "profile", "--gpu"],
        "compute-sanitizer": ["compute-sanitizer", "--log-file", "/dev/null"],
    }
    checked: Command = [*tools["run --gpu"], kernels]
    compare_kernels({"Warpglass": checked, "plain": [kernels]}, runs=1)
    sanitized = [*tools["compute-sanitizer"], kernels]
    compare_kernels({"Warpglass": checked, "sanitizer": sanitized}, runs=1)
    print(
        f"{'a launch, in microseconds':26}{'queued':>8}{'waited':>8}{'malloc':>8}  a tiny program"
    )
    for name, tool in tools.items():
        costs = output_of([*tool, launches])
        seconds = min(seconds_of([*tool, tiny]) for _ in range(2))
        print(f"{name:26}{costs}{seconds:14.2f} s")


if __name__ == "__main__":
    main()
