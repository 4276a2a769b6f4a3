"""rows.py HEDDLE TABLE FOLDER PROCESSOR...: compares what Heddle and LLVM make of each processor, in each wave size.

TABLE is the table of builtins. Prints each difference, and fails if there is one.
"""

import re
import subprocess
import sys
from pathlib import Path

TRIPLE = "amdgcn-amd-amdhsa"
# One kernel for each trait that shows in code: a fault's remedy, or the registers left to the largest block.
KERNELS = """
#define KERNEL(name) __attribute__((amdgpu_kernel)) void name
#define GLOBAL __attribute__((address_space(1)))
KERNEL(plain)(GLOBAL int *p) { p[__builtin_amdgcn_workgroup_id_x()] = 1; }
KERNEL(aborts)(int fails) { if (fails) __builtin_trap(); }
KERNEL(reciprocal)(GLOBAL float *p) { p += __builtin_amdgcn_workitem_id_x(); *p = __builtin_amdgcn_rcpf(*p) + 2; }
KERNEL(crowded)(GLOBAL volatile int *p)
{
    p += __builtin_amdgcn_workitem_id_x();
    LOADS
    STORES
}
"""
KERNELS = KERNELS.replace("LOADS", "".join(f"int kept{i} = *p;" for i in range(260)))
KERNELS = KERNELS.replace("STORES", "".join(f"*p = kept{i};" for i in range(260)))
SHARED = "__attribute__((address_space(3), loader_uninitialized)) volatile char bytes[SIZE];\n" + (
    "__attribute__((amdgpu_kernel)) void k(int i) { bytes[i] = 1; }"
)
FIELDS = r"wavefront_size32|float_\w+|dx10_clamp|ieee_mode|workgroup_processor_mode|memory_ordered|forward_progress"
# clang's front end accepts these where its back end has no instruction, and Heddle serves a few more widely.
NOT_SELECTED = r"mfma_.*|.*_atomic_f.*|image_bvh.*|ds_bvh.*"
# Heddle refuses dot products where they need wait states, as the manual says.
REFUSED = dict.fromkeys(("-mcpu=gfx90a", "-mcpu=gfx942", "-mcpu=gfx950"), ("fdot2", "sdot2", "udot2", "sdot4", "udot4"))
SERVED_MORE_WIDELY = {"ballot_w64"}


def run(*command: str | Path, text: str | None = None, check: bool = True) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=check)


def facts_of_code(compiler: list[str], folder: Path) -> dict[str, object]:
    code = folder / "kernels.o"
    run(*compiler, "-O2", "-c", "-x", "c", "-", "-o", code, text=KERNELS)
    listing = run("llvm-objdump", "-D", "-j", ".text", "-j", ".rodata", code).stdout
    headers = run("llvm-readelf", "-h", "-n", code).stdout
    parts = dict(re.findall(r"<([\w.]+)>:\n(.*?)\n(?=\n|\Z)", listing, re.DOTALL))
    descriptor = listing.partition(".amdhsa_kernel plain")[2].partition(".end_amdhsa_kernel")[0]
    user_sgprs = int.from_bytes(descriptor_bytes(code, folder, "plain")[52:53], "little") >> 1 & 31
    return {
        "ELF flags": re.findall(r"Flags: +(\w+)", headers),
        "metadata": sorted(set(re.findall(r"(wavefront_size|workgroup_processor_mode|amdhsa.target): +(\S+)", headers))),
        "descriptor": re.findall(rf"amdhsa_({FIELDS}) (\d+)", descriptor),
        "pads its initial SGPRs": user_sgprs == 15,
        "block ids in trap registers": "ttmp9" in parts["plain"],
        "aborts by hand": "s_sethalt" in parts["aborts"],
        "waits for a transcendental": "depctr" in parts["reciprocal"],
        "register granules": descriptor_bytes(code, folder, "crowded")[48] & 63,
    }


def descriptor_bytes(code: Path, folder: Path, kernel: str) -> bytes:
    run("llvm-objcopy", "-O", "binary", "-j", ".rodata", code, folder / "descriptors")
    [offset] = re.findall(rf"^(\w+) \w {kernel}\.kd$", run("llvm-nm", code).stdout, re.MULTILINE)
    return (folder / "descriptors").read_bytes()[int(offset, 16) :]


def facts_of_text(compiler: list[str], names: list[str]) -> tuple[list[str], set[str]]:
    probes = "".join(f"#if __has_builtin(__builtin_amdgcn_{name})\n#define HAS_{name}\n#endif\n" for name in names)
    macros = run(*compiler, "-dM", "-E", "-x", "c", "-", text=probes).stdout
    return sorted(re.findall(r"define (__(?:gfx|GFX|amdgcn_processor).*)", macros)), set(re.findall(r"define HAS_(\w+)", macros))


def shared_limit(compiler: list[str], folder: Path) -> list[str]:
    errors = run(*compiler, "-DSIZE=1000000", "-w", "-c", "-x", "c", "-", "-o", folder / "shared.o", text=SHARED, check=False).stderr
    return re.findall(r"\b\d{5,6}\b", errors.partition("error")[2].partition("\n")[0])


def differences(heddle: str, names: list[str], folder: Path, flags: list[str]) -> list[str]:
    ours = [heddle, f"--target={TRIPLE}", *flags]
    theirs = ["clang", f"--target={TRIPLE}", "-nogpulib", "-mcode-object-version=5", *flags]
    facts = [facts_of_code(compiler, folder) | {"shared bytes": shared_limit(compiler, folder)} for compiler in (ours, theirs)]
    facts[0]["macros"], our_builtins = facts_of_text(ours, names)
    facts[1]["macros"], their_builtins = facts_of_text(theirs, names)
    assert all(facts[1][key] for key in ("ELF flags", "metadata", "descriptor", "shared bytes", "macros")), facts[1]

    found = [f"{key}: {facts[0][key]}, but LLVM has {facts[1][key]}" for key in facts[0] if facts[0][key] != facts[1][key]]
    found += [f"only Heddle has {name}" for name in our_builtins - their_builtins - SERVED_MORE_WIDELY]
    their_builtins.difference_update(REFUSED.get(flags[0], ()))
    excused = NOT_SELECTED + (r"|wmma_.*_w\d+" if flags[0].startswith("-mcpu=gfx12") else "")
    return found + [f"only clang has {name}" for name in their_builtins - our_builtins if not re.fullmatch(excused, name)]


def main() -> None:
    heddle, table, folder = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    folder.mkdir(parents=True, exist_ok=True)
    names = re.findall(r'^BUILTIN\(\w+,\s+"(\w+)"', table.read_text(), re.MULTILINE)
    found = []
    for processor in sys.argv[4:]:
        for wave in [[]] if processor.startswith("gfx9") else [[], ["-mwavefrontsize64"]]:
            flags = [f"-mcpu={processor}", *wave]
            found += [f"{' '.join(flags)}: {line}" for line in differences(heddle, names, folder, flags)]
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
