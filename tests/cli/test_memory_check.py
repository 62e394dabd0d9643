"""Bad accesses in kernels: one finding for one cause, at its line, and none for near misses."""

import pytest
from harness import marked_line, nvcc, run

SOURCE = "engine/faults.cu"
OUTSIDE = "out-of-bounds"

# The buffer has 98 ints and a block has 64 threads.
FAULTS = [
    # case, kind, message, detail, first thread, threads
    ("before_start", OUTSIDE, "read of 4", "8 bytes before the start of 392 bytes", 0, 64),
    ("far_away", OUTSIDE, "write of 4", f"{2**31 - 392} bytes past the end of 392", 0, 64),
    ("straddling", OUTSIDE, "write of 16", "runs 8 bytes over the end of 392", 0, 64),
    ("atomic", OUTSIDE, "atomic update of 4", "just past the end of 392", 0, 64),
    ("update", OUTSIDE, "read of 4", "just past the end of 392", 0, 64),
    ("unrolled", OUTSIDE, "write of 4", "8 bytes past the end of 392", 0, 64),
    ("copied", OUTSIDE, "write of", "past the end of 392", 0, 64),
    ("null", OUTSIDE, "read of 4", "12 bytes from a null pointer", 0, 64),
    ("constant", OUTSIDE, "read of 4", "20 bytes in the __constant__ variable table", 5, 10),
    ("variable", OUTSIDE, "write of 4", "32 bytes in the __device__ variable counters", 8, 7),
    ("shared", OUTSIDE, "write of 4", "256 bytes in the __shared__ variable left", 63, 1),
    ("dynamic_shared", OUTSIDE, "write of 4", "16 bytes of dynamic shared memory", 4, 60),
    ("local", OUTSIDE, "read of 4", "bytes of local variables in local", 9, 1),
    ("heap", OUTSIDE, "write of 1 byte", "just past the end of 5 bytes of the device heap", 0, 64),
    ("chased", OUTSIDE, "read of 8", "88 bytes past the end of 392", 0, 64),
    ("indexed", OUTSIDE, "read of 4", "8 bytes past the end of 392", 0, 64),
    ("bad_call", OUTSIDE, "bad function pointer", "", 0, 64),
    ("misaligned", "misaligned", "write of 8", "at offset 4 of 392", 0, 64),
    ("heap_after_free", "use-after-free", "read of 4", "at offset 8 of 16", 0, 64),
    ("heap_freed_twice", "invalid-free", "already freed", "16 bytes of the device heap", 0, 64),
    ("heap_wrong_free", "invalid-free", "needs cudaFree", "392 bytes", 0, 64),
]


def lines_of(stack):
    return [frame["line"] for frame in stack if frame.get("file", "").endswith("faults.cu")]


@pytest.mark.parametrize("flags", [(), ("-arch=sm_90", "-G", "-g")], ids=["optimised", "debug"])
@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault[0])
def test_one_cause_makes_one_finding_at_its_line(fault, flags):
    case, kind, message, detail, thread, count = fault
    done = run(nvcc(SOURCE, *flags), case)
    (finding,) = done.findings
    assert (done.status, finding["kind"], finding["kernel"]) == (66, kind, case)
    assert message in finding["message"]
    assert detail in finding["detail"]
    assert marked_line(SOURCE, case) in lines_of(finding["stack"])
    assert (finding["thread"], finding["count"]) == ([thread, 0, 0], count)


@pytest.mark.parametrize("threads", [1, 5])
def test_the_lowest_thread_is_shown_and_all_are_counted_on_any_number_of_cores(threads):
    done = run("-j", threads, nvcc(SOURCE), "past_end", 500)
    (finding,) = done.findings
    assert (finding["block"], finding["thread"]) == ([1, 0, 0], [4, 0, 0])
    assert finding["count"] == 500 * 64 - 68
    assert done.stdout == "cudaSuccess 0\n", "the writes are skipped, and spare the neighbour"


def test_one_run_shows_every_bug_in_order():
    done = run(nvcc(SOURCE), "two_bugs")
    expected = [[marked_line(SOURCE, mark)] for mark in ("first bug", "second bug", "third bug")]
    assert [lines_of(finding["stack"]) for finding in done.findings] == expected


def test_a_called_function_has_its_caller_in_the_stack():
    (finding,) = run(nvcc(SOURCE), "local").findings
    assert lines_of(finding["stack"]) == [marked_line(SOURCE, m) for m in ("element", "local")]


@pytest.mark.parametrize(
    ("case", "kind", "mark"),
    [
        ("unterminated", OUTSIDE, "unterminated"),
        ("recursion", OUTSIDE, "bottomless"),
        ("deadlock", "barrier", None),
    ],
)
def test_a_kernel_that_would_never_end_is_ended(case, kind, mark):
    done = run(nvcc(SOURCE), case)
    (finding,) = done.findings
    assert (done.status, finding["kind"]) == (66, kind)
    assert not mark or marked_line(SOURCE, mark) in lines_of(finding["stack"])
    assert not done.stdout.startswith("cudaSuccess")


@pytest.mark.parametrize("case", ["past_end", "widened", "last_element"])
def test_an_access_up_to_the_last_byte_is_no_finding(case):
    done = run(nvcc(SOURCE), case)
    assert (done.status, done.findings) == (0, [])


# What an H200 gave.
@pytest.mark.parametrize(
    ("case", "status"),
    [
        ("misaligned", "cudaErrorMisalignedAddress"),
        ("null", "cudaErrorIllegalAddress"),
        ("far_away", "cudaErrorIllegalAddress"),
        ("shared", "cudaSuccess"),
        ("atomic", "cudaSuccess"),
    ],
)
def test_with_no_checks_a_bad_access_ends_as_on_hardware(case, status):
    done = run("--check", "none", nvcc(SOURCE), case)
    assert (done.status, done.findings, done.stdout) == (0, [], f"{status} 0\n")


def test_a_variable_that_is_itself_misaligned_gets_advice():
    (finding,) = run(nvcc(SOURCE), "askew").findings
    assert (finding["kind"], "__align__" in finding["advice"]) == ("misaligned", True)
    assert not run(nvcc(SOURCE), "misaligned").findings[0].get("advice")
