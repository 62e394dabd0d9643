"""How CPU time and peak memory grow when an input is ten times as large."""

import json
import resource
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from common import RUNS, Build, Command, Missing, output_of, tool, usage_of

HEADER = '.version 8.0\n.target sm_90\n.address_size 64\n.file 1 "made.cu"\n'


def kernel(lines: Iterable[str] = (), registers: int = 0, name: str = "test") -> str:
    """`lines` start from the thread's index in %r0, and leave their result in %sum."""
    body = "".join(f".loc 1 {number} 1\n{line}\n" for number, line in enumerate(lines, 2))
    return f""".visible .entry {name}(.param .u64 out) {{
.reg .b32 %r<{registers + 1}>, %sum; .reg .b64 %out, %at; .reg .pred %p;
.loc 1 1 1
ld.param.u64 %out, [out];
mov.u32 %r0, %tid.x;
mov.u32 %sum, 0;
mad.wide.u32 %at, %r0, 4, %out;
{body}st.global.u32 [%at], %sum;
ret;
}}
"""


def kernels(count: int) -> str:
    return kernel() + "".join(kernel(name=f"_Z4stepILi{i}EEvPj") for i in range(count))


def instructions(count: int) -> str:
    """Each has a register and a source line of its own."""
    steps = ["xor.b32 {}, {}, 0x5bd1e995;", "mad.lo.u32 {0}, {1}, {1}, %r0;"] * 4
    steps += ["st.global.u32 [%at], {1};\nadd.u32 {0}, {1}, 1;", "ld.global.u32 {}, [%at];"]
    lines = [steps[i % len(steps)].format(f"%r{i + 1}", f"%r{i}") for i in range(count)]
    return kernel([*lines, f"mov.u32 %sum, %r{count};"], count)


def labels(count: int) -> str:
    """Conditions, loops and early exits, in turn."""
    steps = [
        "setp.eq.u32 %p, %r0, {0};\n@%p bra L{0};\nadd.u32 %sum, %sum, {0};\nL{0}:",
        "mov.u32 %r{0}, 0;\nL{0}:\nadd.u32 %r{0}, %r{0}, 16;\nxor.b32 %sum, %sum, %r{0};\n"
        "setp.lt.u32 %p, %r{0}, %r0;\n@%p bra L{0};",
        "L{0}:\nsetp.eq.u32 %p, %sum, -{0};\n@%p bra done;",
    ]
    return kernel([*(steps[i % 3].format(i) for i in range(1, count)), "done:"], count)


def variables(count: int) -> str:
    declared = "".join(f".global .u32 v{i} = {i};\n" for i in range(count))
    step = "ld.global.u32 %r{0}, [v{0}];\nadd.u32 %sum, %sum, %r{0};"
    return declared + kernel(map(step.format, range(1, count)), count)


def functions(count: int) -> str:
    function = """.func (.param .b32 y) f{0}(.param .b32 x) {{
.reg .b32 %v;\nld.param.b32 %v, [x];\nadd.u32 %v, %v, {0};\nst.param.b32 [y], %v;\nret;\n}}\n"""
    call = """{{ .param .b32 x, y;\nst.param.b32 [x], %sum;\ncall.uni (y), f{0}, (x);
ld.param.b32 %sum, [y]; }}"""
    return "".join(map(function.format, range(count))) + kernel(map(call.format, range(count)))


def names(length: int) -> str:
    """A hundred kernels whose template arguments differ only in the last."""
    arguments = "".join(f"6t{i:05}" for i in range(length // 7))
    return kernel() + "".join(kernel(name=f"_Z4stepI{arguments}Li{i}EEvPj") for i in range(100))


def report(count: int) -> str:
    findings = [
        {
            "kind": "race",
            "severity": "error",
            "fingerprint": f"{i:012x}",
            "count": 1,
            "message": "read of 4 bytes of global memory",
            "kernel": f"step<{i}>",
            "stack": [{"file": "made.cu", "line": i + 1, "function": f"step<{i}>"}],
        }
        for i in range(count)
    ]
    return json.dumps({"version": 1, "findings": findings})


@dataclass
class Shape:
    name: str
    usual: int
    make: Callable[[Path, int], list[Path]]  # gives the files that take the place of {0} and {1}
    commands: list[str]


def as_ptx(write: Callable[[int], str]) -> Callable[[Path, int], list[Path]]:
    def make(stem: Path, size: int) -> list[Path]:
        stem.with_suffix(".ptx").write_text(HEADER + write(size))
        return [stem.with_suffix(".ptx")]

    return make


def as_cubin(write: Callable[[int], str]) -> Callable[[Path, int], list[Path]]:
    def make(stem: Path, size: int) -> list[Path]:
        (ptx,), cubin = as_ptx(write)(stem, size), stem.with_suffix(".cubin")
        if not cubin.exists():
            output_of([tool("ptxas"), "-arch=sm_90", "-O1", "-lineinfo", ptx, "-o", cubin])
        return [cubin]

    return make


def as_report(stem: Path, findings: int, rules: int) -> list[Path]:
    stem.with_suffix(".json").write_text(report(findings))
    stem.with_suffix(".supp").write_text("".join(f"race function=f{i}*\n" for i in range(rules)))
    return [stem.with_suffix(".json"), stem.with_suffix(".supp")]


READ = ["list {0}", "show {0}", "lint {0}", "diff {0} {0}"]
RUN = "run RUN_PTX {0} 1 32"
SASS = "cuobjdump -sass {0}"
REPORT = "report --suppress {1} --baseline {0} {0}"
SHAPES = [
    Shape("kernels in PTX", 1000, as_ptx(kernels), [*READ, RUN]),
    Shape("instructions", 10000, as_ptx(instructions), [*READ, RUN]),
    Shape("labels", 2000, as_ptx(labels), [*READ, RUN]),
    Shape("variables", 2000, as_ptx(variables), [*READ, RUN]),
    Shape("functions", 1000, as_ptx(functions), [*READ, RUN]),
    Shape("bytes a name", 1000, as_ptx(names), [*READ, RUN]),
    Shape("kernels in a cubin", 400, as_cubin(kernels), [*READ, SASS]),
    Shape("line rows", 2000, as_cubin(instructions), [*READ, SASS]),
    Shape("findings", 1000, lambda stem, size: as_report(stem, size, 10), [REPORT]),
    Shape("suppressions", 1000, lambda stem, size: as_report(stem, 100, size), [REPORT]),
]


def cost_of(command: Command) -> tuple[float, float]:
    """Milliseconds of CPU time, which GNU time gives too coarsely, and megabytes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = usage_of(command, may_differ=True).megabytes
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime), megabytes


def measure(build: Build, shape: Shape, runs: int = RUNS) -> None:
    run_ptx = build.warpglass.parent / "tests" / "run_ptx"
    if not run_ptx.exists():
        raise Missing("a build with the tests")
    stem = shape.name.replace(" ", "-")
    sizes = shape.usual, 10 * shape.usual
    inputs = [shape.make(build.programs / f"{stem}-{size}", size) for size in sizes]
    for template in shape.commands:
        words = [str(run_ptx) if word == "RUN_PTX" else word for word in template.split()]
        commands: list[Command] = [
            [build.warpglass, *(word.format(*files) for word in words)] for files in inputs
        ]
        small, large = (min(cost_of(command) for _ in range(runs)) for command in commands)
        print(
            f"{shape.usual:6} {shape.name:20}{words[0]:10}"
            f"{small[0]:7.0f} ms{large[0]:7.0f} ms{large[0] / small[0]:6.1f}"
            f"{small[1]:6.0f} MB{large[1]:6.0f} MB{large[1] / small[1]:6.1f}",
            flush=True,
        )


def growth(build: Build) -> None:
    """Inputs of a usual size and of ten times that. The least CPU time of three runs."""
    for shape in SHAPES:
        measure(build, shape)
