"""How much longer `profile` takes than `run`."""

from common import RUNS, Build, Command, measure, seconds_of


def times_of(build: Build, way: Command) -> dict[str, float]:
    """Each kernel's own time, and that of a whole tiny program."""
    command: Command = [build.warpglass, *way, "-j", "1"]
    rows = measure([*command, build.cuda("cuda")]) | measure([*command, build.cuda("scattered")])
    times = {name: seconds for name, (seconds, _) in rows.items()}
    tiny = [*command, build.cuda("tiny")]
    return times | {"tiny": min(seconds_of(tiny) for _ in range(RUNS))}


def profile(build: Build) -> None:
    """`profile` on one thread, against `run` without its checks and with them."""
    ways = (["profile"], ["run", "--check", "none"], ["run"])
    rounds = [[times_of(build, way) for way in ways] for _ in range(RUNS)]
    print(f"{'':12}{'profile':>11}{'--check none':>14}{'ratio':>7}{'run':>11}{'ratio':>7}")
    for name in rounds[0][0]:
        ours, bare, checked = (
            1000 * min(times[name] for times in way) for way in zip(*rounds, strict=True)
        )
        print(
            f"{name:12}{ours:8.1f} ms{bare:11.1f} ms{ours / bare:7.2f}"
            f"{checked:8.1f} ms{ours / checked:7.2f}"
        )
