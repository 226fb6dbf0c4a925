"""Turns a shader that ends in a probed expression into one that draws the expression's values."""

from dataclasses import replace

from glslpack.diagnostics import Code, GlslpackError
from glslpack.pipeline import Shader
from glslpack.render.drawable import Output, Pass, PassShader
from glslpack.render.passes import lone_pass
from glslpack.render.zeroing import zeroed_items
from glslpack.semantics.reachability import reachable_items
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.semantics.types import Type, vector
from glslpack.semantics.uniforms import Uniform
from glslpack.syntax import tree
from glslpack.syntax.parser import deep_recursion, try_parse
from glslpack.syntax.unit import UnitItem

POINTS = "glslpack_points"
TILE = 512
"""The side of the square of points that one draw call evaluates."""

_WRAPPER = "glslpack_probe"


def wrapper_source(expression: str) -> str:
    """A function to put after the source, with the expression alone on its second line.

    The pipeline then expands its macros and checks it, like any other code.
    """
    return f"void {_WRAPPER}(vec2 p) {{ (\n{expression}\n); }}\n"


@deep_recursion()
def probe_pass(shader: Shader) -> tuple[Pass, Type]:
    """The pass that draws the expression, and the expression's type. Raises GlslpackError."""
    bundle, unit = shader.compiled.bundle, shader.compiled.unit
    wrapper = unit.definers[_WRAPPER][-1]

    def refusal(message: str, help: str) -> GlslpackError:
        line = wrapper.first_line + 1
        return GlslpackError(bundle.diagnostic(line, Code.CANNOT_PROBE, message, help=help))

    resolved, type, expression = ResolvedUnit(unit).whole(wrapper), None, ""
    match resolved.nodes[0]:
        case tree.Function(body=tree.Block(statements=[tree.Evaluate(expression=node)])) if node:
            type = resolved.analysis.type_of(node)
            expression = wrapper.declaration.text[slice(*node.extent)]
    if type is None:
        raise refusal("the expression's type is not known", "wrap it, as in float(...)")
    if not (type.is_scalar or type.is_vector):
        help = "probe a number, a bool or a vector, such as one column, element or member"
        raise refusal(f"the expression is of type {type}", help)
    # The wrapper's own parameter hides any global of that name.
    used = {*reachable_items(unit, wrapper.declaration.names - {_WRAPPER, "p"}), *unit.precisions}
    needed = [item for item in unit.items if item in used]
    defined = {name for item in needed for name in item.declaration.defines}
    interface = shader.whole_interface
    if inputs := [variable.name for variable in interface.inputs if variable.name in defined]:
        message = f"the expression depends on the input {inputs[0]}, which has no value here"
        raise refusal(message, "pass p to a function instead")

    version = bundle.version
    is_legacy = version.number < 130
    # Whole numbers above 2**24 would not survive as floats.
    scalar = type.scalar if type.scalar in ("int", "uint") and not is_legacy else "float"
    result = vector(scalar, 4)
    outputs = {variable.name for variable in interface.outputs}
    target, lookup = ("gl_FragColor", "texture2D") if is_legacy else ("glslpack_value", "texture")
    texts, zero_globals = zeroed_items(unit, needed)
    lines = [
        f"#version {version}",
        *(f"#extension {d.argument}" for d, _ in unit.directives if d.name == "extension"),
        "precision highp float;" * version.es,
        *(_as_plain_global(item, texts[item], outputs) for item in needed),
        f"uniform sampler2D {POINTS};",
        f"out {result} {target};" * (not is_legacy),
        "void main() {",
        zero_globals,
        f"vec2 p = {lookup}({POINTS}, gl_FragCoord.xy / {TILE}.0).xy;",
        f"{target} = {result}({expression}{', 0' * (4 - type.rows)});",
        "}\n",
    ]
    output = Output("" if is_legacy else target, scalar, type.rows)
    drawn = lone_pass(shader, PassShader("\n".join(lines), version), {0: output})
    uniforms = (*drawn.uniforms, Uniform(POINTS, Type("sampler2D")))
    return replace(drawn, uniforms=uniforms, buffers={POINTS: POINTS}), type


def _as_plain_global(item: UnitItem, text: str, outputs: set[str]) -> str:
    """`text`, without its qualifiers if it declares one of the entry's outputs."""
    if not outputs.isdisjoint(item.declaration.defines):
        match try_parse(text):
            case [tree.Variables() as node]:
                return text[node.type.extent[0] :]
    return text
