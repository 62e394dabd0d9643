"""Random PTX of all that the passes change, with races, gaps and overflows, but defined results."""

WORDS = 512  # of each array
COUNTS = {"r": 10, "d": 5, "p": 4}  # registers that are written again and again
KINDS = {"r": "b32", "d": "b64", "p": "pred"}
EDGES = [0, 1, 2, 31, 32, 64, 2**31 - 1, 2**31, 2**32 - 1, 0x7F800000, 0xFF800000, 0x7FC00001]
EDGES += [0x00400000, 0x4F000000, 0xCF000001, 0x3F800000, 0xC0490FDB]
ORDERS = ["eq", "ne", "lt", "le", "gt", "ge"]


def forms(names, types, operands):
    return [(f"{name}.{kind}", operands) for name in names.split() for kind in types.split()]


# The first operand is the result.
FORMS = [
    *forms("add sub mul.lo min max div rem shr", "s32 u32", "rrr"),
    *forms("add sub mul.lo min", "s64", "ddd"),
    *forms("and or xor shl", "b32", "rrr"),
    *forms("and or xor", "b64", "ddd"),
    *forms("and or xor", "pred", "ppp"),
    *forms("shl shr", "b64", "ddr"),
    *forms("mov not popc", "b32", "rr"),
    *forms("mov not", "b64", "dd"),
    *forms("mov not", "pred", "pp"),
    *forms("neg abs", "s32", "rr"),
    *forms("neg", "s64", "dd"),
    *forms("mad.lo", "s32", "rrrr"),
    *forms("mul.wide", "s32 u32", "drr"),
    *forms("mad.wide", "s32 u32", "drrd"),
    *forms("cvt.u64 cvt.s64", "s32 u32", "dr"),
    *forms("cvt.u32", "u64", "rd"),
    *forms("selp", "b32", "rrrp"),
    *forms("selp", "b64", "dddp"),
    *forms("add sub mul mul.rn div.rn div.full min add.ftz add.rz", "f32", "rrr"),
    *forms("fma.rn", "f32", "rrrr"),
    *forms("neg abs rcp.rn sqrt.rn sqrt.approx rsqrt.approx cvt.rzi.s32", "f32", "rr"),
    *forms("cvt.rn.f32", "s32", "rr"),
    *forms("add", "f64", "ddd"),
    *forms("add.f32 sub.f32", "f16 bf16", "rrr"),
]
COMPARISONS = [
    *forms(" ".join(f"setp.{order}" for order in ORDERS), "s32 u32 f32", "prr"),
    *forms(" ".join(f"setp.{order}" for order in ORDERS), "s64 u64", "pdd"),
    *forms(" ".join(f"setp.{order}u" for order in ORDERS) + " setp.num setp.nan", "f32", "prr"),
]
# From %tid.x and %id, its place in the grid.
INDICES = [
    *["mov.u32 {0}, %tid.x;", "mov.u32 {0}, %id;"] * 3,
    "and.b32 {0}, %id, 15;",
    "shr.u32 {0}, %id, 4;",
    "shr.u32 {0}, %id, 5;",
    "mov.u32 {0}, %ctaid.x;",
    "xor.b32 {0}, %id, 16;",
    "xor.b32 {0}, %id, 1;",
    "shl.b32 {0}, %id, 1;",
]


class WildKernel:
    """With `accesses` from 0 to 1, that share of its statements touches memory."""

    def __init__(self, random, accesses):
        self.random, self.accesses = random, accesses
        self.lines, self.declared = [], []
        self.fixed = {"r": ["%id"], "d": [], "p": []}  # written once, before every later statement
        self.start()
        self.block(depth=3, length=70, is_whole=True)
        self.finish()
        table = ", ".join(str(self.number()) for _ in range(WORDS))
        registers = [f".reg .{KINDS[k]} %{k}<{n}>;" for k, n in COUNTS.items()] + self.declared
        self.text = "\n".join(
            [
                ".version 8.0\n.target sm_90\n.address_size 64",
                f".global .align 16 .b32 table[{WORDS}] = {{{table}}};",
                ".visible .entry test(.param .u64 out)\n{",
                f".shared .align 16 .b32 tile[{WORDS}];\n.reg .b32 %id, %n<4>;\n.reg .b64 %out;",
                *registers,
                *(f".loc 1 {number} 1\n{line}" for number, line in enumerate(self.lines, 1)),
                '}\n.file 1 "wild.cu"\n',
            ]
        )

    def number(self):
        return self.random.choice([self.random.choice(EDGES), self.random.getrandbits(32), 7])

    def fresh(self, kind):
        name = f"%fresh{len(self.declared)}"
        self.declared.append(f".reg .{KINDS[kind]} {name};")
        return name

    def variable(self, kind):
        return f"%{kind}{self.random.randrange(COUNTS[kind])}"

    def source(self, kind):
        recent = self.fixed[kind][-6:]
        use_fixed = recent and self.random.random() < 0.5
        return self.random.choice(recent) if use_fixed else self.variable(kind)

    def start(self):
        self.lines += ["ld.param.u64 %out, [out]; mov.u32 %n0, %tid.x; mov.u32 %n1, %ctaid.x;"]
        self.lines += ["mov.u32 %n2, %ntid.x; mad.lo.u32 %id, %n1, %n2, %n0;"]
        for i in range(COUNTS["r"]):
            address = self.address("global", "table", "mov.u32 {0}, %id;")
            self.lines += [f"ld.global.u32 %r{i}, [{address} + {16 * i}];"]
        self.lines += [f"mov.b64 %d{i}, {{%r{i}, %r{i + 5}}};" for i in range(COUNTS["d"])]
        self.lines += [f"setp.lt.u32 %p{i}, %id, {13 + 37 * i};" for i in range(COUNTS["p"])]
        if self.random.random() < 0.7:
            address = self.address("shared", "tile", "mov.u32 {0}, %tid.x;")
            self.lines += [f"st.shared.u32 [{address} + {64 * i}], %r0;" for i in (0, 5)]
            self.lines += ["bar.sync 0;"]

    def finish(self):
        for i in range(COUNTS["d"]):
            self.lines += [f"mov.b64 {{%n0, %n1}}, %d{i}; mad.lo.u32 %n0, %n1, 3, %n0;"]
            self.lines += ["mad.lo.u32 %r0, %r0, 31, %n0;"]
        for i in range(COUNTS["p"]):
            self.lines += [f"selp.u32 %n0, 1, 0, %p{i}; mad.lo.u32 %r0, %r0, 31, %n0;"]
        self.lines += [f"mad.lo.u32 %r0, %r0, 31, %r{i};" for i in range(1, COUNTS["r"])]
        address = self.address("global", "%out", "mov.u32 {0}, %id;")
        self.lines += [f"st.global.u32 [{address}], %r0;"]

    def block(self, depth, length, is_whole):
        """`is_whole` if all threads of the block come here."""
        for _ in range(length):
            choice = self.random.random()
            if self.random.random() < self.accesses:
                self.access() if choice < 0.8 else self.meet(is_whole)
            elif choice < 0.08 and depth:
                self.nest(depth - 1, is_whole)
            elif choice < 0.2:
                self.invariant()
            else:
                self.compute()

    def compute(self):
        name, kinds = self.random.choice(self.random.choice([FORMS] * 5 + [COMPARISONS]))
        sources = ", ".join(self.source(kind) for kind in kinds[1:])
        choice = self.random.random()
        result = self.fresh(kinds[0]) if choice < 0.5 else self.variable(kinds[0])
        guard = f"@{self.random.choice(['', '!'])}{self.source('p')} " if choice > 0.9 else ""
        self.lines += [f"{guard}{name} {result}, {sources};"]
        if choice < 0.5:
            self.fixed[kinds[0]].append(result)
            if self.random.random() < 0.5:  # so that it counts
                sink = self.variable(kinds[0])
                self.lines += [f"xor.{KINDS[kinds[0]]} {sink}, {sink}, {result};"]

    def invariant(self):
        sources = [self.fresh("r") for _ in range(2)]
        for name in sources:
            value = self.random.choice(["%tid.x", "%ctaid.x", "%ntid.x", "%laneid", self.number()])
            self.lines += [f"mov.u32 {name}, {value};"]
        binary = [form for form in FORMS + COMPARISONS if form[1][1:] == "rr"]
        name, kinds = self.random.choice(binary)
        result = self.fresh(kinds[0])
        self.lines += [f"{name} {result}, {', '.join(sources)};"]
        self.fixed["r"] += sources
        self.fixed[kinds[0]].append(result)

    def nest(self, depth, is_whole):
        label, length = f"L{len(self.lines)}", self.random.randint(2, 12)
        known = {kind: list(names) for kind, names in self.fixed.items()}
        shape = self.random.random()
        if shape < 0.2:  # what runs second is written first
            self.lines += [f"bra {label}; {label}_second:"]
            self.block(depth, length, is_whole)
            self.lines += [f"bra {label}_end; {label}:"]
            self.fixed = {kind: list(names) for kind, names in known.items()}
            self.block(depth, length, is_whole)
            self.lines += [f"bra {label}_second; {label}_end:"]
        elif shape < 0.6:
            self.lines += [f"@{self.source('p')} bra {label};"]
            self.block(depth, length, False)
            self.lines += [f"{label}:"]
        else:
            count, again, is_even = self.fresh("r"), self.fresh("p"), self.random.random() < 0.5
            self.lines += [f"and.b32 {count}, {2 if is_even else self.source('r')}, 3; {label}:"]
            self.block(depth, length, is_whole and is_even)
            self.lines += [f"setp.ne.u32 {again}, {count}, 0; sub.u32 {count}, {count}, 1;"]
            self.lines += [f"@{again} bra {label};"]
        self.fixed = known

    def meet(self, is_whole):
        by_warp = ["activemask.b32 %n3; bar.warp.sync %n3;", "membar.gl;"]
        self.lines += [self.random.choice(by_warp + ["bar.sync 0;"] * 8 * is_whole)]

    def address(self, space, array, index_text):
        index = self.fresh("r")
        if space == "shared":
            base, address = self.fresh("r"), self.fresh("r")
            text = f"mov.u32 {base}, tile; mad.lo.u32 {address}, {index}, 4, {base};"
        else:
            base, offset, address = (self.fresh("d") for _ in range(3))
            text = f"mov.u64 {base}, {array}; mul.wide.u32 {offset}, {index}, 4;"
            text += f"cvta.shared.u64 {base}, {base};" if array == "tile" else ""
            text += f"add.u64 {address}, {base}, {offset};"
        self.lines += [index_text.format(index) + text]
        return address

    def access(self):
        places = [("shared", "tile")] * 3 + [("global", "table")] * 2
        space, array = self.random.choice([*places, ("global", "%out"), ("", "tile")])
        scattered = f"and.b32 {{0}}, {self.source('r')}, 63;"
        address = self.address(space, array, self.random.choice([*INDICES, scattered]))
        space = f".{space}" if space else ""
        for _ in range(self.random.choice([1, 1, 2, 5])):
            words = self.random.choice([0, 0, 0, 0, 1, 16, 32, 64] * 20 + [-1, WORDS - 20])
            place, value = f"[{address} + {4 * words}]", self.source("r")
            loaded, sink = self.fresh("r"), self.variable("r")
            load = f"ld{space}.u32 {loaded}, {place};"
            choices = [f"{load} add.u32 {sink}, {sink}, {loaded};"] * 10
            choices += [f"st{space}.u32 {place}, {value};"] * 3
            choices += [f"{load} selp.u32 {sink}, {loaded}, {value}, {self.source('p')};"]
            choices += [f"atom{space}.add.u32 {self.random.choice([loaded, sink])}, {place}, 3;"]
            choices += [f"ld{space}.u8 {sink}, {place};", f"st{space}.u16 {place}, {value};"]
            self.lines += [self.random.choice(choices)]
