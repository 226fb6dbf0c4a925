"""RetroArch, which gives each uniform of a `#pragma parameter` the default on that line."""

import re
from collections.abc import Mapping
from dataclasses import replace

from glslpack.hosts.adapter import Adapter, LinkedShader
from glslpack.hosts.schema import Host

_PARAMETER = re.compile(r'^#pragma parameter (\w+)\s+"[^"\n]*"\s+([-+]?(?:\d+\.?\d*|\.\d+))', re.M)


class RetroArchAdapter(Adapter):
    """Reads the parameters' defaults."""

    def for_program(self, host: Host, program: Mapping[str, LinkedShader]) -> Host:
        found = (pair for shader in program.values() for pair in _PARAMETER.findall(shader.text))
        return replace(host, defaults={name: [float(value)] for name, value in found})


ADAPTER = RetroArchAdapter()
