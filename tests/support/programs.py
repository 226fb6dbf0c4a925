"""Generates well-typed vertex and fragment shaders to try the optimiser on.

Values stay small whole numbers, so that no difference in a picture can be put down to rounding.
"""

import random
from typing import NamedTuple

from support.hazards import HAZARDS

# Few names, so that they shadow one another, and look like swizzles and minified names.
NAMES = ["a", "b", "x", "st", "e", "value", "total", "Z"]
INJECTIONS = [
    {},
    {"USE_A": "", "STEP(x)": "x++"},
    {"USE_B": "", "LEVEL": "1 + 2", "MODE": "MODE_B", "GAIN": "1.0 + 2.0"},
    {"USE_A": "", "USE_B": "", "JOIN": "+"},
]

# By stage and by whether it is past ES 1.00: the declarations, the start of main, and the output.
_PIXEL = "vec2 p = floor(gl_FragCoord.xy);"
_CORNER = "gl_Position = vec4(xy, 0.0, 1.0); vec2 p = xy + 1.0;"
_INTERFACES = {
    ("frag", False): ("", _PIXEL, "gl_FragColor"),
    ("frag", True): ("out vec4 color;", _PIXEL, "color"),
    ("vert", False): ("attribute vec2 xy; varying vec4 shade;", _CORNER, "shade"),
    ("vert", True): ("in vec2 xy; out vec4 shade;", _CORNER, "shade"),
}
_SIZES = {"float": 1, "vec2": 2, "vec3": 3}
_TYPES = ["float", "float", "float", "int", "vec2", "vec3", "bool", "Pair", "mat2"]
_PARTS = {
    "vec2": ["float"] * 2,
    "vec3": ["float"] * 3,
    "Pair": ["float", "vec2"],
    "mat2": ["vec2"] * 2,
}
_TO_FLOAT = {
    "float": "{0}",
    "int": "float({0})",
    "bool": "float({0})",
    "vec2": "dot({0}, vec2(1.0, 3.0))",
    "vec3": "dot({0}, vec3(1.0, 3.0, 5.0))",
    "Pair": "({0}.weight + {0}.x.y)",
    "mat2": "dot({0}[0] + 3.0 * {0}[1], vec2(1.0, 5.0))",
}


class Function(NamedTuple):
    name: str
    result: str
    parameters: list
    is_pure: bool


class Program(NamedTuple):
    source: str
    stage: str
    is_es: bool
    chunks: list
    """The name and text of each file that it includes."""

    @property
    def is_open(self):
        return "#if" in self.source

    @property
    def flat(self):
        """The source with each chunk in the place of its include."""
        text = self.source
        for name, chunk in self.chunks:
            text = text.replace(f'#include "{name}"\n', chunk)
        return text


def program(seed):
    return _Generator(random.Random(seed)).program()


class _Generator:
    def __init__(self, rng):
        self.rng = rng
        self.version = self.pick("100", "100", *["300 es"] * 4, "330", "450", "450")
        self.is_modern = self.version != "100"
        self.has_lists = self.version == "450"
        self.stage = self.pick("frag", "frag", "frag", "vert")
        self.hazards = [h for h in HAZARDS if self.version in h.versions and self.chance(0.25)]
        self.has_conditions = rng.random() < 0.4
        self.scopes = [{"u_step": ("float", False)}]
        self.functions = []
        self.macros = []
        self.result = "void"
        self.is_pure = False
        self.loops = 0

    def chance(self, probability):
        return self.rng.random() < probability

    def pick(self, *options):
        return self.rng.choice(options)

    def variables(self, type, writable=False):
        visible = {}
        for depth, scope in enumerate(self.scopes):
            visible |= {name: (*about, depth) for name, about in scope.items()}
        return [
            name
            for name, (own, can_write, depth) in visible.items()
            if own == type and (not writable or (can_write and (depth or not self.is_pure)))
        ]

    def program(self):
        lines = [f"#version {self.version}"] * self.is_modern
        lines += ["precision highp float;", "precision highp int;", "uniform float u_step;"]
        interface, start, output = _INTERFACES[self.stage, self.is_modern]
        lines += [interface]
        lines += ["struct Pair { float weight; vec2 x; };", "float trace = 0.0;"]
        lines += ["void note(float n) { trace = mod(trace * 3.0 + n, 256.0); }"]
        if self.has_conditions or self.version == "450":
            lines += ["#ifndef LEVEL", "#define LEVEL 2", "#endif"]
        lines += [hazard.declarations for hazard in self.hazards]
        for _ in range(self.rng.randint(2, 8)):
            lines.append(self.pick(self.constant, self.macro, *[self.function] * 3)())
        self.scopes.append({"p": ("vec2", True)})
        self.result, self.is_pure = "main", False
        body = self.statements(self.rng.randint(3, 9), 3)
        lines += ["void main() {", start, body]
        lines += [hazard.statement(self) for hazard in self.hazards if self.chance(0.5)]
        lines += [self.last_calls(), self.notes()]
        lines += [f"{output} = vec4(mod(trace * vec3(1.0, 8.0, 64.0), 256.0), 0.0) / 255.0;", "}"]
        chunks = [chunk for hazard in self.hazards for chunk in hazard.chunks]
        is_es = self.version in ("100", "300 es")
        return Program("\n".join(lines) + "\n", self.stage, is_es, chunks)

    def summaries(self, share):
        """A float for some of the innermost scope's variables."""
        chosen = [(name, about[0]) for name, about in self.scopes[-1].items() if self.chance(share)]
        return [_TO_FLOAT[type].format(name) for name, type in chosen]

    def notes(self):
        return " ".join(f"note({each});" for each in self.summaries(0.7))

    def last_calls(self):
        """So that few functions are simply unused."""
        types = sorted({each.result for each in self.functions})
        calls = [(type, self.call(type, 1, impure=True)) for type in types]
        return " ".join(
            f"{call};" if type == "void" else f"note({_TO_FLOAT[type].format(call)});"
            for type, call in calls
            if call and type not in ("Pair", "mat2")
        )

    def constant(self):
        name, type = f"K{len(self.scopes[0])}", self.pick("float", "int", "vec2")
        if (short := self.pick(*NAMES)) not in self.scopes[0] and self.chance(0.3):
            name = short
        is_const = self.chance(0.6)
        self.scopes[0][name] = (type, not is_const)
        text = f"{'const ' * is_const}{type} {name} = "
        if self.has_conditions and self.chance(0.3):
            return f"#ifdef USE_A\n{text}{self.literal(type)};\n#else\n{text}{type}(2);\n#endif"
        return f"{text}{self.initializer(type, self.literal)};"

    def initializer(self, type, value):
        """What `value` gives for the type or, in desktop GLSL, a list of that for its parts."""
        if not (self.has_lists and type in _PARTS and self.chance(0.6)):
            return value(type)
        parts = ["int" if t == "float" and self.chance(0.15) else t for t in _PARTS[type]]
        items = (self.initializer(part, value) for part in parts)
        return "{" + ", ".join(items) + "," * self.chance(0.2) + "}"

    def macro(self):
        name = f"M{len(self.macros)}"
        calls = [f for f in self.functions if f[1:] == ("float", [("in", "float")], True)]
        body = self.pick("x + y", "(x) * 2.0 - (y)", "- x", *[f"{f.name}(x) - y" for f in calls])
        self.macros.append(name)
        return f"#define {name}(x, y) {body}"

    def function(self):
        self.result, self.is_pure = self.pick(*_TYPES, "void"), self.chance(0.6)
        self.is_pure &= self.result != "void"
        directions = ["in"] if self.is_pure else ["in", "in", "inout", "out"]
        parameters = [
            (self.pick(*directions), self.pick(*_TYPES)) for _ in range(self.pick(0, 1, 1, 2, 3))
        ]
        name, types = self.pick("f", "f", "g", "h"), [type for _, type in parameters]
        if any(f.name == name and [t for _, t in f.parameters] == types for f in self.functions):
            name += str(len(self.functions))
        names = self.rng.sample(NAMES, len(parameters))
        named = list(zip(parameters, names, strict=True))
        listed = ", ".join(f"{direction} {type} {each}" for (direction, type), each in named)
        self.scopes.append({each: (type, True) for (_, type), each in named})
        body = [f"{each} = {self.literal(type)};" for (way, type), each in named if way == "out"]
        body.append(self.statements(self.pick(0, 0, 1, 2, 4), 2))
        body.append(self.leave() if self.result != "void" else self.notes())
        self.scopes.pop()
        self.functions.append(Function(name, self.result, parameters, self.is_pure))
        header = f"{self.result} {name}({listed})"
        return f"{header};\n" * self.chance(0.15) + header + " {\n" + "\n".join(body) + "\n}"

    def leave(self):
        if self.result == "void":
            return "return;"
        value = self.stored(self.result)
        if self.result in _SIZES and self.is_pure and self.chance(0.8):
            value = " + ".join([f"({value})", *self.summaries(0.7)])
        return f"return {value};"

    def statements(self, count, depth):
        return "\n".join(self.statement(depth) for _ in range(count))

    def block(self, depth, declared=None, ending=""):
        self.scopes.append(declared or {})
        body = self.statements(self.pick(1, 1, 1, 2, 3), depth - 1)
        notes = self.notes() if not self.is_pure and self.chance(0.4) else ""
        ending = self.leave() if ending == "return" else ending
        self.scopes.pop()
        return f"{{\n{body} {notes} {ending}\n}}"

    def statement(self, depth):
        kinds = [self.declaration] * 4 + [self.assignment] * 4 + [self.action] * 2
        nested = [self.branch, self.branch, self.choice, self.loop, self.block, self.array]
        nested += [self.switch] * self.is_modern + [self.condition] * self.has_conditions
        return self.pick(*nested)(depth) if depth and self.chance(0.35) else self.pick(*kinds)()

    def declaration(self):
        free = [name for name in NAMES if name not in self.scopes[-1]]
        if not free:
            return self.assignment()
        name, type = self.pick(*free), self.pick(*_TYPES)
        is_const = self.chance(0.1)
        # The new name is in scope for a later assignment, but not for an initialiser.
        value = self.initializer(type, self.literal if is_const else self.stored)
        self.scopes[-1][name] = (type, not is_const)
        if not is_const and self.chance(0.15):
            return f"{type} {name}; {name} = {self.literal(type)};"
        return f"{'const ' * is_const}{type} {name} = {value};"

    def assignment(self):
        type = self.pick(*_TYPES)
        if not (targets := self.variables(type, writable=True)):
            return self.action()
        target = self.pick(*targets)
        if type in ("vec2", "vec3", "Pair") and self.chance(0.4):
            target += (
                self.pick(".weight", ".x.x") if type == "Pair" else self.pick(".x", ".g", "[1]")
            )
            type = "float"
        if type in ("bool", "Pair") or self.chance(0.5):
            return f"{target} = {self.stored(type)};"
        if self.chance(0.2):
            return self.pick(f"{target}++;", f"--{target};", f"{target} *= {self.literal(type)};")
        return f"{target} {self.pick('+=', '-=')} {self.expression(type, 1)};"

    def action(self):
        if self.is_pure:
            return ";"
        if self.hazards and self.chance(0.5):
            return f"{{ {self.pick(*self.hazards).statement(self)} }}"
        call = self.call(self.pick("void", *_TYPES), 1, impure=True)
        return f"{call};" if call else f"note({self.stored('float')});"

    def branch(self, depth):
        endings = ["", "", "return" * (self.result != "main")]
        endings += ["break;", "continue;"] * bool(self.loops)
        text = f"if ({self.stored('bool')}) {self.block(depth, ending=self.pick(*endings))}"
        if self.chance(0.5):
            text += f" else {self.block(depth, ending=self.pick(*endings))}"
        return text

    def choice(self, depth):
        type = self.pick(*_TYPES)
        if not (targets := self.variables(type, writable=True)):
            return self.branch(depth)
        target = self.pick(*targets)
        text = f"if ({self.stored('bool')}) {target} = {self.stored(type)};"
        return text + f" else {target} = {self.stored(type)};" * self.chance(0.6)

    def loop(self, depth):
        index = self.pick("i", "i", *NAMES)
        limit = "LEVEL" if self.has_conditions and self.chance(0.4) else self.pick(2, 3)
        step = self.pick(f"{index}++", f"++{index}", f"{index} += 1")
        self.loops += 1
        body = self.block(depth, {index: ("int", False)})
        self.loops -= 1
        return f"for (int {index} = 0; {index} < {limit}; {step}) {body}"

    def switch(self, depth):
        selector, loops, self.loops = self.expression("int", 1), self.loops, 0
        first, second = self.assignment(), self.block(depth, ending=self.pick("", "break;"))
        self.loops = loops
        cases = f"case 0: {first} case 1: {second} default: {self.assignment()} break;"
        return f"switch (({selector}) & 3) {{ {cases} }}"

    def array(self, depth):
        values = [self.expression("float", 1) for _ in range(2)]
        filled = f"float list[2]; list[0] = {values[0]}; list[1] = {values[1]};"
        if self.has_lists and self.chance(0.6):
            filled = f"float list[{self.pick('', 2)}] = {{({values[0]}), ({values[1]})}};"
        targets = self.variables("float", writable=True)
        use = f"{self.pick(*targets)} += list[k] * float(k + 1);" if targets else ""
        return f"{{ {filled} for (int k = 0; k < 2; k++) {{ {use} }} }}"

    def condition(self, depth):
        test = self.pick("#ifdef USE_A", "#if !defined(USE_B)", "#if LEVEL * 2 > 4")
        otherwise = f"#else\n{self.block(depth)}\n" * self.chance(0.5)
        return f"\n{test}\n{self.block(depth)}\n{otherwise}#endif\n"

    def stored(self, type):
        """A bounded value, which may have side effects in a defined order."""
        value = self.expression(type, self.pick(0, 1, 2, 2, 3))
        if not self.is_pure and self.chance(0.25) and (call := self.call(type, 1, impure=True)):
            guarded = [f"(({self.expression('bool', 1)}) ? {call} : ({value}))"] * (type != "Pair")
            if type == "bool":
                guarded += [f"(({value}) && {call})", f"({call} || ({value}))"]
            value = self.pick(call, call, *guarded)
        elif type == "int" and self.chance(0.2) and (names := self.variables(type, writable=True)):
            value = self.pick(*names) + self.pick("++", "--")
            return f"({value} * 2)"
        return f"mod({value}, 16.0)" if type in _SIZES and self.chance(0.5) else value

    def literal(self, type):
        if type in ("int", "bool"):
            return self.pick("0", "1", "2", "0x3") if type == "int" else self.pick("true", "false")
        if type == "Pair":
            return f"Pair({self.literal('float')}, {self.literal('vec2')})"
        if type == "float":
            return self.pick("0.0", "1.0", "2.00", "3.", "0.2e1", "-1.0", "-2.0")
        count = self.pick(1, _SIZES.get(type, 4))
        return f"{type}({', '.join(self.literal('float') for _ in range(count))})"

    def call(self, type, depth, impure=False):
        options = [f for f in self.functions if f.result == type and (impure or f.is_pure)]
        if not options:
            return None
        function, arguments, written = self.pick(*options), [], set()
        for direction, wanted in function.parameters:
            if direction == "in":
                arguments.append(self.expression(wanted, depth - 1))
            elif free := sorted(set(self.variables(wanted, writable=True)) - written):
                arguments.append(self.pick(*free))
                written.add(arguments[-1])
            else:
                return None
        return f"{function.name}({', '.join(arguments)})"

    def expression(self, type, depth):
        if depth <= 0:
            names = self.variables(type)
            return self.pick(*names) if names and self.chance(0.8) else self.literal(type)
        if self.chance(0.3) and (call := self.call(type, depth)):
            return call
        form = self.pick(*_FORMS[type], *[f"({m}(F, F))" for m in self.macros if type == "float"])
        return "".join(
            self.operand(_HOLES[sign], depth - 1)
            if sign in _HOLES and not form[i + 1 : i + 2].isalnum()
            else sign
            for i, sign in enumerate(form)
        )

    def operand(self, type, depth):
        text = self.expression(type, depth - self.chance(0.3))
        is_word = text.isidentifier()
        return (
            text if is_word or (type == "float" and not depth and self.chance(0.5)) else f"({text})"
        )


# A capital letter on its own stands for an operand of that type.
_HOLES = {"F": "float", "I": "int", "B": "bool", "V": "vec2", "W": "vec3", "S": "Pair", "X": "mat2"}
_FORMS = {
    "float": [
        *["F + F", "F - F", "F * F + F", "F - F * 2.0", "- F", "F * 1.0", "F * 2.0 / 2.0"],
        *["min(F, F)", "abs(F)", "float(I)", "V.x", "W.b", "V[1]", "S.weight", "B ? F : F"],
        *["dot(V, vec2(1.0, 2.0))", "(F, F)", "-(F * F)"],
    ],
    "int": ["I + I", "I - I", "I * I - I", "- I", "int(F)", "B ? I : I", "I - (I - I)"],
    "bool": [
        "F < F",
        "I == I",
        "!B",
        "B && B || B",
        "B && (B || B)",
        "B ^^ B",
        "B ? B : B",
        "V != V",
    ],
    "vec2": [
        *["vec2(F, F)", "vec2(F)", "V + V", "V * F", "V * vec2(F)", "vec2(2.0) - V", "V.yx"],
        *["W.xy", "W.zyx.st", "X * V", "V * X", "X * (V * V)", "S.x", "max(V, vec2(F))"],
        *["vec2(V.x, V.y)", "B ? V : V", "vec2(ivec2(I, F))", "vec2(W)", "X[1]"],
    ],
    "vec3": [
        "vec3(V, F)",
        "vec3(F, W.xy)",
        "vec3(vec2(F), F)",
        "W - W",
        "V.xyy",
        "vec3(vec2(W), F)",
    ],
    "Pair": ["Pair(F, V)"],
    "mat2": [
        "mat2(V, V)",
        "mat2(F)",
        "X + X",
        "X * X",
        "X * F",
        "mat2(vec2(F), F, F)",
        "X + mat2(F)",
    ],
}
