"""Pixi 8, in which the fragment shader's `#version` settles the language of both stages."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from glslpack.hosts.schema import Adapter, Host, LinkedShader
from glslpack.syntax.language import ES_300
from glslpack.syntax.unit import TranslationUnit


class PixiAdapter(Adapter):
    """Adapts the data file, which describes ES 1.00. An ES 3.00 program gets only the precision."""

    def for_program(self, host: Host, program: Mapping[str, LinkedShader]) -> Host:
        deciding = program.get("frag") or next(iter(program.values()))
        if deciding.stated_version != ES_300:
            return host
        macros = {name: text for name, text in host.macros.items() if not name.islower()}
        macros.pop("finalColor", None)
        return replace(host, default_version=str(ES_300), macros=macros, replacements={})

    def specialise(
        self, host: Host, shader: LinkedShader, whole: Callable[[], TranslationUnit]
    ) -> Host:
        return replace(host, prefix="") if shader.text.startswith("precision") else host


ADAPTER = PixiAdapter()
