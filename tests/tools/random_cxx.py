#!/usr/bin/env python3
"""Prints a seeded C++ program of overloads, layouts, object lifetimes, hierarchies or initializers, for both.h.

It keeps to what C++17 defines: no copy may be left out, and the order of effects is fixed. Calls that may be ambiguous
are made only where a probe finds them valid, and the probe's answer is printed too.
"""

import random
import sys

SCALARS = ["bool", "char", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long"]
SCALARS += ["unsigned long", "long long", "float", "double"]

OVERLOAD_TYPES = """
enum Small : short { SMALL }; enum Loose { LOOSE }; enum class Strict { one };
struct A {}; struct B : A { int b; }; struct C : B {};
struct FromInt { D FromInt(int) {} }; struct Explicit { D explicit Explicit(int) {} };
struct ToInt { D operator int() const { return 0; } }; struct ToFloat { D operator float() { return 0; } };
struct ToB { D operator B() const { return B(); } }; struct FromA { D FromA(const A &) {} };
template <class T> struct Box {}; struct IntBox : Box<int> {};
template <class T> D T &&any();
template <int N> struct Id { static const int value = N; };
"""
CLASSES = ["A", "B", "C", "FromInt", "Explicit", "ToInt", "ToFloat", "ToB", "FromA", "Box<int>", "Box<A *>", "IntBox"]
POINTERS = ["int *", "const int *", "void *", "const void *", "A *", "B *", "const B *", "C *", "char **"]
PATTERNS = ["T", "T &", "const T &", "T &&", "T *", "const T *", "Box<T>", "const Box<T> &", "Box<T *>", "T **"]


def overloads(rng: random.Random, top: list[str], body: list[str]) -> None:
    top.append(OVERLOAD_TYPES)
    enums = ["Small", "Loose", "Strict"]
    for f in range(6):
        pool = rng.choice([SCALARS + enums, CLASSES + ["int", "double"], POINTERS + ["bool"]])
        pool = rng.sample(pool, 5) + rng.sample(SCALARS + CLASSES + POINTERS, 1)
        arity = rng.choice([1, 1, 2])

        def some_type(pool: list[str] = pool) -> str:
            # Compilers disagree on what an rvalue reference to a pointer binds.
            kind = rng.choice(pool)
            return kind + rng.choice(["", "", "", " &", " const &", "" if "*" in kind else " &&"])

        signatures = {
            tuple(rng.choice(PATTERNS) if rng.random() < 0.25 else some_type() for _ in range(arity))
            for _ in range(rng.randint(2, 7))
        }
        for number, parameters in enumerate(sorted(signatures), 1):
            head = "template <class T> " if any(p in PATTERNS for p in parameters) else ""
            top.append(f"{head}D Id<{number}> f{f}({', '.join(parameters)});")
        top.append(f"template <class... T> D auto probe{f}(int) -> decltype(f{f}(any<T>()...));")
        top.append(f"template <class... T> D Id<0> probe{f}(long);")
        for _ in range(10):
            body.append(f"SHOW(decltype(probe{f}<{', '.join(some_type() for _ in range(arity))}>(0))::value);")


def layouts(rng: random.Random, top: list[str], body: list[str]) -> None:
    ancestors: list[set[int]] = []
    for n in range(8):
        bases: list[int] = []
        inherited: set[int] = set()
        for base in rng.sample(range(n), min(n, rng.choice([0, 1, 1, 2]))):
            if not ancestors[base] & inherited:
                bases.append(base)
                inherited |= ancestors[base]
        members, named = [], []
        for m in range(rng.choice([0, 1, 2, 3, 4])):
            name = f"m{n}_{m}"
            strangers = [k for k in range(n) if not bases]
            choice = rng.random()
            if choice < 0.15:
                members.append(f"unsigned {name} : {rng.randint(1, 20)};")
                continue
            kind = f"L{rng.choice(strangers)}" if choice < 0.35 and strangers else rng.choice(SCALARS)
            members.append(f"{kind} {name}{rng.choice(['', '', '', '[3]', '{}'])};")
            named.append(name)
        members.append(rng.choice(["", "", f"D L{n}() {{}}", f"D ~L{n}() {{}}", "static int unused;", "D void f() {}"]))
        members.append(rng.choice(["", "", "", "private: char hidden;"]))
        heading = " : " + ", ".join(f"L{b}" for b in bases) if bases else ""
        text = f"struct {rng.choice([''] * 7 + ['alignas(32) '])}L{n}{heading} {{ {' '.join(members)} }};"
        top.append(f"#pragma pack(push, 2)\n{text}\n#pragma pack(pop)" if rng.random() < 0.1 else text)
        ancestors.append(inherited | {n})
        body.append(f"{{ L{n} x; SHOW(sizeof x); SHOW(alignof(L{n}));")
        body.extend(f"SHOW((char *)&x.{name} - (char *)&x);" for name in named)
        body.extend(f"SHOW((char *)static_cast<L{b} *>(&x) - (char *)&x);" for b in bases)
        body.append("}")


LIFETIME_TYPES = """
struct N {
    int id; const N *self;
    D N(int id = 0) : id(id), self(this) { printf("make %d\\n", id); }
    D N(const N &o) : id(o.id + 1), self(this) { printf("copy %d\\n", o.id); }
    D N(N &&o) : id(o.id + 2), self(this) { printf("move %d\\n", o.id); }
    D N &operator=(const N &o) { printf("assign %d\\n", id = o.id); return *this; }
    D N &operator=(N &&o) { printf("take %d\\n", id = o.id); return *this; }
    D ~N() { printf("end %d %d\\n", id, self == this); }
    D N next() const { return N(id + 5); }
    D explicit operator bool() const { return id & 1; }
};
struct Two { N a, b; };
struct More : N { N extra; D More(int id) : N(id), extra(id + 7) {} };
template <class T> D const T &same(const T &x) { return x; }
template <class T> D T &&moved(T &x) { return static_cast<T &&>(x); }
D N pass(N n) { return n; }
"""


def some_object(rng: random.Random, names: list[str], depth: int) -> str:
    def inner() -> str:
        return some_object(rng, names, depth - 1)

    number, name = rng.randrange(10, 99), rng.choice(names)
    if depth == 0:
        return rng.choice([f"N({number})", f"N{{{number}}}", name, f"moved({name})"])
    return rng.choice(
        [
            lambda: f"pass({inner()})",
            lambda: f"N(same({inner()}))",
            lambda: f"{inner()}.next()",
            lambda: f"({inner()} ? {inner()} : {inner()})",
            lambda: f"((void){inner()}, {inner()})",
            lambda: f"N({inner()} {rng.choice(['&&', '||'])} {inner()})",
            lambda: f"N(Two{{{inner()}, {inner()}}}.b)",
            lambda: f"N(More({number}))",
            lambda: f"({name} = {inner()})",
            lambda: f"[&] {{ return {inner()}; }}()",
            inner,
        ]
    )()


def some_block(rng: random.Random, outer: list[str], depth: int, in_loop: bool) -> str:
    names, lines = list(outer), []
    for _ in range(rng.randint(1, 4)):
        name, value = f"v{len(names)}", some_object(rng, names, rng.randint(0, 2))
        choice = rng.randrange(8 if depth else 5)
        if choice == 0:
            lines.append(f"N {name} = {value};")
            names.append(name)
        elif choice == 1:
            lines.append(f"{{ const N &r = N({value}); Two t{{{value}}}, u = t; t = moved(u); SHOW(r.id); }}")
        elif choice in (2, 3):
            lines.append(f"SHOW({value}.id);")
        elif choice == 4:
            lines.append(f"if ({value}) {rng.choice(['break', 'continue']) if in_loop else 'return 1'};")
        elif choice == 5:
            lines.append(f"for (int i = 0; i < 2; i++) {some_block(rng, names, depth - 1, True)}")
        else:
            branches = [some_block(rng, names, depth - 1, in_loop) for _ in range(2)]
            lines.append(f"if ({'N c = ' if choice == 6 else ''}{value}) {branches[0]} else {branches[1]}")
    return "{\n" + "\n".join(lines) + "\n}"


def lifetimes(rng: random.Random, top: list[str], body: list[str]) -> None:
    top.append(LIFETIME_TYPES)
    for f in range(3):
        top.append(f"D int live{f}() {{ N v0(1); {some_block(rng, ['v0'], 2, False)} return 0; }}")
        body.append(f"SHOW(live{f}());")


def hierarchies(rng: random.Random, top: list[str], body: list[str]) -> None:
    """Virtual calls and pointers to members, through every base, also while objects are made and destroyed."""
    ancestors: list[set[int]] = []
    for n in range(7):
        bases: list[int] = []
        inherited: set[int] = set()
        for base in rng.sample(range(n), min(n, rng.choice([0, 1, 2, 2, 3]))):
            if not ancestors[base] & inherited:
                bases.append(base)
                inherited |= ancestors[base]
        ancestors.append(inherited | {n})
        members = [f"{rng.choice(['char', 'short', 'long'])} m{n} = {n + 1};"]
        for f in rng.sample(range(4), rng.randint(1, 3)):
            virtual = rng.choice(["virtual ", ""])
            members.append(f"D {virtual}int f{f}(int x) const {{ return x + {10 * n + f} * m{n}; }}")
            members.append(f"D int call{n}_{f}() const {{ return f{f}(1000); }}")
            calls = f"SHOW(call{n}_{f}());"
        if rng.random() < 0.5:
            members.append(f"D virtual H{n} *self() {{ return this; }}")
        members.append(f"D H{n}() {{ {calls} }} D {rng.choice(['virtual ', ''])}~H{n}() {{ {calls} }}")
        members.append(f"D void show{n}() {{ {calls} SHOW((this->*&H{n}::f{f})(1)); }}")
        heading = " : " + ", ".join(f"H{b}" for b in bases) if bases else ""
        top.append(f"struct H{n}{heading} {{ {' '.join(members)} }};")
        body.append(f"{{ H{n} made, x = made; x = made; SHOW(sizeof x);")
        for b in sorted(ancestors[n]):
            body.append(f"{{ H{b} &part = x; part.show{b}(); SHOW((char *)&part - (char *)&x);")
            body.append(f"decltype(x.m{b}) H{n}::*field = &H{b}::m{b}; SHOW(x.*field);")
            body.append(f"H{b} sliced = part; sliced.show{b}(); }}")
        body.append("}")


INITIALIZER_TYPES = """
#include <initializer_list>
struct Seed { D operator int() const { return 0; } };
"""


def initializers(rng: random.Random, top: list[str], body: list[str]) -> None:
    """Which constructor or conversion function each form of initializer calls."""
    top.append(INITIALIZER_TYPES)
    kinds = ["int", "long", "const char *", "Seed"]
    for n in range(6):
        pool = [*kinds, *(f"std::initializer_list<{k}>" for k in kinds), "", "int, int", "long, const char *", "..."]
        makers = [f"D C{n}({p}) : how({i}) {{}}" for i, p in enumerate(rng.sample(pool, rng.randint(2, 6)))]
        top.append(f"struct C{n} {{ int how; {' '.join(makers)} }};")
        for k in range(8):
            arguments = ", ".join(rng.choice(["1", "1", '"a"', "Seed()"]) for _ in range(rng.choice([0, 1, 1, 2, 3])))
            made = rng.choice([f"T{{{arguments}}}", f"T({arguments})"])
            top.append(f"template <class T> D auto try{n}_{k}(int) -> decltype({made}.how) {{ return {made}.how; }}")
            top.append(f"template <class T> D int try{n}_{k}(long) {{ return -1; }}")
            body.append(f"SHOW(try{n}_{k}<C{n}>(0));")

        def conversions(first: int) -> str:
            heads = [f"operator {t}(){q}" for t in ["int", "long", "double", "char"] for q in ["", " const"]]
            return " ".join(f"D {h} {{ return {first + i}; }}" for i, h in enumerate(rng.sample(heads, 2)))

        top.append(f"struct B{n} {{ {conversions(10)} }}; struct V{n} : B{n} {{ {conversions(20)} }};")
    top.append("template <class T> D T as(T x) { return x; }")
    top.append("template <class T, class V> D auto convert(V &v, int) -> decltype(as<T>(v)) { return as<T>(v); }")
    top.append("template <class T, class V> D int convert(V &, long) { return -1; }")
    for n in range(6):
        body.append(f"{{ {rng.choice(['', 'const '])}V{n} v{{}};")
        body.extend(f"SHOW(convert<{t}>(v, 0));" for t in ["int", "long", "double", "char", "float"])
        body.append("}")


def main() -> None:
    seed = int(sys.argv[1])
    top: list[str] = ['#include "Inputs/both.h"']
    body: list[str] = []
    [overloads, layouts, lifetimes, hierarchies, initializers][seed % 5](random.Random(seed), top, body)
    print("\n".join([*top, "D void run()", "{", *body, "}"]))


if __name__ == "__main__":
    main()
