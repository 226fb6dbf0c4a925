"""three-custom-shader-material, which takes a shader only as far as the end of its main."""

from collections.abc import Mapping

from glslpack.hosts.adapter import LinkedShader, TextError
from glslpack.hosts.schema import Host
from glslpack.hosts.three import ThreeAdapter
from glslpack.syntax.origins import LineIndex


class CustomMaterialAdapter(ThreeAdapter):
    """Refuses a function that main may call, but that is defined below it."""

    def for_program(self, host: Host, program: Mapping[str, LinkedShader]) -> Host:
        for stage, shader in program.items():
            unit = shader.unit
            mains = unit.definers.get("main", ())
            for item in unit.items[unit.items.index(mains[-1]) + 1 :] if mains else ():
                if item.declaration.has_body and item.declaration.function in unit.prototyped:
                    message = "three-custom-shader-material drops what follows main; move this up"
                    raise TextError(stage, LineIndex(shader.text).offset(item.first_line), message)
        return super().for_program(host, program)


ADAPTER = CustomMaterialAdapter()
