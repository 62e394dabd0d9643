"""Getting into programs however they were built, and refusing those that we cannot get into."""

import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BUILD, NVCC, PROGRAMS, ROOT, USUAL_FLAGS, marked_line, missing, nvcc, run

FOLDER = PROGRAMS / "injection"
LIBRARIES = BUILD / "lib" / "warpglass"
PRELOADED = LIBRARIES / "libwarpglass-cpu.so"
SHARED = ("-cudart", "shared")
BOTH_VERSIONS = pytest.mark.parametrize("cuda", [12, 13])


def link(*flags, cuda=13, compiled=USUAL_FLAGS, suffix=""):
    """Link work.cu. Compiling is slow and linking is quick, so most builds share one object."""
    code = nvcc("injection/work.cu", "-c", "-Xcompiler", "-fPIC", *compiled, cuda=cuda, suffix=".o")
    names = nvcc("injection/own_names.c", "-c", "-Xcompiler", "-fPIC", suffix=".o")
    # The user's own cudaCheck lands right in front of the runtime.
    return nvcc(names, "--no-device-link", code, *flags, cuda=cuda, suffix=suffix)


def executable(*flags, **options):
    return link(nvcc("injection/main.c", "-c", suffix=".o"), *flags, **options)


def library(*flags, **options):
    return link("-shared", *flags, suffix=".so", **options)


def toolkit_runtime(cuda, folder):
    """NVIDIA's own libcudart, which the linker names when asked to trace."""
    main = nvcc("injection/main.c", "-c", suffix=".o")
    flags = "--no-device-link", "-shared", *SHARED, "-Xlinker", "--trace", "-o", folder / "traced"
    compiler = NVCC[cuda] or missing(f"CUDA {cuda}")
    (path,) = set(re.findall(r"/\S*libcudart\.so", output_of(compiler, main, *flags)))
    return Path(path).resolve()


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def cc(tmp_path):
    """Compiles a C file that has no CUDA in it."""

    def compile_c(source, *flags, name=None):
        output = tmp_path / (name or Path(source).stem)
        output_of("cc", "-g", FOLDER / source, *flags, "-ldl", "-o", output)
        return output

    return compile_c


def assert_works(result, *versions):
    assert result.stdout == "".join(f"CUDA {cuda}: 9 42\n" for cuda in versions), result.stderr
    assert (result.status, result.findings) == (0, [])
    assert result.report["launches"] == len(versions)


def assert_refused(result, *words):
    assert (result.status, result.report["complete"]) == (125, False), result.stderr
    for word in words:
        assert word in result.stderr


# The static runtime


@BOTH_VERSIONS
def test_static_runtime_in_the_executable(cuda):
    assert_works(run(executable(cuda=cuda)), cuda)


@pytest.mark.parametrize(
    "flags",
    [
        ("-Xcompiler", "-no-pie"),
        ("-Xlinker", "--gc-sections", "-Xlinker", "--strip-debug"),
        ("-Xlinker", "--export-dynamic", "-Xlinker", "-z,now"),
        ("-Xcompiler", "-fsanitize=address"),
    ],
)
def test_ways_to_link_an_executable(flags):
    assert_works(run(executable(*flags)), 13)


@pytest.mark.parametrize("flags", [(), SHARED])
def test_per_thread_twins(flags):
    program = executable(*flags, compiled=(*USUAL_FLAGS, "--default-stream", "per-thread"))
    assert_works(run(program), 13)


@BOTH_VERSIONS
def test_linked_library(cc, cuda):
    assert_works(run(cc("main.c", library(cuda=cuda))), cuda)


@pytest.mark.parametrize("mode", ["local", "global", "deepbind"])
@pytest.mark.parametrize("flags", [(), SHARED])
def test_libraries_that_come_and_go(cc, mode, flags):
    new, old = library(*flags), library(*flags, cuda=12)
    assert_works(run(cc("loader.c"), mode, new, new, old, new), 13, 13, 12, 13)


def test_loading_goes_on_after_a_failure(cc):
    broken = cc("main.c", "-shared", "-fPIC", name="broken.so")
    result = run(cc("loader.c"), "local", library(), broken, library(cuda=12))
    first, failure, last = result.stdout.splitlines()
    assert (first, last) == ("CUDA 13: 9 42", "CUDA 12: 9 42")
    assert "undefined symbol: work" in failure


def test_profiled_programs(cc, tmp_path):
    for command in (
        [executable("-Xcompiler", "-pg")],
        [cc("main.c", "-pg", library())],
        [cc("loader.c", "-pg", "-rdynamic"), "local", library()],
    ):
        assert_works(run(*command, cwd=tmp_path), 13)
        (tmp_path / "gmon.out").unlink()


def test_child_processes():
    assert_works(run("sh", "-c", '"$0" && "$1"', executable(), executable(cuda=12)), 13, 12)


def test_library_in_python():
    script = "import ctypes, sys; sys.exit(ctypes.CDLL(sys.argv[1]).work(b''))"
    assert_works(run(sys.executable, "-c", script, library()), 13)


# The shared runtime


@BOTH_VERSIONS
def test_shared_runtime_without_a_toolkit(cuda):
    program = executable(*SHARED, "-Xlinker", "-z,now", cuda=cuda)
    assert_works(run(program), cuda)


@BOTH_VERSIONS
def test_rpath_to_a_toolkit(cuda, tmp_path):
    """DT_RPATH outranks LD_LIBRARY_PATH, so NVIDIA's library is the one that loads."""
    rpath = f"--disable-new-dtags,-rpath,{toolkit_runtime(cuda, tmp_path).parent}"
    assert_works(run(executable(*SHARED, "-Xlinker", rpath, cuda=cuda)), cuda)


@BOTH_VERSIONS
def test_runtime_through_dlsym(cc, cuda, tmp_path):
    for runtime in f"libcudart.so.{cuda}", toolkit_runtime(cuda, tmp_path):
        result = run(cc("lookup.c"), runtime, "cudaRuntimeGetVersion", "call")
        assert re.fullmatch(rf"found\n0 {cuda}\d\d\d\n", result.stdout), result.stderr


def exports(path):
    return {line.split()[-1] for line in output_of("nm", "-D", "--defined-only", path).splitlines()}


@BOTH_VERSIONS
def test_stand_in_has_every_name_and_version(cuda, tmp_path):
    assert exports(toolkit_runtime(cuda, tmp_path)) <= exports(LIBRARIES / f"libcudart.so.{cuda}")


def test_every_function_of_ours_has_a_real_name():
    table = (ROOT / "src" / "cuda" / "entry_points.def").read_text()
    rows = re.findall(r"^WG_ENTRY_POINT\((_*cuda\w+),\s+\w+,\s+(\d+)\)", table, re.MULTILINE)
    assert len(rows) > 100
    names = {str(cuda): exports(LIBRARIES / f"libcudart.so.{cuda}") for cuda in (12, 13)}
    for name, major in rows:
        for cuda in names if major == "0" else [major]:
            assert f"{name}@@libcudart.so.{cuda}" in names[cuda]


def test_preloaded_library_is_lean():
    assert exports(PRELOADED) == {
        "__gmon_start__",
        "__monstartup",
        "InitializeInjectionNvtxExtension",
        "warpglass_pool_tell",
    }
    dynamic = output_of("readelf", "-d", *LIBRARIES.glob("libwarpglass-*.so"))
    needed = set(re.findall(r"library: \[([\w-]+)\.so", dynamic))
    system = {"libc", "libm", "libdl", "libpthread", "libgcc_s", "ld-linux-x86-64"}
    assert needed - system <= {"libasan", "libubsan"}
    assert "demangle" not in output_of("nm", PRELOADED)


# Refusals


@pytest.mark.parametrize("flags", [(), SHARED])
@BOTH_VERSIONS
def test_unsupported_call_stops_by_name(cuda, flags):
    result = run(executable(*flags, cuda=cuda), "unsupported")
    line = marked_line("injection/work.cu", "unsupported")
    assert_refused(result, "cudaGraphicsUnregisterResource is not supported", f"work.cu:{line}")
    assert result.stdout == "before\n"


@pytest.mark.parametrize("how", ["--strip-all", "--discard-all"])
@BOTH_VERSIONS
def test_stripped_executable(tmp_path, cuda, how):
    program = tmp_path / "bare"
    output_of("strip", how, executable(cuda=cuda), "-o", program)
    assert_refused(run(program), f"{program} has a stripped", "do not strip", "-cudart shared")


def test_stripping_is_harmless_with_the_shared_runtime():
    assert_works(run(executable(*SHARED, "-Xlinker", "--strip-all")), 13)


def test_stripped_library_is_refused_only_when_used(cc):
    stripped = library("-Xlinker", "--strip-all", compiled=(*USUAL_FLAGS, "-DLAZY"))
    program = cc("main.c", stripped)
    assert_works(run(program, "nothing"))
    assert_refused(run(program), f"{stripped} has a stripped", "main.c:5")


def test_runtime_of_another_version(tmp_path):
    program = tmp_path / "older"
    rename = "--redefine-sym=cudaGetDeviceProperties_v2=cudaGetDeviceProperties_v1"
    output_of("objcopy", rename, executable(cuda=12), program)
    assert_refused(run(program), str(program), "CUDA 12 or 13")


def test_build_without_ptx():
    result = run(executable(compiled=("-gencode", "arch=compute_90,code=sm_90")))
    assert_refused(result, "PTX", "-lineinfo")


@pytest.mark.parametrize("has_rpath", [False, True])
def test_linked_driver_is_never_reached(cc, tmp_path, has_rpath):
    driver = cc(
        "mock_driver.c", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", name="libcuda.so.1"
    )
    rpath = [f"-Wl,--disable-new-dtags,-rpath,{tmp_path}"] if has_rpath else []
    result = run(cc("driver_user.c", driver, *rpath))
    assert (result.status, result.stdout) == (0, "0\n")


def test_looking_for_a_call_that_we_lack_is_not_using_it(cc):
    command = cc("lookup.c"), "libcuda.so.1", "cuGraphicsUnregisterResource"
    probe = run(*command)
    assert (probe.status, probe.stdout) == (0, "found\n")
    assert_refused(run(*command, "call"), "cuGraphicsUnregisterResource is not supported")


@pytest.mark.parametrize("field", [0x28, 0x3C], ids=["offset", "count"])
def test_damaged_section_table_is_no_crash(tmp_path, field):
    """The loader does not read it, so the program still starts."""
    program = Path(shutil.copy(executable(), tmp_path))
    with open(program, "r+b") as file:
        file.seek(field)
        file.write(b"\xff\xff")
    assert_refused(run(program), "stripped")


# Host accesses


def host_access(*arguments):
    return run(nvcc("injection/host_access.cu"), *arguments)


def own_line(stack):
    return next(f["line"] for f in stack if f.get("file", "").endswith("host_access.cu"))


@pytest.mark.parametrize(
    "what, message, related",
    [
        ("read", "host read of device memory", {"allocated": "device"}),
        ("write", "host write to device memory", {"allocated": "device"}),
        ("past-the-end", "host write to device memory", {"allocated": "device"}),
        ("memcpy", "host read of device memory", {"allocated": "device"}),
        ("printf", "host read of device memory", {"allocated": "device"}),
        ("overrun", "host write outside managed memory", {"allocated": "live"}),
        (
            "freed-managed",
            "host read of freed managed memory",
            {"allocated": "managed", "freed": "managed freed"},
        ),
        (
            "freed-pinned",
            "host write to freed pinned memory",
            {"allocated": "pinned", "freed": "pinned freed"},
        ),
    ],
)
def test_host_access(what, message, related):
    result = host_access(what)
    (finding,) = result.findings
    assert (finding["kind"], finding["message"]) == ("host-access", message)
    line = marked_line("injection/host_access.cu", what)
    assert own_line(finding["stack"]) == line
    assert re.search(rf"--> \S*host_access.cu:{line}\n", result.stderr)
    assert {entry["role"]: own_line(entry["stack"]) for entry in finding["related"]} == {
        role: marked_line("injection/host_access.cu", mark) for role, mark in related.items()
    }
    assert result.stdout.startswith("before\n")
    assert result.report["status"] == 128 + signal.SIGSEGV


def test_host_free_of_a_device_pointer():
    """Only the C library's free is known for what it is; a sanitizer's is any other code."""
    (finding,) = host_access("free").findings
    line = marked_line("injection/host_access.cu", "free")
    in_libc = "/libc.so" in finding["stack"][0]["object"]
    kind = "invalid-free" if in_libc else "host-access"
    assert (finding["kind"], own_line(finding["stack"])) == (kind, line)


def test_host_access_is_reported_with_checks_off():
    result = run("--check", "none", nvcc("injection/host_access.cu"), "read")
    assert [finding["kind"] for finding in result.findings] == ["host-access"]


def test_host_may_touch_managed_and_pinned_memory():
    result = host_access("nothing")
    assert (result.status, result.findings) == (0, [])


@pytest.mark.parametrize("what", ["null", "raise", "overflow"])
def test_other_crashes_are_the_programs_own(what):
    result = host_access(what)
    assert (result.report["status"], result.findings) == (128 + signal.SIGSEGV, [])


@pytest.mark.parametrize(
    "what, output, findings",
    [("null", "own handler for null\n", 0), ("overflow", "own handler\n", 0)]
    + [("write", "before\nown handler\n", 1)],
)
def test_programs_own_handler_still_runs(what, output, findings):
    result = host_access(what, "handler")
    assert (result.report["status"], result.stdout, len(result.findings)) == (7, output, findings)


# The example, which needs no toolkit


def test_example():
    result = run(BUILD / "examples" / "squares", "squares.ptx", cwd=ROOT / "examples")
    lines = [f"block {i // 64}, thread {i % 64}: {i} squared is {i * i}" for i in range(0, 100, 32)]
    assert result.stdout.splitlines() == [*lines, "the last square is 9801"]
    (finding,) = result.findings
    assert (result.status, finding["kind"], finding["count"]) == (66, "out-of-bounds", 1)
    for words in "results[i] = i * i;", "thread (36,0,0) of block (1,0,0)", "squares.c:":
        assert words in result.stderr
