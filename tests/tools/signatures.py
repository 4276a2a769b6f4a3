"""Checks the calling convention against gcc's, both ways round, on seeded random signatures.

usage: signatures.py HEDDLE FOLDER SEED COUNT
"""

import random
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

PROMOTED = ["int", "unsigned", "long", "double", "long double", "void *", "__int128"]
PROMOTED += ["float _Complex", "double _Complex", "long double _Complex"]
SCALARS = [*PROMOTED, "_Bool", "signed char", "unsigned char", "short", "unsigned short", "float"]
COMMON = ["signed char", "short", "int", "long", "float", "float", "double"]
VECTORS = [("Vector", "float", 4), ("HalfVector", "short", 4), ("LoneVector", "long long", 1)]
HEADER = """#include <stdarg.h>
#include <stdio.h>
typedef float Vector __attribute__((vector_size(16)));
typedef short HalfVector __attribute__((vector_size(8)));
typedef long long LoneVector __attribute__((vector_size(8)));
extern int failures;
#define CHECK(test) if (!(test)) failures++, printf("%s:%d: %s\\n", __FILE__, __LINE__, #test)
"""


@dataclass
class CType:
    name: str
    leaves: list[tuple[str, str]]  # the path to each scalar that holds a value, and its type


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.types: list[str] = []

    def member(self, name: str, depth: int) -> tuple[str, list[tuple[str, str]]]:
        choice = self.random.random()
        if choice < 0.1:
            return f"unsigned {name} : {self.random.randint(7, 31)};", [(f".{name}", "unsigned")]
        inner = self.any_type(depth + 1, COMMON if choice < 0.85 else SCALARS)
        if self.random.random() < 0.2:
            length = self.random.randint(1, 3)
            leaves = [(f".{name}[{i}]{path}", kind) for i in range(length) for path, kind in inner.leaves]
            return f"{inner.name} {name}[{length}];", leaves
        return f"{inner.name} {name};", [(f".{name}{path}", kind) for path, kind in inner.leaves]

    def record(self, depth: int) -> CType:
        is_union = self.random.random() < 0.15
        members = [self.member(f"m{i}", depth) for i in range(self.random.choice([1, 1, 2, 2, 2, 3, 4]))]
        attribute = self.random.choice([""] * 16 + ["packed", "packed", "aligned(16)", "aligned(32)"])
        name = f"{'union' if is_union else 'struct'} T{len(self.types)}"
        self.types.append(f"{name} {{ {' '.join(text for text, _ in members)} }} __attribute__(({attribute}));")
        used = [self.random.choice(members)] if is_union else members
        return CType(name, [leaf for _, leaves in used for leaf in leaves])

    def any_type(self, depth: int, scalars: list[str]) -> CType:
        choice = self.random.random()
        if choice < [0.45, 0.15, 0][depth]:
            return self.record(depth)
        if choice > 0.96:
            name, element, length = self.random.choice(VECTORS)
            return CType(name, [(f"[{i}]", element) for i in range(length)])
        name = self.random.choice(scalars)
        return CType(name, [("", name)])

    def literal(self, kind: str) -> str:
        number = self.random.randint(1, 127)
        if "Complex" in kind:
            return f"({number}.5 - {number}.25i)"
        if kind == "__int128":
            return f"(((__int128){number} << 70) + 3)"
        return f"({kind}){number if kind == 'unsigned' else -number}"

    def value(self, name: str, ctype: CType) -> tuple[str, str]:
        """Statements that make a variable, and statements that check it."""
        parts = [(name + path, self.literal(kind)) for path, kind in ctype.leaves]
        make = f"{ctype.name} {name};\n" + "".join(f"{part} = {literal};\n" for part, literal in parts)
        return make, "".join(f"CHECK({part} == {literal});\n" for part, literal in parts)

    def function(self, name: str) -> tuple[str, str, str]:
        """A prototype, its definition, and a block that calls it."""
        result = self.any_type(0, SCALARS)
        fixed = [self.any_type(0, SCALARS) for _ in range(self.random.randint(1, 12))]
        extra = [self.any_type(0, PROMOTED) for _ in range(self.random.choice([0, 0, 0, 3, 9]))]
        values = [self.value(f"a{i}", ctype) for i, ctype in enumerate(fixed + extra)]
        make_result, check_result = self.value("result", result)
        parameters = [f"{ctype.name} a{i}" for i, ctype in enumerate(fixed)] + ["..."] * bool(extra)
        prototype = f"{result.name} {name}({', '.join(parameters)})"
        body = f"va_list list;\nva_start(list, a{len(fixed) - 1});\n" if extra else ""
        body += "".join(f"{t.name} a{i} = va_arg(list, {t.name});\n" for i, t in enumerate(extra, len(fixed)))
        body += "".join(check for _, check in values) + make_result
        arguments = ", ".join(f"a{i}" for i in range(len(values)))
        call = "".join(make for make, _ in values) + f"{result.name} result = {name}({arguments});\n{check_result}"
        return prototype, f"{prototype} {{\n{body}return result;\n}}\n", f"{{\n{call}}}\n"


def write_sources(folder: Path, seed: int, count: int) -> None:
    generator = Generator(seed)
    prototypes, definitions, calls = zip(*(generator.function(f"f{i}") for i in range(count)), strict=True)
    header = HEADER + "\n".join(generator.types) + "\n" + "".join(f"{line};\n" for line in prototypes)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "callee.c").write_text(header + "".join(definitions))
    tests = "".join(f"void test{i}(void) {call}" for i, call in enumerate(calls))
    run_all = "".join(f"test{i}();\n" for i in range(count))
    (folder / "caller.c").write_text(f"{header}int failures;\n{tests}int main(void) {{\n{run_all}return !!failures;\n}}\n")


def main() -> None:
    heddle, folder = str(Path(sys.argv[1]).resolve()), Path(sys.argv[2])
    write_sources(folder, int(sys.argv[3]), int(sys.argv[4]))
    compilers = {"gcc": ["gcc", "-Wno-psabi"], "O0": [heddle, "-fverify"], "O2": [heddle, "-fverify", "-O2"]}
    for name, compiler in compilers.items():
        for side in ("caller", "callee"):
            subprocess.run([*compiler, "-w", "-c", f"{side}.c", "-o", f"{side}.{name}.o"], cwd=folder, check=True)
    for caller, callee in [("gcc", "O0"), ("gcc", "O2"), ("O0", "gcc"), ("O2", "gcc")]:
        program = f"./{caller}-calls-{callee}"
        subprocess.run([heddle, f"caller.{caller}.o", f"callee.{callee}.o", "-o", program], cwd=folder, check=True)
        subprocess.run([program], cwd=folder, check=True, timeout=20)


if __name__ == "__main__":
    main()
