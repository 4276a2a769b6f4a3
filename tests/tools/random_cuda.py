#!/usr/bin/env python3
"""random_cuda.py FIRST COUNT: prints a CUDA program with one random kernel for each of these seeds.

The program prints a checksum for each kernel. No kernel has a race, and all of its sums are exact, so every device must
print the same. A kernel depends only on its own seed: to study one, ask for it alone.
"""

import random
import sys
from dataclasses import dataclass, replace

PRELUDE = r"""#include <cuda_fp16.h>
#include <stdio.h>
typedef unsigned u32;
typedef unsigned long long u64;
enum { TABLE = 256, COUNTERS = 16 };

struct Record {
    char tag;
    short small;
    float real;
    u64 big;
    u32 words[3];
};

struct Totals {
    u32 counters[6][COUNTERS];
    float reals[COUNTERS];
    u64 sum;
    int lock, locked;
};

/* What a thread's functions share. */
struct Place {
    u32 t, lane, size;
    const u32 *table;
    u32 *cells, *dynamic, *global, *tallies;
    Record *records;
    Totals *totals;
};

__device__ u32 mix(u32 h, u32 x) { return (h ^ h >> 15) * 0x2c1b3c6du + x; }
__device__ u32 fold(u64 x) { return (u32)x + 3 * (u32)(x >> 32); }
__device__ Record record_of(u32 x)
{
    return {(char)x, (short)(x >> 5), (float)(x & 1023), (u64)x << 9, {x, ~x, x / 3}};
}
__device__ u32 digest(Record r)
{
    return r.tag + r.small + (int)r.real + fold(r.big) + r.words[0] * r.words[1] + r.words[2];
}
__device__ u32 descend(u32 n, u32 x) { return n < 2 ? x + n : descend(n - 1, x * 3) ^ descend(n / 3, x + 1) >> 1; }

static u32 *table, *results;
static Totals *totals;

static void report(int seed, u32 threads)
{
    static u32 words[2 * 4 * 1024 + sizeof(Totals) / 4];
    cudaMemcpy(words, results, 8 * threads, cudaMemcpyDeviceToHost);
    int error = cudaMemcpy(words + 2 * threads, totals, sizeof(Totals), cudaMemcpyDeviceToHost);
    u64 sum = 0;
    for (u32 i = 0; i < 2 * threads + sizeof(Totals) / 4; i++)
        sum = (sum ^ sum >> 29) * 0x9e3779b97f4a7c15 + words[i];
    printf("%d: %016llx %d\n", seed, sum, error);
    fflush(stdout);
    cudaMemset(results, 0, sizeof words);
    cudaMemset(totals, 0, sizeof(Totals));
}
"""

MAIN = """
int main()
{
    u32 words[TABLE];
    for (u32 i = 0; i < TABLE; i++)
        words[i] = i * i * 0x9e3779b1u >> i %% 29;
    cudaMalloc(&table, sizeof words);
    cudaMalloc(&results, 8 * 4 * 1024 + sizeof(Totals));
    cudaMalloc(&totals, sizeof(Totals));
    cudaMemcpy(table, words, sizeof words, cudaMemcpyHostToDevice);
    cudaMemset(results, 0, 8 * 4 * 1024 + sizeof(Totals));
    cudaMemset(totals, 0, sizeof(Totals));
%s
    cudaFree(table), cudaFree(results), cudaFree(totals);
}"""

INTEGERS = ["bool", "signed char", "unsigned char", "short", "unsigned short", "int", "u32", "long long", "u64"]
REALS = ["float", "double", "half"]
SHAPES = [(1,), (7,), (31,), (32,), (33,), (48,), (64,), (64,), (96,), (100,), (128,), (256,), (8, 8), (16, 4), (32, 2),
          (32, 3), (5, 7), (3, 23), (1, 40), (33, 3), (16, 16), (4, 4, 4), (3, 5, 7),
          (2, 1, 19), (32, 2, 2), (8, 3, 2)]  # fmt: skip
GRIDS = [(1,), (2,), (3,), (2, 2), (1, 1, 2)]
# Each kernel has only some, since one of them may decide the form in which a device runs all of it.
FEATURES = {"barriers": 0.7, "warps": 0.6, "returns": 0.3, "atomics": 0.4, "arrays": 0.5, "records": 0.4, "calls": 0.5,
            "volatile": 0.15, "meetings": 0.25, "recursion": 0.08, "locks": 0.05}  # fmt: skip


@dataclass(frozen=True)
class Scope:
    depth: int
    variables: tuple[tuple[str, str], ...] = ()  # name and type
    counters: tuple[str, ...] = ()  # which differ by thread
    uniforms: tuple[str, ...] = ()  # which do not
    mask: str | None = None  # the lanes of the warp that are here, if that is known
    has_block: bool = False  # all threads that have not returned are here
    may_return: bool = False
    may_break: bool = False

    def inner(self, **changes):
        return replace(self, depth=self.depth - 1, **changes)

    def divergent(self, mask=None, **changes):
        return self.inner(mask=mask, has_block=False, may_return=False, **changes)


class Kernel:
    def __init__(self, seed):
        self.seed = seed
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.features = {name for name, share in FEATURES.items() if self.chance(share)}
        self.shape, self.grid = ((*self.pick(sizes), 1, 1)[:3] for sizes in (SHAPES, GRIDS))
        self.size = self.shape[0] * self.shape[1] * self.shape[2]
        self.functions = []
        self.names = 0

    def chance(self, share):
        return self.random.random() < share

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    # ---- Expressions, all of type u32 ----

    def uniform(self, scope):
        x = self.pick([*scope.uniforms, "blockIdx.x", "blockDim.x", "blockIdx.y", str(self.random.randrange(9))])
        return self.pick([f"(u32){x}", f"({x} + {self.random.randrange(5)}u)", f"p.table[{x} % TABLE]"])

    def read(self, name, kind):
        if kind in REALS:
            return f"(u32)(int)(float){name}"
        return f"fold({name})" if kind in ("long long", "u64") else f"(u32){name}"

    def leaf(self, scope):
        if self.chance(0.5):
            return self.read(*self.pick(scope.variables))
        if self.chance(0.3):
            return self.uniform(scope)
        return self.pick(["h", "h", "p.t", "p.lane", "threadIdx.x", "threadIdx.y", "threadIdx.z", *scope.counters])

    def value(self, scope, depth=2):
        if not depth or self.chance(0.2):
            return self.leaf(scope)
        a, b, n = self.value(scope, depth - 1), self.value(scope, depth - 1), self.random.randrange(1, 32)
        if self.chance(0.15):
            return f"({self.test(scope, depth - 1)} ? {a} : {b})"
        return self.pick([
            f"({a} {self.pick('+-*^|&')} {b})", f"({a} + {b})", f"({a} >> {n})", f"({a} << ({b} & 31))", f"({a} % {n})",
            f"(u32)((int){a} >> {n})", f"({a} / ({b} | 1))", f"(u32)((int){a} % (int)({b} % 99 + 1))", f"min({a}, {b})",
            f"(u32)max((int){a}, (int){b})", f"p.table[{a} % TABLE]", f"p.table[(p.t + {n}) % TABLE]",
            f"(u32)__popc({a})", f"__umulhi({a}, {b})", f"(u32)__clz({a})",
            f"__float_as_uint(sqrtf({a}) / ({b} % 77 + 1))",
            f"fold(__double_as_longlong((int){a} / 7.0))", f"fold((u64){a} * {b} >> {n})",
        ])  # fmt: skip

    def test(self, scope, depth=1):
        a, b, n = self.value(scope, depth), self.value(scope, depth), self.random.randrange(2, 6)
        bound = self.random.randrange(self.size + 1)
        return self.pick([f"{a} % {n} == 0", f"({a} >> {n} & 1)", f"{a} < {b}", f"(int){a} > (int){b}",
                          f"p.t < {bound}", f"p.lane % {n}", f"threadIdx.x < {bound}",
                          f"({a} & 1 && {b} % 3)"])  # fmt: skip

    def of_type(self, kind, scope):
        a, b = self.value(scope), self.value(scope, 1)
        if kind in REALS:
            return f"({kind})(float)({a} & 31) {self.pick('+-*')} ({kind})(float)((int)({b} & 31) - 9)"
        return f"({kind})((u64){a} << 21 ^ {b})" if kind in ("long long", "u64") else f"({kind})({a})"

    # ---- Statements that a thread runs by itself ----

    def assign(self, scope):
        name, kind = self.pick(scope.variables)
        return self.pick([f"{name} = {self.of_type(kind, scope)};", f"h = mix(h, {self.value(scope)});"])

    def use_own_memory(self, scope):
        return f"p.global[p.t] {self.pick(['=', '+=', '^='])} {self.value(scope)};"

    def use_array(self, scope):
        kind, size, array = self.pick(INTEGERS[1:] + REALS), self.random.randrange(2, 9), self.name("array")
        index = [self.pick([self.value(scope, 1), self.uniform(scope)]) for _ in range(2)]
        return f"""{{ {kind} {array}[{size}];
for (int i = 0; i < {size}; i++) {array}[i] = ({kind})(float)((h >> i) % 100);
{array}[{index[0]} % {size}] = {self.of_type(kind, scope)};
{self.block(scope.inner(), 1)}
h += {self.read(f"{array}[{index[1]} % {size}]", kind)}; }}"""

    def copy_records(self, scope):
        a, b = self.name("record"), self.name("record")
        return f"""{{ Record {a} = record_of({self.value(scope)}), {b} = record_of(h);
({self.test(scope)} ? {a} : {b}).words[{self.pick(["1", "h % 3"])}] += {self.value(scope)};
{self.block(scope.inner(), 1)}
{self.pick([f"if ({self.test(scope)}) {a} = {b};", f"{a} = {self.test(scope)} ? {b} : {a};"])}
h += digest({a}) - {b}.small; }}"""

    def update_atomically(self, scope):
        at, x = self.pick([f"{self.value(scope, 1)} % COUNTERS", "0"]), self.value(scope)
        row = self.random.randrange(4)
        return self.pick([
            f"atomic{['Add', 'Xor', 'Max', 'Or'][row]}(&p.totals->counters[{row}][{at}], {x});",
            f"atomicInc(&p.totals->counters[4][{at}], 1000);",
            f"atomicAdd(&p.totals->reals[{at}], (float)({x} & 3));",
            f"atomicAdd(&p.totals->sum, (u64){x} << 7);",
            f"atomicAdd(&p.tallies[{at}], {x});",
            f"atomicAdd(&p.tallies[{at}], 1);",
            f"if (p.t % 8 == 1) for (u32 *at = &p.totals->counters[5][{at}], old = 0, seen;"
            f" (seen = atomicCAS(at, old, old + {x})) != old;) old = seen;",
        ])  # fmt: skip

    def take_lock(self, scope):
        return f"""if (p.t % 16 < 2) {{ while (atomicCAS(&p.totals->lock, 0, 1)) {{}}
__threadfence(); *(volatile int *)&p.totals->locked += {self.value(scope)} & 255; __threadfence();
atomicExch(&p.totals->lock, 0); }}"""

    def recurse(self, scope):
        return f"h += descend({self.value(scope, 1)} % 5, h);"

    def leave_loop(self, scope):
        return f"if ({self.test(scope)}) {self.pick(['break', 'continue'])};"

    def branch(self, scope):
        other = f" else {self.block(scope.divergent(), 2)}" if self.chance(0.5) else ""
        return f"if ({self.test(scope)}) {self.block(scope.divergent(), 2)}{other}"

    def switch(self, scope):
        inner = scope.divergent(may_break=False)
        arms = [f"case {k}: {self.block(inner, 1)}{self.pick([' break;', ' break;', ''])}" for k in (0, 1, 3)]
        return f"switch ({self.value(scope, 1)} % 5) {{\n" + "\n".join(arms) + f"\ndefault: {self.block(inner, 1)} }}"

    def loop(self, scope):
        i, n = self.name("i"), self.name("n")
        body = self.block(scope.divergent(counters=(*scope.counters, i), may_break=True), 3)
        return f"for (u32 {i} = 0, {n} = {self.value(scope, 1)} % 4; {i} < {n}; {i}++) {body}"

    def uniform_branch(self, scope):
        inner = scope.inner()
        return f"if ({self.uniform(scope)} % 2) {self.block(inner, 2)} else {self.block(inner, 2)}"

    def uniform_loop(self, scope):
        i = self.name("i")
        body = self.block(scope.inner(uniforms=(*scope.uniforms, i), may_break=False), 3)
        return f"for (u32 {i} = 0; {i} < {self.pick(['2', '3', self.uniform(scope) + ' % 4'])}; {i}++) {body}"

    def call(self, scope):
        name, (variable, kind) = self.name(f"f{self.seed}_"), self.pick(scope.variables)
        inner = Scope(scope.depth - 1, (("x", kind),), (), ("u",), scope.mask and "mask", scope.has_block)
        body = self.block(inner, 3)
        mark, place = self.pick(["", "__noinline__ "]), self.pick(["Place", "const Place &"])
        self.functions.append(f"""{mark}__device__ u32 {name}({place} p,
u32 h, {kind} &x, u32 u, u32 mask) {{\n{body}\nif ({self.test(inner)}) return h;\nreturn {self.value(inner)}; }}""")
        return f"h += {name}(p, h, {variable}, {self.uniform(scope)}, {scope.mask or 0});"

    # ---- Statements of a warp ----

    def members(self, scope):
        """Lanes that have returned, or never were, may be named."""
        return "~0u" if scope.mask == "live" and self.chance(0.5) else scope.mask

    def across_lanes(self, scope):
        """Gives a function that spells one operation, with other operands each time."""
        mask, members, width = scope.mask, self.members(scope), self.pick([32, 32, 32, 16, 4, 2])
        kind, n = self.pick(["u32", "u32", "float", "double", "u64", "half"]), self.random.randrange(1, width)
        place, first = f"p.lane % {width}", f"(p.lane & -{width})"
        key = self.pick([f"{n}u", f"({self.value(scope, 1)} % {width})"])
        name, amount, source = self.pick([
            ("shfl", key, f"{first} + {key}"),
            ("shfl_xor", n, f"p.lane ^ {n}"),
            ("shfl_up", n, f"{place} < {n} ? p.lane : p.lane - {n}"),
            ("shfl_down", n, f"{place} + {n} < {width} ? p.lane + {n} : p.lane"),
        ])  # fmt: skip
        vote, combine = self.pick(["ballot", "ballot", "any", "all"]), self.pick(["add", "min", "xor"])

        def shuffle():
            x = f"({kind})({self.of_type(kind, scope)})"
            return f"""{{ {kind} got = __{name}_sync({members}, {x}, {amount}, {width});
if ({mask} >> ({source}) & 1) h = mix(h, {self.read("got", kind)}); }}"""

        return self.pick([
            shuffle, shuffle, shuffle,
            lambda: f"h = mix(h, __{vote}_sync({members}, {self.test(scope)}));",
            lambda: f"h = mix(h, __{vote}_sync({members}, {self.test(scope)}));",
            lambda: f"h += __match_any_sync({mask}, {self.value(scope)} % 3);",
            lambda: f"h += __reduce_{combine}_sync({mask}, {self.value(scope)});",
        ])  # fmt: skip

    def warp_operation(self, scope):
        return self.across_lanes(scope)()

    def exchange_in_warp(self, scope):
        sync = f"__syncwarp({self.members(scope)});"
        return f"""p.cells[p.t] = {self.value(scope)}; {sync}
{{ u32 other = p.lane ^ {self.random.randrange(1, 32)};
if ({scope.mask} >> other & 1) h += p.cells[p.t - p.lane + other]; }} {sync}"""

    def split_warp(self, scope):
        taken, mask, rest = self.name("taken"), self.name("mask"), self.name("mask")
        first, second = (self.block(scope.divergent(each, may_break=False), 2) for each in (mask, rest))
        return f"""{{ bool {taken} = {self.test(scope)};
u32 {mask} = __ballot_sync({scope.mask}, {taken}), {rest} = {scope.mask} & ~{mask};
if ({taken}) {first} else {second} }}"""

    def tile(self, scope):
        mask, size = self.name("mask"), self.pick([2, 8, 16])
        body = self.block(scope.divergent(mask, may_break=False), 2)
        return f"{{ u32 {mask} = {scope.mask} & {2**size - 1}u << (p.lane & -{size});\nif (p.t / {size} % 3) {body} }}"

    def warp_branch(self, scope):
        test = self.pick(["p.t < 32", "p.t / 32 % 2", f"__any_sync({scope.mask}, {self.test(scope)})"])
        return f"if ({test}) {self.block(scope.divergent(scope.mask, may_break=False), 2)}"

    def warp_loop(self, scope):
        i, n, mask = self.name("i"), self.name("n"), self.name("mask")
        body = self.block(scope.divergent(mask, counters=(*scope.counters, i), may_break=False), 2)
        return f"""for (u32 {i} = 0, {n} = {self.value(scope, 1)} % 4, {mask} = {scope.mask};
{mask} = __ballot_sync({mask}, {i} < {n}), {i} < {n}; {i}++) {body}"""

    def meet(self, scope):
        spell, alone = self.across_lanes(scope), scope.divergent(may_break=False)
        if self.chance(0.5):
            ways = [f"{{ {self.block(alone, 1)}\n{spell()}\n{self.block(alone, 1)} }}" for _ in range(2)]
            return f"if ({self.test(scope)}) {ways[0]} else {ways[1]}"
        i, turn = self.name("i"), self.name("turn")
        return f"""for (u32 {i} = 0, {turn} = {self.value(scope, 1)} % 3;
{i} < {self.pick(["3", "3 + n % 2" if "n" in scope.uniforms else "4"])}; {i}++) {{
{self.block(alone, 1)}\nif ({i} == {turn}) {spell()} }}"""

    # ---- Statements of a block ----

    def other_thread(self, scope):
        return self.pick([f"{self.value(scope, 1)} % p.size", "(p.t + 1) % p.size", "p.size - 1 - p.t", "0"])

    def exchange(self, scope):
        other = self.other_thread(scope)
        array = self.pick(["p.cells", "p.dynamic", "p.global"])
        write, read = f"{array}[p.t] = {self.value(scope)};", f"{array}[{other}]"
        if "records" in self.features and self.chance(0.3):
            write, read = f"p.records[p.t] = record_of({self.value(scope)});", f"digest(p.records[{other}])"
        guard = f"if ({self.test(scope)}) " if self.chance(0.3) else ""
        return f"{guard}{write} __syncthreads();\nh = mix(h, {read}); __syncthreads();"

    def count(self, scope):
        return self.pick([
            f"h += __syncthreads_{self.pick(['count', 'and', 'or'])}({self.test(scope)});",
            f"__syncthreads(); h += p.tallies[{self.value(scope, 1)} % COUNTERS]; __syncthreads();",
        ])  # fmt: skip

    def add_in_tree(self, scope):
        return f"""p.dynamic[p.t] = {self.value(scope)}; __syncthreads();
for (u32 gap = {1 << self.size.bit_length() - 1}; gap; gap /= 2) {{
if (p.t < gap && p.t + gap < p.size) p.dynamic[p.t] += p.dynamic[p.t + gap]; __syncthreads(); }}
h += p.dynamic[0]; __syncthreads();"""

    def add_in_lockstep(self, scope):
        steps = " ".join(f"v[p.t] += v[p.t + {gap}];" for gap in (32, 16, 8, 4, 2, 1))
        return f"""p.cells[p.t] = {self.value(scope)}; __syncthreads();
if (p.t < 32) {{ volatile u32 *v = p.cells; {steps} }} __syncthreads(); h += p.cells[0]; __syncthreads();"""

    def leave(self, scope):
        leaves = self.pick([f"{self.test(scope)} && h % 3 == 0", f"p.t >= {self.random.randrange(self.size) + 1}"])
        update = "live = __ballot_sync(live, !leaves); " if scope.mask else ""
        return f"{{ bool leaves = {leaves}; {update}if (leaves) {{ *result = h; return; }} }}"

    # ---- The whole ----

    def block(self, scope, most):
        has, nests, lanes, whole = self.features.__contains__, scope.depth > 0, scope.mask, scope.has_block
        weights = {
            self.assign: 4,
            self.use_own_memory: 1,
            self.update_atomically: has("atomics") and 2,
            self.take_lock: has("locks") and 1,
            self.recurse: has("recursion") and 1,
            self.leave_loop: scope.may_break and 2,
            self.leave: scope.may_return and has("returns") and 1.5,
            self.use_array: nests and has("arrays") and 1,
            self.copy_records: nests and has("records") and 1,
            self.call: nests and has("calls") and 1.5,
            **dict.fromkeys([self.branch, self.loop, self.uniform_loop], nests and 1),
            **dict.fromkeys([self.switch, self.uniform_branch], nests and 0.4),
            self.warp_operation: lanes and 4,
            self.exchange_in_warp: lanes and 0.7,
            **dict.fromkeys([self.split_warp, self.tile, self.warp_branch, self.warp_loop], nests and lanes and 0.5),
            self.meet: nests and lanes and has("meetings") and 2,
            self.exchange: whole and has("barriers") and 3,
            **dict.fromkeys([self.count, self.add_in_tree], whole and has("barriers") and 0.7),
            # Lanes that make a call at different times stay apart in it on NVIDIA.
            self.add_in_lockstep: scope.may_return and has("volatile") and 1.5,
        }
        makers = self.random.choices(
            list(weights), [weight or 0 for weight in weights.values()], k=self.random.randint((most + 1) // 2, most)
        )
        return "{\n" + "\n".join(make(scope) for make in makers) + "\n}"

    def source(self):
        variables = tuple((self.name("v"), self.pick(INTEGERS + REALS)) for _ in range(self.random.randint(1, 5)))
        mask = "live" if self.features & {"warps", "meetings"} else None
        body = self.block(Scope(3, variables, (), ("n",), mask, has_block=True, may_return=True), 7)
        text = body + "".join(self.functions)
        starts = {
            "p.cells": f"for (u32 i = t; i < {self.size + 64}; i += size) cells[i] = i;",
            "p.dynamic": "dynamic[t] = h;",
            "p.records": "records[t] = record_of(t);",
            "p.tallies": "for (u32 i = t; i < COUNTERS; i += size) tallies[i] = 0;",
        }
        start = "\n".join(code for used, code in starts.items() if used in text)
        size = self.pick([self.size, "blockDim.x * blockDim.y * blockDim.z"])
        rank = "(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x"
        tallies = "__syncthreads(); h += tallies[t % COUNTERS];" if "p.tallies" in text else ""
        return f"""{chr(10).join(self.functions)}
__global__ void k{self.seed}(u32 *results, const u32 *{self.pick(["", "__restrict__ "])}table, Totals *totals, u32 n) {{
__shared__ u32 cells[{self.size + 64}], tallies[COUNTERS];
__shared__ Record records[{self.size}];
extern __shared__ u32 dynamic[];
u32 size = {size}, t = {"threadIdx.x" if self.size == self.shape[0] else rank};
u32 *own = results + 2 * size * ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x), *result = own + t;
u32 h = mix(t + 1, blockIdx.x) * n, live = size - (t & -32) < 32 ? (1u << size % 32) - 1 : ~0u;
const Place p = {{t, t % 32, size, table, cells, dynamic, own + size, tallies, records, totals}};
{start}{" __syncthreads();" if start else ""}
{" ".join(f"{kind} {name} = ({kind})(float)(h % {17 + i});" for i, (name, kind) in enumerate(variables))}
{body}
{tallies}
*result = h + {" + ".join(self.read(*variable) for variable in variables)};
}}"""

    def launch(self):
        threads = self.size * self.grid[0] * self.grid[1] * self.grid[2]
        shape = f"dim3{self.grid}, dim3{self.shape}, {4 * self.size}"
        arguments = f"results, table, totals, {self.seed % 7 + 1}"
        return f"    k{self.seed}<<<{shape}>>>({arguments}), report({self.seed}, {threads});"


def main():
    first, count = map(int, sys.argv[1:])
    kernels = [Kernel(seed) for seed in range(first, first + count)]
    print(PRELUDE, *(kernel.source() for kernel in kernels), sep="\n")
    print(MAIN % "\n".join(kernel.launch() for kernel in kernels))


if __name__ == "__main__":
    main()
