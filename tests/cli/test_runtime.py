"""The CUDA runtime API on the CPU, and the api and leak checks."""

import hashlib
import os

import pytest
from harness import PROGRAMS, ROOT, marked_line, nvcc, recording, run

MISTAKES = "runtime/mistakes.cu"
FAULTS = ("illegal-address", "misaligned", "store-to-read-only")


def recorded(cuda):
    return recording(f"runtime/calls-{cuda}.txt")


def mistakes(*arguments, options=(), flags=()):
    return run(*options, nvcc(MISTAKES, *flags), *arguments)


def lines_of(stack):
    return [frame["line"] for frame in stack if frame.get("file", "").endswith("mistakes.cu")]


def by_mark(result):
    """The findings, by the comment on the line that each blames."""
    source = (PROGRAMS / MISTAKES).read_text().splitlines()
    marks = [source[lines_of(f["stack"])[0] - 1].partition("// ")[2] for f in result.findings]
    assert len(set(marks)) == len(marks)
    return dict(zip(marks, result.findings, strict=True))


@pytest.mark.parametrize("cuda", [12, 13])
@pytest.mark.parametrize("subject", recorded(13))
def test_calls_return_what_they_do_on_a_gpu(subject, cuda):
    # The memory check would skip the bad access, which must end the kernel here.
    options = ("--check", "none") if subject in FAULTS else ()
    result = run(*options, nvcc("runtime/calls.cu", "-arch=sm_90", cuda=cuda), subject)
    assert result.stdout == (recorded(13) | recorded(cuda))[subject]
    assert result.report["status"] == 0


@pytest.mark.parametrize("cuda", [12, 13])
def test_our_types_agree_with_the_headers(cuda):
    headers = sorted((ROOT / "src/cuda").rglob("abi.h"))
    version = hashlib.sha1(b"".join(path.read_bytes() for path in headers)).hexdigest()
    flags = ("-c", f"-I{ROOT / 'src'}", f"-DABI_{version}")
    assert nvcc("runtime/abi.cpp", *flags, cuda=cuda, suffix=".o").exists()


def test_a_failed_launch_says_what_was_wrong():
    result = mistakes("launches")
    found = by_mark(result)
    assert {mark: (f["count"], f["detail"]) for mark, f in found.items()} == {
        "threads": (3, "a block of 33 x 32 x 1 is 1056 threads; the limit is 1024"),
        "empty": (1, "a grid of 0 x 1 x 1 is empty"),
        "shared": (
            1,
            "asks for 65536 bytes of dynamic shared memory; the kernel's limit is 49152 until "
            "cudaFuncSetAttribute raises cudaFuncAttributeMaxDynamicSharedMemorySize",
        ),
    }
    assert {(f["kind"], f["message"], f["kernel"]) for f in found.values()} == {
        ("api-error", "launch failed with cudaErrorInvalidValue", "nothing")
    }
    assert (result.status, result.report["launches"]) == (66, 0)


def test_without_the_check_a_call_still_fails():
    result = mistakes("launches", options=("--check", "memory"))
    assert (result.status, result.findings, result.stdout) == (0, [], "cudaErrorInvalidValue\n")


def test_a_bad_copy_makes_one_finding():
    found = by_mark(mistakes("copies"))
    assert {mark: f["kind"] for mark, f in found.items()} == {
        **dict.fromkeys(["long", "offset", "direction", "variable", "wraps"], "api-error"),
        **dict.fromkeys(["unmapped", "pageable"], "api-error"),
        "freed": "use-after-free",
        "twice": "invalid-free",
    }
    assert found["long"]["detail"] == "copies 800 bytes from only 400 bytes"
    assert lines_of(found["long"]["related"][0]["stack"])[0] == marked_line(MISTAKES, "allocated")
    assert found["offset"]["detail"] == "writes 8 bytes to offset 396 of 400 bytes"
    assert "destination must be on the device" in found["direction"]["detail"]
    assert found["variable"]["detail"].endswith("16 bytes in the __device__ variable table")


def test_memory_may_not_be_freed_under_a_queued_copy():
    found = by_mark(mistakes("overtaken"))
    assert {mark: f["message"] for mark, f in found.items()} == {
        "late memset": "write of 4 bytes in freed memory",
        "late copy": "read of 4 bytes in freed memory",
    }


def test_a_queued_free_makes_room():
    result = mistakes("queued-frees")
    assert (result.findings, result.stdout) == ([], "cudaSuccess\n")


def test_a_bad_handle_is_an_error():
    found = by_mark(mistakes("handles"))
    assert list(found) == ["destroyed", "made up", "other kind", "after reset"]
    assert all(f["message"].endswith("cudaErrorInvalidResourceHandle") for f in found.values())


def test_answers_that_were_asked_for_are_no_findings():
    result = mistakes("questions")
    assert (result.status, result.findings) == (0, [])
    assert result.stdout.split() == [
        "cudaErrorNotReady",
        "cudaErrorMemoryAllocation",
        "cudaErrorInvalidValue",
        "cudaErrorInvalidValue",
        "cudaErrorHostMemoryAlreadyRegistered",
    ]


def test_a_leak_is_one_warning_for_each_site():
    result = mistakes("leaks")
    assert {mark: (f["message"], f["detail"]) for mark, f in by_mark(result).items()} == {
        "loop": ("device memory is never freed", "201 bytes in 2 allocations"),
        "pinned": ("pinned memory is never freed", "1 byte"),
        "managed": ("managed memory is never freed", "64 bytes"),
        "heap": ("memory from the device's heap is never freed", "24 bytes each, in 8 allocations"),
    }
    assert [f["count"] for f in result.findings] == [2, 1, 1, 8]
    assert result.status == 0


def test_managed_memory_may_exceed_the_devices():
    result = mistakes("oversubscribed")
    assert (result.findings, result.stdout) == ([], "cudaSuccess\ncudaSuccess\n")


def test_a_reset_hides_no_leak():
    assert by_mark(mistakes("reset"))["swept"]["detail"].endswith("left for cudaDeviceReset")


def test_a_reset_waits_for_a_waiting_kernel():
    result = mistakes("reset-while-waiting", "released")
    assert (result.status, result.stdout) == (0, "hello\ncudaSuccess\ncudaSuccess\n")
    stuck = mistakes("reset-while-waiting")
    assert [finding["kind"] for finding in stuck.findings] == ["hang"]
    assert stuck.stdout == "cudaSuccess\ncudaSuccess\n"


def test_the_exit_waits_for_a_host_function_unless_that_exits():
    assert mistakes("slow-host-function").stdout == "hello\n"
    assert mistakes("exit-in-host-function").status == 0


def test_a_destructor_may_free():
    result = mistakes("destructor")
    assert (result.findings, result.stdout) == ([], "cudaSuccess\n")


@pytest.mark.parametrize("subject", ["gives-up", "fault", "bad-free", "wrong-result"])
def test_an_error_brings_no_leaks_or_echoes(subject):
    result = mistakes(subject)
    (finding,) = result.findings
    assert finding["kind"] != "leak"
    assert "not checked: leaks (they may only follow from an error)" in result.stderr


def test_a_closed_library_starts_afresh():
    flags = ("-shared", "-Xcompiler=-fPIC,-fno-gnu-unique")
    result = mistakes("plugin", nvcc("runtime/plugin.cu", *flags, suffix=".so"))
    assert result.stdout == "102\n102\n"
    assert by_mark(result)["closed"]["detail"] == "its library was unloaded"


def test_default_streams_per_thread_do_not_wait_for_each_other():
    result = mistakes("own-streams", flags=("-arch=sm_86", "--default-stream=per-thread"))
    assert (result.status, result.stdout) == (0, "cudaSuccess\ncudaSuccess\n")


def test_the_gpu_is_the_one_that_the_program_was_built_for():
    result = mistakes("device", flags=("-arch=sm_86", "--default-stream=per-thread"))
    assert result.stdout == "8.6 101376\nhello\ncudaSuccess\n"


def test_the_wrong_gpu_fails_as_on_hardware_with_one_finding():
    result = mistakes("device", options=("--arch", "sm_80"))
    assert result.stdout == "8.0 166912\ncudaErrorNoKernelImageForDevice\n"
    (finding,) = result.findings
    assert "sm_90" in finding["detail"]


def test_kernels_that_are_not_selected_run_unchecked():
    result = mistakes("device", options=("-k", "nothing"))
    assert "hello" in result.stdout
    assert [entry["name"] for entry in result.report["unchecked"]] == ["greet"]


def test_queued_work_finishes_at_exit_unless_it_never_can():
    assert mistakes("exit", "released").stdout == "hello\n"
    stuck = mistakes("exit")
    assert (stuck.status, stuck.stdout) == (0, "")


def test_a_kernel_that_counts_its_sleeps_gives_the_host_time():
    assert mistakes("counted-sleeps").stdout == "1\n"


def test_streams_that_were_never_waited_for_do_not_slow_later_ones():
    assert run(nvcc(MISTAKES), "many-streams", timeout=20).status == 0


def test_any_amount_of_work_can_queue_behind_a_waiting_kernel():
    result = mistakes("backlog")
    assert (result.stdout, result.report["launches"]) == ("cudaSuccess\n", 3001)


def test_every_stream_waits_with_its_context():
    result = mistakes("context-wait")
    assert (result.findings, result.stdout) == ([], "cudaErrorNotReady\nhello\n")


def test_available_shared_memory_follows_attributes_from_before_a_reset_as_on_an_h200():
    assert mistakes("available-shared").stdout.split() == ["220000", "67584", "27008", "8448"]


def with_visible(devices):
    return run(nvcc(MISTAKES), "visible", env=os.environ | {"CUDA_VISIBLE_DEVICES": devices})


@pytest.mark.parametrize("devices", ["", "-1", "1,0", "abc", "GPU-zz"])
def test_the_environment_can_hide_the_device(devices):
    result = with_visible(devices)
    assert result.stdout.split() == ["cudaErrorNoDevice", "100", "cudaErrorNoDevice"]
    (finding,) = result.findings
    assert finding["detail"].startswith("CUDA_VISIBLE_DEVICES hides")


def test_the_environment_may_not_name_the_device_twice():
    (finding,) = with_visible("0,0").findings
    assert finding["detail"] == "CUDA_VISIBLE_DEVICES names device 0 twice"


@pytest.mark.parametrize("devices", ["0", "0,-1", "GPU-57617270-67"])
def test_the_environment_can_name_the_device(devices):
    assert with_visible(devices).stdout.split() == ["cudaSuccess", "0", "hello", "cudaSuccess"]


def test_what_we_lack_stops_the_run():
    result = mistakes("updatable")
    assert (result.status, result.stdout) == (125, "")
    assert "nodes that kernels can update are not supported" in result.stderr


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("", "cudaErrorInvalidKernelImage"),
        ("no code", "cudaErrorInvalidKernelImage"),
        (".version 8.0\n.target sm_75\n.entry k(", "cudaErrorInvalidPtx"),
    ],
)
def test_bad_code_fails_the_call_that_uses_it(tmp_path, text, error):
    path = tmp_path / "bad.ptx"
    path.write_text(text)
    result = mistakes("load", path)
    assert (result.status, result.stdout) == (66, f"cudaSuccess\n{error}\n")
    assert f"{path}: " in result.stderr
