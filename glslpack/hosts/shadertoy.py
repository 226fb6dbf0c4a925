"""Shadertoy, where a channel's type is chosen outside the code and so is inferred from its use."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from glslpack.hosts.schema import Adapter, Host, LinkedShader
from glslpack.semantics.analysis import Analysis
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.syntax import tree
from glslpack.syntax.unit import TranslationUnit

_CHANNELS = frozenset(f"iChannel{number}" for number in range(4))
# By the type of the coordinates. A volume is read just as a cube map is, which is more common.
_SAMPLER_BY_LOOKUP = {
    ("texture", "vec3"): "samplerCube",
    ("textureLod", "vec3"): "samplerCube",
    ("textureGrad", "vec3"): "samplerCube",
    ("texelFetch", "ivec3"): "sampler3D",
}


class ShadertoyAdapter(Adapter):
    """Declares each channel as the sampler that the shader takes it for."""

    def specialise(
        self, host: Host, shader: LinkedShader, whole: Callable[[], TranslationUnit]
    ) -> Host:
        if {"mainSound", "mainCubemap"} & shader.unit.definers.keys():
            host = replace(host, cannot_draw="a Sound or Cubemap pass has no flat picture")
        if not _CHANNELS & shader.unit.names:
            return host
        unit = whole()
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
