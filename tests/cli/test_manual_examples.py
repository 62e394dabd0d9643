"""The manual's examples: each command runs, and prints what its page shows."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from harness import BUILD, NVCC, ROOT, USUAL_FLAGS, missing, nvcc, warpglass
from manual import PAGES, blocks, blurred, pattern, simple_commands, steps
from stored import write

EXAMPLES = ROOT / "examples"
FINDINGS = "manual/findings.cu"

# test_manual.py checks the commands and options of all that is not run here.
TESTED_ELSEWHERE = {"installing.md", "recipes.md", "fuzzing.md"}
# Any other program builds, installs or tests Warpglass, or needs tools that CI lacks.
RUN_HERE = {"warpglass", "../build/warpglass", "compute-sanitizer", "nvcc", "cc", "git"}
RUN_HERE |= {"cd", "command", "for", "ln", "md5sum", "ulimit"}

# Output that is shown with no command, by its page and how it starts: the arguments of
# `warpglass run` that give it. A program is the arguments of nvcc().
DYNAMIC = ("linking/dynamic.cu", *USUAL_FLAGS, "-rdc=true", "-lcudadevrt")
DRIVER = ("driver/calls.cu", *USUAL_FLAGS, "-lcuda")
ILLUSTRATIONS = {
    ("README.md", "error: write"): [BUILD / "examples/squares", "squares.ptx"],
    ("builds.md", "error: launch"): [DYNAMIC, "bounds"],
    ("checks.md", "error: threads spin"): [(FINDINGS,), "hang"],
    ("driver-api.md", "error: write"): [DRIVER, "fault-unmapped"],
    ("reports.md", "error: write"): [(FINDINGS,), "overrun"],
    ("runtime-api.md", "error: launch"): [(FINDINGS,), "launch"],
    ("runtime-api.md", "warning: device"): [(FINDINGS,), "leak"],
    ("textures.md", "error: write"): [(FINDINGS,), "surface"],
}
# The blocks with no language that nothing here can give, and why.
NOT_COMPARED = {
    ("architecture.md", "warpglass run"): "a drawing",
    ("running.md", "0:12"): "a moment on a terminal, which test_progress.py has",
    ("gpu.md", "     time"): "times from a GPU",
    ("reports.md", "warpglass: the run was cut"): "the lines of several summaries, put together",
}
# Other tools' settings. test_recipes.py and test_install.py try theirs; no test has the editor.
SETTINGS = {("recipes.md", language) for language in ["cmake", "python", "yaml"]}
SETTINGS |= {("installing.md", "cmake"), ("debugging.md", "lua")}


def named(page):
    return page.name


def starts_of(page, table):
    return [start for name, start in table if name == page.name]


def assert_shows(output, shown, match):
    is_alike = bool(match(pattern(shown), blurred(output)))
    assert is_alike, "\n".join(["the page shows", *shown, "", "but the output is", output])


def need_the_manuals_nvcc():
    """Another release makes other instructions."""
    version = subprocess.check_output([NVCC[13] or missing("nvcc"), "--version"], text=True)
    if "release 13.0" not in version:
        missing("the nvcc of CUDA 13.0")


def example(*flags):
    return nvcc(EXAMPLES / "app.cu", *flags)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A folder with the files that the examples take for granted."""
    need_the_manuals_nvcc()
    folder = tmp_path_factory.mktemp("desk")
    shutil.copytree(EXAMPLES, folder / "examples")
    for name in ["bin", "build", "src"]:
        (folder / name).mkdir()
    app = example("-lineinfo", "-g")
    links = {
        **dict.fromkeys(["app", "libcublas.so", "build/libmine.so"], app),
        "app.old": example("-lineinfo", "-g", "-DTILE=128"),
        "faults": nvcc("sanitizer/faults.cu"),
        "include": ROOT / "include",
        **{f"build/{name}": BUILD / name for name in ["examples", "lib", "warpglass"]},
        "bin/warpglass": BUILD / "warpglass",
    }
    for name, target in links.items():
        (folder / name).symlink_to(target)
    for name, command in [("python", ""), ("pytest", "-m pytest")]:
        script = f'#!/bin/sh\nexec "{sys.executable}" {command} "$@"\n'
        write(folder / "bin" / name, script).chmod(0o755)
    starts_app = "import subprocess\nsubprocess.check_call('./app')\n"
    write(folder / "test.py", starts_app)
    write(folder / "test_app.py", starts_app + "def test_app(): pass\n")
    write(folder / "pytest.ini", "[pytest]\ntestpaths = test_app.py\n")
    write(folder / "CTestTestfile.cmake", 'add_test(app "./app")\n')
    for rank in range(4):
        warpglass("run", "-o", folder / f"rank-{rank}.json", nvcc(FINDINGS), "rank", rank)
    shutil.copy(folder / "rank-0.json", folder / "baseline.json")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in ["init -q -b main", "add baseline.json", "commit -q -m baseline"]:
        subprocess.run([*git, *words.split()], cwd=folder, check=True)
    return folder


def compile_example(words, folder):
    """As the page says, but through the cache of what nvcc made."""
    *flags, source, option, output = words[1:]
    assert (source, option) == ("app.cu", "-o")
    (folder / output).unlink(missing_ok=True)
    (folder / output).symlink_to(example(*flags))


# Status 1 and 66 are answers, such as a difference or a finding. `set -e` judges the rest.
PRELUDE = """set -eo pipefail
answers() { "$@" || case $? in 1 | 66) ;; *) return 2 ;; esac; }
for name in warpglass compute-sanitizer ../build/warpglass; do
    eval "function $name { answers command $name \\"\\$@\\"; }"
done
exec 2>&1 </dev/null
"""


def run_step(step, folder):
    if step.command.startswith("nvcc "):
        return compile_example(shlex.split(step.command, comments=True), folder)
    environment = os.environ | {"HOME": str(folder), "PATH": f"{folder}/bin:{os.environ['PATH']}"}
    options = {"cwd": folder, "env": environment, "stdout": subprocess.PIPE, "timeout": 120}
    done = subprocess.run(["bash", "-c", PRELUDE + step.command], text=True, **options)
    assert done.returncode == 0, f"{step.command}\n{done.stdout}"
    assert not re.search("no kernel's name contains|Sanitizer:", done.stdout), done.stdout
    if step.shown:
        assert_shows(done.stdout, step.shown, re.fullmatch)


def can_run(step):
    commands = simple_commands(step.command)
    return all(words[0] in RUN_HERE and "--gpu" not in words for words in commands)


def as_program(fragment):
    headers = "#include <stdio.h>\n#include <warpglass/warpglass.h>\n"
    return f"{headers}int main(void)\n{{\n{fragment}}}\n"


@pytest.mark.parametrize("page", [p for p in PAGES if p.name not in TESTED_ELSEWHERE], ids=named)
def test_the_commands_run(page, desk, tmp_path):
    folder = shutil.copytree(desk, tmp_path / "desk", symlinks=True)
    for language, text in blocks(page):
        if page.name == "library.md" and language == "c":
            write(folder / "tool.c", as_program(text))
        if language == "gitignore":
            write(folder / "known.supp", text)
        for step in steps(language, text):
            assert can_run(step) or not step.shown, f"nothing compares the output of {step.command}"
            if can_run(step):
                run_step(step, folder)


@pytest.mark.parametrize(("name", "start"), ILLUSTRATIONS)
def test_a_finding_reads_as_it_is_shown(name, start):
    (page,) = [page for page in PAGES if page.name == name]
    (text,) = [text for language, text in blocks(page) if not language and text.startswith(start)]
    program, *arguments = ILLUSTRATIONS[name, start]
    if isinstance(program, tuple):
        need_the_manuals_nvcc()
        program = nvcc(*program)
    done = warpglass("run", program, *arguments, cwd=EXAMPLES)
    assert_shows(done.stderr, text.splitlines(), re.search)


@pytest.mark.parametrize("page", PAGES, ids=named)
def test_no_block_is_passed_over(page):
    bare = [text for language, text in blocks(page) if not language]
    starts = starts_of(page, ILLUSTRATIONS) + starts_of(page, NOT_COMPARED)
    assert [text for text in bare if not text.startswith(tuple(starts))] == []
    assert len(bare) == len(starts)
    for language, text in blocks(page):
        if language == "json":
            assert json.loads(text)
        else:
            assert (
                language in {"", "sh", "console", "c", "gitignore"}
                or (page.name, language) in SETTINGS
            )
