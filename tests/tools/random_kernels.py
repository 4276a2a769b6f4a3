"""Random kernels with divergent control flow must give gcc's results on simulated devices, at -O0 and -O2.

usage: random_kernels.py HEDDLE FOLDER FIRST_SEED COUNT DEVICE... [-- FLAG...]

Each kernel mixes values that all lanes share with values of their own, in every type, through branches, loops, jumps into
loops, calls of every kind and all address spaces. A kernel that differs stays in FOLDER.
"""

import random
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

BLOCKS, THREADS, RESULTS = 2, 70, 8
OUTPUT_BYTES = 8 * RESULTS * (BLOCKS * THREADS + 1)
INTEGERS = ["u8", "i8", "u16", "i16", "u32", "u32", "i32", "i32", "u64", "i64", "_Bool"]
TYPES = [*INTEGERS, "float", "double"]
NUMBERS = [0, 1, 2, 3, 7, 8, 16, 24, 31, 32, 33, 64, 65, 255, 1000, 0xFFFF, 0xFFFFFF, 2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**63]
REALS = ["0.0", "0.5", "1.0", "-2.0", "4.0", "3.25", "-1e3", "1e-40", "0.1", "1e30"]

PRELUDE = f"""
typedef unsigned char u8; typedef signed char i8; typedef unsigned short u16; typedef short i16;
typedef unsigned u32; typedef int i32; typedef unsigned long u64; typedef long i64;
#define APART __attribute__((noinline)) static
#ifdef __x86_64__
static u32 thread, block;
static u32 tile[{THREADS}][5];
#else
#include <gpuintrin.h>
#define thread __gpu_thread_id_x()
#define block __gpu_block_id_x()
static __gpu_local u32 tile[{THREADS}][5] __attribute__((loader_uninitialized));
#endif
static inline u64 bits(double x) {{ union {{ double x; u64 bits; }} u = {{x}}; return x == x ? u.bits : 1; }}
static inline i64 whole(double x) {{ return x > -9e18 && x < 9e18 ? (i64)x : 2; }}
static inline i32 small(float x) {{ return x > -2e9f && x < 2e9f ? (i32)x : 3; }}
"""

HOST = f"""
#ifdef __x86_64__
long write(int, const void *, unsigned long);
int main(void)
{{
    static u64 out[{OUTPUT_BYTES} / 8];
    for (block = 0; block < {BLOCKS}; block++)
        for (thread = 0; thread < {THREADS}; thread++)
            work(out, 12345);
    return write(1, out, sizeof out) != sizeof out;
}}
#else
__gpu_kernel void run(u64 *out, u32 n) {{ work(out, n); }}
#endif
"""


@dataclass
class Writer:
    """Writes one function. Variables named s... start out the same in all lanes."""

    random: random.Random
    callees: list[tuple[str, int]]
    variables: dict[str, str] = field(default_factory=dict)
    labels: int = 0

    def variable(self, shared: bool) -> str:
        return self.random.choice([name for name in self.variables if not shared or name[0] == "s"])

    def leaf(self, kind: str, shared: bool) -> str:
        pick = self.random
        if pick.random() < 0.25:
            return f"({kind}){pick.choice(['', '', '-'])}{pick.choice([*NUMBERS, pick.getrandbits(64)])}ul"
        name = self.variable(shared)
        if self.variables[name] in ("float", "double"):
            name = f"{pick.choice(['bits', 'whole', 'small'])}({name})"
        return f"({kind}){name}"

    def real(self, kind: str, depth: int, shared: bool) -> str:
        pick, suffix = self.random, "f" * (kind == "float")
        if depth <= 0:
            return f"({kind}){pick.choice([pick.choice(REALS), self.variable(shared), self.variable(shared)])}"
        forms = ["({} + {})", "({} - {})", "({} * {})", "({} / {})", "(- {})", f"__builtin_fabs{suffix}({{}})"]
        forms += [f"__builtin_{name}{suffix}({{}})" for name in ("sqrt", "floor", "trunc")]
        forms += [f"__builtin_fma{suffix}({{}}, {{}}, {{}})", f"({self.condition(depth - 1, shared)} ? {{}} : {{}})"]
        form = pick.choice([*forms, f"({kind}){self.value(pick.choice(TYPES), depth - 1, shared)}"])
        return form.format(*(self.real(kind, depth - 1, shared) for _ in range(form.count("{}"))))

    def integer(self, kind: str, depth: int, shared: bool) -> str:
        pick = self.random
        if depth <= 0 or pick.random() < 0.1:
            return self.leaf(kind, shared)
        bits = 64 if kind[1:] == "64" else 32
        wide, long = f"u{bits}", "l" * (bits == 64)
        a, b = (self.integer(pick.choice([kind, kind, *INTEGERS[::3]]), depth - pick.randint(1, 2), shared) for _ in "ab")
        a, b = f"({kind}){a}", f"({kind}){b}"
        count = pick.choice([f"({b} & {bits - 1})", str(pick.randrange(bits))])
        forms = [f"({wide}){a} {operator} ({wide}){b}" for operator in "++-**&|^"]
        forms += [f"({wide}){a} << {count}", f"{a} >> {count}", f"~({wide}){a} & {b}", f"{a} < {b} ? {a} : {b}"]
        forms += [f"({wide}){a} << {count} | ({wide}){a} >> (-{count} & {bits - 1})", f"{a} < 0 ? -({wide}){a} : {a}"]
        forms += [f"{a} {operator} {pick.choice([3, 7, 8, 10, 1000, 65537])}" for operator in "/%"]
        forms += [f"({b} == 0 || {b} == ({kind})-1) ? {a} : {a} {pick.choice('/%')} {b}"]
        forms += [f"__builtin_{pick.choice(['popcount', 'clz', 'ctz'])}{long}(({wide}){a} | 256)", f"__builtin_bswap{bits}({a})"]
        forms += [f"table[{a} & 15]", f"((const {kind.replace('_Bool', 'u8')} *)table)[{a} & 15]"]
        forms += [] if shared else [f"local[{a} & 3]", f"tile[thread][{a} & 3]", f"*p + mine[{a} & 3]"]
        if pick.random() < 0.15:
            return f"({kind})({self.condition(depth - 1, shared)}{pick.choice(['', f' ? {a} : {b}'])})"
        return f"({kind})({pick.choice(forms)})"

    def value(self, kind: str, depth: int, shared: bool) -> str:
        return self.integer(kind, depth, shared) if kind in INTEGERS else self.real(kind, depth, shared)

    def condition(self, depth: int, shared: bool) -> str:
        pick, kind = self.random, self.random.choice(TYPES)
        if depth > 0 and pick.random() < 0.3:
            a, b = self.condition(depth - 1, shared or pick.random() < 0.3), self.condition(depth - 1, shared)
            return f"({pick.choice(['', '!'])}{a} {pick.choice(['&&', '||', '&', '|', '^'])} {b})"
        if pick.random() < 0.4:
            return f"(({self.integer('u32', depth, shared)} & {1 << pick.randrange(6)}) != 0)"
        return f"({self.value(kind, depth, shared)} {pick.choice(['<', '<=', '>', '==', '!='])} {self.value(kind, 0, shared)})"

    def simple(self) -> str:
        pick, shared = self.random, self.random.random() < 0.35
        name = self.variable(shared)
        word, index = self.integer("u32", 2, shared), f"{self.integer('u32', 1, shared)} & 3"
        if pick.random() < 0.7:
            value = self.value(self.variables[name], 3, shared)
            return f"{name} {pick.choice(['=', '^=']) if self.variables[name] in INTEGERS else '='} {value};"
        places = [f"local + ({index})", f"(u32 *)&tile[thread][{index}]", f"mine + ({index})"]
        forms = [f"*({pick.choice(places)}) += {word};", f"p = {pick.choice(places)};", f"*p ^= {word};"]
        forms += [f"((u8 *)mine)[{index}] = {word};", f"mine[0] += {word}; mine[1] = mine[2] ^ mine[3];"]
        forms += [f"__atomic_fetch_{pick.choice(['add', 'xor', 'nand'])}({pick.choice(['p', '(u8 *)p'])}, {word}, 0);"]
        forms += [f"__atomic_fetch_add(out + ({index}), {word}, 0);"]
        for callee, count in self.callees:
            target = pick.choice([callee, f"({self.condition(0, shared)} ? {callee} : {callee}_twin)"])
            forms += [f"v0 ^= {target}(out, {', '.join(self.integer('u64', 0, shared) for _ in range(count))});"]
        return pick.choice(forms)

    def block(self, depth: int, in_loop: bool) -> str:
        return "{\n" + "".join(self.statement(depth, in_loop) + "\n" for _ in range(self.random.randint(1, 3))) + "}"

    def statement(self, depth: int, in_loop: bool) -> str:
        pick, shared = self.random, self.random.random() < 0.4
        kind = pick.choice(["simple"] * 4 + ["if", "if", "else", "for", "do", "switch", "leave", "tangle", "array"]) if depth else "simple"
        if kind == "simple":
            return self.simple()
        test, count = self.condition(1, shared), f"({self.integer('u32', 1, shared)} & 3)"
        self.labels += 1
        k = f"k{self.labels}"
        if kind == "leave":
            return f"if {test} {pick.choice(['break', 'continue'] * 2 * in_loop + ['goto done'])};"
        first, second = (self.block(depth - 1, in_loop or kind in ("for", "do")) for _ in "ab")
        return {
            "if": f"if {test} {first}",
            "else": f"if {test} {first} else {second}",
            "for": f"for (u32 {k} = 0; {k} < {count}; {k}++) {{ {first} s0 += {k}; }}",
            "do": f"{{ int {k} = 0; do {first} while (++{k} < 3 && {test}); v0 += {k}; }}",
            "switch": f"switch ({count}) {{ case 0: {first} case 2: {self.simple()} break; default: {second} }}",
            "tangle": f"{{ int {k} = 0; if {test} goto b{k}; a{k}: {first} b{k}: {second} if (++{k} < {count}) goto a{k}; }}",
            "array": f"{{ u32 {k} = {count}; volatile u32 a[{k} + 1]; a[{k}] = s0; {first} v0 += a[{k}]; }}",
        }[kind]

    def body(self, own: list[str], common: list[str], statements: int) -> str:
        """Starts the variables from those expressions, and leaves a digest of them in `sum`."""
        pick = self.random
        self.variables = {"s0": "u32", "v0": "u64"}
        for letter in "sv":
            self.variables |= {f"{letter}{i}": pick.choice(TYPES) for i in range(1, pick.choice([3, 6, 6, 12, 12, 90]))}
        lines = [f"u32 *mine = (u32 *)(out + {RESULTS} * (1 + block * {THREADS} + thread)), *p = mine;"]
        lines += [f"u32 local[4] = {{1, 2, {pick.choice(own)}}};"]
        for name, kind in self.variables.items():
            seed = pick.choice(common if name[0] == "s" else own)
            lines += [f"{kind} {name} = ({seed} + 1) * {pick.getrandbits(64)}ul >> {pick.choice([0, 20, 40, 56, 63])};"]
        lines += [self.statement(3, False) for _ in range(statements)]
        lines += ["done:; u64 sum = local[0] + local[1] + local[2] + local[3] + tile[thread][s0 & 3];"]
        lines += [f"sum = sum * 31 + {name if kind in INTEGERS else f'bits({name})'};" for name, kind in self.variables.items()]
        return "\n".join(lines)


def program(seed: int) -> str:
    pick = random.Random(seed)
    parts = [PRELUDE, f"static const u64 table[16] = {{{', '.join(f'{pick.getrandbits(64)}ul' for _ in range(16))}}};"]
    callees: list[tuple[str, int]] = []
    for name in ["f", "g"][: pick.choice([0, 0, 1, 2])]:
        arguments = [f"x{i}" for i in range(pick.choice([1, 3, 18]))]
        head = f"(u64 *out, u64 {', u64 '.join(arguments)})"
        body = Writer(pick, callees[:]).body(arguments, ["block"], 2)
        parts += [f"APART u64 {name}{head}\n{{\n{body}\nreturn sum;\n}}"]
        again = f"{name}_twin(out, {', '.join(['x0 & x0 - 1 & 7', *arguments[1:]])})"
        parts += [f"APART u64 {name}_twin{head} {{ return x0 ? {again} * 3 + x0 : {arguments[-1]}; }}"]
        callees.append((name, len(arguments)))
    body = Writer(pick, callees).body(["thread", "thread / 16", "(thread ^ n)"], ["n", "block", "table[n & 15]"], 7)
    clear = "for (int k = 0; k < 4; k++) tile[thread][k] = k;"
    parts += [f"static inline void work(u64 *out, u32 n)\n{{\n{clear}\n{body}\n((u64 *)mine)[7] = sum;\n}}", HOST]
    return "\n".join(parts)


def differences(heddle: str, source: Path, devices: list[str], flags: list[str]) -> list[str]:
    common = ["-w", "-ffp-contract=off", "-fno-strict-aliasing"]
    host, found = source.with_name("host"), source.with_name("found")
    subprocess.run(["gcc", *common, source, "-lm", "-o", host], check=True)
    expected = subprocess.run([host], capture_output=True, check=True).stdout
    shape = ["--grid", str(BLOCKS), "--block", str(THREADS), f"out:{found}:{OUTPUT_BYTES}", "u32:12345"]
    faults = []
    for device in devices:
        for level in ("-O0", "-O2"):
            command = [heddle, "launch", str(source), "run", "--device", device, level, "-fverify", *common, *flags, *shape]
            ran = subprocess.run(command, capture_output=True, text=True, check=False, timeout=300)
            if ran.returncode or found.read_bytes() != expected:
                faults.append(f"{source}, {device}, {level}: {ran.stderr[:300].strip() or 'differs'}")
    return faults


def main() -> int:
    arguments = [*sys.argv[1:], "--"]
    heddle, folder, first, count, *devices = arguments[: arguments.index("--")]
    Path(folder).mkdir(parents=True, exist_ok=True)
    differing = 0
    for seed in range(int(first), int(first) + int(count)):
        source = Path(folder).resolve() / f"{seed}.c"
        source.write_text(program(seed))
        if faults := differences(heddle, source, devices, arguments[arguments.index("--") + 1 : -1]):
            print("\n".join(faults), flush=True)
            differing += 1
        else:
            source.unlink()
    print(f"{count} compared, {differing} differ")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
