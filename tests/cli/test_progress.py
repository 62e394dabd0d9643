"""The line that shows how far long work has come."""

import os
import pty
import re
import select
import subprocess
import termios
import time
from contextlib import ExitStack, contextmanager

from harness import WARPGLASS, nvcc
from inspecting import build


def terminal_text(tmp_path, stall, term="xterm"):
    """What a terminal on standard error gets. The work lasts as long as its output is unread."""
    many = tmp_path / "many.fatbin"
    many.write_bytes(build("zstd").read_bytes() * 20)
    screen, terminal = pty.openpty()
    reader, output = pty.openpty()
    command = [WARPGLASS, "cuobjdump", "-ptx", many]
    environment = os.environ | {"TERM": term}
    with subprocess.Popen(command, stdout=output, stderr=terminal, env=environment) as process:
        os.close(output)
        os.close(terminal)
        os.read(reader, 1)
        time.sleep(stall)
        read_to_end(reader)
    assert process.returncode == 0
    return read_to_end(screen)


def read_to_end(descriptor):
    parts = []
    try:
        while part := os.read(descriptor, 1 << 16):
            parts.append(part)
    except OSError:  # how a terminal says that its other end is closed
        pass
    os.close(descriptor)
    return b"".join(parts).decode()


def test_long_work_shows_a_line_and_takes_it_away(tmp_path):
    text = terminal_text(tmp_path, 0.6)
    assert re.search(r"\d+% many.fatbin", text) and text.endswith("\r\x1b[K")


def test_a_dumb_terminal_gets_none(tmp_path):
    assert terminal_text(tmp_path, 0.6, "dumb") == ""


@contextmanager
def endless_run(*words, term="xterm", is_raw=False):
    """A run with a terminal of 24 rows and 50 columns on standard error."""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 50))
    modes = termios.tcgetattr(terminal)
    modes[3] &= ~termios.ICANON if is_raw else ~0
    termios.tcsetattr(terminal, termios.TCSANOW, modes)
    command = [WARPGLASS, *words, nvcc("sync/hang.cu"), "late_block"]
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": term}) as process:
        os.close(terminal)
        try:
            yield screen
        finally:
            process.terminate()


def test_a_long_run_shows_its_kernel_in_a_row_that_the_program_cannot_reach():
    run = ("run", "-j", "1")
    with ExitStack() as runs:  # side by side, as each must last two seconds
        silent = [
            runs.enter_context(endless_run(*run, term="dumb")),
            runs.enter_context(endless_run(*run, is_raw=True)),
            runs.enter_context(endless_run("compute-sanitizer", "--quiet")),
        ]
        screen, text = runs.enter_context(endless_run(*run)), ""
        while text.count("blocks") < 2:
            assert select.select([screen], [], [], 60)[0]
            text += os.read(screen, 4096).decode()
    text += read_to_end(screen)

    save, restore = "\x1b7", "\x1b8"
    first, *_, last = re.findall(f"{save}(.*?){restore}", text)
    assert first.startswith("\x1b[1;23r\x1b[24;1H")
    row = re.sub(r"\x1b\[[\d;]*.", "", first)
    assert re.fullmatch(r"0:\d\d  launch 2  30 of 1,000 blocks  the_block_aft", row)
    assert last.startswith("\x1b[r\x1b[24;1H") and last.endswith("\x1b[2K")
    assert "cut short by signal 15" in text.rpartition(restore)[2]
    assert not any(save in read_to_end(other) for other in silent)
