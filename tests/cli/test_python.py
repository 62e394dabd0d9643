"""Python programs. WARPGLASS_PYTHON names an interpreter with .ci/python-programs.txt installed."""

import os
from pathlib import Path

import pytest
from harness import CACHE, NVCC, PROGRAMS, missing, run

BINDINGS, NUMBA = "jit/use_bindings.py", "jit/use_numba.py"


def python(*arguments):
    interpreter = os.environ.get("WARPGLASS_PYTHON") or missing("a Python in WARPGLASS_PYTHON")
    toolkit = Path(NVCC[13] or missing("nvcc")).resolve().parents[1]
    # Compiling the packages takes longer than the tests, so their bytecode is kept.
    bytecode = {"PYTHONPYCACHEPREFIX": str(CACHE / "python"), "PYTHONDONTWRITEBYTECODE": ""}
    # NumPy's threads spin as they wait for work that never comes.
    environment = os.environ | bytecode | {"CUDA_HOME": str(toolkit), "OPENBLAS_NUM_THREADS": "1"}
    return run(interpreter, *arguments, env=environment, cwd=PROGRAMS)


def own_place(stack):
    frame = next(frame for frame in stack if not frame.get("library"))
    return str(Path(frame["file"]).relative_to(PROGRAMS)), frame["line"]


def marked(source, mark):
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = [n for n, line in enumerate(lines, 1) if line.endswith(f"# {mark}")]
    return source, number


def related(finding):
    return {entry["role"]: own_place(entry["stack"]) for entry in finding["related"]}


@pytest.mark.parametrize("how, output", [("both_apis", "[0 1 4 9] 9\n"), ("core", "[0 1 4 9]\n")])
def test_cuda_python(how, output):
    result = python(BINDINGS, how)
    assert (result.status, result.stdout, result.findings) == (0, output, []), result.stderr


def test_findings_name_pythons_lines():
    overrun, failure, leak = python(BINDINGS, "mistakes").findings
    assert (overrun["kind"], overrun["stack"][0]["line"]) == ("out-of-bounds", 3)
    allocation = marked(BINDINGS, "allocation")
    assert related(overrun) == {"allocated": allocation, "launched": marked(BINDINGS, "launch")}
    assert failure["kind"] == "api-error"
    assert own_place(failure["stack"]) == marked(BINDINGS, "ignored")
    assert (leak["kind"], own_place(leak["stack"])) == ("leak", allocation)


def test_unsupported_call_of_the_bindings_stops_by_name():
    result = python(BINDINGS, "unsupported")
    assert result.status == 125
    assert "cudaGraphicsUnregisterResource is not supported" in result.stderr
    assert f"use_bindings.py:{marked(BINDINGS, 'unsupported')[1]}" in result.stderr


def test_numba_under_pytest_has_its_one_bug_and_no_other_finding():
    result = python("-m", "pytest", "-q", NUMBA)
    assert (result.status, result.report["status"]) == (66, 0), result.stdout
    assert "4 passed" in result.stdout
    (finding,) = result.findings
    assert (finding["kind"], own_place(finding["stack"])) == (
        "out-of-bounds",
        marked(NUMBA, "store"),
    )
    assert related(finding) == {
        "allocated": marked(NUMBA, "allocation"),
        "launched": marked(NUMBA, "launch"),
    }


def test_numba_in_a_forked_worker():
    result = python(NUMBA, "fork")
    assert (result.status, result.findings) == (0, []), result.stderr
    assert result.stdout == f"{[float(sum(range(count))) for count in (64, 128)]}\n"
