"""How well the SASS decoder matches NVIDIA's tools, by the scripts of tools/."""

import os
import sys
from pathlib import Path

from common import (
    HERE,
    ROOT,
    Build,
    Command,
    Missing,
    library,
    nvcc,
    nvidia_tool,
    output_of,
    toolkit,
)

WMMA = ROOT / "tests" / "programs" / "matrix" / "wmma.cu"
THRUST = HERE / "algorithms.cu"


def machine_code(build: Build, source: Path, cuda: int, architectures: str) -> Path:
    """For the architectures that the libraries lack."""
    flags = [f"-gencode=arch=compute_{sm},code=sm_{sm}" for sm in architectures.split()]
    name = f"{source.stem}-{cuda}.fatbin"
    return build.compile(nvcc(cuda), source, ["-w", "-std=c++17", "-fatbin", *flags], name)


def run_script(build: Build, tools: Path, words: Command) -> None:
    """The scripts take NVIDIA's tools from the PATH."""
    path = f"PATH={tools}{os.pathsep}{os.environ['PATH']}"
    command: Command = ["env", path, sys.executable, *words, "--warpglass", build.warpglass]
    print(output_of(command, ROOT), end="")


def sass(build: Build) -> None:
    """The decoder against CUDA 13's tools, on compiled code and on mutated words."""
    tools = nvidia_tool("nvdisasm").parent
    files = [library(name) for name in ("libcusolver", "libcudnn_ops", "libnccl")]
    for source in (WMMA, THRUST):
        files.append(machine_code(build, source, 13, "87 88 90a 100a 110 110a 120a"))
    run_script(build, tools, ["tools/compare_sass.py", *files])
    run_script(build, tools, ["-m", "tools.learn_sass.trial", "sm_90a"])


def sass12(build: Build) -> None:
    """The same against CUDA 12's, for the architectures that CUDA 13 has dropped."""
    tools = toolkit(12) / "bin"
    if not all((tools / name).exists() for name in ("cuobjdump", "nvdisasm")):
        raise Missing("cuobjdump and nvdisasm in CUDA 12's toolkit")
    files = [library(name, cuda=12) for name in ("libnppist", "libnppif", "libnppig")]
    files.append(machine_code(build, THRUST, 12, "52 101"))
    options = ["--only", "sm_(5.|6.|70|101)", "--sample", "2"]
    run_script(build, tools, ["tools/compare_sass.py", *files, *options])
    run_script(build, tools, ["-m", "tools.learn_sass.trial", "sm_53"])
