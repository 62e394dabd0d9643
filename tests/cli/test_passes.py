"""The passes, native code and quick checks change no result, no finding and no debugger's view."""

import os
import random
import re

import pytest
from harness import BUILD, run, warpglass
from wild_kernels import WildKernel

VECTORS = ["baseline", "avx2", "avx512"]
BLOCKS, THREADS = 3, 80


def environments():
    for passes in ("off", "on"):
        for vectors in VECTORS:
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


@pytest.mark.parametrize(("accesses", "stop"), [(0, "Breakpoint 1, "), (0.2, "at a finding")])
def test_the_debugger_sees_the_same(tmp_path, accesses, stop):
    command, line_count = program(tmp_path, 1, accesses)
    look = ["lanes %r0", "lanes %d1", "lanes %p2", "info warps", "disassemble"]
    orders = [f"break wild.cu:{line_count - 3} if blockIdx.x == 1", "run", *look]
    orders += ["continue", *look] * 2 + ["reverse-stepi", *look] * 2
    options = [word for order in orders for word in ("-ex", order)]
    sessions = [
        warpglass("debug", "-j", 1, "--batch", *options, *command, env=env)
        for env in environments()
    ]
    (view,) = {re.sub(r"arg0=\w+", "", done.stdout) for done in sessions}
    assert stop in view
    assert [done.returncode for done in sessions] == [0] * len(sessions)
