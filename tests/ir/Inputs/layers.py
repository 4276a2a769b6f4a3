"""Checks every include in src and lib against the order of the folders in docs/architecture.md."""

import re
import sys
from pathlib import Path

MOST_SOURCES = 22

root = Path(sys.argv[1])
layers = []
for top, inside in re.findall(r"^\| `((?:src|lib)\b[\w/]*)` \|(.*?)\|", (root / "docs/architecture.md").read_text(), re.M):
    names = re.findall(r"`(.*?)`", inside)
    layers += [root / top / name for name in (names if "." in names else [".", *names])]

files = [path for tree in ("src", "lib") for path in (root / tree).rglob("*") if path.suffix in (".c", ".h", ".def")]
files = [path for path in files if root / "lib/include" not in path.parents]
faults = [f"{folder}: is not in the table" for folder in {path.parent for path in files} - set(layers)]
faults += [f"{folder}: is in the table, but missing" for folder in layers if not folder.is_dir()]
faults += [f"{folder}: has too many sources" for folder in layers if len(list(folder.glob("*.c"))) > MOST_SOURCES]
if faults:
    sys.exit("\n".join(faults))


def may_include(path, header):
    if root / "lib" in path.parents and root / "src" in header.parents:
        return header.parent == root / "src/abi"
    if root / "lib/include" in header.parents and root / "src" in path.parents:
        # These define what those headers declare.
        return path.parent in (root / "src/runtime/cuda", root / "src/runtime/libcuda", root / "src/rtc")
    is_entry = path.suffix == ".c" and path.parent in header.parents
    return is_entry or layers.index(header.parent) <= layers.index(path.parent)


for path in sorted(files):
    for name in re.findall(r'^#include "(.*)"', path.read_text(), re.M):
        places = (path.parent / name, root / "src" / name, root / "lib" / name)
        header = next((place.resolve() for place in places if place.exists()), None)
        if header and not may_include(path, header):
            faults.append(f"{path}: includes {name}")
sys.exit("\n".join(faults) or None)
