"""Compares the checksums of csmith's programs from gcc and from Heddle at -O0 and -O2.

usage: csmith.py HEDDLE FOLDER FIRST_SEED COUNT

A program that differs stays in FOLDER. One that gcc's build does not finish quickly is skipped.
"""

import subprocess
import sys
from pathlib import Path

FLAGS = ["-w", "-I/usr/include/csmith"]


def outcome(compiler: list[str], source: Path, seconds: float) -> str | None:
    """What the program prints, or why it prints nothing; None if it takes too long."""
    program = source.with_suffix("")
    built = subprocess.run([*compiler, *FLAGS, source, "-o", program], capture_output=True, text=True, check=False, timeout=120)
    if built.returncode:
        return f"build failed ({built.returncode}): {built.stderr[:300]}"
    try:
        ran = subprocess.run([program], capture_output=True, text=True, check=False, timeout=seconds)
    except subprocess.TimeoutExpired:
        return None
    finally:
        program.unlink()
    return f"{ran.stdout.strip()}, status {ran.returncode}"


def main() -> int:
    heddle, folder = sys.argv[1], Path(sys.argv[2]).resolve()
    first, count = int(sys.argv[3]), int(sys.argv[4])
    folder.mkdir(parents=True, exist_ok=True)
    compared = differing = 0
    for seed in range(first, first + count):
        source = folder / f"{seed}.c"
        subprocess.run(["csmith", "--seed", str(seed), "--output", source], cwd=folder, check=True)
        expected = outcome(["gcc"], source, 1)
        results = {level: outcome([heddle, "-fverify", level], source, 20) for level in ("-O0", "-O2") if expected}
        wrong = {level: result for level, result in results.items() if result != expected}
        compared += bool(results)
        differing += bool(wrong)
        if wrong:
            print(f"{source}: gcc gives {expected}; Heddle {wrong}", flush=True)
        else:
            source.unlink()
    print(f"{compared} compared, {differing} differ")
    return 1 if differing or not compared else 0


if __name__ == "__main__":
    sys.exit(main())
