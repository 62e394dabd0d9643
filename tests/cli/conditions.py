"""Random conditions for the kernel `samples` of subjects.cu, and where by C's rules they stop."""

import ctypes
import math
import operator
from collections import namedtuple

ROWS = 32  # of the grid
TYPES = {
    "bool": ctypes.c_bool,
    "char": ctypes.c_int8,
    "unsigned char": ctypes.c_uint8,
    "short": ctypes.c_int16,
    "int": ctypes.c_int32,
    "unsigned": ctypes.c_uint32,
    "long": ctypes.c_int64,
    "unsigned long": ctypes.c_uint64,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
}
REALS = ("float", "double")
COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
OPERATORS = COMPARISONS | {"+": "add", "-": "sub", "*": "mul", "&": "and_", "|": "or_", "^": "xor"}

Thread = namedtuple("Thread", "x y z own block i")
THREADS = [
    Thread(own % 6, own // 6 % 5, own // 30, own, block, 60 * block + own)
    for block in range(2)
    for own in range(60)
    if own % 7 != 3
]


class Term:
    def __init__(self, text, kind, compute):
        self.text, self.kind, self.compute = text, kind, compute

    def value(self, thread, kind=None):
        """ZeroDivisionError and IndexError stand for a condition that fails."""
        return convert(convert(self.compute(thread), self.kind), kind or self.kind)


def convert(value, kind):
    if isinstance(value, float) and kind not in (*REALS, "bool"):
        value = int(value) if -(2**63) <= value < 2**64 else 0
    return TYPES[kind](value).value


def common_kind(*terms):
    return max("int", *(term.kind for term in terms), key=list(TYPES).index)


def cell(index):
    """Only its first 64 cells keep their values, and far outside there are none."""
    if not 0 <= index < 64:
        raise IndexError
    return index % 7


WITHOUT_G = [
    Term("threadIdx.x", "unsigned", lambda t: t.x),
    Term("threadIdx.y", "unsigned", lambda t: t.y),
    Term("threadIdx.z", "unsigned", lambda t: t.z),
    Term("%laneid", "int", lambda t: t.own % 32),
    Term("blockIdx.x", "unsigned", lambda t: t.block),
    Term("blockDim.y", "unsigned", lambda _: 5),
    Term("gridDim.y", "unsigned", lambda _: ROWS),
    Term("n", "int", lambda _: 3),
    Term("scale", "double", lambda _: 0.1),
    Term("counter", "int", lambda _: 7),
    Term("table[1][threadIdx.z]", "float", lambda t: (3, 4.5)[t.z]),
]
WITH_G = [
    *WITHOUT_G,
    Term("i", "int", lambda t: t.i),
    Term("grid.side", "int", lambda _: 32),
    Term("grid.cells[i % 64]", "float", lambda t: cell(t.i % 64)),
    Term(
        "*(grid.cells + (i == 77 ? -9 : i / 2))",
        "float",
        lambda t: cell(-9 if t.i == 77 else t.i // 2),
    ),
    Term("(&grid.cells[i] - grid.cells)", "long", lambda t: t.i),
    Term("GREEN", "int", lambda _: 5),
]
IN_KERNEL = [
    *WITH_G,
    Term("squares[59 - own]", "unsigned", lambda t: (59 - t.own) ** 2),
    Term("sample.id", "int", lambda t: t.i),
    Term("(&sample)->x", "float", lambda t: t.i / 2),
    Term("sample.small", "int", lambda t: t.i % 8 - 4),
    Term("sample.pair[i & 1]", "short", lambda t: (-t.i, 300 * t.i)[t.i & 1]),
    Term("sizeof sample.pair", "unsigned long", lambda _: 4),
]
IN_METHOD = [
    *WITH_G,
    Term("x", "float", lambda t: t.i / 2),
    Term("small", "int", lambda t: t.i % 8 - 4),
    Term("this->pair[1]", "short", lambda t: 300 * t.i),
    Term("parts[i % 3]", "int", lambda t: (t.i, 2 * t.i, -t.i)[t.i % 3]),
    Term("letter", "char", lambda t: 5 * t.i),
    Term("odd", "bool", lambda t: t.i & 1),
    Term("big", "long", lambda t: (t.i - 50) << 33),
    Term("(float)tiny", "float", lambda t: t.i / 4),
    Term("wide", "double", lambda t: t.i * 0.1),
]


def literal(value, kind):
    text = repr(value) if kind in REALS else f"{value % 2**64}ul"
    return Term(f"({kind}){text}", kind, lambda _: value)


def divide(a, b):
    if isinstance(a, int):
        return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    return a / b if b else a * math.copysign(math.inf, b)


def binary(mark, a, b):
    kind = common_kind(a, b)
    combine = {"/": divide, "%": lambda x, y: x - divide(x, y) * y}.get(mark)
    combine = combine or getattr(operator, OPERATORS[mark])
    return Term(
        f"({a.text} {mark} {b.text})",
        "bool" if mark in COMPARISONS else kind,
        lambda t: combine(a.value(t, kind), b.value(t, kind)),
    )


def random_term(dice, names, depth):
    if not depth:
        number = literal(dice.choice([-7, -1, 2, 3, 100, 2**31 - 1]), dice.choice(list(TYPES)[4:]))
        return dice.choice(names) if dice.random() < 0.85 else number
    a, b, c = (random_term(dice, names, dice.randrange(depth)) for _ in "abc")
    cast, kind = dice.choice(list(TYPES)), common_kind(a)
    test = binary(dice.choice(list(COMPARISONS)), a, b)
    marks = "+-*/" if common_kind(a, b) in REALS else "+-*/%&|^"
    terms = [
        *(binary(mark, a, b) for mark in marks),
        Term(f"({cast})({a.text})", cast, a.value),
        Term(f"-({a.text})", kind, lambda t: -a.value(t)),
        Term(f"!({a.text})", "bool", lambda t: not a.value(t)),
        Term(f"({test.text} && {c.text})", "bool", lambda t: test.value(t) and c.value(t)),
        Term(f"({test.text} || {c.text})", "bool", lambda t: test.value(t) or c.value(t)),
        Term(
            f"({test.text} ? {c.text} : {a.text})",
            common_kind(a, c),
            lambda t: (c if test.value(t) else a).value(t),
        ),
    ]
    if common_kind(a, b) not in REALS:
        terms += [
            Term(f"~({a.text})", kind, lambda t: ~a.value(t)),
            Term(f"({a.text} << ({b.text} & 31))", kind, lambda t: a.value(t) << (b.value(t) & 31)),
            Term(f"({a.text} >> ({b.text} & 7))", kind, lambda t: a.value(t) >> (b.value(t) & 7)),
        ]
    return dice.choice(terms)


def outcome(term, thread):
    try:
        return term.value(thread)
    except (ZeroDivisionError, IndexError):
        return None


def random_condition(dice, names):
    """It asks for what one thread has, so that any slip in the arithmetic loses a stop."""
    while True:
        term = random_term(dice, names, 4)
        values = [outcome(term, thread) for thread in dice.sample(THREADS, 8)]
        if values[0] is not None and math.isfinite(values[0]) and len(set(values)) > 2:
            return binary("==", term, literal(values[0], term.kind))


def stops_of(condition, row):
    """Each warp stops once: at its first thread for which it fails, or else for which it holds."""
    for warp in [(block, index) for block in range(2) for index in range(2)]:
        lanes = {t: outcome(condition, t) for t in THREADS if (t.block, t.own // 32) == warp}
        failing = [t for t in lanes if lanes[t] is None]
        for t in (failing or [t for t in lanes if lanes[t]])[:1]:
            yield f"{t.x},{t.y},{t.z}", f"{t.block},{row},0", bool(failing)
