"""The file tests' set-up. lit supplies `config`.

Substitutions:
  %heddle   the compiler, with -fverify     %command  the same with no flags, for subcommands
  %cc       gcc                             %python   this interpreter
  %build    the build folder                %root     the source tree
  %tools    tests/tools, whose C programs are built and on the PATH
  %openmp   the compiler with -fopenmp, able to link the offload runtime of a sanitized build
  %same_as_gcc FLAG...  checks that this file's program prints what gcc's build of it prints
  %diagnoses FLAG...    checks that this file gets the messages in its comments: see tools/diagnoses.py
  %sanitize the flags that a program needs to link code from a sanitized build

A test that needs more says `REQUIRES:` and one of these features, and is listed as unsupported without it:
  llvm22 (clang, llc, llvm-as, llvm-mc and the rest, by those names), clang14, ptxas, nvcc, csmith, gdb, mpfr, ccache, mpi,
  valgrind, avx2, avx512, cuda (a card), sanitized (Heddle itself was built with sanitizers)
"""

# ruff: noqa: F821
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

build, root = Path(config.build_dir), Path(config.source_dir)
heddle = str(build / "heddle")

config.name = "heddle"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".ll", ".ptx", ".s", ".test"]
config.excludes = ["Inputs", "unit", "tools", "fuzz"]
config.test_source_root = str(root / "tests")
config.test_exec_root = str(build / "tests")
sanitizer_libraries = " -lasan -lubsan -Wno-unused-command-line-argument" if config.sanitizer_flags else ""
config.substitutions += [
    ("%same_as_gcc", "HEDDLE=%command sh %tools/same_as_gcc.sh %s %t"),
    ("%diagnoses", "%python %tools/diagnoses.py %s %heddle"),
    ("%openmp", "%heddle -fopenmp" + sanitizer_libraries),
    ("%heddle", f"{shlex.quote(heddle)} -fverify"),
    ("%command", shlex.quote(heddle)),
    ("%cc", "gcc"),
    ("%sanitize", config.sanitizer_flags),
    ("%python", f"{shlex.quote(sys.executable)} -B"),
    ("%build", shlex.quote(str(build))),
    ("%root", shlex.quote(str(root))),
    ("%tools", shlex.quote(str(root / "tests/tools"))),
]

folders = [build / "tools"]
if llvm_as := shutil.which("llvm-as-22"):
    folders.append(Path(llvm_as).resolve().parent)
    if shutil.which("clang-22"):
        config.available_features.add("llvm22")
folders.append(Path(config.filecheck).resolve().parent)
config.environment["PATH"] = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
# Tests choose their device themselves, and give the same results on any number of cores.
config.environment |= {"HEDDLE_DEVICE": "cpu", "OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}

config.available_features.update(filter(shutil.which, ("ptxas", "nvcc", "csmith", "gdb", "valgrind", "ccache")))
cpu_flags = Path("/proc/cpuinfo").read_text().split()
devices = subprocess.run([heddle, "devices"], capture_output=True, text=True, check=False).stdout
present = {
    "clang14": bool(shutil.which("clang-14")),
    "mpfr": Path("/usr/include/mpfr.h").exists(),
    "mpi": bool(shutil.which("mpicc.openmpi")),
    "avx2": "avx2" in cpu_flags,
    "avx512": "avx512vl" in cpu_flags,
    "cuda": any(line.lstrip(" *").startswith("cuda:0") for line in devices.splitlines()),
    "sanitized": bool(config.sanitizer_flags),
}
config.available_features.update(feature for feature, is_present in present.items() if is_present)
