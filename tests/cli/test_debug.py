"""The debugger's console. Expected values follow from the source, or are what the kernel prints."""

import os
import pty
import random
import re
import select
import signal
import subprocess
from pathlib import Path

import pytest
from conditions import IN_KERNEL, IN_METHOD, ROWS, WITHOUT_G, random_condition, stops_of
from debugging import BUILDS, SOURCE, at, debug, debug_program, line, program
from harness import BUILD, PROGRAMS, WARPGLASS, warpglass
from test_builds import linked

SHOWN = {
    "i": "5",
    "n": "4",
    "pair": "{x = 1, y = 2}",
    "flag": "true",
    "letter": "97 'a'",
    "point": "{<Base> = {id = 1}, x = 5, y = 2, small = -2, colour = GREEN}",
    "point.id + (&point)->small": "-1",
    "point.colour == GREEN": "true",
    "tiny": "1.5",
    "big": str(-3 << 40),
    "third": repr(1 / 3),
    "length": str(29 + 2 + ord("h")),
    "grid.side": "32",
    "grid.cells[3]@8": "{3, 4, 5, 6, 0, 1, 2, 3}",
    "grid.cells[62]@40": "{6, 0 <repeats 39 times>}",
    "*(grid.cells + 2) * 0.25": "0.5",
    "&grid.cells[9] - grid.cells": "9",
    "((float2 *)grid.cells)[1].y": "3",
    "tile[1]": "{8, 9, 10, 11, 12, 13, 14, 15}",
    "rest[31]": "-31",
    "table": "{{1, 2}, {3, 4.5}}",
    "counter": "7",
    "right::twin": "2",
    "sizeof(Point) + sizeof tile": "148",
    "threadIdx": "{x = 5, y = 0, z = 0}",
    "blockDim.x > warpSize ? 1 : (unsigned char)-1": "255",
    "/x grid.cells[1]": "0x3f800000",
    "/t i": "101",
    "$1 + 1": "6",
}


def test_values_by_name():
    prints = [f"print {text}" for text in SHOWN]
    result = debug("values", f"break {at('store')} if i == 5", "run", *prints)
    assert dict(zip(SHOWN, result.values, strict=True)) == SHOWN
    assert result.threads == [("5,0,0", "0,0,0")]


def test_types_and_enumerators_have_their_scopes():
    shown = {
        "mode": "Mode::Sub",
        "mode == Mode::Sub": "true",
        "box": "{mode = shapes::Box::Mode::Sub, corner = shapes::Blunt}",
        "(int)Box::Mode::Sub": "200",
        "box.corner == Blunt && Blunt == shapes::Corner::Blunt": "true",
        "side": "Side::Odd",
        "(shapes::Corner)0": "shapes::Sharp",
        "(shapes::Box *)0": "(Box *) 0x0",
    }
    script = [f"b {at('modes')} if side == Side::Odd", "r", *[f"p {text}" for text in shown]]
    result = debug("choices", *script, "p Sub", "p Mode::GREEN", status=1)
    assert dict(zip(shown, result.values, strict=True)) == shown
    assert "Sub may be Mode::Sub or shapes::Box::Mode::Sub" in result.errors
    assert "there is no Mode::GREEN" in result.errors


def test_ptype_shows_members():
    script = ["ptype this", "ptype Point", "ptype colour", "ptype parts", "ptype Absent"]
    result = debug("samples", f"b {at('weigh')}", "r", *script, status=1)
    assert result.text.split("type = ")[1:] == [
        "Sample {\n    <Point>;\n    short pair[2];\n    bool odd;\n} *\n",
        "Point {\n    <Base>;\n    float x;\n    float y;\n"
        "    int small : 3;\n    Colour colour;\n}\n",
        "Colour {RED = 0, GREEN = 5}\n",
        "int [3]\n",
    ]
    assert "there is no Absent" in result.errors


def test_an_anonymous_union_is_shown_by_its_members():
    result = debug("stores", "start", "ptype ledger", "p ledger")
    assert "    union {\n        float ratio;\n        int count;\n    };\n}" in result.text
    assert result.values[0].endswith("<union> = {ratio = 0, count = 0}}")


def test_empty_objects_are_not_listed_but_can_be_named():
    result = debug("stores", "start", "info globals", "p empty")
    names = re.findall(r"^(\w+) = ", result.text, re.M)
    assert "centre" in names and "empty" not in names
    assert result.values == ["{}"]


def test_line_information_gives_parameters_variables_and_registers():
    names = ["n", "pair.y", "letter", "tile[1][2]", "rest[3]", "table", "counter", "right::twin"]
    commands = [f"p {name}" for name in names] + ["info registers", "p i", "p twin"]
    result = debug(
        "values", "break scaled", "r", "bt", "up", *commands, build="-lineinfo", status=1
    )
    assert result.values == ["3", "2", "97 'a'", "10", "-3", "{{1, 2}, {3, 4.5}}", "7", "2"]
    frames = re.findall(r"^#\d +(\S+) .*:(\d+)$", result.text, re.MULTILINE)[:2]
    assert frames == [("scaled<float>", str(line("inlined"))), ("values", str(line("scale")))]
    assert re.search(r"^%rd\d+ = \d+$", result.text, re.MULTILINE)
    assert "no i at this point of values; for local variables, build with -G" in result.errors
    assert "twin may be left::twin or right::twin" in result.errors


def test_line_information_gives_the_arguments_of_a_template():
    script = [f"whatis {name}" for name in ("in", "step", "none", "out")]
    result = debug("generic", "start", *script, "p step", build="-lineinfo")
    assert re.findall(r"^type = (.*)", result.text, re.M) == [
        "float *",
        "short",
        "void *",
        "float *",
    ]
    assert result.values == ["-2"]


@pytest.mark.parametrize("build", BUILDS)
def test_blanks_in_the_name_of_a_template_do_not_matter(build):
    for place in ("generic<float,short>", "generic < float ,  short >"):
        result = debug("generic", "break generic<float,int>", f"break {place}", "r", build=build)
        assert "Breakpoint 2, generic<float, short>" in result.text


def test_a_register_shows_only_once_it_is_set():
    script = ["start", "stepi 4", "disassemble", "info registers"]
    result = debug("sums", *script, build="-lineinfo")
    (later,) = re.findall(r"^=> +\d+  \S+ (%\w+),", result.text, re.MULTILINE)[-1:]
    assert re.search(r"^%\w+ = \d+$", result.text, re.MULTILINE)
    assert f"{later} = " not in result.text
    result = debug("sums", *script, f"p {later}", "stepi", f"p {later}", build="-lineinfo")
    assert result.values[0] == "<optimized out>" and result.values[1].isdigit()


def test_each_unit_sees_its_own_static_variable():
    script = ["break put if index == 2", "run", "print own_calls", "up", "print own_calls"]
    assert debug_program(linked("-G"), *script).values == ["10", "1"]


def random_expression(dice, depth):
    """C's text for it, and its value as an int; None after a division by zero."""
    if not depth:
        return dice.choice(
            [("i", 5), ("n", 4), ("rest[7]", -7), *[(str(k), k) for k in (0, 3, 99)]]
        )
    (left, a), (right, b) = (random_expression(dice, dice.randrange(depth)) for _ in "ab")
    mark = dice.choice(["+", "-", "*", "/", "%", "&", "|", "^", "<", ">=", "!="])
    text = f"(int)({left} {mark} {right})"
    if a is None or b is None or (b == 0 and mark in "/%"):
        return text, None
    value = {"/": int(a / (b or 1)), "%": a - int(a / (b or 1)) * b}.get(mark)
    value = int(eval(f"{a} {mark} {b}")) if value is None else value
    return text, (value + 2**31) % 2**32 - 2**31


def test_arithmetic_is_that_of_c():
    dice = random.Random(1)
    cases = [random_expression(dice, 5) for _ in range(200)]
    cases += [
        ("1 + 2 * 3 << 1 | 1", 15),
        ("-1 < 1u ? 1 : 2", 2),
        ("-8 >> 1", -4),
        ("0 && 1/0 ? 1 : 0", 0),
        ("(i ? 1 : 2.0) / 2", 0.5),
        ("i ? -1 : 1u / (i - 5)", 2**32 - 1),
    ]
    prints = [f"p {text}" for text, _ in cases]
    result = debug("values", f"b {at('store')} if i == 5", "r", *prints, status=1)
    assert result.values == [str(value) for _, value in cases if value is not None]
    assert result.errors.count("division by zero") == sum(value is None for _, value in cases)


@pytest.mark.parametrize(
    ("build", "mark", "names", "vectors"),
    [
        ("-G", "sample", IN_KERNEL, "avx512"),
        ("-G", "weigh", IN_METHOD, "avx2"),
        ("-lineinfo", "fetch", WITHOUT_G, "baseline"),
    ],
    ids=["kernel", "method", "lineinfo"],
)
def test_random_conditions_stop_where_c_says(build, mark, names, vectors, monkeypatch):
    monkeypatch.setenv("WARPGLASS_VECTORS", vectors)
    dice = random.Random(mark)
    breaks, expected = [], []
    for row in range(ROWS):
        condition = random_condition(dice, names)
        breaks.append(f"break {at(mark)} if blockIdx.y == {row} && {condition.text}")
        expected += [(breaks[-1], *stop) for stop in stops_of(condition, row)]
    result = debug("samples", *breaks, "run", *["continue"] * len(expected), build=build)
    stop = r"^(Its condition failed.*\n)?\[Thread \((.*?)\) of block \((.*?)\).*\nBreakpoint (\d+),"
    assert [
        (breaks[int(number) - 1], thread, block, bool(failure))
        for failure, thread, block, number in re.findall(stop, result.text, re.MULTILINE)
    ] == expected
    assert len(expected) > ROWS and result.text.endswith("exited with status 0]\n")


@pytest.mark.parametrize(
    ("condition", "failure"),
    [
        ("i == 40 && squares[own]@2", None),
        ("i == 40 && absent", "there is no absent"),
        ("i > 39 && *(int *)8", "cannot access memory at 0x8"),
        ("i + (" * 40 + "i" + ")" * 40 + " == 41 * 40", None),
        ("i > 39 && (" * 40 + "i == 40" + ")" * 40, None),
    ],
    ids=["array", "name", "address", "long", "deep"],
)
def test_a_condition_stops_even_if_it_cannot_be_compiled(condition, failure):
    result = debug("samples", f"break {at('sample')} if {condition}", "run", "print i")
    assert result.values == ["40"]
    assert (
        f"Its condition failed: {failure}" in result.text
        if failure
        else "failed" not in result.text
    )


def test_nonsense_gets_a_message_and_the_next_command_runs():
    dice = random.Random(2)
    pieces = [*"()[]*&-.@?:%$'1i ", "->", "point", "grid.cells", "tile", "sizeof", "(int)", "1e99"]
    soup = ["".join(dice.choices(pieces, k=dice.randrange(1, 7))) for _ in range(300)]
    commands = [f"{dice.choice(['p', 'x', 'whatis'])} {text}" for text in soup]
    wrong = {
        "frobnicate": "there is no command 'frobnicate'",
        "p " + "(" * 5000: "the expression is too long",
        "p i = 1": "values cannot be changed",
        "p *(int *)8": "cannot access memory at 0x8",
        "p point.z": "there is no member named z",
        "break 12 if (": "expected a value",
        "thread 32": "there is no thread 32; the last is 31,0,0",
        "frame 9": "there is no such frame",
        "delete 9": "there is no breakpoint or watch '9'",
        "delete 1x": "there is no breakpoint or watch '1x'",
        "watch counter if i == 3": "a watch cannot have a condition",
        "watch i": "only global and shared memory can be watched",
        "finish": "the kernel is the outermost frame",
    }
    script = ["p 1", f"b {at('store')}", "r", *commands, *wrong, "p 42"]
    result = debug("values", *script, status=1)
    assert [message for message in wrong.values() if message not in result.errors] == []
    assert result.errors.startswith("error: the program is not running")
    assert result.values[-1] == "42"


def test_a_variable_is_followed_through_branches():
    breaks = [f"tbreak {at('else')} if i == 2", f"tbreak {at('then')} if i == 3"]
    result = debug("branches", *breaks, "r", "p v", "lanes v", "c", "p v")
    assert sorted(result.values) == ["102", "6"]
    assert len(re.findall(r"\(inactive: ", result.text)) == 16

    result = debug(
        "branches", f"b {at('even')} if i == 2", "r", "p sum", "p late", "c", "p sum", "c"
    )
    assert [result.values[0], result.values[2]] == re.findall(r"^sum = (.*)", result.text, re.M)
    assert result.values[1] == "<optimized out>"


def test_a_variable_is_still_there_after_it_was_an_arm_of_a_choice():
    looks = ["p i", "p n", "p kept", "p changed"]
    script = [word for thread in (2, 7, 8) for word in (f"thread {thread}", *looks)]
    result = debug("arms", f"b {at('arms')} if i + n == 5", "r", *script, "c")
    assert result.values == " ".join(re.findall(r"^saw (.*)", result.text, re.MULTILINE)).split()
    assert len(result.values) == 12 and "failed" not in result.text
    assert debug("arms", f"b {at('unread')}", "r", "p least").values[0] in ("-1", "<optimized out>")


def test_steps_go_into_calls_over_barriers_and_back():
    marks = ["first", "fill", "barrier", "after barrier"]
    result = debug("values", "break values", "r", "next", "next 2", "step")
    assert [n for n in result.lines if n != line("fill") + 1] == [line(mark) for mark in marks]

    steps = ["step", "next", "p calls", "p word", "reverse-step", "finish", "n", "s", "bt", "rn"]
    result = debug("values", f"b {at('call')}", "r", *steps)
    marks = ["call", "measure", "counted", "measure", "call", "scale", "inlined", "scale"]
    assert result.lines == [line(mark) for mark in marks]
    assert result.values[0] == "3" and result.values[1].endswith(' "hi"')

    result = debug("branches", f"b {at('shuffle')}", "r", "next", "c")
    assert result.lines == [line("shuffle"), line("last")]


def test_finish_shows_what_was_returned():
    script = ["break square if x == 5", "r", "delete", "finish", "finish", "n", "p length"]
    result = debug("values", *script)
    returned = re.findall(r"^Value returned is \$\d = (.*)", result.text, re.MULTILINE)
    assert returned == ["29", SHOWN["length"]]
    assert result.values == [SHOWN["length"]]


def test_places_count_from_here_and_points_go_by_ranges():
    script = [f"b {at('first')}", "r", "b +1", "b +3", "b -1", "b +4", "delete 1-2 4", "c", "i b"]
    result = debug("values", *script)
    assert result.lines == [line("first"), line("barrier")]
    assert re.findall(r"^(\d) +break", result.text, re.MULTILINE) == ["3", "5"]


@pytest.mark.parametrize("threads", [1, 2, 8])
def test_a_new_watch_stops_or_says_that_blocks_have_run_ahead(threads):
    def watch_from(place):
        script = [f"tbreak {place}", "r", "watch sums[64 * 301]", "c"]
        text = debug("many sums", *script, threads=threads).text
        return text.count("Watch 2") == 2, "have run ahead" in text

    assert watch_from("add_up") == (True, False)
    stops, warns = watch_from(f"{at('result')} if blockIdx.x == 300")
    assert (stops and not warns) if threads == 1 else (stops or warns)


def test_a_line_that_begins_deep_in_inlined_calls_is_still_its_own():
    result = debug("nests", "break nests", "r", "next", "next", "reverse-next", "step", "bt")
    marks = ["nested", "nested again", "after nested", "nested again", "twice"]
    assert result.lines == [line(mark) for mark in marks]
    assert re.findall(r"^#\d +(\w+)", result.text, re.MULTILINE) == ["twice_lane", "nests"]


def test_a_method_sees_its_members():
    result = debug("values", "break square if x == 3", "r", "p y", "p this->id", "up", "x/3f parts")
    assert result.values == ["2", "1"] and result.text.endswith(":\t1\t2\t3\n")


def test_a_line_with_no_code_stands_for_the_next():
    result = debug("values", f"b {at('no code')}", "b nowhere.cu:3", "r", "list", "c")
    assert result.lines[0] == line("first")
    assert result.lines[1:] == list(range(line("first") - 5, line("first") + 5))
    assert "Breakpoint 2 (nowhere.cu:3) matched no code" in result.text


def test_when_there_is_nothing_to_show_it_says_why():
    count = len((PROGRAMS / SOURCE).read_text().splitlines())
    script = ["b square", "r", "info locals", "list 5000", "list 9,3", "list absent.cu:1"]
    result = debug("values", *script, status=1)
    assert "No locals.\n" in result.text
    assert f"subjects.cu has only {count} lines\n" in result.errors
    assert "list takes LINE" in result.errors and "cannot read absent.cu" in result.errors
    assert "without -G" in debug("sums", "start", "info locals", build="-lineinfo").text


def test_instructions_are_those_of_the_listing():
    result = debug("values", "start", "disassemble", "stepi 3", "reverse-stepi")
    listing = re.findall(r"^(=>|  ) +(\d+  .*;)$", result.text, re.MULTILINE)
    first = [mark for mark, _ in listing].index("=>")
    assert [text for _, text in listing[-4:]] == [listing[first + n][1] for n in (1, 2, 3, 2)]


@pytest.mark.parametrize("threads", [1, 4])
def test_stops_come_in_the_order_of_the_blocks(threads):
    condition = "threadIdx.x == 33 && blockIdx.x % 20 == 19"
    result = debug("sums", f"b {at('result')} if {condition}", "r", *["c"] * 6, threads=threads)
    assert result.threads == [("33,0,0", f"{block},0,0") for block in (19, 39, 59)] * 2
    assert f"last {2 * (3 * 4095 + 3)}\n" in result.text


@pytest.mark.parametrize(
    ("condition", "stops"),
    [
        ("blockIdx.x == 9", [(0, 9), (32, 9)]),
        ("blockIdx.x == 9 && threadIdx.x == 40", [(40, 9)]),
        ("blockIdx.x == 2 || at == 360", [(0, 2), (32, 2), (40, 5)]),
        ("blockIdx.x != 7 ? 0 : at % 64 == 63", [(63, 7)]),
    ],
)
def test_a_warp_that_fails_a_condition_speaks_only_for_what_its_block_shares(condition, stops):
    script = [f"b {at('result')} if {condition}", "r", *["c"] * 2 * len(stops)]
    expected = [(f"{thread},0,0", f"{block},0,0") for thread, block in stops]
    assert debug("sums", *script, threads=1).threads == expected * 2


def test_a_condition_is_tested_again_where_a_loop_can_change_it():
    for condition in ("at == 70 && k == 2", "k == 2 && at == 70"):
        result = debug("sums", f"b {at('add')} if {condition}", "r", "p k", "c", "p k", "c")
        assert (result.values, result.threads) == (["2", "2"], [("6,0,0", "1,0,0")] * 2)


def test_the_focus_moves_to_threads_that_ran_before_or_have_yet_to():
    moves = ["thread 60", "block 50", "block 2 thread 1", "thread 2"]
    script = [command for move in moves for command in (move, "p sum")]
    result = debug("sums", f"tb {at('result')} if at == 640", "r", *script, "info warps", "c")
    assert result.values == [str(3 * at + 3) for at in (700, 3260, 129, 130)]
    assert set(result.lines) == {line("result")}
    assert f"last {2 * (3 * 4095 + 3)}\n" in result.text


def test_going_back_in_a_launch_that_fills_a_large_allocation():
    look = "p sums[100]"
    script = [f"b {at('result')} if at == 100", "r", look, "n", look, "rs", look, "c"]
    result = debug("many sums", *script)
    assert result.values == ["0", "303", "0"]
    assert f"last {3 * 4095 + 3}\n" in result.text


def test_a_condition_is_tested_again_where_its_line_goes_on(tmp_path):
    (tmp_path / "twice.ptx").write_text(
        """.version 8.0
        .target sm_90
        .address_size 64
        .visible .entry test(.param .u64 out) {
            .reg .b32 %a;
            .reg .pred %p;
            .shared .b32 word;
            .loc 1 1 1
            mov.u32 %a, 1;
            .loc 1 2 1
            st.shared.u32 [word], %a;
            .loc 1 3 1
            mov.u32 %a, 7; setp.eq.u32 %p, %a, 0; @%p bra END;
            .loc 1 2 1
            st.shared.u32 [word], %a;
            END: ret;
        }
        .file 1 "twice.cu"
        """
    )
    script = ["b twice.cu:2 if %a == 7 && blockIdx.x == 2", "r", "p %a"]
    arguments = [tmp_path / "twice.ptx", 3, 1]
    result = debug_program(BUILD / "tests/run_ptx", *script, arguments=arguments, threads=1)
    assert (result.values, result.threads) == (["7"], [("0,0,0", "2,0,0")])


def test_going_back_shows_memory_as_it_was():
    look = "p sums[100]"
    script = [f"b {at('result')} if at == 100", "r", "c", look, "n", look, "rs", look]
    script += [f"b {at('add')} if at == 100", "rc", "p k", "rc", "p sum", "delete", "rc", "c"]
    result = debug("sums", *script)
    assert result.values == ["303", "606", "303", "2", "100"]
    assert "This is the start of the launch." in result.text
    assert f"last {2 * (3 * 4095 + 3)}\n" in result.text


@pytest.mark.parametrize("build", BUILDS)
def test_a_watch_names_the_writer(build):
    result = debug("sums", "start", "watch sums[200]", "c", "c", "c", build=build)
    writer = f"Written by thread (8,0,0) of block (3,0,0) at {at('result')}"
    assert re.findall(r"Old value = (.*)\nNew value = (.*)\n(.*)", result.text) == [
        ("0", "603", writer),
        ("603", "1206", writer),
    ]
    result = debug("values", "start", "watch tile[1]", "c", build=build)
    assert "Element 0 is the first that changed\nOld value = 0\nNew value = 8\n" in result.text
    assert result.threads[-1] == ("8,0,0", "0,0,0")


def changes(result):
    pattern = r"^(?:(.*) is the first that changed\n)?Old value = (.*)\nNew value = (.*)"
    return re.findall(pattern, result.text, re.M)


def test_a_watch_shows_values_as_print_does():
    watches = [f"watch {name}" for name in ("centre", "corners", "chosen", "order")]
    # Going back puts the watches in a copy of the process.
    script = [f"b {at('centre')}", "r", *watches, "stepi", "reverse-stepi", *["c"] * 4]
    result = debug("stores", *script, "p &corners[1]")
    point = "{<Base> = {id = 0}, x = 0, y = %s, small = 0, colour = RED}"
    assert changes(result) == [
        ("", "{x = 0, y = 0}", "{x = 0, y = 2.5}"),
        ("Element 2", point % 0, point % 3.5),
        ("", "(Point *) 0x0", result.values[0]),
        ("", "0", "Order::Halt"),
    ]


def test_a_watch_of_a_bit_field_passes_over_its_neighbours():
    refused = ["watch -flags.middle", "p &flags.middle"]
    result = debug("stores", "start", *refused, "watch flags.middle", "c", "c", status=1)
    assert changes(result) == [("", "0", "-3")]
    assert f"Written by thread (0,0,0) of block (0,0,0) at {at('bit field')}" in result.text
    assert "can be watched" in result.errors and "not in memory" in result.errors


def test_a_watch_of_a_long_struct_shows_the_member_that_changed():
    script = ["start", "watch ledger", "ignore 2 249", "c", "ignore 2 49", "c"]
    first, last = changes(debug("stores", *script))
    assert first == ("Member entries, element 250", "0", "250")
    assert last[0] == "Member last" and "x = 0," in last[1] and "x = 3," in last[2]


@pytest.mark.parametrize("build", BUILDS)
def test_a_watch_has_the_writer_in_focus_whichever_warp_runs_next(build):
    watches = ["watch out[19]", "watch cells[40]", "watch counter"]
    result = debug("turns", "start", *watches, *["c", "p threadIdx.x"] * 3, build=build)
    assert re.findall(r"Written by thread \((\d+),.* at (.*)", result.text) == [
        ("19", at("global turn")),
        ("40", at("shared turn")),
        ("0", at("atomic")),
    ]
    assert result.values == ["19", "40", "0"]


def test_a_writer_can_be_stepped_and_hides_no_breakpoint():
    script = ["start", "watch out[19]", "c"]
    result = debug("turns", *script, "disassemble", "stepi", "reverse-stepi", "next")
    shown, after, back = re.findall(r"^=> +(\d+)", result.text, re.MULTILINE)
    assert int(shown) == int(back) < int(after)
    assert (result.threads[-1], result.lines[-1]) == (("19,0,0", "0,0,0"), line("shared turn"))

    # Whichever line the other warp is on when the change is seen, it stops at each.
    marks = ["global turn", "next turn", "shared turn"]
    breaks = [f"b {at(mark)} if threadIdx.x == 32" for mark in marks]
    result = debug("turns", *breaks, *script, "c", "c", "c", build="-lineinfo")
    assert sorted(thread for thread, _ in result.threads[1:]) == ["19,0,0", *["32,0,0"] * 3]


def test_it_stops_at_a_finding_with_its_thread_in_focus():
    result = debug("overflow", "r", "p at", "rs", "c", "c")
    assert result.errors.count("error: write of 4 bytes out of bounds") == 1
    assert (result.threads[0], result.values) == (("41,0,0", "0,0,0"), ["4100"])
    assert result.lines[0] == line("overflow") and "Back at the start of this line" in result.text
    assert "Stopped at a finding: race between" in debug("race", "r").text


def test_breakpoints_can_be_passed_and_switched_off():
    script = [f"b {at('add')} if at == 0", "ignore 1 1", "r", "p k", "disable 1", "info b", "c"]
    result = debug("sums", *script, "enable", "condition 1 at == 9", "r", "p at", "run failing")
    assert result.values == ["1", "9"] and "(disabled, 2 hits)" in result.text
    assert result.text.endswith("[The program exited with status 3]\n")


def test_a_program_that_is_not_there():
    assert warpglass("debug", "--batch", "./absent").returncode == 127
    assert warpglass("debug", "--batch").returncode == 125


def descendants(process):
    parents = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            parents[int(path.parent.name)] = int(path.read_text().rpartition(")")[2].split()[1])
        except OSError:
            continue
    found = [process]
    for parent in found:
        found += [child for child in parents if parents[child] == parent]
    return found[1:]


class Terminal:
    def __init__(self, *arguments):
        self.end, other = pty.openpty()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", WARPGLASS, "debug", program(), *arguments],
            **dict.fromkeys(["stdin", "stdout", "stderr"], other),
            env=os.environ | {"TERM": "xterm"},
        )
        os.close(other)
        self.type("", "(warpglass) ")

    def type(self, keys, awaited):
        os.write(self.end, keys.encode())
        text = ""
        while awaited not in text:
            assert select.select([self.end], [], [], 60)[0], text
            text += os.read(self.end, 4096).decode()
        return text

    def command(self, keys, awaited):
        text = self.type(keys, awaited)
        return text if "(warpglass) " in text.split(awaited)[-1] else self.type("", "(warpglass) ")

    def quit(self):
        os.write(self.end, b"quit\n")
        assert self.process.wait(60) == 0
        os.close(self.end)


def test_a_terminal_has_editing_history_and_ctrl_c():
    terminal = Terminal("spin")
    terminal.type("run\n", "spinning")
    terminal.command("\x03", f"{line('spin')}\t")
    terminal.command(" 6 * 7\x01print\n", "$1 = 42")
    terminal.command("\x1b[A + 1\n", "$2 = 43")
    family = descendants(terminal.process.pid)
    terminal.quit()
    assert len(family) >= 2 and not any(Path(f"/proc/{process}").exists() for process in family)


@pytest.mark.parametrize("victim", ["program", "replay"])
def test_a_process_that_dies_while_stopped_leaves_nothing_behind(victim):
    terminal = Terminal("sums")
    terminal.command(f"break {at('result')}\n", "Breakpoint 1 at")
    terminal.command("run\n", f"{line('result')}\t")
    terminal.command("reverse-step\n", "\t  for")
    family = descendants(terminal.process.pid)
    replay = os.pidfd_open(family[-1])
    os.kill(family[1 if victim == "program" else -1], signal.SIGKILL)
    if victim == "replay":
        terminal.command("print at\n", "This is where the program really is.")
        terminal.command("kill\n", "killed")
    else:
        select.select([replay], [], [], 60)
        terminal.command("continue\n", "exited with status 137")
    assert descendants(terminal.process.pid) == []
    terminal.quit()


def test_the_program_closes_its_descriptors_between_launches():
    script = [f"b {at('late')}", "r", "p n", "c", "p n", "n", "reverse-next", "c"]
    result = debug("close between", *script)
    assert result.values == ["3", "4"]
    assert result.lines == [line(mark) for mark in ("late", "late", "shuffle", "late")]
    assert "descriptors intact" in result.text and result.text.endswith("status 0]\n")


def test_the_program_closes_its_descriptors_during_a_stop(tmp_path):
    os.mkfifo(tmp_path / "cue")
    terminal = Terminal("close during", tmp_path / "cue")
    terminal.command(f"break {at('late')}\n", "Breakpoint 1 at")
    terminal.command("run\n", f"{line('late')}\t")
    (tmp_path / "cue").write_text("\n")
    terminal.type("", "closed")
    terminal.command("print n\n", "The program closed the debugger's connection")
    terminal.command("print n\n", "$1 = 3")
    terminal.command("reverse-next\n", "this launch cannot be replayed: the program has closed")
    terminal.command("continue\n", "descriptors intact")
    terminal.quit()
