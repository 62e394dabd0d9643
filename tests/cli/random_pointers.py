"""Random PTX that walks pointers in and out of bounds, and its result if bad accesses are skipped.

It is for gpu/host.cpp with one thread. Pointers 0 and 1 are into the two global arrays, 2 and 3
into two shared ones, and 4 is generic and may be into any.
"""

import operator
from dataclasses import dataclass

MASK = 2**32 - 1
WORDS = {"a": 256, "b": 256, "first": 24, "second": 40}
SPACES = ["global", "global", "shared", "shared", None]
COMPARISONS = {name: getattr(operator, name) for name in ("lt", "le", "gt", "ge", "ne")}
OPPOSITES = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "ne": "eq"}
START = """.version 6.0
.target sm_52
.address_size 64
.visible .entry walk(.param .u64 a, .param .u64 b, .param .u64 n)
{
.shared .align 8 .b32 first[24];
.shared .align 8 .b32 second[40];
.reg .b64 %home<4>, %at<5>, %t, %u;
.reg .b32 %x, %y, %i, %spare;
.reg .pred %p;
ld.param.u64 %home0, [a]; cvta.to.global.u64 %home0, %home0;
ld.param.u64 %home1, [b]; cvta.to.global.u64 %home1, %home1;
mov.u64 %home2, first; mov.u64 %home3, second;
mov.u64 %at0, %home0; mov.u64 %at1, %home1; mov.u64 %at2, %home2; mov.u64 %at3, %home3;
cvta.global.u64 %at4, %home0;
mov.u32 %x, 1;
"""


@dataclass
class Machine:
    memory: dict
    pointers: list  # of (array, byte offset)
    x: int = 1
    faults: int = 0

    def reach(self, pointer, offset, words):
        array, start = self.pointers[pointer]
        start += offset
        if start % (4 * words) or not 0 <= start <= 4 * (WORDS[array] - words):
            self.faults += 1
            return None
        return array, start // 4


class Walk:
    """Each statement gives its PTX, and a function that does it to a machine."""

    def __init__(self, random, length=40):
        self.random, self.labels = random, 0
        kinds = [self.access] * 3 + [self.step, self.restart, self.restart, self.choose, self.loop]
        self.statements = [random.choice(kinds)() for _ in range(length)]
        clear = [
            f"st.shared.u32 [{s}+{4 * i}], 0;" for s in list(WORDS)[2:] for i in range(WORDS[s])
        ]
        body = [text for text, _ in self.statements]
        self.ptx = START + "\n".join([*clear, *body, "st.global.u32 [%home1], %x;\nret;\n}\n"])

    def outcome(self):
        """The host's checksum, and whether any access is bad."""
        memory = {name: list(range(n)) if n == 256 else [0] * n for name, n in WORDS.items()}
        machine = Machine(memory, [(name, 0) for name in (*WORDS, "a")])
        for _, run in self.statements:
            run(machine)
        checksum = 0
        for word in [*memory["a"], machine.x, *memory["b"][1:]]:
            checksum = (31 * checksum + word) & MASK
        return checksum, machine.faults > 0

    def access(self, pointer=None, is_counted=False):
        random = self.random
        pointer = random.randrange(5) if pointer is None else pointer
        offset = random.choice([0, 0, 4, 8, 16, 88, 96, -4, 2])
        words, stores = random.choice([1, 1, 1, 2]), random.random() < 0.4
        is_guarded, mask = random.random() < 0.25, random.choice([0, 0, 7, 31])
        text = "and.b32 %y, %x, 2; setp.ne.u32 %p, %y, 0;" * is_guarded
        index = "mov.u32 %y, %i;" if is_counted else f"and.b32 %y, %x, {mask};"
        text += f"{index} mad.wide.s32 %t, %y, 4, %at{pointer};" if is_counted or mask else ""
        address = f"[{'%t' if is_counted or mask else f'%at{pointer}'}+{offset}]"
        form = (f".{SPACES[pointer]}" if SPACES[pointer] else "") + ".v2" * (words == 2) + ".u32"
        guard = "@%p " * is_guarded
        if stores:
            text += f"{guard}st{form} {address}, {'{%x, %x}' if words == 2 else '%x'};"
        else:
            result = "{%spare, %y}" if words == 2 else "%y"
            text += f"mov.u32 %y, 5; {guard}ld{form} {result}, {address};"
            text += "mad.lo.u32 %x, %x, 3, %y;"

        def run(machine, count=0):
            is_made = not is_guarded or machine.x & 2
            extra = 4 * (count if is_counted else machine.x & mask)
            place = machine.reach(pointer, offset + extra, words) if is_made else None
            if stores and place:
                machine.memory[place[0]][place[1] : place[1] + words] = [machine.x] * words
            if not stores:
                value = machine.memory[place[0]][place[1] + words - 1] if place else 0
                machine.x = (3 * machine.x + (value if is_made else 5)) & MASK

        return text, run

    def step(self, pointer=None):
        pointer = self.random.randrange(5) if pointer is None else pointer
        distance = self.random.choice([4, 8, 8, 16, -8, 6, 160])

        def run(machine, _count=0):
            array, offset = machine.pointers[pointer]
            machine.pointers[pointer] = (array, offset + distance)

        return f"add.s64 %at{pointer}, %at{pointer}, {distance};", run

    def restart(self):
        pointer = self.random.randrange(4)

        def run(machine):
            machine.pointers[pointer] = (list(WORDS)[pointer], 0)

        return f"mov.u64 %at{pointer}, %home{pointer};", run

    def choose(self):
        one, other = self.random.sample(range(4), 2)
        text = f"cvta.{SPACES[one]}.u64 %t, %at{one}; cvta.{SPACES[other]}.u64 %u, %at{other};"
        pick = self.random.choice(
            ["selp.b64 %at4, %t, %u, %p;", "mov.b64 %at4, %u; @%p mov.b64 %at4, %t;"]
        )

        def run(machine):
            machine.pointers[4] = machine.pointers[one if machine.x & 1 else other]

        return f"{text} and.b32 %y, %x, 1; setp.ne.u32 %p, %y, 0; {pick}", run

    def loop(self):
        random, pointer = self.random, self.random.randrange(5)
        comparison, step, turns = (
            random.choice(list(COMPARISONS)),
            random.choice([1, 2, 3]),
            random.randrange(14),
        )
        step *= -1 if comparison in ("gt", "ge") else 1
        start = random.choice([0, 1]) if step > 0 else random.choice([12, 23, 39])
        limit = start + step * max(turns, 1) if comparison == "ne" else start + step * turns - 1
        is_counted = random.random() < 0.5
        body = [self.access(pointer, is_counted) for _ in range(random.randint(1, 3))]
        body += [] if is_counted else [self.step(pointer)]
        self.labels += 1
        test = random.choice(
            [
                f"setp.{comparison}.s32 %p, %i, {limit}; @%p",
                f"setp.{OPPOSITES[comparison]}.s32 %p, %i, {limit}; @!%p",
            ]
        )
        barrier = "bar.sync 0;" * (random.random() < 0.2)

        def run(machine):
            count, goes_on = start, True
            while goes_on:
                for _, part in body:
                    part(machine, count)
                count += step
                goes_on = COMPARISONS[comparison](count, limit)

        inside = "\n".join(text for text, _ in body)
        end = f"{barrier} add.s32 %i, %i, {step}; {test} bra top{self.labels};"
        return f"mov.u32 %i, {start};\ntop{self.labels}:\n{inside}\n{end}", run
