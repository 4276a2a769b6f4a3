"""ptx_types.py HEDDLE FOLDER [EVERY]: the simulator must take the same instructions as ptxas, type for type.

Each form below is tried with every type as its T. Where ptxas takes that, each operand in turn is replaced by every kind
of register and constant. EVERY takes a seeded sample of the replacements.
"""

import random
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

REGISTERS = ["pred", "b8", "u8", "s8", "b16", "u16", "s16", "f16", "b32", "u32", "s32", "f32", "b64", "u64", "s64", "f64"]
TYPES = [*REGISTERS, "bf16", "f16x2", "bf16x2", "s16x2"]
HELD_IN = {"bf16": "b16", "bf16x2": "b32", "s16x2": "b32"}
CONSTANTS = ["1", "0f3F800000", "0d3FF0000000000000"]
HEADER = [".version 8.1", ".target sm_90", ".address_size 64", ".entry k() {"]
HEADER += [f".reg .{name} %{name};" for name in [*REGISTERS, "f16x2"]]

UNARY = "mov abs neg not cnot brev rsqrt.approx sin.approx lg2.approx tanh.approx sqrt.rn rcp.rn"
BINARY = "add sub addc min max rem and or xor copysign mul24.lo"
ON_ANY = [
    *(f"{name}.T %T, %T" for name in UNARY.split()),
    *(f"{name}.T %T, %T, %T" for name in BINARY.split()),
    *(f"{name}.T %T, %T, %T, %T" for name in ["sad", "fma.rn", "prmt", "mad24.hi"]),
    *(f"{name}.T %T, %T, %u32" for name in ["shl", "shr", "szext.wrap", "bmsk.clamp"]),
    *(f"{name}.T %u32, %T" for name in ["popc", "clz", "bfind"]),
    *(f"atom.{name}.T %T, [%u64], %T" for name in ["and", "min", "exch", "inc"]),
    "atom.cas.T %T, [%u64], %T, %T",
    "bfe.T %T, %T, %u32, %u32",
    "bfi.T %T, %T, %T, %u32, %u32",
    "fns.T %T, %T, %u32, %s32",
    "shf.l.wrap.T %T, %T, %T, %u32",
    "selp.T %T, %T, %T, %pred",
    "slct.T.f32 %T, %T, %T, %f32",
    "testp.finite.T %pred, %T",
    "ld.global.T %T, [%u64]",
    "st.shared.T [%u32], %T",
    "ld.v2.T {%T, %T}, [%u64]",
    "shfl.sync.idx.T %T, %T, %T, %T, %u32",
    "match.any.sync.T %u32, %T, %u32",
    "redux.sync.min.T %T, %T, %u32",
    "vote.sync.ballot.T %T, %pred, %u32",
    "activemask.T %T",
    "bar.red.popc.T %T, %u32, %pred",
]
# These have modifiers that only some types take, which the simulator does not check.
ON_SOME = {
    "u8 u16 s32 u64 b32": ["mul.lo.T %T, %T, %T", "mad.hi.T %T, %T, %T, %T", "div.T %T, %T, %T", "atom.add.T %T, [%u64], %T"],
    "u8 s16 u32 s64": ["cvt.T.u16 %T, %u16", "cvt.rzi.T.f32 %T, %f32", "cvt.rn.f32.T %f32, %T", "cvt.rn.f16.T %f16, %T"],
    "f16 bf16 f32 f64 f16x2": ["mul.rn.T %T, %T, %T", "div.rn.T %T, %T, %T", "mad.rn.T %T, %T, %T, %T"],
    "b8 b16 u32 s64 f16 bf16 f32 f64": ["setp.eq.and.T %pred, %T, %T, %pred", "setp.lt.T %pred, %T, %T", "set.ne.u32.T %u32, %T, %T"],
    "f16 bf16": ["cvt.f32.T %f32, %T", "cvt.rn.T.f32 %T, %f32"],
    "f16x2 bf16x2": ["cvt.rn.T.f32 %T, %f32, %f32", "atom.add.noftz.T %T, [%u64], %T"],
    "f16x2": ["set.lt.T.T %T, %T, %T", "set.lt.u32.T %u32, %T, %T"],
    "u32 s32": ["mad.wide.T %u64, %T, %T, %u64", "dp4a.T.s32 %s32, %T, %s32, %s32", "dp2a.lo.T.u32 %s32, %T, %u32, %s32"],
    "u64": ["cvta.global.T %T, %T", "alloca.T %T, %T", "isspacep.shared %pred, %T", "@%pred mov.T %T, 0"],
    "b32 u32": ["mov.T %T, {%b16, %b16}", "mov.T {%b16, %b16}, %T"],
}


def instance(form: str, name: str) -> str:
    return form.replace("%T", f"%{HELD_IN.get(name, name)}").replace(".T", f".{name}")


def replacements(line: str) -> Iterator[str]:
    for position, operand in enumerate(re.finditer(r"%\w+", line)):
        before = line[: operand.start()]
        is_source = position and not before.endswith("[") and "{" not in before
        others = [f"%{name}" for name in REGISTERS] + CONSTANTS * bool(is_source and operand[0] != "%pred")
        if before.count("{") > before.count("}"):
            others.remove("%pred")  # which ptxas takes there for 32 bits
        for other in others:
            yield before + other + line[operand.end() :]


def write_module(path: Path, lines: list[str]) -> Path:
    path.write_text("\n".join([*HEADER, *(f"{line};" for line in lines), "}", ""]))
    return path


def refused_by_ptxas(folder: Path, lines: list[str]) -> set[str]:
    command = ["ptxas", "-arch=sm_90", str(write_module(folder / "all.ptx", lines)), "-o", "/dev/null"]
    errors = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    assert "Parsing error" not in errors, errors[-300:]
    return {lines[int(number) - len(HEADER) - 1] for number in re.findall(r"line (\d+); error", errors)}


def refusal_by_simulator(heddle: str, folder: Path, lines: list[str]) -> str | None:
    """Asks for a kernel that is not there, so that the module is only loaded."""
    command = [heddle, "launch", str(write_module(folder / "one.ptx", lines)), "absent", "--device", "sim:sm_90"]
    errors = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    return None if "has no kernel named" in errors else errors.strip()


def main() -> None:
    heddle, folder, every = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]) if len(sys.argv) > 3 else 1
    folder.mkdir(parents=True, exist_ok=True)
    lines = [instance(form, name) for form in ON_ANY for name in TYPES]
    lines += [instance(form, name) for names, forms in ON_SOME.items() for form in forms for name in names.split()]
    refused = refused_by_ptxas(folder, lines)
    lines = list(dict.fromkeys(lines + [other for line in lines if line not in refused for other in replacements(line)]))
    refused, rng = refused_by_ptxas(folder, lines), random.Random(1)

    taken = [line for line in lines if line not in refused]
    faults = []
    while why := refusal_by_simulator(heddle, folder, taken):
        place = re.search(r"line (\d+) of the PTX", why)
        assert place, why
        faults.append(f"{taken.pop(int(place[1]) - len(HEADER) - 1)}: {why}")
    sample = [line for line in lines if line in refused and not rng.randrange(every)]
    faults += [f"{line}: only ptxas refuses it" for line in sample if not refusal_by_simulator(heddle, folder, [line])]
    print(*faults, f"{len(taken)} taken, {len(sample)} refused, {len(faults)} disagree", sep="\n")
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
