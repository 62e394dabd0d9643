"""The tensor cores' instructions, and the wide operands that they need."""

import struct

import pytest
from harness import BUILD, PROGRAMS, nvcc, run

KERNEL = """.version 8.3
.target sm_70
.address_size 64
.visible .entry test(.param .u64 out)
{{
    .reg .b32 %t, %v, %a, %b, %c, %r<8>;
    .reg .b64 %at, %rd<4>;
    .reg .b128 %q<2>;
    .reg .pred %p;
    .shared .align 32 .b8 tile[1024];
    mov.u32 %t, %tid.x;
    mov.u32 %v, 0;
    ld.param.u64 %at, [out];
    mad.wide.u32 %at, %t, 4, %at;
{body}
    st.u32 [%at], %v;
}}
"""
EIGHT = "{%r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7}"
FOUR = "{%r0, %r1, %r2, %r3}"
TRANSPOSE = "movmatrix.sync.aligned.m8n8.trans.b16 %v, %t;"
# Each word of the tile gets its own index.
NUMBER_TILE = "mov.u32 %a, tile; mad.lo.u32 %a, %t, 4, %a;" + "".join(
    f"add.u32 %b, %t, {first}; st.shared.u32 [%a+{4 * first}], %b;" for first in range(0, 256, 32)
)


@pytest.fixture
def launch(tmp_path):
    def run_ptx(body, *options, threads=32):
        path = tmp_path / "test.ptx"
        path.write_text(KERNEL.format(body=body))
        return run(*options, BUILD / "tests/run_ptx", path, 1, threads)

    return run_ptx


def words(done):
    assert (done.status, done.findings) == (0, []), done.stderr
    status, *values = map(int, done.stdout.split())
    assert status == 0
    return values


def times(count, register):
    return "{" + ", ".join([register] * count) + "}"


def test_every_form_gives_an_h100s_bits():
    done = run("--arch", "sm_90", nvcc("matrix/record.cu", "-O1", "-arch=sm_90"))
    assert done.stdout.splitlines() == (PROGRAMS / "matrix/h100.txt").read_text().splitlines()
    assert (done.status, done.findings) == (0, [])


def test_exact_sums_are_the_same_on_a_gpu_that_has_fp8():
    done = run("--arch", "sm_120", nvcc("matrix/record.cu", "-O1", "-arch=sm_90"), "whole")
    recorded = (PROGRAMS / "matrix/h100.txt").read_text().splitlines()
    assert [line.split()[:2] for line in done.stdout.splitlines()] == [
        line.split()[:2] for line in recorded
    ]


@pytest.mark.parametrize("arch", ["sm_70", "sm_75", "sm_80", "sm_90"])
def test_the_wmma_api_multiplies_on_each_generation(arch):
    program = nvcc("matrix/wmma.cu", "-O1", "-gencode=arch=compute_70,code=compute_70", cuda=12)
    done = run("--arch", arch, program)
    shapes = ["m16n16", "m32n8", "m8n32"]
    assert done.stdout.splitlines() == [f"{shape}: 0 and 0 wrong" for shape in shapes]
    assert (done.status, done.findings) == (0, [])


@pytest.mark.parametrize(
    ("arch", "fraction_bits"), [("sm_70", 23), ("sm_75", 24), ("sm_80", 24), ("sm_90", 25)]
)
def test_each_generation_keeps_the_published_bits_of_a_small_product(launch, arch, fraction_bits):
    def one_plus_sixteen_of(exponent):
        factors = [(15 - half) << 10 for half in (12, exponent - 12)]
        body = "".join(f"mov.b32 %{r}, {f * 0x10001};" for r, f in zip("ab", factors, strict=True))
        body += f"""wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32 {EIGHT}, {times(8, "%a")},
                    {times(8, "%b")}, {times(8, "0f3F800000")}; mov.b32 %v, %r7;"""
        (bits,) = set(words(launch(body, "--arch", arch)))
        return struct.unpack("f", struct.pack("I", bits))[0]

    assert one_plus_sixteen_of(fraction_bits) == 1 + 16 * 2**-fraction_bits
    assert one_plus_sixteen_of(fraction_bits + 1) == 1


@pytest.mark.parametrize(
    "body",
    [
        """mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%v, %r1, %r2, %r3}, {%c, %c}, {%c},
           {0x3f800000, %c, %c, %c};""",
        """mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%rd0, %rd1}, {0.0}, {0.0},
           {0x3f80000000000000, 0}; mov.b64 {%r0, %v}, %rd0;""",
        """wmma.store.d.sync.aligned.row.m16n16k16.shared.f32 [tile],
           {0x3f800000, %c, %c, %c, %c, %c, %c, %c}; bar.sync 0; ld.shared.u32 %v, [tile];""",
    ],
    ids=["f32", "f64", "store"],
)
def test_an_integer_in_a_fragment_of_floats_gives_its_bits(launch, body):
    assert words(launch("mov.b32 %c, 0;" + body, "--arch", "sm_90")) == [0x3F800000] * 32


def test_a_negative_stride_goes_backwards_in_shared_memory(launch):
    body = f"wmma.load.c.sync.aligned.row.m16n16k16.shared.f32 {EIGHT}, [tile+960], -16;"
    assert words(launch(NUMBER_TILE + body + "mov.b32 %v, %r7;", "--arch", "sm_90")) == [
        16 * (7 - lane // 4) + 9 + lane % 4 * 2 for lane in range(32)
    ]


def test_voltas_accumulator_is_laid_out_as_its_machine_code_loads_it(launch):
    body = NUMBER_TILE + f"wmma.load.c.sync.aligned.row.m16n16k16.shared.f32 {EIGHT}, [tile];"
    body += "prmt.b32 %a, %r0, %r1, 0x40; prmt.b32 %b, %r2, %r4, 0x40;"
    body += "prmt.b32 %v, %a, %b, 0x5410;"
    for lane, word in enumerate(words(launch(body, "--arch", "sm_70"))):
        row, column = lane % 2 + lane // 16 * 4 + (lane & 4) * 2, (lane & 2) + (lane & 8)
        first = 16 * row + column
        assert list(word.to_bytes(4, "little")) == [first, first + 1, first + 32, first + 4]


def test_turings_wide_integer_accumulator_is_laid_out_as_its_machine_code_loads_it(launch):
    body = NUMBER_TILE + f"wmma.load.c.sync.aligned.row.m8n32k16.shared.s32 {EIGHT}, [tile];"
    body += "prmt.b32 %a, %r0, %r1, 0x40; prmt.b32 %b, %r2, %r4, 0x40;"
    body += "prmt.b32 %v, %a, %b, 0x5410;"
    for lane, word in enumerate(words(launch(body, "--arch", "sm_75"))):
        first = 32 * (lane // 4) + lane % 4 * 2
        assert list(word.to_bytes(4, "little")) == [first, first + 1, first + 8, first + 16]


def test_lanes_that_have_parted_meet_at_the_instruction(launch):
    # The way out means that the branch's lanes are not sure to meet before the kernel's end.
    parted = """setp.lt.u32 %p, %t, 7; @%p bra meet;
                setp.eq.u32 %p, %t, 99; @%p exit;
                meet:"""
    assert words(launch(parted + TRANSPOSE)) == words(launch(TRANSPOSE))


@pytest.mark.parametrize(
    ("body", "threads"),
    [
        (TRANSPOSE, 16),
        ("setp.eq.u32 %p, %t, 5; @%p exit;" + TRANSPOSE, 32),
        ("setp.lt.u32 %p, %t, 16; @%p " + TRANSPOSE, 32),
    ],
    ids=["small block", "exited", "guarded"],
)
def test_missing_lanes_are_a_finding(launch, body, threads):
    done = launch(body, threads=threads)
    (finding,) = done.findings
    assert finding["message"] == "only part of a warp runs a tensor-core instruction"
    assert done.stdout.split()[0] != "0"


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (f"wmma.load.c.sync.row.m16n16k16.shared.f32 {EIGHT}, [tile], 24;", "out-of-bounds"),
        (f"wmma.store.d.sync.col.m16n16k16.shared.f32 [tile+32], {EIGHT};", "out-of-bounds"),
        (f"wmma.load.a.sync.row.m16n16k16.shared.f16 {EIGHT}, [tile], 17;", "misaligned"),
        (f"wmma.load.a.sync.row.m16n16k16.f16 {EIGHT}, [0], 16;", "out-of-bounds"),
        ("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%v}, [tile+8];", "misaligned"),
        ("stmatrix.sync.aligned.m8n8.x2.shared.b16 [tile+1024], {%t, %t};", "out-of-bounds"),
    ],
)
def test_a_bad_matrix_access_is_found(launch, body, kind):
    assert [finding["kind"] for finding in launch(body).findings] == [kind]


def test_wmma_needs_the_alignment_that_an_h200_needs():
    done = run("--arch", "sm_90", nvcc("matrix/alignment.cu", "-O1", "-arch=sm_90"))
    recorded = (PROGRAMS / "matrix/h200_alignment.txt").read_text()
    assert done.stdout.splitlines() == recorded.splitlines()
    assert {finding["kind"] for finding in done.findings} == {"misaligned"}


# The sizes are those of the loads that ptxas 12.9 makes for sm_70.
@pytest.mark.parametrize(
    ("access", "fragment", "size"),
    [
        ("a.row.f16", EIGHT, 16),
        ("a.col.f16", EIGHT, 8),
        ("c.row.f16", FOUR, 16),
        ("c.col.f16", FOUR, 2),
    ],
)
def test_volta_needs_the_alignment_of_its_own_loads(launch, access, fragment, size):
    def messages(offset):
        body = f"wmma.load.{access}.sync.aligned.m16n16k16.shared {fragment}, [tile+{offset}];"
        return [finding["message"] for finding in launch(body, "--arch", "sm_70").findings]

    assert messages(size) == []
    assert messages(size // 2) == [f"misaligned read of {size} bytes"]


def test_a_misaligned_store_is_one_finding_or_fails_the_kernel(launch):
    body = f"""wmma.store.d.sync.aligned.row.m16n16k16.shared.f32 [tile+4], {times(8, "%t")}, 0;
               bar.sync 0; ld.shared.u32 %v, [tile+4];"""
    assert [finding["message"] for finding in launch(body).findings] == [
        "misaligned write of 8 bytes"
    ]
    assert launch(body, "--check", "none").stdout.split() == ["716"]


@pytest.mark.parametrize(
    ("instruction", "access"),
    [
        ("ldmatrix.sync.aligned.m8n8.x1.b16 {%v}, [%rd0];", "read"),
        ("stmatrix.sync.aligned.m8n8.x1.b16 [%rd0], {%t};", "write"),
    ],
)
@pytest.mark.parametrize(
    "address",
    ["ld.param.u64 %rd0, [out];", ".local .align 16 .b8 own[16]; cvta.local.u64 %rd0, own;"],
    ids=["global", "local"],
)
def test_a_tile_must_be_in_shared_memory(launch, address, instruction, access):
    assert [finding["message"] for finding in launch(address + instruction).findings] == [
        f"{access} of 16 bytes in a kind of memory that this instruction cannot reach"
    ]
    assert launch(address + instruction, "--check", "none").stdout.split()[0] != "0"


def test_a_tile_must_not_be_in_another_block(tmp_path):
    def messages(rank):
        body = f"""mov.u32 %a, tile; mapa.shared::cluster.u32 %a, %a, {rank};
                   barrier.cluster.arrive; barrier.cluster.wait;
                   ldmatrix.sync.aligned.m8n8.x1.shared.b16 {{%r0}}, [%a];
                   barrier.cluster.arrive; barrier.cluster.wait;
                   mov.u32 %a, %ctaid.x; mad.wide.u32 %at, %a, 128, %at;"""
        kernel = KERNEL.replace("sm_70", "sm_90").replace("out)", "out) .reqnctapercluster 2")
        (tmp_path / "test.ptx").write_text(kernel.format(body=body))
        done = run(BUILD / "tests/run_ptx", tmp_path / "test.ptx", 2, 32)
        return [finding["message"] for finding in done.findings]

    assert messages("%cluster_ctarank") == []
    assert messages(0) == [
        "read of 16 bytes in a kind of memory that this instruction cannot reach"
    ]


def test_stmatrix_keeps_the_first_row_of_the_last_tile_where_rows_overlap(launch):
    body = """add.u32 %b, %t, 400;
              stmatrix.sync.aligned.m8n8.x4.shared.b16 [tile], {%t, %t, %t, %b};
              bar.sync 0; ld.shared.u32 %v, [tile+4];"""
    assert words(launch(body)) == [401] * 32


def test_ldmatrix_ignores_the_addresses_of_lanes_that_name_no_row(launch):
    body = """mov.u32 %a, tile; setp.lt.u32 %p, %t, 8; selp.u32 %a, %a, 1, %p;
              st.shared.v4.u32 [tile], {1, 2, 3, 4};
              ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%v}, [%a];"""
    assert words(launch(body)) == [1, 2, 3, 4] * 8


@pytest.mark.parametrize(
    "instruction",
    [
        "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%r0,%r1,%r2,%r3}, %rd0, %rd1, %p, 1, 1",
        "tcgen05.ld.sync.aligned.32x32b.x1.b32 {%r0}, [%r1]",
        "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%rd0, {%r0}], [tile]",
        "mma.sync.aligned.m16n8k32.row.col.kind::mxf8f6f4.block_scale.f32.e4m3.e4m3.f32.ue8m0 {%v}",
        "mma.sync.aligned.m16n8k256.row.col.f64.f64.f64.f64 {%rd0}, {%rd0}, {%rd0}, {%rd0}",
        "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%v}, {%a, %a}, {%b}, {%c, %c}",
        "mma.sp.sync.m16n8k16.row.col.f16.f16.f16.f16 {%v,%c}, {%a,%a}, {%b,%b}, {%c,%c}, %t, 4",
        "wmma.load.a.sync.aligned.col.m8n8k32.s4 {%v}, [%at]",
        "wmma.mma.sync.aligned.col.row.m8n8k32.s32.s4.s4.s32 {%v, %c}, {%a}, {%b}, {%c, %c}",
        "wmma.mma.sync.aligned.row.col.m8n8k32.s32.s4.u4.s32 {%v, %c}, {%a}, {%b}, {%c, %c}",
        f"mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f16 {FOUR}, {{%a, %a}}, {{%b}}, {{%c, %c}}",
        "mma.sync.aligned.m8n8k128.row.col.s32.b1.b1.s32.xor {%v, %c}, {%a}, {%b}, {%c, %c}",
        "mma.sync.m8n8k128.row.col.satfinite.s32.b1.b1.s32.xor.popc {%v,%c}, {%a}, {%b}, {%c,%c}",
    ],
    ids=lambda instruction: instruction.split()[0],
)
def test_what_we_lack_stops_the_run_by_name_only_if_it_is_reached(launch, instruction):
    done = launch(instruction + ";", "--arch", "sm_90")
    assert done.status == 125
    assert f"{instruction.split()[0]} is not supported" in done.stderr
    assert words(launch(f"setp.eq.u32 %p, %t, 99; @%p {instruction};")) == [0] * 32


def test_128_bits_are_packed_and_unpacked(launch):
    body = """mov.b128 %q0, {%t, 1, 2, 3}; mov.b128 %q1, %q0; mov.b128 {%rd0, %rd1}, %q1;
              mov.b128 %q0, {%rd1, %rd0}; mov.b128 {%r0, %r1, %r2, _}, %q0;
              mad.lo.u32 %v, %r2, 10, %r1; mad.lo.u32 %v, %v, 10, %r0;"""
    assert words(launch(body, threads=3)) == [32, 132, 232]
