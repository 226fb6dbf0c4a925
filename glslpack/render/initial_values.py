"""The initial values and pictures of a pass's uniforms, from the user and from the application."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from glslpack.application.use import Binding, Use
from glslpack.hosts.sampling import FILTERS, SIZE_SUFFIX, WRAPS, Sampling
from glslpack.link.values import BadValueError
from glslpack.render.drawable import LoadedPicture, Pass, Values
from glslpack.render.uniform_values import parse_numbers
from glslpack.render.uniforms import declared_name, find_uniform, parse_uniforms
from glslpack.semantics.types import Type
from glslpack.semantics.uniforms import Uniform

_MAX_NUMBERS = 1_000_000


def with_initial_values(
    drawn: Pass, use: Use | None, texts: Mapping[str, str], pictures: Mapping[str, str]
) -> Pass:
    """The pass with the user's `texts` and `pictures`, and the values of the application's `use`.

    Raises GlslpackError if one of `texts` does not fit its uniform.
    """
    bindings = [b for b in (use.bindings if use else ()) if b.kind == "uniform" and b.is_set]
    uniforms, feeds = drawn.uniforms, dict(drawn.feeds)
    for binding in bindings:
        if binding.is_canvas_size and _has_type(binding.name, "vec2", uniforms):
            feeds.setdefault(binding.name, ["size"])
    drawn = replace(drawn, feeds=feeds)
    of_code = _values(drawn, bindings)
    of_user = parse_uniforms(texts, uniforms, of_code, linear=drawn.host.linear_colors)
    loaded = {
        binding.name: _picture(binding)
        for binding in reversed(bindings)
        if os.path.isabs(binding.value) and _has_type(binding.name, "sampler2D", uniforms)
        if binding.name not in pictures and binding.name not in drawn.buffers
    }
    taken = {declared_name(name) for name in (*of_code, *loaded) if name not in of_user}
    return replace(
        drawn,
        values={**drawn.values, **of_code, **of_user},
        pictures={name: path for name, path in pictures.items() if find_uniform(name, uniforms)},
        loaded=loaded,
        origins={b.name: b.places[0].file for b in bindings if b.name in taken},
    )


def _has_type(name: str, type: str, uniforms: Sequence[Uniform]) -> bool:
    return any((uniform.name, uniform.type_text) == (name, type) for uniform in uniforms)


def _values(drawn: Pass, bindings: Sequence[Binding]) -> Values:
    """For each uniform, the first of the code's values that fits it."""
    # The code's value for the time, a size or the camera is only a placeholder.
    fed = {name for name, parts in drawn.feeds.items() if any(isinstance(p, str) for p in parts)}
    fed |= {uniform.name + SIZE_SUFFIX for uniform in drawn.uniforms if uniform.type.is_sampler}
    values: dict[str, list[float]] = {}
    for name, text in reversed([pair for binding in bindings for pair in _texts(binding)]):
        if not (match := find_uniform(name, drawn.uniforms)) or match[0].name in fed:
            continue
        uniform, index = match
        length = uniform.length if index is None else None
        numbers = _fitting(text, uniform.type, length, drawn.host.linear_colors)
        if any(numbers) or (numbers and uniform.name not in drawn.feeds):
            start = (index or 0) * uniform.type.components
            whole = values.setdefault(uniform.name, [0.0] * uniform.numbers)
            whole[start : start + len(numbers)] = numbers
    return values


def _texts(binding: Binding) -> Iterator[tuple[str, str]]:
    if binding.value:
        yield binding.name, binding.value
    yield from binding.members


def _fitting(text: str, type: Type, length: int | None, linear: bool) -> list[float]:
    """The numbers that a uniform takes of a value; none if it does not fit."""
    if not type.scalar:
        return []
    try:
        numbers = parse_numbers(text, Type(type.scalar), _MAX_NUMBERS, linear=linear)
    except BadValueError:
        return []
    size = type.components
    if length:
        return [] if len(numbers) % size else numbers[: size * length]
    if type.name == "vec4" and text.startswith("#") and len(numbers) == 3:
        return [*numbers, 1.0]
    # A host reads no more of a longer vector than it needs.
    is_longer = type.is_vector and size < len(numbers) <= 4
    return numbers[:size] if len(numbers) == size or is_longer else []


def _picture(binding: Binding) -> LoadedPicture:
    def last(*words: str) -> str:
        return next((word for word in reversed(binding.settings) if word in words), "")

    first_row = last("top-first", "bottom-first")
    # "nearest" wins, since a later filter may be only for minification.
    filter = last("nearest") or last(*FILTERS)
    return LoadedPicture(
        binding.value,
        Sampling(filter, last(*WRAPS)),
        bool(last("srgb")),
        first_row == "top-first" if first_row else None,
    )
