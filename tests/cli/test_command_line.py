"""What all commands share: help, usage errors and where output goes. None of it needs nvcc."""

import json
import os
import pty
import re
import shlex
import subprocess

import pytest
from harness import warpglass
from inspecting import assert_refused

PTX = """.version 8.0
.target sm_80
.address_size 64
.visible .entry _Z4keptPj(.param .u64 _Z4keptPj_param_0)
{
    .loc 1 1 0
    ret;
}
.file 1 "SOURCE"
"""
COMMANDS = re.findall(r"^  (\S+) ", warpglass("--help").stdout, re.MULTILINE)


@pytest.fixture
def ptx(tmp_path):
    source = tmp_path / "kept.cu"
    source.write_bytes(b"__global__ void kept(unsigned *) {} // \x1b[2J \xff\n")
    (tmp_path / "kept.ptx").write_text(PTX.replace("SOURCE", str(source)))
    return tmp_path / "kept.ptx"


def test_the_overview_has_an_example():
    assert "warpglass run ./app" in warpglass("--help").stdout


def test_version():
    assert warpglass("--version").stdout.startswith("warpglass 0.")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command):
    assert f"\n  {command} " in warpglass("--help").stdout
    done = warpglass(command, "--help")
    assert done.returncode == 0 and f"  warpglass {command} " in done.stdout
    assert done.stdout == warpglass("help", command).stdout == warpglass(command, "-h").stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "command"),
        ("lsit", "lsit"),
        ("FILE", "a command comes before kept.ptx"),
        ("--gpu run FILE", "before its options"),
        ("list kept.cu", "build it first"),
        ("list", "needs a file"),
        ("explain", "needs an opcode"),
        ("grep", "needs a pattern and a file"),
        ("list --jsno FILE", "--jsno"),
        ("list --json=yes FILE", "no value"),
        ("list FILE -k", "needs a value"),
        ("list --arch sm_99 FILE", "sm_99"),
        ("list --arch h100 --arch a100 FILE", "twice"),
        ("list -j 0 FILE", "-j"),
        ("list -o out.html FILE", ".json or .txt"),
        ("list -o %q{WARPGLASS_UNSET}.txt FILE", "WARPGLASS_UNSET"),
        ("list -o absent/out.txt FILE", "absent/out.txt"),
    ],
)
def test_usage_errors(words, cause, ptx):
    assert_refused(warpglass(*words.replace("FILE", ptx.name).split(), cwd=ptx.parent), cause)


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("lsit", "list"),
        ("help Profile", "profile"),
        ("--verison", "--version"),
        ("abacus", None),
        ("memcheck", "run"),
        ("-V", "--version"),
        ("run --check leak,memroy true", "memory"),
        ("show -k ketp FILE", "kept"),
        ("show -k other FILE", None),
        ("list --jsno", "--json"),
        ("list -json", "--json"),
        ("list --k", "-k"),
        ("list -x", None),
        ("list --acrh=h100", "--arch"),
        ("run --supp", "--suppress"),
        ("run --suppressions", "--suppress"),
        ("run --output=report.html", "-o"),
        ("run --tool racecheck", "--check"),
        ("list --tool", None),
        ("list --gpu h100", "--arch"),
        ("list --sort registres FILE", "registers"),
        ("lint --check images,cdoe FILE", "code"),
        ("debug --batch -ex 'info lcoals' /bin/true", "locals"),
        ("debug --batch -ex bakctrace /bin/true", "backtrace"),
        ("cuobjdump --sass", "-sass"),
        ("cuobjdump --dump-pxt", "--dump-ptx"),
        ("cuobjdump -arch 8.6", "sm_86"),
        ("compute-sanitizer --leakcheck", "--leak-check"),
        *[(f"{command} --hlep", "--help") for command in COMMANDS],
    ],
)
def test_a_slip_gets_the_nearest_word(words, meant, ptx):
    done = warpglass(*shlex.split(words.replace("FILE", ptx.name)), cwd=ptx.parent)
    assert done.returncode != 0
    assert re.findall(r"did you mean (.*)\?", done.stderr) == ([meant] if meant else [])


def test_a_slip_in_a_modifier():
    assert "(did you mean .global?)" in warpglass("explain", "ld.glbal.f32").stdout


@pytest.mark.parametrize(
    ("words", "status"), [("run ./kept.cu", 126), ("debug --batch kept.cu", 127)]
)
def test_source_in_place_of_what_it_builds(words, status, ptx):
    assert_refused(warpglass(*words.split(), cwd=ptx.parent), "build it first", status=status)


def test_options_end_at_two_dashes(ptx):
    ptx.rename(ptx.with_name("--json"))
    assert warpglass("list", "--", "--json", cwd=ptx.parent).stdout.startswith("KERNEL")


@pytest.mark.parametrize("command", ["list", "show"])
def test_o_writes_each_format(command, ptx):
    options = {"cwd": ptx.parent, "env": os.environ | {"RANK": "3"}}
    done = warpglass(command, ptx, "-o", "out-%q{RANK}.txt", "-o", "out-%p.json", **options)
    assert (ptx.parent / "out-3.txt").read_text() == done.stdout
    (written,) = ptx.parent.glob("out-[0-9]*.json")
    assert written.read_text() == warpglass(command, "--json", ptx).stdout
    assert json.loads(written.read_text())["kernels"][0]["name"] == "kept(unsigned int*)"


def test_a_failure_leaves_an_earlier_output_alone(ptx):
    output = ptx.with_name("out.txt")
    output.write_text("earlier")
    assert warpglass("list", "-o", output, ptx.with_name("absent")).returncode == 2
    assert output.read_text() == "earlier"


def test_one_bad_file_does_not_hide_the_others(ptx):
    done = warpglass("list", ptx.with_name("absent"), ptx)
    assert done.returncode == 2 and "absent" in done.stderr
    assert done.stdout.startswith(f"{ptx}:\n") and "kept" in done.stdout


def test_output_that_cannot_be_written(ptx):
    reader, writer = os.pipe()
    os.close(reader)
    with open("/dev/full", "w") as full, open(writer, "w") as closed:
        for output, cause in [(full, "No space"), (closed, "Broken pipe")]:
            done = warpglass(
                "list", ptx, capture_output=False, stdout=output, stderr=subprocess.PIPE
            )
            assert done.returncode == 2 and cause in done.stderr


def test_source_text_cannot_steer_a_terminal(ptx):
    assert r"// \x1b[2J \xff" in warpglass("show", ptx).stdout


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(no_color, is_coloured, ptx):
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
    warpglass("show", ptx, capture_output=False, stdout=terminal, env=environment)
    assert (b"\x1b[" in os.read(screen, 4096)) == is_coloured
    os.close(screen)
    os.close(terminal)
