"""Variants: the named ones of the config, and those of `--vary`."""

import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from glslpack.diagnostics import Code, GlslpackError, failure
from glslpack.link.overrides import Override, make_override
from glslpack.syntax.language import split_stage
from glslpack.syntax.tokens import split_at_commas

MAX_VARIANTS = 256
UNDEFINED = "undefined"

_RANGE = re.compile(r"(-?[0-9]{1,10})\s*\.\.\s*(-?[0-9]{1,10})")
_MAX_TAG_LENGTH = 32


class ShaderKey(NamedTuple):
    """Identifies one shader among those of a scene."""

    path: str
    stage: str | None
    pass_macros: tuple[str, ...] = ()
    """The macro that selects a buffer's pass of the file, if it is one."""


class Choice(NamedTuple):
    """One value of an axis."""

    label: str
    """For people: `low`, or `FBM_OCTAVES=3`."""
    tag: str
    """For file names: `low`, or `FBM_OCTAVES-3`."""
    overrides: tuple[Override, ...]
    is_named: bool = False
    only_for: frozenset[ShaderKey] | None = None
    """The only shaders that get the overrides, if not all do."""

    def is_for(self, shader: ShaderKey) -> bool:
        return self.only_for is None or shader in self.only_for


class Axis(NamedTuple):
    """The named variants, or one `--vary`. A variant is one choice from each axis."""

    choices: tuple[Choice, ...]

    @property
    def names(self) -> set[str]:
        return {override.name for choice in self.choices for override in choice.overrides}


def vary_axes(specs: Sequence[str]) -> list[Axis]:
    """An axis for each `NAME=a,b` text. Raises GlslpackError."""
    axes: dict[str, Axis] = {}
    for spec in specs:
        overrides = _read_spec(spec)
        if (name := overrides[0].name) in axes:
            raise failure(Code.USAGE, f"--vary names {name} twice", f"write --vary {name}=a,b")
        values = [override.value or UNDEFINED for override in overrides]
        choices = zip(values, _tags(values), overrides, strict=True)
        axes[name] = Axis(
            tuple(Choice(f"{name}={value}", f"{name}-{tag}", (one,)) for value, tag, one in choices)
        )
    _check_count(axes.values())
    return list(axes.values())


def all_axes(named: Mapping[str, tuple[Override, ...]], specs: Sequence[str]) -> list[Axis]:
    """The config's variants, then each `--vary`."""
    choices = tuple(Choice(name, name, layer, is_named=True) for name, layer in named.items())
    axes = [Axis(choices)] * bool(choices) + vary_axes(specs)
    _check_count(axes)
    return axes


def _check_count(axes: Iterable[Axis]) -> None:
    if (count := math.prod(len(axis.choices) for axis in axes)) > MAX_VARIANTS:
        raise _too_many(count)


def _too_many(count: int) -> GlslpackError:
    message = f"{count:,} variants are more than the limit of {MAX_VARIANTS}"
    return failure(Code.USAGE, message, "vary fewer values, or make one of them a uniform")


def _read_spec(spec: str) -> list[Override]:
    name, _, listed = spec.partition("=")
    values: list[str] = []
    for item in map(str.strip, split_at_commas(listed)):
        if bounds := _RANGE.fullmatch(item):
            first, last = int(bounds[1]), int(bounds[2])
            numbers = range(first, last + 1) if first <= last else range(first, last - 1, -1)
            if len(numbers) > MAX_VARIANTS:
                raise _too_many(len(numbers))
            values += map(str, numbers)
        elif not item or ".." in item:
            problem = f"{item} is not a range of whole numbers" if item else "a value is missing"
            raise failure(Code.USAGE, f"--vary {spec}: {problem}", "write NAME=a,b or NAME=1..6")
        else:
            values.append(item)
    unique = dict.fromkeys(values)
    return [make_override(name, None if value == UNDEFINED else value) for value in unique]


def _tags(values: Sequence[str]) -> list[str]:
    """The values as parts of file names; 1, 2, 3 if such parts would not tell them apart."""
    tags = [re.sub(r"[^\w.-]+", "_", value).strip("_") for value in values]
    are_distinct = len({tag.lower() for tag in tags}) == len(tags)
    if are_distinct and all(0 < len(tag) <= _MAX_TAG_LENGTH for tag in tags):
        return tags
    return [str(position) for position in range(1, len(values) + 1)]


def pass_macros(variant: Iterable[Choice]) -> tuple[str, ...]:
    """The macros of the choices without a label, which select a buffer's pass."""
    return tuple(choice.tag for choice in variant if not choice.label)


def label(variant: Iterable[Choice]) -> str | None:
    return " ".join(choice.label for choice in variant) or None


def file_name(output: str, variant: Iterable[Choice]) -> str:
    """A variant's file name. Tags go before the suffix: `clouds.frag` becomes `clouds.low.frag`."""
    stem = split_stage(output)[0]
    if stem == output:
        stem = os.path.splitext(output)[0]
    return stem + "".join(f".{choice.tag}" for choice in variant) + output[len(stem) :]
