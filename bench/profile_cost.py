"""How much longer `profile` takes than `run`, without its checks and with them.

Usage: profile_cost.py BUILD_FOLDER
"""

import sys
from pathlib import Path

from compare import Command, measure, output_of, seconds_of

RUNS = 3


def times_of(command: Command, out: Path) -> dict[str, float]:
    """Each kernel's own time, and that of a whole tiny program."""
    rows = measure([*command, out / "cuda"]) | measure([*command, out / "scattered"])
    times = {name: seconds for name, (seconds, _) in rows.items()}
    times["tiny"] = min(seconds_of([*command, out / "tiny"]) for _ in range(RUNS))
    return times


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build = Path(sys.argv[1]).resolve()
    out = build / "bench"
    out.mkdir(exist_ok=True)
    for name in ("cuda", "scattered", "tiny"):
        output_of(["nvcc", "-O2", "-lineinfo", "-arch=sm_90", f"{name}.cu", "-o", out / name])

    ways = (["profile"], ["run", "--check", "none"], ["run"])
    rounds = [
        [times_of([build / "warpglass", *way, "-j", "1"], out) for way in ways] for _ in range(RUNS)
    ]
    print(f"{'':12}{'profile':>11}{'--check none':>14}{'ratio':>7}{'run':>11}{'ratio':>7}")
    for name in rounds[0][0]:
        ours, bare, checked = (
            1000 * min(times[name] for times in way) for way in zip(*rounds, strict=True)
        )
        print(
            f"{name:12}{ours:8.1f} ms{bare:11.1f} ms{ours / bare:7.2f}"
            f"{checked:8.1f} ms{ours / checked:7.2f}"
        )


if __name__ == "__main__":
    main()
