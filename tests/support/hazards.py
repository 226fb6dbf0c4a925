"""Constructs on which an optimiser is likely to go wrong, for generated programs to mix in.

Each has declarations, and a function that writes a statement which uses them.
"""

from collections.abc import Callable
from typing import NamedTuple


class Hazard(NamedTuple):
    declarations: str
    statement: Callable
    """Given the generator, returns a statement."""
    versions: tuple = ("100", "300 es", "330", "450")
    chunks: tuple = ()
    """The name and text of each file that the declarations include."""


def _race(g):
    """Drivers disagree on these, so each must only agree with itself."""
    read = g.pick(
        *["cursor", "now()", "cursor * ONE", "cursor * 1.0", "float(cursor)", "- -cursor"],
        *["+cursor", "(true ? cursor : 1.0)", "(YES ? cursor : 1.0)", "same(cursor)"],
        *["vec2(cursor, 1.0).x", "first(spot)", "spot.xy.x", "spot[0]", "(0.0, cursor)"],
        g.operand("float", 1),
    )
    write = g.pick("advance()", "push(spot)", "(cursor += 1.0)", "cursor++", "same(advance())")
    if (names := g.variables("vec2", writable=True)) and g.chance(0.3):
        name = g.pick(*names)
        read, write = g.pick(f"first({name})", f"{name}.x * ONE"), f"push({name})"
    a, b = (read, write) if g.chance(0.7) else (write, read)
    value = g.pick(
        *[f"{a} + {b}", f"-({a} * {b})", f"{a} - - {b}", f"max({a}, {b})", f"weigh({a}, {b})"],
        *[f"weigh(vec3(vec2({a}, 1.0), {b}))", f"weigh(vec3({a}) * vec3({b}))"],
        f"float({a} < {b})",
    )
    return "cursor = mod(cursor, 8.0); " + g.pick(
        f"note({value});",
        f"{{ float kept = {value}; note(-kept); }}",
        f"{{ float kept = {a}; note(kept + {b}); }}",
        f"{{ float kept = {a}; kept += {b}; note(kept); }}",
    )


def _member(g):
    made = f"Table(float[2]({g.operand('float', 1)}, 1.0), float[2](2.0, 3.0), 4.0)"
    read = f"note(table.{g.pick('cells[0]', 'rest[1]', 'scale')});"
    read = g.pick(read, f"\n#ifdef USE_A\n{read}\n#endif\n", "note(cell(table));")
    return f"{{ Table table = {made}; {read} }}"


def _list(g):
    a, b, v = (g.operand(type, 1) for type in ("float", "float", "vec2"))
    return g.pick(
        f"{{ Nest nest = {{{{{a}, {v}}}, {{{b}, 2}}}}; note(sum(nest.cells) + nest.pair.x.y); }}",
        f"{{ float g[][2] = {{{{{a}, 1}}, {{2, {b}}}, ROW}}; note(sum(g[1]) + g.length()); }}",
        f"{{ float row[] = {{{a}, {b}, 1}}, other[] = ROW; note(sum(row) - sum(other)); }}",
        f"{{ struct {{ float a; vec2 b; }} own = {{{a}, {v}}}; note(own.a - own.b.y); }}",
        f"for (ivec2 at = {{0, 2}}; at.x < at.y; at.x++) note({a} + swapped({v}).x);",
        f"note(swapped({v}).x + PAIRS[1].x.y * sum(STEPS) + origin.y);",
        f"{{ vec2 m={{{a},\n#ifdef USE_A\n{b}\n#else\n3\n#endif\n}}, n = {{m.y,1}}; note(n.x); }}",
    )


def _declaring(g):
    name = g.pick("shared_name", *g.variables("float"))
    declaration = g.pick(f"DECLARE({name});", f"REAL(2) {name} = REAL(2)(3.0);", "HIDE;")
    return f"{{ {declaration} note(measure({name})); }}"


def _pasting(g):
    return f"note({g.pick('WEIGHT', 'PASTE')}({g.pick('01', '1', '0x1')}) + float(LEVEL));"


def _swizzle(g):
    return g.pick("note(z);", f"note(third({g.operand('vec3', 1)}));")


def _mode(g):
    return g.pick("note(float(MODE));", "\n#if MODE == MODE_A\nnote(1.0);\n#endif\n")


def _operator(g):
    return f"note({g.operand('float', 1)} JOIN -{g.pick('1.0', 'u_step')});"


def _open_value(g):
    a, b = g.operand("float", 1), g.operand("float", 1)
    value = g.pick("GAIN", f"GAIN * {a}", f"(GAIN) * {a}", f"abs({a} - GAIN)", "STEP(own)")
    use = g.pick(
        f"float open = {value}; float next = own + {b}; note(open - next);",
        f"if (own < {value}) {{ own += 1.0; }} else {{ own = {value}; }}",
        f"for (int i = 0; i < int(GAIN); i++) {{ float last = own; own = {value}; note(last); }}",
        f"float last = own * 2.0;\n#ifdef USE_B\nown = {value};\n#endif\nnote(last);",
    )
    return f"{{ float own = mod({a}, 4.0); {use} note(own); }}"


def _repeat(g):
    value = f"max(abs(own - u_step * 2.0), {g.operand('float', 1)})"
    steps = [
        g.pick(
            *[f"note({value});", f"own = mod({value} + {value}, 8.0);", "own += 1.0;"],
            *[f"if (own > 2.0) note({value});", f"\n#ifdef USE_A\nown = {value};\n#endif\n"],
            f"for (int i = 0; i < 2; i++) {{ note({value}); own -= float(i); }}",
        )
        for _ in range(4)
    ]
    return f"{{ float own = u_step; {' '.join(steps)} }}"


def _precision(g):
    return f"note({g.pick('fine', 'coarse')}(mod({g.operand('float', 1)}, 8.0)));"


_RACES = """
const float ONE = 1.0;
const bool YES = true;
float cursor = 1.0;
vec2 spot = vec2(2.0);
float now() { return cursor; }
float same(float x) { return x; }
float first(vec2 v) { return v.x; }
float advance() { cursor += 1.0; return 2.0; }
float push(inout vec2 v) { v += 1.0; return 3.0; }
float weigh(float a, float b) { a *= 3.0; return a + b; }
float weigh(vec3 v) { return dot(v, vec3(1.0, 3.0, 5.0)); }
"""
_MEMBERS = """
struct Table { float[2] cells; float rest[2], scale; };
float cell(Table table) { return table.cells[1] + table.rest[0]; }
"""
_LISTS = """
#define ROW {4, 5}
struct Nest { Pair pair; float cells[2]; };
const float FIRST = 1.0, STEPS[] = {FIRST, 2, 3};
const Pair PAIRS[] = {{FIRST, {2, 3}}, Pair(4.0, vec2(5.0, 6.0))};
vec2 origin = {1, FIRST};
float sum(float v[2]) { return v[0] + 3.0 * v[1]; }
float sum(float v[3]) { return v[0] - v[1] * v[2]; }
vec2 swapped(vec2 v) { vec2 w = {v.y, v.x}; return w; }
"""
_DECLARING = """
#ifdef USE_A
#define REAL(n) vec2
#define DECLARE(name) vec2 name = vec2(1.0, 2.0)
#define HIDE vec3 shared_name = vec3(3.0)
#else
#define REAL(n) float
#define DECLARE(name) float name = 5.0
#define HIDE
#endif
float shared_name = 7.0;
float measure(float x) { return x; }
float measure(vec2 x) { return x.y; }
float measure(vec3 x) { return x.y + 1.0; }
"""
_PASTING = """
#define PASTE(n) weight##n
#define WEIGHT(n) PASTE(n)
const float weight01 = 1.0, weight1 = 2.0, weight0x1 = 3.0;
"""
_SWIZZLES = """
#ifndef z
#define z 2.0
#endif
float third(vec3 v) { return v.b + v[2]; }
"""
_MODES = "#define MODE_A 1\n#define MODE_B 2\n#ifndef MODE\n#define MODE MODE_A\n#endif"
_OPERATORS = "#ifndef JOIN\n#define JOIN -\n#endif"
_OPEN_VALUES = """
#ifndef GAIN
#define GAIN 2.0
#endif
#ifndef STEP
#define STEP(x) (x + 1.0)
#endif
"""

# 16 bits cannot tell 4096 from 4097.
_ROUNDING = "x += 4096.0 + u_step; return x - 4096.0;"
_CHUNKS = (
    (
        "fine.glsl",
        f"float fine(float x) {{\n#ifdef NEVER\nx = coarse(x);\n#endif\n{_ROUNDING} }}\n",
    ),
    ("coarse.glsl", "precision mediump float;\nfloat coarse(float x) { return x + 1.0; }\n"),
)
_INCLUDES = '#include "fine.glsl"\n#include "coarse.glsl"\nprecision highp float;'

HAZARDS = [
    Hazard(_RACES, _race),
    Hazard(_MEMBERS, _member, ("300 es", "330", "450")),
    Hazard(_LISTS, _list, ("450",)),
    Hazard(_DECLARING, _declaring),
    Hazard(_PASTING, _pasting, ("450",)),
    Hazard(_SWIZZLES, _swizzle),
    Hazard(_MODES, _mode),
    Hazard(_OPERATORS, _operator),
    Hazard(_OPEN_VALUES, _open_value),
    Hazard("", _repeat),
    Hazard(_INCLUDES, _precision, ("100", "300 es"), _CHUNKS),
]
