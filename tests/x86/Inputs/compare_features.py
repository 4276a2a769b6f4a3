"""Checks that Heddle and clang make the same set of features out of -march names and sequences of -m switches.

Usage: compare_features.py HEDDLE CLANG SOURCE, where SOURCE has Heddle's tables of features and processors.
"""

import functools
import random
import re
import subprocess
import sys

heddle, clang, source = sys.argv[1:]
with open(source, encoding="utf-8") as file:
    tables = file.read()
known = set(re.findall(r'\] = \{"([^"]+)"', tables)) - {"sse", "sse2", "mmx", "cmov"}
processors = re.findall(r'^    \{"([\w-]+) ', tables.partition("processors[] =")[2], re.MULTILINE)
assert len(known) > 30 and len(processors) > 30


@functools.cache
def features(compiler, *flags):
    command = [compiler, *flags, "-S", "-emit-llvm", "-xc", "-", "-o", "-"]
    text = subprocess.run(command, input="void f(void) {}", text=True, capture_output=True, check=True).stdout
    found = set(re.findall(r"\+([\w.]+)", text)) & known
    level = re.search(r'"target-cpu"="([^"]+)', text)
    return found | features(clang, f"-march={level[1]}") if compiler == heddle and level else found


lines = [[f"-march={name}"] for name in processors] + [[f"-m{name}"] for name in sorted(known)]
lines += [["-msse4"], ["-mavx", "-mno-sse4"], ["-mavxifma"], ["-msm3"], ["-mavx10.1"], ["-mxsave"]]
rng = random.Random(1)
for _ in range(30):
    switches = [rng.choice(["-m", "-mno-"]) + name for name in rng.sample(sorted(known), 4)]
    lines.append([*switches, "-march=znver4"])
for line in lines:
    difference = features(heddle, *line) ^ features(clang, *line)
    assert not difference, (line, difference)
