"""Starting programs under `warpglass run`: options, statuses, signals and child processes."""

import json
import os
import select
import shlex
import shutil
import signal
import subprocess
import sys
import time

import pytest
from harness import BUILD, ROOT, WARPGLASS, nvcc, run, warpglass

EVERY_CHECK = "checked memory, leak, api, init, race, sync, printf"


@pytest.fixture
def faults():
    return nvcc("reports/faults.cu")


def executable(path, content):
    path.write_bytes(content)
    path.chmod(0o755)
    return path


def refusal(*arguments, **options):
    """The status, and the one line that says why."""
    done = warpglass("run", *arguments, **options)
    assert done.stdout == ""
    (line,) = done.stderr.splitlines()
    return done.returncode, line


def test_the_program_keeps_its_arguments_streams_and_status():
    done = run("sh", "-c", 'cat; echo "$1" >&2; exit 7', "sh", "-o", input="typed\n")
    assert (done.status, done.stdout) == (7, "typed\n")
    assert done.stderr == f"-o\nwarpglass: no findings, but no kernel ran; {EVERY_CHECK}\n"
    assert (done.report["status"], done.report["complete"], done.report["launches"]) == (7, True, 0)


def test_the_program_gets_none_of_our_descriptors_or_blocked_signals():
    script = "ls /proc/$$/fd; exec grep -E 'SigBlk|SigIgn' /proc/self/status"
    alone = subprocess.run(["sh", "-c", script], capture_output=True, text=True)
    assert run("sh", "-c", script).stdout == alone.stdout


def test_the_users_own_variables_are_kept():
    asan_own = "verify_asan_link_order=0:verbosity=0"
    own = {"LD_PRELOAD": "libm.so.6", "LD_LIBRARY_PATH": "/own", "ASAN_OPTIONS": asan_own}
    preload, path, asan = run("printenv", *own, env=os.environ | own).stdout.splitlines()
    assert preload.endswith("/lib/warpglass/libwarpglass-cpu.so:libm.so.6")
    assert path.endswith("/lib/warpglass:/own")
    assert asan.endswith(f"verify_asan_link_order=0:{asan_own}")


def test_a_missing_program_is_127(tmp_path):
    assert refusal("./absent") == (127, "warpglass: ./absent: No such file or directory")
    assert refusal("absent-command") == (127, "warpglass: absent-command: command not found")
    executable(tmp_path / "nearby", b"#!/absent/interpreter\n")
    assert refusal("nearby", cwd=tmp_path)[1].endswith("the one in this folder is ./nearby")
    assert refusal("./nearby", cwd=tmp_path) == (
        127,
        "warpglass: ./nearby: its interpreter was not found",
    )


@pytest.mark.parametrize(
    ("length", "cause"),
    [(0, "the file is empty"), (30, "truncated or corrupt"), (5000, "truncated or corrupt")],
)
def test_a_damaged_program_is_126(tmp_path, length, cause):
    program = executable(tmp_path / "app", WARPGLASS.read_bytes()[:length])
    status, line = refusal(program)
    assert status == 126 and str(program) in line and line.endswith(cause)


def test_what_cannot_be_executed_is_126(tmp_path):
    assert refusal(tmp_path) == (126, f"warpglass: {tmp_path}: Is a directory")
    data = executable(tmp_path / "data", b"\0\1\2")
    assert refusal(data) == (126, f"warpglass: {data}: Exec format error")
    data.chmod(0o644)
    assert refusal(data) == (126, f"warpglass: {data}: Permission denied")
    assert refusal("data", env=os.environ | {"PATH": str(tmp_path)})[0] == 126


def test_a_script_without_an_interpreter_goes_to_the_shell(tmp_path):
    assert run(executable(tmp_path / "script", b"echo $1\n"), "word").stdout == "word\n"


def test_a_static_program_is_refused(tmp_path):
    command = ["cc", "-static", "-xc", "-", "-o", tmp_path / "app"]
    subprocess.run(command, input=b"int main(void) { return 0; }", check=True)
    status, line = refusal(tmp_path / "app")
    assert status == 125 and "statically linked" in line and "-static" in line


def test_the_dynamic_loader_is_refused_as_what_it_is():
    status, line = refusal("/lib64/ld-linux-x86-64.so.2")
    assert status == 125 and line.endswith("run the program itself")


def test_a_setuid_program_is_refused_if_it_would_change_user(tmp_path):
    program = shutil.copy(shutil.which("true"), tmp_path)
    os.chmod(program, 0o4700)
    assert run(program).status == 0
    if os.geteuid() == 0:
        os.chown(program, 65534, -1)
        os.chmod(program, 0o4700)
        status, line = refusal(program)
        assert status == 125 and "setuid" in line


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--tpu"], "unknown option --tpu"),
        (["--check", "memroy"], "unknown check 'memroy'"),
        (["--check", "leak,"], "unknown check ''"),
        (["-j", "0"], "-j takes a number"),
        (["--error-exitcode", "256"], "--error-exitcode takes a number"),
        (["--arch", "abacus"], "abacus"),
        (["-o", "report.xml"], "must end in .html, .json, .sarif or .txt"),
        (["-o", "absent/report.json"], "cannot write absent/report.json"),
        (["-o", "%q{WARPGLASS_UNSET}.json"], "WARPGLASS_UNSET"),
    ],
)
def test_a_bad_option_is_refused_before_the_program_runs(options, words):
    status, line = refusal(*options, "echo", "ran")
    assert status == 125 and words in line


def test_output_names_expand(tmp_path):
    done = warpglass(
        *("run", "-o", "rank%q{RANK}.json", "-o", "%p.txt", "--", "sh", "-c", "echo $PPID"),
        cwd=tmp_path,
        env=os.environ | {"RANK": "3"},
    )
    assert json.loads((tmp_path / "rank3.json").read_text())["version"] == 1
    assert (tmp_path / f"{done.stdout.strip()}.txt").read_text() == done.stderr


def test_a_report_that_cannot_be_written_at_the_end_is_125(tmp_path):
    (tmp_path / "out").mkdir()
    done = warpglass("run", "-o", "out/a.json", "-o", "b.json", "rm", "-r", "out", cwd=tmp_path)
    assert done.returncode == 125 and "cannot write out/a.json" in done.stderr
    assert (tmp_path / "b.json").exists()


def test_exit_statuses(faults):
    assert run(faults, "clean").status == 0
    assert run(faults, "leak").status == 0
    failed = run(faults, "fails")
    assert (failed.status, failed.report["status"]) == (66, 3)
    assert run("--error-exitcode", "9", faults, "fails").status == 9
    assert run("--error-exitcode", "0", faults, "fails").status == 3


def test_the_summary_names_the_checks(faults):
    assert run(faults, "clean").stderr == f"warpglass: no findings in 1 launch; {EVERY_CHECK}\n"
    some = run("--check", "printf,api", faults, "leak")
    assert some.stderr.endswith("; checked api, printf\n")
    assert (some.findings, some.report["checks"]) == ([], ["api", "printf"])
    assert run("--check", "none", faults, "clean").stderr.endswith("; the checks were off\n")


def test_kernels_that_k_leaves_out_are_listed(faults):
    done = run("-k", "nest", faults, "two kernels")
    assert [finding["kernel"] for finding in done.findings] == ["nested"]
    assert done.report["unchecked"] == [{"name": "fill", "reason": "not selected by -k"}]
    assert done.stderr.endswith("warpglass: not checked: fill (not selected by -k)\n")
    assert len(run("-k", "nest", "-k", "_Z4fill", faults, "two kernels").findings) == 2


@pytest.mark.parametrize("text", ["unrolled<float>", "<float>(float*)", "_Z8unrolledIf"])
def test_k_takes_a_short_a_full_or_a_mangled_name(faults, text):
    done = run("-k", text, faults, "unrolled")
    assert [finding["kernel"] for finding in done.findings] == ["unrolled<float>"]
    assert [entry["name"] for entry in done.report["unchecked"][:1]] == ["unrolled<int>"]
    assert done.report["launches"] == 2


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("true", "no kernel ran"),
        ("--error-exitcode=0 true", "no kernel ran"),
        ("-k other FAULTS clean", "fill went unchecked (not selected by -k)"),
        ("--check=none FAULTS clean", "the checks were off"),
    ],
)
def test_require_checked_fails_a_run_that_proved_nothing(faults, words, cause):
    arguments = [faults if word == "FAULTS" else word for word in words.split()]
    assert run(*arguments).status == 0
    done = run("--require-checked", *arguments)
    assert done.status == 66 and done.stderr.endswith(f"--require-checked fails: {cause}\n")


def test_require_checked_asks_only_about_kernels(faults):
    assert run("--require-checked", "-k", "fill", faults, "clean").status == 0
    done = run("--require-checked", "--error-exitcode=0", "sh", "-c", '"$0" crash; true', faults)
    assert (done.status, done.report["unchecked"][0]["name"]) == (0, "leaks")


def test_an_installation_under_an_odd_path_works(faults, tmp_path):
    prefix = tmp_path / "é b:c"
    (prefix / "bin").mkdir(parents=True)
    command = [shutil.copy(WARPGLASS, prefix / "bin"), "run", faults, "overrun"]
    alone = subprocess.run(command, capture_output=True, text=True)
    assert alone.returncode == 125 and "cannot find libwarpglass-cpu.so" in alone.stderr
    shutil.copytree(BUILD / "lib" / "warpglass", prefix / "lib" / "warpglass", symlinks=True)
    options = {"capture_output": True, "text": True, "env": os.environ | {"TMPDIR": str(prefix)}}
    assert subprocess.run(command, **options).stderr == run(faults, "overrun").stderr
    squares = [BUILD / "examples/squares", ROOT / "examples/squares.ptx"]
    assert subprocess.run([*command[:2], *squares], **options).returncode == 66
    debugged = subprocess.run([command[0], "debug", "--batch", "-ex", "run", *squares], **options)
    assert "Stopped at a finding" in debugged.stdout


def test_children_report_to_one_launcher(faults):
    program = shlex.quote(str(faults))
    done = run("sh", "-c", f"for i in 1 2 3 4; do {program} overrun & done; {program} nested; wait")
    counts = {finding["kernel"]: finding["count"] for finding in done.findings}
    assert (done.status, done.report["launches"], counts) == (66, 5, {"fill": 168, "nested": 1})
    assert done.stderr.count("error:") == 2


@pytest.mark.parametrize("case", ["forked", "cleared", "thread"])
def test_a_finding_arrives_from_anywhere(faults, case):
    done = run(faults, case)
    assert [(finding["kernel"], finding["count"]) for finding in done.findings] == [("fill", 42)]


def test_the_program_may_take_over_our_descriptor(faults):
    done = run(faults, "closed")
    assert done.stdout == "own file: 0 bytes\n"
    assert (done.report["launches"], done.findings[0]["stack"][0]["function"]) == (2, "fill")


def test_closed_standard_streams_do_no_harm(faults, tmp_path):
    command = shlex.join(map(str, [WARPGLASS, "run", "-o", "a.json", faults, "repeated"]))
    assert subprocess.run(f"{command} <&- >&- 2>&-", shell=True, cwd=tmp_path).returncode == 66
    assert json.loads((tmp_path / "a.json").read_text())["launches"] == 3


def test_a_crash_loses_nothing(faults):
    done = run(faults, "crash")
    assert (done.status, len(done.findings), done.report["launches"]) == (66, 1, 1)
    assert (done.report["status"], done.report["complete"]) == (137, False)
    assert "cut short by signal 9 (Killed)\nwarpglass: until then, 1 error in" in done.stderr


def test_a_run_that_was_cut_short_says_that_first():
    done = run("sh", "-c", "kill -TERM $$")
    assert done.status == 143
    assert done.stderr == (
        "warpglass: the run was cut short by signal 15 (Terminated)\n"
        f"warpglass: until then, no findings, but no kernel ran; {EVERY_CHECK}\n"
    )


def test_a_crash_that_a_script_hides_is_not_called_clean(faults):
    done = run("sh", "-c", '"$0" crash; true', faults)
    assert done.stderr.endswith("not checked: leaks (a process did not reach its normal exit)\n")
    assert run("sh", "-c", '"$0" forked; true', faults).report["unchecked"] == []


def read_until(descriptor, words):
    seen = b""
    while words not in seen:
        assert select.select([descriptor], [], [], 60)[0], seen
        piece = os.read(descriptor, 4096)
        assert piece, seen
        seen += piece


def test_a_finding_shows_while_its_kernel_runs_and_sigterm_keeps_it(faults, tmp_path):
    command = [WARPGLASS, "run", "-o", tmp_path / "a.json", faults, "spin"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as launcher:
        try:
            read_until(launcher.stderr.fileno(), b"out[100] = 1;")
        finally:
            launcher.terminate()
        assert launcher.wait(60) == 66
    report = json.loads((tmp_path / "a.json").read_text())
    assert (report["status"], report["complete"], len(report["findings"])) == (143, False, 1)


def test_a_launcher_that_is_killed_outright_leaves_its_findings(faults, tmp_path):
    report = tmp_path / "a.json"
    with subprocess.Popen([WARPGLASS, "run", "-o", report, faults, "spin"]) as launcher:
        try:
            deadline = time.monotonic() + 60
            while not (report.exists() and json.loads(report.read_text())["findings"]):
                assert time.monotonic() < deadline
                time.sleep(0.02)
        finally:
            launcher.kill()
    left = json.loads(report.read_text())
    assert (left["status"], left["complete"], left["launches"]) == (137, False, 1)


def test_no_earlier_report_passes_for_that_of_a_killed_run(tmp_path):
    report = tmp_path / "a.json"
    warpglass("run", "-o", report, "true")
    assert warpglass("run", "-o", report, "sh", "-c", "kill -KILL $PPID").returncode == -9
    assert json.loads(report.read_text())["complete"] is False
    warpglass("run", "-o", report, executable(tmp_path / "app", b"#!/absent/interpreter\n"))
    assert json.loads(report.read_text())["cut_short"] == "a failure to start"


def test_ctrl_c_ends_the_program_and_leaves_a_report(tmp_path):
    keyboard, terminal = os.openpty()
    command = [WARPGLASS, "run", "-o", tmp_path / "a.json", "sh", "-c", "echo ready; read line"]

    def take_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.login_tty(terminal)

    with subprocess.Popen(command, preexec_fn=take_terminal) as launcher:
        read_until(keyboard, b"ready")
        os.write(keyboard, b"\x03")
        assert launcher.wait(60) == 130
    report = json.loads((tmp_path / "a.json").read_text())
    assert (report["status"], report["complete"]) == (130, False)


CONNECT = """
import os, socket, struct
token = int(os.environ["WARPGLASS_RUN"].split(",")[0])
line = socket.socket(socket.AF_UNIX)
line.connect(f"\\0warpglass-{token:016x}")
"""


def test_a_garbled_message_is_noted():
    script = CONNECT + "line.sendall(struct.pack('<QQ', 8, 99)); line.recv(4)"
    done = run(sys.executable, "-c", script)
    assert done.status == 0
    assert "not checked: a process (its messages were garbled)" in done.stderr


def test_the_run_ends_with_the_program_and_notes_who_outlived_it():
    hello = "line.sendall(struct.pack('<QQQQ', 24, 0, 0, 0)); line.recv(4)\n"
    done = run(sys.executable, "-c", CONNECT + hello + "os.fork() or line.recv(4)")
    assert {"name": "a process", "reason": "it outlived the program"} in done.report["unchecked"]
