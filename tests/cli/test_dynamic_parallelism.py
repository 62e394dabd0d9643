"""Kernels that launch kernels, and their other calls of CUDA."""

import pytest
from harness import ROOT, USUAL_FLAGS, marked_line, nvcc, recording, run

SOURCE = "linking/dynamic.cu"
CHILD_MISTAKES = "linking/child_mistakes.cu"
RECORDED = recording("linking/dynamic.txt")
# The subjects that make a mistake, and how many findings that is.
MISTAKES = {
    "bad_streams": 6,
    "null_handles": 5,
    "shapes": 7,
    "bad_copies": 4,
    **dict.fromkeys(["bounds", "queries", "last_errors", "asserting"], 1),
    **dict.fromkeys(["many_tails", "too_deep", "raised_limit", "lowered_limit"], 1),
}


def dynamic(subject, *options):
    return run(*options, nvcc(SOURCE, *USUAL_FLAGS, "-rdc=true", "-lcudadevrt"), subject)


@pytest.mark.parametrize("subject", [s for s in RECORDED if s != "memset_value"])
def test_calls_return_what_they_do_on_an_h200(subject):
    # The memory check would skip the bad access, which must end the kernel here.
    result = dynamic(subject, *(("--check", "none") if subject == "faulting" else ()))
    assert result.stdout == RECORDED[subject]
    assert (result.report["status"], len(result.findings)) == (0, MISTAKES.get(subject, 0))


def test_a_memset_stores_its_value():
    """As cudaMemsetAsync is documented to. The H200 stores zeros, whatever a kernel asks for."""
    documented = RECORDED["memset_value"].replace("ff000000\n", "ff020202\n")
    assert dynamic("memset_value").stdout == documented != RECORDED["memset_value"]


def test_a_finding_in_a_child_says_where_it_was_launched():
    (finding,) = dynamic("faulting").findings
    assert (finding["kind"], finding["kernel"]) == ("out-of-bounds", "store")
    assert finding["stack"][0]["line"] == marked_line(SOURCE, "the child's store")
    (launch,) = finding["related"]
    assert (launch["role"], launch["stack"][-1]["function"]) == ("launched", "faulting")
    assert launch["stack"][-1]["line"] == marked_line(SOURCE, "the launch of the child")


def test_a_failed_launch_says_what_was_wrong():
    line = marked_line(SOURCE, "too many threads")
    (finding,) = [
        f for f in dynamic("shapes").findings if line in [frame["line"] for frame in f["stack"]]
    ]
    assert (finding["kernel"], finding["message"], finding["detail"]) == (
        "shapes",
        "launch failed with cudaErrorInvalidConfiguration",
        "a block of 1025 x 1 x 1 is too large; the limit in x is 1024",
    )


def child_mistakes(*arguments):
    flags = (*USUAL_FLAGS, "-rdc=true", "-lcudadevrt", "-I", str(ROOT / "include"))
    return run(nvcc(CHILD_MISTAKES, *flags), *arguments)


def test_a_child_may_use_what_the_host_gave_up_after_launching_its_parent():
    clean = child_mistakes("after")
    assert (clean.status, clean.findings, clean.report["launches"]) == (0, [], 2)
    assert {f["stack"][-1]["line"]: f["kind"] for f in child_mistakes("before").findings} == {
        marked_line(CHILD_MISTAKES, mark): "use-after-free" for mark in ("texture", "piece")
    }


def test_mistakes_in_a_kernels_calls():
    result = child_mistakes()
    expected = {
        "foreign stream": (
            "launch failed with cudaErrorInvalidValue",
            "the stream was not created by this grid, or was destroyed",
        ),
        "long": (
            "cudaMemsetAsync failed with cudaErrorInvalidValue",
            "the destination has 16 bytes from offset 4 of "
            "16 bytes in the __device__ variable cells",
        ),
        "shared": (
            "cudaMemcpyAsync failed with cudaErrorInvalidValue",
            "the source is not in global memory",
        ),
        "result": ("write of 4 bytes out of bounds", "just past the end of 4 bytes"),
        "free": ("cudaFree in a kernel of memory that needs cudaFree on the host", "4 bytes"),
    }
    assert {f["stack"][-1]["line"]: (f["message"], f["detail"]) for f in result.findings} == {
        marked_line(CHILD_MISTAKES, mark): words for mark, words in expected.items()
    }
