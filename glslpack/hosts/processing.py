"""Processing, which edits only a shader that has no `#version`."""

from collections.abc import Callable
from dataclasses import replace

from glslpack.hosts.adapter import Adapter, LinkedShader
from glslpack.hosts.schema import Host
from glslpack.syntax.unit import TranslationUnit


class ProcessingAdapter(Adapter):
    """Leaves a shader that states its version as it is."""

    def specialise(
        self, host: Host, shader: LinkedShader, whole: Callable[[], TranslationUnit]
    ) -> Host:
        return replace(host, translations={}) if shader.stated_version else host


ADAPTER = ProcessingAdapter()
