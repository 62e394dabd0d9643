"""The limits of docs/limits.md: what is within one is read, and what is past it is refused."""

import json
import resource
import struct
import zipfile

import pytest
from harness import BUILD, IS_SANITIZED, warpglass
from inspecting import assert_refused

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
HEADER = '.version 8.0\n.target sm_90\n.address_size 64\n.file 1 "a.cu"\n'
ZSTD, LZ4 = 0x8000, 0x2000


def limit_memory():
    """`ulimit -v`, which ASan's shadow memory cannot live under."""
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (256 * MIB, 256 * MIB))


@pytest.fixture
def read(tmp_path):
    def read(content, *command):
        path = tmp_path / "input"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return warpglass(*(command or ("list", "-j", 1)), path, preexec_fn=limit_memory)

    return read


def kernel(body="", name="test", before=""):
    return f"{HEADER}{before}\n.entry {name}(.param .u64 out) {{\n{body}\nret;\n}}\n"


def zstd_zeros(size):
    """RFC 8878: a frame that states its size, of blocks that each repeat a byte 128 KiB times."""
    block = (128 * KIB) << 3 | 1 << 1
    blocks = struct.pack("<I", block) * (size // (128 * KIB) - 1) + struct.pack("<I", block | 1)
    return struct.pack("<IBBQ", 0xFD2FB528, 0xC0, 7 << 3, size) + blocks


def fatbin(packed, flags, size):
    fields = (2, 0x101, 64, len(packed), len(packed), 0, 0, 0, 90, 0, 0, flags, 0, size)
    entry = struct.pack("<HHIQIIHHIIIQQQ", *fields) + packed
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry


def cubin(name="k", symbols=1, lines=b"", section=".text.k"):
    """Its symbols are kernels that share the name."""
    symbol = struct.pack("<IBBHQQ", 0, 0x12, 0x10, 4, 0, 0)
    names = [".shstrtab", ".strtab", ".symtab", section, ".debug_line"]
    strings = "".join(f"{each}\0" for each in names).encode()
    contents = [strings, f"{name}\0".encode(), symbol * symbols, bytes(16), lines]
    table, data = bytes(64), b""
    for each, kind, content in zip(names, [3, 3, 2, 1, 1], contents, strict=True):
        at = strings.index(f"{each}\0".encode())
        table += struct.pack(
            "<IIQQQQIIQQ", at, kind, 0, 0, 448 + len(data), len(content), 2, 0, 1, 0
        )
        data += content
    fields = (2, 190, 1, 0, 0, 64, 90, 64, 0, 0, 64, 6, 1)
    return struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1\x33\7", *fields) + table + data


def line_table(folder="src", depth=0):
    """Each row but the first is inlined at the one before."""
    header = bytes([1, 1, 0, 1, 1]) + f"{folder}\0\0a.cu\0\1\0\0\0".encode()
    calls = (bytes([0, 4, 0x90, row % 128 | 128, row // 128, 0, 1]) for row in range(depth + 1))
    program = struct.pack("<HI", 2, len(header)) + header + b"".join(calls) + b"\0\1\1"
    return struct.pack("<I", len(program)) + program


def archive(name):
    def member(title, content):
        return f"{title:48}{len(content):<10}`\n".encode() + content + b"\n" * (len(content) % 2)

    return b"!<arch>\n" + member("//", f"{name}/\n".encode()) + member("/0", kernel().encode())


def inlined(depth):
    calls = (f".loc 1 {line + 1} 1, inlined_at 1 {line} 1\n" for line in range(1, depth + 1))
    return kernel("".join(calls))


def constant(depth):
    return kernel(before=f".global .u32 x = {'(' * depth}1{')' * depth};")


def padded(size):
    """The limit is on the whole module, so it takes many variables to reach it."""
    rows = [MIB] * (size // MIB) + [1] * (size % MIB)
    return kernel(
        before="".join(f".global .b8 x{i}[1][{n}] = {{{{}}}};" for i, n in enumerate(rows))
    )


LIMITS = {
    "blocks": (1000, "1000", lambda depth: kernel("{" * (depth - 1) + "}" * (depth - 1))),
    "inlining in PTX": (1000, "1000", inlined),
    "inlining in a cubin": (1000, "1000", lambda depth: cubin(lines=line_table(depth=depth))),
    "constants": (64, "64", constant),
    "dimensions": (8, "8", lambda count: kernel(before=f".global .b8 x{'[1]' * count};")),
    "padding": (64 * MIB, "64 MiB", padded),
    "PTX name": (MIB, "1 MiB", lambda length: kernel(name="k" * length)),
    "symbol": (MIB, "1 MiB", lambda length: cubin("k" * length)),
    "section name": (MIB, "1 MiB", lambda length: cubin(section="s" * length)),
    "source path": (16 * KIB, "16 KiB", lambda length: cubin(lines=line_table("d" * length))),
    "member name": (16 * KIB, "16 KiB", lambda length: archive("m" * length)),
    "shared names": (65, "64 times", lambda count: cubin("k" * 100000, symbols=count)),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_is_where_it_is_said_to_be(name, read):
    limit, words, make = LIMITS[name]
    done = read(make(limit))
    assert done.returncode == 0, done.stderr
    assert_refused(read(make(limit + 1)), "input", "limit", words)


def test_an_image_is_refused_before_it_is_unpacked(read):
    assert_refused(read(fatbin(zstd_zeros(MIB), ZSTD, MIB)), "not a cubin")
    assert_refused(read(fatbin(zstd_zeros(4 * GIB), ZSTD, 4 * GIB)), 4 * GIB, "limit is 1 GiB")
    assert_refused(read(fatbin(zstd_zeros(MIB), ZSTD, GIB)), "corrupt zstd")
    assert_refused(read(fatbin(b"\x10x", LZ4, GIB)), "corrupt LZ4")
    if not IS_SANITIZED:
        assert_refused(read(fatbin(zstd_zeros(GIB), ZSTD, GIB)), "no memory", GIB)


def test_a_wheel_is_refused_before_it_is_unpacked(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "wheel", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.writestr("bomb.so", b"\x7fELF" + bytes(MIB))
        wheel.getinfo("bomb.so").file_size = 8 * GIB + 1
    done = read((tmp_path / "wheel").read_bytes(), "lint")
    assert done.returncode == 2 and "bomb.so: " in done.stderr and "limit is 8 GiB" in done.stderr


def test_registers_cost_nothing_until_they_are_used(read):
    declared = "".join(f".reg .b32 %{letter}<4000000000>;" for letter in "abc")
    done = read(kernel(f"{declared}\nadd.u32 %a3999999999, %b7, %c0;"), "show", "--ptx")
    assert done.returncode == 0 and "%a3999999999" in done.stdout, done.stderr


DOUBLING = "".join(f"S_IS{digit}_S{digit}_E" for digit in "0123456789ABCDEFGHIJKLMNOPQRSTUVW")


@pytest.mark.parametrize(
    "symbol",
    ["_Z1f" + "P" * 12000 + "i", "_Z1f" + "P" * 500000 + "i", "_Z1f1AIiE" + DOUBLING],
    ids=["deep", "long", "doubling"],
)
def test_a_name_beyond_the_demangler_is_left_mangled(symbol, read):
    done = read(kernel(name=symbol), "list", "--json")
    assert done.returncode == 0, done.stderr
    assert json.dumps(symbol) in done.stdout and "f(" not in done.stdout


def test_deep_json_is_refused(read):
    assert_refused(read("[" * 100000, "report"), "input", "depth")


def debug_info(abbreviation, entries):
    size = 7 + len(entries)
    return (
        f".section .debug_abbrev {{ .b8 1, 11, {abbreviation}, 0, 0, 0 }}\n"
        f".section .debug_info {{ .b32 {size} .b16 2 .b32 0 .b8 8, {', '.join(entries)} }}\n"
    )


@pytest.mark.parametrize(
    ("sections", "complaint"),
    [
        (debug_info("1", "1" * 1000), None),
        (debug_info("1", "1" * 1001), "nested deeper than the limit of 1000"),
        (debug_info("0" + ", 63, 25" * 1000, "1" * 1000), "the limit of 64 times its size"),
    ],
    ids=["deep", "too deep", "shared"],
)
def test_the_debugger_goes_on_past_a_limit(sections, complaint, tmp_path):
    (tmp_path / "a.ptx").write_text(kernel(".loc 1 1 1") + sections)
    asked = ["break test", "run", f"print (int{'*' * 5000})0", "print " + "-" * 500 + "1"]
    script = [word for line in [*asked, "print (sizeof 1) * 10"] for word in ("-ex", line)]
    done = warpglass("debug", "--batch", *script, BUILD / "tests/run_ptx", tmp_path / "a.ptx", 1, 1)
    assert "$1 = 40\n" in done.stdout, done.stdout + done.stderr
    assert "the limit is 4 KiB" in done.stderr and "the limit is about 200 terms" in done.stderr
    assert complaint in done.stderr if complaint else "without variables" not in done.stderr
