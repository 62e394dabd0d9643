"""The builds that the tests of `list` and `show` share."""

import json

from harness import marked_line, nvcc, warpglass

KERNELS = "inspect/kernels.cu"
SHORT_NAMES = {
    "apply<main::lambda#1>",
    "apply<main::lambda#2>",
    "apply<prepare::lambda>",
    "fill<int, 4, true>",
    "hidden",
    "histogram",
    "left::step",
    "plain_c",
    "right::step",
    "scale(double*, ...)",
    "scale(float*, ...)",
    "tile",
    "tile2",
}


def gencode(virtual, real=None):
    return f"-gencode=arch=compute_{virtual},code={real or f'sm_{virtual}'}"


#  name: CUDA version, file ending, flags
BUILDS = {
    "executable": (13, "", ["-arch=sm_90", "-lineinfo"]),
    "ptx": (13, ".ptx", ["-arch=sm_90", "-lineinfo", "-ptx"]),
    "cubin": (13, ".cubin", ["-arch=sm_90a", "-lineinfo", "-cubin"]),
    "debug": (13, ".cubin", ["-arch=sm_90", "-G", "-cubin"]),
    "rdc": (13, "", ["-arch=sm_90", "-lineinfo", "-rdc=true"]),
    "rdc object": (13, ".o", [gencode(90), "-lineinfo", "-dc"]),
    "zstd": (
        13,
        ".fatbin",
        [gencode(80), gencode("100f"), gencode(80, "compute_80"), "-compress-mode=size", "-fatbin"],
    ),
    "lz4": (
        12,
        ".fatbin",
        [
            gencode(52),
            gencode(100),
            gencode(50, "compute_50"),
            "-lineinfo",
            "-Xfatbin=-compress-all",
            "-fatbin",
        ],
    ),
    "old cubin": (12, ".cubin", ["-arch=sm_90a", "-cubin"]),
}


def build(name):
    cuda, suffix, flags = BUILDS[name]
    return nvcc(KERNELS, *flags, cuda=cuda, suffix=suffix)


def functor_build():
    return nvcc("inspect/functor.cu", "-arch=sm_90", "-lineinfo", "-ptx", suffix=".ptx")


def line(mark):
    return marked_line(KERNELS, mark)


def show(*arguments):
    done = warpglass("show", *arguments)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def kernels(command, *arguments):
    """The kernels in the command's JSON, by short name."""
    done = warpglass(command, "--json", *arguments)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)["kernels"]
    by_name = {kernel["short_name"]: kernel for kernel in found}
    assert len(by_name) == len(found)
    return by_name


def assert_refused(done, *words, status=2):
    """One line on standard error that has the words, and nothing else."""
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1), done.stderr
    assert all(str(word) in done.stderr for word in words), done.stderr
