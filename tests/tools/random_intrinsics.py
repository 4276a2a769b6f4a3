#!/usr/bin/env python3
"""Prints a program that calls x86 intrinsics on random inputs, and prints a hash of each one's results.

    random_intrinsics.py SEED EVERY [FLAG...]

The names and their types come from gcc's own <immintrin.h>: one in EVERY of those that the flags allow.
"""

import random
import re
import subprocess
import sys

# Parts of MMX, and what acts on the machine or gives no fixed result.
LEFT_OUT = re.compile(
    r"_MM_|_m_|_pi\d|_pu\d|cvtpi|2pi$|_mm_empty|undefined|cast\w+(128|256)_\w+(256|512)|csr|monitor|mwait|zeroall|zeroupper"
    r"|rdtsc|rdpmc|eflags|__pause|_bs[fr]|bit_scan|prefetch|fxsave|fxrstor|wbinvd|_mm_malloc|_mm_free"
)
FAMILIES = (
    "ia32 xmm emm pmm tmm smm popcnt wmm sha avx avx2 fma f16c bmi bmi2 lzcnt adx "
    "avx512f avx512vl avx512bw avx512vlbw avx512dq avx512vldq avx512cd avx512vnni avx512vnnivl"
).split()
UNMARKED_IMMEDIATE = r"gather|scatter|extract|insert|permute|shuffle|_round|blend|_cmp_|ro[lr]_|_ph|kshift"
ROUNDED = re.compile(r"_round(?!scale)|_round_")
DIRECTED = re.compile(r"(add|sub|mul|div|sqrt|scalef|cvt)_round(?!p[sh]_p[dhs]|ss_sd)")

PREAMBLE = r"""
#include <stdio.h>
#include <string.h>
#include <x86intrin.h>

static union { unsigned char bytes[64]; float floats[16]; double doubles[8]; int ints[16]; long long longs[8]; }
    __attribute__((aligned(64))) inputs[64], memory[16];
static unsigned long long state, hash;

static unsigned long long next(void)
{
    state = state * 6364136223846793005 + 1442695040888963407;
    return state >> 29 ^ state << 19;
}

/* Floats are never NaN, since compilers may exchange operands. Small numbers often come out equal. */
__attribute__((noinline)) static void fill(const char *kinds)
{
    for (int i = 0; kinds[i]; i++) {
        int is_small = next() % 3 == 0;
        for (int lane = 0; lane < 16; lane++) {
            long long small = (long long)(next() % 40) - 4;
            double real = is_small ? small + 0.5 : (double)(int)next() / (1 << next() % 31);
            if (kinds[i] == 'f')
                inputs[i].floats[lane] = (float)real;
            else if (kinds[i] == 'd')
                inputs[i].doubles[lane / 2] = real;
            else if (kinds[i] == 'q' || (kinds[i] == 'i' && is_small && i % 2))
                inputs[i].longs[lane / 2] = small;
            else
                inputs[i].ints[lane] = (int)(kinds[i] == 'w' || is_small ? small : (long long)next());
        }
    }
    for (int i = 0; i < 256; i++)
        memory[i / 16].ints[i % 16] = (int)next() & ~0x20002000;
}

__attribute__((noinline)) static void mix(const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 1099511628211;
}

static void run(const char *name, const char *kinds, void (*call)(void))
{
    state = 1, hash = 0;
    for (int round = 0; round < 12; round++) {
        fill(kinds);
        call();
        mix(memory, sizeof memory);
    }
    printf("%s %llx\n", name, hash);
}
"""


def declarations(flags: list[str]) -> list[tuple[str, str, list[str]]]:
    """Each intrinsic that the flags allow: its name, its result's type and its parameters."""
    command = ["gcc", "-O2", "-E", "-xc", "-", *flags]
    text = subprocess.run(command, input="#include <x86intrin.h>", text=True, capture_output=True, check=True).stdout
    found, is_ours = [], False
    lacking: list[bool] = []  # a header sets a target, until its pop_options, when the flags lack its feature
    pattern = r'^# \d+ "[^"]*/(\w+)\.h"|^#pragma GCC (target.*|pop_options)|^(?:extern|static) __inline([^{;]*?)\b(_\w+)\s*\(([^()]*)\)\s*\{'
    for header, pragma, head, name, parameters in re.findall(pattern, text, re.M):
        if header:
            is_ours = header.removesuffix("intrin") in FAMILIES
        elif pragma:
            lacking = [*lacking, "general-regs" not in pragma] if "target" in pragma else lacking[:-1]
        elif is_ours and not any(lacking) and not LEFT_OUT.search(name) and "__m64 _" not in parameters:
            result = re.sub(r"__attribute__\s*\(\(.*\)\)|^__", "", head, flags=re.S).strip()
            if result != "__m64":
                found.append((name, result, [" ".join(p.split()) for p in parameters.split(",") if p.strip() != "void"]))
    return found


def immediate(generator: random.Random, name: str, is_last: bool, kind: str) -> int:
    limits = (
        (r"gather|scatter", [1, 2, 4, 8]),
        (r"_cmp_ep", range(7)),
        (r"_cmp_|comi", range(32)),
        (r"extract[fi]32x4|insert[fi]32x4|extract[fi]64x2|insert[fi]64x2", range(4 if "512" in name else 2)),
        (r"(extract|insert)([fi]|_epi64)|_mm_(mask.?_)?(blend|permute|shuffle)_pd|256_.*shuffle_[fi]", range(2)),
        (r"(extract|insert)_|sha1rnds4", range(4)),
        (r"_round_[ps][sd]$|_pd$|_mm_blend_(ps|epi32)|range|alignr_epi[36]|_ph$|_sh$", range(12)),
        (r"s[lr][la]i|alignr|ro[lr]_|kshift", range(40)),
    )
    if is_last and ROUNDED.search(name) and not re.search(r"_mm(256)?_round_|ps_ph", name):
        return generator.choice([4, 8, 9, 10, 11] if DIRECTED.search(name) else [4, 8])
    if "MANTISSA" in kind:
        return generator.randrange(2)
    return generator.choice(next((values for pattern, values in limits if re.search(pattern, name)), range(256)))


def is_immediate(name: str, kind: str, is_last: bool) -> bool:
    is_unmarked = re.search(r"range|reduce_(round|[ps])", name) or (is_last and re.search(UNMARKED_IMMEDIATE, name))
    is_number = re.fullmatch(r"(const )?(unsigned )?int( const)?|unsigned", kind)
    return "ENUM" in kind or bool(is_number and ("const" in kind or is_unmarked))


def input_kind(name: str, kind: str, label: str) -> str:
    if "index" in label.lower() and re.search("gather|scatter", name):
        return "q" if "i64" in name.split("_")[-2] else "w"
    if re.fullmatch(r"__m\d+d|double", kind):
        return "d"
    return "f" if re.fullmatch(r"__m\d+|float", kind) else "i"


def test(generator: random.Random, name: str, result: str, parameters: list[str]) -> tuple[str, str]:
    """A function that calls the intrinsic once, and the kinds of its inputs."""
    arguments, kinds = [], ""
    for i, parameter in enumerate(parameters):
        kind, label = re.fullmatch(r"(.*?) ?(\w+)", parameter).groups()  # type: ignore[union-attr]
        is_last = i + 1 == len(parameters)
        if "*" in kind:
            arguments.append(f"(void *)&memory[{4 + i}]")
        elif is_immediate(name, kind, is_last):
            arguments.append(str(immediate(generator, name, is_last, kind)))
        else:
            arguments.append(f"*({kind} *)&inputs[{i}]")
        kinds += input_kind(name, kind.replace("const", "").strip(), label)
    call = f"{name}({', '.join(arguments)})"
    body = f"{call};" if result == "void" else f"{result} r = {call}; mix(&r, sizeof r);"
    return f"static void test{name}(void) {{ {body} }}", kinds


def main() -> None:
    generator, every = random.Random(int(sys.argv[1])), int(sys.argv[2])
    chosen = declarations(sys.argv[3:])[generator.randrange(every) :: every]
    tests = [(name, *test(generator, name, result, parameters)) for name, result, parameters in chosen]
    print(PREAMBLE, *(function for _, function, _ in tests), "int main(void)\n{", sep="\n")
    print(*(f'    run("{name}", "{kinds}", test{name});' for name, _, kinds in tests), "}", sep="\n")


main()
