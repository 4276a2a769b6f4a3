"""Prints a seeded random C program whose regions depend on what is known outside them, and whose loops search,
call <math.h> and watch errno. Any correct compiler agrees on its output.

Usage: random_facts.py SEED
"""

import random
import sys

PRELUDE = """#include <errno.h>
#include <math.h>
#include <stdio.h>
enum { N = 90, KEYS = 30000 };
int sorted[KEYS];
long out[N];
int picks[N];
double in[N], reals[N];
static void report(int errors)
{
    unsigned long hash = 0;
    for (int i = 0; i < N; i++)
        hash = hash * 31 + out[i] + (fabs(reals[i]) < 1e9 ? (long)(reals[i] * 4096) : 7);
    printf("%lx %d\\n", hash, errors);
}"""

REGIONS = ["parallel for", "parallel for firstprivate(a, b)", "taskloop", "target teams distribute parallel for map(out)",
           "target teams distribute parallel for map(out) map(to: a, b)", "target map(out)", "task"]  # fmt: skip


def region(rng: random.Random) -> str:
    """Variables with known values, bits or ranges, which may change on some paths before a region reads them."""

    def value() -> str:
        return rng.choice(["8", "-3", "u", "u * 4", "v & 12", "v % 5", "u > v ? 2 : 7", "(unsigned char)u", "u >> 28"])

    lines = [f"{rng.choice(['int', 'long', 'unsigned', 'short'])} {name} = {value()};" for name in "ab"]
    lines.append(f"const int c = {value()};")
    for _ in range(rng.randint(1, 3)):
        lines.append(rng.choice(["", f"if (v & 1) a = {value()};", "b = a * 2;", "*&b += 1;", "a = (int)out[3] % 9;"]))
        guard = rng.choice(["if (1)", "if (a >= 0)", "if (a > 1 && a < 6)", "if (b < 0)", "if (u == 3)", "if (b != 8)",
                            "for (int k = 0; k < 2; k++, b--)"])  # fmt: skip
        use = rng.choice(["a / 4 + b % 8", "(a < 5) + (b & 7) * c", "i / (c | 1) + a", "(long)a + b + u"])
        lines += [guard + " {", f"#pragma omp {rng.choice(REGIONS)}", f"for (int i = 0; i < N; i++) out[i] += {use};",
                  "#pragma omp taskwait", "}"]  # fmt: skip
    return "\n".join(lines)


def math_loop(rng: random.Random) -> str:
    def call() -> str:
        argument = rng.choice(["in[i]", "in[i] + 1", "in[i] * in[i]", "(double)u", "v * 400.0", "1.0 / (u - 3)"])
        return rng.choice(["sqrt(@)", "sqrt(@)", "sqrt(@)", "log(@)", "exp(@)", "sin(@) * cos(@)"]).replace("@", argument)

    def statement() -> str:
        return rng.choice([f"reals[i] = {call()};", f"reals[i] += {call()};", f"if (in[i] > v) reals[i] = {call()};",
                           f"if (picks[i]) reals[i] = {call()};",
                           rng.choice(["errno = 0;", "out[i] += *watched;", "*watched = i;"])])  # fmt: skip

    statements = "\n".join(statement() for _ in range(rng.randint(1, 3)))
    return f"for (int i = 0; i < N - (u & 7); i++) {{\n{statements}\n}}"


def search(rng: random.Random) -> str:
    """Halving, in a table that may or may not be large enough to prefetch from, with a sum over what was found."""
    middle = rng.choice(["(low + high) / 2", "low + (high - low) / 2", "low + ((high - low) >> 1)"])
    step = rng.choice(["if (keys[middle] < wanted) low = middle + 1; else high = middle;",
                       "if (wanted >= keys[middle]) low = middle + 1; else high = middle;",
                       "if (keys[middle] == wanted) break; if (keys[middle] < wanted) low = middle + 1; else high = middle;"])  # fmt: skip
    return f"""const int *volatile hidden = sorted, *keys = hidden;
for (int i = 0; i < N; i++) {{
{rng.choice(["int", "long", "unsigned"])} low = v & 3, high = u & 1 ? KEYS : 99, middle = 0;
int wanted = i * (v + 4) * 77;
while (low < high) {{ middle = {middle}; {step} }}
out[i] += low + middle;
}}
double sum = 0;
for (int i = 0; i < N - (v & 31); i++) sum += in[i] * picks[i];
reals[0] = sum;"""


def main() -> None:
    rng = random.Random(int(sys.argv[1]))
    kinds = [region] * 4 + [math_loop] * 12 + [search] * 2
    print(PRELUDE)
    for k, kind in enumerate(kinds):
        print(f"__attribute__((noinline)) void part{k}(int u, int v, int *watched)\n{{\n{kind(rng)}\n}}")
    print("int main(void)\n{\nfor (int i = 0; i < N; i++) in[i] = (i * 37 + 50) % N - 1, picks[i] = i % 3;")
    print("for (int i = 0; i < KEYS; i++) sorted[i] = i / 2 * 5;")
    for k, kind in enumerate(kinds):
        for u in (3, rng.randint(-9, 9), rng.randint(-999, 999)):
            errors = "errno" if kind is math_loop else "0"
            print(f"errno = 0; part{k}({u}, {rng.randint(-3, 12)}, &errno); report({errors});")
    print("return 0;\n}")


if __name__ == "__main__":
    main()
