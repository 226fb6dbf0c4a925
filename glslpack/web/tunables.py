"""The constants that the page can tune, and the changes that a user makes to them."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from glslpack.config.variants import ShaderKey
from glslpack.link.bundle import Bundle, generated
from glslpack.link.constants import Constant, list_constants
from glslpack.link.overrides import Override, make_override
from glslpack.link.switches import MacroSwitch, list_switches
from glslpack.pipeline import Shader
from glslpack.render.scene import Scene
from glslpack.syntax.tokens import COMMENT

SWITCH = "switch"
"""Used in place of a type, for a macro that is only defined or not."""


class Tunable(NamedTuple):
    """What one control sets: a constant, in the shaders that have that declaration of it."""

    constant: Constant
    place: str = ""
    """Its file and its number there, which tell it from other constants of the same name."""
    shaders: frozenset[ShaderKey] | None = None
    """The shaders with this declaration; None if the scene has no other of the same name."""

    @property
    def key(self) -> tuple[str, str]:
        return self.constant.name, self.place


Tunables = dict[tuple[str, str], Tunable]
"""Tunables by their keys."""


class Change(NamedTuple):
    """A value that the user gave to a control on the page."""

    name: str
    type: str | None
    """The type for which the control was made."""
    value: str
    base: str | None = None
    """The constant's own value when the change was made."""
    place: str | None = None
    """The constant's place, if another control has its name."""

    def fits(self, tunable: Tunable) -> bool:
        """Whether the change is for this constant, and its source has not been edited since."""
        constant = tunable.constant
        if (self.name, self.type) != (constant.name, constant.type):
            return False
        return self.base in (None, constant.value) and self.place in (None, tunable.place)

    def as_override(self) -> Override:
        """The change as an override. Raises GlslpackError for a value that no shader could take."""
        if self.type == SWITCH:
            return make_override(self.name, "1" if self.value == "true" else None)
        return make_override(self.name, self.value)


def tunable_code(shader: Shader) -> Bundle:
    """The user's code of a shader, below the macros by which its host chooses branches."""
    bundle, macros = shader.with_common, shader.host.macros
    chosen = [name for name in macros if name in bundle.tested_names and macros[name] is not None]
    if not chosen:
        return bundle
    lines = "".join(f"#define {name} {macros[name]}\n" for name in chosen)
    return bundle.with_preamble(generated(lines, bundle.entry))


def tunable_constants(shader: Shader) -> dict[str, Constant]:
    """The constants and toggles, by name. A macro whose value is never read is a toggle."""
    bundle = tunable_code(shader)
    toggles = (_as_constant(macro) for macro in list_switches(bundle) if macro.is_toggle)
    return {constant.name: constant for constant in (*list_constants(bundle), *toggles)}


def _as_constant(switch: MacroSwitch) -> Constant:
    source, line = switch.definition or switch.test
    value, comment = str(switch.is_on).lower(), trailing_comment(source.lines[line - 1])
    file, number = source.written_line(line)
    return Constant(switch.name, "macro", SWITCH, value, file.name, number, comment)


def trailing_comment(line: str) -> str:
    """The text of the last comment in a line."""
    comments: list[str] = COMMENT.findall(line)
    return comments[-1].strip("/* \t") if comments else ""


def scene_tunables(scene: Scene) -> Tunables:
    """The constants and toggles of a scene, one for each declaration.

    A toggle is one thing in all shaders, since stages must agree on it.
    """
    defined = (pair for shader in scene.shaders for pair in shader.job.options.defines)
    of_host = {name for name, _ in defined} | {shader.host.stage_macro for shader in scene.shaders}
    found: dict[object, tuple[Constant, set[ShaderKey]]] = {}
    for key, shader in keyed_shaders(scene):
        for name, constant in tunable_constants(shader).items():
            if not (name in of_host or shader.host.selects_pass(name)):
                site = name if constant.type == SWITCH else (name, constant.file, constant.line)
                found.setdefault(site, (constant, set()))[1].add(key)
    namesakes, numbers = Counter(constant.name for constant, _ in found.values()), Counter[object]()
    tunables = []
    for constant, shaders in found.values():
        name, file = constant.name, "" if constant.type == SWITCH else constant.file
        numbers[name, file] += 1
        apart = frozenset(shaders) if namesakes[name] > 1 else None
        tunables.append(Tunable(constant, f"{file}#{numbers[name, file]}", apart))
    return {tunable.key: tunable for tunable in tunables}


def keyed_shaders(scene: Scene) -> Iterator[tuple[ShaderKey, Shader]]:
    for program in scene.programs:
        for shader in program.shaders:
            yield ShaderKey(shader.job.path, shader.job.stage, program.pass_macros), shader
