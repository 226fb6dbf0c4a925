"""Processing, which edits only a shader that has no `#version`."""

import re
from collections.abc import Callable
from dataclasses import replace

from glslpack.hosts.adapter import Adapter, LinkedShader
from glslpack.hosts.schema import Host
from glslpack.syntax.unit import TranslationUnit

_TEXTURE_CALL = re.compile(r"\btexture\s*\(")


class ProcessingAdapter(Adapter):
    """Leaves a shader that states its version as it is."""

    def specialise(
        self, host: Host, shader: LinkedShader, whole: Callable[[], TranslationUnit]
    ) -> Host:
        # Processing renames a sampler called `texture`. That matters only if `texture()` is called.
        is_translated = not shader.stated_version and _TEXTURE_CALL.search(shader.text)
        return host if is_translated else replace(host, translations={})


ADAPTER = ProcessingAdapter()
