"""Device printf and assert."""

import signal
import subprocess

import pytest
from harness import PROGRAMS, WARPGLASS, marked_line, nvcc, run

SOURCE = "engine/printing.cu"
BUILDS = pytest.mark.parametrize(
    "flags",
    [(), ("-arch=sm_90", "-G"), ("-arch=sm_120", "-lineinfo")],
    ids=["optimised", "debug", "sm_120"],
)
MISTAKES = {
    "float for %d": "%d needs a 32-bit integer, but argument 1 is a floating-point number",
    "int for %f": "%f needs a floating-point number, but argument 1 is a 32-bit integer",
    "long long before another": "%d needs a 32-bit integer, but argument 1 is a 64-bit value",
    "long long that does not fit": "%d needs a 32-bit integer, but argument 1 is a 64-bit value",
    "int for %lld": "%lld needs a 64-bit integer, but argument 1 is a 32-bit integer",
    "int for %s": "%s needs a pointer, but argument 1 is a 32-bit integer",
    "too few": "no argument for %d",
    "none": "no argument for %d",
    "too many": "2 arguments, but its format prints 1",
    "size_t": "cannot print %zu",
    "no such conversion": "1 argument, but its format prints 0",
    "33": "33 arguments, but a GPU prints only the first 32",
    "host string": "read of 1 byte out of bounds",
}


@BUILDS
def test_sound_formats_print_and_return_what_a_gpu_does(flags):
    done = run(nvcc(SOURCE, *flags), "formats")
    assert done.stdout == (PROGRAMS / "engine/printing.txt").read_text()
    assert (done.status, done.findings) == (0, [])


@BUILDS
def test_each_mistake_is_one_finding(flags):
    done = run(nvcc(SOURCE, *flags), "mistakes")
    found = {finding["stack"][0]["line"]: finding for finding in done.findings}
    assert len(done.findings) == len(MISTAKES)
    for mark, message in MISTAKES.items():
        finding = found[marked_line(SOURCE, mark)]
        assert message in finding["message"]
        assert finding["kind"] == ("out-of-bounds" if mark == "host string" else "printf-format")
        assert finding["count"] == 6


def test_the_check_can_be_turned_off():
    assert run("--check", "leak", nvcc(SOURCE), "mistakes").findings == []


def test_megabytes_are_all_printed_in_the_same_order_on_any_number_of_cores():
    alone, together = (run("-j", threads, nvcc(SOURCE), "flood", 40).stdout for threads in (1, 6))
    expected = {f"{b} {i} {t} {0:0100}" for b in range(40) for i in range(40) for t in range(64)}
    lines = alone.splitlines()
    assert len(lines) == len(expected) + 1
    assert set(lines) == expected | {"cudaSuccess"}
    assert alone == together


@pytest.mark.parametrize(
    ("case", "status"), [("trap", "cudaErrorLaunchFailure"), ("assert", "cudaErrorAssert")]
)
def test_lines_survive_the_kernels_end(case, status):
    done = run(nvcc(SOURCE), case)
    assert done.stdout.splitlines() == [f"thread {t}" for t in range(64)] + [status]
    (finding,) = done.findings
    assert (finding["kind"], finding["stack"][0]["line"]) == ("assert", marked_line(SOURCE, case))


def test_a_failed_assert_prints_the_drivers_line_for_each_thread():
    done = run(nvcc(SOURCE), "assert")
    for thread in (5, 37):
        assert (
            f"printing.cu:{marked_line(SOURCE, 'assert')}: void last_words(__nv_bool): "
            f"block: [0,0,0], thread: [{thread},0,0] "
            "Assertion `traps || threadIdx.x % 32 != 5` failed.\n"
        ) in done.stderr
    assert done.findings[0]["count"] == 2


def test_blocks_that_take_turns_print_in_that_order():
    done = run(nvcc(SOURCE), "relay")
    assert done.stdout.splitlines()[:5] == [f"block {block}" for block in (4, 3, 2, 1, 0)]


@pytest.mark.parametrize("blocks", ["1", "2"])
def test_lines_appear_while_the_kernel_runs(blocks):
    command = [WARPGLASS, "run", "-j", "2", nvcc(SOURCE), "endless", blocks]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            assert process.stdout.readline() == b"running\n"
            assert process.poll() is None
        finally:
            process.send_signal(signal.SIGTERM)
