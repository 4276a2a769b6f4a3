"""Prints LLVM IR with seeded random chains of every operation, on every type and many vector lengths.

Usage: random_operations.py SEED COUNT. run_operations.c calls the functions and prints what they store.
Operands are first brought into the range where the result is defined, so any two compilers must agree.
"""

import random
import sys
from dataclasses import dataclass

INTEGERS = ["i8", "i16", "i32", "i64", "i128"]
FLOATS = ["half", "float", "double", "x86_fp80", "fp128"]
BITS = dict(zip(["i1", *INTEGERS, *FLOATS], [1, 8, 16, 32, 64, 128, 16, 32, 64, 80, 128], strict=True))
REGION_SIZE = 4096  # the input has one for integers, then one for each of FLOATS
INTEGER_PREDICATES = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"]
FLOAT_PREDICATES = ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"]


def type_text(element: str, lanes: int) -> str:
    return element if lanes == 1 else f"<{lanes} x {element}>"


@dataclass(frozen=True)
class Value:
    name: str
    element: str
    lanes: int

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    @property
    def type(self) -> str:
        return type_text(self.element, self.lanes)


class Function:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.lanes = rng.choice([1, 1, 1, 1, 1, 2, 3, 4, 4, 8, 8, 16, 16, 32, 64])
        is_scalar = self.lanes == 1
        self.integers = rng.sample(INTEGERS if is_scalar else INTEGERS[:4], 2)
        self.floats = rng.sample(FLOATS if is_scalar else FLOATS[self.lanes > 8 : 3], 2)
        self.lines = ["entry:"]
        self.values: list[Value] = []
        self.stored = 0

    def add(self, element: str, text: str, lanes: int = 0) -> Value:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"  {name} = {text}")
        return Value(name, element, lanes or self.lanes)

    def constant(self, element: str, number: float, lanes: int = 0) -> Value:
        lanes = lanes or self.lanes
        if element in FLOATS[3:]:
            return self.convert("fpext", self.constant("double", number, lanes), element)
        text = f"{number:.1f}" if element in FLOATS else str(int(number))
        return Value(text if lanes == 1 else f"splat ({element} {text})", element, lanes)

    def binary(self, op: str, x: Value, y: Value) -> Value:
        return self.add("i1" if "cmp" in op else x.element, f"{op} {x}, {y.name}", x.lanes)

    def with_number(self, op: str, x: Value, number: float) -> Value:
        return self.binary(op, x, self.constant(x.element, number, x.lanes))

    def call(self, name: str, x: Value, *rest: object) -> Value:
        return self.add(x.element, f"call {x.type} @llvm.{name}({', '.join(map(str, [x, *rest]))})", x.lanes)

    def convert(self, op: str, x: Value, element: str) -> Value:
        return self.add(element, f"{op} {x} to {type_text(element, x.lanes)}", x.lanes)

    def select(self, condition: Value, x: Value, y: Value) -> Value:
        return self.add(x.element, f"select {condition}, {x}, {y}", x.lanes)

    def without_nans(self, x: Value) -> Value:
        if x.element not in FLOATS:
            return x
        return self.select(self.binary("fcmp uno", x, x), self.constant(x.element, 7, x.lanes), x)

    def input_address(self, element: str) -> Value:
        region = FLOATS.index(element) + 1 if element in FLOATS else 0
        return self.add("ptr", f"getelementptr i8, ptr %in, i64 {region * REGION_SIZE + 16 * self.rng.randrange(64)}", 1)

    def output_address(self, size: int) -> Value:
        self.stored += size + 1
        return self.add("ptr", f"getelementptr i8, ptr %out, i64 {self.stored - size}", 1)

    def load(self, element: str, lanes: int = 0) -> Value:
        loaded = type_text(element, lanes or self.lanes)
        return self.add(element, f"load {loaded}, {self.input_address(element)}, align {self.rng.choice([1, 16])}", lanes)

    def store(self, x: Value) -> None:
        if x.element == "i1":
            x = self.convert(self.rng.choice(["zext", "sext"]), x, self.rng.choice(self.integers))
        x = self.without_nans(x)
        self.lines.append(f"  store {x}, {self.output_address(x.lanes * BITS[x.element] // 8)}, align 1")

    def splat(self, x: Value) -> Value:
        if self.lanes == 1:
            return x
        one = self.add(x.element, f"insertelement {type_text(x.element, self.lanes)} poison, {x}, i32 0")
        return self.add(x.element, f"shufflevector {one}, {one.type} poison, <{self.lanes} x i32> zeroinitializer")

    def number(self, element: str) -> int:
        if element in FLOATS:
            return self.rng.choice([0, 1, -2, 100])
        bits = BITS[element]
        edge = (1 << self.rng.choice([self.rng.randrange(bits), 7, 8, 16, 31, 32])) - self.rng.randrange(2)
        return self.rng.choice([0, 1, -1, 3, 5, 24, edge, edge, -edge, self.rng.getrandbits(bits)]) % (1 << bits)

    def pick(self, element: str) -> Value:
        known = [x for x in self.values if x.element == element]
        chance = self.rng.random()
        if known and chance < 0.55:
            return self.rng.choice(known[-3:])
        if chance > 0.85:
            return self.constant(element, self.number(element))
        if element == "i1":
            return self.comparison()
        if chance > 0.8 and self.lanes > 1:
            numbers = [self.constant(element, self.number(element), 1) for _ in range(self.lanes)]
            return Value(f"<{', '.join(map(str, numbers))}>", element, self.lanes)
        return self.splat(self.load(element, 1)) if chance > 0.72 else self.load(element)

    def pick_any(self) -> Value:
        return self.pick(self.rng.choice([*self.integers, *self.floats, "i1"]))

    def comparison(self) -> Value:
        element = self.rng.choice(self.integers + self.floats)
        if element in self.integers and self.rng.random() < 0.3:
            return self.with_number("icmp ne", self.binary("and", self.pick(element), self.pick(element)), 0)
        op = f"fcmp {self.rng.choice(FLOAT_PREDICATES)}" if element in FLOATS else f"icmp {self.rng.choice(INTEGER_PREDICATES)}"
        return self.binary(op, self.pick(element), self.pick(element))

    def condition(self) -> Value:
        mask = self.pick("i1")
        if self.lanes == 1:
            return mask
        if self.lanes >= 8 and self.rng.random() < 0.5:
            bits = self.add(f"i{self.lanes}", f"bitcast {mask} to i{self.lanes}", 1)
            return self.with_number(self.rng.choice(["icmp eq", "icmp ne", "icmp ugt"]), bits, self.rng.choice([0, -1, 100]))
        return self.add("i1", f"call i1 @llvm.vector.reduce.{self.rng.choice(['or', 'and', 'xor'])}({mask})", 1)

    def integer_arithmetic(self) -> Value:
        element = self.rng.choice(self.integers)
        x, y = self.pick(element), self.pick(element)
        op = self.rng.choice(["add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "sdiv", "udiv", "srem", "urem"])
        if op in ("shl", "lshr", "ashr"):
            limit = BITS[element] - 1
            counts = [self.constant(element, self.rng.randint(0, limit)), self.with_number("and", y, limit)]
            y = self.rng.choice([*counts, self.splat(self.with_number("and", self.load(element, 1), limit))])
        elif op[1:] in ("div", "rem"):
            is_unsafe = self.with_number("icmp ult", self.with_number("add", y, 1), 2)
            y = self.constant(element, self.rng.choice([3, 7, 8, 100])) if "%" not in y.name else self.select(is_unsafe, self.constant(element, 3), y)
        return self.binary(op, x, y)

    def integer_intrinsic(self) -> Value:
        element = self.rng.choice(self.integers)
        x, y = self.pick(element), self.pick(element)
        match self.rng.randrange(5):
            case 0:
                return self.call(self.rng.choice(["smin", "smax", "umin", "umax"]), x, y)
            case 1:
                return self.call(self.rng.choice(["abs", "ctlz", "cttz"]), x, "i1 false")
            case 2:
                return self.call(self.rng.choice(["ctpop", "bitreverse", "ctpop" if element == "i8" else "bswap"]), x)
            case 3:
                return self.call(self.rng.choice(["fshl", "fshr"]), x, self.rng.choice([x, y]), self.pick(element))
        pair = f"{{{x.type}, {type_text('i1', self.lanes)}}}"
        name = self.rng.choice(["sadd", "uadd", "ssub", "usub", "smul", "umul"])
        both = self.add(element, f"call {pair} @llvm.{name}.with.overflow({x}, {y})")
        return self.add("i1", f"extractvalue {pair} {both.name}, 1")

    def float_arithmetic(self) -> Value:
        element = self.rng.choice(self.floats)
        x, y = self.pick(element), self.pick(element)
        match self.rng.randrange(7):
            case 0 if element != "fp128":
                return self.call(self.rng.choice(["fabs", "sqrt", "floor", "ceil", "trunc", "rint"]), x)
            case 1 if element != "fp128":
                return self.with_number("fadd", self.call(self.rng.choice(["minnum", "maxnum"]), x, y), 0)
            case 2:
                return self.call("copysign", x, self.without_nans(y))
            case 3 if element in ("float", "double"):
                terms = [self.add(element, f"fneg {term}") if self.rng.random() < 0.3 else term for term in (x, y, self.pick(element))]
                return self.call("fma", *terms)
            case 4:
                return self.select(self.binary(f"fcmp {self.rng.choice(FLOAT_PREDICATES)}", x, y), *self.rng.sample([x, y], 2))
        return self.binary(self.rng.choice(["fadd", "fsub", "fmul", "fdiv"]), x, y)

    def float_to_integer(self, x: Value, to: str) -> Value:
        is_signed = self.rng.random() < 0.5
        limit = 2.0 ** min(BITS[to] - is_signed, 15 if x.element == "half" else 127)
        magnitude = self.call("fabs", x)
        fits = self.with_number("fcmp olt", magnitude, limit)
        x = self.select(fits, x if is_signed else magnitude, self.constant(x.element, 0))
        return self.convert("fptosi" if is_signed else "fptoui", x, to)

    def conversion(self) -> Value:
        x, to = self.pick_any(), self.rng.choice([*self.integers, *self.floats, "i1"])
        grows = BITS[to] > BITS[x.element]
        if x.element == to:
            return x
        if BITS[to] == BITS[x.element] and self.rng.random() < 0.4:
            return self.without_nans(self.convert("bitcast", self.without_nans(x), to))
        if x.element in FLOATS and to in FLOATS:
            return self.convert("fpext" if grows else "fptrunc", x, to)
        if x.element in FLOATS:
            return x if to == "i1" else self.float_to_integer(x, to)
        if to in FLOATS:
            return self.convert(self.rng.choice(["sitofp", "uitofp"]), x, to)
        return self.convert(self.rng.choice(["zext", "sext"]) if grows else "trunc", x, to)

    def logic(self) -> Value:
        x = self.pick("i1")
        if self.rng.random() < 0.3:
            x = self.with_number("xor", x, 1)
        return self.binary(self.rng.choice(["and", "and", "or", "xor", "add", "icmp slt"]), x, self.pick("i1"))

    def choice(self) -> Value:
        x = self.pick_any()
        return self.select(self.condition() if self.rng.random() < 0.3 else self.pick("i1"), x, self.pick(x.element))

    def merge(self) -> Value:
        """A phi, after a branch or a switch."""
        x, condition, selector = self.pick_any(), self.condition(), self.load(self.rng.choice(INTEGERS[:4]), 1)
        y, name = self.pick(x.element), f"b{len(self.lines)}"
        if self.rng.random() < 0.5:
            self.lines.append(f"  br {condition}, label %{name}.x, label %{name}.y")
        else:
            numbers = {self.rng.choice([self.rng.randrange(12), self.number(selector.element)]) for _ in range(self.rng.randint(1, 12))}
            cases = " ".join(f"{selector.element} {n}, label %{name}.{self.rng.choice('xxy')}" for n in sorted(numbers))
            self.lines.append(f"  switch {selector}, label %{name}.y [ {cases} ]")
        self.lines += [f"{name}.x:", f"  br label %{name}", f"{name}.y:", f"  br label %{name}", f"{name}:"]
        return self.add(x.element, f"phi {x.type} [{x.name}, %{name}.x], [{y.name}, %{name}.y]")

    def shuffle(self) -> Value:
        x = self.pick_any()
        lanes = self.rng.choice([self.lanes, self.lanes, 2, 4, 8, 16, 32])
        start = self.rng.randrange(2) * lanes
        orders = [[self.rng.randrange(2 * self.lanes) for _ in range(lanes)], [(start + i) % (2 * self.lanes) for i in range(lanes)]]
        order = ", ".join(f"i32 {lane}" for lane in self.rng.choice(orders))
        return self.add(x.element, f"shufflevector {x}, {self.pick(x.element)}, <{lanes} x i32> <{order}>", lanes)

    def lane(self) -> Value:
        x, lane = self.pick_any(), self.constant("i32", self.rng.randrange(self.lanes), 1)
        if self.rng.random() < 0.3:
            lane = self.with_number("urem", self.load("i32", 1), self.lanes)
        if x.element in INTEGERS and self.rng.random() < 0.3:
            op = self.rng.choice(["add", "mul", "xor", "smin", "umax"])
            return self.add(x.element, f"call {x.element} @llvm.vector.reduce.{op}({x})", 1)
        if self.rng.random() < 0.5:
            return self.add(x.element, f"extractelement {x}, {lane}", 1)
        return self.add(x.element, f"insertelement {x}, {self.condition() if x.element == 'i1' else self.load(x.element, 1)}, {lane}")

    def masked_access(self) -> Value:
        element, mask = self.rng.choice(self.integers + self.floats), self.pick("i1")
        x, stores, is_indexed = self.without_nans(self.pick(element)), self.rng.random() < 0.4, self.rng.random() < 0.5
        address = self.output_address(64 * 8) if stores else self.input_address(element)
        if is_indexed:
            indices = self.with_number("and", self.load(self.rng.choice(["i32", "i64"])), 63)
            address = self.add("ptr", f"getelementptr {element}, {address}, {indices}")
        place = f"{address.type} align 1 {address.name}"
        if not stores:
            return self.add(element, f"call {x.type} @llvm.masked.{'gather' if is_indexed else 'load'}({place}, {mask}, {x})")
        self.lines.append(f"  call void @llvm.masked.{'scatter' if is_indexed else 'store'}({x}, {place}, {mask})")
        return x

    def update(self) -> Value:
        """Of a word of the output, in place."""
        element = self.rng.choice(INTEGERS[:4])
        self.stored += 15 - self.stored % 8
        address, x = self.output_address(8), self.pick(element)
        if self.rng.random() < 0.5:
            op = self.rng.choice(["xchg", "add", "sub", "and", "nand", "or", "xor", "max", "umin"])
            return self.add(element, f"atomicrmw {op} {address}, {x} seq_cst")
        changed = self.binary(self.rng.choice(["add", "sub", "and", "xor"]), self.add(element, f"load {element}, {address}"), x)
        self.lines.append(f"  store {changed}, {address}")
        return x

    def generate(self, name: str) -> str:
        steps = [self.integer_arithmetic, self.integer_intrinsic, self.float_arithmetic, self.conversion] * 2
        steps += [self.comparison, self.logic, self.choice, self.merge]
        steps += [self.shuffle, self.lane, self.masked_access] * 2 if self.lanes > 1 else [self.update]
        for left in reversed(range(self.rng.randint(1, 6))):
            x = self.rng.choice(steps)()
            if x.lanes == self.lanes:
                self.values.append(x)
            if not left or x.lanes != self.lanes or self.rng.random() < 0.6:
                self.store(x)
        return "\n".join([f"define void @{name}(ptr %in, ptr %out) {{", *self.lines, "  ret void", "}"])


def main() -> None:
    seed, count = map(int, sys.argv[1:])
    print('target triple = "x86_64-pc-linux-gnu"')
    for i in range(count):
        print(Function(random.Random(f"{seed} {i}")).generate(f"f{i}"))
    print(f"@functions = constant [{count + 1} x ptr] [{''.join(f'ptr @f{i}, ' for i in range(count))}ptr null]")


if __name__ == "__main__":
    main()
