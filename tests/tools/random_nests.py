#!/usr/bin/env python3
"""Prints a random program of loop nests for a seed: products, sweeps, recurrences and mixtures of them, with
dependences, triangular bounds, rows that run into each other, and pointers that overlap. Its output depends on the
order of every floating-point sum, so build it without fused multiply-adds."""

import random
import sys

KERNELS = 12
SIDE = 56  # of a matrix; counters stay within 0..LIMIT, and subscripts within 2 of that
LIMIT = 50

PRELUDE = f"""#include <stdio.h>
#include <string.h>
enum {{ SIDE = {SIDE}, AREA = SIDE * SIDE, ALL = 6 * AREA }};
static union {{ double d[ALL]; float f[ALL]; unsigned u[ALL]; }} pool;
#define FILL(x, scale) for (unsigned i = 0; i < ALL; i++) pool.x[i] = (i * 2654435761u >> 22) * scale
/* The rows of one matrix, from -4 on. Row `repeat` is row 4 again. */
#define ROWS(name, type)                                                     \\
    static type **name(int matrix, type *start, int width, int repeat)       \\
    {{                                                                        \\
        static type *table[4][SIDE + 4];                                     \\
        for (int row = -4; row < SIDE; row++)                                \\
            table[matrix][row + 4] = start + (row == repeat ? 4 : row) * width; \\
        return table[matrix] + 4;                                            \\
    }}
ROWS(d_rows, double) ROWS(f_rows, float) ROWS(u_rows, unsigned)
static void report(int kernel)
{{
    unsigned long hash = 0, word;
    for (unsigned long i = 0; i < sizeof pool; i += 8) {{
        memcpy(&word, (char *)&pool + i, 8);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 31;
    }}
    printf("%d %lx\\n", kernel, hash);
}}"""


class Kernel:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.type = rng.choice(["double", "double", "float", "unsigned"])
        self.index = rng.choice(["int", "int", "int", "long", "unsigned long"])
        self.layout = rng.choice(["fixed", "variable", "flat", "rows"])
        self.mischief = rng.choice([0, 0.04, 0.15])  # the chance of each twist that may make a dependence
        self.names = 0
        self.reads_sizes = rng.random() < 0.3  # from memory, each time

    def twists(self) -> bool:
        return self.rng.random() < self.mischief

    def subscript(self, counter: str, scope: list[str]) -> str:
        if self.twists():
            return self.rng.choice([*scope, "0", "3", f"{LIMIT} - {counter}"])
        if self.twists():
            return f"{counter} {self.rng.choice('+-')} {self.rng.randint(1, 2)}"
        return counter

    def element(self, array: str, counters: list[str], scope: list[str]) -> str:
        if self.twists():
            array = self.rng.choice("abcd")
        row, column = (self.subscript(counter, scope) for counter in ["1", *counters][-2:])
        if self.layout == "flat":
            return f"{array}[({row}) * w + {column}]"
        return f"{array}[{row}][{column}]"

    def some_of(self, scope: list[str]) -> list[str]:
        return self.rng.sample(scope, min(len(scope), self.rng.choice([1, 2, 2, 2])))

    def input(self, scope: list[str]) -> str:
        if self.twists():
            return self.element("c", self.some_of(scope), scope)
        return self.element(self.rng.choice("ab"), self.some_of(scope), scope)

    def term(self, scope: list[str]) -> str:
        if len(scope) > 2 and self.rng.random() < 0.7:
            pairs = [self.rng.sample([outer, scope[-1]], 2) for outer in scope[-3:-1]]
            return " * ".join(self.element(array, pair, scope) for array, pair in zip("ab", pairs))
        return self.rng.choice([self.input(scope), f"{self.input(scope)} * {self.input(scope)}", f"s * {scope[0]}"])

    def update(self, place: str, scope: list[str]) -> str:
        term = self.term(scope)
        return self.rng.choice(
            [f"{place} += {term};"] * 5
            + [
                f"{place} = {place} * s + {term};",
                f"if ({term} < {place}) {place} = {term};",
                f"if ({self.input(scope)} > s) {place} -= {term};",
            ]
        )

    def header(self, counter: str, scope: list[str]) -> str:
        low, end = self.rng.choice("0012"), self.rng.choice(["n", "m", "n", "m", "37"])
        if self.reads_sizes and end in "nm":
            end = f"sizes[{int(end == 'm')}]"
        if scope and self.rng.random() < 0.15:
            low = self.rng.choice(scope) + self.rng.choice(["", " + 1"])
        if scope and self.rng.random() < 0.15:
            end = self.rng.choice(scope)
        if self.index != "unsigned long" and self.rng.random() < 0.15:
            return f"for ({self.index} {counter} = {end} - 1; {counter} >= {low}; {counter}--)"
        test, step = self.rng.choice(["<"] * 6 + ["<="]), self.rng.choice([1] * 15 + [2])
        return f"for ({self.index} {counter} = {low}; {counter} {test} {end}; {counter} += {step})"

    def loops(self, counters: list[str], scope: list[str], body: str) -> str:
        headers = [self.header(counter, scope + counters[:i]) for i, counter in enumerate(counters)]
        return f"{' '.join(headers)} {{\n{body}\n}}"

    def fresh(self, count: int) -> list[str]:
        self.names += count
        return [f"i{self.names - i}" for i in range(count)]

    def permuted(self, scope: list[str]) -> str:
        """One sum, with its loops in any order."""
        counters = self.fresh(self.rng.choice([2, 3]) - len(scope) or 1)
        roles = self.rng.sample(scope + counters, len(scope + counters))
        return self.loops(counters, scope, self.update(self.element("c", roles[:-1], roles), roles))

    def sandwich(self, scope: list[str]) -> str:
        """A sum with code before and after it."""
        outer, inner = self.fresh(self.rng.choice([1, 2]) - len(scope) or 1), self.fresh(1)
        around = scope + outer
        place = self.element("c", self.rng.sample(around, len(around)), around)
        total = self.rng.choice([place, "t"])
        old = self.rng.choice([place, self.input(around)])
        lines = [f"{self.type} t = {self.input(around)}, u = {old};", f"{total} *= s;"]
        lines.append(self.loops(inner, around, self.update(total, around + inner)))
        if self.rng.random() < 0.3:
            again = self.fresh(1)
            other = self.element("d", self.some_of(around + again), around + again)
            lines.append(self.loops(again, around, f"{other} += u * {total};"))
        lines.append(f"{self.element('d', around, around) if self.rng.random() < 0.5 else place} = {total} + u;")
        return self.loops(outer, scope, "\n".join(lines))

    def recurrence(self, scope: list[str]) -> str:
        counters = self.fresh(2)
        row, column = self.rng.sample(counters, 2)
        down, across = self.rng.choice([(-1, 0), (0, -1), (0, -1), (-1, 1), (1, -1), (-1, -1), (1, 0)])
        before = self.element("c", [f"{row} + {down}", f"{column} + {across}"], counters)
        body = f"{self.element('c', [row, column], counters)} = {before} * s + {self.input(scope + counters)};"
        return self.loops(counters, scope, body)

    def solve(self, scope: list[str]) -> str:
        """Each element is a sum over those before it."""
        row, earlier = self.fresh(2)
        both = [*scope, row, earlier]
        place, known = (self.element("c", [*scope, counter], both[: len(scope) + 1 + (counter == earlier)]) for counter in (row, earlier))
        total, test = self.rng.choice([place, "t"]), self.rng.choice(["<", "<", "<=", "+ 1 <"])
        inner = f"for ({self.index} {earlier} = {self.rng.choice('003')}; {earlier} {test} {row}; {earlier}++)"
        body = f"{self.type} t = {place};\n{inner} {total} -= {self.input(both)} * {known};\n{place} = {total} * s;"
        return self.loops([row], scope, body)

    def nest(self, scope: list[str]) -> str:
        if not scope and self.rng.random() < (0.6 if self.layout == "rows" else 0.3):
            outer = self.fresh(1)
            return self.loops(outer, [], "\n".join(self.nest(outer) for _ in range(2)))
        return self.rng.choice([self.permuted, self.sandwich] * 2 + [self.recurrence, self.solve])(scope)

    def definition(self, number: int) -> str:
        shape = {"fixed": "(*{})[SIDE]", "variable": "(*{})[w]", "flat": "*{}", "rows": "**{}"}[self.layout]
        arrays = ", ".join(f"{self.type} {shape.format(name)}" for name in "abcd")
        sizes = ", ".join(f"{self.index} {name}" for name in ("n", "m", "w", "*sizes"))
        return f"__attribute__((noinline)) void kernel{number}({sizes}, {self.type} s, {arrays})\n{{\n{self.nest([])}\n}}"

    def call(self, number: int, is_plain: bool) -> str:
        rng, member = self.rng, self.type[0]
        starts = [(i + 1) * SIDE * SIDE for i in range(4)]
        sizes, width = [rng.randint(9, LIMIT - 1) for _ in range(2)], SIDE
        trouble = "none" if is_plain else rng.choice(["overlap", "overlap", "narrow", "short"])
        if trouble == "overlap":
            starts[rng.randrange(4)] = rng.choice(starts[2:]) + rng.choice([0, 1, -1, SIDE, 9 * SIDE + 5, -20 * SIDE])
        elif trouble == "narrow":
            width = rng.choice([0, 1, sizes[0] - 1, sizes[0], sizes[1] + 1]) or int(self.layout == "variable")
        elif trouble == "short":
            sizes[rng.randrange(2)] = rng.choice([0, 1, 7, 8])
        scale, factor = ("1", "3") if member == "u" else ("0x1p-13", "0.0625")
        arrays = ", ".join(f"(void *)(pool.{member} + {start})" for start in starts)
        if self.layout == "rows":
            repeat = 4 if is_plain else rng.choice([4, 4, 5, 8])
            rows = (f"{member}_rows({i}, pool.{member} + {start}, {width}, {repeat})" for i, start in enumerate(starts))
            arrays = ", ".join(rows)
        both = f"{sizes[0]}, {sizes[1]}"
        arguments = f"{both}, {width}, ({self.index}[]){{{both}}}, {factor}, {arrays}"
        return f"FILL({member}, {scale}); kernel{number}({arguments}); report({number});"


def main() -> None:
    rng = random.Random(int(sys.argv[1]))
    kernels = [Kernel(rng) for _ in range(KERNELS)]
    print(PRELUDE)
    for number, kernel in enumerate(kernels):
        print(kernel.definition(number))
    print("int main(void)\n{")
    for number, kernel in enumerate(kernels):
        for is_plain in (True, False, False):
            print("    " + kernel.call(number, is_plain))
    print("}")


if __name__ == "__main__":
    main()
