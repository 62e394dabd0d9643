"""Bounds within a frame and within a pool, and the switch for frameworks' allocators."""

import os
import subprocess
import sys

import pytest
from harness import BUILD, ROOT, USUAL_FLAGS, marked_line, nvcc, run, warpglass

LOCALS, POOLS = "bounds/locals.cu", "bounds/pools.cu"
OUTSIDE, FREED = "out-of-bounds", "use-after-free"
BUILDS = pytest.mark.parametrize("flags", [(), ("-arch=sm_90", "-G")], ids=["optimised", "debug"])


def lines_of(stack):
    return [frame.get("line") for frame in stack if "bounds/" in frame.get("file", "")]


@BUILDS
@pytest.mark.parametrize(
    ("case", "detail"),
    [
        ("upward", "just past the end of 32 bytes of local variables in upward"),
        ("downward", "4 bytes before the start of 32 bytes of local variables in downward"),
        ("callee", "just past the end of 20 bytes of local variables in callee"),
        ("into_printf", "just past the end of 16 bytes of local variables in into_printf"),
    ],
)
def test_a_local_array_does_not_reach_its_neighbour(case, detail, flags):
    (finding,) = run(nvcc(LOCALS, *flags), case, 1).findings
    assert (finding["kind"], finding["detail"]) == (OUTSIDE, detail)
    assert lines_of(finding["stack"])[0] == marked_line(LOCALS, case)


# Worked out from the source, in which data[i] starts as i.
@BUILDS
@pytest.mark.parametrize(
    ("case", "output"),
    [
        ("upward", 100 + 8),
        ("downward", 3 + 8),
        ("callee", 4 + 6),
        ("into_printf", "1 9 0"),
        ("members", 1 + 7 + 5 + 10),
        ("shared_slot", 3 + 7 + 15),
        ("either", sum(range(8))),
        ("recursive", (1 + 3 + 2 + 1) + 4 * (1 + 7)),
    ],
)
def test_correct_uses_of_a_frame_are_left_alone(case, output, flags):
    done = run(nvcc(LOCALS, *flags), case, 0)
    assert (done.status, done.findings, done.stdout) == (0, [], f"{output}\n")


FRAME = """.version 8.0
.target sm_90
.address_size 64
.entry test(.param .u64 out) {
    .local .align 8 .b8 __local_depot0[16];
    .reg .b64 %SP, %SPL, %a, %b, %c;
    .reg .b32 %r;
    mov.u64 %SPL, __local_depot0;
    cvta.local.u64 %SP, %SPL;
    add.u64 %a, %SPL, 0;
    add.u64 %b, %SPL, 4;
    st.local.u32 [%a], 5;
    st.local.u32 [%b], 7;
    READ
    ld.param.u64 %c, [out];
    st.global.u32 [%c], %r;
}
"""


@pytest.mark.parametrize(
    ("read", "output"),
    [
        ("ld.local.u32 %r, [%a+4];", None),
        ("ld.u32 %r, [%SP+4];", 7),
        ("ld.local.u64 %c, [%a]; cvt.u32.u64 %r, %c;", 5),
        ("ld.u64 %c, [%SP]; shr.u64 %c, %c, 32; cvt.u32.u64 %r, %c;", 7),
        ("mov.u64 %c, %SPL; ld.local.u32 %r, [%c+4];", 7),
        ("mov.u64 %c, 4; add.u64 %c, %SPL, %c; ld.local.u32 %r, [%c];", 7),
        ("ld.local.u32 %r, [__local_depot0+4];", 7),
    ],
)
def test_a_frame_that_is_used_in_another_way_stays_whole(tmp_path, read, output):
    (tmp_path / "frame.ptx").write_text(FRAME.replace("READ", read))
    done = run(BUILD / "tests/run_ptx", tmp_path / "frame.ptx", 1, 1)
    assert [finding["kind"] for finding in done.findings] == ([] if output else [OUTSIDE])
    assert done.stdout == f"0 {output or 0}\n"


def pools():
    return nvcc(POOLS, *USUAL_FLAGS, "-I", str(ROOT / "include"))


PIECES = [
    # case, kind, detail, the marks of where it was made and freed
    ("past_end", OUTSIDE, "just past the end of a pool's piece of 100 bytes", "first"),
    ("before_start", OUTSIDE, "4 bytes before the start of a pool's piece of 100", "second"),
    ("between", OUTSIDE, "28 bytes past the end of a pool's piece of 100", "first"),
    ("empty", OUTSIDE, "at offset 8 of an empty pool of 4096 bytes", "pool"),
    ("reused", OUTSIDE, "just past the end of a pool's piece of 40", "again"),
    ("no_size", OUTSIDE, "just past the end of a pool's piece of 8", "some"),
    ("shrunk", OUTSIDE, "just past the end of a pool's piece of 40", "first"),
    ("grown", OUTSIDE, "just past the end of a pool's piece of 120", "first"),
    ("nested", OUTSIDE, "just past the end of a pool's piece of 20", "inner"),
    ("destroyed", OUTSIDE, "just past the end of a pool's piece of 100", "first"),
    ("freed", FREED, "at offset 0 of a pool's piece of 100", "first,freed"),
    ("freed_by_handle", FREED, "at offset 0 of a pool's piece of 100", "first,freed"),
    ("reset", FREED, "at offset 0 of a pool's piece of 100", "second,reset"),
    ("queued", FREED, "at offset 0 of a pool's piece of 100", "first,given early"),
    ("conditional", FREED, "at offset 0 of a pool's piece of 100", "first,given before the body"),
]


@pytest.mark.parametrize("way", ["nvtx", "header"])
@pytest.mark.parametrize("fault", PIECES, ids=lambda fault: fault[0])
def test_a_piece_of_a_pool_has_bounds_and_a_life_of_its_own(fault, way):
    case, kind, detail, marks = fault
    clean = run(pools(), case, way, 0)
    assert (clean.status, clean.findings) == (0, [])

    (finding,) = run(pools(), case, way, 1).findings
    assert (finding["kind"], finding["count"]) == (kind, 1)
    assert detail in finding["detail"]
    assert lines_of(finding["stack"]) == [marked_line(POOLS, "fill")]
    places = [lines_of(one["stack"])[-1] for one in finding["related"] if one["role"] != "launched"]
    assert places == [marked_line(POOLS, mark) for mark in marks.split(",")]


@pytest.mark.parametrize("case", ["layout", "memory_freed"])
def test_a_layout_and_a_pool_whose_memory_is_gone_restrict_nothing(case):
    done = run(pools(), case, "nvtx", 1)
    assert (done.status, done.findings) == (0, [])


def test_the_stand_in_sees_pieces_unless_nvtx_is_off():
    """The line is that of compute-sanitizer 2025.3 for this program."""
    command = [pools(), "past_end", "nvtx", 1]
    text = warpglass("compute-sanitizer", *command).stdout
    assert "and is 1 bytes after the nearest allocation at" in text
    assert "of size 100 bytes" in text
    assert "SUMMARY: 0 errors" in warpglass("compute-sanitizer", "--nvtx=no", *command).stdout


@pytest.mark.parametrize("flags", [(), ("-DWARPGLASS_DISABLE",)])
def test_the_header_is_plain_c_that_needs_no_warpglass(tmp_path, flags):
    source = tmp_path / "pool.c"
    source.write_text(
        "#include <warpglass/pool.h>\n"
        "char a[8]; int main(void) { warpglass_pool_create(a, 8); warpglass_piece_free(a); }\n"
    )
    strict = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    command = ["cc", *strict, *flags, "-I", ROOT / "include", source, "-o", tmp_path / "pool"]
    subprocess.run(command, check=True)
    assert subprocess.run([tmp_path / "pool"]).returncode == 0


@pytest.mark.parametrize("is_asked", [False, True])
def test_caching_allocators_are_turned_off_on_request(tmp_path, is_asked):
    """With a stand-in for CuPy, and a sitecustomize of the user's that ours must not hide."""
    (tmp_path / "sitecustomize.py").write_text("print('customised')")
    (tmp_path / "cupy.py").write_text(
        "class cuda:\n    set_allocator = set_pinned_memory_allocator = print\n"
    )
    script = "import cupy, os; print(os.environ.get('PYTORCH_NO_CUDA_MEMORY_CACHING'))"
    flags = ["--no-caching-allocators"] if is_asked else []
    done = run(
        *flags, sys.executable, "-B", "-c", script, env=os.environ | {"PYTHONPATH": tmp_path}
    )
    expected = ["customised", "None", "None", "1"] if is_asked else ["customised", "None"]
    assert (done.status, done.stdout.split()) == (0, expected), done.stderr
