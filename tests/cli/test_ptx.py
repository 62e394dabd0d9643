"""Hand-written and random PTX, which needs no nvcc."""

import os
import random

import pytest
from harness import BUILD, run, warpglass
from random_kernels import Kernel

KERNEL = """.version 8.0
.target sm_90
.address_size 64
{declarations}
.visible .entry test(.param .u64 out)
{{
    .reg .b32 %t, %v, %r<8>;
    .reg .b64 %at, %rd<4>;
    .reg .pred %p<4>;
    mov.u32 %t, %tid.x;
    mov.u32 %v, 0;
    ld.param.u64 %at, [out];
    mad.wide.u32 %at, %t, 4, %at;
{body}
    st.u32 [%at], %v;
}}
"""


@pytest.fixture
def launch(tmp_path):
    def run_ptx(body, declarations="", threads=4, options=(), **more):
        path = tmp_path / "test.ptx"
        path.write_text(KERNEL.format(body=body, declarations=declarations))
        return run(*options, BUILD / "tests/run_ptx", path, 1, threads, **more)

    return run_ptx


def words(done):
    assert (done.status, done.findings) == (0, []), done.stderr
    status, *values = map(int, done.stdout.split())
    assert status == 0
    return values


@pytest.mark.parametrize("vectors", ["baseline", "avx2", "avx512"])
@pytest.mark.parametrize("seed", range(12))
def test_diverging_lanes_get_what_each_thread_would_alone(launch, seed, vectors):
    kernel = Kernel(random.Random(seed))
    environment = os.environ | {"WARPGLASS_VECTORS": vectors}
    done = launch(kernel.body, kernel.declarations, threads=70, env=environment)
    assert words(done) == [kernel.result(thread) for thread in range(70)]


def test_a_value_that_only_an_unwritten_word_lets_be_computed_is_found(launch):
    body = "ld.shared.u32 %r0, [s]; setp.eq.u32 %p0, %r0, 5; @%p0 bra L; add.u32 %r1, %t, 3;"
    (finding,) = launch(f"{body} L: add.u32 %v, %r1, 1;", ".shared .u32 s;").findings
    assert finding["kind"] == "uninitialized"


def test_the_debugger_passes_hoisted_code_while_a_value_is_unwritten(tmp_path):
    body = "ld.shared.u32 %r0, [s]; and.b32 %r1, %t, 3; add.u32 %v, %r1, 5;"
    (tmp_path / "test.ptx").write_text(KERNEL.format(body=body, declarations=".shared .u32 s;"))
    command = [BUILD / "tests/run_ptx", tmp_path / "test.ptx", 1, 4]
    assert "0 5 6 7 8\n" in warpglass("debug", "--batch", "-ex", "run", *command).stdout


WRITTEN = {
    "constants": ("mov.u32 %v, (0x10 | 0b11) * 010 - (7 >> 1) % 2;", "", [151] * 4),
    "floats": ("mov.f32 %v, -1.5e0; xor.b32 %v, %v, 0fBFC00000;", "", [0] * 4),
    "scopes": (
        "{ .reg .b32 %t; mov.u32 %t, 9; add.u32 %v, %t, 0; } add.u32 %v, %v, %t;",
        "",
        [9, 10, 11, 12],
    ),
    "spaced elements": (
        ".reg .v2 .b32 %w; mov.b32 %w .y, %tid .x; mov.b32 %w.x, 7; add.u32 %v, %w.y, %w .r;",
        "",
        [7, 8, 9, 10],
    ),
    "labels": ("{ bra L; mov.u32 %v, 1; L: } { bra L; mov.u32 %v, 2; L: }", "", [0] * 4),
    "initialiser": (
        "mov.u64 %rd0, m; mad.wide.u32 %rd0, %t, 4, %rd0; ld.const.u32 %v, [%rd0];",
        ".const .u32 m[2][2] = {{5}, {6, 7}};",
        [5, 6, 7, 0],  # as on an H200, though PTX says 5, 0, 6, 7
    ),
    "pointer": (
        "ld.u64 %rd0, [p]; ld.s8 %rd1, [%rd0]; shr.u64 %rd1, %rd1, 60; cvt.u32.u64 %v, %rd1;",
        ".global .s8 b[] = {1, -2}; .global .u64 p = generic(b) + 1;",
        [15] * 4,
    ),
    "true layout": (
        "st.shared.u32 [1032], 8; ld.shared.u32 %v, [s + 8];",
        ".shared .u32 s[4];",
        [8] * 4,
    ),
    "attribute": ("call f;", ".func .attribute(.unified(1, 2)) f() { ret; }", [0] * 4),
    "old vote": ("setp.lt.u32 %p0, %t, 2; vote.ballot.b32 %v, !%p0;", "", [12] * 4),
}


@pytest.mark.parametrize(("body", "declarations", "expected"), WRITTEN.values(), ids=WRITTEN)
def test_ptx_as_people_write_it(launch, body, declarations, expected):
    assert words(launch(body, declarations)) == expected


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ("wgmma.fence.sync.aligned;", "wgmma.fence.sync.aligned"),
        ("add.fancy.u32 %v, %v, 1;", "add.fancy.u32"),
        ("add.u64 %rd0, %v, 1;", "add.u64"),
        ("mov.b64 %rd0, {};", "mov.b64"),
        ("st.f32 [%at], %at;", "st.f32 from a register of type b64"),
        ("ld.const.u32 %v, inner[%t];", "a register as an index of inner"),
        ("mov.f32 %v, -(0f3F800000);", "arithmetic on a 0f constant"),
        ("ld.shared.u32 %v, [%h];", "16-bit pointers"),
        ("ld.const.u32 %v, [inner];", "a .const variable inside a function"),
    ],
)
def test_what_we_lack_stops_the_run_by_name_when_it_is_reached(launch, body, named):
    names = ".reg .b16 %h; .const .u32 inner = 1;"
    done = launch(f"{names} {body}")
    assert (done.status, done.stdout, done.report["complete"]) == (125, "", False)
    assert named in done.stderr
    assert words(launch(f"{names} setp.eq.u32 %p0, %t, 99; @%p0 {body}")) == [0] * 4


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("add.u32 %v, %v 1;", "line 14: expected ';'"),
        ("mov.u64 %rd0, 99999999999999999999;", "expected a number"),  # ptxas: Constant overflow
        ("mov.u64 %rd0, 0x8000000000000000f;", "expected a number"),
        ("vadd.u32.u32.u32 %v, %t.b1 .b2, %t;", "found '.b2'"),
        ("bra nowhere;", "nowhere is not declared"),
        ("call elsewhere;", "elsewhere"),
    ],
)
def test_malformed_ptx_fails_to_load_with_its_cause(launch, body, cause):
    done = launch(body, ".extern .func elsewhere();")
    assert (done.status, done.stdout) == (66, "218\n")
    assert cause in done.stderr


def test_a_warp_that_has_exited_does_not_make_up_a_barriers_count(launch):
    """An H200 never gets past it. With 40 threads left it does, as forms/snippets.txt records."""
    done = launch("setp.ge.u32 %p0, %t, 32; @%p0 exit; barrier.sync 1, 64;", threads=64)
    (finding,) = done.findings
    assert finding["kind"] == "hang"
    assert finding["detail"].endswith("waits for 64 threads on barrier 1; 32 threads have exited")


def test_a_misaligned_offset_in_a_local_variable_is_found(launch):
    done = launch(".local .align 16 .b8 a[32]; st.local.v4.u32 [a + 4], {%t, %t, %t, %t};")
    assert [finding["kind"] for finding in done.findings] == ["misaligned"]


@pytest.mark.parametrize("space", ["", ".global", ".shared", ".local", ".const"])
def test_with_no_checks_a_kernel_still_cannot_reach_our_memory(launch, space):
    """Every lane aims somewhere else, from the pointer that it has and from small numbers."""
    write = "" if space == ".const" else f"st{space}.u64 [%rd0], -1;"
    body = f"""mov.u32 %r0, 0;
        again: shl.b64 %rd0, 8, %r0; cvt.u64.u32 %rd1, %t; mad.lo.u64 %rd0, %rd0, %rd1, %rd2;
        ld{space}.u64 %rd3, [%rd0]; {write}
        add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 60; @%p0 bra again;"""
    done = launch(f"and.b64 %rd2, %at, -256; {body}", threads=32, options=["--check", "none"])
    assert (done.status, done.stdout) == (0, "700\n")
