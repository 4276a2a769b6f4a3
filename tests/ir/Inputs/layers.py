import re
import sys
from pathlib import Path

root = Path(sys.argv[1])
layers = re.findall(r"^\| `src/(\w+)`", (root / "docs/architecture.md").read_text(), re.MULTILINE)
assert sorted(layers) == sorted(folder.name for folder in (root / "src").iterdir()), layers

faults = []
for path in sorted((root / "src").rglob("*.[ch]")):
    own = path.relative_to(root / "src").parts[0]
    for included in re.findall(r'^#include "((\w+)/.*)"', path.read_text(), re.MULTILINE):
        if layers.index(included[1]) > layers.index(own):
            faults.append(f"{path}: includes {included[0]}")
sys.exit("\n".join(faults) or None)
