"""Writes STEM.c, with a kernel that runs each of PTX's matrix products, and its STEM.in and STEM.expected.

The layouts of `mma` are spelled out as the PTX ISA lists them. `wmma` is tried through memory, in both orders.
"""

import random
import struct
import sys

BITS = dict(f16=16, bf16=16, tf32=32, f32=32, f64=64, e4m3=8, e5m2=8, s4=4, u4=4, s8=8, u8=8, s32=32)
BYTE_FLOATS = dict(e4m3=[0, 0x38, 0x40, 0x44], e5m2=[0, 0x3C, 0x40, 0x42])


def encode(kind, value):
    if kind in BYTE_FLOATS:
        return BYTE_FLOATS[kind][abs(value)] | (value < 0) << 7
    if kind[0] in "su":
        return value % (1 << BITS[kind])
    packed = struct.pack(dict(f16="<e", f64="<d").get(kind, "<f"), value)
    return int.from_bytes(packed[2:] if kind == "bf16" else packed, "little")


def pack(kind, values):
    whole = sum(encode(kind, value) << i * BITS[kind] for i, value in enumerate(values))
    return whole.to_bytes(len(values) * BITS[kind] // 8, "little")


def a_place(bits, m, group, thread, i):
    if bits >= 32:
        return (group + 8 * (i & 1), thread + 4 * (i >> 1)) if m == 16 else (group, thread)
    run = 32 // bits
    return group + 8 * (i // run & 1), run * thread + i % run + 4 * run * (i >= 2 * run)


def b_place(bits, group, thread, i):
    run = max(32 // bits, 1)
    return run * thread + i % run + 4 * run * (i // run), group


def spread(kind, matrix, place):
    count = len(matrix) * len(matrix[0]) // 32
    places = (place(lane >> 2, lane % 4, i) for lane in range(32) for i in range(count))
    return pack(kind, [matrix[row][column] for row, column in places])


def in_memory(kind, matrix, order, padding):
    lines = matrix if order == "row" else list(zip(*matrix))
    return pack(kind, [x for line in lines for x in [*line, *[0] * padding]]), len(lines[0]) + padding


class Program:
    def __init__(self):
        self.text, self.given, self.expected = [], b"", b""

    def give(self, data):
        self.given += data
        return f"in + {len(self.given) - len(data)}"

    def expect(self, data):
        self.expected += data
        return f"out + {len(self.expected) - len(data)}"

    def declare(self, name, kind, count, start=None):
        """Registers, which are loaded from the lane's part of `start`."""
        word, constraint = ("uint64_t", "l") if kind == "f64" else ("uint32_t", "r")
        self.text.append(f"{word} {name}[{count}];")
        if start:
            self.text.append(f"__builtin_memcpy({name}, {start} + lane * sizeof {name}, sizeof {name});")
        return [f'"{constraint}"({name}[{i}])' for i in range(count)]

    def instruction(self, mnemonic, results, *sources):
        """A source is a list of registers, an address as a string, or a stride."""
        inputs, texts = [], []
        for source in sources:
            first = len(results) + len(inputs)
            if isinstance(source, list):
                texts.append("{" + ",".join(f"%{first + i}" for i in range(len(source))) + "}")
                inputs += source
            else:
                texts.append(f"[%{first}]" if isinstance(source, str) else f"%{first}")
                inputs.append(f'"l"({source})' if isinstance(source, str) else f'"r"({source})')
        if results:
            texts.insert(0, "{" + ",".join(f"%{i}" for i in range(len(results))) + "}")
        outputs = ",".join('"=' + result[1:] for result in results)
        self.text.append(f'__asm__ volatile("{mnemonic} {",".join(texts)};" : {outputs} : {",".join(inputs)} : "memory");')


def matrices(m, n, k, factor):
    def make(rows, columns):
        return [[random.randint(0 if factor[0] == "u" else -3, 3) for _ in range(columns)] for _ in range(rows)]

    a, b, c = make(m, k), make(k, n), make(m, n)
    return a, b, c, [[c[i][j] + sum(a[i][x] * b[x][j] for x in range(k)) for j in range(n)] for i in range(m)]


def registers(kind, elements):
    return elements * min(BITS[kind], 32) // 1024


def add_mma(p, m, k, factor, total):
    def c_place(group, thread, i):
        return group + 8 * (i >= 2), 2 * thread + (i & 1)

    a, b, c, d = matrices(m, 8, k, factor)
    bits = BITS[factor]
    sources = [
        p.declare("a", factor, registers(factor, m * k), p.give(spread(factor, a, lambda *x: a_place(bits, m, *x)))),
        p.declare("b", factor, registers(factor, 8 * k), p.give(spread(factor, b, lambda *x: b_place(bits, *x)))),
        p.declare("c", total, registers(total, m * 8), p.give(spread(total, c, c_place))),
    ]
    p.instruction(f"mma.sync.aligned.m{m}n8k{k}.row.col.{total}.{factor}.{factor}.{total}", sources[2], *sources)
    p.text.append(f"__builtin_memcpy({p.expect(spread(total, d, c_place))} + lane * sizeof c, c, sizeof c);")


def add_wmma(p, m, n, k, factor, total, orders):
    *given, d = matrices(m, n, k, factor)
    shape, sources = f"m{m}n{n}k{k}", []
    for name, kind, matrix, order in zip("abc", (factor, factor, total), given, orders):
        is_repeated = kind == "f16" and name != "c"
        sources.append(p.declare(name, kind, 8 if is_repeated else registers(kind, len(matrix) * len(matrix[0]))))
        data, stride = in_memory(kind, matrix, order, 32)
        p.instruction(f"wmma.load.{name}.sync.aligned.{order}.{shape}.{kind}", sources[-1], p.give(data), stride)
    types = f"{total}.{total}" if factor == "f16" else f"{total}.{factor}.{factor}.{total}"
    p.instruction(f"wmma.mma.sync.aligned.{orders[0]}.{orders[1]}.{shape}.{types}", sources[2], *sources)
    place = p.expect(in_memory(total, d, orders[0], 0)[0])
    p.instruction(f"wmma.store.d.sync.aligned.{orders[0]}.{shape}.{total}", [], place, sources[2])


def main(stem):
    random.seed(1)
    products = [(16, k, *types) for k in (8, 16) for types in (("f16", "f16"), ("f16", "f32"), ("bf16", "f32"))]
    products += [(16, 4, "tf32", "f32"), (16, 8, "tf32", "f32"), (8, 4, "f64", "f64"), (16, 16, "f64", "f64")]
    products += [(8, 16, "u8", "s32"), (16, 32, "s8", "s32"), (16, 64, "s4", "s32"), (8, 32, "u4", "s32")]
    products += [(16, 32, "e4m3", "f32"), (16, 32, "e5m2", "f32")]
    tiles = [(16, 16, 8, "tf32", "f32"), (8, 8, 4, "f64", "f64")]
    for m in 8, 16, 32:
        tiles += [(m, 256 // m, 16, *x) for x in (("f16", "f16"), ("f16", "f32"), ("bf16", "f32"), ("s8", "s32"))]
    cases = [(add_mma, product) for product in products]
    cases += [(add_wmma, (*tile, orders)) for tile in tiles for orders in (("row", "col", "col"), ("col", "row", "row"))]

    p = Program()
    for add, arguments in cases:
        p.text.append("{")
        add(p, *arguments)
        p.text.append("}")
    with open(stem + ".c", "w") as source:
        source.write("#include <gpuintrin.h>\n#include <stdint.h>\n__gpu_kernel void run(char *out, const char *in) {\n")
        source.write("uint32_t lane = __gpu_lane_id();\n" + "\n".join(p.text) + "\n}\n")
    for suffix, data in (".in", p.given), (".expected", p.expected):
        with open(stem + suffix, "wb") as file:
            file.write(data)


main(sys.argv[1])
