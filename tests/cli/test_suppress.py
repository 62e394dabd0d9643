"""Setting findings aside: --suppress and --baseline."""

import json
import re

import pytest
import sarif
from harness import ROOT, nvcc, run, warpglass
from inspecting import assert_refused, gencode
from stored import VERSION_1, altered, merged, recorded, write


@pytest.fixture
def faults():
    return nvcc("reports/faults.cu")


@pytest.fixture
def rules(tmp_path):
    return lambda text: write(tmp_path / "known.supp", text)


def kernels(findings):
    return [finding["kernel"] for finding in findings]


@pytest.mark.parametrize(
    ("rule", "left"),
    [
        ("out-of-bounds", []),
        ("leak", ["fill", "nested"]),
        ("leak, out-of-bounds kernel=fill", ["nested"]),
        ("* kernel=fil", ["fill", "nested"]),
        ("* kernel=[a-f]i?l", ["nested"]),
        ("* kernel=visit", ["fill", "nested"]),
        ("* function=visit", ["fill"]),
        ("* function=atomic*", ["fill"]),
        ("* function=allocate", ["fill", "nested"]),
        ("* function=overrun", ["fill", "nested"]),
        ("* file=faults.cu", []),
        ("* file=aults.cu", ["fill", "nested"]),
        ("* file=./reports/*.cu", []),
        ("* file=programs/reports", []),
        ("* file=programs/", []),
        ("* file=programs/rep", ["fill", "nested"]),
        ("* file=faults.cu function=bump", ["fill"]),
        ("* file=other.cu function=bump", ["fill", "nested"]),
        ('\t*  message="write of * bytes*"  # why', ["nested"]),
    ],
)
def test_what_a_rule_covers(faults, rules, rule, left):
    done = run("--suppress", rules(rule), faults, "two kernels")
    assert kernels(done.findings) == left
    assert len(done.report["suppressed"]) == 2 - len(left)
    assert (done.status, done.stderr.count("error: ")) == (66 if left else 0, len(left))


@pytest.mark.parametrize(
    ("rule", "covers"),
    [
        ("race function=scatter", True),
        ("race file='my vendor/'", True),
        ("race file=/opt", True),
        ("race file=/scatter.cu", False),
        ("race function=operator[]", True),
        ("race kernel=gather", True),
        ("race kernel=gather<int>", False),
        ("race fingerprint=0123456789ab", True),
        ("race fingerprint=0123456789ac", False),
        ("race file=main.cu", False),
    ],
)
def test_a_race_is_covered_at_either_access(rules, rule, covers):
    assert merged("--suppress", rules(rule), VERSION_1)[0] == (not covers)


def test_a_librarys_kernel_goes_by_its_frames_and_by_the_line_that_called_it(rules):
    for rule in [
        "function=consume_tile",
        "function=agent_block_striped_t::consume_tile",
        "file=library.cu",
    ]:
        done = run("--suppress", rules(f"* {rule}"), nvcc("reports/library.cu"))
        assert (done.status, len(done.report["suppressed"])) == (0, 2)


def test_a_leak_goes_by_its_allocation(faults, rules):
    for rule, count in [("function=allocate", 0), ("object=faults", 0), ("object=*.so", 1)]:
        assert len(run("--suppress", rules(f"leak {rule}"), faults, "leak").findings) == count


def test_a_rule_for_one_instance_does_not_hide_another(faults, rules):
    done = run("--suppress", rules("* kernel=unrolled<int>"), faults, "unrolled")
    assert (done.status, done.stderr.count("error: "), len(done.findings)) == (66, 1, 1)
    both = rules("* kernel=unrolled<int>\n* kernel=unrolled<float>")
    assert run("--suppress", both, faults, "unrolled").status == 0


def test_the_summary_counts_the_suppressed_and_names_the_unused(faults, tmp_path):
    write(tmp_path / "a.supp", "# Why.\n\n* kernel=fill # because\nleak\nspill\n")
    write(tmp_path / "b.supp", "race\n* function=fill\n")
    options = ["--suppress=a.supp", "--suppress=b.supp", "-o", "a.sarif"]
    done = run(*options, faults, "two kernels", cwd=tmp_path)
    assert "warpglass: 1 error in 2 launches, beyond 1 suppressed; checked" in done.stderr
    assert done.stderr.endswith("warpglass: unused suppressions: a.supp:4, b.supp:1\n")
    assert done.report["suppressed"][0]["suppressed_by"] == "a.supp:3"
    assert done.report["suppressions"][:2] == [
        {"place": "a.supp:3", "rule": "* kernel=fill", "used": True},
        {"place": "a.supp:4", "rule": "leak", "used": False},
    ]
    assert len(sarif.results(tmp_path / "a.sarif")) == 1


def test_the_programs_own_failure_is_not_suppressed(faults, rules):
    assert run("--suppress", rules("*"), faults, "fails").status == 3


def test_lint_takes_the_same_file(rules):
    flags = (gencode(90), "-DSIZE=64", "-lineinfo", "-cubin")
    cubin = nvcc("images/tally.cu", *flags, suffix=".cubin")
    done = warpglass("lint", "--suppress", rules("local-memory file=tally.cu\nrace"), cubin)
    assert done.returncode == 1
    assert done.stdout.endswith("warpglass: 1 warning in 1 file, beyond 1 suppressed\n")
    assert warpglass("lint", "--suppress", rules("* object=*.cubin"), cubin).returncode == 0


def test_the_manuals_example_is_sound(rules):
    example = re.search(r"```\w+\n(# .*?)```", (ROOT / "docs/suppressing.md").read_text(), re.S)[1]
    assert len(merged("--suppress", rules(example), VERSION_1)[1]["suppressions"]) == 4


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_from_any_editor_or_a_pipe(ending):
    text = ending.join(["\ufeff# Why.", "", "race\tkernel=gather ", ""])
    status, report = merged("--suppress", "/dev/stdin", VERSION_1, input=text)
    assert (status, report["suppressed"][0]["suppressed_by"]) == (0, "/dev/stdin:3")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("raec", "unknown kind 'raec'; choose from out-of-bounds, "),
        ("race,", "unknown kind ''"),
        ("race:blur", "as in `race function=blur`"),
        ("file=a.cu", "a rule is a kind or *"),
        ("race blur", "'blur' is no condition"),
        ("race file = a.cu", "no space at the ="),
        ("race kernel=blur<int, 3>", "quote a pattern that has spaces"),
        ("race line=3", "unknown key 'line'"),
        ("race file=", "needs a pattern"),
        ("race file=a.cu:12", "no line number"),
        ("race file=a.cu file=b.cu", "given twice"),
        ('race file="a.cu', "is not closed"),
        ('race file="a".cu', "a space must follow"),
        ("race file=“a.cu”", "curly quote"),
        ("race fingerprint=0123", "is no fingerprint"),
    ],
)
def test_a_bad_line_is_refused_before_the_program_runs(rules, line, words):
    done = warpglass("run", "--suppress", rules(f"leak\n{line}\n"), "echo", "ran")
    assert_refused(done, "known.supp:2: ", words, status=125)


@pytest.mark.parametrize("option", ["--suppress", "--baseline"])
def test_a_file_that_cannot_be_read_is_refused(tmp_path, option):
    (tmp_path / "wide").write_text("leak\n", encoding="utf-16")
    for name, words in [("absent", "No such file"), (".", "Is a directory"), ("wide", "UTF-16")]:
        done = warpglass("run", option, name, "echo", "ran", cwd=tmp_path)
        assert_refused(done, f"{name}: ", words, status=125)


def test_a_baseline_excuses_only_what_it_knows(faults, tmp_path):
    base = recorded(tmp_path / "base.json", "overrun")
    same = run("--baseline", base, faults, "overrun")
    assert (same.status, same.findings[0]["baseline"]) == (0, "known")
    assert same.stderr.startswith("warpglass: no findings in 1 launch, beyond the 1 in the base")
    more = run("--baseline", base, "-o", tmp_path / "a.sarif", faults, "two kernels")
    assert (more.status, more.stderr.count("error: ")) == (66, 1)
    assert "in nested" in more.stderr
    states = [result["baselineState"] for result in sarif.results(tmp_path / "a.sarif")]
    assert states == ["unchanged", "new"]


def test_a_finding_that_outgrows_the_baseline_late_is_still_printed(faults, tmp_path):
    done = run("--baseline", recorded(tmp_path / "base.json", "overrun"), faults, "repeated")
    assert (done.status, done.findings[0]["baseline"]) == (66, "grown")
    assert done.stderr.count("error: ") == 1
    assert "and 125 more" in done.stderr and "  the baseline has 42 of them\n" in done.stderr


def test_a_race_does_not_grow_with_the_schedule(tmp_path):
    base = altered(tmp_path / "base.json", {"count": 1})
    assert merged("--baseline", base, VERSION_1)[0] == 0
    assert merged("--baseline", base, altered(tmp_path / "a.json", {"kind": "assert"}))[0] == 1


def test_what_was_only_suppressed_is_new(faults, rules, tmp_path):
    base = recorded(tmp_path / "base.json", "overrun", "--suppress", rules("*"))
    assert run("--baseline", base, faults, "overrun").findings[0]["baseline"] == "new"


def test_a_baseline_from_a_later_release_serves(tmp_path):
    base = altered(tmp_path / "base.json", {"kind": "novel", "stack": 3}, novel=[])
    assert merged("--baseline", base, VERSION_1)[0] == 0


@pytest.mark.parametrize(
    ("finding", "words"),
    [({"count": "31"}, "`count` must be a whole"), ({"fingerprint": 5}, "has no fingerprint")],
)
def test_a_baseline_that_would_be_misread_is_refused(tmp_path, finding, words):
    done = warpglass("report", "--baseline", altered(tmp_path / "base.json", finding), VERSION_1)
    assert_refused(done, "base.json: finding 1", words)


def test_a_baseline_can_be_replaced_by_the_run_that_reads_it(faults, tmp_path):
    base = recorded(tmp_path / "base.json", "two kernels")
    assert run("--baseline", base, "-o", base, faults, "overrun").status == 0
    assert kernels(json.loads(base.read_text())["findings"]) == ["fill"]
