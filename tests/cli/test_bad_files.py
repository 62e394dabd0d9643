"""A file that is damaged, or is no GPU file, gets one line and never a crash."""

import os
import random
import subprocess

import pytest
from harness import WARPGLASS, warpglass
from inspecting import assert_refused, build


@pytest.mark.parametrize("command", ["list", "show"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"#!/bin/sh\n", "no GPU code"),
        (b"!<arch>\n", "no GPU code"),
        (b"!<arch>\nhalf a header", "truncated"),
        (b"\x7fELF\x02\x01\x01", "truncated"),
        (b"\x50\xed\x55\xba\x01\x00\x10\x00" + b"\xff" * 8, "truncated"),
        (b".version 8.0\n", ".target"),
        (".version 8.0\n".encode("utf-16"), "UTF-16"),
        (b"// comment\r.version 8.0\r", "CR alone"),
        (b".version 8.0\n.target sm_90\n.address_size 64\n", "no kernels"),
        (b".version 8.0\n.target sm_90\n.address_size 64\n.entry k() {\n", "line"),
    ],
)
def test_the_cause_is_named(command, content, cause, tmp_path):
    (tmp_path / "input").write_bytes(content)
    assert_refused(warpglass(command, tmp_path / "input"), tmp_path / "input", cause)


def test_what_is_no_gpu_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert_refused(warpglass("list", tmp_path / "pipe"), "not a regular file")
    assert_refused(warpglass("list", tmp_path), tmp_path, "directory")
    assert_refused(warpglass("list", tmp_path / "absent"), "absent", "No such file")
    assert_refused(warpglass("list", WARPGLASS), WARPGLASS, "no GPU code")


def complaints(command, contents, folder):
    """Run the command once on all the contents; give what it said of each."""
    paths = [folder / f"input-{number}" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    done = warpglass(command, *paths)
    lines = done.stderr.splitlines()
    assert done.returncode in (0, 2), done.stderr
    assert all(line.startswith("warpglass: ") for line in lines), done.stderr
    return [[line for line in lines if f"{path}: " in line] for path in paths]


def content_of(name, folder):
    if name != "archive":
        return build(name).read_bytes()
    subprocess.run(["ar", "rcS", folder / "library.a", build("rdc object")], check=True)
    return (folder / "library.a").read_bytes()


@pytest.mark.parametrize("name", ["executable", "cubin", "zstd", "lz4", "archive"])
def test_truncation_is_noticed(name, tmp_path):
    whole = content_of(name, tmp_path)
    lengths = [*range(9, 80, 7), *(len(whole) * part // 20 for part in range(1, 20))]
    for said in complaints("list", [whole[:length] for length in lengths], tmp_path):
        assert len(said) == 1 and "truncated" in said[0], said


@pytest.mark.parametrize("command", ["list", "show"])
@pytest.mark.parametrize("name", ["ptx", "cubin", "old cubin", "zstd", "lz4", "archive"])
def test_mutations_never_crash(command, name, tmp_path):
    whole = content_of(name, tmp_path)
    chance = random.Random(f"{command} {name}")

    def mutated():
        content = bytearray(whole)
        for _ in range(chance.choice([1, 4, 30])):
            # Headers lie at the start, and an ELF file's section table at the end.
            at = chance.choice([0, -1]) ^ chance.randrange(chance.choice([200, 5000, len(whole)]))
            content[at] = chance.choice([0, 0xFF, content[at] ^ 1, chance.randrange(256)])
        return content

    said = complaints(command, [mutated() for _ in range(60)], tmp_path)
    assert any(said)
    assert command == "show" or all(len(lines) <= 1 for lines in said)
