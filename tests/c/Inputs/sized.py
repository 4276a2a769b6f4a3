"""sized.py SHAPE COUNT: prints a C file that has COUNT of something."""

import sys

n = int(sys.argv[2])


def numbered(pattern: str, separator: str = "") -> str:
    return separator.join(pattern.replace("@", str(i + 1)).replace("$", str(i)) for i in range(n))


shapes = {
    "parentheses": lambda: f"int x = {'(' * n}1{')' * n};",
    "blocks": lambda: f"void f(void) {'{' * n}{'}' * n}",
    "negations": lambda: f"int x = {'!' * n}1;",
    "condition": lambda: f"#if {'(' * n}1{')' * n}\n#endif",
    "pointers": lambda: f"int {'*' * n}p;",
    "structs": lambda: "struct s0 { int m; };" + numbered("struct s@ { struct s$ m; };"),
    "sum": lambda: f"int f(int x) {{ return x{' + x' * n}; }}",
    "else-if": lambda: f"int f(int x) {{ {numbered('if (x == @) return $; else ')} return 0; }}",
    "cases": lambda: f"int f(int x) {{ switch (x) {{ {numbered('case @: ')} return 1; }} return 0; }}",
    "parameters": lambda: f"#define F({numbered('p@', ',')})",
    "invocations": lambda: f"#define F(x) x\nint x = {'F(' * n}1{')' * n};",
    "doublings": lambda: "#define M0 ;\n" + numbered("#define M@ M$ M$\n") + f"M{n}",
    "empty-doublings": lambda: "#define M0\n" + numbered("#define M@ M$ M$\n") + f"M{n}",
    "includes": lambda: f"#if __INCLUDE_LEVEL__ < {n}\n#include __FILE_NAME__\n#endif",
}
print(shapes[sys.argv[1]]())
