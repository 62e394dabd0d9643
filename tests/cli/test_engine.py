"""Compiled kernels give the results of a GPU, of the host's compiler or of the standard library."""

import os

import pytest
from harness import PROGRAMS, marked_line, nvcc, run

CLUSTERS = "engine/clusters.cu"
MACHINE = "engine/machine.cu"
DEBUG = ("-arch=sm_90", "-G")


def with_vectors(name):
    return os.environ | {"WARPGLASS_VECTORS": name}


@pytest.mark.parametrize("flags", [(), DEBUG], ids=["optimised", "debug"])
@pytest.mark.parametrize(
    ("threads", "vectors"), [(1, "baseline"), (2, "avx2"), (7, "avx512")], ids=str
)
def test_kernels_give_a_gpus_results(flags, threads, vectors):
    done = run("-j", threads, nvcc("engine/semantics.cu", *flags), env=with_vectors(vectors))
    assert done.stdout == (PROGRAMS / "engine/semantics.txt").read_text()
    assert (done.status, done.findings) == (0, [])


def test_shared_variables_lie_as_on_a_gpu():
    builds = [(), DEBUG, ("-arch=sm_90", "-rdc=true")]
    runs = [run(nvcc("engine/layout.cu", *flags)) for flags in builds]
    assert "".join(done.stdout for done in runs) == (PROGRAMS / "engine/layout.txt").read_text()
    assert [done.findings for done in runs] == [[]] * len(builds)


def test_clusters_behave_as_on_an_h100():
    done = run(nvcc(CLUSTERS))
    assert done.stdout == (PROGRAMS / "engine/clusters.txt").read_text()
    assert {finding["kind"] for finding in done.findings} == {"api-error"}


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        ("past_end", "read of 4 bytes out of bounds"),
        ("no_block", "a block that the cluster does not have"),
        ("exited", "a block that has exited"),
    ],
)
def test_a_bad_access_to_another_blocks_shared_memory_is_found(kernel, message):
    (finding,) = run(nvcc(CLUSTERS), kernel).findings
    assert message in finding["message"]
    assert finding["stack"][0]["line"] == marked_line(CLUSTERS, kernel)


def test_a_cluster_that_waits_for_itself_is_found():
    (finding,) = run(nvcc(CLUSTERS), "deadlock").findings
    assert finding["message"] == "threads wait here for others that never come"


def machine(*arguments):
    program = nvcc(MACHINE, "-gencode=arch=compute_90a,code=compute_90a", "-lineinfo")
    return run("--arch", "sm_90", program, *arguments)


def test_the_rarer_instructions_behave_as_on_an_h100():
    done = machine()
    assert done.stdout == (PROGRAMS / "engine/machine.txt").read_text()
    # That kernel races on purpose.
    assert {(found["kind"], found["kernel"]) for found in done.findings} == {("race", "in_step")}


def test_a_write_past_an_alloca_is_found():
    (finding,) = machine("past_alloca").findings
    assert finding["kind"] == "out-of-bounds"
    assert finding["stack"][0]["line"] == marked_line(MACHINE, "past_alloca")
