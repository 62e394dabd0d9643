"""Kernels that never end, --timeout, Ctrl-C and --seed."""

import json
import os
import select
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import WARPGLASS, marked_line, nvcc, run, warpglass

SOURCE = "sync/hang.cu"
SPINS = "threads spin here on memory that nobody will change"
# The case, its message, the end of its detail, and the mark of its line if that is not its name.
HANGS = [
    ("barriers", "threads wait here for others that never come", "32 threads have exited", None),
    ("shared_flag", SPINS, "spins, waits or has exited", None),
    ("mbarrier", SPINS, "spins, waits or has exited", None),
    ("grid_barrier", SPINS, "1 block has finished", None),
    ("global_flag", SPINS, "nothing else can run", None),
    ("lock", SPINS, "1 block has finished", None),
    ("too_many_blocks", SPINS, "blocks have not started", None),
    ("same_stream", SPINS, "nothing else can run", None),
    ("pinned", SPINS, "nothing else can run", "same_stream"),
    ("endless", "this loop never ends", "reads no memory that could change", None),
]


def launch(*arguments, options=()):
    """Only `hang` is of interest here, and that is always on."""
    return run("--check", "none", *options, nvcc(SOURCE), *arguments)


def is_at(place, mark):
    return marked_line(SOURCE, mark) in [
        frame["line"] for frame in place["stack"] if frame.get("file", "").endswith(SOURCE)
    ]


@pytest.mark.parametrize("options", [("-j", 1), ("-j", 3, "--seed", 5)], ids=str)
@pytest.mark.parametrize(("case", "message", "detail", "mark"), HANGS, ids=[h[0] for h in HANGS])
def test_a_kernel_that_cannot_end_fails_at_once(case, message, detail, mark, options):
    done = launch(case, options=options)
    (finding,) = done.findings
    assert (finding["kind"], finding["message"]) == ("hang", message)
    assert finding["detail"].endswith(detail) and is_at(finding, mark or case)
    assert (done.status, done.stdout) == (66, "cudaErrorLaunchFailure\n")


@pytest.mark.parametrize("case", ["barriers", "shared_flag"])
def test_a_hang_says_where_the_others_are(case):
    (finding,) = launch(case).findings
    assert any(is_at(other, f"{case} other") for other in finding["related"])


def test_a_block_that_polls_through_its_barriers_hangs():
    assert [finding["message"] for finding in launch("polling_together").findings] == [SPINS]


def test_the_usual_checks_do_not_hide_a_hang():
    for case in ["mbarrier", "grid_barrier", "endless"]:
        assert [finding["kind"] for finding in run(nvcc(SOURCE), case).findings] == ["hang"]


@pytest.mark.parametrize("options", [(), ("--seed", 6)], ids=str)
@pytest.mark.parametrize("case", [*(hang[0] for hang in HANGS), "polling_together"])
def test_the_twin_whose_wait_ends_has_no_finding(case, options):
    done = launch(case, "comes", options=options)
    assert (done.status, done.findings, done.stdout) == (0, [], "cudaSuccess\n")


@pytest.mark.parametrize(
    "case",
    [
        *["counter_limit", "counter_in_memory", "clock_limit", "timed_wait"],
        *["late_kernel", "thread", "host_function", "signal", "process"],
    ],
)
def test_a_wait_that_something_can_end_is_no_hang(case):
    done = launch(case)
    assert (done.status, done.findings, done.stdout) == (0, [], "cudaSuccess\n")


def test_timeout_says_where_each_group_of_warps_is():
    done = run("--timeout", 2, "sh", "-c", '"$0" runs_on; true', nvcc(SOURCE))
    (finding,) = done.findings
    assert finding["message"] == "the kernel was still running when the time was up"
    assert (finding["kind"], finding["count"]) == ("hang", 32) and is_at(finding, "runs_on")
    assert any(is_at(other, "runs_on other") for other in finding["related"])
    assert (done.status, done.report["complete"], done.stdout) == (66, False, "running\n")
    assert "cut short by --timeout 2\n" in done.stderr


def test_timeout_ends_a_program_that_runs_no_kernel_and_ignores_sigterm():
    done = run("--timeout", 1, "sh", "-c", "trap '' TERM; exec sleep 100")
    assert (done.findings, done.report["complete"]) == ([], False)
    assert done.status in (128 + signal.SIGKILL, 128 + signal.SIGTERM)
    assert "cut short by --timeout 1, while no kernel was running\n" in done.stderr


def test_a_run_that_ends_in_time_is_complete():
    done = launch("lock", "comes", options=("--timeout", 100))
    assert (done.status, done.report["complete"]) == (0, True)


@pytest.mark.parametrize("option", [("--timeout", "0"), ("--timeout", "soon"), ("--seed", "x")])
def test_a_bad_number_is_refused(option):
    done = warpglass("run", *option, "true")
    assert done.returncode == 125 and f"{option[0]} takes a number" in done.stderr


class Terminal:
    def __init__(self, keyboard, launcher):
        self.keyboard, self.seen = keyboard, b""
        self.launcher_status = Path(f"/proc/{launcher.pid}/status")

    def read_until(self, words):
        while words not in self.seen:
            assert select.select([self.keyboard], [], [], 60)[0], self.seen
            self.seen += os.read(self.keyboard, 4096)

    def press_ctrl_c(self):
        os.write(self.keyboard, b"\x03")


@contextmanager
def running_in_terminal(case, report):
    keyboard, screen = os.openpty()

    def take_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.login_tty(screen)

    command = [WARPGLASS, "run", "--check", "none", "-o", report, nvcc(SOURCE), case]
    with subprocess.Popen(command, preexec_fn=take_terminal) as launcher:
        try:
            terminal = Terminal(keyboard, launcher)
            terminal.read_until(b"running")
            yield terminal
            terminal.read_until(b"until then")
            launcher.wait(60)
        finally:
            launcher.kill()
            os.close(keyboard)
            os.close(screen)


@pytest.mark.parametrize(
    ("case", "mark"), [("runs_on", "runs_on"), ("parked", "same_stream"), ("handler", "runs_on")]
)
def test_ctrl_c_says_where_a_kernel_is(tmp_path, case, mark):
    with running_in_terminal(case, tmp_path / "a.json") as terminal:
        if case == "handler":
            # The first is the program's own. Wait until the launcher has it, or two would merge.
            terminal.press_ctrl_c()
            terminal.read_until(b"handled")
            while "ShdPnd:\t0000000000000000" not in terminal.launcher_status.read_text():
                time.sleep(0.01)
        terminal.press_ctrl_c()
    report = json.loads((tmp_path / "a.json").read_text())
    (finding,) = report["findings"]
    assert finding["message"] == "the kernel was still running at Ctrl-C" and is_at(finding, mark)
    assert (report["status"], report["complete"]) == (130, False)


def test_ctrl_c_between_kernels_says_that_none_was_running(tmp_path):
    with running_in_terminal("idle", tmp_path / "a.json") as terminal:
        terminal.press_ctrl_c()
    report = json.loads((tmp_path / "a.json").read_text())
    assert (report["status"], report["complete"], report["findings"]) == (130, False, [])
    assert b"(Interrupt), while no kernel was running" in terminal.seen


def order(*options):
    """The order of four warps, which side of a branch came first, and the order of eight blocks."""
    return tuple(launch("order", options=("-j", 1, *options)).stdout.split()[:3])


def test_with_no_seed_blocks_run_in_the_order_of_their_numbers():
    assert order()[2] == "01234567"


def test_a_seed_gives_another_order_and_the_same_one_again():
    orders = [order("--seed", seed) for seed in range(10)]
    assert orders[:3] == [order("--seed", seed) for seed in range(3)]
    assert all(len(set(choices)) > 1 for choices in zip(*orders, strict=True))
    assert all(sorted(blocks) == list("01234567") for _, _, blocks in orders)


def test_thrust_and_cub_are_right_under_a_seed():
    program = nvcc("checks/algorithms.cu", "-gencode=arch=compute_90,code=compute_90")
    done = run("--seed", 1, program, 20_003)
    assert [line.split()[-1] for line in done.stdout.splitlines()] == ["right"] * 16
    assert (done.status, done.findings) == (0, [])
