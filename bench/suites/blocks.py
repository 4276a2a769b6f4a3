"""CUDA kernels on the CPU device: beside PoCL, and beside the same loops in OpenMP."""

import re
from collections.abc import Iterator
from pathlib import Path

from .common import BENCH, Options, Row, Skipped, print_table, require, run
from .loops import Build, Runner, build_all, race

SYSTEM_POCL = Path("/etc/OpenCL/vendors/pocl.icd")


def build_for_opencl(source: Path, program: Path) -> None:
    """twin.h runs the same text of the kernels, with the same launches."""
    host = program.with_suffix(".cpp")
    host.write_text(re.sub(r"(\w+)<<<(.*)>>>", r"LAUNCH(\1, \2)", source.read_text()))
    flags = ["-O2", f"-I{source.parent}", "-include", "twin.h", f'-DSOURCE="{source}"']
    run(["g++", *flags, host, "-o", program, "-lOpenCL"])


def race_pocl(name: str, drivers: list[Path], options: Options) -> Row:
    source, ours, theirs = BENCH / f"blocks/{name}.cu", options.scratch / "ours", options.scratch / "theirs"
    run([options.heddle, "-O2", source, "-o", ours])
    build_for_opencl(source, theirs)
    runners = [Runner("Heddle", ours, {"HEDDLE_DEVICE": "cpu"})]
    runners += [Runner(str(driver), theirs, {"OCL_ICD_VENDORS": str(driver)}) for driver in drivers]
    return race(source, runners, options)


def beside_pocl(options: Options) -> None:
    require("g++")
    drivers = [driver for driver in [SYSTEM_POCL, *options.opencl_drivers] if driver.exists()]
    if not drivers:
        raise Skipped("it needs pocl-opencl-icd and ocl-icd-opencl-dev")
    names = options.choose(source.stem for source in BENCH.glob("blocks/*.cu"))
    print_table(
        "CUDA kernels on the CPU",
        ["Heddle (ms)", *(f"{driver} (ms)" for driver in drivers), "Best peer over Heddle"],
        (race_pocl(name, drivers, options) for name in names),
    )


def race_twins(names: list[str], options: Options) -> Iterator[Row]:
    heddle = str(options.heddle)
    builds = [Build("OpenMP", (heddle, "-O2", "-fopenmp")), Build("CUDA", (heddle, "-O2"), "cuda/{}.cu")]
    programs = build_all(builds, names, options.scratch)
    for name in names:
        runners = [Runner(build.compiler, programs[build, name], {"HEDDLE_DEVICE": "cpu"}) for build in builds]
        yield race(BENCH / f"{name}.c", runners, options)


def beside_openmp(options: Options) -> None:
    require("g++")
    names = options.choose(source.stem for source in BENCH.glob("*.c"))
    columns = ["OpenMP (ms)", "CUDA (ms)", "CUDA over OpenMP"]
    print_table("Loops and their CUDA twins on the CPU", columns, race_twins(names, options))
