"""The parallel loops of bench/*.c. Each prints a checksum, and the seconds that its loop took."""

import math
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .common import BENCH, CLANG, Options, Row, WrongResult, print_table, require, run


@dataclass(frozen=True)
class Build:
    """One way to compile a program. A compiler may have several, of which the fastest counts."""

    compiler: str
    command: tuple[str, ...]
    source: str = "{}.c"


@dataclass(frozen=True)
class Runner:
    """Of those with one name, the fastest counts."""

    name: str
    program: Path
    variables: dict[str, str]


TUNED = ("-w", "-O3", "-march=native", "-fno-math-errno", "-fopenmp")
WIDE = "-mprefer-vector-width=512"
CPU_PEERS = [
    Build("gcc", ("gcc", *TUNED, "-foffload=disable")),
    Build("gcc", ("gcc", *TUNED, "-foffload=disable", WIDE)),
    Build("clang", (CLANG, *TUNED)),
    Build("clang", (CLANG, *TUNED, WIDE, "-fveclib=libmvec")),
]


def cuda_twin(processor: str) -> Build:
    return Build("nvcc", ("nvcc", "-O3", "-std=c++17", f"-arch={processor}"), "cuda/{}.cu")


def build_all(builds: list[Build], names: list[str], folder: Path) -> dict[tuple[Build, str], Path]:
    programs = {(build, name): folder / f"{name}{i}" for i, build in enumerate(builds) for name in names}
    commands = [
        [*build.command, str(BENCH / build.source.format(name)), "-o", str(program), "-lm"]
        for (build, name), program in programs.items()
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(run, commands))
    return programs


def race(source: Path, runners: list[Runner], options: Options) -> Row:
    """The ratio is the best of the others' times over the first one's."""
    tolerance = 0 if "checksum: exact" in source.read_text() else 1e-4
    best: dict[str, float] = {}
    first = None
    for runner in runners * options.rounds:
        printed = run([runner.program, str(options.scale)], variables=runner.variables).printed.split()
        checksum, milliseconds = float(printed[1]), max(1000 * float(printed[3]), 0.001)
        first = checksum if first is None else first
        if not math.isclose(checksum, first, rel_tol=tolerance):
            raise WrongResult(f"{source.stem}: {runners[0].name}'s checksum is {first}, but {runner.name}'s is {checksum}")
        best[runner.name] = min(best.get(runner.name, math.inf), milliseconds)
    times = list(best.values())
    return source.stem, times, min(times[1:]) / times[0]


def measure(name: str, programs: dict[Build, Path], options: Options) -> Row:
    runners = [Runner(build.compiler, program, {"HEDDLE_DEVICE": options.device}) for build, program in programs.items()]
    return race(BENCH / f"{name}.c", runners, options)


def run_time(options: Options) -> None:
    """A simulated device only tries things out: the CUDA twins are built but cannot run, so gcc checks the results."""
    is_card = options.device.startswith("cuda")
    require("nvcc" if is_card else "gcc")
    if is_card:
        peers = [cuda_twin("native")]
    else:
        peers = [build for build in CPU_PEERS if shutil.which(build.command[0])][: None if options.device == "cpu" else 1]
    builds = [Build("Heddle", (str(options.heddle), "-O2", "-fopenmp")), *peers]
    unused = [cuda_twin(options.device[4:])] if options.device.startswith("sim:sm_") and shutil.which("nvcc") else []
    names = options.choose(source.stem for source in BENCH.glob("*.c"))
    programs = build_all(builds + unused, names, options.scratch)
    print_table(
        f"Parallel loops on {options.device}",
        [*dict.fromkeys(f"{build.compiler} (ms)" for build in builds), "Best peer over Heddle"],
        (measure(name, {build: programs[build, name] for build in builds}, options) for name in names),
    )
