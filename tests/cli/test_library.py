"""libwarpglass, through programs that use only its public header."""

import re
import shutil
import subprocess

import pytest
from harness import BUILD, ROOT, missing
from inspecting import SHORT_NAMES, build, line
from nvidia_listing import nvidia_listing

HEADER = ROOT / "include/warpglass/warpglass.h"


def walk(path):
    """Each row, after the symbol of its kernel and the kind and architecture of its image."""
    done = subprocess.run([BUILD / "tests/walk_binary", path], capture_output=True, text=True)
    assert done.stderr == ""
    rows, kernel, image = [], None, None
    for row in (text.split("\t") for text in done.stdout.splitlines()):
        kernel = row[1] if row[0] == "kernel" else kernel
        image = tuple(row[1:3]) if row[0] == "image" else image
        rows.append((kernel, image, *row))
    assert not [row for row in rows if row[2] == "lost"]
    return rows


def test_it_exports_what_its_header_declares_and_no_more():
    printed = subprocess.check_output(["nm", "-D", "--defined-only", BUILD / "lib/libwarpglass.so"])
    exported = {row.split()[-1] for row in printed.decode().splitlines()}
    assert exported == set(re.findall(r"^WG_API .*?\b(wg_\w+)\(", HEADER.read_text(), re.M))


@pytest.mark.parametrize("compiler", ["cc -xc -std=c99", "c++ -xc++ -std=c++11"])
def test_the_header_stands_alone(compiler):
    flags = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]
    name, *language = compiler.split()
    command = [shutil.which(name) or missing(name), *language, *flags, HEADER]
    assert subprocess.run(command).returncode == 0


def test_its_machine_code_is_cuobjdumps():
    rows = walk(build("executable"))
    assert {row[4] for row in rows if row[2] == "kernel"} == SHORT_NAMES
    ours = {
        (image[1], kernel, int(fields[1])): fields[2]
        for kernel, image, kind, *fields in rows
        if kind == "instruction" and image[0] == "sass"
    }
    assert ours == nvidia_listing(build("executable"))


@pytest.mark.parametrize("name", ["executable", "rdc", "debug", "lz4"])
def test_an_instruction_is_the_sum_of_its_parts(name):
    instructions = [row[5:10] for row in walk(build(name)) if row[2] == "instruction"]
    assert instructions
    for text, guard, opcode, modifiers, operands in instructions:
        assert text == f"{guard} {opcode}{modifiers} {operands}".strip()
        assert re.fullmatch(r"\w+", opcode)


@pytest.mark.parametrize(("kind", "store"), [("sass", "STG"), ("ptx", "st")])
def test_frames_lead_from_an_inlined_line_to_the_kernels(kind, store):
    stacks = [
        [int(frame.rpartition(":")[2]) for frame in row[10:]]
        for row in walk(build("executable"))
        if row[0] == "_Z4tilePi"
        and row[2] == "instruction"
        and (row[1][0], row[7]) == (kind, store)
    ]
    assert [line("inner store"), line("outer call"), line("tile call")] in stacks
    assert [line("tile store")] in stacks


def test_a_corrupt_file_is_a_failure_that_names_it(tmp_path):
    (tmp_path / "cut").write_bytes(build("cubin").read_bytes()[:3000])
    ((_, _, kind, cause, message),) = walk(tmp_path / "cut")
    assert (kind, cause) == ("failure", "2") and message.startswith(f"{tmp_path}/cut: ")


def test_the_example():
    printed = subprocess.check_output([BUILD / "examples/hot_lines", build("cubin")], text=True)
    texts = [text for (_, f, _), text in nvidia_listing(build("cubin")).items() if f == "plain_c"]
    count = sum(text != "NOP" for text in texts)
    assert re.search(rf"^plain_c on sm_90a: \d+ registers, {count} instructions", printed, re.M)
    assert re.search(rf"^plain_c .* of them from line {line('asm')}$", printed, re.M)
