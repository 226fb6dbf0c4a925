"""Shadertoy, where a channel's type is chosen outside the code and so is inferred from its use."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from glslpack.hosts.adapter import Adapter, LinkedShader
from glslpack.hosts.schema import Host
from glslpack.semantics.analysis import Analysis
from glslpack.semantics.features import uses_undeclared
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.syntax import tree
from glslpack.syntax.unit import TranslationUnit

_CHANNELS = frozenset(f"iChannel{number}" for number in range(4))
# By function and type of coordinates. `texture` reads volumes too, but cube maps are more common.
_SAMPLER_BY_LOOKUP = {
    ("texture", "vec3"): "samplerCube",
    ("textureLod", "vec3"): "samplerCube",
    ("textureGrad", "vec3"): "samplerCube",
    ("texelFetch", "ivec3"): "sampler3D",
}
# The Image pass also has each channel as a struct, iCh0 to iCh3, whose members are these.
_STRUCT = "uniform struct { sampler2D sampler; vec3 size; float time; int loaded; } #;\n"
_MEMBERS = {
    "sampler": "iChannel#",
    "size": "iChannelResolution[#]",
    "time": "iChannelTime[#]",
    "loaded": "int(iChannelResolution[#].x > 0.0)",
}


class ShadertoyAdapter(Adapter):
    """Declares the inputs of each kind of pass, and each channel with the type that it needs."""

    def for_program(self, host: Host, program: Mapping[str, LinkedShader]) -> Host:
        if not (shader := program.get("frag")):
            return host
        if {"mainSound", "mainCubemap"} & shader.unit.definers.keys():
            host = replace(host, cannot_draw="a Sound or Cubemap pass has no flat picture")
        is_buffer = host.buffer_owner(shader.sources[0].name) is not None
        if is_buffer or (host.cannot_draw and "mainImage" not in shader.unit.definers):
            return replace(host, on_use={n: c for n, c in host.on_use.items() if n != "st_assert"})
        own = filter(None, (shader, host.linked_common))
        names = frozenset().union(*(each.unit.names for each in own)) - shader.unit.definers.keys()
        replacements = {
            f"iCh{number}.{member}": text.replace("#", str(number))
            for number in range(4)
            for member, text in _MEMBERS.items()
            if f"iCh{number}" in names
        }
        return replace(host, replacements={**host.replacements, **replacements})

    def specialise(
        self, host: Host, shader: LinkedShader, whole: Callable[[], TranslationUnit]
    ) -> Host:
        structs = sorted({text[:4] for text in host.replacements if text.startswith("iCh")})
        if not (structs or _CHANNELS & shader.unit.names):
            return host
        unit = whole()
        # A use through a macro escapes the replacements, and needs the struct itself.
        if left := [name for name in structs if uses_undeclared(unit, name)]:
            declared = "".join(_STRUCT.replace("#", name) for name in left)
            why = f"glslpack feeds {left[0]} only by its members, as in {left[0]}.size"
            host = replace(host, prefix=host.prefix + declared, cannot_draw=why)
        parsed = ResolvedUnit(unit).parsed(unit.items).values()
        functions = [item.nodes[0] for item in parsed if isinstance(item.nodes[0], tree.Function)]
        calls = (
            (call, item.analysis) for item in parsed for call in tree.find(item.nodes[0], tree.Call)
        )
        uses = {use for call, analysis in calls for use in _uses(call, functions, analysis)}
        prefix = host.prefix
        for sampler in ("sampler3D", "samplerCube"):
            for name in (name for name in _CHANNELS if (name, sampler) in uses):
                prefix = prefix.replace(f"sampler2D {name}", f"highp {sampler} {name}")
        return replace(host, prefix=prefix)


ADAPTER = ShadertoyAdapter()


def _uses(
    call: tree.Call, functions: Sequence[tree.Function], analysis: Analysis
) -> Iterator[tuple[str, str | None]]:
    """Each channel among the arguments, with a type that would fit the call."""
    for index, argument in enumerate(call.arguments):
        if not (isinstance(argument, tree.Name) and argument.name in _CHANNELS):
            continue
        if index == 0 and len(call.arguments) > 1:
            coordinates = str(analysis.type_of(call.arguments[1]))
            yield argument.name, _SAMPLER_BY_LOOKUP.get((call.name, coordinates))
        # A call that some overload accepts with a sampler2D needs no other type.
        for function in () if analysis.targets_of(call) else functions:
            if function.name == call.name and len(function.parameters) == len(call.arguments):
                yield argument.name, function.parameters[index].type.name
