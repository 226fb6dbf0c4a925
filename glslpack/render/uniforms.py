"""Matches `-u NAME=VALUE` and `--texture NAME=FILE` with a shader's uniforms."""

import re
from collections.abc import Iterable, Mapping, Sequence

from glslpack.diagnostics import Code, GlslpackError, close_match, failure
from glslpack.link.values import BadValueError
from glslpack.pipeline import Shader
from glslpack.render.uniform_values import parse_numbers
from glslpack.semantics.uniforms import Uniform, flat_uniforms

_ELEMENT = re.compile(r"(.+)\[([0-9]{1,9})\]")


def find_uniform(name: str, uniforms: Iterable[Uniform]) -> tuple[Uniform, int | None] | None:
    """The uniform that `name` means and, if it means one element of an array, the index."""
    element = _ELEMENT.fullmatch(name)
    for uniform in uniforms:
        if uniform.name == name:
            return uniform, None
        if element and uniform.name == element[1] and int(element[2]) < (uniform.length or 0):
            return uniform, int(element[2])
    return None


def declared_name(name: str) -> str:
    """The variable that a path starts with: `lights` for `lights[1].at`."""
    return name.partition(".")[0].partition("[")[0]


def element_names(uniform: Uniform) -> list[str]:
    """The name of each element of an array, or just the uniform's name if it is not one."""
    return [f"{uniform.name}[{n}]" for n in range(uniform.length or 0)] or [uniform.name]


def check_inputs(
    values: Mapping[str, str], textures: Mapping[str, str], shaders: Sequence[Shader]
) -> None:
    """Raises GlslpackError for a `-u` or `--texture` that no shader can take."""
    by_shader = [flat_uniforms(shader.whole_interface) for shader in shaders]
    uniforms = [uniform for declared in by_shader for uniform in declared]
    for names, is_texture in ((values, False), (textures, True)):
        same_kind = [uniform for uniform in uniforms if uniform.type.is_sampler == is_texture]
        for name in names:
            if match := find_uniform(name, uniforms):
                if match[0].type.is_sampler != is_texture:
                    help = f"use -u {name}=VALUE" if is_texture else f"use --texture {name}=FILE"
                    raise failure(Code.USAGE, f"{name} is of type {match[0].type_text}", help)
            elif not is_texture and any(c.name == name for s in shaders for c in s.constants):
                help = f"it is a constant: write -D {name}=VALUE"
                raise failure(Code.USAGE, f"{name} is not a uniform", help)
            else:
                raise _unknown(name, is_texture, same_kind)
    for declared in by_shader:
        parse_uniforms(values, declared)


def _unknown(name: str, is_texture: bool, uniforms: Sequence[Uniform]) -> GlslpackError:
    names = list(dict.fromkeys(uniform.name for uniform in uniforms))
    members = [member for member in names if member.startswith((f"{name}.", f"{name}["))]
    element = _ELEMENT.fullmatch(name)
    if members:
        help = f"set its members one by one, as in {members[0]}=VALUE"
        return failure(Code.USAGE, f"{name} is a struct", help)
    if element and (whole := find_uniform(element[1], uniforms)):
        help = f"{element[1]} is of type {whole[0].type_text}"
    elif near := close_match(name, names):
        help = f"did you mean {near}?"
    elif is_texture and names:
        help = f"choose from {', '.join(names)}"
    else:
        help = "glslpack inspect FILE lists the uniforms"
    kind = "sampler" if is_texture else "uniform"
    return failure(Code.USAGE, f"no shader has a {kind} named {name}", help)


def parse_uniforms(
    texts: Mapping[str, str],
    uniforms: Sequence[Uniform],
    defaults: Mapping[str, Sequence[float]] = {},
    *,
    linear: bool = False,
) -> dict[str, list[float]]:
    """Parses the `-u` values that are meant for `uniforms`. Raises GlslpackError for a bad one.

    Where one element of an array is set, the others keep their `defaults`. With `linear`, a hex
    colour is converted from sRGB.
    """
    values: dict[str, list[float]] = {}
    for name, text in texts.items():
        if not (match := find_uniform(name, uniforms)) or match[0].type.is_sampler:
            continue
        uniform, index = match
        length = uniform.length if index is None else None
        try:
            numbers = parse_numbers(text, uniform.type, length, linear=linear)
        except BadValueError as error:
            type = uniform.type_text if index is None else uniform.type.name
            message = f"cannot set the {type} {name}: {text!r} {error}"
            help = f"write it as in {name}={_example(uniform)}"
            raise failure(Code.USAGE, message, help) from None
        start = (index or 0) * uniform.type.components
        kept = [] if index is None else list(defaults.get(uniform.name, ()))
        whole = values.setdefault(uniform.name, kept or [0.0] * uniform.numbers)
        whole[start : start + len(numbers)] = numbers
    return values


def _example(uniform: Uniform) -> str:
    if uniform.type.is_matrix:
        return f"'{uniform.type.name}(1)'"
    samples = {"float": "1 0.5 0 1", "double": "1 0.5 0 1", "bool": "true false true false"}
    return ",".join(samples.get(uniform.type.scalar or "", "1 2 3 4").split()[: uniform.type.rows])
