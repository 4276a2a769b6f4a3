"""What the suites share: options, running programs, and printing tables."""

import os
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent
CLANG = "clang-22"

Command = Sequence[str | Path]
Row = tuple[str, Sequence[float], float]  # a case, its figures, and their ratio


class Skipped(Exception):
    """This machine lacks something that the suite needs."""


class WrongResult(Exception):
    """Two compilers' programs disagree."""


@dataclass(frozen=True)
class Options:
    heddle: Path
    names: list[str]
    device: str
    rounds: int
    scale: float
    sources: Path
    scratch: Path
    opencl_drivers: list[Path]

    def choose(self, cases: Iterable[str]) -> list[str]:
        chosen = sorted(case for case in cases if not self.names or case in self.names)
        if not chosen:
            raise Skipped("it has no case of that name")
        return chosen


@dataclass(frozen=True)
class Outcome:
    printed: bytes
    cpu_seconds: float  # with its children
    peak_mib: float


def require(*tools: str) -> None:
    for tool in tools:
        if not shutil.which(tool):
            raise Skipped(f"it needs {tool}")


def run(command: Command, folder: Path | None = None, variables: Mapping[str, str] | None = None) -> Outcome:
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(command, cwd=folder, env={**os.environ, **(variables or {})}, stdout=output) as process:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, " ".join(map(str, command)))
        output.seek(0)
        return Outcome(output.read(), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def print_table(title: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """In Markdown, each row as soon as it is measured. The last column is the ratio."""
    print(f"\n### {title}\n\n| | {' | '.join(columns)} |\n|---{'|--:' * len(columns)}|", flush=True)
    ratios = []
    for name, figures, ratio in rows:
        ratios.append(ratio)
        cells = (f"{figure:.0f}" if figure >= 100 else f"{figure:.3g}" for figure in figures)
        print(f"| {name} | {' | '.join(cells)} | {ratio:.2f} |", flush=True)
    print(f"| Geometric mean |{' |' * (len(columns) - 1)} {statistics.geometric_mean(ratios):.2f} |")
