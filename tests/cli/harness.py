"""What the command-line tests share: running warpglass, and compiling CUDA programs once."""

import fcntl
import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests" / "programs"
BUILD = Path(os.environ.get("WARPGLASS_BUILD", ROOT / "build")).resolve()
WARPGLASS = BUILD / "warpglass"
IS_SANITIZED = "WARPGLASS_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()
# Outside BUILD, so that the plain and the sanitized build share what nvcc made.
CACHE = ROOT / "build-programs"
NVCC = {13: shutil.which("nvcc"), 12: os.environ.get("WARPGLASS_NVCC12")}
USUAL_FLAGS = ("-arch=sm_90", "-lineinfo", "-g")
RELOCATABLE = (*USUAL_FLAGS, "-rdc=true")
# A small program takes as long to compile as the headers that nvcc includes unasked. This is the
# guard of C++17's special mathematical functions, which are a quarter of those.
COMMON_FLAGS = ("-w", "-std=c++17", "-D_GLIBCXX_BITS_SPECFUN_H")
# nvcc is a little faster with huge pages, and with a heap that grows in large steps.
FAST_HEAP = ("hugetlb=1", "top_pad=8388608", "mmap_threshold=33554432", "tcache_count=1000")
TUNABLES = {"GLIBC_TUNABLES": ":".join(f"glibc.malloc.{setting}" for setting in FAST_HEAP)}
DEVICE_LAMBDA = re.compile(rb"\]\s*__(host|device)__")


def missing(what):
    """Skip the test for lack of a tool; in CI, where nothing may skip, fail it."""
    if os.environ.get("CI"):
        pytest.fail(f"CI needs {what}")
    pytest.skip(f"needs {what}")


def nvcc(source, *flags, cuda=13, suffix=""):
    """Compile tests/programs/SOURCE, with USUAL_FLAGS if none are given; return the output."""
    compiler = NVCC[cuda] or missing("nvcc" if cuda == 13 else "CUDA 12's nvcc in WARPGLASS_NVCC12")
    source = PROGRAMS / source
    texts = [path.read_bytes() for path in [source, *sorted(source.parent.glob("*.*h"))]]
    command = [compiler, *COMMON_FLAGS, *(flags or USUAL_FLAGS), source]
    if any(map(DEVICE_LAMBDA.search, texts)):
        command.append("--extended-lambda")  # which includes as much again
    folder = CACHE / hashlib.sha1(repr((command, texts)).encode()).hexdigest()[:12]
    output = folder / (source.stem + suffix)
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not output.exists():
            partial = folder / ("partial" + suffix)
            subprocess.run([*command, "-o", partial], check=True, env=os.environ | TUNABLES)
            partial.rename(output)
    return output


def linked(*flags, cuda=13):
    """A program of two units, one of them from a static library."""
    part = nvcc("linking/parts.cu", *RELOCATABLE, *flags, "-lib", cuda=cuda, suffix=".a")
    return nvcc("linking/whole.cu", *RELOCATABLE, *flags, part, "-lcudadevrt", cuda=cuda)


def warpglass(*arguments, **options):
    options = {"capture_output": True, "text": True, "errors": "replace", "timeout": 120} | options
    return subprocess.run([WARPGLASS, *map(str, arguments)], **options)


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    report: dict

    @property
    def findings(self):
        return self.report["findings"]


def run(*arguments, **options):
    """`warpglass run ARGUMENTS`, with its JSON report."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        done = warpglass("run", "-o", report, *arguments, **options)
        assert report.exists(), done.stderr
        return Run(done.returncode, done.stdout, done.stderr, json.loads(report.read_text()))


def recording(name):
    """What a GPU printed for each subject, from tests/programs/NAME, which record.sh wrote."""
    _, *parts = re.split(r"^== (.*)\n", (PROGRAMS / name).read_text(), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def marked_line(source, mark):
    """The number of the one line of tests/programs/SOURCE that ends in `// MARK`."""
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = [n for n, line in enumerate(lines, 1) if line.endswith(f"// {mark}")]
    return number
