"""The GPU kernels of bench/kernels, beside clang's code for them. None of this needs a card."""

import re
import struct
import subprocess
from pathlib import Path

from .common import BENCH, CLANG, Command, Options, Row, WrongResult, print_table, require, run

WORDS = 4096
AMD_PROCESSORS = ["gfx942", "gfx1100"]
NVIDIA_PROCESSOR = "sm_90"
KERNELS = {source.stem: source for source in (BENCH / "kernels").glob("*.c")}


def output_for(processor: str, options: Options) -> Path:
    return options.scratch / ("kernel.ptx" if processor == NVIDIA_PROCESSOR else "kernel.hsaco")


def compilations(name: str, processor: str, options: Options) -> list[Command]:
    """By Heddle, then by clang."""
    if processor == NVIDIA_PROCESSOR:
        target = ["--target=nvptx64-nvidia-cuda", f"-march={processor}", "-S"]
    else:
        target = ["--target=amdgcn-amd-amdhsa", f"-mcpu={processor}", "-nogpulib"]
    arguments = [*target, "-ffreestanding", "-O2", str(KERNELS[name]), "-o", str(output_for(processor, options))]
    return [[options.heddle, *arguments], [CLANG, *arguments]]


def instructions_executed(options: Options) -> None:
    require(CLANG)
    inputs, outputs = options.scratch / "in", options.scratch / "out"
    inputs.write_bytes(struct.pack(f"<{WORDS}I", *((i * 2654435761 & 0xFFFFFFFF) >> 8 for i in range(WORDS))))
    arguments = ["--grid", "4", "--block", "128", "--stats", f"in:{inputs}", f"out:{outputs}:{4 * WORDS}", "u32:512"]

    def measure(name: str, processor: str) -> Row:
        counts, results = [], set()
        for command in compilations(name, processor, options):
            run(command)
            code = output_for(processor, options)
            printed = run([options.heddle, "launch", code, "run", "--device", f"sim:{processor}", *arguments]).printed
            counts.append(int(re.findall(rb"^instructions: (\d+)", printed, re.MULTILINE)[0]))
            results.add(outputs.read_bytes())
        if len(results) > 1:
            raise WrongResult(f"the two builds of {name} give different results on {processor}")
        return name, counts, counts[0] / counts[1]

    names = options.choose(name for name, source in KERNELS.items() if "clang-miscompiles" not in source.read_text())
    for processor in AMD_PROCESSORS:
        rows = (measure(name, processor) for name in names)
        print_table(f"Instructions executed on a simulated {processor}", ["Heddle", "clang", "Heddle over clang"], rows)


def latency(options: Options) -> None:
    require(CLANG)

    def measure(name: str, processor: str) -> Row:
        ours, theirs = (
            max(1000 * min(run(command).cpu_seconds for _ in range(options.rounds)), 0.1)
            for command in compilations(name, processor, options)
        )
        return name, [ours, theirs], theirs / ours

    names = options.choose(KERNELS)
    for processor in [NVIDIA_PROCESSOR, *AMD_PROCESSORS]:
        rows = (measure(name, processor) for name in names)
        print_table(f"Compiling a kernel for {processor}", ["Heddle (ms)", "clang (ms)", "clang over Heddle"], rows)


def registers(options: Options) -> None:
    require(CLANG, "ptxas")
    code = output_for(NVIDIA_PROCESSOR, options)
    assemble = ["ptxas", "-v", f"-arch={NVIDIA_PROCESSOR}", str(code), "-o", str(options.scratch / "kernel.cubin")]

    def measure(name: str) -> Row:
        used, spilled = [], []
        for command in compilations(name, NVIDIA_PROCESSOR, options):
            run(command)
            report = subprocess.check_output(assemble, stderr=subprocess.STDOUT, text=True)
            used.append(max(map(int, re.findall(r"Used (\d+) registers", report))))
            spilled.append(sum(map(int, re.findall(r"(\d+) bytes spill stores", report))))
        return name, used + spilled, used[0] / used[1]

    columns = ["Heddle", "clang", "Heddle's spills (bytes)", "clang's spills (bytes)", "Heddle over clang"]
    print_table(f"Registers that ptxas assigns for {NVIDIA_PROCESSOR}", columns, map(measure, options.choose(KERNELS)))
