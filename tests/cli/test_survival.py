"""Programs that crash, fork, exec or lose their descriptors, and launchers that get a signal."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import IS_SANITIZED, WARPGLASS, nvcc

MID_KERNEL = "the end of a process in the middle of a kernel"
LOSS = "the loss of a process, which may have had findings"
IN_SCRIPT = ("sh", "-c", '"$0" "$1"; true')


@pytest.fixture
def endings():
    return nvcc("survival/endings.cu")


@contextmanager
def started(folder, *arguments, prefix=()):
    """A run whose report and TMPDIR are in the folder. What reads its input ends with the block."""
    command = [*prefix, WARPGLASS, "run", "-j", "2", "-o", "a.json", *arguments]
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    environment = os.environ | {"TMPDIR": str(folder)}
    with subprocess.Popen(command, cwd=folder, env=environment, text=True, **pipes) as launcher:
        try:
            yield launcher
        finally:
            launcher.kill()


def report_of(launcher, folder):
    launcher.wait(120)
    assert [path.name for path in folder.iterdir()] == ["a.json"]
    return json.loads((folder / "a.json").read_text())


def counts(report):
    return {
        found["kind"]: found["count"] for found in report["findings"] if found["kind"] != "leak"
    }


def is_alive(process):
    return Path(f"/proc/{process}").exists()


@pytest.mark.parametrize(
    ("how", "status", "cause"),
    [
        ("segfault", 139, "signal 11 (Segmentation fault)"),
        ("abort", 134, "signal 6 (Aborted)"),
        ("mid-kernel segfault", 139, "signal 11 (Segmentation fault)"),
        ("mid-kernel kill", 137, "signal 9 (Killed)"),
        ("mid-kernel", 0, MID_KERNEL),
        ("mid-kernel _exit", 0, MID_KERNEL),
        ("_exit", 0, None),
        ("no descriptors", 0, LOSS),
    ],
)
def test_an_ending_keeps_the_finding_and_is_named(endings, tmp_path, how, status, cause):
    with started(tmp_path, endings, how) as launcher:
        report = report_of(launcher, tmp_path)
    assert (launcher.returncode, counts(report)) == (66, {"out-of-bounds": 1})
    assert (report["status"], report.get("cut_short")) == (status, cause)
    assert report["complete"] is (cause is None)


def test_a_script_cannot_hide_a_death_in_a_kernel(endings, tmp_path):
    with started(tmp_path, "--check=memory", *IN_SCRIPT, endings, "mid-kernel kill") as launcher:
        assert report_of(launcher, tmp_path)["cut_short"] == MID_KERNEL


@pytest.mark.parametrize(("how", "cause"), [("exec", None), ("mid-kernel exec", MID_KERNEL)])
def test_a_program_is_followed_through_exec(endings, tmp_path, how, cause):
    with started(tmp_path, endings, how) as launcher:
        report = report_of(launcher, tmp_path)
    assert (counts(report), report.get("cut_short")) == ({"out-of-bounds": 2}, cause)


# ASan's own allocator may be left locked by a fork beside a thread that allocates.
FORKS = [("fork once", 1), ("mid-kernel fork once", 1)] + [("fork often", 40)] * (not IS_SANITIZED)


@pytest.mark.parametrize(("how", "children"), FORKS)
def test_a_child_forked_after_cuda_is_refused_and_does_not_hang(endings, tmp_path, how, children):
    with started(tmp_path, endings, how) as launcher:
        assert launcher.stdout.read() == f"{children} refused\n"
        assert counts(report_of(launcher, tmp_path))["api-error"] == children


def test_a_thread_that_keeps_closing_our_descriptor_loses_no_finding(endings, tmp_path):
    with started(tmp_path, endings, "close often") as launcher:
        report = report_of(launcher, tmp_path)
    assert (counts(report), report["complete"]) == ({"out-of-bounds": 100}, True)


def test_a_daemon_with_kernels_lives_on_and_is_missed(endings, tmp_path):
    with started(tmp_path, "--require-checked", endings, "early daemon") as launcher:
        daemon = int(launcher.stdout.readline())
        report = report_of(launcher, tmp_path)
        assert is_alive(daemon)
    assert (launcher.returncode, report["complete"]) == (66, False)
    assert report["unchecked"] == [{"name": "a process", "reason": "it outlived the program"}]


def test_a_background_process_without_kernels_is_not_missed(tmp_path):
    with started(tmp_path, "sh", "-c", "exec 3<&0; cat <&3 >/dev/null & echo $!") as launcher:
        background = int(launcher.stdout.readline())
        assert report_of(launcher, tmp_path)["complete"] and is_alive(background)


def test_a_lost_process_does_not_end_the_others(endings, tmp_path):
    script = 'exec 3<&0; cat <&3 >/dev/null & echo $!; "$0" "mid-kernel"; true'
    with started(tmp_path, "sh", "-c", script, endings) as launcher:
        background = int(launcher.stdout.readline())
        assert report_of(launcher, tmp_path)["cut_short"] == MID_KERNEL and is_alive(background)


def test_the_debugger_spares_children_from_before_it(tmp_path):
    script = 'exec 3<&0; cat <&3 >/dev/null & echo $!; exec "$0" debug --batch -ex run true'
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    with subprocess.Popen(["sh", "-c", script, WARPGLASS], **pipes) as debugger:
        earlier = int(debugger.stdout.readline())
        assert debugger.wait(120) == 0 and is_alive(earlier)


def test_a_report_keeps_the_permissions_of_the_one_before(tmp_path):
    (tmp_path / "a.json").touch()
    (tmp_path / "a.json").chmod(0o664)
    with started(tmp_path, "true", prefix=("sh", "-c", 'umask 077; exec "$@"', "sh")) as launcher:
        assert report_of(launcher, tmp_path)["complete"]
    assert (tmp_path / "a.json").stat().st_mode & 0o777 == 0o664


def test_a_crash_leaves_no_helper_behind(endings, tmp_path):
    with started(tmp_path, endings, "helper segfault") as launcher:
        helper = int(launcher.stdout.readline())
        assert report_of(launcher, tmp_path)["status"] == 139 and not is_alive(helper)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("script", [(), IN_SCRIPT])
def test_a_signal_to_the_launcher_ends_the_whole_run(endings, tmp_path, number, script):
    prefix = ("env", "--default-signal=HUP")
    with started(tmp_path, *script, endings, "mid-kernel wait", prefix=prefix) as launcher:
        program = int(launcher.stdout.readline())
        launcher.send_signal(number)
        report = report_of(launcher, tmp_path)
        assert not is_alive(program)
    assert (report["status"], report["complete"]) == (128 + number, False)
    assert counts(report) == {"out-of-bounds": 1}


# Each child says its id once it is as its name says, and then waits for its input to end.
FAMILY = """
import os, signal
def child(name, prepare):
    reader, writer = os.pipe()
    if not os.fork():
        prepare()
        print(name, os.getpid(), flush=True)
        os.write(writer, b".")
        os.read(0, 1)
        os._exit(0)
    os.read(reader, 1)
child("stubborn", lambda: signal.signal(signal.SIGTERM, signal.SIG_IGN))
child("daemon", os.setsid)
print("bare", os.posix_spawn("/bin/sleep", ["sleep", "60"], {}), flush=True)
os.kill(os.getpid(), signal.SIGKILL)
"""


def test_only_the_processes_of_a_run_end_with_it(tmp_path):
    prefix = ("sh", "-c", 'exec 3<&0; cat <&3 >/dev/null & echo earlier $!; exec "$@"', "sh")
    with started(tmp_path, sys.executable, "-Sc", FAMILY, prefix=prefix) as launcher:
        ids = dict(launcher.stdout.readline().split() for _ in range(4))
        report_of(launcher, tmp_path)
        assert {name for name, process in ids.items() if is_alive(process)} == {"earlier", "daemon"}
