"""Sources as people have them: saved on Windows, under odd names, and moved since the build."""

import json
import os
import re
import shutil
import subprocess

import pytest
from harness import BUILD, PROGRAMS, marked_line, missing, nvcc, warpglass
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


# `test` writes out of bounds at line 2, and then fails an assert.
FAULTY = """.version 8.0
.target sm_80
.address_size 64
.extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d,
                           .param .b64 e);
.global .b8 text[] = {27, 91, 50, 74, 0};
.visible .entry test(.param .u64 out) // COMMENT
{
    .reg .b64 %rd<2>;
    .loc 1 1 0
    ld.param.u64 %rd0, [out];
    .loc 1 2 0
    st.global.u32 [%rd0+64], 1; // COMMENT
    cvta.global.u64 %rd1, text;
    call __assertfail, (%rd1, %rd1, 2, %rd1, 1);
    ret;
}
.file 1 "SOURCE"
"""
RUN_PTX = BUILD / "tests/run_ptx"
SHOWING = [
    "show PTX",
    "run RUN",
    "debug --batch -ex tbreak_2 -ex run -ex list -ex bt -ex disassemble RUN",
]


def faulty_ptx(folder, source, comment=b""):
    escaped = "".join(f"\\{byte:03o}" for byte in os.fsencode(source))
    text = FAULTY.replace("SOURCE", escaped).encode().replace(b"COMMENT", comment)
    (folder / "k.ptx").write_bytes(text)
    return folder / "k.ptx"


def said(command, ptx, *options):
    """Both streams, as bytes. An underscore in the command stands for a space."""
    names = {"PTX": [ptx], "RUN": [RUN_PTX, ptx, 1, 1]}
    name, *words = [n for w in command.split() for n in names.get(w, [w.replace("_", " ")])]
    done = warpglass(name, *options, *words, cwd=ptx.parent, text=False, errors=None)
    return done.stdout + done.stderr


@pytest.mark.parametrize("ending", [b"\r\n", b"\r"])
@pytest.mark.parametrize("command", SHOWING)
def test_lines_are_counted_as_the_compiler_counts_them(command, ending, tmp_path):
    source = tmp_path / "k é:1.cu"
    source.write_bytes(BOM + ending.join([b"first();", b"\tsecond(); // caf\xe9", b"third();"]))
    pattern = rb"(^|[ :])2( +\| |\t)\t?second\(\); // caf\\xe9$"
    assert re.search(pattern, said(command, faulty_ptx(tmp_path, source)), re.MULTILINE)


def test_no_command_passes_control_codes_on(tmp_path):
    codes = "\x1b[2J\x07\x7f\x9b"
    folder = tmp_path / f"in{codes}"
    folder.mkdir()
    source = folder / f"k{codes}.cu"
    source.write_text(f"// {codes}\n" * 3)
    ptx = faulty_ptx(folder, source, codes.encode())
    (folder / "rules").write_text(f"leak message={codes}\n")
    (folder / "bad").write_text(f"{codes}\n")
    others = """list PTX, list --json PTX, show --json PTX, grep st PTX, lint PTX, diff PTX PTX,
        extract PTX --to ., cuobjdump -ptx PTX, profile RUN, compute-sanitizer RUN,
        run -o a.json -o a.txt --suppress rules RUN, report a.json, report --json a.json,
        report bad, run --suppress bad RUN, debug --batch -ex run -ex continue RUN"""
    for command in [*SHOWING, *others.split(",")]:
        text = said(command, ptx).decode()
        assert text and not set(text) & set("\x1b\x07\x7f\x9b"), command
    assert rb"Assertion `\x1b[2J` failed" in said("run RUN", ptx)
    finding = json.loads((folder / "a.json").read_text())["findings"][0]
    assert finding["stack"][0]["file"] == str(source)


@pytest.mark.parametrize("command", SHOWING)
def test_a_source_that_is_newer_than_its_ptx_is_doubted(command, tmp_path):
    (tmp_path / "k.cu").write_text("first();\nsecond();\n")
    ptx = faulty_ptx(tmp_path, tmp_path / "k.cu")
    assert b"the build" not in said(command, ptx)
    os.utime(ptx, (1, 1))
    text = said(command, ptx)
    assert b"k.cu is newer than the build" in text and b"second();" in text


def test_debug_takes_a_source_map(tmp_path):
    (tmp_path / "new=a:b").mkdir()
    source = tmp_path / "new=a:b/k.cu"
    source.write_text("first();\nsecond();\n")
    ptx = faulty_ptx(tmp_path, "/old/src/k.cu")
    moves = ["--source-map=/old/src=new=a:b", "--source-map=/old=.", "-ex", f"break {source}:2"]
    assert b"\n2\tsecond();\n" in said("debug --batch -ex run RUN", ptx, *moves)


ENDINGS = "survival/endings.cu"
CHANGED = "endings.cu has changed since the build"


@pytest.fixture
def edited(tmp_path):
    """The option that finds the source of ENDINGS after an edit."""
    (tmp_path / "endings.cu").write_text("// wrong line\n" * 200)
    return f"--source-map={PROGRAMS}/survival={tmp_path}"


@pytest.mark.parametrize(
    "words",
    [
        ["show", "-o", "a.html"],
        ["run", "-o", "a.html"],
        ["debug", "--batch", "-ex", "run", "-ex", "list"],
    ],
)
def test_a_source_of_another_size_is_not_quoted(words, edited, tmp_path):
    arguments = [] if words[0] == "show" else ["plain"]
    done = warpglass(*words, edited, nvcc(ENDINGS), *arguments, cwd=tmp_path)
    text = done.stdout + done.stderr + "".join(p.read_text() for p in tmp_path.glob("*.html"))
    assert CHANGED in text and "wrong line" not in text
    assert f"endings.cu:{marked_line(ENDINGS, 'overrun')}" in text


def test_a_report_notices_a_later_edit_but_not_a_copy(edited, tmp_path):
    warpglass("run", "-o", "a.json", nvcc(ENDINGS), "plain", cwd=tmp_path)
    text = warpglass("report", edited, "a.json", cwd=tmp_path).stdout
    assert CHANGED in text and "wrong line" not in text
    shutil.copy(PROGRAMS / ENDINGS, tmp_path)
    for words in [("report", edited, "a.json"), ("run", edited, nvcc(ENDINGS), "plain")]:
        done = warpglass(*words, cwd=tmp_path)
        assert "out[100] = 1;" in done.stdout + done.stderr
        assert "the build" not in done.stdout + done.stderr
