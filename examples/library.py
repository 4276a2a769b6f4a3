"""Compiles a C function at run time with libheddle, through ctypes, and calls it.

python3 library.py [PATH/libheddle.so]
"""

import ctypes
import sys
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_size_t, c_void_p

SOURCE = b"""
#include <math.h>
double norm(const double *x, int count) {
    double sum = 0;
    #pragma omp simd reduction(+: sum)
    for (int i = 0; i < count; i++)
        sum += x[i] * x[i];
    return sqrt(sum);
}
"""


class File(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("text", c_char_p), ("size", c_size_t)]


def main() -> None:
    heddle = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "libheddle.so.0")
    heddle.hd_program_log.restype = c_char_p
    heddle.hd_program_code.restype = heddle.hd_host_find.restype = c_void_p

    program, flags = c_void_p(), (c_char_p * 3)(b"-O2", b"-fopenmp-simd", None)
    if heddle.hd_compile(byref(File(b"norm.c", SOURCE, 0)), c_size_t(1), b"cpu", flags, byref(program)):
        sys.exit(heddle.hd_program_log(program).decode() if program else "out of memory")

    size, module, error = c_size_t(), c_void_p(), ctypes.create_string_buffer(2048)
    code = c_void_p(heddle.hd_program_code(program, byref(size)))
    if heddle.hd_host_load(code, size, None, c_size_t(0), byref(module), error):
        sys.exit(error.value.decode())
    heddle.hd_program_free(program)

    norm = ctypes.CFUNCTYPE(c_double, POINTER(c_double), c_int)(heddle.hd_host_find(module, b"norm"))
    print(norm((c_double * 3)(2, 3, 6), 3))
    heddle.hd_host_unload(module)


if __name__ == "__main__":
    main()
