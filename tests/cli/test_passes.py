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
