"""`warpglass show`: source beside PTX."""

import re

import pytest
from harness import marked_line, warpglass
from inspecting import assert_refused, build, functor_build, kernels, line, show


def stacks(kernel, opcode):
    """The (function, line) frames of each of the kernel's statements with that opcode."""
    return [
        [(frame["function"], frame["line"]) for frame in statement["stack"]]
        for statement in kernel["functions"][0]["statements"]
        if statement["ptx"].startswith(opcode)
    ]


@pytest.mark.parametrize(
    "arguments",
    ["executable", "ptx", "rdc", "cubin", "rdc object", "lz4,--arch=sm_52", "lz4,--arch=b200"],
)
def test_stores_have_their_lines_and_inlined_calls(arguments):
    name, *options = arguments.split(",")
    tile = kernels("show", "-k", "tile", *options, build(name))["tile"]
    assert stacks(tile, "st.global") == [
        [
            ("inner", line("inner store")),
            ("outer", line("outer call")),
            ("tile", line("tile call")),
        ],
        [("tile", line("tile store"))],
    ]


def test_source_and_ptx_are_interleaved():
    text = show("--source", "--ptx", "-k", "tile", build("executable"))
    assert "+0x" not in text
    assert re.search(
        rf"kernels\.cu:{line('outer call')} \| return inner.*\[inlined outer\]\n"
        rf" *kernels\.cu:{line('inner store')} \| p\[x\] = 4;.*\[inlined inner\]\n"
        r"( +\|     .*\n)*? +\|     st\.global\.u32",
        text,
    )
    assert ".entry tile(.param .u64 param_0)" in text and "staged[400];" in text
    assert "_Z" not in text and not re.search(r"\.loc\s", text)


@pytest.mark.parametrize("name", ["executable", "debug", "rdc"])
def test_called_functions_follow_their_kernel_once(name):
    text = show("-k", "tile2", build(name))
    assert re.findall(r"^(?:kernel|device function) .*", text, re.M) == [
        "kernel tile2",
        "device function fibonacci",
    ]
    assert "call.uni (retval0), fibonacci, (param0);" in text
    assert f"kernels.cu:{line('recursion')} | return n < 2" in text
    assert "$L__tmp" not in text


def test_inline_assembly_stands_under_its_line():
    kernel = kernels("show", "-k", "plain_c", build("ptx"))["plain_c"]
    assert (
        stacks(kernel, "add.cc.u32") == stacks(kernel, "addc.u32") == [[("plain_c", line("asm"))]]
    )


def test_ptx_alone_keeps_every_instruction():
    def opcodes(text):
        return sorted(re.findall(r"^[ \t]+(?:@!?%\w+ )?([a-z][\w.]*)[ \t;]", text, re.M))

    text = show("--ptx", build("ptx"))
    assert "kernels.cu" not in text
    assert opcodes(text) == opcodes(build("ptx").read_text())


def test_source_alone_is_in_order():
    text = show("--source", "-k", "tile", build("ptx"))
    numbers = [int(number) for number in re.findall(r"kernels\.cu:(\d+)", text)]
    assert numbers == sorted(set(numbers)) and line("inner store") in numbers
    assert "%r" not in text


def test_a_functors_line_stands_over_its_instruction():
    text = show("--source", "--ptx", "-k", "triple_plus_one", functor_build())
    number = marked_line("inspect/functor.cu", "functor")
    assert re.search(rf"functor\.cu:{number} \| return 3 \* x \+ 1;.*\n.*mad\.lo\.s32", text)


@pytest.mark.parametrize(
    ("name", "gpu", "summary"),
    [
        ("executable", "h100", "compute_90 PTX; on sm_90,"),
        ("lz4", "b200", "compute_100 PTX from the cubin"),
        ("lz4", "a100", "compute_50 PTX\n"),
        ("zstd", "sm_86", "compute_80 PTX; on sm_80,"),
    ],
)
def test_the_ptx_is_that_of_what_the_gpu_would_run(name, gpu, summary):
    assert summary in show("--ptx", "-k", "tile", "--arch", gpu, build(name))


def test_ptx_is_found_though_the_newest_cubin_has_none():
    assert "compute_80 PTX" in show("--ptx", "-k", "tile", build("zstd"))


def test_without_lines_there_is_ptx_and_the_flag():
    done = warpglass("show", "--source", "--ptx", build("zstd"))
    assert done.returncode == 0 and "bar.sync" in done.stdout
    assert done.stderr.count("\n") == 1 and "-lineinfo" in done.stderr
    assert_refused(warpglass("show", "--source", build("zstd")), "-lineinfo")


def test_without_ptx_there_is_the_flag():
    flag = "-gencode arch=compute_90a,code=compute_90a"
    assert_refused(warpglass("show", "--ptx", build("old cubin")), build("old cubin"), flag)


def test_a_gpu_that_cannot_load_it():
    assert_refused(warpglass("show", "--arch", "sm_86", build("executable")), "sm_90", "compute_86")


def test_a_missing_source_file_is_said_once(tmp_path):
    moved = tmp_path / "moved.ptx"
    moved.write_text(build("ptx").read_text().replace("kernels.cu", "gone.cu"))
    done = warpglass("show", "--source", "--ptx", moved)
    assert done.returncode == 0 and f"gone.cu:{line('tile store')} |\n" in done.stdout
    assert done.stderr.count("\n") == 1 and "gone.cu" in done.stderr
