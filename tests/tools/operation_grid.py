"""Runs LLVM's operations by types through Heddle, and compares each value with that of llc's code on the host.

The PTX must also pass ptxas, and llvm-mc must make the same bytes of AMD's text.
Prints each case that is refused or wrong, and fails if there is one. The cases are in
operation_cases.py. The whole grid takes minutes; --every N takes a seeded sample.
"""

import argparse
import hashlib
import random
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from operation_cases import CELL_BYTES, ELEMENTS, FLOAT_BITS, OPERANDS, ROW_BYTES, Case, Type, all_cases, random_bits

ROWS, BATCH = 64, 60
SAME_BYTES = Path(__file__).parent.parent / "amdgpu/Inputs/same-bytes"
HOSTS = ["x86-64", "x86-64-v3", "x86-64-v4"]
DRIVER = f"""#include <stdio.h>
#include <stdlib.h>
void run(void *in, void *out, int row);
static _Alignas(16) char in[{ROWS * ROW_BYTES}], out[{ROWS * BATCH * CELL_BYTES}];
int main(int count, char **names)
{{
    if (count != 3 || !fread(in, sizeof in, 1, fopen(names[1], "rb")))
        return 1;
    for (int row = 0; row < {ROWS}; row++)
        run(in, out, row);
    return !fwrite(out, sizeof out, 1, fopen(names[2], "wb"));
}}
"""


class StepError(Exception):
    pass


def run(*command: object) -> None:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, timeout=300)
    if done.returncode:
        raise StepError(done.stderr.partition("\n")[0] or f"{command[0]} ends with {done.returncode}")


def make_input() -> bytes:
    rng, data = random.Random(1), bytearray()
    for element in ELEMENTS * ROWS:
        of = Type(element, 1)
        size = of.stored.bits // 8
        for _ in range(OPERANDS * CELL_BYTES // size):
            data += random_bits(rng, of).to_bytes(size, "little")
    return bytes(data)


def module_text(cases: list[Case], is_for_gpu: bool) -> str:
    lines = sorted(set().union(*(case.body.declarations for case in cases)))
    for number, case in enumerate(cases):
        header = f"define internal void @case{number}(ptr %in, ptr %out) alwaysinline {{"
        lines += [f"{line} ; {case.name}" for line in [header, *case.body.lines, "ret void", "}"]]
    lines += [f"define {'internal' * is_for_gpu} void @run(ptr %ins, ptr %outs, i32 %row) alwaysinline {{"]
    lines += [f"%in = getelementptr [{ROW_BYTES} x i8], ptr %ins, i32 %row"]
    for number in range(len(cases)):
        lines += [f"%out{number} = getelementptr [{CELL_BYTES} x i8], ptr %outs, i32 %row"]
        lines += [f"%cell{number} = getelementptr i8, ptr %out{number}, i32 {number * ROWS * CELL_BYTES}"]
        lines += [f"call void @case{number}(ptr %in, ptr %cell{number})"]
    lines += ["ret void", "}"]
    # A row for each block gives uniform values, which AMD computes on its scalar unit.
    for kernel, register in [("by_thread", "tid"), ("by_block", "ctaid")] * is_for_gpu:
        lines += [f"define ptx_kernel void @{kernel}(ptr noalias %in, ptr noalias %out) {{"]
        lines += [f"%row = call i32 @llvm.nvvm.read.ptx.sreg.{register}.x()"]
        lines += ["call void @run(ptr %in, ptr %out, i32 %row)", "ret void", "}"]
    return "\n".join(lines) + "\n"


def lanes_of(case: Case, cell: bytes) -> list[str]:
    size, lanes = case.stored.bits // 8, []
    for lane in range(case.stored.lanes):
        number = int.from_bytes(cell[lane * size : (lane + 1) * size], "little")
        magnitude = number % (1 << (8 * size - 1))
        if case.stored.is_float and magnitude > (1 << (8 * size - 1)) - (1 << FLOAT_BITS[case.stored.element][1]):
            lanes.append("nan")
        else:
            lanes.append(hex(0 if case.body.ignores_sign_of_zero and not magnitude else number))
    return lanes


def first_difference(case: Case, wanted: bytes, found: bytes) -> str | None:
    for row in range(ROWS if wanted != found else 0):
        right, ours = (lanes_of(case, data[row * CELL_BYTES :]) for data in (wanted, found))
        if right != ours:
            return f"row {row} is {' '.join(ours)}, not {' '.join(right)}"
    return None


@dataclass
class Grid:
    heddle: str
    level: str
    folder: Path

    def prepare(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "input").write_bytes(make_input())
        (self.folder / "driver.c").write_text(DRIVER)
        run("gcc", "-c", self.folder / "driver.c", "-o", self.folder / "driver.o")

    def write(self, cases: list[Case], is_for_gpu: bool) -> Path:
        (self.folder / "grid.ll").write_text(module_text(cases, is_for_gpu))
        return self.folder / "grid.ll"

    def run_on_host(self, linker: str, *libraries: str) -> bytes:
        run(linker, self.folder / "driver.o", self.folder / "grid.o", *libraries, "-lm", "-o", self.folder / "grid")
        run(self.folder / "grid", self.folder / "input", self.folder / "output")
        return (self.folder / "output").read_bytes()

    def by_llc(self, cases: list[Case]) -> list[bytes]:
        source = self.write([replace(case, body=case.reference) for case in cases], is_for_gpu=False)
        known = self.folder / hashlib.sha256(source.read_bytes() + (self.folder / "input").read_bytes()).hexdigest()
        if not known.exists():
            run("llc", "-O1", "-relocation-model=pic", "-filetype=obj", source, "-o", self.folder / "grid.o")
            known.write_bytes(self.run_on_host("clang", "--rtlib=compiler-rt", "--unwindlib=none", "-lgcc"))
        return [known.read_bytes()]

    def by_heddle(self, target: str, cases: list[Case]) -> list[bytes]:
        command = [self.heddle, "-fverify", self.level, self.write(cases, target not in HOSTS)]
        if target in HOSTS:
            run(*command, f"-march={target}", "-c", "-o", self.folder / "grid.o")
            return [self.run_on_host(self.heddle)]
        if target.startswith("sm_"):
            code, device = self.folder / "grid.ptx", "sim:sm_90"
            run(*command, "--target=nvptx64-nvidia-cuda", f"-march={target}", "-S", "-o", code)
            if shutil.which("ptxas"):
                run("ptxas", "-c", "-O0", f"-arch={target}", code, "-o", self.folder / "grid.cubin")
        else:
            code, device = self.folder / "grid.hsaco", f"sim:{target}"
            run(*command, "--target=amdgcn-amd-amdhsa", f"-mcpu={target}", "-o", code)
            run(SAME_BYTES, self.heddle, target, self.folder / "grid", self.level, command[-1])
        outputs = []
        for kernel, shape in [("by_thread", "--block"), ("by_block", "--grid")][: 1 if target.startswith("sm_") else 2]:
            files = [f"in:{self.folder / 'input'}", f"out:{self.folder / 'output'}:{ROWS * len(cases) * CELL_BYTES}"]
            run(self.heddle, "launch", code, kernel, "--device", device, shape, ROWS, *files)
            outputs.append((self.folder / "output").read_bytes())
        return outputs

    def blamed(self, cases: list[Case], message: str) -> list[Case]:
        line = re.search(r"grid\.ll:(\d+):", message)
        text = (self.folder / "grid.ll").read_text().splitlines()[int(line[1]) - 1] if line else ""
        return [case for case in cases if len(cases) == 1 or text.endswith(f"; {case.name}")]

    def results(self, compute: Callable[[list[Case]], list[bytes]], cases: list[Case]) -> dict[str, list[bytes] | str]:
        """Each case's cells in every run, or why it has none."""
        try:
            outputs, size = compute(cases) if cases else [], ROWS * CELL_BYTES
        except StepError as error:
            if blamed := self.blamed(cases, str(error)):
                return {blamed[0].name: str(error)} | self.results(compute, [x for x in cases if x is not blamed[0]])
            return self.results(compute, cases[: len(cases) // 2]) | self.results(compute, cases[len(cases) // 2 :])
        return {case.name: [data[i * size : (i + 1) * size] for data in outputs] for i, case in enumerate(cases)}


def compare(grid: Grid, targets: list[str], cases: list[Case]) -> tuple[int, int]:
    """Returns how many results were compared, and how many of those failed."""
    wanted, failures = grid.results(grid.by_llc, cases), 0
    for target in targets:
        found = grid.results(partial(grid.by_heddle, target), cases)
        for case in cases:
            outcome, right = found[case.name], wanted[case.name][0]
            assert isinstance(right, bytes), f"llc fails on {case.name}: {wanted[case.name]}"
            faults = [outcome] if isinstance(outcome, str) else [first_difference(case, right, data) for data in outcome]
            if fault := next(filter(None, faults), None):
                print(f"FAIL {target} {case.name}: {fault}", flush=True)
                failures += 1
    return len(cases) * len(targets), failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heddle")
    parser.add_argument("folder", type=Path)
    parser.add_argument("targets", nargs="+", help=f"{', '.join(HOSTS)}, sm_75, gfx942...")
    parser.add_argument("--level", default="2")
    parser.add_argument("--only", default="", help="a regular expression for names such as add:v4i32")
    parser.add_argument("--constants", type=int, nargs="*", default=[], help="the positions of constant operands")
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    rng = random.Random(options.seed)
    cases = [case for case in all_cases(options.constants, options.seed) if re.search(options.only, case.name) and not rng.randrange(options.every)]
    grid = Grid(options.heddle, f"-O{options.level}", options.folder)
    grid.prepare()
    tallies = [compare(grid, options.targets, cases[first : first + BATCH]) for first in range(0, len(cases), BATCH)]
    compared, failed = map(sum, zip(*tallies, strict=True))
    print(f"{compared} compared, {failed} failed")
    sys.exit(1 if failed or not compared else 0)


if __name__ == "__main__":
    main()
