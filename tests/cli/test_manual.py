"""What the manual names exists: pages, headings, files, commands and options."""

import functools
import re
import subprocess
import sys

import pytest
from harness import ROOT, warpglass
from manual import PAGES, anchors, blocks, prose, simple_commands, spans, steps

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
COMMANDS = re.findall(r"^  (\S+) ", warpglass("--help").stdout, re.MULTILINE)
STAND_INS = {"cuobjdump", "compute-sanitizer", "cuda-memcheck"}
SHELL = {".", "cd", "command", "export", "for", "ln", "md5sum", "mkdir", "rm", "ulimit"}
OTHERS_PROGRAMS = {"apt", "cc", "clang++", "cmake", "cpack", "ctest", "git", "mpirun", "nvcc"}
OTHERS_PROGRAMS |= {"pip", "pipx", "pkg-config", "python3", "./check.sh", *SHELL, *STAND_INS}


def test_the_table_of_what_is_supported_is_current():
    command = [sys.executable, ROOT / "tools/list_supported.py"]
    made = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "`cudaMalloc`" in made
    assert made == (ROOT / "docs/supported.md").read_text()


@each_page
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https://)(.*?)\)", re.sub("`[^`]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_lists_every_page():
    table = prose(PAGES[0]).partition("## Manual")[2]
    assert sorted(re.findall(r"\(docs/(\S+\.md)\)", table)) == [page.name for page in PAGES[1:]]


@functools.cache
def source_files():
    folders = ["bench", "cmake", "examples", "include", "src", "tests", "tools"]
    return [f"/{path.relative_to(ROOT)}" for name in folders for path in (ROOT / name).rglob("*")]


@each_page
def test_source_files_exist(page):
    """A path may start in any folder, as `lower/hoist.c` does on the engine's page."""
    ours = r"(bench|cmake|examples|src|tests|tools)/[\w./-]+|[\w/]+/\w+\.(c|h|def|ptx)"
    paths = ["/" + span.rstrip("/") for span in spans(page) if re.fullmatch(ours, span)]
    assert [path for path in paths if not any(f.endswith(path) for f in source_files())] == []


def check_ours(command, *words):
    """With --help first, a command reads its options and does nothing."""
    if command.startswith("--"):
        assert command in warpglass("--help").stdout
        return
    assert command in COMMANDS
    if command in STAND_INS:
        options = [word for word in words if word.startswith("-")]
        assert set(options) <= set(re.findall(r"-[\w-]+", warpglass(command, "--help").stdout))
    elif words:
        done = warpglass(command, "--help", *words, "VALUE")
        assert done.returncode == 0, done.stderr


def check_make(*words):
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    assert {word for word in words if "=" not in word} <= set(targets)
    parts = [part for word in words if word.startswith("PARTS=") for part in word[6:].split()]
    assert set(parts) <= set(re.findall(r"\.(\w+),", (ROOT / "bench/run.py").read_text()))


def check_tool(path, *words):
    sources = [path / "__main__.py"] if path.is_dir() else [path]
    text = "".join(source.read_text() for source in sources)
    assert all(word.partition("=")[0] in text for word in words if word.startswith("--"))


def check_command(program, *words):
    if program.rpartition("/")[2] == "warpglass" and words:
        check_ours(*words)
    elif program == "make":
        check_make(*words)
    elif program.startswith(("tools/", "tests/", ".ci/")):
        check_tool(ROOT / program, *words)
    elif program.startswith("build/venv/bin/python"):
        check_command(*words)
    elif program == "python3" and words[:1] == ("-m",) and words[1].startswith("tools."):
        module = ROOT / words[1].replace(".", "/")
        check_tool(module if module.is_dir() else module.with_suffix(".py"), *words[2:])
    else:
        assert program.removeprefix("build/venv/bin/") in OTHERS_PROGRAMS
        if "warpglass" in words[:-1] and program == "mpirun":
            check_command(*words[words.index("warpglass") :])


@each_page
def test_commands_and_options_exist(page):
    lines = [step.command for block in blocks(page) for step in steps(*block)]
    lines = [line for line in lines if not line.startswith("fpath+=")]  # zsh's
    lines += [span for span in spans(page) if re.match(r"(warpglass|make|python3 -m) ", span)]
    for line in lines:
        for words in simple_commands(line):
            check_command(*words)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_examples_of_a_help_are_real(command):
    text = warpglass(command, "--help").stdout
    examples = re.findall(r"^  ((?:mpirun .*)?warpglass .*)", text, re.MULTILINE)
    assert examples
    for line in examples:
        for words in simple_commands(line):
            check_command(*words)


@pytest.mark.parametrize("name", ["adding-an-instruction.md", "adding-a-checker.md"])
def test_quoted_source_is_in_the_files_that_its_page_names(name):
    page = ROOT / "docs" / name
    files = [ROOT / span for span in spans(page) if re.fullmatch(r"src/\S+\.\w+", span)]
    source = {" ".join(line.split()) for file in files for line in file.read_text().splitlines()}
    quoted = "".join(text for language, text in blocks(page) if language == "c").splitlines()
    assert quoted and {" ".join(line.split()) for line in quoted} <= source
