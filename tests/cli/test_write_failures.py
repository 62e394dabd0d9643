"""A full disk, a limit on the size of files, or a closed pipe, for every command that writes."""

import json
import os
import resource
import subprocess

import pytest
from harness import BUILD, ROOT, WARPGLASS, nvcc, warpglass

PTX = ROOT / "examples/squares.ptx"
SQUARES = (BUILD / "examples/squares", PTX)
OLDER = b"an older report\n"


def words_of(command, folder):
    names = {"PTX": [PTX], "SQUARES": SQUARES, "APP": [nvcc("survival/endings.cu")]}
    names["JSON"] = [ROOT / "tests/programs/reports/version-1.json"]
    names["HERE"] = [folder]
    return [word for name in command.split() for word in names.get(name, [name])]


@pytest.fixture(params=["No space left on device", "Broken pipe"])
def sink(request):
    """A stream that takes nothing, and why."""
    reader, writer = os.pipe()
    os.close(reader)
    with open("/dev/full", "w") as full, open(writer, "w") as closed:
        yield (closed if "pipe" in request.param else full), request.param


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("--help", 2),
        ("list --json PTX", 2),
        ("show PTX", 2),
        ("grep st PTX", 2),
        ("lint PTX", 2),
        ("diff APP APP", 2),
        ("explain ld", 2),
        ("extract PTX --to HERE", 2),
        ("report JSON", 2),
        ("cuobjdump -ptx APP", 1),
        ("debug --batch -ex help true", 125),
        ("compute-sanitizer APP plain", 125),
    ],
)
def test_standard_output_that_takes_nothing(command, status, sink, tmp_path):
    stream, cause = sink
    streams = {"capture_output": False, "stdout": stream, "stderr": subprocess.PIPE}
    done = warpglass(*words_of(command, tmp_path), **streams)
    assert done.returncode == status and cause in done.stderr


@pytest.mark.parametrize("command", ["run", "profile"])
def test_a_run_that_could_not_be_told_does_not_pass(command, sink, tmp_path):
    streams = {"capture_output": False, "stderr": sink[0]}
    assert warpglass(command, "-o", tmp_path / "a.json", "true", **streams).returncode == 125
    assert json.loads((tmp_path / "a.json").read_text())["version"] == 1
    assert warpglass(command, "sh", "-c", "exit 7", **streams).returncode == 7


def limited(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("older", [None, OLDER, OLDER * 100], ids=["none", "small", "large"])
@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("show PTX -o a.html", 2),
        ("report JSON -o a.sarif", 2),
        ("run -o a.json SQUARES", 125),
        ("profile -o a.html SQUARES", 125),
    ],
)
def test_a_file_that_does_not_fit_leaves_the_older_one(command, status, older, tmp_path):
    """The draft of `run` fits, as it has no finding yet."""
    words = words_of(command, tmp_path)
    files = {words[words.index("-o") + 1]: older} if older else {}
    for name in files:
        (tmp_path / name).write_bytes(older)
    done = warpglass(*words, cwd=tmp_path, preexec_fn=limited(512))
    assert done.returncode == status and "File too large" in done.stderr
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == files


@pytest.mark.parametrize("command", ["extract APP --to HERE", "cuobjdump -xelf all APP"])
def test_no_image_is_extracted_in_part(command, tmp_path):
    done = warpglass(*words_of(command, tmp_path), cwd=tmp_path, preexec_fn=limited(100))
    assert done.returncode in (1, 2) and "File too large" in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_log_that_cannot_be_written_fails_the_stand_in():
    done = warpglass(
        "compute-sanitizer", "--log-file", "/dev/full", nvcc("survival/endings.cu"), "plain"
    )
    assert done.returncode == 125 and "No space left" in done.stderr


def test_the_program_still_dies_of_a_limit_on_files(tmp_path):
    command = ("run", "sh", "-c", "ulimit -c 0; ulimit -f 0; echo word >file")
    assert warpglass(*command, cwd=tmp_path).returncode == 153


def test_a_replaced_report_stays_private(tmp_path):
    (tmp_path / "a.json").touch(0o600)
    warpglass("run", "-o", "a.json", "true", cwd=tmp_path)
    assert (tmp_path / "a.json").stat().st_mode & 0o777 == 0o600


def test_a_full_pipe_that_does_not_block_is_waited_for():
    reader, writer = os.pipe2(os.O_NONBLOCK)
    filling = os.write(writer, bytes(1 << 20))
    os.set_blocking(reader, True)
    with subprocess.Popen([WARPGLASS, "--version"], stdout=writer) as process:
        os.close(writer)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.3)
        with open(reader, "rb") as pipe:
            assert pipe.read()[filling:].startswith(b"warpglass ")
    assert process.returncode == 0
