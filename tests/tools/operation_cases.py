"""The cases of operation_grid.py: each operation and common intrinsic of LLVM's, on each scalar and vector type.

A case is the body of a function that reads its operands from one row of the input, and stores one result. Operands are
first brought into the range where the result is defined, so any two compilers must agree.
"""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product

INTEGERS = ["i1", "i5", "i8", "i16", "i24", "i32", "i48", "i64", "i100", "i128"]
FLOAT_BITS = {"half": (16, 10), "bfloat": (16, 7), "float": (32, 23), "double": (64, 52)}  # in all, and of the fraction
FLOATS = list(FLOAT_BITS)
ELEMENTS = INTEGERS + FLOATS
LANE_COUNTS = [1, 2, 3, 4, 8, 16]
OPERANDS, CELL_BYTES = 3, 128  # a row has a cell for each operand of each element type; a result has one too
ROW_BYTES = len(ELEMENTS) * OPERANDS * CELL_BYTES


@dataclass(frozen=True)
class Type:
    element: str
    lanes: int

    def __str__(self) -> str:
        return self.element if self.lanes == 1 else f"<{self.lanes} x {self.element}>"

    @property
    def is_float(self) -> bool:
        return self.element in FLOATS

    @property
    def bits(self) -> int:
        return FLOAT_BITS[self.element][0] if self.is_float else int(self.element[1:])

    @property
    def stored(self) -> "Type":
        """What holds it in a cell."""
        return self if self.is_float else self.of(f"i{max(8, 1 << (self.bits - 1).bit_length())}")

    @property
    def suffix(self) -> str:
        element = {"half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64", "fp128": "f128"}.get(self.element, self.element)
        return element if self.lanes == 1 else f"v{self.lanes}{element}"

    def of(self, element: str) -> "Type":
        return replace(self, element=element)

    def constant(self, number: float) -> "Value":
        return Value(self, str(number) if self.lanes == 1 else f"splat ({self.element} {number})")


@dataclass(frozen=True)
class Value:
    type: Type
    name: str

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


FALSE, I32, POINTER = Type("i1", 1).constant(0), Type("i32", 1), Type("ptr", 1)
OUT = Value(POINTER, "%out")


def random_integer(rng: random.Random, bits: int) -> int:
    top = 1 << (bits - 1)
    near_power = (1 << rng.randrange(bits)) + rng.choice([-1, 0, 1])
    just_past_a_tie = (rng.choice([0x101, 0x801, 0x1000001]) << rng.randrange(bits)) + 1
    kinds = [0, -1, top, top - 1, rng.randrange(-9, 10), near_power, just_past_a_tie, rng.getrandbits(rng.randint(1, bits))]
    return rng.choice([*kinds, rng.getrandbits(bits), rng.getrandbits(bits)]) % (2 * top)


def random_float(rng: random.Random, bits: int, fraction_bits: int) -> int:
    """Never a signalling NaN, on which LLVM's own targets differ."""
    highest = (1 << (bits - 1 - fraction_bits)) - 1
    near_one, near_a_limit = rng.randrange(-3, 5), rng.choice([4, 7, 8, 15, 16, 23, 24, 31, 32, 47, 63, 64, 99, 127])
    exponent = rng.choice([0, highest, rng.randrange(highest), *(highest // 2 + step for step in [near_one] * 3 + [near_a_limit])])
    short = rng.getrandbits(3) << (fraction_bits - 3)
    just_past_a_tie = 1 << max(0, fraction_bits - rng.choice([8, 11, 24])) | 1
    fraction = rng.choice([0, short, just_past_a_tie, (1 << fraction_bits) - 1, rng.getrandbits(fraction_bits)])
    if exponent >= highest:
        exponent, fraction = highest, rng.choice([0, 1 << (fraction_bits - 1)])
    return rng.getrandbits(1) << (bits - 1) | exponent << fraction_bits | fraction


def random_bits(rng: random.Random, of: Type) -> int:
    return random_float(rng, *FLOAT_BITS[of.element]) if of.is_float else random_integer(rng, of.bits)


@dataclass
class Body:
    rng: random.Random
    constants: list[int]  # the positions of operands that are not read from the input
    lines: list[str] = field(default_factory=list)
    declarations: set[str] = field(default_factory=set)
    ignores_sign_of_zero: bool = False
    # llc crashes on a few operations, and rounds twice on the way to a 16-bit float. It gets those in other words.
    is_for_llc: bool = False

    def add(self, result: Type, text: str) -> Value:
        value = Value(result, f"%v{len(self.lines)}")
        self.lines.append(f"{value.name} = {text}")
        return value

    def cell(self, of: Type, position: int) -> Value:
        offset = (ELEMENTS.index(of.element) * OPERANDS + position) * CELL_BYTES
        return self.add(POINTER, f"getelementptr i8, ptr %in, i64 {offset}")

    def random_constant(self, of: Type) -> Value:
        bits = of.of(f"i{of.bits}")
        numbers = [random_bits(self.rng, of) for _ in range(of.lanes)]
        if of.lanes == 1 or self.rng.getrandbits(1):
            return self.convert("bitcast", bits.constant(numbers[0]), of)
        return self.convert("bitcast", Value(bits, f"<{', '.join(f'{bits.element} {number}' for number in numbers)}>"), of)

    def operand(self, of: Type, position: int = 0) -> Value:
        if position in self.constants:
            return self.random_constant(of)
        loaded = self.add(of.stored, f"load {of.stored}, {self.cell(of, position)}, align 16")
        return self.convert("trunc", loaded, of)

    def operands(self, of: Type, count: int) -> list[Value]:
        return [self.operand(of, position) for position in range(count)]

    def convert(self, operation: str, x: Value, to: Type) -> Value:
        return x if x.type == to else self.add(to, f"{operation} {x} to {to}")

    def binary(self, operation: str, x: Value, y: Value) -> Value:
        return self.add(x.type.of("i1") if "cmp " in operation else x.type, f"{operation} {x}, {y.name}")

    def select(self, condition: Value, x: Value, y: Value) -> Value:
        return self.add(x.type, f"select {condition}, {x}, {y}")

    def call(self, result: Type, name: str, *arguments: Value) -> Value:
        self.declarations.add(f"declare {result} @llvm.{name}({', '.join(str(x.type) for x in arguments)})")
        text = f"call {result} @llvm.{name}({', '.join(map(str, arguments))})"
        if result.element != "void":
            return self.add(result, text)
        self.lines.append(text)
        return OUT

    def member(self, pair: Value, members: list[Type], index: int) -> Value:
        return self.add(members[index], f"extractvalue {pair}, {index}")

    def store(self, x: Value) -> Type:
        self.lines.append(f"store {self.convert('zext', x, x.type.stored)}, ptr %out, align 16")
        return x.type.stored

    def below(self, x: Value, limit: int) -> Value:
        return x.type.constant(0) if limit == 1 else self.binary("urem", x, x.type.constant(limit))


# Each builds a case on a type. It returns the result, or the type of what it has stored itself.
Build = Callable[[Body, Type], Value | Type]


def structure(*members: Type) -> Type:
    return Type("{" + ", ".join(map(str, members)) + "}", 1)


def binary(operation: str, b: Body, of: Type) -> Value:
    x, y = b.operands(of, 2)
    if operation in ("shl", "lshr", "ashr"):
        y = b.below(y, of.bits)
    if operation in ("sdiv", "srem") and of.bits == 1:
        x = of.constant(0)
    elif operation in ("sdiv", "srem"):
        y = b.select(b.binary("icmp eq", y, of.constant(-1)), of.constant(3), y)
    if operation in ("sdiv", "srem", "udiv", "urem"):
        y = b.select(b.binary("icmp eq", y, of.constant(0)), of.constant(1), y)
    return b.binary(operation, x, y)


def fused_exactly(b: Body, x: Value, y: Value, z: Value) -> Value:
    """In fp128 the sum is exact, or else so nearly the product or the addend that only the other's sign counts."""
    quad = x.type.of("fp128")
    left, right, addend = (b.convert("fpext", b.convert("fpext", value, x.type.of("float")), quad) for value in (x, y, z))
    product = b.binary("fmul", left, right)
    total = b.binary("fadd", product, addend)
    is_lost = b.binary("and", b.binary("fcmp oeq", total, product), b.binary("fcmp one", z, z.type.constant(0.0)))
    sliver = b.binary("fmul", product, b.convert("fpext", power_of_two(x.type.of("double"), -60), quad))
    nudged = b.binary("fadd", product, b.call(quad, f"copysign.{quad.suffix}", sliver, addend))
    is_number = b.binary("fcmp ord", nudged, nudged)
    return b.convert("fptrunc", b.select(b.binary("and", is_lost, is_number), nudged, total), x.type)


def intrinsic(name: str, count: int, b: Body, of: Type) -> Value:
    arguments = b.operands(of, count)
    if name.endswith("shl.sat"):
        arguments[1] = b.below(arguments[1], of.bits)
    b.ignores_sign_of_zero = name in ("minnum", "maxnum")
    if name == "fma" and of.bits == 16 and b.is_for_llc:
        return fused_exactly(b, *arguments)
    if name == "canonicalize" and b.is_for_llc:
        return arguments[0]
    return b.call(of, f"{name}.{of.suffix}", *arguments, *([FALSE] if name in ("abs", "ctlz", "cttz") else []))


def with_overflow(name: str, index: int, b: Body, of: Type) -> Value:
    members = [of, of.of("i1")]
    return b.member(b.call(structure(*members), f"{name}.with.overflow.{of.suffix}", *b.operands(of, 2)), members, index)


def three_way_compare(name: str, b: Body, of: Type) -> Value:
    return b.call(of.of("i8"), f"{name}.{of.of('i8').suffix}.{of.suffix}", *b.operands(of, 2))


def part_of_number(name: str, index: int, b: Body, x: Value) -> Value:
    """A member of what frexp or modf gives. llc gets these right only for single floats and doubles."""
    of = x.type
    members = [of, of.of("i32") if name == "frexp" else of]
    if b.is_for_llc and of.lanes > 1:
        result = Value(members[index], "poison")
        for lane in range(of.lanes):
            part = part_of_number(name, index, b, b.add(Type(of.element, 1), f"extractelement {x}, i32 {lane}"))
            result = b.add(result.type, f"insertelement {result}, {part}, i32 {lane}")
        return result
    if b.is_for_llc and of.bits == 16:
        return b.convert("fptrunc", part_of_number(name, index, b, b.convert("fpext", x, of.of("float"))), members[index])
    suffix = ".".join(dict.fromkeys(member.suffix for member in members))
    return b.member(b.call(structure(*members), f"{name}.{suffix}", x), members, index)


def split_number(name: str, index: int, b: Body, of: Type) -> Value:
    x = b.operand(of)
    is_finite = b.call(of.of("i1"), f"is.fpclass.{of.suffix}", x, I32.constant(0x1F8))
    return part_of_number(name, index, b, b.select(is_finite, x, of.constant(1.5)) if name == "frexp" else x)


def scale(b: Body, of: Type) -> Value:
    power = b.binary("srem", b.operand(of.of("i32")), of.of("i32").constant(40))
    return b.call(of, f"ldexp.{of.suffix}.{power.type.suffix}", b.operand(of), power)


def square_by_power(b: Body, of: Type) -> Value:
    return b.call(of, f"powi.{of.suffix}.i32", b.operand(of), I32.constant(2))


def float_class(classes: int, b: Body, of: Type) -> Value:
    return b.call(of.of("i1"), f"is.fpclass.{of.suffix}", b.operand(of), I32.constant(classes))


def in_range(b: Body, of: Type, to: Type, is_signed: bool) -> Value:
    """An operand whose whole part fits in `to`."""
    x, limit = b.operand(of), power_of_two(of, min(to.bits - is_signed, 15 if of.element == "half" else 127))
    magnitude = b.call(of, f"fabs.{of.suffix}", x)
    fits = b.binary("fcmp olt", magnitude, limit)
    return b.select(fits, x if is_signed else magnitude, of.constant(0.0))


def power_of_two(of: Type, exponent: int) -> Value:
    bits = f"0x{1023 + exponent:03X}{'0' * 13}"
    return Value(of, bits if of.lanes == 1 else f"splat ({of.element} {bits})")


def round_to_integer(name: str, b: Body, of: Type) -> Value:
    return b.call(of.of("i64"), f"{name}.{of.of('i64').suffix}.{of.suffix}", in_range(b, of, of.of("i48"), is_signed=True))


def conversion(operation: str, element: str, b: Body, of: Type) -> Value:
    to = of.of(element)
    if operation.endswith(".sat"):
        return b.call(to, f"{operation}.{to.suffix}.{of.suffix}", b.operand(of))
    x = in_range(b, of, to, operation == "fptosi") if operation in ("fptosi", "fptoui") else b.operand(of)
    if operation.endswith("itofp") and element == "bfloat":
        x = b.binary("and", x, of.constant(-1 << 15)) if of.bits > 113 else x
        if b.is_for_llc:
            return b.convert("fptrunc", b.convert(operation, x, of.of("fp128")), to)
    return b.convert(operation, x, to)


def as_one_integer(b: Body, of: Type) -> Value:
    return b.convert("bitcast", b.operand(of), Type(f"i{of.bits * of.lanes}", 1))


def from_one_integer(b: Body, of: Type) -> Value:
    whole = b.convert("trunc", b.operand(Type("i128", 1)), Type(f"i{of.bits * of.lanes}", 1))
    return b.convert("bitcast", whole, of)


def choose(b: Body, of: Type) -> Value:
    return b.select(b.operand(of.of("i1"), 2), *b.operands(of, 2))


def merge(b: Body, of: Type) -> Value:
    x, condition = b.operand(of), b.operand(Type("i1", 1), 2)
    b.lines += ["br label %start", "start:", f"br {condition}, label %side, label %end", "side:"]
    b.lines += ["store volatile i8 0, ptr %out"]
    y = b.operand(of, 1)
    b.lines += ["br label %end", "end:"]
    return b.add(of, f"phi {of} [{x.name}, %start], [{y.name}, %side]")


def switch(b: Body, of: Type) -> Value:
    b.lines += [f"switch {b.operand(of)}, label %end [{of.constant(0)}, label %zero {of.constant(-1)}, label %ones]"]
    b.lines += ["zero:", "br label %end", "ones:", "br label %end", "end:"]
    return b.add(I32, "phi i32 [1, %zero], [2, %ones], [3, %0]")


def pass_and_return(b: Body, of: Type) -> Value:
    b.declarations.add(f"define {of} @second.{of.suffix}({of} %x, {of} %y) noinline {{ ret {of} %y }}")
    x, y = b.operands(of, 2)
    return b.add(of, f"call {of} @second.{of.suffix}({x}, {y})")


def through_memory(b: Body, of: Type) -> Value:
    b.lines.append(f"store volatile {b.operand(of)}, ptr %out, align 1")
    return b.add(of, f"load volatile {of}, ptr %out, align 1")


def lane_number(b: Body, of: Type) -> Value:
    return b.below(b.operand(I32, 2), of.lanes)


def extract(b: Body, of: Type) -> Value:
    return b.add(Type(of.element, 1), f"extractelement {b.operand(of)}, {lane_number(b, of)}")


def insert(b: Body, of: Type) -> Value:
    return b.add(of, f"insertelement {b.operand(of)}, {b.operand(Type(of.element, 1), 1)}, {lane_number(b, of)}")


def lane_numbers(numbers: list[int]) -> str:
    return f"<{len(numbers)} x i32> <{', '.join(f'i32 {number}' for number in numbers)}>"


def shuffle(b: Body, of: Type) -> Value:
    x, y = b.operands(of, 2)
    lanes = [(5 * lane + 1) % (2 * of.lanes) for lane in range(4)]
    return b.add(Type(of.element, 4), f"shufflevector {x}, {y}, {lane_numbers(lanes)}")


def reduction(name: str, b: Body, of: Type) -> Value:
    scalar = Type(of.element, 1)
    start = [b.operand(scalar, 1)] if name in ("fadd", "fmul") else []
    b.ignores_sign_of_zero = name in ("fmin", "fmax")
    return b.call(scalar, f"vector.reduce.{name}.{of.suffix}", *start, b.operand(of))


def masked(name: str, b: Body, of: Type) -> Value | Type:
    mask, data, loads = b.operand(of.of("i1"), 2), b.operand(of, 1), name in ("load", "gather", "expandload")
    address = b.cell(of, 0) if loads else OUT
    full_name = f"masked.{name}.{of.suffix}" + (".p0" if name in ("load", "store") else "")
    if name in ("gather", "scatter"):
        backwards = lane_numbers(list(reversed(range(of.lanes))))
        address = b.add(of.of("ptr"), f"getelementptr {of.element}, {address}, {backwards}")
        full_name += f".v{of.lanes}p0"
    if loads:
        return b.call(of, full_name, address, mask, data)
    b.call(Type("void", 1), full_name, data, address, mask)
    return of


def atomic(operation: str, gives_old: bool, b: Body, of: Type) -> Value | Type:
    x, y = b.operands(of, 2)
    if operation in ("fadd", "fsub") and of == Type("float", 1):  # NVIDIA's instruction flushes subnormal numbers
        x, y = (b.binary("fadd", value, of.constant(1.0)) for value in (x, y))
    b.store(x)
    b.ignores_sign_of_zero = operation in ("fmin", "fmax")
    if operation == "cmpxchg":
        expected = b.select(b.operand(Type("i1", 1)), x, y)
        pair = b.add(structure(of, of.of("i1")), f"cmpxchg {OUT}, {expected}, {b.operand(of, 2)} monotonic monotonic")
        old = b.member(pair, [of], 0)
    else:
        old = b.add(of, f"atomicrmw {operation} {OUT}, {y} monotonic")
    return old if gives_old else of


def arithmetic_on(of: Type) -> Iterator[tuple[str, Build]]:
    if of.is_float:
        operators = ["fadd", "fsub", "fmul", "fdiv", "frem", "fcmp olt", "fcmp one", "fcmp ueq", "fcmp uge", "fcmp uno"]
        by_count = {
            1: "fabs sqrt floor ceil trunc rint nearbyint round roundeven canonicalize",
            2: "minnum maxnum minimum maximum minimumnum maximumnum copysign",
            3: "fma",
        }
        yield "fneg", lambda b, of: b.add(of, f"fneg {b.operand(of)}")
        yield "ldexp", scale
        yield "powi", square_by_power
        for name, index in product(("frexp", "modf"), (0, 1)):
            yield f"{name}.{index}", partial(split_number, name, index)
        yield from ((f"is.fpclass.{classes}", partial(float_class, classes)) for classes in (0x207, 0x98))
        yield from ((name, partial(round_to_integer, name)) for name in ("lround", "llrint"))
    else:
        operators = ["add", "sub", "mul", "sdiv", "udiv", "srem", "urem", "and", "or", "xor", "shl", "lshr", "ashr"]
        operators += ["icmp eq", "icmp ult", "icmp sge"]
        by_count = {
            1: "abs ctpop ctlz cttz bitreverse" + (" bswap" if of.bits % 16 == 0 else ""),
            2: "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat",
            3: "fshl fshr",
        }
        for name, index in product(("sadd", "uadd", "ssub", "usub", "smul", "umul"), (0, 1)):
            yield f"{name}.with.overflow.{index}", partial(with_overflow, name, index)
        yield from ((name, partial(three_way_compare, name)) for name in ("scmp", "ucmp"))
    yield from ((name.replace(" ", "."), partial(binary, name)) for name in operators)
    yield from ((name, partial(intrinsic, name, count)) for count, names in by_count.items() for name in names.split())


def conversions_from(of: Type) -> Iterator[tuple[str, Build]]:
    for to in map(of.of, ELEMENTS):
        if to.stored.bits * to.lanes > 8 * CELL_BYTES:
            continue
        if of.is_float != to.is_float:
            operations = ["fptosi", "fptoui", "fptosi.sat", "fptoui.sat"] if of.is_float else ["sitofp", "uitofp"]
        elif of.bits < to.bits:
            operations = ["fpext"] if of.is_float else ["zext", "sext"]
        else:
            operations = [] if of.bits == to.bits else ["fptrunc" if of.is_float else "trunc"]
        yield from ((f"{name}.{to.element}", partial(conversion, name, to.element)) for name in operations)
    if of.bits * of.lanes <= 128:
        yield from (("bitcast.to", as_one_integer), ("bitcast.from", from_one_integer))


def movements_of(of: Type) -> Iterator[tuple[str, Build]]:
    yield from (("select", choose), ("phi", merge), ("call", pass_and_return), ("load.store", through_memory))
    if of.lanes == 1 and not of.is_float:
        yield "switch", switch
    if of.lanes > 1:
        yield from (("extractelement", extract), ("insertelement", insert), ("shufflevector", shuffle))
        yield "vector.reverse", partial(intrinsic, "vector.reverse", 1)
        names = "fadd fmul fmin fmax fminimum fmaximum" if of.is_float else "add mul and or xor smin smax umin umax"
        yield from ((f"reduce.{name}", partial(reduction, name)) for name in names.split())
    if of.lanes > 1 and of.stored == of:
        names = "load store gather scatter expandload compressstore"
        yield from ((f"masked.{name}", partial(masked, name)) for name in names.split())
    if of.stored == of and of.bits * of.lanes <= 64 and of.lanes in ((1, 2, 4) if of.is_float else (1,)):
        names = "fadd fsub fmin fmax" if of.is_float else "add sub and nand or xor max min umax umin uinc_wrap udec_wrap cmpxchg"
        for name, gives_old in product(names.split() + ["xchg"] * (of.lanes == 1), (False, True)):
            yield f"atomic.{name}{'.old' * gives_old}", partial(atomic, name, gives_old)


@dataclass(frozen=True)
class Case:
    name: str  # such as add:v4i32
    body: Body
    reference: Body
    stored: Type


def all_cases(constants: list[int], seed: int) -> Iterator[Case]:
    for element, lanes in product(ELEMENTS, LANE_COUNTS):
        of = Type(element, lanes)
        if of.stored.bits * lanes > 8 * CELL_BYTES:
            continue
        for name, build in [*arithmetic_on(of), *conversions_from(of), *movements_of(of)]:
            full_name = f"{name}:{of.suffix}"
            bodies = [Body(random.Random(f"{full_name} {seed}"), constants, is_for_llc=flag) for flag in (False, True)]
            for body in bodies:
                result = build(body, of)
                stored = body.store(result) if isinstance(result, Value) else result
            yield Case(full_name, bodies[0], bodies[1], stored)
