"""Prints a seeded random OpenMP offload program, whose output depends on no compiler, device or number of threads.

Usage: random_offload.py SEED [REGIONS]

Its regions work on private and team arrays under varying indexes, structs with bit-fields, pointers to locals and narrow
types, through calls and reductions, in flat loops, in nests and in generic mode. Floating-point objects hold small whole numbers,
so that no order of operations rounds them. Only statements have side effects.
"""

import random
import sys
from dataclasses import dataclass, field, replace

INTEGERS = ["int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t"]
FLOATS = ["float", "double"]
SCALARS = [*INTEGERS, "int32_t", "uint32_t", *FLOATS, *FLOATS]
INPUTS = sorted(set(SCALARS))
ROOM = 160

PRELUDE = f"""#include <stdint.h>
#include <stdio.h>
#include <string.h>
enum {{ ROOM = {ROOM} }};
static uint64_t state;
static uint32_t next(void) {{ return (state = state * 6364136223846793005u + 1442695040888963407u) >> 32; }}
"""


@dataclass(frozen=True)
class Type:
    """A scalar, a bit-field, a struct (with members) or an array (with an element)."""

    name: str = ""
    bits: int = 0
    members: tuple = ()
    element: "Type | None" = None
    length: int = 0

    def declare(self, name):
        if self.element:
            return self.element.declare(f"{name}[{self.length}]")
        return f"{self.name} {name}" + (f" : {self.bits}" if self.bits else "")

    def leaves(self, text):
        """Every scalar inside an object of this type, as its text and type."""
        if self.element:
            return [leaf for k in range(self.length) for leaf in self.element.leaves(f"{text}[{k}]")]
        if self.members:
            return [leaf for name, member in self.members for leaf in member.leaves(f"{text}.{name}")]
        return [(text, self)]


@dataclass(frozen=True)
class Object:
    """A pointer counts as an array of the length that it may be indexed by."""

    text: str
    type: Type
    is_writable: bool = True
    is_pointer: bool = False


@dataclass
class Function:
    name: str
    result: Type
    parameters: list


@dataclass
class Program:
    rng: random.Random
    records: list = field(default_factory=list)
    functions: list = field(default_factory=list)
    names: int = 0

    def fresh(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def scalar(self):
        return Type(self.rng.choice(SCALARS))

    def array(self):
        rng = self.rng
        element = self.scalar()
        if rng.random() < 0.15:
            element = Type(element=element, length=rng.randint(2, 3))
        elif self.records and rng.random() < 0.15:
            return Type(element=rng.choice(self.records), length=2)
        return Type(element=element, length=rng.choice([2, 3, 3, 4, 4, 5, 8, 13]))

    def member(self):
        rng = self.rng
        kind = rng.random()
        if kind < 0.3:
            name = rng.choice(["int32_t", "uint32_t", "uint32_t", "uint64_t", "uint8_t"])
            return Type(name, bits=rng.randint(1, {"uint8_t": 8, "uint64_t": 50}.get(name, 20)))
        if kind < 0.45:
            return Type(element=self.scalar(), length=rng.randint(2, 4))
        return self.records[0] if self.records and kind < 0.5 else self.scalar()

    def add_record(self):
        members = tuple((f"m{k}", self.member()) for k in range(self.rng.randint(1, 6)))
        record = Type(self.fresh("Record"), members=members)
        self.records.append(record)
        return f"typedef struct {{ {' '.join(f'{kind.declare(name)};' for name, kind in members)} }} {record.name};"


def as_word(text, kind):
    if kind.name in FLOATS:
        return f"(uint32_t)(int32_t){text}"
    return f"(uint32_t)({text} ^ {text} >> 32)" if "64" in kind.name and not kind.bits else f"(uint32_t){text}"


def as_type(word, kind):
    if kind.name in FLOATS:
        return f"(int)({word} % 999) - 300"
    return f"{word} * 0x100010001ull" if "64" in kind.name else word


class Scope:
    """Makes code that sees some objects, and some words that are in no object."""

    def __init__(self, program, objects, words, effects=()):
        self.program, self.rng = program, program.rng
        self.objects, self.words, self.effects = list(objects), list(words), list(effects)

    def inner(self, words=(), effects=()):
        return Scope(self.program, self.objects, [*self.words, *words], [*self.effects, *effects])

    def shared(self, words, effects):
        """The scope of a thread, for which all that is here is only to be read."""
        objects = [replace(each, is_writable=False) for each in self.objects]
        return Scope(self.program, objects, [*self.words, *words], effects)

    # ---- Expressions ----

    def index(self, length, depth):
        kind = self.rng.random()
        if kind < 0.45:
            return str(self.rng.randrange(length))
        if kind < 0.65 or depth <= 0:
            return f"{self.rng.choice(self.words)} % {length}"
        return f"{self.rng.choice(['', '(int)', '(uint8_t)'])}({self.value(depth - 1)} % {length})"

    def part(self, whole, depth, stop=lambda kind: False):
        """A random scalar in an object, or the first part on the way to it that `stop` accepts."""
        text, kind = whole.text, whole.type
        while (kind.element or kind.members) and not stop(kind):
            if kind.element:
                text, kind = f"{text}[{self.index(kind.length, depth)}]", kind.element
            else:
                name, kind = self.rng.choice(kind.members)
                text += f".{name}"
        return text, kind

    def some_object(self, writable):
        """Favours the latest objects, so that their accesses meet."""
        found = [each for each in self.objects if each.is_writable or not writable]
        return self.rng.choice(found[-4:] if self.rng.random() < 0.6 else found)

    def find(self, accepts, writable):
        """An object, or a part of one, whose type is accepted."""
        for _ in range(25):
            text, kind = self.part(self.some_object(writable), 1, accepts)
            if accepts(kind):
                return text, kind
        return None, None

    def pointer_to(self, element, length, writable):
        def accepts(kind):
            return kind.element == element and kind.length >= length or (kind == element and length == 1)

        text, kind = self.find(accepts, writable)
        if text and kind == element:
            return f"&{text}"
        return text and f"({text} + {self.index(kind.length - length + 1, 1)})"

    def value(self, depth=2):
        rng = self.rng
        if depth <= 0 and rng.random() < 0.4:
            return rng.choice([*self.words, f"{rng.randrange(40)}u"])
        if depth <= 0 or rng.random() < 0.35:
            return as_word(*self.part(self.some_object(False), depth))
        x, y = self.value(depth - 1), self.value(depth - 1)
        if rng.random() < 0.55:
            return f"({x} {rng.choice('++-*^&|')} {y})"
        return rng.choice([
            f"({x} {rng.choice(['<<', '>>'])} ({y} & 15))",
            f"({self.condition(depth - 1)} ? {x} : {y})",
            f"(uint32_t)({rng.choice(INTEGERS[:4])}){x}",
            f"(uint32_t)((int16_t){x} {rng.choice('/%')} (int)({y} % 9 + 1))",
            f"(uint32_t)((int8_t){x} * (uint8_t){y} >> {rng.randrange(6)})",
            f"(uint32_t)((int32_t){x} {rng.choice(['<', '>=', '=='])} (int8_t){y})",
            f"(uint32_t)(({rng.choice(FLOATS)})({x} & 255) * ({y} & 63) * 0.25f)",
        ])  # fmt: skip

    def condition(self, depth=1):
        rng = self.rng
        if rng.random() < 0.25:
            return f"({rng.choice(self.words)} {rng.choice(['&', '>', '<'])} {rng.randrange(1, 9)})"
        return f"({self.value(depth)} % {rng.choice([2, 3, 8])} {rng.choice(['==', '!='])} 0)"

    # ---- Statements ----

    def initializer(self, kind):
        parts = [kind.element] * kind.length if kind.element else [member for _, member in kind.members]
        if not parts:
            return as_type(self.value(self.rng.randrange(2)), kind)
        count = self.rng.choice([len(parts), self.rng.randint(0, len(parts))])
        return "{" + (", ".join(self.initializer(part) for part in parts[: min(count, 5)]) or "0") + "}"

    def declare_pointer(self):
        rng = self.rng
        writable = rng.random() < 0.7
        _, element = self.part(self.some_object(writable), 0, lambda kind: kind.members and rng.random() < 0.5)
        length = rng.choice([1, 1, 2, 3])
        first, second = (self.pointer_to(element, length, writable) for _ in range(2))
        if element.bits or not first:
            return ""
        name, target = self.program.fresh("p"), f"{self.condition()} ? {first} : {second}" if second else first
        self.objects.append(Object(name, Type(element=element, length=length), writable, is_pointer=True))
        return f"{'' if writable else 'const '}{element.name} *{name} = {target};"

    def declare(self, kind=None):
        rng, program = self.rng, self.program
        kind = kind or rng.choice([program.scalar(), program.array(), program.array(), rng.choice(program.records)])
        copied, _ = self.find(kind.__eq__, False) if kind.members and rng.random() < 0.5 else (None, None)
        name, start = program.fresh("v"), copied or self.initializer(kind)
        self.objects.append(Object(name, kind))
        return f"{kind.declare(name)} = {start};"

    def assignment(self):
        text, kind = self.part(self.some_object(True), 2)
        word = self.value()
        if self.rng.random() < 0.5:
            return f"{text} = {as_type(word, kind)};"
        if kind.name in FLOATS:
            return self.rng.choice([f"{text} += {word} & 7;", f"{text} -= 1;", f"{text} = -{text};"])
        can_overflow = kind.name == "int64_t" or (kind.name == "uint64_t" and kind.bits)
        return f"{text} {'^' if can_overflow else self.rng.choice('++-^|')}= {word};"

    def copy(self):
        to, kind = self.find(lambda kind: bool(kind.members), True)
        source, _ = self.find(kind.__eq__, False) if to else (None, None)
        return f"{to} = {source};" if source else ""

    def block_operation(self):
        to, kind = self.find(lambda kind: bool(kind.element and kind.element.name), True)
        if not to:
            return ""
        count = self.rng.randint(1, kind.length)
        size = f"{self.rng.choice([count, count, f'{self.value(0)} % {count + 1}'])} * sizeof({kind.element.name})"
        source = self.pointer_to(kind.element, count, False)
        return f"memmove({to}, {source}, {size});" if source and self.rng.random() < 0.6 else f"memset({to}, 0, {size});"

    def move_pointer(self):
        """Declarations start their blocks, and only the outermost has pointers, so no target dies first."""
        pointers = [each for each in self.objects if each.is_pointer and each.is_writable]
        if not pointers:
            return ""
        pointer = self.rng.choice(pointers)
        older = Scope(self.program, self.objects[: self.objects.index(pointer) + 1], self.words)
        target = older.pointer_to(pointer.type.element, pointer.type.length, True)
        return f"{pointer.text} = {target};" if target else ""

    def argument(self, parameter):
        if parameter.is_pointer:
            return self.pointer_to(parameter.type.element, parameter.type.length, parameter.is_writable)
        if parameter.type.members:
            return self.find(parameter.type.__eq__, False)[0]
        return as_type(self.value(1), parameter.type)

    def call(self):
        if not self.program.functions:
            return ""
        function = self.rng.choice(self.program.functions)
        arguments = [self.argument(parameter) for parameter in function.parameters]
        if not all(arguments):
            return ""
        result = Object(self.program.fresh("result"), function.result)
        text, kind = self.part(self.some_object(True), 1)
        used = as_type(as_word(*self.part(result, 1)), kind)
        return f"{{ {result.type.declare(result.text)} = {function.name}({', '.join(arguments)}); {text} = {used}; }}"

    def loop(self, depth):
        rng, counter = self.rng, self.program.fresh("k")
        limit = rng.choice([str(rng.randint(2, 5)), f"(int)({self.value(1)} % 5)"])
        inner = self.inner([f"(uint32_t){counter}"] * 3)
        leaving = f"if {inner.condition()} {rng.choice(['break', 'continue'])};" if rng.random() < 0.3 else ""
        head = f"for (int {counter} = 0, end = {limit}; {counter} < end; {counter}++)"
        return f"{head} {{\n{leaving}\n{inner.nested(depth - 1)}\n}}"

    def statement(self, depth):
        rng = self.rng
        kind = rng.random() * (1 if depth > 0 else 0.7)
        if kind < 0.4:
            return self.assignment()
        if kind < 0.5 and self.effects:
            return rng.choice(self.effects)(self)
        if kind < 0.7:
            return rng.choice([self.call, self.call, self.call, self.copy, self.move_pointer, self.block_operation])()
        if kind < 0.85:
            otherwise = f" else {{\n{self.nested(depth - 1)}\n}}" if rng.random() < 0.5 else ""
            return f"if {self.condition()} {{\n{self.nested(depth - 1)}\n}}{otherwise}"
        if kind < 0.97:
            return self.loop(depth)
        arms = [f"case {k}: {{ {self.nested(0)} }} {rng.choice(['break;', ''])}" for k in rng.sample(range(5), 3)]
        return f"switch ({self.value(1)} % 5) {{\n" + "\n".join(arms) + "\n}"

    def statements(self, depth, most=3):
        return "\n".join(self.statement(depth) for _ in range(self.rng.randint(1, most)))

    def nested(self, depth):
        scope = self.inner()
        return (scope.declare() if self.rng.random() < 0.2 else "") + scope.statements(depth)

    def locals(self):
        lines = [self.declare() for _ in range(self.rng.randint(1, 3))]
        return "\n".join(lines + [self.declare_pointer() for _ in range(self.rng.choice([0, 0, 1, 2]))])

    def digest(self):
        """A word that depends on much of what may have been written."""
        written = [each for each in self.objects if each.is_writable]
        leaves = [leaf for each in written for leaf in each.type.leaves(each.text)]
        chosen = self.rng.sample(leaves, min(len(leaves), 8))
        return " + ".join([self.value(1), *(f"{as_word(*leaf)} * {2 * k + 3}u" for k, leaf in enumerate(chosen))])

    def work(self, result):
        """The body of an iteration or a function, up to the word that sums it up."""
        return f"{self.locals()}\n{self.statements(2, 5)}\nuint32_t {result} = {self.digest()};"


def inputs(program):
    tables = [Type(name) for name in INPUTS] + program.records
    return [Object(f"in_{kind.name}", Type(element=kind, length=ROOM), is_writable=False) for kind in tables]


def add_function(program):
    rng = program.rng
    parameters = []
    for _ in range(rng.randint(1, 3)):
        kind, name = rng.choice([program.scalar(), program.scalar(), rng.choice(program.records)]), program.fresh("a")
        pointer = Object(name, Type(element=kind, length=rng.randint(1, 2)), rng.random() < 0.7, is_pointer=True)
        parameters.append(rng.choice([Object(name, kind), pointer]))
    texts = [f"{'' if each.is_writable else 'const '}{each.type.element.name} *{each.text}" if each.is_pointer
             else each.type.declare(each.text) for each in parameters]  # fmt: skip
    word = Object(program.fresh("word"), Type("uint32_t"))
    function = Function(program.fresh("f"), rng.choice([program.scalar(), *program.records]), [word, *parameters])
    scope = Scope(program, function.parameters, ["seed"])
    body = scope.work("all")
    returned = scope.declare(function.result)
    text, kind = scope.part(scope.objects[-1], 0)
    program.functions.append(function)
    return f"""{rng.choice(["", "", "", "inline ", "__attribute__((noinline)) "])}static {function.result.name} \
{function.name}(uint32_t {word.text}, {", ".join(texts)})
{{
const uint32_t seed = {word.text};
{body}
{returned} {text} = {as_type("all", kind)};
return {scope.objects[-1].text};
}}"""


class Reduction:
    """A variable, or sometimes an array, that iterations only combine values into."""

    def __init__(self, program, may_be_array):
        rng = program.rng
        self.operator = rng.choice(["+", "+", "^", "|", "max", "min"])
        names = {"+": ["uint8_t", "int16_t", "uint32_t", "uint64_t", *FLOATS], "^": INTEGERS, "|": INTEGERS}
        self.scalar = Type(rng.choice(names.get(self.operator, SCALARS)))
        is_array = may_be_array and rng.random() < 0.15
        kind = Type(element=self.scalar, length=rng.randint(2, 5)) if is_array else self.scalar
        self.object = Object(program.fresh("r"), kind)
        self.declaration = f"{kind.declare(self.object.text)} = {{{rng.randrange(9)}}};"
        self.clause = f"reduction({self.operator}: {self.object.text}{f'[0:{kind.length}]' if is_array else ''})"

    def update(self, scope):
        text, _ = scope.part(self.object, 1)
        if self.operator in ("max", "min"):
            order, term = ">" if self.operator == "max" else "<", as_type(scope.value(), self.scalar)
            return f"{{ {self.scalar.name} term = {term}; if (term {order} {text}) {text} = term; }}"
        return f"{text} {self.operator}= {scope.value()}{' & 31' if self.scalar.name in FLOATS else ''};"

    def words(self):
        return [as_word(*leaf) for leaf in self.object.type.leaves(self.object.text)]


def count_atomically(table):
    def update(scope):
        return f"{{ uint32_t term = {scope.value()};\n#pragma omp atomic\n{table}[term % 4] += term;\n}}"

    return update


def store_record(program, at):
    def store(scope):
        record = program.records[0]
        source, _ = scope.find(record.__eq__, False)
        text, kind = scope.part(Object(f"out_records[{at}]", record), 1)
        whole = source and scope.rng.random() < 0.5
        return f"out_records[{at}] = {source};" if whole else f"{text} = {as_type(scope.value(), kind)};"

    return store


FLAT_DIRECTIVES = [
    "target teams distribute parallel for", "target teams distribute parallel for", "target teams distribute",
    "target teams distribute parallel for simd", "target teams loop", "target parallel for", "target simd",
    "parallel for", "parallel for simd", "simd",
]  # fmt: skip


def flat_region(program):
    """One loop, or two collapsed, whose iterations each own an element of the results."""
    rng = program.rng
    directive = rng.choice(FLAT_DIRECTIVES)
    host = Scope(program, inputs(program), ["u"])
    before = [host.declare() for _ in range(rng.randrange(3))]
    takes_copies = directive not in ("simd", "target teams loop", "target simd")
    clauses = [f"firstprivate({each.text})" for each in host.objects[len(inputs(program)) :]
               if takes_copies and rng.random() < 0.5]  # fmt: skip
    reductions = [Reduction(program, "simd" not in directive and "loop" not in directive) for _ in range(rng.randrange(3))]
    clauses += [each.clause for each in reductions]
    effects = [store_record(program, "at"), *(each.update for each in reductions)]
    if "loop" not in directive and rng.random() < 0.2:
        effects.append(count_atomically("counts"))
    scope = host.shared(["(uint32_t)at"] * 3, effects)
    scope.objects += [Object(f"{each.text}[at]", each.type.element, False) for each in rng.sample(inputs(program), 3)]

    start, after = "", []
    if rng.random() < 0.25:
        scratch = Object(program.fresh("scratch"), Type(element=program.scalar(), length=rng.randint(2, 6)))
        before.append(f"{scratch.type.declare(scratch.text)};")
        clauses.append(f"private({scratch.text})")
        start = f"for (int k = 0; k < {scratch.type.length}; k++) {scratch.text}[k] = k + at % 5;"
        scope.objects.append(scratch)
    if "simd" in directive and rng.random() < 0.7:
        clauses.append(f"simdlen({rng.choice([4, 8, 16, 32])})")
    if "for" in directive and rng.random() < 0.2:
        clauses.append(f"schedule({rng.choice(['static', 'static, 3', 'dynamic, 5'])})")
    index = rng.choice(["int", "int", "long", "unsigned"])
    head = f"for ({index} at = 0; at < n; at++) {{"
    if rng.random() < 0.3:
        before.append(f"int rows = {rng.choice(['2', 'u % 3 + 1'])}, width = {rng.choice(['20', 'u % 23 + 1'])};")
        clauses.append("collapse(3)")
        head = (f"for ({index} i = 0; i < n / 3 / 23; i++) for (int r = rows; r > 0; r--) for (int j = 0; j < 2 * width; j += 2)"
                " { const int at = (i * rows + r - 1) * width + j / 2;")  # fmt: skip
    if "teams distribute parallel" in directive and rng.random() < 0.4:
        bins = program.fresh("bins")
        before.append(f"{rng.choice(['uint32_t', 'uint64_t'])} {bins}[9] = {{1, 2}};")
        clauses.append(f"reduction(+: {bins}[1:{rng.choice(['7', '7 + u % 2'])}])")
        scope.effects.append(lambda inner: f"{bins}[1 + {inner.value()} % 7] {rng.choice('+-')}= {inner.value()};")
        start += f"{bins}[1 + at % 7]++;"
        after = [f"for (int k = 0; k < 9; k++) total = total * 31 + {bins}[k];"]
    updates = "\n".join(each.update(scope) for each in reductions)
    return "\n".join([
        *before, *(each.declaration for each in reductions), f"#pragma omp {directive} {' '.join(clauses)}", head, start,
        scope.work("all"), "out[at] += all;", updates, "}", *after,
        *(f"total = total * 31 + {word};" for each in reductions for word in each.words()),
    ])  # fmt: skip


def team_phase(team, threads=None):
    """The team's threads fill an array of the team's, reading all else that the team has."""
    rng, program = team.rng, team.program
    tile = Object(program.fresh("tile"), Type(element=program.scalar(), length=rng.choice([5, 31, 33, 70])))
    length, element, bins = tile.type.length, tile.type.element, program.fresh("bins")
    reductions = [Reduction(program, True) for _ in range(rng.randrange(3))]
    clauses = " ".join(each.clause for each in reductions)
    effects = [each.update for each in reductions] + [count_atomically(bins)] * (rng.random() < 0.3)
    thread = team.shared(["(uint32_t)j"] * 3, effects)
    loop = f"for (int j = 0; j < {length}; j++)"
    body = f"{loop} {{\n{thread.work('part')}\n{tile.text}[j] = {as_type('part', element)};\n}}"
    if threads is None:
        threads = rng.choice(["", "", f"num_threads({rng.choice([1, 3, 33, 64])})", "if(u & 1)"])
    lines = [f"{tile.type.declare(tile.text)}; uint32_t {bins}[4] = {{0}};", *(each.declaration for each in reductions)]
    if rng.random() < 0.6:
        lines += [f"#pragma omp parallel for {rng.choice(['', 'simd'])} {threads} {clauses}", body]
    else:
        neighbour = as_word(f"{tile.text}[(j + {rng.randrange(length)}) % {length}]", element)
        lines += [f"#pragma omp parallel {threads}", "{", f"#pragma omp for {clauses}", body,
                  "#pragma omp single", f"{bins}[0] += {as_word(f'{tile.text}[1]', element)};",
                  "#pragma omp for", f"{loop} {{", f"#pragma omp {rng.choice(['critical', 'atomic'])}",
                  f"{bins}[j % 4] += {neighbour};", "}", "}"]  # fmt: skip
    team.objects += [*(each.object for each in reductions), Object(bins, Type(element=Type("uint32_t"), length=4)), tile]
    return "\n".join(lines)


def generic_region(program):
    """Serial code for each team, with parallel regions between. If they all have one size, the mode may be plain."""
    rng = program.rng
    threads = rng.choice([None, "", "", "num_threads(33)"])
    reduction = Reduction(program, False)
    team = Scope(program, inputs(program), ["u", "(uint32_t)t"], [store_record(program, "t")])
    directive = rng.choice(["target teams distribute", "target teams distribute thread_limit(40) num_teams(2)", "target"])
    clause = reduction.clause if "teams" in directive else f"map({reduction.object.text})"
    team.effects += [reduction.update, count_atomically("counts")]
    lines = [reduction.declaration, "const int teams = n % 5;", f"#pragma omp {directive} {clause}"]
    lines += ["for (int t = 0; t < teams; t++) {", team.locals()]
    for _ in range(rng.randint(1, 2)):
        lines += [team.statements(1), team_phase(team, threads), team.declare_pointer()]
    lines += [team.statements(1), f"out[t] += {team.digest()};", "}"]
    return "\n".join([*lines, f"total = total * 31 + {reduction.words()[0]};"])


def nested_loop_region(program):
    """A `loop` in a `teams loop`, with a few statements around it."""
    rng = program.rng
    team = Scope(program, inputs(program), ["u", "(uint32_t)t"])
    reductions = [Reduction(program, False) for _ in range(rng.randrange(3))]
    thread = team.shared(["(uint32_t)j", "first"], [each.update for each in reductions])
    words = [word for each in reductions for word in each.words()]
    return "\n".join([
        "#pragma omp target teams loop", "for (int t = 0; t < n / 40; t++) {",
        f"uint32_t first = out[t * 40] + {team.value()};", *(each.declaration for each in reductions),
        f"#pragma omp loop {' '.join(each.clause for each in reductions)}", "for (int j = 0; j < 33 + u % 8; j++) {",
        thread.work("all"), "out[t * 40 + j] += all + first;", *(each.update(thread) for each in reductions), "}",
        f"out[t * 40] ^= {' + '.join(['out[t * 40 + 32]', *words])};", "}",
    ])  # fmt: skip


def fill_and_report(program):
    fills = [f"{text} = {as_type('next()', kind)};"
             for each in inputs(program) for text, kind in each.type.element.leaves(f"{each.text}[i]")]  # fmt: skip
    words = " + ".join(f"{as_word(*leaf)} * {k + 2}u" for k, leaf in enumerate(program.records[0].leaves("out_records[i]")))
    return f"""static void fill(void)
{{
for (int i = 0; i < ROOM; i++) {{ {" ".join(fills)} }}
}}
static void report(int region)
{{
for (int i = 0; i < ROOM; i++) total = total * 1000003 + out[i] + counts[i % 4] + {words};
printf("region %d: %016llx\\n", region, (unsigned long long)total);
total = 0, memset(out, 0, sizeof out), memset(counts, 0, sizeof counts), memset(out_records, 0, sizeof out_records);
}}"""


def print_program(regions, usual_count):
    """Each region is made by the next of those functions."""
    program = Program(rng := random.Random(int(sys.argv[1])))
    count = int(sys.argv[2]) if len(sys.argv) > 2 else usual_count
    print(PRELUDE, *(program.add_record() for _ in range(rng.randint(1, 3))), sep="\n")
    print(*(f"{each.type.declare(each.text)};" for each in inputs(program)), sep="\n")
    print(f"uint64_t total; uint32_t out[ROOM], counts[4]; {program.records[0].name} out_records[ROOM];")
    print(fill_and_report(program), *(add_function(program) for _ in range(rng.randint(1, 4))), sep="\n")
    for k in range(count):
        region = regions[k % len(regions)]
        print(f"__attribute__((noinline)) void region{k}(int n, uint32_t u)\n{{\n{region(program)}\n}}")
    print("int main(void)\n{\nfill();")
    for k in range(count):
        sizes = rng.randrange(30), rng.randrange(100, ROOM)
        print(*(f"region{k}({n}, {rng.randrange(99)});" for n in sizes), f"report({k});")
    print("return 0;\n}")


if __name__ == "__main__":
    print_program([flat_region, flat_region, generic_region, flat_region, nested_loop_region, generic_region], 6)
