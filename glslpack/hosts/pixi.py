"""Pixi, whose additions to a shader differ from release to release."""

import math
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from glslpack.hosts.adapter import Adapter, LinkedShader, TextError
from glslpack.hosts.neighbours import Neighbours
from glslpack.hosts.schema import Host
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.language import ES_300
from glslpack.syntax.unit import TranslationUnit

_FIRST_WITH_MACROS = (8, 0)
_FIRST_WITH_SAMPLER_PRECISION = (8, 22)
# How Pixi 8 turns each stage into ES 1.00.
_DOWN_TO_ES_100 = {
    "vert": {"in": "attribute", "out": "varying"},
    "frag": {"in": "varying", "finalColor": "gl_FragColor", "texture": "texture2D"},
}
_OUTPUT = "out vec4 finalColor;"
# What Pixi finds in the text.
_SAMPLER = re.compile(r"\buniform\s+([iu]?sampler\w+)")
_SAMPLER_PRECISION = re.compile(r"\bprecision\s+\w+\s+([iu]?sampler\w+)")
# The last alternative of a version range, if that has an upper limit.
_RANGE = re.compile(r"(?:^|[|@])\s*(\^?)[~=v\s]*(\d{1,4})(?:\.(\d{1,4}))?[^|@]*$")
_BELOW = re.compile(r"<(=?)\s*v?(\d{1,4})(?:\.(\d{1,4}))?[^|]*$")

Release = tuple[float, float]


@dataclass(frozen=True)
class PixiAdapter(Adapter):
    """The adapter for Pixi 5 to 8."""

    release: Release | None = None
    """The major and the minor version; None for the project's, or else the latest."""

    def locate(self, host: Host, importer: str, resolver: IncludeResolver) -> Host:
        tried: list[str] = []
        release = self.release or _release(host, os.path.dirname(importer), resolver, tried)
        return replace(host, adapter=replace(self, release=release), files=tuple(tried))

    def for_program(self, host: Host, program: Mapping[str, LinkedShader]) -> Host:
        """One stage's `#version` settles what is added to both: Pixi 8 reads the fragment's."""
        is_old = self._is_before(_FIRST_WITH_MACROS)
        stage = "vert" if is_old else "frag"
        version = (program.get(stage) or next(iter(program.values()))).stated_version
        if is_old and version:
            return replace(host, prefix="")
        if version == ES_300:
            return replace(host, default_version=str(ES_300))
        if faulty := next((name for name in program if program[name].stated_version), None):
            unless = "the vertex shader has one too" if is_old else "the fragment shader is 300 es"
            raise TextError(faulty, 0, f"Pixi writes code above this #version, unless {unless}")
        return host

    def specialise(
        self, host: Host, shader: LinkedShader, whole: Callable[[], TranslationUnit]
    ) -> Host:
        if self._is_before(_FIRST_WITH_MACROS):
            return host
        prefix = "" if shader.text.startswith("precision") else host.prefix
        if not self._is_before(_FIRST_WITH_SAMPLER_PRECISION):
            types = {*_SAMPLER.findall(shader.text)} - {*_SAMPLER_PRECISION.findall(shader.text)}
            types -= {"sampler2D", "samplerCube"}
            prefix += "".join(f"\nprecision highp {type};" for type in sorted(types))
        if host.default_version or shader.stated_version:
            return replace(host, prefix=prefix)
        macros = {**host.macros, **_DOWN_TO_ES_100.get(shader.stage, {})}
        replacements = {**host.replacements, **({_OUTPUT: ""} if shader.stage == "frag" else {})}
        return replace(host, prefix=prefix, macros=macros, replacements=replacements)

    def _is_before(self, release: Release) -> bool:
        return self.release is not None and self.release < release


ADAPTER = PixiAdapter()


def _release(
    host: Host, folder: str, resolver: IncludeResolver, tried: list[str]
) -> Release | None:
    """The release that is installed or else the latest that the project's manifest allows."""
    dependencies = Neighbours(resolver).dependencies(folder, tried)
    package = next(filter(dependencies.__contains__, host.packages), "pixi.js")
    wanted = dependencies.get(package, "")
    for modules in resolver.package_candidates(folder):
        tried.append(path := os.path.join(modules, package, "package.json"))
        if installed := resolver.manifest(path).get("version"):
            wanted = str(installed)
            break
    if limit := _BELOW.search(wanted):
        or_equal, major, minor = limit.groups()
        if or_equal:
            return int(major), int(minor) if minor else math.inf
        return (int(major), int(minor) - 1) if int(minor or 0) else (int(major) - 1, math.inf)
    if not (match := _RANGE.search(wanted)):
        return None
    allows_later, major, minor = match.groups()
    return int(major), math.inf if allows_later or not minor else int(minor)
