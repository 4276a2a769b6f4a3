"""The machine code that ptxas makes of the loops of bench/*.c, beside that of their CUDA twins. It needs no card."""

import re
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .common import BENCH, Options, print_table, require, run

PROCESSOR = "sm_90"
INSTRUCTION_BYTES = 16
OPCODE_MASK, NOP = 0xFFF, 0x918


@dataclass(frozen=True)
class Size:
    instructions: int  # of all of a program's kernels
    registers: int  # of the one with the most


def count_instructions(cubin: bytes) -> int:
    """Those of the executable sections, but for the NOPs that pad them."""
    executable = 4
    (table,) = struct.unpack_from("<Q", cubin, 0x28)
    entry_size, section_count = struct.unpack_from("<HH", cubin, 0x3A)
    count = 0
    for section in range(section_count):
        flags, _, start, size = struct.unpack_from("<4Q", cubin, table + section * entry_size + 8)
        if flags & executable:
            words = (struct.unpack_from("<H", cubin, at)[0] for at in range(start, start + size, INSTRUCTION_BYTES))
            count += sum(word & OPCODE_MASK != NOP for word in words)
    return count


def assemble(modules: list[str], scratch: Path) -> Size:
    ptx, cubin = scratch / "kernel.ptx", scratch / "kernel.cubin"
    instructions = registers = 0
    for module in modules:
        ptx.write_text(module)
        command = ["ptxas", "-v", f"-arch={PROCESSOR}", str(ptx), "-o", str(cubin)]
        report = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
        registers = max(registers, *map(int, re.findall(r"Used (\d+) registers", report)))
        instructions += count_instructions(cubin.read_bytes())
    return Size(instructions, registers)


def our_modules(name: str, options: Options) -> list[str]:
    """A module of PTX for each target region."""
    compiled = options.scratch / "loop.o"
    run([options.heddle, "-O2", "-fopenmp", "-c", BENCH / f"{name}.c", "-o", compiled])
    listing = run([options.heddle, "inspect", compiled, "--device", f"sim:{PROCESSOR}"]).printed.decode()
    return re.split(r"^.*: __omp_\w+: \w+ mode.*\n", listing, flags=re.MULTILINE)[1:]


def twin_modules(name: str, options: Options) -> list[str]:
    ptx = options.scratch / "twin.ptx"
    run(["nvcc", "-O3", "-std=c++17", f"-arch={PROCESSOR}", "-ptx", BENCH / f"cuda/{name}.cu", "-o", ptx])
    return [ptx.read_text()]


def machine_code(options: Options) -> None:
    require("nvcc", "ptxas")
    sizes = {
        name: [assemble(modules(name, options), options.scratch) for modules in (our_modules, twin_modules)]
        for name in options.choose(source.stem for source in BENCH.glob("*.c"))
    }
    for figure in ("instructions", "registers"):
        pairs = {name: [getattr(size, figure) for size in pair] for name, pair in sizes.items()}
        rows = ((name, pair, pair[0] / pair[1]) for name, pair in pairs.items())
        print_table(f"SASS {figure} for {PROCESSOR}", ["Heddle", "nvcc", "Heddle over nvcc"], rows)
