"""How much longer a program takes under `debug` than under `run`, with a breakpoint never met.

Usage: debug_cost.py BUILD_FOLDER
"""

import sys
from pathlib import Path

from compare import HERE, Command, compare_kernels, output_of, seconds_of

RUNS = 3


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build = Path(sys.argv[1]).resolve()
    program = build / "bench" / "cuda"
    program.parent.mkdir(exist_ok=True)
    output_of(["nvcc", "-O2", "-lineinfo", "-arch=sm_90", "cuda.cu", "-o", program])

    debug: Command = [build / "warpglass", "debug", "--batch"]
    for number, text in enumerate((HERE / "kernels.h").read_text().splitlines(), 1):
        if "out[" in text:
            debug += ["-ex", f"break kernels.h:{number} if blockIdx.x == 99999999"]
    debug += ["-ex", "run", program]
    run: Command = [build / "warpglass", "run", program]
    compare_kernels(debug, run, "run", RUNS)
    ours, plain = zip(*[(seconds_of(debug), seconds_of(run)) for _ in range(RUNS)], strict=True)
    print(f"{'the whole program':38}{min(ours) / min(plain):8.3f}")


if __name__ == "__main__":
    main()
