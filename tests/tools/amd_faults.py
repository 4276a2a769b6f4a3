"""amd_faults.py HEDDLE SOURCE FOLDER PROCESSOR [LANES]: runs pieces of AMD assembly on the simulator, with and without a fault.

Each label in SOURCE starts a kernel. It finds a buffer's address in s[4:5], and its thread's offset there in v1. A line
that ends in `; needed` is left out of the faulty twin, and one that ends in `; fault` is only in the twin. The correct
kernel must run, and the first line of the report on its twin is printed after the kernel's name.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

VECTOR_REGISTERS, SCALAR_REGISTERS, SHARED_BYTES = 16, 24, 1024


def wave_size(processor: str) -> int:
    return 64 if processor.startswith("gfx9") or sys.argv[5:] == ["64"] else 32


def read_kernels(source: str) -> dict[str, list[str]]:
    pieces = re.split(r"^(\w+):\n", source, flags=re.MULTILINE)[1:]
    return {name: body.splitlines() for name, body in zip(pieces[::2], pieces[1::2], strict=True)}


def kernel_text(name: str, body: list[str], processor: str) -> str:
    is_cdna = processor.startswith("gfx9")
    settings = {
        "user_sgpr_kernarg_segment_ptr": 1,
        "user_sgpr_count": 15 if processor == "gfx1100" else 2,
        "kernarg_size": 8,
        "group_segment_fixed_size": SHARED_BYTES,
        "next_free_vgpr": VECTOR_REGISTERS,
        "next_free_sgpr": SCALAR_REGISTERS,
    } | ({"accum_offset": VECTOR_REGISTERS} if is_cdna else {"wavefront_size32": int(wave_size(processor) == 32)})
    wait = "s_wait_kmcnt 0" if processor == "gfx1200" else "s_waitcnt lgkmcnt(0)"
    lines = [".text", f".globl {name}", f".type {name},@function", ".p2align 8", f".protected {name}", f"{name}:"]
    lines += ["s_load_dwordx2 s[4:5], s[0:1], 0", "v_lshlrev_b32 v1, 2, v0", wait, "s_nop 7", *body, "s_endpgm"]
    lines += [".rodata", ".p2align 6", f".amdhsa_kernel {name}"]
    lines += [*(f".amdhsa_{key} {value}" for key, value in settings.items()), ".end_amdhsa_kernel"]
    return "\n".join(lines)


def kernel_metadata(name: str, processor: str) -> str:
    return (
        f"  - {{.name: {name}, .symbol: {name}.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8,"
        f" .group_segment_fixed_size: {SHARED_BYTES}, .private_segment_fixed_size: 0, .max_flat_workgroup_size: 1024,"
        f" .wavefront_size: {wave_size(processor)},"
        f" .workgroup_processor_mode: {0 if processor.startswith('gfx9') else 1},"
        f" .sgpr_count: {SCALAR_REGISTERS}, .vgpr_count: {VECTOR_REGISTERS},"
        " .args: [{.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}]}"
    )


def build(kernels: dict[str, list[str]], processor: str, folder: Path) -> Path:
    twins = {}
    for name, body in kernels.items():
        twins[name] = [line for line in body if not line.endswith("; fault")]
        twins[f"{name}_faulty"] = [line for line in body if not line.endswith("; needed")]
    lines = [kernel_text(name, body, processor) for name, body in twins.items()]
    lines += [".amdgpu_metadata", "amdhsa.version: [1, 2]", "amdhsa.kernels:"]
    lines += [*(kernel_metadata(name, processor) for name in twins), ".end_amdgpu_metadata", ""]
    source, relocatable, linked = (folder / f"{processor}.{suffix}" for suffix in ("s", "o", "hsaco"))
    source.write_text("\n".join(lines))
    target = ["-triple=amdgcn-amd-amdhsa", f"-mcpu={processor}", f"-mattr=+wavefrontsize{wave_size(processor)}"]
    subprocess.run(["llvm-mc", *target, "-filetype=obj", str(source), "-o", str(relocatable)], check=True)
    subprocess.run(["ld.lld", "-shared", str(relocatable), "-o", str(linked)], check=True)
    return linked


def main() -> None:
    heddle, source, folder, processor = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4]
    os.environ["HEDDLE_RACES"] = "0"  # all waves run the same few lines on the same words
    folder.mkdir(parents=True, exist_ok=True)
    kernels = read_kernels(source.read_text())
    code = build(kernels, processor, folder)

    def report(kernel: str) -> str:
        options = ["--device", f"sim:{processor}", "--block", "128", f"out:{folder / 'buffer'}:4096"]
        run = subprocess.run([heddle, "launch", str(code), kernel, *options], capture_output=True, text=True, check=False)
        return run.stderr.partition("\n")[0].removeprefix("heddle: error: ") if run.returncode else "passes"

    for name in kernels:
        if (verdict := report(name)) != "passes":
            sys.exit(f"the correct kernel '{name}' is stopped: {verdict}")
        print(f"{name}: {report(f'{name}_faulty')}")


if __name__ == "__main__":
    main()
