"""Real programs at -O2, beside clang: how fast they build, and how fast they then run. Their sources are Debian's."""

import math
import shutil
from dataclasses import dataclass
from pathlib import Path

from .common import BENCH, CLANG, Options, Outcome, Row, Skipped, WrongResult, print_table, require, run

APT_SOURCES = Path("/etc/apt/sources.list.d/debian.sources")


@dataclass(frozen=True)
class Program:
    package: str
    sources: str  # patterns
    workload: str  # for bash, with the program as $1, a large text as $2 and bench/programs as $3
    flags: tuple[str, ...] = ()
    preparation: str = "true"


ROUND_TRIP = '"$1" -9 < "$2" > packed; "$1" -d < packed | cmp - "$2"; cksum packed'
PROGRAMS = {
    "bzip2": Program("bzip2", "blocksort.c bzip2.c bzlib.c *compress.c *table.c huffman.c", ROUND_TRIP),
    "lua": Program("lua5.4", "src/*.c", '"$1" "$3/workload.lua"', ("-DLUA_USE_LINUX",), "rm src/luac.c"),
    "sqlite": Program(
        "sqlite3",
        "sqlite3.c test/speedtest1.c",
        '"$1" --memdb --size 25 --verify | grep "Verification Hash"',
        ("-I.",),
        "./configure && make sqlite3.c",
    ),
    "zlib": Program("zlib", "*.c test/minigzip.c", ROUND_TRIP, ("-I.", "-DHAVE_UNISTD_H")),
}


def download(package: str, folder: Path, apt_state: Path) -> None:
    """Through a list of source packages of its own, so that the system's set-up stays as it is."""
    require("apt-get", "tclsh")
    if not APT_SOURCES.exists():
        raise Skipped(f"it needs {APT_SOURCES}, or the unpacked sources in {folder.parent}")
    settings = {"Etc::sourcelist": "/dev/null", "Etc::sourceparts": apt_state, "State::lists": apt_state / "lists"}
    apt_get = ["apt-get", "-qq", "-oDir::Cache=" + str(apt_state), *(f"-oDir::{key}={to}" for key, to in settings.items())]
    if not apt_state.exists():
        (apt_state / "lists/partial").mkdir(parents=True)
        # Only upstream's tarballs are used, which security updates do not change.
        archives = [stanza for stanza in APT_SOURCES.read_text().split("\n\n") if "-security" not in stanza]
        (apt_state / "own.sources").write_text("\n\n".join(archives).replace("Types: deb\n", "Types: deb-src\n"))
        run([*apt_get, "update"])
    run([*apt_get, "source", "--download-only", package], folder)


def source_tree(program: Program, options: Options) -> Path:
    tree, partial = options.sources / program.package, options.sources / "partial"
    if not tree.exists():
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        download(program.package, partial, options.scratch / "apt")
        archive = next(path for path in partial.glob("*.orig.tar.*") if path.suffix != ".asc")
        run(["tar", "xf", archive, "--strip-components=1"], partial)
        run(["sh", "-c", program.preparation], partial)
        partial.rename(tree)
    return tree


def build(name: str, compiler: str | Path, output: Path, options: Options) -> Outcome:
    program = PROGRAMS[name]
    tree = source_tree(program, options)
    sources = [path for pattern in program.sources.split() for path in sorted(tree.glob(pattern))]
    return run([compiler, "-O2", "-w", *program.flags, *sources, "-o", output, "-lm"], tree)


def prepare(options: Options) -> list[str]:
    require(CLANG)
    names = options.choose(PROGRAMS)
    for name in [*names, "sqlite"]:
        source_tree(PROGRAMS[name], options)
    return names


def compile_speed(options: Options) -> None:
    def measure(name: str) -> Row:
        ours, theirs = (build(name, compiler, options.scratch / name, options) for compiler in (options.heddle, CLANG))
        figures = [ours.cpu_seconds, theirs.cpu_seconds, ours.peak_mib, theirs.peak_mib]
        return name, figures, theirs.cpu_seconds / ours.cpu_seconds

    columns = ["Heddle (s)", "clang (s)", "Heddle (MiB)", "clang (MiB)", "clang's time over Heddle's"]
    print_table("Building real programs", columns, map(measure, prepare(options)))


def code_speed(options: Options) -> None:
    def measure(name: str) -> Row:
        programs = {options.scratch / "ours": str(options.heddle), options.scratch / "theirs": CLANG}
        for program, compiler in programs.items():
            build(name, compiler, program, options)
        inputs = [options.sources / "sqlite3/sqlite3.c", BENCH / "programs"]
        best, printed = dict.fromkeys(programs, math.inf), set()
        for program in list(programs) * options.rounds:
            outcome = run(["bash", "-eo", "pipefail", "-c", PROGRAMS[name].workload, name, program, *inputs], options.scratch)
            best[program] = min(best[program], outcome.cpu_seconds)
            printed.add(outcome.printed)
        if len(printed) > 1:
            raise WrongResult(f"the two builds of {name} print different things")
        ours, theirs = best.values()
        return name, [ours, theirs], ours / theirs

    print_table("Running real programs", ["Heddle (s)", "clang (s)", "Heddle over clang"], map(measure, prepare(options)))
