"""The passes, native code and quick checks change no result, no finding and no debugger's view."""

import os
import random
import re

import pytest
from harness import BUILD, run, warpglass
from wild_kernels import WildKernel

VECTORS = ["baseline", "avx2", "avx512"]
BLOCKS, THREADS = 3, 80


def environments(kinds=VECTORS):
    for passes in ("off", "on"):
        for vectors in kinds:
            yield os.environ | {"WARPGLASS_PASSES": passes, "WARPGLASS_VECTORS": vectors}


def program(folder, seed, accesses):
    kernel = WildKernel(random.Random(seed), accesses)
    (folder / "wild.ptx").write_text(kernel.text)
    return [BUILD / "tests/run_ptx", folder / "wild.ptx", BLOCKS, THREADS], len(kernel.lines)


@pytest.mark.parametrize("seed", range(12))
def test_results_and_findings_are_the_same(tmp_path, seed):
    accesses, checks = [(0, "memory"), (0.3, "memory"), (0.1, "all"), (0.4, "all")][seed % 4]
    command, _ = program(tmp_path, seed, accesses)
    runs = [run("-j", 1, "--check", checks, *command, env=env) for env in environments()]
    status, *words = runs[0].stdout.split()
    assert status == "0", runs[0].stderr
    assert len(set(words)) > THREADS / 2
    for other in runs[1:]:
        assert (other.stdout, other.findings) == (runs[0].stdout, runs[0].findings)


CONDITIONS = ["", "if threadIdx.x % 40 == 7", "if %id > 100", "if (%r1 & 15) == 7"]
MOVES = ["continue"] * 4 + ["next", "stepi", "reverse-stepi", "reverse-step", "reverse-continue"]


@pytest.mark.parametrize("seed", range(len(CONDITIONS)))
def test_the_debugger_sees_the_same(tmp_path, seed):
    dice = random.Random(seed)
    command, line_count = program(tmp_path, seed, 0.1 * seed)
    lines = dice.sample(range(line_count // 4, line_count), 2)
    orders = [*(f"break wild.cu:{line} {CONDITIONS[seed]}" for line in lines), "run"]
    for move in dice.choices(MOVES, k=8):
        orders += ["lanes %r0", "info registers", "info warps", "disassemble", move]
    options = [word for order in orders for word in ("-ex", order)]
    sessions = [
        warpglass("debug", "-j", 1, "--batch", *options, *command, env=env)
        for env in environments(VECTORS[1:])
    ]
    (view,) = {
        re.sub(r"arg0=\w+|\b\d{14,15}\b", "", done.stdout + done.stderr) for done in sessions
    }
    assert view.count("[Thread (") > 1
    assert "signal" not in view


# Nothing reads the results that have names, so native code would rather not store them.
PASSING_VALUES = """.version 8.0
.target sm_90
.address_size 64
.visible .entry test(.param .u64 out)
{
.reg .b32 %x, %y, %z, %steady, %twice, %early, %late, %guarded;
.reg .pred %odd, %again;
.reg .b64 %out;
.loc 1 1 1
ld.param.u64 %out, [out]; ld.global.u32 %x, [%out]; mov.u32 %y, %tid.x; add.u32 %x, %x, %y;
and.b32 %y, %x, 1; setp.ne.u32 %odd, %y, 0; mov.u32 %y, %x; mov.u32 %z, %x;
LOOP:
add.u32 %late, %y, 1;
add.u32 %y, %y, 100;
add.u32 %steady, %y, 1; add.u32 %twice, %steady, %steady;
setp.lt.u32 %again, %y, 200; and.pred %odd, %odd, %again;
@%odd add.u32 %guarded, %y, 1;
@%again bra LOOP;
bra FIRST;
SECOND:
add.u32 %z, %z, 1000;
bra END;
FIRST:
add.u32 %early, %z, 1;
bra SECOND;
END:
.loc 1 2 1
st.global.u32 [%out], %z;
}
.file 1 "passing.cu"
"""


@pytest.mark.parametrize("vectors", VECTORS)
def test_the_debugger_shows_values_that_the_kernel_needs_no_more(tmp_path, vectors):
    (tmp_path / "passing.ptx").write_text(PASSING_VALUES)
    expected = {"%steady": 206, "%twice": 412, "%early": 6, "%late": 106, "%guarded": 106}
    orders = ["break passing.cu:2 if %twice == 412", "run", *(f"print/d {r}" for r in expected)]
    done = warpglass(
        "debug",
        "--batch",
        *("--check", "memory"),
        *(word for order in orders for word in ("-ex", order)),
        *(BUILD / "tests/run_ptx", tmp_path / "passing.ptx", 1, 32),
        env=os.environ | {"WARPGLASS_VECTORS": vectors},
    )
    assert "[Thread (5,0,0)" in done.stdout, done.stderr
    assert re.findall(r"\$\d = (\d+)", done.stdout) == list(map(str, expected.values()))
