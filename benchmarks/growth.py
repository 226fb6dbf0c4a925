"""Measures how CPU time grows with the input. Linear growth is a ratio of 10 or less.

Run `python benchmarks/growth.py`, or name some rows: `python benchmarks/growth.py chain`.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from speed_processes import cpu_time

from support.project import COMMAND

SMALL, LARGE = 300, 3000
ES = "#version 300 es\nprecision highp float;\n"
# WebGL allows calls to nest only 256 deep.
DESKTOP = "#version 330\n"
CHECK = ("check",)
MINIFY = ("build", "--minify")


def shader(head, lines, value):
    main = f"void main() {{ color = vec4({value}); }}"
    return head + "\n".join(["uniform float u_time;", "out vec4 color;", *lines, main, ""])


def constant_chain(count):
    links = (f"const float C{i + 1} = C{i} * 0.99 + 0.003;" for i in range(count))
    return shader(ES, ["const float C0 = 0.5;", *links], f"C{count} * u_time")


def call_chain(count, body="return f{}(x) * 0.99 + 0.003;"):
    links = (f"float f{i + 1}(float x) {{ {body.format(i)} }}" for i in range(count))
    return shader(DESKTOP, ["float f0(float x) { return x; }", *links], f"f{count}(u_time)")


def body_chain(count):
    return call_chain(count, "float y = f{}(x); if (y > x) y -= x * y; return y * y;")


def constant_array(count):
    constants = [f"const float C{i} = {i}.5;" for i in range(count)]
    table = f"const float TABLE[] = float[]({', '.join(f'C{i}' for i in range(count))});"
    return shader(ES, [*constants, table], "TABLE[int(u_time)]")


def repeated_values(count):
    lines = [f"x += sin(u_time * {i}.5 + y) * cos(u_time * {i}.5 + y);" for i in range(count)]
    return shader(
        ES, ["float f(float y) { float x = y;", *lines, *lines, "return x; }"], "f(u_time)"
    )


def open_functions(count):
    body = "\n#ifdef SCALE\nx *= SCALE;\n#endif\nfloat y = f{}(x); return y * y;"
    return call_chain(count, body)


def undeclared_names(count, head=ES):
    lines = (f"float f{i}(float x) {{ return x * missing{i}; }}" for i in range(count))
    return shader(head, lines, "u_time")


def undeclared_in_one_function(count, head=ES):
    lines = (f"x += missing{i};" for i in range(count))
    return shader(head, ["float f(float x) {", *lines, "return x; }"], "f(u_time)")


def sound_functions(count):
    body = "vec3 p = vec3(x, {}.5, 1); for (int i = 0; i < 4; i++) p += sin(p.yzx); return p.x;"
    return shader(ES, (f"float f{i}(float x) {{ {body.format(i)} }}" for i in range(count)), "1")


# For each row: what writes its shader, the command, and the exit status that it must have.
ROWS = {
    "A chain of constants": (constant_chain, MINIFY, 0),
    "A chain of calls": (call_chain, MINIFY, 0),
    "A chain of calls with statements": (body_chain, MINIFY, 0),
    "Constants in one array": (constant_array, MINIFY, 0),
    "Repeated values in one function": (repeated_values, MINIFY, 0),
    "A chain of functions with open macros": (open_functions, MINIFY, 0),
    "Undeclared names": (undeclared_names, CHECK, 1),
    "Undeclared names in one function": (undeclared_in_one_function, CHECK, 1),
    "Undeclared names, desktop": (partial(undeclared_names, head=DESKTOP), CHECK, 1),
    "Undeclared names in one function, desktop": (
        partial(undeclared_in_one_function, head=DESKTOP),
        CHECK,
        1,
    ),
    "Sound functions": (sound_functions, (*CHECK, "--validator", "builtin"), 0),
}


def cpu_seconds(source, arguments, status):
    """The user and system time of one whole command, with its child processes."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.frag").write_text(source, "utf-8")
        command = [*COMMAND, *arguments, "main.frag", "--no-cache"]
        before = cpu_time()
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != status:
        sys.exit(done.stderr)
    return cpu_time() - before


def main(wanted=""):
    print(f"| Input | Command | {SMALL:,} | {LARGE:,} | Ratio |")
    print("|---|---|--:|--:|--:|")
    for name, (write, arguments, status) in ROWS.items():
        if wanted in name:
            small, large = (cpu_seconds(write(n), arguments, status) for n in (SMALL, LARGE))
            cells = f"{small:.2f} s | {large:.2f} s | {large / small:.1f}"
            print(f"| {name} | `{' '.join(arguments)}` | {cells} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
