"""Device code that is linked from units, or comes from another compiler or an old toolkit."""

import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, NVCC, PROGRAMS, linked, marked_line, missing, run


@pytest.mark.parametrize(
    "cuda, flags", [(13, ()), (13, ("-G",)), (12, ("--default-stream", "per-thread"))]
)
def test_units_and_a_static_library(cuda, flags):
    result = run(linked(*flags, cuda=cuda))
    # (4 + 1) * 5; 20 + 1 - 5; one call; 100 + 2 * (25 + 10) + 1000 + 10
    assert (result.status, result.stdout, result.findings) == (0, "25 16 1 1180\n", [])
    assert result.report["launches"] == 4


def test_a_finding_goes_from_unit_to_unit():
    (finding,) = run(linked(), "overflow").findings
    assert [(Path(frame["file"]).name, frame["line"]) for frame in finding["stack"]] == [
        ("parts.cu", marked_line("linking/parts.cu", "the library's store")),
        ("whole.cu", marked_line("linking/whole.cu", "the call of the library")),
    ]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_clang(level, tmp_path):
    toolkit = Path(NVCC[12] or missing("CUDA 12's nvcc in WARPGLASS_NVCC12")).resolve().parents[1]
    target = toolkit / "targets/x86_64-linux"
    program = tmp_path / "portable"
    command = [
        *(shutil.which("clang++") or missing("clang"), "-w", "-g", level, "-o", program),
        *(f"--cuda-path={toolkit}", "--cuda-gpu-arch=sm_80", f"-isystem{target}/include"),
        # Clang 14's header for textures needs what CUDA 12 removed.
        "-D__CLANG_CUDA_TEXTURE_INTRINSICS_H__",
        *(PROGRAMS / "linking/portable.cu", f"-L{target}/lib", "-lcudart_static"),
    ]
    subprocess.run(command, check=True)
    result = run(program)
    assert (result.status, result.stdout, result.findings) == (0, "71 35.5\n70 41\n", [])
    (finding,) = run(program, "overflow").findings
    assert (finding["kind"], finding["thread"]) == ("out-of-bounds", [31, 0, 0])
    assert finding["stack"][0]["line"] == marked_line("linking/portable.cu", "the store")


OLD_KERNEL = """.version {version}
.target {target}
.address_size 64
.entry test(.param .u64 out)
{{
    .reg .u32 %t, %v, %r;
    .reg .u64 %at, %offset;
    .reg .pred %odd, %p;
    mov.u32 %t, %tid.x;
    and.b32 %r, %t, 1;
    setp.ne.u32 %odd, %r, 0;
    mov.u32 %v, 99;
    {body}
    ld.param.u64 %at, [out];
    mul.wide.u32 %offset, %t, 4;
    add.u64 %at, %at, %offset;
    st.global.u32 [%at], %v;
    exit;
}}
"""


@pytest.mark.parametrize(
    "version, target, body, expected",
    [
        ("3.0", "sm_30", "shfl.idx.b32 %v, %t, 2, 31;", [2, 2, 2, 2]),
        ("4.3", "sm_35", "shfl.up.b32 %v|%p, %t, 1, 0; @!%p mov.u32 %v, 7;", [7, 0, 1, 2]),
        ("5.0", "sm_60", "shfl.down.b32 %v, %t, 1, 3;", [1, 2, 3, 3]),
        ("6.0", "sm_52", "@%odd shfl.bfly.b32 %v, %t, 2, 31;", [99, 3, 99, 1]),
        ("2.3", "sm_20", "vote.ballot.b32 %v, %odd;", [10, 10, 10, 10]),
        ("3.2", "sm_30", "@%odd vote.all.pred %p, %odd; @%odd selp.u32 %v, 1, 0, %p;", [99, 1] * 2),
        ("2.3", "sm_20", "vote.any.pred %p, !%odd; selp.u32 %v, 1, 0, %p;", [1, 1, 1, 1]),
        (
            "2.3",
            "sm_20",
            "cvt.u32.u16 %r, %ntid.x; mul24.lo.u32 %v, %r, %t;",
            [0, 4, 8, 12],
        ),
    ],
)
def test_ptx_of_old_toolkits(version, target, body, expected, tmp_path):
    """Without .sync, shfl and vote take the lanes that are active."""
    path = tmp_path / "old.ptx"
    path.write_text(OLD_KERNEL.format(version=version, target=target, body=body))
    result = run(BUILD / "tests/run_ptx", path, 1, 4)
    assert (result.status, result.findings) == (0, []), result.stderr
    assert [int(word) for word in result.stdout.split()] == [0, *expected]
