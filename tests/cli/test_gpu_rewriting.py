"""The PTX that --gpu writes: what it does, and what NVIDIA's assembler makes of it."""

import re
import subprocess
from pathlib import Path
from random import Random

import pytest
from harness import BUILD, NVCC, USUAL_FLAGS, missing, nvcc
from on_gpu import gpu_run
from random_pointers import Walk


def rewrite(ptx):
    words = [BUILD / "tests/rewrite_ptx", ptx]
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def assemble(text, arch, folder, cuda=13):
    """Gives what ptxas says of each kernel's resources."""
    compiler = NVCC[cuda] or missing(f"CUDA {cuda}'s nvcc")
    (folder / "checked.ptx").write_text(text)
    words = [Path(compiler).resolve().with_name("ptxas"), "-v", f"-arch={arch}", "checked.ptx"]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0 and "warning" not in done.stderr, done.stderr
    return done.stderr


def checks_in(body, tmp_path):
    """How many accesses of a kernel can reach the judge, and how many branches lead to it."""
    (tmp_path / "k.ptx").write_text(f""".version 8.0\n.target sm_90\n.address_size 64
        .visible .entry k(.param .u64 p, .param .u32 n) {{
        .shared .align 16 .b32 tile[64]; .reg .b32 %r<9>; .reg .b64 %d<9>; .reg .pred %p;
        ld.param.u64 %d0, [p]; mov.u32 %r0, %tid.x; mov.u32 %r1, tile; {body} ret; }}""")
    text = rewrite(tmp_path / "k.ptx").split(".entry k")[1]
    hot, cold = text.split("ret;\n$L", 1)
    return cold.count("wg$judge"), hot


@pytest.mark.parametrize("seed", range(24))
def test_random_walks_skip_just_their_bad_accesses(seed, tmp_path):
    walk = Walk(Random(seed), length=3 if seed % 4 == 0 else 60)
    (tmp_path / "walk.ptx").write_text(walk.ptx)
    host = nvcc("gpu/host.cpp", *USUAL_FLAGS, "-cudart", "none", "-lcuda")
    result = gpu_run(host, tmp_path / "walk.ptx", "plain", "walk", 1, 0)
    checksum, has_faults = walk.outcome()
    assert (result.stdout, bool(result.findings)) == (f"0 {checksum}\n", has_faults)
    assert not result.report.get("escaped")


def test_ptxas_takes_it_for_the_oldest_gpus(tmp_path):
    (tmp_path / "walk.ptx").write_text(Walk(Random(1), length=20).ptx)
    assert "walk" in assemble(rewrite(tmp_path / "walk.ptx"), "sm_52", tmp_path, cuda=12)


@pytest.mark.parametrize("flag", ["-lineinfo", "-G"])
def test_ptxas_takes_it_and_leaves_blocks_their_threads(flag, tmp_path):
    ptx = nvcc("gpu/kernels.cu", "-arch=sm_90", flag, "-ptx", suffix=".ptx")
    registers = re.findall(r"Used (\d+) registers", assemble(rewrite(ptx), "sm_90", tmp_path))
    assert len(registers) == ptx.read_text().count(".entry") and max(map(int, registers)) <= 64


def test_what_surely_fits_has_no_test(tmp_path):
    read = "mad.lo.u32 %r3, %r2, 4, %r1; ld.shared.u32 %r4, [%r3];"
    assert checks_in(f"and.b32 %r2, %r0, 63; {read}", tmp_path)[0] == 0
    assert checks_in(f"and.b32 %r2, %r0, 64; {read}", tmp_path)[0] == 1


def test_neighbours_share_a_test_and_stay_together(tmp_path):
    reads = "".join(f"ld.global.u32 %r{2 + i}, [%d1+{4 * i}];" for i in range(4))
    judged, hot = checks_in(f"mad.wide.u32 %d1, %r0, 16, %d0; {reads}", tmp_path)
    assert (judged, hot.count("setp.ge.and.s64")) == (4, 1)
    assert re.search(r"(ld\.global\.u32 [^\n]*\n){4}", hot)


def test_a_loop_is_tested_before_it_starts(tmp_path):
    loop = """ld.param.u32 %r2, [n]; mov.u32 %r3, 0; mov.u64 %d1, %d0;
        top: ld.global.u32 %r4, [%d1]; add.u64 %d1, %d1, 4; add.u32 %r3, %r3, 1;
        setp.lt.u32 %p, %r3, %r2; @%p bra top;"""
    _, hot = checks_in(loop, tmp_path)
    (inside,) = [
        body for _, body in re.findall(r"(\$W\d+):\n(ld\.global\.u32.*?)bra \1;", hot, re.S)
    ]
    assert (inside.count("setp"), inside.count("bra")) == (1, 0)
