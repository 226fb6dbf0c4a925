"""postprocessing's EffectPass, which calls an effect by its signature and prefixes its names."""

import re
from collections.abc import Callable
from dataclasses import replace

from glslpack.hosts.adapter import LinkedShader
from glslpack.hosts.schema import Host
from glslpack.hosts.three import ThreeAdapter
from glslpack.semantics.builtins import is_keyword
from glslpack.syntax.unit import TranslationUnit

# By stage: a function, and an argument that it gets only if its header matches the pattern.
_OPTIONAL_ARGUMENTS = {
    "frag": ("mainImage", r"\(.*depth", "0.5, "),
    "vert": ("mainSupport", r"uv\s*\)", "vUv"),
}


class EffectAdapter(ThreeAdapter):
    """Fits the calls to the effect, and renames those of its names that would clash."""

    def specialise(
        self, host: Host, shader: LinkedShader, whole: Callable[[], TranslationUnit]
    ) -> Host:
        definers, suffix = shader.unit.definers, host.suffix
        function, pattern, argument = _OPTIONAL_ARGUMENTS.get(shader.stage, ("", "", ""))
        headers = (item.declaration.header for item in definers.get(function, ()))
        if not any(re.search(pattern, header, re.DOTALL) for header in headers):
            suffix = suffix.replace(argument, "")
        unit = whole()
        macros = set(unit.macros)
        macros -= {directive.subject for directive, _ in shader.unit.directives}
        renamed = [
            name
            for name, items in definers.items()
            if items[0].declaration.function or "uniform" in items[0].declaration.names
            if is_keyword(name) or name in macros or len(unit.definers.get(name, ())) > len(items)
        ]
        renames = "".join(f"#undef {name}\n#define {name} e0_{name}\n" for name in renamed)
        host = replace(host, prefix=host.prefix + renames, suffix=suffix)
        if self.revision:
            host = replace(host, macros={**host.macros, "THREE_REVISION": str(self.revision)})
        return super().specialise(host, shader, whole)


ADAPTER = EffectAdapter()
