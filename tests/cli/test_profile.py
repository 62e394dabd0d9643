"""`warpglass profile` on the CPU. Expected counts follow from the documented rules of GPUs."""

import json
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from harness import BUILD, PROGRAMS, Run, linked, marked_line, nvcc, warpglass

TRAFFIC, SUBJECTS = "profile/traffic.cu", "profile/subjects.cu"


def profile(*arguments, **options):
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "profile.json")
        done = warpglass("profile", "-o", report, *arguments, **options)
        assert report.exists(), done.stderr
        return Run(done.returncode, done.stdout, done.stderr, json.loads(report.read_text()))


def subjects(*words, **options):
    return profile(nvcc(SUBJECTS), *words, **options)


def kernels_of(result):
    return {kernel["short_name"]: kernel for kernel in result.report["kernels"]}


def line_of(result, kernel, mark):
    number = marked_line(SUBJECTS, mark)
    (line,) = [line for line in kernels_of(result)[kernel]["lines"] if line.get("line") == number]
    return line


def advice_of(result):
    return [(advice.get("line"), advice["message"]) for advice in result.report["advice"]]


def sectors(requests, each, ideal=None):
    ideal = ideal or each
    return {"requests": requests, "sectors": requests * each, "ideal_sectors": requests * ideal}


def wavefronts(requests, each=1, ideal=1):
    conflicts = requests * (each - ideal)
    return {"requests": requests, "wavefronts": requests * each, "conflicts": conflicts}


@pytest.fixture(scope="module")
def traffic():
    return profile("-j", 1, nvcc(TRAFFIC))


SIDE = 128
WARPS = SIDE * SIDE // 32  # to touch each element once
ROWS = sectors(WARPS, 4)
TRANSPOSE = {"global_reads": ROWS, "global_writes": ROWS, "shared_writes": wavefronts(WARPS)}
EXPECTED = {
    "transpose_naive": {"global_reads": ROWS, "global_writes": sectors(WARPS, 32, 4)},
    "transpose_tiled": TRANSPOSE | {"shared_reads": wavefronts(WARPS, 32)},
    "transpose_padded": TRANSPOSE | {"shared_reads": wavefronts(WARPS)},
    # Each step reads one element of a and a row of b.
    "matmul": {
        "global_reads": sectors(WARPS * SIDE, 1 + 4) | {"requests": 2 * WARPS * SIDE},
        "global_writes": ROWS,
    },
    "tiled": {
        "global_reads": sectors(2 * WARPS * SIDE // 16, 4),
        "global_writes": ROWS,
        "shared_writes": wavefronts(2 * WARPS * SIDE // 16),
        "shared_reads": wavefronts(2 * WARPS * SIDE),
    },
    "bytes_dense": {"shared_reads": wavefronts(1)},
    "words_stride_2": {"shared_reads": wavefronts(1, 2)},
    "words_broadcast": {"shared_reads": wavefronts(1)},
    "doubles_dense": {"shared_reads": wavefronts(1, 2, 2)},
    "doubles_stride_2": {"shared_reads": wavefronts(1, 4, 2)},
    "quads_dense": {"shared_reads": wavefronts(1, 4, 4)},
    "quads_stride_2": {"shared_reads": wavefronts(1, 8, 4)},
}


@pytest.mark.parametrize("name", EXPECTED)
def test_sectors_and_conflicts(traffic, name):
    kernel = kernels_of(traffic)[name]
    assert {key: kernel[key] for key in EXPECTED[name]} == EXPECTED[name]
    assert kernel["instructions"] == sum(line["instructions"] for line in kernel["lines"])
    assert kernel["active_lanes"] == 32 * kernel["instructions"]


def test_sectors_and_conflicts_are_those_that_nsight_compute_counts(traffic):
    rows = (PROGRAMS / "profile/nsight-compute.txt").read_text().splitlines()
    recorded = {tuple(row.split()[:2]): row.split()[2] for row in rows if row[0] != "#"}
    metrics = {
        ("global", "sectors"): "l1tex__t_sectors_pipe_lsu_mem_global_op_{}.sum",
        ("global", "requests"): "l1tex__t_requests_pipe_lsu_mem_global_op_{}.sum",
        ("shared", "conflicts"): "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{}.sum",
    }
    assert {name for name, _ in recorded} == set(kernels_of(traffic))
    for name, kernel in kernels_of(traffic).items():
        for (space, count), metric in metrics.items():
            for way, op in ("reads", "ld"), ("writes", "st"):
                ours = kernel.get(f"{space}_{way}", {}).get(count, 0)
                assert ours == int(recorded[name, metric.format(op)]), (name, space, way, count)


def test_straight_code_runs_each_instruction_once_a_warp(traffic):
    ptx = warpglass("cuobjdump", "-ptx", nvcc(TRAFFIC)).stdout
    body = re.search(r"\.entry transpose_naive\(.*?^}", ptx, re.DOTALL | re.MULTILINE)[0]
    kernel = kernels_of(traffic)["transpose_naive"]
    assert (kernel["launches"], kernel["warps"], kernel["threads"]) == (1, 16 * 8, 16 * 256)
    assert kernel["instructions"] == 16 * 8 * len(re.findall(r"^\s*[a-z].*;", body, re.MULTILINE))


def test_it_leads_with_what_to_change_and_gives_no_time(traffic):
    first, second, *_ = traffic.stderr.split("\n\n")
    assert first.startswith("bank conflict in a shared read: 32 passes a request where 1 would do")
    assert "= tile[threadIdx.x][threadIdx.y + row];\n  512 requests, in transpose_tiled\n" in first
    assert second.startswith("uncoalesced write: 32 sectors a request where 4 would do\n  --> ")
    advised = {advice["kernel"] for advice in traffic.report["advice"]}
    assert not advised & {"transpose_padded", "matmul", "tiled", "byte_stencil"}
    assert traffic.stderr.endswith(" in 22 launches; these are counts, not times\n")
    assert (traffic.status, traffic.stdout) == (0, "")


def test_any_number_of_threads_gives_the_same(traffic):
    assert profile("-j", 5, nvcc(TRAFFIC)) == traffic


def random_picks():
    """Rows of 32. A pattern is often kept while it moves, or changed in only one lane."""
    dice, rows = random.Random(1), []
    for _ in range(60):
        stride, spread = dice.choice([0, 1, 1, 2, 3, 8, 32, 33]), dice.choice([1, 1, 4, 300])
        idle = dice.choice([0, 0, 0.3, 0.9])
        row = [
            -1 if dice.random() < idle else lane * stride + dice.randrange(spread)
            for lane in range(32)
        ]
        for _ in range(6):
            shift = dice.randrange(70)
            rows.append([at if at < 0 else at + shift for at in row])
        rows.append(rows[-1][:])
        rows[-1][dice.randrange(32)] = dice.randrange(2048)
    return [row for row in rows if max(row) >= 0]


def bank_depth(picks, size):
    words = {byte // 4 for at in picks if at >= 0 for byte in range(at * size, (at + 1) * size)}
    return max(Counter(word % 32 for word in words).values(), default=0)


def test_random_accesses_of_every_width():
    rows = random_picks()
    result = subjects("picks", input=" ".join(str(at) for row in rows for at in row))
    for name, size in {"char": 1, "short": 2, "int": 4, "double": 8, "int4": 16}.items():
        touched = [len({at * size // 32 for at in row if at >= 0}) for row in rows]
        dense = [-(-sum(at >= 0 for at in row) * size // 32) for row in rows]
        assert line_of(result, f"pick<{name}>", "global pick")["global_reads"] == {
            "requests": len(rows),
            "sectors": sum(touched),
            "ideal_sectors": sum(map(min, touched, dense)),
        }
        width = min(32, 128 // size)
        depths = [bank_depth(row[i : i + width], size) for row in rows for i in range(0, 32, width)]
        assert line_of(result, f"pick<{name}>", "shared pick")["shared_reads"] == {
            "requests": len(rows),
            "wavefronts": sum(depths),
            "conflicts": sum(depth - 1 for depth in depths if depth),
        }


def test_divergence_and_lines_that_never_ran():
    result = subjects("branches")
    line = line_of(result, "branches", "a quarter")
    assert line["global_writes"] == sectors(8 * 1000, 1)
    assert line["active_lanes"] == 8 * line["instructions"]
    assert advice_of(result) == [
        (line["line"], "divergence: only 8 of a warp's 32 lanes are active")
    ]
    called, printed = (marked_line(SUBJECTS, mark) for mark in ("never called", "never printed"))
    never = {entry["line"] for entry in result.report["never_ran"]}
    assert {called, printed, printed + 1} <= never and line["line"] not in never
    assert re.search(
        rf"never ran: \S*subjects.cu:.*{called}.*, {printed}-{printed + 1}\n", result.stderr
    )


def test_atomics():
    result = subjects("sum")
    one, many = (line_of(result, "sum", mark) for mark in ("one address", "many addresses"))
    assert one["atomics"] == {"requests": 128, "operations": 4096, "addresses": 128}
    assert many["atomics"] == {"requests": 128, "operations": 4096, "addresses": 4096}
    message = "contended atomic: 32 lanes a request take turns at 1 address"
    assert advice_of(result) == [(one["line"], message)]


def test_local_memory():
    result = subjects("lookup")
    line = line_of(result, "lookup", "local read")
    assert line["local_reads"] == {"requests": 100, "bytes": 100 * 32 * 4}
    assert kernels_of(result)["lookup"]["local_writes"]["bytes"] == 16 * 32 * 4
    assert [advice["kind"] for advice in result.report["advice"]] == ["local-memory"]


def test_generic_addresses_copies_and_tiles():
    result = subjects("anywhere", "tiles")
    generic = line_of(result, "anywhere", "generic read")
    assert (generic["shared_reads"], generic["global_reads"]) == (wavefronts(1, 16), sectors(1, 2))
    assert line_of(result, "anywhere", "far apart")["global_writes"] == sectors(1, 8, 4)
    copy = line_of(result, "tiles", "copy")
    assert (copy["global_reads"], copy["shared_writes"]) == (sectors(1, 4), wavefronts(1, 32, 4))
    assert line_of(result, "tiles", "ldmatrix")["shared_reads"] == wavefronts(1, 16, 2)


def test_child_processes_add_up_and_a_fork_repeats_nothing():
    result = profile("sh", "-c", '"$0" flood fork && "$0" touch vanish', nvcc(SUBJECTS))
    assert (result.status, result.report["missing_launches"]) == (3, 0)
    assert kernels_of(result)["touch"]["launches"] == 20001
    assert line_of(result, "touch", "touch")["global_writes"] == sectors(20001, 1)
    assert result.stderr.startswith("no line stands out")  # a small block has not diverged


def test_launches_that_a_sudden_end_loses_are_owned_up_to():
    result = subjects("flood", "vanish")
    missing = result.report["missing_launches"]
    assert kernels_of(result)["touch"]["launches"] + missing == 20000
    assert ("not counted: the last" in result.stderr) == (missing > 0)


def test_k_chooses_kernels():
    result = profile("-k", "sum", nvcc(SUBJECTS), "touch", "sum")
    assert list(kernels_of(result)) == ["sum"]
    assert "not counted, as -k left them out: touch\n" in result.stderr


def test_a_timeout_gives_the_counts_so_far():
    result = profile("--timeout", 1, nvcc(SUBJECTS), "endless")
    assert line_of(result, "endless", "endless")["global_writes"]["requests"] > 0
    assert (result.status, result.report["complete"]) == (66, False)
    assert "cut short by --timeout 1\n" in result.stderr


def test_errors_are_reported_as_in_a_run():
    overflow = subjects("overflow")
    assert (overflow.status, overflow.findings[0]["kind"]) == (66, "out-of-bounds")
    assert "the run had 1 error" in overflow.stderr
    too_old = profile("--arch", "sm_80", nvcc(SUBJECTS), "touch")
    assert "cudaErrorNoKernelImageForDevice" in too_old.stderr
    assert "no launch was counted" in too_old.stderr


def test_without_lineinfo_it_names_the_kernel_and_the_flag(chromium, page_file):
    program = [BUILD / "tests" / "run_ptx", PROGRAMS / "profile" / "no_lines.ptx", 2, 32]
    result = profile("-o", page_file, *program)
    assert result.stderr.startswith("contended atomic: ") and "-->" not in result.stderr
    assert result.stderr.endswith("build with -lineinfo to see the source lines of test\n")
    assert result.report["never_ran"] == []
    chromium.open(page_file)
    assert "build with -lineinfo" in chromium.texts("#remarks")[0]
    assert "red.global" in hottest(chromium, "ptx")


def hottest(page, pane):
    (text,) = page.texts(f'#{pane} .row[style*="--heat: 1;"] > span')
    return text


def choose(page, selector, text, kernel):
    page.click(selector, text)
    page.wait_for(f"document.querySelector('h1').textContent === '{kernel}'")


def test_the_heat_map_and_the_whole_text(chromium, page_file, tmp_path):
    page, text_path = chromium, tmp_path / "all.txt"
    result = profile("-o", page_file, "-o", text_path, nvcc(SUBJECTS), "branches", "sum", "lookup")
    assert "more lines" in result.stderr and "more lines" not in text_path.read_text()
    page.open(page_file)
    assert page.texts("#kernels b") == list(kernels_of(result))

    choose(page, "#advice a", "contended atomic", "sum")
    page.wait_for("document.querySelector('#source .pinned') !== null")
    assert "// one address" in hottest(page, "source")
    assert "atom.global" in hottest(page, "ptx")
    assert "// one address" in page.texts("#source .row:has(+ .advice)")[0]
    assert "help: combine the values" in page.texts("#counts")[0]
    page.click("#measures button", "atomics")
    operations = line_of(result, "sum", "one address")["atomics"]["operations"]
    assert page.texts("#source .pinned .figure") == [f"{operations:,}"]

    choose(page, "#kernels a", "branches", "branches")
    never_ran = page.texts("#source .never > span")
    assert any('printf("<script>alert(1)</script>&amp;\\n");' in text for text in never_ran)


def test_the_heat_map_of_a_linked_program_has_its_ptx(chromium, page_file):
    profile("-o", page_file, linked())
    chromium.open(page_file)
    assert any(chromium.texts("#ptx .figure")) and any(chromium.texts("#source .figure"))


@pytest.mark.parametrize(
    ("words", "status", "text"),
    [
        (["-o", "a.sarif", "true"], 125, "must end in .html, .json or .txt"),
        (["--gpu", "-o", "a.html", "true"], 125, "must end in .json or .txt"),
        (["--gpu", "-j", "2", "true"], 125, "cannot go with --gpu"),
        (["--arch", "abacus", "true"], 125, "abacus"),
        (["./no-such-program"], 127, "no-such-program"),
        (["false"], 1, "no launch was counted"),
    ],
)
def test_one_line_when_there_is_no_profile(words, status, text, tmp_path):
    done = warpglass("profile", *words, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (status, 1) and text in done.stderr
