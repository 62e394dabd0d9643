"""Prints the figures of the manual that need no GPU.

Usage: run.py BUILD_FOLDER [PART...]
"""

import os
import sys
from collections.abc import Callable

import debug_cost
import decoder
import engine
import files
import growth
import page
import profile_cost
from common import Build, Missing

PARTS: list[Callable[[Build], None]] = [
    engine.pocl,
    engine.avx2,
    engine.checks,
    engine.threads,
    engine.start,
    engine.launches,
    engine.allocations,
    engine.thrust,
    engine.unoptimised,
    engine.shadow,
    engine.textures,
    debug_cost.debug,
    debug_cost.far_breakpoint,
    debug_cost.conditions,
    profile_cost.profile,
    page.html,
    files.cuobjdump,
    files.libraries,
    files.lint,
    files.diff,
    growth.growth,
    decoder.sass,
    decoder.sass12,
]


def main() -> None:
    parts = {part.__name__: part for part in PARTS}
    names = sys.argv[2:] or list(parts)
    if len(sys.argv) < 2 or not set(names) <= set(parts):
        sys.exit("\n".join([str(__doc__), *(f"  {n:16}{p.__doc__}" for n, p in parts.items())]))
    build = Build(sys.argv[1])
    print(f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}")
    for name in names:
        print(f"\n== {name}: {parts[name].__doc__}", flush=True)
        try:
            parts[name](build)
        except Missing as what:
            print(f"skipped: it needs {what}")


if __name__ == "__main__":
    main()
