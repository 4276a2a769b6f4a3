#!/usr/bin/env python3
"""random_packs.py SEED prints a program of short loops and groups of statements, for agree_with_gcc.sh.

Its kernels mix narrow types, strides, sums and pointers that overlap. Each runs for many trip counts, on arrays that end
at pages which cannot be read. Floating-point values stay small whole numbers, so fusing or reordering changes nothing,
and traps are enabled.
"""

import random
import sys

INTEGERS = ["uint8_t", "int8_t", "uint16_t", "int16_t", "uint32_t", "int32_t", "uint64_t"]
FLOATS = ["float", "double"]
KERNELS = 14

PRELUDE = r"""#define _GNU_SOURCE
#include <fenv.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#define MIN(x, y) ({ __typeof__((x) + (y)) x_ = (x), y_ = (y); x_ < y_ ? x_ : y_; })
#define MAX(x, y) ({ __typeof__((x) + (y)) x_ = (x), y_ = (y); x_ > y_ ? x_ : y_; })
enum { PAGE = 4096, SIZE = 8 * PAGE };
static uint32_t state = 1;
static uint32_t next(void) { return (state = state * 1664525 + 1013904223) >> 8; }
static uint64_t bits(void) { uint32_t r = next(); return r % 5 ? r * 0x9e3779b97f4a7c15u >> r % 7 : r % 2 ? -1 : 0x8080u << r % 3 * 8; }
static char *guarded(void)
{
    char *start = mmap(0, SIZE + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(start + PAGE, SIZE, PROT_READ | PROT_WRITE);
    return start + PAGE;
}
#define PLACE(T, area, count, at_end) ((T *)(at_end ? area + SIZE : area) - (at_end ? count : 0))
#define FILL(p, count, value) for (int j = 0; j < (count); j++) (p)[j] = value
#define DIGEST(p, count) for (int j = 0; j < (count); j++) hash = hash * 1000003 + (uint64_t)(int64_t)(p)[j]
"""


class Kernel:
    def __init__(self, rng, name):
        self.rng, self.name = rng, name
        self.is_float = rng.random() < 0.4
        types = FLOATS if self.is_float else INTEGERS
        self.types = {array: rng.choice(types) for array in "abc"}
        if rng.random() < 0.6:
            self.types = dict.fromkeys("abc", rng.choice(FLOATS if self.is_float else INTEGERS[:5]))
        self.group = rng.choice([1, 1, 1, 2, 3, 4, 4, 5, 8, 16])
        self.is_loop = self.group < 4 or rng.random() < 0.6
        self.stride = self.group + rng.choice([0, 0, 0, 0, 1, 4])
        self.stride_text = "stride" if rng.random() < 0.15 else str(self.stride)
        self.trips = rng.choice([2, 4, 7, 8, 12, 16, 23, 32, 40, 0, 0, 0, 0, 0, 0]) if self.is_loop else 1
        self.overlaps = self.types["a"] == self.types["c"] and rng.random() < 0.5
        self.reads_result = rng.random() < 0.3
        self.is_reversed = {array: rng.random() < 0.1 for array in "abc"}
        self.reach = dict.fromkeys("abc", self.group)

    def element(self, array, offset):
        self.reach[array] = max(self.reach[array], offset + 1)
        trip = "(n - 1 - i)" if self.is_reversed[array] else "i"
        return f"{array}[{trip} * {self.stride_text} + {offset}]"

    def load(self, arrays=None):
        """Like the other expressions, a function of the member of the group."""
        rng, group = self.rng, self.group
        array = rng.choice(arrays or ("abc" if self.reads_result and not self.is_float else "ab"))
        shift = rng.choice([0, 0, 0, 0, 1, self.stride, 2 * self.stride, 4 * self.stride])
        order = rng.choice(
            [list(range(group))] * 6
            + [rng.sample(range(group), group), [rng.randrange(group)] * group, [m // 2 for m in range(group)]]
        )
        return lambda m: self.element(array, order[m] + shift)

    def constant(self, choices):
        numbers = [self.rng.choice(choices) for _ in range(self.group)]
        is_uniform = self.rng.random() < 0.6
        return lambda m: str(numbers[0 if is_uniform else m])

    def leaf(self):
        rng = self.rng
        kind = rng.random()
        if kind < 0.7:
            return self.load()
        if kind < 0.85:
            return self.constant([0, 1, 2, 3, 4, -1] if self.is_float else [0, 1, 2, 3, 8, 77, 128, 255, 256, -3])
        text = rng.choice(["k", "i", "b[0]"] if not self.is_float else ["k", "b[0]", "(i & 3)"])
        return lambda m: text

    def idiom(self):
        """Only for narrow types, whose int arithmetic cannot overflow."""
        rng = self.rng
        x, y = self.load("a"), self.load("b")
        limit = rng.choice([127, 255, 32767, 65535, 254])
        form = rng.choice(
            [
                "abs({x} - {y})",
                "(({x} + {y} + 1) >> 1)",
                "(({x} + 1 + {y}) / 2)",
                "MIN({x} + {y}, {limit})",
                "MAX({x} - {y}, 0)",
                "MAX(MIN({x} + {y}, {limit}), -{limit} - 1)",
                "MIN(MAX({x} - {y}, -{limit} - 1), {limit})",
                "MIN(MAX(({x} * 3 - {y}) >> 1, 0), {limit})",
                "({x} + {y} > {limit} ? {limit} : {x} + {y} < -{limit} - 1 ? -{limit} - 1 : {x} + {y})",
                "({x} < 0 ? 0 : {x} > {limit} ? {limit} : {x})",
                "(((uint8_t){x} * (uint8_t)b[0] + (uint8_t){y} * (255 - (uint8_t)b[0])) / 255)",
                "({x} * (int8_t){y})",
                "({x} * (int16_t){y})",
                "((uint8_t){x} * (uint8_t){y} / 255)",
                "(({x} - {y}) / 7)",
                "({x} > {y} ? {x} : 3)",
                "{x}",
            ]
        )
        return lambda m: form.format(x=x(m), y=y(m), limit=limit)

    def expression(self, depth):
        rng = self.rng
        is_narrow = all(self.types[array] in INTEGERS[:4] for array in "ab")
        if is_narrow and rng.random() < 0.45:
            return self.idiom()
        if not depth or rng.random() < 0.15:
            return self.leaf()
        x, y = self.expression(depth - 1), self.expression(depth - 1)
        if self.is_float:
            forms = ["({x} + {y})", "({x} - {y})", "({x} * {y})", "-({x})", "MIN({x}, {y})", "({x} / 2.f * 2)"]
            forms += ["({x} * 3 + {y})", "(int)({x} * 1.f)", "({x} < {y})", "({x} < 0 ? {x} - 1 : {x} + 1)"]
        else:
            forms = ["({x} + 0u + {y})", "({x} + 0u - {y})", "({x} * 1u * {y})", "({x} & {y})", "({x} ^ {y})"]
            forms += ["({x} | {y})", "({x} >> {s})", "(({x} + 0u) << {s})", "({x} / 3)", "({x} % 10)", "MIN({x}, {y})"]
            forms += ["MAX({x}, {y})", "({x} < {y})", "(uint8_t){x}", "(int16_t){x}", "({x} == 255 ? {y} : 1)"]
        chosen = [rng.choice(forms)] * self.group
        if rng.random() < 0.15:
            other = rng.choice(forms)
            chosen = [form if (m % 2 if depth % 2 else m) else other for m, form in enumerate(chosen)]
        shift = self.constant([0, 1, 2, 4, 7, 8, 15, 17])
        return lambda m: chosen[m].format(x=x(m), y=y(m), s=shift(m))

    def statements(self):
        rng = self.rng
        members = rng.sample(range(self.group), self.group) if rng.random() < 0.2 else range(self.group)
        value = self.expression(rng.choice([1, 2, 2] if self.is_float else [1, 2, 3]))
        kind = rng.choice(["store", "store", "update", "temporaries", "unlike", "sum", "sum", "tile"])
        if self.is_float and self.overlaps:
            value, kind = self.load("a"), rng.choice(["store", "temporaries"])
            value = (lambda load: lambda m: f"1 - {load(m)}")(value)
        if kind == "sum":
            form = rng.choice(["s[0] += {};"] * 4 + ["s[0] = MAX(s[0], {});"] + ["s[0] ^= {};"] * (not self.is_float))
            return [form.format(value(m)) for m in members]
        if kind == "tile":
            return [f"s[{m}] += {value(m)};" for m in members]
        if kind == "temporaries":
            lines = [f"{self.types['c']} t{m} = {value(m)};" for m in members]
            return ["{", *lines, *(f"{self.element('c', m)} = t{m};" for m in members), "}"]
        update = "+= 0u +" if kind == "update" else "="
        update = update.replace("0u +", "") if self.is_float else update
        return [f"{self.element('c', m)} {update} {(self.expression(1) if kind == 'unlike' else value)(m)};" for m in members]

    def definition(self):
        rng = self.rng
        body = self.statements() + (self.statements() if rng.random() < 0.2 else [])
        keyword = "restrict " if not self.overlaps and rng.random() < 0.6 else ""
        total = self.types["c"] if self.is_float else rng.choice(["uint32_t", "uint32_t", "uint32_t", "uint64_t"])
        parameters = ", ".join(f"{self.types[array]} *{keyword}{array}" for array in "abc")
        lines = [f"__attribute__((noipa, noinline)) {total} {self.name}(int n, int stride, int k, {parameters}, {total} *out)", "{"]
        lines += [f"    {total} s[{self.group}] = {{k}};"] + [f"    n = {self.trips};"] * bool(self.trips)
        is_independent = not self.overlaps and not self.reads_result and not any("s[" in line for line in body)
        lines += ["#pragma omp simd"] * (is_independent and rng.random() < 0.4)
        lines += ["    for (int i = 0; i < n; i++) {", *("        " + line for line in body), "    }"]
        if rng.random() < 0.5:
            lines += [f"    out[{m}] = s[{m}];" for m in range(self.group)]
        self.total = total
        return lines + ["    return " + " + ".join(f"s[{m}]" for m in range(self.group)) + ";", "}"]

    def call(self):
        trips = self.trips or "(int[]){1, 2, 3, 5, 8, 15, 16, 17, 31, 32, 45, 64, 70, 130}[run % 14]"
        value = "(int)(next() % 7) - 3" if self.is_float else "bits()"
        lines = ["    for (int run = 0; run < 28; run++) {", f"        int n = {trips}, at_end = next() % 2;"]
        for number, array in enumerate("abc"):
            kind = self.types[array]
            lines += [f"        int {array}n = (n - 1) * {self.stride} + {self.reach[array]};"]
            lines += [f"        {kind} *{array} = PLACE({kind}, areas[{number}], {array}n, at_end);"]
        if self.overlaps:
            lines += ["        if (run % 4) a = c = (void *)(areas[0] + PAGE), c += run % 4 > 1 ? (int)(next() % 81) - 40 : 0;"]
        lines += [f"        FILL({array}, {array}n, {value});" for array in "abc"]
        lines += [f"        {self.total} out[{self.group}] = {{0}};"]
        lines += [f"        hash += (int64_t){self.name}(n, {self.stride}, next() % 5, a, b, c, out);"]
        return lines + ["        DIGEST(c, cn);", f"        DIGEST(out, {self.group});", "    }", f'    printf("{self.name} %lx\\n", hash), hash = 0;']


def main():
    rng = random.Random(int(sys.argv[1]))
    kernels = [Kernel(rng, f"kernel{number}") for number in range(KERNELS)]
    lines = [PRELUDE]
    for kernel in kernels:
        lines += kernel.definition()
    lines += ["int main(void)", "{", "    char *areas[] = {guarded(), guarded(), guarded()};", "    uint64_t hash = 0;"]
    lines += ["    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);"]
    for kernel in kernels:
        lines += kernel.call()
    print("\n".join([*lines, "}"]))


main()
