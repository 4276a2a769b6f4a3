"""Prints a seeded random C program of loops with divergent control flow, whose output any correct compiler agrees on.

Usage: random_loops.py SEED [LOOPS [KIND...]]
"""

import random
import sys

PRELUDE = """#define _GNU_SOURCE
#include <fenv.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#ifdef _OPENMP
#include <omp.h>
#else
#define omp_set_num_threads(count)
#endif
enum { N = 211, ROOM = 9 * N + 64 };
uint32_t in32[ROOM], out32[ROOM], counts[16];
int32_t signed32[ROOM];
uint8_t in8[ROOM], out8[ROOM];
int16_t in16[ROOM], out16[ROOM];
uint64_t in64[ROOM], out64[ROOM], total;
float in_float[ROOM], out_float[ROOM];
double in_double[ROOM], out_double[ROOM];
static uint32_t collatz(uint32_t x, uint32_t limit)
{
    for (uint32_t steps = 0; steps < limit; steps++) {
        if (x <= 1)
            return steps;
        x = x & 1 ? 3 * x + 1 : x / 2;
    }
    return x;
}
__attribute__((const, noinline)) static uint32_t opaque(uint32_t x, uint32_t y) { return x * 7 + (y >> 3); }
static uint64_t digest(uint64_t hash, const void *bytes, size_t size)
{
    while (size--)
        hash = hash * 1000003 + ((const unsigned char *)bytes)[size];
    return hash;
}
static void report(int loop)
{
    uint64_t hash = digest(digest(digest(total, out32, sizeof out32), out8, sizeof out8), out16, sizeof out16);
    hash = digest(digest(digest(hash, out64, sizeof out64), out_float, sizeof out_float), counts, sizeof counts);
    hash = digest(hash, out_double, sizeof out_double);
    printf("loop %d: %016llx\\n", loop, (unsigned long long)hash);
}
/* Three pages of small numbers, between two that cannot be read. */
static uint8_t *fenced(void)
{
    static uint8_t *pages;
    if (!pages) {
        pages = (uint8_t *)mmap(0, 5 * 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + 4096;
        mprotect(pages, 3 * 4096, PROT_READ | PROT_WRITE);
    }
    for (int i = 0; i < 3 * 4096; i++)
        pages[i] = in8[i % 1999 % ROOM] % 50 + 1;
    return pages;
}
static void reset(void)
{
    uint64_t x = total = 1;
    memset(counts, 0, sizeof counts);
    for (int i = 0; i < ROOM; i++) {
        x = x * 6364136223846793005u + 1442695040888963407u;
        in32[i] = i % 40 < 20 ? x >> 32 : x >> 61;
        signed32[i] = (int32_t)(x >> 44) - 500000;
        in8[i] = x >> 40, in16[i] = x >> 35, in64[i] = x;
        in_float[i] = (x >> 56) * 0.25f, in_double[i] = (x >> 50) * 0.5;
        out32[i] = out8[i] = out16[i] = out64[i] = out_double[i] = out_float[i] = i & 127;
    }
}
"""
VARIABLES = ["a", "b", "c", "d"]


class Body:
    """The body of one loop. Iteration i writes only elements that no other iteration touches."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.counters: list[str] = []
        self.names = 0
        self.has_array = rng.random() < 0.3
        self.stride = rng.choice([1, 1, 2, 3, 4])

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def uniform(self) -> str:
        return self.rng.choice(["u", "v", "in32[v % 9]", f"{self.rng.randrange(9)}u", *self.counters])

    def load(self, depth: int) -> str:
        rng = self.rng
        stride = rng.choice([2, 3, 4, 8])
        index = rng.choice(["i", "i + 1", "N - i", "i + (v & 7)", f"{stride} * i + {rng.randrange(stride)}",
                            "(uint8_t)(i + 100)", f"{self.value(depth)} % N",
                            "i > 3 ? i - 3 : 0", "(i + v) % (N - u)", "i * u + 1"])  # fmt: skip
        array = rng.choice(["in32", "in32", "in8", "in16", "signed32", "in_float", "in_double", "in64"])
        return f"(uint32_t){array}[{index}]"

    def value(self, depth: int = 2) -> str:
        rng = self.rng
        if depth <= 0 or rng.random() < 0.2:
            return rng.choice([*VARIABLES, "(uint32_t)i", self.uniform()])
        x, y = self.value(depth - 1), self.value(depth - 1)
        forms = [
            f"({x} {rng.choice('+-*^&|')} {y})",
            f"({x} {rng.choice('+-*^&|')} {y})",
            f"({x} {rng.choice(['<<', '>>'])} ({y} & 15))",
            f"({self.condition(depth - 1)} ? {x} : {y})",
            self.load(depth - 1),
            self.load(depth - 1),
            rng.choice([f"({x} {rng.choice('/%')} {rng.randrange(2, 12)})",
                        f"({y} ? {x} {rng.choice('/%')} {y} : 1)",
                        f"(uint32_t)((int32_t){x} {rng.choice('/%')} (int32_t)({y} % 99 + 1))",
                        f"(uint32_t)({x} * 0x123456789ull >> 29)",
                        f"(uint32_t)(in64[i] / ({y} + 1ull))",
                        f"(uint32_t)(({x} & 255) * 0.5f + ({y} & 63))",
                        f"(uint32_t)(int8_t){x}",
                        f"collatz({x} % 50, {y} % 9)",
                        f"opaque({x}, {y})",
                        f"own[{x} % 6]" if self.has_array else x]),
        ]  # fmt: skip
        return rng.choice(forms)

    def condition(self, depth: int = 1) -> str:
        rng = self.rng
        kind = rng.random()
        if kind < 0.3:
            return f"({self.uniform()} {rng.choice(['&', '>', '!='])} {self.uniform()})"
        if kind < 0.45 and depth:
            return f"({self.condition(depth - 1)} {rng.choice(['&&', '||'])} {self.condition(depth - 1)})"
        if kind < 0.55:
            return f"(i {rng.choice('<>')} {rng.randrange(200)})"
        return f"({self.value(depth)} % {rng.choice([2, 3, 8, 32])} {rng.choice(['==', '!='])} 0)"

    def effect(self) -> str:
        rng = self.rng
        x = self.value()
        whole = " ".join(f"out32[{self.stride} * i + {k}] = {rng.choice(VARIABLES)};" for k in range(self.stride))
        return rng.choice([
            f"out32[{self.stride} * i + {rng.randrange(self.stride)}] += {x};", whole,
            f"out8[i] ^= {x};", f"out16[N - i] = {x};", f"out64[i * 7 % N] += {x};", f"out_float[i] = {x} % 1000;",
            f"sum += {x};", f"{{ uint32_t t = {x}; if (t > most) most = t; }}",
            f"{{ uint32_t t = {x};\n#pragma omp atomic\ncounts[t % 16] += t;\n}}",
            f"own[{self.value(1)} % 6] += {x};" if self.has_array else f"a = {x};",
        ])  # fmt: skip

    def loop(self, depth: int, labels: list[str]) -> str:
        counter, after = self.fresh("k"), self.fresh("after")
        limit = self.rng.choice([self.uniform(), self.value(1)])
        self.counters.append(counter)
        body = self.block(depth - 1, [*labels, after])
        self.counters.pop()
        return f"for (uint32_t {counter} = 0; {counter} < {limit} % 5; {counter}++) {{\n{body}\n}}\n{after}:;"

    def tangle(self, depth: int, labels: list[str]) -> str:
        """Blocks that jump among each other at random, until the fuel runs out."""
        names = [self.fresh("part") for _ in range(self.rng.randint(2, 4))]
        lines = [f"if {self.condition()} goto {self.rng.choice(names)};"]
        for name in names:
            lines.append(f"{name}:; {{ {self.block(depth - 2, labels)} }}")
            lines.append(f"if ({self.condition()} && fuel-- > 0) goto {self.rng.choice(names)};")
        return "\n".join(lines)

    def statement(self, depth: int, labels: list[str]) -> str:
        rng = self.rng
        kind = rng.random() * (1 if depth > 0 else 0.55)
        if kind < 0.3:
            return f"{rng.choice(VARIABLES)} {rng.choice(['=', '+=', '^='])} {self.value()};"
        if kind < 0.45:
            return self.effect()
        if kind < 0.55:
            jumps = ["continue", *(f"goto {label}" for label in labels), *(["break"] if self.counters else [])]
            return f"if {self.condition()} {rng.choice(jumps)};"
        if kind < 0.75:
            otherwise = f" else {{\n{self.block(depth - 1, labels)}\n}}" if rng.random() < 0.5 else ""
            return f"if {self.condition()} {{\n{self.block(depth - 1, labels)}\n}}{otherwise}"
        if kind < 0.9:
            return self.loop(depth, labels)
        if kind < 0.95:
            return self.tangle(depth, labels)
        arms = [f"case {k}: {{ {self.block(depth - 2, labels)} }} {rng.choice(['break;', ''])}"
                for k in rng.sample(range(7), rng.randint(2, 5))]  # fmt: skip
        return f"switch ({rng.choice([self.uniform(), self.value(1)])} % 7) {{\n" + "\n".join(arms) + "\n}"

    def block(self, depth: int, labels: list[str]) -> str:
        return "\n".join(self.statement(depth, labels) for _ in range(self.rng.randint(1, 3)))


def marked_loop(rng: random.Random) -> str:
    body = Body(rng)
    index = rng.choice(["int", "int", "long", "unsigned"])
    head = rng.choice(["i = 0; i < n; i++", "i = 0; i < n; i++", "i = n; i > 0; i--", "i = 1; i <= n; i += 3"])
    lanes = rng.choice(["", *(f" simdlen({count})" for count in (4, 8, 16, 32, 64))])
    return f"""uint64_t sum = 5;
uint32_t most = 3, last = 0;
#pragma omp simd reduction(+: sum) reduction(max: most) lastprivate(last){lanes}
for ({index} {head}) {{
uint32_t a = in32[i], b = u, c = i, d = 1{", own[6] = {0}" if body.has_array else ""};
int fuel = 6;
last = a + i;
{body.block(3, ["finish"])}
{body.block(2, ["finish"])}
finish: out32[{body.stride} * i] ^= a + 3 * b + 5 * c + 7 * d + fuel;
}}
total += sum + most + (n ? last : 0);"""


def plain_loop(rng: random.Random) -> str:
    """No pragma, and accesses that overlap by a distance which may be known only at run time."""
    array, element = rng.choice([("out32", "uint32_t"), ("out8", "uint8_t"), ("out64", "uint64_t")])

    def place() -> str:
        index = rng.choice(["i", "i", "i", "i", "N - i", "2 * i", "5"])
        return f"{rng.choice('pq')}[{index} + {rng.choice([0, 0, 1, 4, 9, 70])}]"

    def statement() -> str:
        return rng.choice([f"{place()} = {place()} * 3 + in32[i];", f"{place()} += i;", f"sum += {place()};",
                           f"if (in8[i] & 1) {place()} = {place()} + 1;", f"if (in8[i] > 99) bits ^= {place()};",
                           f"if ({place()} > bits) bits++;"])  # fmt: skip

    index = rng.choice(["int", "long", "unsigned", "size_t"])
    head = rng.choice(["i = 0; i < n; i++", "i = 0; i != n; i++", "i = n; i > 0; i--", "i = 0; i <= n; i += 2"])
    statements = "\n".join(statement() for _ in range(rng.randint(1, 3)))
    return f"""{element} *p = {array} + u % 3 * 20, *q = {array} + v % 4 * {rng.choice([1, 7, 300])};
uint32_t sum = 0, bits = 0;
for ({index} {head}) {{
{statements}
}}
total += sum + bits;"""


def reduced(pragma: str, body: str, index: str = "int") -> str:
    return f"""uint64_t sum = 0;
#pragma omp {pragma} reduction(+: sum)
for ({index} i = 0; i < n; i++) {{
{body}
}}
total += sum;"""


def record_loop(rng: random.Random) -> str:
    """Some members of records, at a fixed stride or at random, are read and written."""
    source, target = rng.choice([("in8", "out8"), ("in16", "out16"), ("in32", "out32"), ("in64", "out64"),
                                 ("in_float", "out_float"), ("in_double", "out32")])  # fmt: skip
    size, stored_size = rng.randint(2, 8), rng.randint(2, 8)
    record = rng.choice(["i", "i", "(N - i)", "in8[i] % N", "(int)(in32[i] % N)"])
    members = [f"(uint32_t){source}[{size} * {record} + {k}] * {k + 1}" for k in rng.choices(range(size + 1), k=5)]
    stores = [f"{target}[{stored_size} * i + {k}] = (x + {k}) % 9999;"
              for k in rng.sample(range(stored_size), rng.choice([stored_size, rng.randint(1, stored_size)]))]  # fmt: skip
    body = f"uint32_t x = {' + '.join(members[: rng.randint(1, 5)])};\n{' '.join(stores)} sum += x;"
    guard = rng.choice(["", "", "if (in8[i] & 1)", "if (i > v)"])
    return reduced(f"simd simdlen({rng.choice([4, 8, 16, 32, 64])})", f"{guard} {{ {body} }}", rng.choice(["int", "long"]))


def pixel_loop(rng: random.Random) -> str:
    """Arithmetic in int that may or may not fit in 16 bits."""

    def term(depth: int) -> str:
        if not depth:
            return rng.choice(["in8[i]", "in8[i + 1]", "(int8_t)in8[i + 2]", "in16[i]", "in8[v]", str(rng.randrange(300))])
        x, y = term(depth - 1), term(rng.randrange(depth))
        return rng.choice([f"({x} {rng.choice('++--&|^')} {y})", f"({x} {rng.choice('+-')} {y})", f"abs({x})",
                           f"({x} * {rng.choice([2, 3, -5, 77, 128])} / 4)", f"({x} * {rng.randrange(2, 30)})",
                           f"({x} >> {rng.randrange(9)})", f"({x} {rng.choice('<>')} {y} ? {x} : {y})",
                           f"({x} > {y} ? 255 : 0)"])  # fmt: skip

    return reduced("simd", f"{rng.choice(['out8', 'out16'])}[i] = {term(3)};\nout8[N + i] = {term(2)};")


def row_loop(rng: random.Random) -> str:
    """Each iteration walks along a row."""
    array = rng.choice(["in8", "in16", "in32", "in64", "in_float", "in_double"])
    row = rng.choice(["i * 7", "i * (int)(u % 7)", "in8[i] * 3"])
    start = rng.choice(["0", "1", "u"])
    body = f"""uint32_t x = i;
for (int k = {start}; k < (int)(v % 23); k++) x = x * 3 + (uint32_t){array}[{row} + k] * in32[k];
out32[i] = x;"""
    return reduced(rng.choice(["simd", "simd simdlen(8)", "parallel for"]), body)


def history_loop(rng: random.Random) -> str:
    """Each iteration goes on for as long as its own random numbers say, with much work on each trip."""
    work = " ".join(f"x = (x ^ x >> {rng.randrange(3, 17)}) * {rng.randrange(1 << 30) | 1}u;" for _ in range(rng.randint(25, 40)))
    leaving = [f"if (x % {rng.randrange(3, 30)} == 0) {{ {action} break; }} x += y;"
               for action in rng.sample(["sum += x;", "y = steps;", "", "sum += y * u;"], rng.randint(1, 3))]  # fmt: skip
    body = f"""uint32_t x = i * 77 + v, y = {rng.choice(["u", "i", "in32[i]", "u * v"])}, steps = 0;
{rng.choice(["", "if (i % 5)", "if (u & 1)"])} while (++steps < 40 + u) {{ {work} {" ".join(leaving)} }}
{rng.choice(["sum += x + y;", "out32[i] = x + y;", "sum += steps * i;"])}"""
    return reduced(rng.choice(["simd", "parallel for"]), body, rng.choice(["int", "long", "unsigned"]))


def plain_nest(rng: random.Random) -> str:
    """No pragma, and an inner sum of whole numbers in floating point, whose inputs may overlap the results."""
    index = rng.choice(["i + k", "k * (int)u + i", "i * (int)(u % 3) + k", "k", "i - k + 30"])
    inside = rng.choice(["", "", "p[i] = (int)s % 50;", "p[i + k] = 2;"])
    return f"""float *p = out_float + u % 3 * 300, *q = out_float + v % 4 * {rng.choice([1, 40, 300])};
for (int i = 0; i < n; i++) {{
float s = 1;
for (int k = {rng.choice([0, 2])}; k < (int)(v % 29); k++) {{ s += q[{index}] * in8[k]; {inside} }}
p[i] = (int)s % 100;
}}"""


def sliding_loop(rng: random.Random) -> str:
    """No pragma, and values that are handed from one iteration to the next."""
    array = rng.choice(["in8", "in32", "in64", "in_float", "out32"])
    guard = rng.choice(["", "if (in8[i] & 1)"])
    return f"""__typeof__({array}[0]) older = u, old = v;
for (int i = 0; i < n; i++) {{
__typeof__(old) now = {array}[{rng.choice(["i", "i + 1", "2 * i", "N - i"])}];
{guard} out32[i] = (uint32_t){rng.choice(["older", "old"])} * 3 + (uint32_t)now + in32[i] + in32[i + 1] + in32[i + 2] + (uint32_t)old;
older = old, old = now;
}}
total += (uint32_t)older;"""


def mixed(x: str) -> str:
    """Enough work on `x` for lanes to pay."""
    return " ".join(f"{x} = ({x} ^ {x} >> {shift}) * 2654435761u;" for shift in range(7, 17))


def lone_thread_loop(rng: random.Random) -> str:
    """A parallel loop that would race on many threads, run by one."""

    def place(pointer: str, counter: str = "0") -> str:
        index = rng.choice(["i", "i", "i", "N - i", "2 * i", "5", "in8[i]", "in32[i] % N", "x % 300", "i * (int)(u % 5)"])
        return f"{pointer}[{index} + {rng.choice([0, 0, 1, 4, 9, 70])} + {counter}]"

    def read() -> str:
        guard = rng.choice(["", "", "if (x & 1)", "if (u & 1)"])
        return guard + rng.choice([f" x += {place('q')};", f" x ^= {place(rng.choice('pq'))};",
                                   f" for (int k = 0; k < (int)(v % 11); k++) x = x * 3 + {place('q', 'k')};"])  # fmt: skip

    def write() -> str:
        guard = rng.choice(["", "", "if (x & 2)"])
        return guard + rng.choice([f" {place('p')} = x;", " p[i] = x;", " p[i] += x;", " sum += x;",
                                   f" for (int k = 0; k < (int)(u % 3); k++) {place('p', 'k')} = x + k;",
                                   f" {{\n#pragma omp atomic\n{place('p')} += x;\n}}"])  # fmt: skip

    steps = [read() for _ in range(rng.randint(1, 3))] + [mixed("x")] + [write() for _ in range(rng.randint(1, 2))]
    if rng.random() < 0.3:
        rng.shuffle(steps)
    body = "uint32_t x = i;\n" + "\n".join(steps) + "\nsum += x;"
    pointers = f"uint32_t *p = out32 + u % 3 * 20, *q = out32 + v % 4 * {rng.choice([1, 7, 60, 200])};"
    if rng.random() < 0.3:  # the pointers are loaded in each iteration, and an offset from what may be stored to
        pointers += " uint32_t *ends[2] = {p, q}, **volatile hidden = ends, **held = hidden;"
        body = body.replace(" p[", " held[0][").replace(" q[", " (held[1] + out32[333] % 2 * 1L)[")
    return f"{pointers}\nomp_set_num_threads(1);\n{reduced('parallel for', body)}\nomp_set_num_threads(2);"


def thread_data_loop(rng: random.Random) -> str:
    """Each iteration works in memory of its thread's own, which it reaches by some detour."""
    detour = rng.choice(["even", "u & 1 ? even : odd", "x & 1 ? even : odd", "(uint32_t *[]){even, odd}[x & 1]",
                         "(struct { uint32_t *at[2]; }){{even, odd}}.at[x & 1]", "(uint32_t *)((uintptr_t)odd + 4 * (u & 1))",
                         "(uint32_t *)(uintptr_t[]){(uintptr_t)even, (uintptr_t)odd}[x & 1]"])  # fmt: skip
    body = f"""uint32_t x = in32[i], *own = {detour};
own[0] = x; {mixed("x")} own[1] = x; own[2] = i; {mixed("x")}
sum += out32[i] = own[x % 3];"""
    clause = rng.choice(["private", "firstprivate", "firstprivate", "lastprivate"])
    return "uint32_t even[4] = {0}, odd[4] = {0};\n" + reduced(f"parallel for {clause}(even, odd)", body)


def float_loop(rng: random.Random) -> str:
    """Arithmetic whose last bits count, with guards against what would trap. Traps are on for some calls."""

    def term(depth: int) -> str:
        if not depth:
            return rng.choice(["in_double[i] / 999", "(in_float[i + 1] - 30) / 7.0", "0.1", "u * 0.3", "in8[i] % 3 * 1.0"])
        x, y = term(depth - 1), term(rng.randrange(depth))
        return rng.choice([f"({x}) * ({y}) + ({term(0)})", f"({x}) - ({y}) * ({term(0)})", f"({x}) / (n - i)",
                           f"({x}) / (in_double[i] + (i < n))", f"({y}) != 0 ? ({x}) / ({y}) : 1",
                           f"({y}) >= 0 ? __builtin_sqrt({y}) : ({x})", f"({y}) * ({y}) < 4 ? (int)(({y}) * 1e9) : ({x})",
                           f"in8[i] & 3 ? 99 / (in8[i] & 3) : ({x})"])  # fmt: skip

    return f"""if (v & 1) feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
{rng.choice(["", "#pragma omp simd", "#pragma omp parallel for"])}
for (int i = 0; i < n; i++) out_double[i] = {term(3)};
fedisableexcept(FE_ALL_EXCEPT);"""


def tangled_loop(rng: random.Random) -> str:
    """No pragma. Statements use what others have left, in memory and in variables, and may leave early."""
    array, element = rng.choice([("out32", "uint32_t"), ("out32", "uint32_t"), ("out8", "uint8_t"), ("out64", "uint64_t")])
    indices = rng.choice([["i"], ["i"], ["i"], ["2 * i"], ["i", "i", "n - i", "n / 2", "2 * i"], ["i", "back"], ["i", "j"]])

    def place() -> str:
        return f"{rng.choice('pq')}[{rng.choice(indices)} + {rng.choice([0, 0, 1, 1, 2, 5, 17])}]"

    def value() -> str:
        return " + ".join(rng.choices([place(), place(), "in32[i]", "in8[i] * 3", "old", "older", "i"], k=rng.randint(1, 3)))

    def statement() -> str:
        rare = f"({element})({value()}) % {rng.choice([61, 199, 997])} == v % 7"
        return rng.choice([f"{place()} = {value()};", f"{place()} = {value()};", f"{place()} += {value()};",
                           f"if (in8[i] & 1) {place()} = {value()};",
                           "if (in8[i] & 4) q[i] = p[i] + 1, sum += q[i + 1]; else p[i] = q[i + 1], sum += p[i] ^ q[i];",
                           f"if (in8[i] & 2) p[i] = {value()}; else {rng.choice(['p[i]', place()])} += {value()};",
                           f"older = old, old = {value()};", f"old = {place()};",
                           f"sum += {value()};", f"if ({rare}) {{ sum += i; break; }}", f"if (u & 1 && {rare}) goto out;",
                           f"if (in8[i] > 199) {{ out16[j++] = i; }} else {{ sum++; {rng.choice(['j++;', 'j++;', ''])} }}"])  # fmt: skip

    pointers = rng.choice([f"*p = {array} + u % 3 * 20, *q = {array} + v % 4 * {rng.choice([1, 20, 300])}",
                           f"*p = {array}, *q = {array} + {rng.choice([0, 3, 1000])}", f"*p = {array}, *q = in{array[3:]}"])  # fmt: skip
    head = rng.choice(["i = 0; i < n", "i = 0; i < n", "i = u; i <= n"])
    statements = "\n".join(statement() for _ in range(rng.randint(1, 4)))
    return f"""{element} {pointers}, old = u, older = v;
uint32_t sum = 0;
n += n / 2;
{rng.choice(["int", "long"])} i, j = u, back = n;
for ({head}; back = i++) {{
{statements}
}}
sum++;
out: total = total * 3 + sum + old + 5 * older + 7 * i + 9 * j;"""


def search_loop(rng: random.Random) -> str:
    """The best or the last of some elements, and where it is, among many ties, both zeros and perhaps NaN."""
    element = rng.choice(["float", "float", "double", "int32_t", "uint32_t", "uint8_t", "int16_t", "int64_t"])
    special = ["0.0", "-0.0", "-0.0", "__builtin_nan(\"\")"] if element in ("float", "double") else ["0", "-1"]
    fill = f"in8[i] % {rng.choice([2, 5, 250])} * {rng.choice([1, -1])}"
    test = rng.choice(["x {0} best", "best {0} x", "!(x {0} best)", "x {0} 1"]).format(rng.choice(["<", ">", "<=", ">="]))
    test = rng.choice([test, test, f"in8[i + 1] & 1 && {test}", f"{test} && i % 3", f"{test} || i == 70"])
    updates = rng.sample(["where = i;", "other = y;", "seen = 1;", rng.choice(["", "", "", "sum += i;"])], rng.randint(0, 3))
    extra = rng.choice(["", "", "", "out32[i] = y;", "if (y % 5 == 1) last = i;", "if (y % 499 == 3) break;",
                        "if (y % 64 == 1) where = -1;", "sum += y;", "out32[i] = where;"])  # fmt: skip
    return f"""{element} data[N + 1];
for (int i = 0; i <= N; i++) data[i] = in8[i + u] < {rng.choice([0, 2, 40])} ? {rng.choice(special)} : in8[i + v] < 60 ? {rng.choice(special[:2])} : {fill};
{element} best = u == 3 ? {special[-1]} : data[v];
{rng.choice(["int", "long"])} where = -7, last = -1;
uint32_t other = 0, sum = 0;
_Bool seen = 0;
for (int {rng.choice(["i = 0; i < n; i++", "i = n; i > 0; i--"])}) {{
{element} x = data[i];
uint32_t y = in32[i];
if ({test}) {{ best = x; {" ".join(updates)} }}
{extra}
}}
total = digest(total, &best, sizeof best) + where + 3 * last + 5 * other + 7 * seen + sum;"""


def fenced_loop(rng: random.Random) -> str:
    """A search whose count goes beyond the memory that can be read, and whose early exit comes just in time."""
    element = rng.choice(["uint8_t", "uint16_t", "uint32_t", "uint64_t"])
    step = rng.choice([1, 1, 1, -1, 2])
    body = rng.choice(["if (!p[{0}]) break;", "if (!p[{0}]) break; sum += p[{0}];", "if (!p[{0}]) break; if (!q[{0}]) break;",
                       "if (p[{0}] == 0 || q[{0}] == 7) break;", "out32[i & 1023] = i; if (!p[{0}]) break;",
                       "if (!p[{0}]) break; sum += 1000 / p[{0}];", "if (!old) break; old = p[{0}];",
                       "if (!p[{0}]) break; if (1000 / p[{0}] == 77) break;", "if (i > 20 && !p[{0}]) break; if (!p[{0}]) break;"])  # fmt: skip
    return f"""{element} *first = ({element} *)fenced(), *end = first + {"0" if step < 0 else "3 * 4096 / sizeof *first - 1"}, old = 1;
{element} *p = end - n * (int)(u % 3 + 1) * {step}, *q = p + (int)(v & 1) * {step};
*end = 0;
uint64_t sum = 0;
int i;
for (i = 0; i < 5000 + n; i++) {{ {body.format(f"i * {step}")} }}
total = total * 3 + sum + i;"""


def strided_loop(rng: random.Random) -> str:
    """Strides that are known only at run time, and often 1."""
    head, index = rng.choice([("i = 0; i < n; i++", "i * one"), ("i = 0; i < n; i++", "i * (long)one"), ("i = 0; i < n; i += one", "i"),
                              ("i = 0; i < n; i++, k += one", "k"), ("i = 0; i < n; i++, p += one", "0"), ("i = 1; i <= n; i += one", "2 * i")])  # fmt: skip
    source = rng.choice(["in32[i * two]", "in32[i]", "in32[N * 3 - i * two]", "q[i * two]", f"p[{index} + one]"])
    statement = rng.choice([f"p[{index}] += {source};", f"p[{index}] = {source} * 3;", f"sum += p[{index}] * {source};"])
    pragma = rng.choice(["", "#pragma omp simd reduction(+: sum)"]) if "in32" in source and "," not in head else ""
    return f"""int one = u % 4 ? 1 : u / 4 + 2, two = v % 4 ? 1 : v % 3, k = 0;
uint32_t *p = out32 + u, *q = out32 + v % 3 * 100, sum = 0;
{pragma}
for (int {head}) {statement}
total += sum + k + (p - out32);"""


def ends_loop(rng: random.Random) -> str:
    """Tests and clamps for the first and the last few iterations."""
    index = rng.choice(["int", "int", "long", "unsigned", "size_t"])
    head = rng.choice(["i = 0; i < m; i++", "i = 0; i < m; i++", "i = 2; i <= m; i++", "i = m; i > 0; i--", "i = 0; i != m; i++",
                       "i = low; i < m; i++"])  # fmt: skip

    def term() -> str:
        x = rng.choice(["i", "i", "i", "i + 1", "i - 1", "i + 3"])
        mark = f"{rng.choice(['m', 'm', '0', '0', 'low'])} + {rng.randint(-3, 3)}"
        x, mark = rng.sample([x, mark], 2)
        test = f"{x} {rng.choice(['<', '<=', '>', '>=', '==', '!='])} {mark}"
        return rng.choice([f"({test} ? in32[i + 1] : u & 1 ? in32[v] : 7)", f"({test} ? {x} : {mark})",
                           f"({test} || in8[i] < 9 ? in8[i] : 1)", f"(in8[i] & 1 && {test} ? 5 : in16[i])"])  # fmt: skip

    return f"""{index} m = n, low = u;
uint32_t sum = 0;
{rng.choice(["", "", "#pragma omp simd reduction(+: sum)"])}
for ({index} {head}) sum += out32[i] = {" + 3 * ".join(term() for _ in range(rng.randint(1, 3)))};
total += sum;"""


def memory_loop(rng: random.Random) -> str:
    """Totals and a bound that stay in memory, where the loop's other accesses may reach them."""

    def statement() -> str:
        total, x = rng.choice(["*s", "*s", "*t", "s[1]"]), rng.choice(["p[i]", "in8[i]", "1", "p[i] * in32[i]"])
        update = f"{total} {rng.choice(['+=', '+=', '-=', '^=', '|='])} {x};"
        return rng.choice([update, update, f"if (in8[i] & 1) {update}", f"if ({x} > {total}) {total} = {x};", "p[i] = in8[i];",
                           "p[i] = p[i] / 2;", f"out16[i] = {total};"])  # fmt: skip

    bound = rng.choice(["n", "n", "(int)(*count & 255)", "(int)(count[1] % 256) - 1"])
    statements = "\n".join(statement() for _ in range(rng.randint(1, 3)))
    return f"""uint32_t *volatile hidden = out32, *p = {rng.choice(["hidden", "out32"])} + u % 2 * 300;
uint32_t *s = {rng.choice(["hidden", "out32"])} + 7 * v, *t = hidden + (u & 2 ? 900 : 7 * v), *count = hidden + (u & 4 ? 1000 : 5 * v);
count[0] = count[1] = n;
for (int i = 0; i < {bound}; i++) {{
{statements}
}}"""


def cursor_loop(rng: random.Random) -> str:
    """Some iterations write or read the next element, perhaps of the array that the loop walks through."""
    width, element = rng.choice([("32", "uint32_t"), ("32", "uint32_t"), ("8", "uint8_t"), ("64", "uint64_t")])
    test = rng.choice(["p[i] & 1", "in8[i] > 250", "in8[i] > 3", "u & 1", "in8[i] & 1 && p[i] & 2", "i > 70"])
    move = rng.choice(["q[j++] = p[i];", "*q++ = p[i] + i;", "p[i] = q[++j];", "p[i] += *q++;", "q[j] = i; out16[j++] = 1;",
                       "q[j++] = 5;", "sum += q[j++];", "q[j] = j; j++;", "q[j] = i; j += 2;", "q[j++] += p[i];",
                       "q[j++] = i; p[i] = 1;"])  # fmt: skip
    other = rng.choice(["", "", "", "else p[i] = 3;", "else sum++;", "else out16[k++] = i;", "sum += p[i];", "sum += q[j];"])
    leave = rng.choice(["", "", "", "if (in32[i] % 199 == 0) break;"])
    return f"""{element} *p = out{width} + 20, *q = out{width} + (u < 3 ? 900 : 17 + v % 6);
{rng.choice(["int", "int", "long", "unsigned", "size_t"])} j = 0, k = u;
uint32_t sum = 0;
for (int i = 0; i < n; i++) {{ {leave} if ({test}) {{ {move} }} {other} }}
total = total * 3 + sum + j + 5 * k + 7 * (q - p);"""


def table_loop(rng: random.Random) -> str:
    """Much work for each update of a table, where many iterations meet."""
    place = f"{rng.choice(['counts', 'out64', 'out_float', 'out_double'])}[x % {rng.choice([2, 16])}]"
    update = rng.choice([f"{place} += 1;", f"{place} += x >> 8;", f"{place} -= in8[i];", f"{place} += in_float[i] * u;",
                         f"{place} = in8[i] - {place};", f"sum += {place} += 1;", f"{place} += 1; counts[x / 9 % 16] += i;"])  # fmt: skip
    return f"""uint32_t sum = 0;
for (int i = 0; i < n; i++) {{ uint32_t x = in32[i]; {mixed("x")} {rng.choice(["", "if (x & 64)"])} {{ {update} }} }}
total += sum;"""


KINDS = [marked_loop, marked_loop, plain_loop, record_loop, pixel_loop, row_loop, history_loop, plain_nest, sliding_loop,
         lone_thread_loop, lone_thread_loop, thread_data_loop, float_loop, tangled_loop, tangled_loop,
         search_loop, fenced_loop, strided_loop, ends_loop, memory_loop, cursor_loop, table_loop]  # fmt: skip


def main() -> None:
    rng = random.Random(int(sys.argv[1]))
    count = int(sys.argv[2]) if len(sys.argv) > 2 else len(KINDS)
    kinds = [kind for kind in KINDS if kind.__name__ in sys.argv[3:]] or KINDS
    print(PRELUDE)
    for k in range(count):
        loop = kinds[k % len(kinds)](rng)
        print(f"__attribute__((noinline)) void loop{k}(int n, uint32_t u, uint32_t v)\n{{\n{loop}\n}}")
    print("int main(void)\n{")
    for k in range(count):
        calls = " ".join(f"loop{k}({n}, {rng.randrange(9)}, {rng.randrange(99)});"
                         for n in (0, rng.randrange(1, 20), 64, rng.randrange(65, 210), 210))  # fmt: skip
        print(f"reset(); {calls} report({k});")
    print("return 0;\n}")


if __name__ == "__main__":
    main()
