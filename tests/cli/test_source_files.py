"""Sources as people have them: saved on Windows, under odd names, and moved since the build."""

import json
import shutil
import subprocess

import pytest
from harness import PROGRAMS, missing, nvcc, warpglass
from inspecting import assert_refused

PTX = """.version 8.0
.target sm_80
.address_size 64
.visible .entry k()
{
    .loc 1 1 0
    ret;
}
.file 1 "SOURCE"
"""
LINE = "__global__ void k() {}"
BOM = b"\xef\xbb\xbf"


def write_ptx(folder, source):
    """With the path escaped as nvcc does it."""
    escaped = "".join(chr(byte) if byte < 128 else f"\\{byte:o}" for byte in str(source).encode())
    (folder / "k.ptx").write_text(PTX.replace("SOURCE", escaped))
    return folder / "k.ptx"


def assemble(ptx):
    ptxas = shutil.which("ptxas") or missing("ptxas")
    cubin = ptx.with_suffix(".cubin")
    subprocess.run([ptxas, "-arch=sm_80", "-lineinfo", ptx, "-o", cubin], check=True)
    return cubin


def file_of(*arguments, **options):
    return json.loads(warpglass("list", "--json", *arguments, **options).stdout)["kernels"][0][
        "file"
    ]


@pytest.mark.parametrize("name", ["é a:b/k é:1.cu", "é/251.cu", "核/核.cu", "a/😀.cu"])
def test_machine_code_keeps_a_path_with_accents(name, tmp_path):
    assert file_of(assemble(write_ptx(tmp_path, tmp_path / name))) == str(tmp_path / name)


def test_files_saved_on_windows(tmp_path):
    source = tmp_path / "k.cu"
    source.write_bytes(BOM + LINE.encode() + b"\r\n")
    ptx = write_ptx(tmp_path, source)
    ptx.write_bytes(BOM + b"// caf\xe9\r\n" + ptx.read_bytes().replace(b"\n", b"\r\n"))
    assert f"| {LINE}\n" in warpglass("show", ptx, "-o", tmp_path / "page.html").stdout
    assert BOM not in (tmp_path / "page.html").read_bytes()
    (tmp_path / "options").write_bytes(BOM + b"-V\r\n")
    assert "release" in warpglass("cuobjdump", "-optf", tmp_path / "options").stdout


@pytest.mark.parametrize(
    ("moves", "now"),
    [
        (["/old=."], "src/k.cu"),
        (["/old/src/=src/"], "src/k.cu"),
        (["/=."], "old/src/k.cu"),
        (["/old/src=.", "/old=src"], "k.cu"),
        (["/old/src/k.cu=k.ptx"], "k.ptx"),
        (["/old/s=."], "/old/src/k.cu"),
    ],
)
def test_source_map_takes_the_longest_whole_folder(moves, now, tmp_path):
    (tmp_path / "src").mkdir()
    options = [f"--source-map={move}" for move in moves]
    ptx = write_ptx(tmp_path, "/old/src/k.cu")
    assert file_of(*options, ptx, cwd=tmp_path) == str(tmp_path / now)


def test_source_map_finds_the_lines_of_machine_code(tmp_path):
    (tmp_path / "k.cu").write_text(LINE)
    cubin = assemble(write_ptx(tmp_path, "/old/k.cu"))
    assert LINE in warpglass("show", "--source-map", f"/old={tmp_path}", cubin).stdout


@pytest.mark.parametrize(("move", "cause"), [("/old", "OLD=NEW"), ("/old=absent", "No such file")])
def test_source_map_refusals(move, cause, tmp_path):
    assert_refused(warpglass("list", "--source-map", move, "k.ptx", cwd=tmp_path), cause)


def test_source_map_moves_device_and_host_lines_of_a_report(tmp_path):
    source = PROGRAMS / "reports/faults.cu"
    for place in ["first", "second"]:
        (tmp_path / place).mkdir()
        shutil.copy(source, tmp_path / place)
    program = nvcc("reports/faults.cu")
    move = f"--source-map={source.parent}=first"
    ran = warpglass("run", move, "-o", "run.json", program, "overrun", cwd=tmp_path)
    assert "--> first/faults.cu:" in ran.stderr
    assert str(source) not in (tmp_path / "run.json").read_text()
    merged = warpglass("report", f"--source-map={tmp_path}/first=second", "run.json", cwd=tmp_path)
    assert "--> second/faults.cu:" in merged.stdout
