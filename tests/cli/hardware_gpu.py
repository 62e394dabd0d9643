"""What of --gpu needs a real one: NVIDIA's runtime, and the frameworks. See `make test-gpu`."""

import importlib.util
import subprocess
import sys

import pytest
from checking import marked_lines, own_line
from harness import PROGRAMS, USUAL_FLAGS, missing, nvcc
from on_gpu import gpu_run, unchecked, under_gpu

SOURCE = "gpu/runtime.cu"
SCRIPT = PROGRAMS / "gpu/frameworks.py"
BUILDS = {
    "static": USUAL_FLAGS,
    "shared": (*USUAL_FLAGS, "-cudart", "shared"),
    "stripped": ("-arch=sm_90", "-lineinfo", "-Xlinker", "-s"),
    "linked": (*USUAL_FLAGS, "-rdc=true"),
    "debug": ("-arch=sm_90", "-G", "-g"),
    "per_thread": (*USUAL_FLAGS, "--default-stream", "per-thread"),
    "only_ptx": ("-gencode", "arch=compute_80,code=compute_80", "-lineinfo", "-g"),
    "only_sass": ("-gencode", "arch=compute_90,code=sm_90", "-lineinfo", "-g"),
}
WAYS = ["captured", "loaded_in_capture", "built", "threads", "beside", "crowded", "child"]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


def plain_output(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def related_line(finding, role, source):
    (place,) = [place for place in finding["related"] if place["role"] == role]
    return own_line(source, place["stack"])


@pytest.mark.parametrize(
    "build, subject", [(build, "plain") for build in BUILDS] + [("static", way) for way in WAYS]
)
def test_an_overflow_is_found_and_its_absence_changes_nothing(build, subject, cache):
    program = nvcc(SOURCE, *BUILDS[build])
    clean = gpu_run(program, subject, cache=cache)
    assert (clean.findings, unchecked(clean)) == ([], {})
    assert clean.stdout == plain_output(program, subject)

    result = gpu_run(program, subject, "over", cache=cache)
    assert result.status == 66 and result.stdout.endswith(" cudaSuccess\n")
    lines = {own_line("runtime.cu", finding["stack"]) for finding in result.findings}
    assert lines == marked_lines(SOURCE, "over")
    finding = result.findings[0]
    assert (finding["detail"], finding["thread"][0]) == ("just past the end of 4096 bytes", 1023)
    if build != "stripped":
        assert related_line(finding, "allocated", "runtime.cu") in marked_lines(SOURCE, "allocated")
    if build != "stripped" and subject != "built":
        assert {related_line(finding, "launched", "runtime.cu")} == marked_lines(SOURCE, "launched")


@pytest.mark.parametrize("build", ["static", "shared", "per_thread"])
@pytest.mark.parametrize(
    "subject, message",
    [
        ("long_copy", "cudaMemcpy failed with cudaErrorInvalidValue"),
        ("wide", "launch failed with cudaErrorInvalidValue"),
        ("inner_free", "cudaFree of a pointer that is not the start of its allocation"),
    ],
)
def test_a_failed_call_has_the_runtimes_name(build, subject, message, cache):
    program = nvcc(SOURCE, *BUILDS[build])
    result = gpu_run(program, subject, cache=cache)
    (finding,) = result.findings
    assert (finding["message"], result.stdout) == (message, plain_output(program, subject))
    assert {finding["stack"][0]["line"]} == marked_lines(SOURCE, subject)


def test_checks_go_on_after_a_reset(cache):
    result = gpu_run(nvcc(SOURCE), "reset", "over", cache=cache)
    assert [(f["kind"], f["count"]) for f in result.findings][-1] == ("leak", 1)
    assert sum(f["count"] for f in result.findings if f["kind"] == "out-of-bounds") == 2


def test_memory_that_is_held_back_is_still_to_be_had(cache):
    assert gpu_run(nvcc(SOURCE), "full", cache=cache).stdout.startswith("cudaSuccess\n")


def test_a_kernel_with_no_ptx_runs_as_it_was(cache):
    program = nvcc(SOURCE, "-gencode", "arch=compute_90,code=sm_90")
    result = gpu_run(program, "plain", cache=cache)
    assert unchecked(result) == dict.fromkeys(["fill", "add_up"], "no PTX for this GPU")
    assert (result.findings, result.stdout) == ([], plain_output(program, "plain"))


def python(package):
    if not importlib.util.find_spec(package):
        missing(package)
    return [sys.executable, SCRIPT, package]


@pytest.mark.parametrize("package", ["triton", "cupy", "torch"])
def test_a_framework_gives_what_it_gives_without_us(package, cache):
    result = gpu_run(*python(package), cache=cache)
    assert (result.findings, result.status) == ([], 0)
    assert result.stdout == plain_output(*python(package))


def test_an_overflow_in_a_triton_kernel_has_its_line(cache):
    (finding,) = gpu_run(*python("triton"), "over", cache=cache).findings
    lines = SCRIPT.read_text().splitlines()
    assert lines[own_line("frameworks.py", finding["stack"]) - 1].endswith("# triton")
    assert lines[related_line(finding, "launched", "frameworks.py") - 1].endswith("triton launched")


def test_an_overflow_in_a_raw_kernel_has_its_line(cache):
    (finding,) = gpu_run(*python("cupy"), "over", cache=cache).findings
    assert (finding["kernel"], finding["stack"][0]["line"]) == ("double_up", 3)
    launched = related_line(finding, "launched", "frameworks.py")
    assert SCRIPT.read_text().splitlines()[launched - 1].endswith("cupy launched")


def test_a_profile_of_pytorch_has_its_libraries_kernels():
    result = under_gpu("profile", *python("torch"))
    assert result.stdout == plain_output(*python("torch"))
    assert any("gemm" in kernel["short_name"] for kernel in result.report["kernels"])
