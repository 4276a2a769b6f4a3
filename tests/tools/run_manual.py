"""run_manual.py PAGE: follows a page of the manual in the current folder.

A block marked `c FILE` is saved. One marked `diff FILE` is applied. In one marked `console`, each `$` line is run, and
must succeed and print the lines after it, in order; `...` in those stands for any text.
"""

import re
import subprocess
import sys
from pathlib import Path


def apply_diff(path: Path, diff: str) -> None:
    def side(marks: str) -> str:
        return "".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] in marks)

    text = path.read_text()
    if text.count(side(" -")) != 1:
        sys.exit(f"this does not match exactly one place in {path}:\n{diff}")
    path.write_text(text.replace(side(" -"), side(" +")))


def run_transcript(transcript: str) -> None:
    for entry in re.split(r"^\$ ", transcript, flags=re.MULTILINE)[1:]:
        command, *expected = entry.splitlines()
        result = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
        printed = iter(result.stdout.splitlines())
        patterns = [re.escape(line).replace(re.escape("..."), ".*") for line in expected]
        if result.returncode or not all(any(re.fullmatch(pattern, line) for line in printed) for pattern in patterns):
            sys.exit(f"$ {entry}but it ended with status {result.returncode}, and printed:\n{result.stdout}")


def main() -> None:
    blocks = re.findall(r"^```(\w*) ?(.*)\n((?:.*\n)*?)```$", Path(sys.argv[1]).read_text(), flags=re.MULTILINE)
    if not any(kind == "console" for kind, _, _ in blocks):
        sys.exit("the page has nothing to run")
    for kind, name, body in blocks:
        if kind == "console":
            run_transcript(body)
        elif kind == "diff":
            apply_diff(Path(name), body)
        elif name:
            Path(name).write_text(body)


main()
