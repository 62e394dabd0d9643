"""Graphs, stream capture and memory pools."""

import pytest
from harness import BUILD, marked_line, nvcc, recording, run

MISTAKES = "runtime/graph_mistakes.cu"


@pytest.mark.parametrize("cuda", [12, 13])
@pytest.mark.parametrize("subject", recording("runtime/graphs-13.txt"))
def test_calls_return_what_they_do_on_a_gpu(subject, cuda):
    # Only linking depends on the build, so the plain and the sanitized one share the object.
    code = nvcc("runtime/graphs.cu", "-arch=sm_90", "-c", cuda=cuda, suffix=".o")
    flags = ("-arch=sm_90", f"-L{BUILD / 'lib/warpglass'}", "-lcuda")
    result = run(nvcc(code, *flags, cuda=cuda), subject)
    recorded = recording("runtime/graphs-13.txt") | recording(f"runtime/graphs-{cuda}.txt")
    assert result.stdout == recorded[subject]
    assert result.report["status"] == 0


def line_of(stack):
    return next(f["line"] for f in stack if f.get("file", "").endswith("graph_mistakes.cu"))


def test_a_use_after_a_graphs_free_names_the_calls_that_were_captured():
    (finding,) = run(nvcc(MISTAKES), "early-free").findings
    assert (finding["kind"], finding["count"]) == ("use-after-free", 3)
    assert {entry["role"]: line_of(entry["stack"]) for entry in finding["related"]} == {
        "allocated": marked_line(MISTAKES, "allocation"),
        "freed": marked_line(MISTAKES, "free"),
        "launched": marked_line(MISTAKES, "launch"),
    }


@pytest.mark.parametrize(
    ("subject", "kind", "mark"),
    [("stale-copy", "use-after-free", "copy"), ("malloc-in-capture", "api-error", "forbidden")],
)
def test_one_mistake_is_one_finding(subject, kind, mark):
    (finding,) = run(nvcc(MISTAKES), subject).findings
    assert (finding["kind"], line_of(finding["stack"])) == (kind, marked_line(MISTAKES, mark))


def test_a_loop_can_wait_for_the_host():
    result = run(nvcc(MISTAKES), "loop-for-host")
    assert (result.findings, result.stdout) == ([], "cudaErrorNotReady\ncudaSuccess\n")


def test_an_endless_loop_does_not_hold_up_the_exit():
    result = run(nvcc(MISTAKES), "endless-loop", timeout=60)
    assert (result.status, result.findings) == (0, [])
