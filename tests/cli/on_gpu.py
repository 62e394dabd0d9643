"""Running under --gpu. Without WARPGLASS_TEST_GPU, a run on the CPU around it is the GPU."""

import json
import os
import tempfile
from pathlib import Path

from harness import WARPGLASS, Run, warpglass

HAS_GPU = bool(os.environ.get("WARPGLASS_TEST_GPU"))
AS_GPU = ("run", "--arch", "sm_90", "--check", "memory,api")


def is_our_doing(finding):
    """The program's asserts and launches are to fail as they would without us."""
    return finding["kind"] != "assert" and not finding["message"].startswith("cuLaunchKernel")


def under_gpu(command, *arguments, cache="", **options):
    """`warpglass COMMAND --gpu`, with its JSON. On the CPU, no bad access may get past it."""
    with tempfile.TemporaryDirectory() as folder:
        inner, outer = Path(folder, "inner.json"), Path(folder, "outer.json")
        words = [command, "--gpu", "-o", inner, *arguments]
        if not HAS_GPU:
            words = [*AS_GPU, "-o", outer, WARPGLASS, *words]
        environment = os.environ | {"WARPGLASS_CACHE": str(cache)} | options.pop("env", {})
        done = warpglass(*words, env=environment, **options)
        assert inner.exists(), done.stderr
        report, status = json.loads(inner.read_text()), done.returncode
        if not HAS_GPU:
            around = json.loads(outer.read_text())
            report["escaped"] = [f["message"] for f in around["findings"] if is_our_doing(f)]
            status = around["status"]
        return Run(status, done.stdout, done.stderr, report)


def gpu_run(*arguments, **options):
    return under_gpu("run", *arguments, **options)


def unchecked(result):
    """All but the checks that only the CPU has."""
    entries = result.report["unchecked"]
    return {e["name"]: e["reason"] for e in entries if e["name"] not in ("init", "race", "sync")}


def essence(finding):
    """What must read the same on the CPU and on a GPU."""

    def lines(stack):
        return [(frame.get("file"), frame.get("line")) for frame in stack]

    keys = ("kind", "message", "detail", "kernel", "count", "thread", "block", "sass")
    related = {place["role"]: lines(place["stack"]) for place in finding["related"]}
    return {key: finding.get(key) for key in keys} | {"stack": lines(finding["stack"])} | related
