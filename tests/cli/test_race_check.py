"""Races: both accesses and what is missing, in any order of running, and no false alarm."""

import pytest
from checking import both_builds, marked_lines, other_place, own_line
from harness import IS_SANITIZED, nvcc, run

SOURCE = "checks/races.cu"

# The subject, and part of the advice.
RACES = {
    "read_after_write": "__syncthreads()",
    "write_after_read": "__syncthreads()",
    "within_warp": "__syncwarp()",
    "half_warp": "__syncwarp()",
    "bytes": "__sync",
    "wide_read": "__syncthreads()",
    "counter": "",
    "between_blocks": "nothing orders two blocks",
    "in_place": "nothing orders two blocks",
    "atomic_and_plain": "__sync",
    "histogram": "__sync",
    "block_scope": "block scope",
    "no_fence": "__threadfence()",
    "narrow_fence": "only for one block",
    "relaxed_flag": "nothing orders two blocks",
    "named_barrier": "__syncthreads()",
    "split_barrier": "__syncthreads()",
    "copy_in_flight": "wait for the copy",
    "later_copy_group": "wait for the copy",
    "cluster": "",
    "grid": "nothing orders two blocks",
    "streams": "cudaStreamWaitEvent",
    "late_event": "cudaStreamWaitEvent",
    "graph": "different streams",
    "copy": "cudaStreamWaitEvent",
    "early_flag": "cudaStreamWaitEvent",
    "early_free": "cudaStreamWaitEvent",
}
NO_RACES = [
    "equal_values",
    "neighbouring_bytes",
    "lock",
    "plain_unlock",
    "get_or_insert",
    "equal_volatile_values",
    "matrix_load",
    "compare_and_swap",
    "look_before_atomic",
    "last_block_sums",
    "look_back",
    "unused_value",
    "producer_and_consumer",
    "tiles",
    "returned_early",
    "group_copy",
    "default_stream",
    "polled_event",
    "flag_from_kernel",
    "flag_from_copy",
    "flag_from_memset",
    "reused_memory",
]


@both_builds
@pytest.mark.parametrize("subject", RACES)
@pytest.mark.parametrize("seed", [0, 3])
def test_a_race_is_one_finding_with_both_accesses(subject, seed, flags):
    if subject in ("atomic_and_plain", "histogram"):
        flags = ()  # under -G a plain read may be a look before an atomic: see docs/checks.md
    # On two cores, two accesses in the same instant may each miss the other.
    done = run("-j", 1, "--seed", seed, nvcc(SOURCE, *flags), subject)
    (finding,) = done.findings
    lines = {own_line(SOURCE, place["stack"]) for place in (finding, other_place(finding))}
    assert (done.status, finding["kind"], lines) == (66, "race", marked_lines(SOURCE, subject))
    assert RACES[subject] in finding["advice"]


@both_builds
@pytest.mark.parametrize("subject", [*RACES, *NO_RACES])
def test_what_is_ordered_is_no_race(subject, flags):
    done = run(nvcc(SOURCE, *flags), subject, "mended")
    assert (done.status, done.findings) == (0, [])


def test_races_are_not_looked_for_when_the_check_is_off():
    done = run("--check", "memory,init", nvcc(SOURCE), "counter")
    assert (done.status, done.findings) == (0, [])


def test_thrust_and_cub_give_no_finding_on_a_million_elements():
    program = nvcc("checks/algorithms.cu", "-gencode=arch=compute_90,code=compute_90")
    done = run(program, 50_003 if IS_SANITIZED else 1_000_003)
    verdicts = [line.split()[-1] for line in done.stdout.splitlines()]
    assert (verdicts, done.status, done.findings) == (["right"] * 16, 0, [])


def test_the_summary_says_what_went_unchecked_at_the_cap():
    done = run(nvcc(SOURCE), "many_visits")
    assert (done.status, done.findings) == (0, [])
    assert "not checked: " in done.stderr
    assert "race" in done.stderr.partition("not checked: ")[2]
