"""diagnoses.py FILE COMPILER...: the compiler says of FILE exactly what FILE's comments say.

A comment lists its line's messages, with ` & ` between them:

    int f(int *p) { return p; } // -Wint-conversion
    int x, y = x;               // error: not a compile-time constant & note: declared here

A message is given by its flag, or by its severity and a part of its text. `error@12:` also asks for column 12.
Notes that no comment names are allowed. Each flag is also tried with -Wno- and -Werror=.
"""

import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

path, compiler = sys.argv[1], sys.argv[2:]


class Message(NamedTuple):
    line: int
    column: str
    severity: str
    text: str

    def has_flag(self, flag: str) -> bool:
        return self.text.endswith((f"[{flag}]", f",{flag}]"))

    def matches(self, line: int, wanted: str) -> bool:
        if wanted.startswith("-W"):
            return line == self.line and self.has_flag(wanted)
        kind, text = wanted.split(": ", 1)
        return line == self.line and kind in (self.severity, f"{self.severity}@{self.column}") and text in self.text


def compile_file(*flags: str) -> list[Message]:
    command = [*compiler, "-fsyntax-only", "-ferror-limit=0", *flags, path]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    found = re.findall(r"^(\S.*?):(\d+):(\d+): (?:fatal )?(error|warning|note): (.*)", result.stderr, flags=re.MULTILINE)
    messages = [Message(int(line) if file == path else 0, *rest) for file, line, *rest in found]
    if result.returncode != any(message.severity == "error" for message in messages):
        sys.exit(f"{' '.join(command)} ended with status {result.returncode}:\n{result.stderr}")
    return messages


def expectations() -> list[tuple[int, str]]:
    lines = enumerate(Path(path).read_text().splitlines(), 1)
    comments = [(number, re.search(r"// ((?:-W|(?:error|warning|note)[:@]).*)", line)) for number, line in lines]
    return [(number, wanted) for number, comment in comments if comment for wanted in comment[1].split(" & ")]


def main() -> None:
    expected, left, problems = expectations(), compile_file(), []
    for line, wanted in expected:
        if match := next((message for message in left if message.matches(line, wanted)), None):
            left.remove(match)
        else:
            problems.append(f"{path}:{line}: missing: {wanted}")
    problems += [f"{path}:{m.line}:{m.column}: unexpected: {m.severity}: {m.text}" for m in left if m.severity != "note"]

    for flag in sorted({wanted for _, wanted in expected if wanted.startswith("-W")}):
        if any(message.has_flag(flag) for message in compile_file(f"-Wno-{flag[2:]}")):
            problems.append(f"{flag} cannot be turned off")
        if {message.severity for message in compile_file(f"-Werror={flag[2:]}") if message.has_flag(flag)} != {"error"}:
            problems.append(f"{flag} cannot be made an error")
    if problems:
        sys.exit("\n".join(problems))


main()
