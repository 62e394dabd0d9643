"""Random structured programs as PTX, with what one thread computes when it runs them alone."""

MASK = 2**32 - 1
VARIABLES = 6
OPERATIONS = {
    "add.u32": lambda a, b: a + b,
    "sub.u32": lambda a, b: a - b,
    "xor.b32": lambda a, b: a ^ b,
    "mul.lo.u32": lambda a, b: a * b,
    "min.u32": min,
}
# It returns early for odd arguments, and calls itself for even ones.
FUNCTION = """.func (.param .b32 result) halve(.param .b32 given)
{
    .reg .b32 %x<3>; .reg .pred %odd;
    ld.param.b32 %x0, [given];
    st.param.b32 [result], %x0;
    and.b32 %x1, %x0, 1; setp.ne.u32 %odd, %x1, 0; setp.eq.or.u32 %odd, %x0, 0, %odd;
    @%odd ret;
    shr.u32 %x1, %x0, 1;
    { .param .b32 a; .param .b32 r; st.param.b32 [a], %x1; call (r), halve, (a);
      ld.param.b32 %x2, [r]; }
    add.u32 %x2, %x2, %x0;
    st.param.b32 [result], %x2;
    ret;
}"""


def halve(x):
    return x if x % 2 or x == 0 else (halve(x // 2) + x) & MASK


class Leave(Exception):
    """A break, continue or return."""


class Kernel:
    """Each statement gives its PTX, and a function that does it to one thread's variables."""

    def __init__(self, random):
        self.random = random
        self.names = 0
        self.cold = []
        text, self.run = self.block(4, None, 14)
        start = [f"mad.lo.u32 %x{i}, %t, {2 * i + 1}, {i};" for i in range(VARIABLES)]
        end = [f"mad.lo.u32 %v, %v, 31, %x{i};" for i in range(VARIABLES)]
        registers = f".reg .b32 %x<{VARIABLES}>, %n<{self.names + 1}>; .local .b32 own[4];"
        clear = [f"st.local.u32 [own + {4 * i}], 0;" for i in range(4)]
        lines = [registers, *start, *clear, text, "bra finish;", *self.cold, "finish:", *end]
        self.body = "\n".join(lines)
        self.declarations = FUNCTION

    def result(self, thread):
        x = [thread * (2 * i + 1) + i for i in range(VARIABLES)] + [0] * 4
        try:
            self.run(x)
        except Leave:
            return 0
        return sum(value * 31**i for i, value in enumerate(reversed(x[:VARIABLES]))) & MASK

    def name(self):
        self.names += 1
        return self.names

    def variables(self, count):
        return [self.random.randrange(VARIABLES) for _ in range(count)]

    def block(self, depth, loop, length=None):
        kinds = [self.compute, self.compute, self.guarded, self.call, self.local, self.leave]
        kinds += [self.choice, self.choice, self.loop] * (depth > 0)
        count = length or self.random.randint(1, 4)
        parts = [self.random.choice(kinds)(depth - 1, loop) for _ in range(count)]

        def run(x):
            for _, part in parts:
                part(x)

        return "\n".join(text for text, _ in parts), run

    def condition(self, bits=1):
        """Leaves it in %p0."""
        (a,) = self.variables(1)
        mask = (2**bits - 1) << self.random.randrange(4)
        temporary = f"%n{self.name()}"
        text = f"and.b32 {temporary}, %x{a}, {mask}; setp.eq.u32 %p0, {temporary}, 0;"
        return text, lambda x: x[a] & mask == 0

    def compute(self, _depth, _loop):
        d, a, b = self.variables(3)
        name, operation = self.random.choice(list(OPERATIONS.items()))
        addend, constant, temporary = self.random.randrange(99), self.name(), self.name()

        def run(x):
            x[d] = (operation(x[a], x[b]) + addend) & MASK

        text = f"mov.u32 %n{constant}, {addend}; {name} %n{temporary}, %x{a}, %x{b};"
        return f"{text} add.u32 %x{d}, %n{temporary}, %n{constant};", run

    def guarded(self, _depth, _loop):
        (test, holds), (d, a) = self.condition(), self.variables(2)

        def run(x):
            x[d] = x[d] if holds(x) else ~x[a] & MASK

        return f"{test} @!%p0 not.b32 %x{d}, %x{a};", run

    def call(self, _depth, _loop):
        d, a = self.variables(2)

        def run(x):
            x[d] = halve(x[a])

        text = f"st.param.b32 [a], %x{a}; call (r), halve, (a); ld.param.b32 %x{d}, [r];"
        return f"{{ .param .b32 a; .param .b32 r; {text} }}", run

    def local(self, _depth, _loop):
        d, a = self.variables(2)

        def run(x):
            place = VARIABLES + x[a] % 4
            x[d], x[place] = x[place] + 1 & MASK, x[d]

        return (
            f"and.b32 %r0, %x{a}, 3; mov.u64 %rd0, own; mad.wide.u32 %rd0, %r0, 4, %rd0;"
            f"ld.local.u32 %r1, [%rd0]; st.local.u32 [%rd0], %x{d}; add.u32 %x{d}, %r1, 1;"
        ), run

    def leave(self, _depth, loop):
        how = self.random.choice(["break", "continue"] if loop else ["return"])
        test, holds = self.condition(bits=5 if how == "return" else 2)

        def run(x):
            if holds(x):
                raise Leave(how)

        return f"{test} @%p0 " + ("ret;" if how == "return" else f"bra {how}{loop};"), run

    def choice(self, depth, loop):
        (test, holds), n = self.condition(), self.name()
        (yes, run_yes), (no, run_no) = self.block(depth, loop), self.block(depth, loop)
        if self.random.random() < 0.3:  # as nvcc moves a cold block to the end
            self.cold.append(f"yes{n}: {yes} bra done{n};")
            text = f"{test} @%p0 bra yes{n}; {no} done{n}:"
        else:
            text = f"{test} @%p0 bra yes{n}; {no} bra done{n}; yes{n}: {yes} done{n}:"
        return text, lambda x: run_yes(x) if holds(x) else run_no(x)

    def loop(self, depth, _loop):
        (a,), n = self.variables(1), self.name()
        body, run_body = self.block(depth, n)

        def run(x):
            for _ in range(x[a] % 4 + 1):
                try:
                    run_body(x)
                except Leave as leave:
                    if leave.args == ("break",):
                        break

        return (
            f"and.b32 %n{n}, %x{a}, 3; top{n}: {body} continue{n}: setp.ne.u32 %p1, %n{n}, 0;"
            f"sub.u32 %n{n}, %n{n}, 1; @%p1 bra top{n}; break{n}:"
        ), run
