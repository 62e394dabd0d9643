"""What the debugger and the profile cost."""

from common import HERE, RUNS, Build, Command, compare_kernels, measure, seconds_of


def with_breakpoints(build: Build, condition: str, *words: str) -> dict[str, Command]:
    """Each kernel gets a breakpoint whose condition never holds."""
    program: Command = [build.cuda("cuda"), *words]
    options = ["--batch"]
    for number, text in enumerate((HERE / "kernels.h").read_text().splitlines(), 1):
        if "out[" in text:
            options += ["-ex", f"break kernels.h:{number} if {condition}"]
    debugged: Command = [build.warpglass, "debug", *options, "-ex", "run", *program]
    return {"debug": debugged, "run": build.run(*program)}


def debug(build: Build) -> None:
    """Running to a breakpoint, against a plain run."""
    for condition, kernels in [
        ("blockIdx.x == 99999999", []),
        ("blockIdx.x * 256 + threadIdx.x == 999999999", ["saxpy", "matmul"]),
    ]:
        print(f"if {condition}")
        commands = with_breakpoints(build, condition, *kernels)
        compare_kernels(commands)
        rounds = [[seconds_of(command) for command in commands.values()] for _ in range(RUNS)]
        debugged, plain = map(min, zip(*rounds, strict=True))
        print(f"{'the whole program':44}{debugged / plain:8.3f}")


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
