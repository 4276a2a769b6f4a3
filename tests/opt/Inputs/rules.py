"""Checks a table of folding rules: rules.py TABLE HEDDLE....

A row is `BEFORE => AFTER` or `BEFORE stays`. An expression is a number, a variable or `(operation operands...)`.
An operation is LLVM's, with dots for the spaces before its flags, its predicate or the type that it converts to.
A variable's name gives its type, and a number has the type of the operand beside it.
"""
import re
import struct
import subprocess
import sys

VARIABLES = {"c": "i1", "d": "i1", "b": "i8", "x": "i32", "y": "i32", "z": "i32", "l": "i64", "m": "i64", "h": "half",
             "f": "float", "g": "float", "u": "double", "v": "double", "p": "ptr", "q": "ptr"}
CONVERSIONS = "trunc zext sext fptrunc fpext fptosi sitofp uitofp bitcast ptrtoint inttoptr".split()
INTRINSICS = "smin smax umin umax fshl fshr abs bswap fabs copysign sqrt floor ceil minnum fma".split()
FLOATS = ("half", "float", "double")


def parse(tokens):
    token = tokens.pop(0)
    if token != "(":
        return token
    node = []
    while tokens[0] != ")":
        node.append(parse(tokens))
    tokens.pop(0)
    return node


def spell_number(text, type_):
    if type_ == "half":
        return "0xH" + struct.pack(">e", float(text)).hex()
    return "0x" + struct.pack(">d", float(text)).hex() if type_ in FLOATS else text


def read_number(text, is_float):
    if text.startswith("0xH"):
        return repr(struct.unpack(">e", bytes.fromhex(text[3:]))[0])
    if text.startswith("0x"):
        return repr(struct.unpack(">d", bytes.fromhex(text[2:].zfill(16)))[0])
    return repr(float(text)) if is_float else text


def emit(node, lines, made):
    """Appends the instructions of an expression, and gives its type and name. A number has no type yet."""
    if isinstance(node, str):
        return (VARIABLES[node], "%" + node) if node in VARIABLES else (None, node)
    if repr(node) in made:
        return made[repr(node)]
    op, *words = node[0].split(".")
    operands = [emit(operand, lines, made) for operand in node[1:]]
    peers = operands[1:] if op in ("select", "getelementptr") else operands
    type_ = next((t for t, _ in peers if t), "i64" if op == "getelementptr" else "i32")
    typed = [f"{t or type_} {name if t else spell_number(name, type_)}" for t, name in operands]
    start = " ".join([op] + words)
    if op in CONVERSIONS:
        type_, text = words[0], f"{op} {typed[0]} to {words[0]}"
    elif op in INTRINSICS:
        text = f"call {' '.join(words)} {type_} @llvm.{op}.{type_}({', '.join(typed)}{', i1 false' * (op == 'abs')})"
    elif op == "getelementptr":
        type_, text = "ptr", f"{start} i8, {', '.join(typed)}"
    elif op == "select":
        text = f"select {', '.join(typed)}"
    else:
        text = f"{start} {', '.join(typed[:1] + [operand.split()[1] for operand in typed[1:]])}"
        type_ = "i1" if op in ("icmp", "fcmp") else type_
    made[repr(node)] = type_, f"%t{len(lines)}"
    lines.append(f"  %t{len(lines)} = {text}")
    return made[repr(node)]


def function(number, expression):
    lines = []
    type_, name = emit(parse(re.findall(r"[()]|[^\s()]+", expression)), lines, {})
    parameters = ", ".join(f"{t} %{variable}" for variable, t in VARIABLES.items())
    return "\n".join([f"define {type_} @rule{number}({parameters}) {{", *lines, f"  ret {type_} {name}", "}\n"])


def expression_of(text):
    """Turns a printed function back into the table's notation."""
    header, *lines = text.splitlines()
    known = dict(zip(re.findall(r"%\w+", header), VARIABLES))
    for line in lines:
        name, _, rest = line.strip().rpartition(" = ")
        rest, _, target = re.sub(r"^(tail )?call (.*)@llvm\.(\w+)\S*\((.*?)(, i1 \w+)?\).*", r"\3 \2 \4", rest).partition(" to ")
        words = rest.replace(",", "").split()
        if not name and words[:1] != ["ret"]:
            continue
        is_float = any(word in FLOATS for word in words)
        words = [word for word in words if word not in VARIABLES.values()]
        is_operand = re.compile(r"[-%\d]|true|false|null").match
        operation = ".".join([word for word in words if not is_operand(word)] + target.split())
        operands = [known.get(word) or read_number(word, is_float) for word in words if is_operand(word)]
        if not name:
            return operands[0]
        known[name] = f"({operation} {' '.join(operands)})"
    raise ValueError(text)


def main(table, *heddle):
    with open(table, encoding="utf-8") as file:
        rows = [line.strip() for line in file if line.strip() and not line.startswith("#")]
    rules = [(row.removesuffix(" stays"),) * 2 if row.endswith(" stays") else row.split(" => ") for row in rows]
    module = "".join(function(number, before) for number, (before, _) in enumerate(rules))
    command = [*heddle, "-S", "-emit-llvm", "-fpasses=number-values,dead-code", "-x", "ir", "-", "-o", "-"]
    printed = subprocess.run(command, input=module, stdout=subprocess.PIPE, text=True, check=True).stdout
    results = {int(m[1]): expression_of(m[0]) for m in re.finditer(r"^define [^@]*@rule(\d+).*?^}", printed, re.M | re.S)}
    wrong = [f"{row}\n    gives {results[i]}" for i, row in enumerate(rows) if results[i] != rules[i][1]]
    sys.exit("\n".join(wrong) or (None if rules else "the table is empty"))


main(*sys.argv[1:])
