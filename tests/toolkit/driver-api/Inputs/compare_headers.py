"""compare_headers.py OURS THEIRS LIBRARY: Heddle's cuda.h has NVIDIA's numbers, layouts and prototypes, and the
library has every symbol that NVIDIA's header declares."""

import re
import subprocess
import sys
from pathlib import Path

ours, theirs, library = map(Path, sys.argv[1:])


def run(*command, source=None):
    return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout


def preprocess(folder, *flags):
    return run("gcc", "-E", "-P", f"-I{folder}", *flags, "-xc", "-", source="#include <cuda.h>")


types = re.sub(r"/\*.*?\*/", "", (ours / "heddle/driver_api_types.h").read_text(), flags=re.S)
facts = set(re.findall(r"\b(?:CU_\w+|CUDA_ERROR_\w+)", types + (ours / "heddle/results.h").read_text()))
for body, name in re.findall(r"^typedef struct \w+ \{(.*?)^\} (\w+);", types, flags=re.S | re.M):
    facts.add(f"sizeof({name})")
    body = re.sub(r"union \{.*\}", "", body, flags=re.S)
    facts |= {f"offsetof({name}, {member})" for member in re.findall(r"(\w+)(?:\[\d+\])?[,;]", body)}
assert len(facts) > 400


def evaluate(folder):
    lines = "".join(f'printf("{fact} %ld\\n", (long){fact});\n' for fact in sorted(facts))
    source = f"#include <cuda.h>\n#include <stddef.h>\n#include <stdio.h>\nint main(void) {{\n{lines}}}"
    run("gcc", "-w", f"-I{folder}", "-xc", "-", "-o", "facts", source=source)
    return set(run("./facts").splitlines())


differences = evaluate(ours) ^ evaluate(theirs)
assert not differences, differences

# A prototype that differs is a conflict. NVIDIA's header declares a call's newest version only.
declared = set(re.findall(r"CUresult\s+(cu\w+)\s*\(", preprocess(theirs)))
prototypes = [text for text, name in re.findall(r"(CUresult (cu\w+)\([^;]*;)", preprocess(ours)) if name in declared]
assert len(prototypes) > 150
run("gcc", "-fsyntax-only", "-w", f"-I{theirs}", "-xc", "-", source="\n".join(["#include <cuda.h>", *prototypes]))

declared |= set(re.findall(r"CUresult\s+(cu\w+)\s*\(", preprocess(theirs, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM")))
inline = {"cuGetProcAddress_v2_ptsz"}
missing = declared - inline - set(run("nm", "-D", "--defined-only", library).split())
assert not missing, missing
