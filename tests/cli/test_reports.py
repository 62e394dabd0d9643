"""What `warpglass run` says about a fault: text, JSON, folding and fingerprints."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import PROGRAMS, USUAL_FLAGS, marked_line, nvcc, run, warpglass

FAULTS = "reports/faults.cu"
FOLDER = PROGRAMS / "reports"
WITHOUT_PTX = ("-gencode=arch=compute_90,code=sm_90", "-lineinfo", "-g", "-O3")
DEBUG = ("-arch=sm_90", "-G", "-g")
EVERY_CHECK = "checked memory, leak, api, init, race, sync, printf"


@pytest.fixture
def faults():
    return nvcc(FAULTS)


def at(mark, source=FAULTS):
    return f"{os.path.basename(source)}:{marked_line(source, mark)}"


def places(stack):
    return [f"{os.path.basename(frame['file'])}:{frame['line']}" for frame in stack]


def related(finding):
    return {entry["role"]: entry["stack"] for entry in finding["related"]}


def test_a_finding_word_for_word(faults, tmp_path):
    done = run("-o", tmp_path / "a.txt", faults, "overrun", cwd=FOLDER)
    line = marked_line(FAULTS, "fill")
    assert done.stderr == (
        "error: write of 4 bytes out of bounds\n"
        f"  --> {at('fill')}\n"
        f"{line:5} |     out[blockIdx.x * blockDim.x + threadIdx.x + shift] = 1; // fill\n"
        "  thread (22,0,0) of block (0,0,0), and 41 more, in fill\n"
        f"  just past the end of 128 bytes allocated at {at('allocate')}, "
        f"from {at('call allocate')}\n"
        "  sm_90 +0x00b0  STG.E desc[UR4][R2.64], R7\n"
        f"  launched at {at('launch fill')}, from {at('call overrun')}\n"
        "\n"
        f"warpglass: 1 error in 1 launch; {EVERY_CHECK}\n"
    )
    assert (tmp_path / "a.txt").read_text() == done.stderr


def test_a_finding_in_json(faults):
    report = run(faults, "overrun").report
    (finding,) = report.pop("findings")
    assert report.pop("source_sizes") == {
        str(PROGRAMS / FAULTS): (PROGRAMS / FAULTS).stat().st_size
    }
    assert report == {
        "version": 1,
        "status": 0,
        "complete": True,
        "launches": 1,
        "checks": ["memory", "leak", "api", "init", "race", "sync", "printf"],
        "unchecked": [],
        "stops": [],
    }
    assert re.fullmatch("[0-9a-f]{12}", finding.pop("fingerprint"))
    stacks = related(finding)
    assert places(stacks["allocated"]) == [at("allocate"), at("call allocate")]
    assert [frame["function"] for frame in stacks["launched"]] == ["overrun", "main"]
    assert finding | {"related": list(stacks)} == {
        "kind": "out-of-bounds",
        "severity": "error",
        "count": 42,
        "message": "write of 4 bytes out of bounds",
        "detail": "just past the end of 128 bytes",
        "kernel": "fill",
        "thread": [22, 0, 0],
        "block": [0, 0, 0],
        "sass": {
            "arch": "sm_90",
            "function": "fill",
            "offset": 0xB0,
            "instruction": "STG.E desc[UR4][R2.64], R7",
        },
        "stack": [
            {
                "file": str(PROGRAMS / FAULTS),
                "line": marked_line(FAULTS, "fill"),
                "column": 5,
                "function": "fill",
            }
        ],
        "related": ["allocated", "launched"],
    }


# The instructions are as cuobjdump prints them.
@pytest.mark.parametrize(
    ("flags", "case", "expected"),
    [
        (USUAL_FLAGS, "variable", ["+0x0050  LDG.E R3, desc[UR4][R2.64]"]),
        (USUAL_FLAGS, "nested", ["+0x00b0  REDG.E.ADD.STRONG.GPU desc[UR4][R2.64], R7"]),
        (USUAL_FLAGS, "delegate", ["+0x0040  STG.E desc[UR4][R2.64+0x190], R5"]),
        (
            USUAL_FLAGS,
            "twice",
            [f"+0x00{at}  STG.E.STRONG.SYS desc[UR4][R2.64+0x190], R5" for at in (40, 50)],
        ),
        (WITHOUT_PTX, "overrun", ["+0x00b0  STG.E desc[UR4][R2.64], R7"]),
        (DEBUG, "overrun", ["+0x0250  ST.E desc[UR4][R2.64], R0"]),
        (
            DEBUG,
            "nested",
            ["__iAtomicAdd+0x0090  ATOM.E.ADD.STRONG.GPU PT, R4, desc[UR4][R4.64], R6"],
        ),
        (("-arch=sm_90",), "overrun", []),
    ],
)
def test_a_finding_has_its_machine_instruction(flags, case, expected):
    done = run(nvcc(FAULTS, *flags), case)
    assert done.findings and re.findall("^  sm_90 (.*)", done.stderr, re.M) == expected


@pytest.mark.parametrize(
    ("case", "instruction"),
    [
        ("constant", "LDC R5, c[0x3][R0]"),
        ("shared", "STS [R4+0x4], R11"),
        ("heap_freed_twice", "CALL.ABS.NOINC R2"),
        ("copied", None),  # ptxas made two stores of its one
    ],
)
def test_the_machine_instruction_is_the_one_that_does_the_access(case, instruction):
    (finding,) = run(nvcc("engine/faults.cu"), case).findings
    assert finding.get("sass", {}).get("instruction") == instruction


def test_a_gpu_that_would_compile_the_ptx_has_no_machine_instruction(faults):
    (finding,) = run("--arch", "sm_120", faults, "overrun").findings
    assert "sass" not in finding
    assert finding["fingerprint"] == run(faults, "overrun").findings[0]["fingerprint"]


def test_an_unknown_word_is_not_guessed_at(faults, tmp_path):
    store = bytes.fromhex("8679000207000000")  # the first half of fill's
    altered = shutil.copy(faults, tmp_path)
    Path(altered).write_bytes(faults.read_bytes().replace(store, bytes(8)))
    (finding,) = run(altered, "overrun").findings
    assert "sass" not in finding


def text_on_terminal(program, **variables):
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
    warpglass("run", program, "overrun", capture_output=False, stderr=terminal, env=environment)
    os.write(terminal, b"\0")
    text = b""
    while not text.endswith(b"\0"):
        text += os.read(screen, 4096)
    return text.decode()


def test_colour_is_for_terminals(faults):
    coloured, plain = text_on_terminal(faults), text_on_terminal(faults, NO_COLOR="1")
    assert coloured.startswith("\033[1;31merror\033[m: ")
    assert re.sub("\033\\[[0-9;]*m", "", coloured) == plain


def test_the_users_frames_are_shown_and_the_toolkits_folded(faults):
    done = run(faults, "nested", cwd=FOLDER)
    assert f"  --> {at('bump')}\n" in done.stderr
    assert (
        "  inside atomicAdd\n"
        f"  called from visit at {at('visit')}\n"
        f"  called from nested at {at('nested')}\n"
        "  thread (31,0,0) of block (0,0,0), in nested\n"
    ) in done.stderr
    library, *own = done.findings[0]["stack"]
    assert library["library"] and library["function"] == "atomicAdd"
    assert places(own) == [at("bump"), at("visit"), at("nested")]
    assert [frame.get("inlined", False) for frame in own] == [True, False, False]


def test_thrust_is_folded_away():
    source = "reports/library.cu"
    done = run(nvcc(source), cwd=FOLDER)
    assert re.findall("--> (.*)", done.stderr) == [at("functor", source), at("fill", source)]
    assert f"  launched at {at('for each', source)}\n" in done.stderr
    assert re.search(r"\n  inside fill \(\d+ library frames\)\n", done.stderr)
    assert not re.search(r"\.(h|cuh|inl):", done.stderr)
    functor, *plumbing = done.findings[0]["stack"]
    assert "library" not in functor and plumbing and all(frame["library"] for frame in plumbing)
    first_own = next(frame for frame in done.findings[1]["stack"] if "library" not in frame)
    assert places([first_own]) == [at("fill", source)]


def test_a_variable_is_named_and_a_free_is_placed(faults):
    assert run(faults, "variable").findings[0]["detail"].endswith(" table")
    assert re.search(
        f"  freed at {at('free')}\n  sm_90 .*\n  launched at {at('launch on freed')}\n",
        run(faults, "freed").stderr,
    )


def test_a_leak_is_a_warning_at_its_allocation(faults):
    done = run(faults, "leak", cwd=FOLDER)
    assert done.stderr.startswith("warning: ") and f"  --> {at('allocate')}\n" in done.stderr
    assert done.stderr.endswith(f"warpglass: 1 warning, and no kernel ran; {EVERY_CHECK}\n")


def test_leaks_of_one_line_are_all_counted(faults):
    done = run(faults, "leaks")
    assert [finding["count"] for finding in done.findings] == [3]
    assert "  4 bytes\n  and 2 more allocations\n" in done.stderr


@pytest.mark.parametrize(
    ("case", "count"), [("repeated", 3 * 42), ("unrolled", 2 * 32), ("recursive", 32)]
)
def test_one_cause_makes_one_finding(faults, case, count):
    done = run(faults, case)
    assert [finding["count"] for finding in done.findings] == [count]
    assert done.stderr.count("error:") == 1


def test_a_stop_names_its_line_and_keeps_earlier_findings(faults):
    done = run(faults, "unsupported", cwd=FOLDER)
    assert (done.status, done.report["complete"], len(done.findings)) == (125, False, 1)
    assert re.search(f"warpglass: .*multimem.*\n  --> {at('unsupported')}\n", done.stderr)
    (stop,) = done.report["stops"]
    assert (stop["kernel"], places(stop["stack"])) == ("unsupported", [at("unsupported")])
    assert run("sh", "-c", '"$0" unsupported; true', faults).status == 125


@pytest.mark.parametrize(
    "flags",
    [WITHOUT_PTX, DEBUG],
    ids=["optimised-without-ptx", "debug"],
)
def test_other_builds_give_the_same_lines_and_fingerprint(faults, flags):
    (usual,) = run(faults, "overrun").findings
    (other,) = run(nvcc(FAULTS, *flags), "overrun").findings
    assert places(other["stack"]) == [at("fill")]
    assert places(related(other)["allocated"]) == [at("allocate"), at("call allocate")]
    assert places(related(other)["launched"])[0] == at("launch fill")
    assert other["fingerprint"] == usual["fingerprint"]


def test_a_debug_build_shows_the_line_that_a_library_was_inlined_at():
    (finding,) = run(nvcc(FAULTS, *DEBUG), "delegate").findings
    library, own = finding["stack"]
    assert library["library"] and library["inlined"]
    assert (places([own]), own["function"]) == ([at("delegate")], "delegate")


def test_without_lines_functions_and_flags_are_named():
    done = run(nvcc(FAULTS, "-arch=sm_90"), "two kernels")
    first, second = done.findings
    assert first["stack"] == [{"function": "fill"}]
    assert [frame["function"] for frame in related(first)["launched"]] == ["overrun", "main"]
    assert [frame["function"] for frame in second["stack"]] == ["visit", "nested"]
    assert "  --> in fill\n" in done.stderr
    assert re.search(r"allocated in allocate \(faults\+0x[0-9a-f]+\), from main ", done.stderr)
    assert re.findall("hint: build with (-[a-z]+)", done.stderr) == ["-lineinfo", "-g"]


def test_different_findings_have_different_fingerprints(faults):
    findings = run(faults, "twice").findings + run(faults, "two kernels").findings
    assert len({finding["fingerprint"] for finding in findings}) == len(findings) == 4


def test_a_stack_from_before_main_ends_at_the_variable():
    source = "reports/small.cu"
    (finding,) = run(nvcc(source)).findings
    lines = [at("allocate", source), at("before main", source)]
    assert places(related(finding)["allocated"]) == lines


def test_odd_characters_stay_text_and_the_fingerprint_survives_a_move(tmp_path):
    program = nvcc("reports/small.cu")
    (usual,) = run(program).findings

    source = tmp_path / "dépôt 2" / "small.cu"
    source.parent.mkdir()
    text = (FOLDER / "small.cu").read_text().replace("    ", "\t")
    source.write_text(f"// Moved down.\n\n{text}")
    subprocess.run(["nvcc", *USUAL_FLAGS, source, "-o", tmp_path / "small"], check=True)
    moved = shutil.move(tmp_path / "small", tmp_path / os.fsdecode(b"a\xff\033[2J"))
    (finding,) = run(moved).findings
    assert finding["stack"][0]["file"] == str(source)
    assert finding["stack"][0]["line"] == usual["stack"][0]["line"] + 2
    assert finding["fingerprint"] == usual["fingerprint"]
    assert related(finding)["launched"][0]["object"].endswith(r"a\xff\x1b[2J")

    source.write_bytes(source.read_bytes().replace(b"// poke", b"// \033[2J\xff\r"))
    assert "\tout[threadIdx.x] = 1; // \\x1b[2J\\xff\n" in run(moved).stderr
    source.unlink()
    assert f"  --> {source}:5\n  thread " in run(moved).stderr
