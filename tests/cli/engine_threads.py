"""The library of a run on the CPU under ThreadSanitizer; `make test-threads` builds and runs it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import PROGRAMS, WARPGLASS, nvcc
from test_pool import without_randomisation


@pytest.fixture(scope="module")
def launcher():
    """The plain one, which takes the library that lies beside it."""
    return shutil.copy(WARPGLASS, Path(os.environ["WARPGLASS_TSAN_BUILD"]).resolve())


def sanitized(launcher, *arguments):
    runtime = subprocess.check_output(["cc", "-print-file-name=libtsan.so"], text=True).strip()
    options = f"suppressions='{PROGRAMS}/survival/tsan.supp' history_size=7"
    done = subprocess.run(
        [*without_randomisation(), launcher, *arguments],
        env=os.environ | {"LD_PRELOAD": runtime, "TSAN_OPTIONS": options},
        capture_output=True,
        text=True,
    )
    assert "ThreadSanitizer" not in done.stderr, done.stderr
    return done


# The race check's own synchronisation could hide a race elsewhere, so it is also left out.
@pytest.mark.parametrize(
    "command",
    ["run -j 2", "run -j 4", "run -j 3 --seed 1", "run -j 3 --check none", "profile -j 3"],
)
@pytest.mark.parametrize("host_threads", ["1", "3"])
def test_sound_kernels(launcher, command, host_threads):
    done = sanitized(launcher, *command.split(), nvcc("survival/threads.cu"), host_threads, "sound")
    assert done.returncode == 0 and done.stdout.endswith("done: cudaSuccess\n"), done.stderr


def test_findings_from_every_thread(launcher):
    done = sanitized(launcher, "run", "-j", "3", nvcc("survival/threads.cu"), "3", "blunders")
    assert done.stdout.endswith("done: cudaErrorAssert\n")
    assert done.returncode == 66 and "warpglass: 4 errors in" in done.stderr
