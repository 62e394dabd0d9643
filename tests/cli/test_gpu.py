"""`run --gpu` and `profile --gpu`, over the driver API. These also run on a GPU: make test-gpu."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from checking import marked_lines, own_line
from harness import USUAL_FLAGS, WARPGLASS, nvcc, run, warpglass
from on_gpu import HAS_GPU, essence, gpu_run, unchecked, under_gpu

BUILDS = {
    "optimised": ("-arch=sm_90", "-lineinfo"),
    "debug": ("-arch=sm_90", "-G"),
}
# The kernel, its threads, a number with which it goes wrong, and one with which it does not.
FAULTS = [
    ("shifted", 128, 200, 128),
    ("shifted", 64, "neighbour", 0),
    ("shifted", 64, 1 << 20, 0),
    ("stencil", 128, 0, None),
    ("two_faults", 64, 200, 0),
    ("summed", 64, 65, 64),
    ("backwards", 64, -4, 0),
    ("wrapping", 32, 1 << 29, 30),
    ("tiled", 64, 320, 256),
    ("gather", 64, 250, 192),
    ("chosen", 64, 250, 192),
    ("chased", 1, 256, 255),
    ("follow_on", 32, 128, None),
    ("crooked", 32, 4, 1016),
    ("counted", 64, -1, 255),
    ("halo", 64, 2, 0),
    ("dynamic", 64, 1, 0),
    ("handed_shared", 64, 1, 0),
    ("handed_global", 64, 192, 191),
    ("own_array", 32, 9, 7),
    ("filtered", 32, 5, 4),
    ("tallied", 64, 1, 0),
    ("copied", 64, 33, 32),
    ("in_heap", 4, 20, 19),
    ("after_free", 1, 0, None),
    ("freed_twice", 2, 0, None),
    ("leaky", 3, 0, None),
    ("printed", 2, 0, None),
]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


def command(scenario, kernel="shifted", threads=64, n=0, build="optimised"):
    host = nvcc("gpu/host.cpp", *USUAL_FLAGS, "-cudart", "none", "-lcuda")
    kernels = nvcc("gpu/kernels.cu", *BUILDS[build], "-fatbin", suffix=".fatbin")
    return [host, kernels, scenario, kernel, threads, n]


def plain_output(words):
    if HAS_GPU:
        return subprocess.run(list(map(str, words)), capture_output=True, text=True).stdout
    return run("--check", "none", *words).stdout


def assert_clean(words, cache):
    result = gpu_run(*words, cache=cache)
    assert (result.findings, unchecked(result), result.status) == ([], {}, 0)
    assert result.stdout == plain_output(words)


def assert_as_on_cpu(words, cache):
    result = gpu_run(*words, cache=cache)
    on_cpu = run("--check", "memory,leak,api,printf", *words)
    assert on_cpu.findings
    assert len(result.findings) == len(on_cpu.findings), result.stderr
    for ours, expected in zip(result.findings, on_cpu.findings, strict=True):
        if HAS_GPU and "graph" in words:  # its launches all have one %gridid
            assert 0 < ours["count"] <= expected["count"]
            ours = ours | {"count": expected["count"]}
        assert essence(ours) == essence(expected)
    assert (result.status, result.report.get("escaped", [])) == (on_cpu.status, [])
    return result, on_cpu


@pytest.mark.parametrize("kernel, threads, wrong, right", FAULTS)
def test_a_fault_is_skipped_and_reads_as_on_the_cpu(kernel, threads, wrong, right, cache):
    if wrong in ("neighbour", 1 << 20, 1 << 29):  # there the CPU has no neighbour to land in
        result = gpu_run(*command("plain", kernel, threads, wrong), cache=cache)
        assert result.stdout.startswith("0 ") and not result.report.get("escaped")
    else:
        result, on_cpu = assert_as_on_cpu(command("plain", kernel, threads, wrong), cache)
        assert kernel == "printed" or result.stdout == on_cpu.stdout
    lines = {own_line("kernels.cu", finding["stack"]) for finding in result.findings}
    assert lines == marked_lines("gpu/kernels.cu", kernel)
    if right is not None:
        assert_clean(command("plain", kernel, threads, right), cache)


@pytest.mark.parametrize("kernel, threads, wrong, right", FAULTS[5:21:3])
def test_a_debug_build_is_checked(kernel, threads, wrong, right, cache):
    (finding,) = gpu_run(*command("plain", kernel, threads, wrong, "debug"), cache=cache).findings
    assert {own_line("kernels.cu", finding["stack"])} == marked_lines("gpu/kernels.cu", kernel)
    assert_clean(command("plain", kernel, threads, right, "debug"), cache)


@pytest.mark.parametrize("build", ["optimised", "debug"])
@pytest.mark.parametrize(
    "scenario, kernel, n",
    [
        ("end", "from_the_end", 0),
        ("biased", "from_one", 1),
        ("biased", "from_one", 200),
        ("plain", "by_distance", 0),
        ("plain", "rebased", "address"),
        ("plain", "staged", 1),
        ("plain", "roles", 8),
        ("plain", "called", 0),
        ("plain", "well_printed", 0),
    ],
)
def test_odd_ways_are_no_faults(scenario, kernel, n, build, cache):
    assert_clean(command(scenario, kernel, 64, n, build), cache)


def test_a_matrix_is_checked_to_its_last_element(cache):
    assert_clean(command("plain", "matrix", 32, 16), cache)
    result = gpu_run(*command("plain", "matrix", 32, 20), cache=cache)
    (finding,) = result.findings
    assert {own_line("kernels.cu", finding["stack"])} == marked_lines("gpu/kernels.cu", "matrix")
    assert finding["detail"] == "236 bytes past the end of 1024 bytes"


@pytest.mark.parametrize(
    "scenario, n",
    [
        *[(way, 200) for way in ("library", "address", "threads", "twice", "graph", "children")],
        *[(memory, 200) for memory in ("pinned", "managed")],
        *[(fault, 0) for fault in ("null", "stale", "stale_copy", "stale_in_stream")],
        *[(fault, 0) for fault in ("freed_again", "long_copy", "lost", "reset", "greedy")],
    ],
)
def test_the_hosts_ways_read_as_on_the_cpu(scenario, n, cache):
    assert_as_on_cpu(command(scenario, n=n), cache)


@pytest.mark.parametrize("scenario", ["library", "threads", "graph", "pooled", "registered"])
def test_the_hosts_ways_raise_no_alarm(scenario, cache):
    assert_clean(command(scenario), cache)


@pytest.mark.parametrize("scenario", ["host", "stack"])
def test_the_hosts_own_memory_is_out_of_reach(scenario, cache):
    (finding,) = gpu_run(*command(scenario), cache=cache).findings
    assert finding["detail"] == "the address is in host memory that is neither pinned nor managed"


def test_registered_memory_has_its_own_bounds(cache):
    (finding,) = gpu_run(*command("registered", n=200), cache=cache).findings
    assert finding["detail"] == "just past the end of 1024 bytes of registered memory"


def test_a_launch_that_is_too_large_says_why(cache):
    assert_as_on_cpu(command("plain", threads=2048), cache)


def test_a_program_that_never_waits_loses_no_finding(cache):
    result = gpu_run("--check", "memory", *command("hasty", n=200), cache=cache)
    assert [finding["count"] for finding in result.findings] == [8]


def test_an_assert_is_the_only_finding_of_its_kernel(cache):
    result = gpu_run(*command("plain", "asserted", 64, 63), cache=cache)
    (finding,) = result.findings
    assert (finding["message"], finding["thread"]) == ("assertion failed: T < n", [63, 0, 0])
    assert (result.stdout.split()[0], result.status) == ("710", 66)


def test_a_loop_that_finds_only_skipped_reads_is_ended(cache):
    result = gpu_run(*command("plain", "endless", 1, 2), cache=cache)
    assert [own_line("kernels.cu", finding["stack"]) for finding in result.findings] == list(
        marked_lines("gpu/kernels.cu", "endless")
    )
    assert result.stdout.split()[0] != "0"


def test_what_is_not_checked_is_listed(cache):
    result = gpu_run(*command("plain", "bulk", 4), cache=cache)
    assert unchecked(result) == {"bulk": "only its cp.async.bulk instructions"}
    assert {entry["name"] for entry in result.report["unchecked"]} >= {"init", "race", "sync"}
    assert gpu_run("--check", "memory", *command("plain"), cache=cache).report["unchecked"] == []
    assert gpu_run("--require-checked", *command("plain"), cache=cache).status == 0
    assert gpu_run("--require-checked", *command("plain", "bulk", 4), cache=cache).status == 66


def test_only_the_selected_kernels_are_checked(cache):
    words = command("plain", "halo", 64, 2)
    assert len(gpu_run("-k", "halo", *words, cache=cache).findings) == 1
    result = gpu_run("-k", "stencil", *words, cache=cache)
    assert (result.findings, unchecked(result)["halo"]) == ([], "not selected by -k")


def test_the_heap_is_given_up_if_an_unchecked_kernel_uses_it(cache):
    result = gpu_run("-k", "untidy", *command("tidied", "untidy", 1), cache=cache)
    assert (result.findings, "the device's heap" in unchecked(result)) == ([], True)


def test_runs_share_a_cache_and_survive_damage_to_it(tmp_path):
    def count_findings(_=None):
        return len(gpu_run(*command("plain", n=200), cache=tmp_path).findings)

    command("plain")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count_findings, range(4))) == [1] * 4
    (entry,) = tmp_path.iterdir()
    whole, inode = entry.read_bytes(), entry.stat().st_ino
    assert (count_findings(), entry.stat().st_ino) == (1, inode)
    for damaged in (b"", whole[:100], whole[:50] + b"?" + whole[51:]):
        entry.write_bytes(damaged)
        assert (count_findings(), len(entry.read_bytes())) == (1, len(whole))
    assert len(gpu_run(*command("plain", n=200), cache="/dev/null/none").findings) == 1


def test_a_profile_has_each_kernel_and_a_timeline():
    result = under_gpu("profile", *command("threads", threads=128))
    (kernel,) = result.report["kernels"]
    listed = warpglass("list", "--json", command("threads")[1]).stdout
    assert (kernel["short_name"], kernel["launches"]) == ("shifted", 20)
    assert (kernel["grid"], kernel["block"], kernel["shared"]) == ([2, 1, 1], [64, 1, 1], 256)
    assert f'"registers": {kernel["registers"]}' in listed
    slices = [event for event in result.report["traceEvents"] if event["ph"] == "X"]
    assert (len(slices), len({event["tid"] for event in slices})) == (20, 4)
    assert sum(event["dur"] for event in slices) == pytest.approx(kernel["total_ns"] / 1000)
    assert "in 20 launches" in result.stderr and result.status == 0


def test_a_profile_times_a_graph_as_a_whole():
    kernels = under_gpu("profile", *command("graph")).report["kernels"]
    launches = {kernel["short_name"]: kernel["launches"] for kernel in kernels}
    assert launches == {"shifted": 1, "a graph of 1 kernel": 3}


@pytest.mark.parametrize("name", ["run", "profile"])
def test_with_no_gpu_it_says_so_in_one_line(name):
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    for words in ([], ["run", "--check", "none", WARPGLASS])[: 2 - HAS_GPU]:
        done = warpglass(*words, name, "--gpu", "echo", "ran", env=environment)
        assert (done.returncode, done.stdout) == (125, "")
        assert done.stderr.startswith("warpglass: --gpu needs ")
        assert words or done.stderr.count("\n") == 1


def test_options_of_the_cpu_are_refused():
    done = warpglass("run", "--gpu", "--seed", "1", "true")
    assert (done.returncode, done.stderr.count("cannot go with --gpu")) == (125, 1)
