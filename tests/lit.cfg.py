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
  valgrind, clients (tinygrad and cuda.core, in build-judges/clients),
  avx2, avx512, cuda (a card), sanitized (Heddle itself was built with sanitizers)
With HEDDLE_SKIP_NOTHING set, a missing tool or an unknown feature is an error. Only hardware may then be absent.
"""

# ruff: noqa: F821
import os
import re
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
config.suffixes = [".c", ".cu", ".hip", ".ll", ".ptx", ".s", ".test"]
config.excludes = ["Inputs", "unit", "tools", "fuzz"]
config.test_source_root = str(root / "tests")
config.test_exec_root = str(build / "tests")
# ThreadSanitizer cannot see how libgomp orders its own memory.
config.environment["TSAN_OPTIONS"] = "ignore_noninstrumented_modules=1"
# Following the thread-local data of a library that is opened later crashes gcc 12's leak checker.
config.environment["ASAN_OPTIONS"] = "intercept_tls_get_addr=0"
config.environment["LSAN_OPTIONS"] = f"print_suppressions=0:suppressions='{root}/tests/tools/foreign-leaks.txt'"
sanitizer_runtime = "-ltsan" if "thread" in config.sanitizer_flags else "-lasan -lubsan"
sanitizer_libraries = f" {sanitizer_runtime} -Wno-unused-command-line-argument" if config.sanitizer_flags else ""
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
folders += [Path(config.filecheck).resolve().parent, root / "build-judges/nvidia/cu13/bin"]
config.environment["PATH"] = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
# Tests choose their device themselves, and give the same results on any number of cores.
config.environment |= {"HEDDLE_DEVICE": "cpu", "OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}

cpu_flags = Path("/proc/cpuinfo").read_text().split()
devices = subprocess.run([heddle, "devices"], capture_output=True, text=True, check=False).stdout
commands = {name: name for name in ("ptxas", "nvcc", "csmith", "gdb", "valgrind", "ccache")}
commands |= {"clang14": "clang-14", "mpi": "mpicc.openmpi"}
tools = {feature: shutil.which(command, path=config.environment["PATH"]) for feature, command in commands.items()}
tools |= {"llvm22": llvm_as and shutil.which("clang-22"), "mpfr": Path("/usr/include/mpfr.h").exists()}
tools["clients"] = (root / "build-judges/clients/tinygrad").exists()
present = tools | {
    "avx2": "avx2" in cpu_flags,
    "avx512": "avx512vl" in cpu_flags,
    "cuda": any(line.lstrip(" *").startswith("cuda:0") for line in devices.splitlines()),
    "sanitized": bool(config.sanitizer_flags),
}
config.available_features.update(feature for feature, is_present in present.items() if is_present)

if os.environ.get("HEDDLE_SKIP_NOTHING"):
    texts = [path.read_text(errors="replace") for path in (root / "tests").rglob("*") if path.suffix in config.suffixes]
    conditions = re.findall(r"(?:REQUIRES:|UNSUPPORTED:|%if )([^%\n]*)", "\n".join(texts))
    unknown = set(re.findall(r"\w+", " ".join(conditions))) - set(present)
    if absent := unknown | {feature for feature, is_present in tools.items() if not is_present}:
        lit_config.fatal(f"tests would be skipped for want of: {', '.join(sorted(absent))}")
