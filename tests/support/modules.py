"""Generates shaders of glslify's modules whose names collide, and works out what they draw.

Every piece of code comes with a function that evaluates it, so the expected colour owes nothing to
any renaming. Values are combined by `abs(a - b)`, so each of them shows in the result.
"""

import random
from collections import ChainMap
from typing import NamedTuple

NAMES = ["gain", "gain_1", "k", "level", "shade", "tint", "wave", "N", "PI", "sq", "fold", "pack"]
PRAGMA = "#pragma glslify: "
SWITCHES = ["FIRST", "SECOND"]
UNIFORMS = {"u_time": 0.375, "u_level": 0.8125}


class Code(NamedTuple):
    text: str
    run: object
    """Takes a `Frame`. An expression returns its value."""


class Frame(NamedTuple):
    switches: dict
    globals: dict
    """The top-level names of the module in which the code is written."""
    locals: ChainMap


class Module(NamedTuple):
    file: str
    text: str
    parameters: dict
    """The kind of each name that must be bound."""
    export: str
    kind: str
    statements: list

    def load(self, switches, bindings):
        frame = Frame(switches, dict(bindings), ChainMap())
        for statement in self.statements:
            statement.run(frame)
        return frame.globals[self.export]


class Program(NamedTuple):
    files: dict
    main: Module

    def value(self, x, switches):
        """What main.frag paints where its `x` has this value."""
        return self.main.load(switches, {})(x, None)


def generate(seed, *, for_glslify):
    """With `for_glslify`, it has nothing that glslify itself gets wrong."""
    dice, modules = random.Random(seed), []
    for number in range(dice.randint(2, 3)):
        modules.append(_Writer(dice, modules, for_glslify, f"m{number}.glsl").module())
    main = _Writer(dice, modules, for_glslify, "main.frag").module()
    return Program({module.file: module.text for module in (*modules, main)}, main)


class _Writer:
    """Writes one file. A top-level name is a "value" or a "function" of one float."""

    def __init__(self, dice, modules, for_glslify, file):
        self.dice, self.modules, self.is_plain, self.file = dice, modules, for_glslify, file
        self.is_entry = file == "main.frag"
        self.unused = dice.sample(NAMES, len(NAMES))
        # Locals are named like values, and like nothing else in their own file.
        self.value_names = [self.unused.pop() for _ in range(4)]
        self.unused_values = list(self.value_names)
        self.kinds, self.macros, self.links, self.scopes = {}, set(), set(), []
        self.struct = None
        # Drivers inline every call, so only functions that call nothing are called freely.
        self.leaves, self.calls = set(), 0

    def chance(self, share):
        return self.dice.random() < share

    def new_name(self, kind):
        if self.is_plain and self.is_entry:  # glslify lets a module's locals capture the entry's.
            name = f"entry{len(self.kinds)}" if self.chance(0.6) else None
            if name:
                return name
        pool = self.unused_values if kind == "value" else self.unused
        return pool.pop() if pool else f"spare{len(self.kinds)}"

    def module(self):
        dice, parameters = self.dice, {}
        for _ in range(0 if self.is_entry else dice.randint(0, 2)):
            kind = dice.choice(["value", "function"])
            self.kinds[name := self.new_name(kind)] = parameters[name] = kind
            self.links.add(name)
            self.leaves |= {name} if kind == "function" else set()
        makers = [self.constant, self.constant, self.function, self.macro, self.structure]
        makers += [self.require] * 2 * bool(self.modules) + [self.uniform] * (not self.is_plain)
        statements = [self.constant(), self.function()]
        statements += [dice.choice(makers)() for _ in range(dice.randint(3, 6))]
        statements += [self.require() for _ in range(2 * self.is_entry)]
        statements.append(self.function(uses_all=True))
        export = list(self.kinds)[-1]
        text = "".join(statement.text for statement in statements)
        if self.is_entry:
            main = f"gl_FragColor = vec4({export}(gl_FragCoord.x / 4.0));"
            text = f"precision highp float;\n{text}void main() {{ {main} }}\n"
        else:
            others = [name for name in self.kinds if name not in self.macros]
            export = dice.choice(others) if self.chance(0.2) and not self.is_plain else export
            text += f"{PRAGMA}export({export})\n"
        return Module(self.file, text, parameters, export, self.kinds[export], statements)

    def number(self):
        value = self.dice.randint(1, 9) / 10 if self.is_plain else self.dice.randint(1, 63) / 64
        return Code(str(value), lambda frame: value)

    def read(self, name):
        def run(frame):
            value = frame.locals[name] if name in frame.locals else frame.globals[name]
            return value(None, frame) if callable(value) else value

        return Code(name, run)

    def call(self, name, argument):
        return Code(f"{name}({argument.text})", lambda f: f.globals[name](argument.run(f), f))

    def apart(self, a, b):
        return Code(f"abs({a.text} - {b.text})", lambda frame: abs(a.run(frame) - b.run(frame)))

    def named(self, kind):
        return [name for name, other in self.kinds.items() if other == kind]

    def expression(self, depth=2):
        values = [*self.named("value"), *(name for scope in self.scopes for name in scope)]
        if not depth or self.chance(0.2):
            return self.read(self.dice.choice(values)) if self.chance(0.9) else self.number()
        if self.leaves and self.calls < 2 and self.chance(0.4):
            self.calls += 1
            return self.call(self.dice.choice(sorted(self.leaves)), self.expression(depth - 1))
        if self.struct and self.chance(0.2):
            inner = self.expression(depth - 1)
            return Code(f"{self.struct[0]}({inner.text}).{self.struct[1]}", inner.run)
        return self.apart(self.expression(depth - 1), self.expression(depth - 1))

    def declare(self, name, kind, text, make):
        self.kinds[name] = kind
        return Code(text, lambda frame: frame.globals.__setitem__(name, make(frame)))

    def either(self, first, second=None):
        switch, second = self.dice.choice(SWITCHES), second or Code("", lambda frame: None)
        other = f"#else\n{second.text}" if second.text else ""
        text = f"#ifdef {switch}\n{first.text}{other}#endif\n"
        return Code(text, lambda frame: (first if switch in frame.switches else second).run(frame))

    def constant(self):
        name, value = self.new_name("value"), self.number()
        return self.declare(name, "value", f"const float {name} = {value.text};\n", value.run)

    def uniform(self):
        name = self.dice.choice(list(UNIFORMS))
        if name in self.kinds:
            return self.constant()
        return self.declare(name, "value", f"uniform float {name};\n", lambda _: UNIFORMS[name])

    def structure(self):
        if self.struct or not self.unused:
            return self.constant()
        self.struct = self.unused.pop(), self.dice.choice(self.value_names)
        return Code("struct {} {{ float {}; }};\n".format(*self.struct), lambda frame: None)

    def macro(self):
        """A macro sees the locals of the code that uses it, and the globals of its own file."""
        if self.is_plain:  # glslify leaves macros' names and bodies as they are.
            name, value = f"M{self.file[1]}x{len(self.kinds)}", self.number()
            self.macros.add(name)
            return self.declare(name, "value", f"#define {name} {value.text}\n", value.run)
        name, kind = self.new_name("function"), self.dice.choice(["value", "function"])
        self.macros.add(name)
        parameter = self.dice.choice(["a", "t", "u_level"]) if kind == "function" else None
        parameter = "a" if parameter in self.kinds else parameter

        def definition(body):
            def make(own):
                def run(argument, caller):
                    value = body.run(own._replace(locals=caller.locals))
                    return abs(value - argument) if parameter else value

                return run

            rest = f"({parameter}) abs({body.text} - {parameter})" if parameter else f" {body.text}"
            return self.declare(name, kind, f"#define {name}{rest}\n", make)

        bodies = [self.expression(1) for _ in range(1 + self.chance(0.3))]
        self.leaves |= {name} if parameter else set()
        return self.either(*map(definition, bodies)) if bodies[1:] else definition(bodies[0])

    def local_name(self):
        taken = self.scopes[-1] if self.scopes else ()
        free = [name for name in self.value_names if name not in taken]
        # Hiding a binding or an alias in one branch or use only is an error, so it is made rare.
        safe = [name for name in free if name not in self.links or self.is_plain]
        return self.dice.choice((free if self.chance(0.1) else safe) or [f"local{len(taken)}"])

    def local(self, name, value):
        def run(frame):
            frame.locals[name] = value.run(frame)

        return Code(f"  float {name} = {value.text};\n", run)

    def block(self, depth):
        """Declarations, and then statements that change `sum`."""
        statements = []
        for _ in range(self.dice.randint(0, 2)):
            name = self.local_name()
            if self.is_plain:  # To glslify, a local is in scope in its whole block.
                statements.append(self.local(name, self.number()))
            elif name in self.kinds and self.chance(0.4):
                statements.append(self.either(self.local(name, self.expression(1))))
            else:
                statements.append(self.local(name, self.expression(1)))
            self.scopes[-1].append(name)
        statements.append(self.add(self.expression()))
        if depth and self.chance(0.5):
            self.scopes.append([])
            inner = self.block(depth - 1)
            self.scopes.pop()
            head = self.dice.choice(["", "if (sum >= 0.0) ", "for (int i = 0; i < 1; i++) "])
            nested = Code(
                f"  {head}{{\n{inner.text}  }}\n",
                lambda frame: inner.run(frame._replace(locals=frame.locals.new_child())),
            )
            statements += [nested, self.add(self.expression(1))]
        return Code("".join(s.text for s in statements), lambda f: [s.run(f) for s in statements])

    def add(self, value):
        total = self.apart(self.read("sum"), value)

        def run(frame):
            frame.locals.maps[-1]["sum"] = total.run(frame)

        return Code(f"  sum = {total.text};\n", run)

    def function(self, *, uses_all=False):
        name, parameter = self.new_name("function"), self.local_name()
        is_leaf = not uses_all and self.chance(0.6)
        self.scopes, self.calls = [[parameter]], 2 * is_leaf
        body, result = self.block(1), self.read("sum")
        for other, kind in self.kinds.items() if uses_all else ():
            use = self.read(other) if kind == "value" else self.call(other, self.read(parameter))
            result = self.apart(result, use)
        self.scopes, self.calls = [], 1
        self.leaves |= {name} if is_leaf else set()

        def make(own):
            def run(argument, caller):
                frame = own._replace(locals=ChainMap({parameter: argument, "sum": argument}))
                body.run(frame)
                return result.run(frame)

            return run

        head = f"float {name}(float {parameter}) {{\n  float sum = {parameter};\n"
        return self.declare(
            name, "function", f"{head}{body.text}  return {result.text};\n}}\n", make
        )

    def binding(self, kind):
        names = [name for name in self.named(kind) if name not in self.macros]
        if self.is_plain and self.is_entry:
            names = [name for name in names if name.startswith("entry") or name in self.links]
        if kind == "function":
            if names := [name for name in names if name in self.leaves]:
                return Code(name := self.dice.choice(names), lambda frame: frame.globals[name])
            return None
        a, b = (self.read(self.dice.choice(names)) if names else self.number() for _ in range(2))
        mean = Code(f"{a.text} * 0.5 + {b.text} * 0.5", lambda f: (a.run(f) + b.run(f)) / 2)
        return self.dice.choice([a, self.number(), a if self.is_plain else mean])

    def require(self):
        first = self.dice.choice(self.modules)
        chosen = [first]
        if self.chance(0.2) and not self.is_plain:
            chosen.append(self.dice.choice([m for m in self.modules if m.kind == first.kind]))
        bindings = [{n: self.binding(kind) for n, kind in m.parameters.items()} for m in chosen]
        if not all(value for values in bindings for value in values.values()):
            return self.function()
        self.links.add(alias := self.new_name(first.kind))

        def pragma(module, values):
            def make(frame):
                return module.load(frame.switches, {n: v.run(frame) for n, v in values.items()})

            listed = "".join(f", {name}={value.text}" for name, value in values.items())
            text = f"{PRAGMA}{alias} = require(./{module.file}{listed})\n"
            return self.declare(alias, module.kind, text, make)

        pragmas = list(map(pragma, chosen, bindings))
        return self.either(*pragmas) if pragmas[1:] else pragmas[0]
