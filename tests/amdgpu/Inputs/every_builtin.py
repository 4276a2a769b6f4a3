"""Writes a C file that calls every builtin of intrinsics/amdgcn.def that the processor has, and checks each result's type.

usage: every_builtin.py TABLE
"""

import re
import sys
from pathlib import Path

SCALARS = {"VOID": "void", "BOOL": "_Bool", "ANY": "int", "F16": "_Float16", "F32": "float", "F64": "double", "ULLONG": "unsigned long long"}
SCALARS |= {f"U{bits}": f"__UINT{bits}_TYPE__" for bits in (8, 16, 32, 64)} | {f"I{bits}": f"__INT{bits}_TYPE__" for bits in (16, 32, 64)}
ELEMENTS = {"SHORTS": "I16", "USHORTS": "U16", "INTS": "I32", "WORDS": "U32", "LONGS": "ULLONG", "HALVES": "F16", "FLOATS": "F32", "DOUBLES": "F64"}
SCALARS["BF16"], ELEMENTS["BFLOATS"] = "__bf16", "BF16"
SPACES = {"FLAT": 0, "GLOBAL": 1, "SHARED": 3, "CONSTANT": 4}
FIXED = {"FLAG": "1", "NAME": '"agent"', "OPTIONAL_NAME": '"global"', "OUTPUT(TYPE_I1)": "(_Bool *)out + i", "RAY_OUTPUT": "(float3 *)out + i"}
CONSTANTS = {"icmp": "34", "fence": "4", "sendmsg": "128"}


def c_type(kind: str) -> str:
    if vector := re.fullmatch(r"(\w+)\((\d+)\)", kind):
        return f"VECTOR({SCALARS[ELEMENTS[vector[1]]]}, {vector[2]})"
    return SCALARS.get(kind, "void")


def argument(name: str, result: str, kind: str, position: int) -> str:
    if kind == "CONSTANT":
        return next((number for part, number in CONSTANTS.items() if part in name), "2")
    if kind.endswith("_POINTER"):
        target = "void" if "rsrc" in name or name.startswith("is_") else c_type(result)
        return f"({target} __attribute__((address_space({SPACES[kind.split('_')[0]]}))) *)in[i]"
    is_descriptor = name.startswith("raw_buffer") and kind == "WORDS(4)" and (position > 0 or "load" in name)
    return FIXED.get(kind) or f"(({'__amdgpu_buffer_rsrc_t' if is_descriptor else c_type(kind)} *)in)[i + {position}]"


def main() -> None:
    table = Path(sys.argv[1]).read_text()
    print("#define VECTOR(T, lanes) __typeof__(T __attribute__((ext_vector_type(lanes))))\ntypedef VECTOR(float, 3) float3;")
    for row in re.findall(r"^BUILTIN\((.*(?:\n .*)*)\)$", table, re.MULTILINE):
        _, name, _, _, _, _, result, *operands = re.split(r",\s+", re.sub(r"BY\([^)]*\)", "BY", row))
        name = name.strip('"')
        if "." in name:
            continue
        arguments = ", ".join(argument(name, result, kind, i) for i, kind in enumerate(operands) if kind != "VOID")
        call = f"__builtin_amdgcn_{name}({arguments})"
        print(f"#if __has_builtin(__builtin_amdgcn_{name})")
        print(f"__attribute__((amdgpu_kernel)) void {name}_(char *out, unsigned long *in)\n{{")
        print("    unsigned i = __builtin_amdgcn_workitem_id_x();")
        if not re.search("POINTER|ANY|F16|HALVES", result) and "rsrc" not in name:  # clang's halves are __fp16
            print(f'    _Static_assert(__builtin_types_compatible_p(__typeof__({call}), {c_type(result)}), "{name}");')
        print(f"    {call};\n}}" if result == "VOID" else f"    ((__typeof__({call}) *)out)[i] = {call};\n}}")
        print("#endif")


if __name__ == "__main__":
    main()
