"""Writes a kernel that calls each matrix builtin of a processor, its input, and the output that matrix-layouts.txt predicts.

usage: matrices.py PROCESSOR[:64] PREFIX      (writes PREFIX.c, PREFIX.in and PREFIX.expected)

The numbers are small, so every sum is exact. Each builtin is called twice: plainly, and with its controls set.
"""

import random
import struct
import sys
from pathlib import Path

FORMATS = ["fp8", "bf8", "fp6", "bf6", "fp4"]
SMALL_FLOATS = {"fp8": (4, 3), "bf8": (5, 2), "fp6": (2, 3), "bf6": (3, 2), "fp4": (2, 1)}
C_TYPES = {"f16": "_Float16", "bf16": "short", "f32": "float", "f64": "double"}
LANE_GROUPS = ["0123", "0101", "2323", "1230", "0000", "1111", "2222", "3333"]
SLOT_BYTES = 128


def bits_of(kind):
    return int(kind.lstrip("bfip"))


def encode(kind, value, processor):
    if kind in SMALL_FLOATS:
        exponent_bits, fraction_bits = SMALL_FLOATS[kind]
        bias = 2 ** (exponent_bits - 1) - (processor != "gfx942")
        for code in range(2 ** (exponent_bits + fraction_bits)):
            exponent, fraction = divmod(code, 2**fraction_bits)
            if (bool(exponent) + fraction / 2**fraction_bits) * 2.0 ** (max(exponent, 1) - bias) == abs(value):
                return code | (value < 0) << (exponent_bits + fraction_bits)
    if kind[0] == "i":
        return int(value) % 2 ** bits_of(kind)
    packed = struct.pack({"f16": "<e", "f64": "<d"}.get(kind, "<f"), value)
    return int.from_bytes(packed, "little") >> 16 * (kind == "bf16")


def places(text):
    """For each coordinate, the lane and bit that each of its values adds."""
    result = []
    for steps in text.split(","):
        sums = [(0, 0)]
        for step in steps.replace("-", "").split():
            lanes, bits = (int(step[1:]), 0) if step[0] == "L" else (0, int(step))
            sums += [(lane + lanes, bit + bits) for lane, bit in sums]
        result.append(sums)
    return result


def cells(layout):
    for t, tile in enumerate(layout[0]):
        for i, first in enumerate(layout[1]):
            for j, second in enumerate(layout[2]):
                yield (t, i, j), tile[0] + first[0] + second[0], tile[1] + first[1] + second[1]


def c_type(name, kind, layout):
    bits = (max(bit for _, _, bit in cells(layout)) + bits_of(kind) + 31) // 32 * 32
    element, count = (C_TYPES[kind], bits // bits_of(kind)) if kind in C_TYPES else ("int", bits // 32)
    if "f8f6f4" in name and kind != "f32":
        count = 8
    if name.startswith("mfma") and name.endswith("_bf16") and kind == "bf16":
        element = "__bf16"
    if name.startswith("mfma") and (element, count) == ("int", 2):
        return "long"
    return element if count == 1 else f"VECTOR({element}, {count})"


class Call:
    def __init__(self, processor, row, is_plain, rng):
        self.processor, self.name, self.rng, self.is_plain = processor, row[1], rng, is_plain
        self.kinds, self.layouts = row[2].split(), [places(text) for text in row[3:6]]
        self.index_layout = places("-," + row[6]) if len(row) > 6 else None
        self.is_mfma, self.is_scaled = self.name.startswith("mfma"), "scale" in self.name
        self.has_copies = not self.is_mfma and not self.index_layout and not self.name.endswith("gfx12")
        self.slots = [[0] * 64 for _ in range(5)]  # A, B, C, and then the index or the scales
        self.result = [0] * 64
        self.cbsz = self.abid = self.blgp = 0
        tiles = len(self.layouts[0][0])
        if self.is_mfma and not is_plain and self.kinds[0] != "f64" and not self.is_scaled:
            self.cbsz = rng.randrange(tiles.bit_length())
            self.abid, self.blgp = rng.randrange(2**self.cbsz), rng.randrange(8)
        self.negates = rng.randrange(1, 8) if self.kinds[0] == "f64" and not is_plain and processor != "gfx90a" else 0
        self.is_signed = [self.is_mfma or self.kinds[0][0] != "i" or is_plain, self.is_mfma or self.kinds[0][0] != "i" or not is_plain]
        self.half = 16 * (self.has_copies and bits_of(self.kinds[2]) == 16 and not is_plain)
        self.scale_bytes = [rng.randrange(4), rng.randrange(4)]

    def choices(self, matrix):
        if not (self.is_signed + [True])[matrix]:
            return [0, 1, 9, 2 ** bits_of(self.kinds[matrix]) - 1]
        is_coarse = self.kinds[2] in ("bf16", "f16", "i32")
        return [-2, -1, 0, 1, 2] if is_coarse else [-6, -3, -1.5, -0.5, 0, 0.5, 1, 2, 4]

    def fill(self, matrix):
        """Returns the values by lane and bit."""
        codes = {value: encode(self.kinds[matrix], value, self.processor) for value in self.choices(matrix)}
        values = {(lane, bit): self.rng.choice(list(codes)) for _, lane, bit in cells(self.layouts[matrix])}
        for (lane, bit), value in values.items():
            self.slots[matrix][lane] |= codes[value] << bit + self.half * (matrix == 2)
        if self.has_copies and matrix < 2:
            self.slots[matrix] = self.slots[matrix][:16] * 4
        return values

    def factors(self, matrix):
        values, result, size = self.fill(matrix), {}, len(self.layouts[0][1])
        if self.is_scaled:
            self.slots[3 + matrix] = [int.from_bytes(bytes(self.rng.randrange(126, 130) for _ in range(4)), "little") for _ in range(64)]
        for (tile, row, k), lane, bit in cells(self.layouts[matrix]):
            if matrix == 0:
                lane += (self.abid - tile % 2**self.cbsz) * size
            else:
                lane = 16 * int(LANE_GROUPS[self.blgp][lane // 16]) + lane % 16
            value = values[lane, bit] * (-1.0 if self.negates >> matrix & 1 else 1.0)
            if self.is_scaled and not self.is_plain:
                value *= 2.0 ** ((self.slots[3 + matrix][k // 32 * size + row] >> 8 * self.scale_bytes[matrix] & 255) - 127)
            result.setdefault((tile, row), []).append(value)
        return result

    def spread(self, a):
        """Gives each pair of a sparse A two places among four."""
        dense = {key: [0] * 2 * len(row) for key, row in a.items()}
        for (tile, row, k), lane, bit in cells(self.index_layout):
            if k % 2 == 0:
                pair = sorted(self.rng.sample(range(4), 2))
            self.slots[3][lane] |= pair[k % 2] << bit
            dense[tile, row][k // 2 * 4 + pair[k % 2]] = a[tile, row][k]
        return dense

    def predict(self):
        a, b, c = self.factors(0), self.factors(1), self.fill(2)
        if self.index_layout:
            a = self.spread(a)
        for (tile, row, column), lane, bit in cells(self.layouts[2]):
            total = sum((x * y for x, y in zip(a[tile, row], b[tile, column])), c[lane, bit] * (-1.0 if self.negates & 4 else 1.0))
            self.result[lane] |= encode(self.kinds[2], total, self.processor) << bit + self.half

    def statement(self, number):
        types = [c_type(self.name, kind, layout) for kind, layout in zip(self.kinds, self.layouts)] + ["int", "int"]
        a, b, c, *more = (f"AT(in, {5 * number + i}, {kind})" for i, kind in enumerate(types))
        if self.is_scaled:
            scales = [0, 0, 0, 0] if self.is_plain else [self.scale_bytes[0], more[0], self.scale_bytes[1], more[1]]
            arguments = [a, b, c, *map(FORMATS.index, self.kinds[:2]), *scales]
        elif self.is_mfma:
            arguments = [a, b, c, self.cbsz, self.abid, self.blgp | self.negates]
        elif self.kinds[2] == "i32":
            arguments = [int(self.is_signed[0]), a, int(self.is_signed[1]), b, c, *more[: bool(self.index_layout)], 0]
        elif self.has_copies and bits_of(self.kinds[2]) == 16:
            arguments = [a, b, c, self.half // 16]
        else:
            arguments = [a, b, c, *more[: bool(self.index_layout)]]
        return f"    AT(out, {number}, {types[2]}) = __builtin_amdgcn_{self.name}({', '.join(map(str, arguments))});\n"


def as_bytes(slots):
    return b"".join(lane.to_bytes(SLOT_BYTES, "little") for slot in slots for lane in slot)


def main():
    processor, prefix, rng = sys.argv[1], sys.argv[2], random.Random(1)
    rows = [line.split(" | ") for line in Path(__file__).with_name("matrix-layouts.txt").read_text().splitlines()]
    calls = [Call(processor, row, is_plain, rng) for row in rows if processor in row[0].split(",") for is_plain in (True, False)]
    assert calls
    for call in calls:
        call.predict()
    Path(prefix + ".in").write_bytes(as_bytes(slot for call in calls for slot in call.slots))
    Path(prefix + ".expected").write_bytes(as_bytes(call.result for call in calls))
    Path(prefix + ".c").write_text(
        "#define VECTOR(T, lanes) __typeof__(T __attribute__((ext_vector_type(lanes))))\n"
        f"#define AT(base, slot, T) *(T *)(base + {SLOT_BYTES} * (64 * slot + __builtin_amdgcn_workitem_id_x()))\n"
        "__attribute__((amdgpu_kernel)) void run(char *restrict out, char *restrict in)\n{\n"
        + "".join(call.statement(number) for number, call in enumerate(calls))
        + "}\n"
    )


if __name__ == "__main__":
    main()
