"""Every recorded form of an instruction, through the parser, lowering and the engine."""

import os
import sys

import pytest
from harness import PROGRAMS, ROOT, nvcc, run


def test_every_form_gives_an_h100s_bits():
    rows = (ROOT / "tests/unit/forms/h100.tsv").read_text().splitlines()
    rows.sort(key=lambda row: row.split("\t")[1])  # neighbours with the same types share inputs
    recorder = nvcc(ROOT / "tools/record_forms.cu", "-O1", "-arch=sm_90")
    done = run("--arch", "sm_90", recorder, input="\n".join(rows) + "\n")
    assert done.stdout.splitlines() == rows
    assert (done.status, done.findings) == (0, [])


@pytest.mark.parametrize("passes", ["on", "off"])
def test_every_hand_written_snippet_gives_an_h200s_results(passes):
    table, recorder = PROGRAMS / "forms/snippets.txt", ROOT / "tools/record_snippets.py"
    environment = os.environ | {"WARPGLASS_PASSES": passes}
    done = run("--arch", "sm_90", sys.executable, recorder, table, env=environment)
    assert done.stdout.splitlines() == table.read_text().splitlines(), done.stderr
    assert (done.status, done.findings) == (0, [])


def test_mathematical_functions_keep_their_documented_errors():
    done = run(nvcc("forms/library.cu", "-arch=sm_90", "--expt-relaxed-constexpr"))
    shares = dict(line.split() for line in done.stdout.splitlines())
    assert len(shares) == 72
    assert {name: share for name, share in shares.items() if not float(share) <= 1} == {}


def test_products_are_fused_with_the_sums_that_a_gpu_fuses_them_with():
    done = run(nvcc("forms/fusing.cu"))
    assert done.stdout == (ROOT / "tests/programs/forms/fusing.txt").read_text()
