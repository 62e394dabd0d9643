"""The thread pool alone under ThreadSanitizer. `make test-threads` has the whole engine."""

import subprocess

from harness import PROGRAMS, ROOT


def without_randomisation():
    """Older sanitizers cannot start where the kernel spreads addresses widely."""
    prefix = ["setarch", "--addr-no-randomize"]
    return prefix if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0 else []


def test_the_pool_orders_its_jobs(tmp_path):
    sources = [PROGRAMS / "survival/pool.c", ROOT / "src/cpu/pool.c", ROOT / "src/base/alloc.c"]
    flags = ["-fsanitize=thread", "-g1", "-D_GNU_SOURCE", f"-I{ROOT}/src", "-pthread"]
    subprocess.run(["cc", *flags, *sources, "-o", tmp_path / "pool"], check=True)
    command = [*without_randomisation(), tmp_path / "pool"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr, done.stdout) == (0, "", "0 wrong, helped\n")
