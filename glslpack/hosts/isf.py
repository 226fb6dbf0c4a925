"""ISF, in which a JSON comment at the top of the fragment shader declares both stages' inputs."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from glslpack.hosts.adapter import Adapter, LinkedShader, TextError
from glslpack.hosts.schema import Host

_HEADER = re.compile(r"/\*(\s*\{.*?)\*/", re.DOTALL)
# Hosts forgive a comma before a closing bracket.
_TRAILING_COMMA = re.compile(r",(?=\s*[]}])")
_TYPES = {
    "event": "bool", "bool": "bool", "long": "int", "float": "float", "point2D": "vec2",
    "color": "vec4", "image": "sampler2D", "audio": "sampler2D", "audioFFT": "sampler2D",
    "cube": "samplerCube",
}  # fmt: skip


class IsfAdapter(Adapter):
    """Declares the inputs, imported pictures and pass targets that the comment lists."""

    def for_program(self, host: Host, program: Mapping[str, LinkedShader]) -> Host:
        if "frag" not in program:
            return host
        if not (header := _HEADER.search(program["frag"].text)):
            raise TextError("frag", 0, "an ISF shader starts with a comment that holds JSON")
        try:
            description = json.loads(_TRAILING_COMMA.sub(" ", header[1]), strict=False)
            types = dict(_variables(description))
        except json.JSONDecodeError as error:
            message = f"the ISF comment is not JSON: {error.msg}"
            raise TextError("frag", header.start(1) + error.pos, message) from None
        except (AttributeError, KeyError, TypeError, RecursionError):
            message = f"each ISF input needs a NAME, and one of the TYPEs {', '.join(_TYPES)}"
            raise TextError("frag", header.start(), message) from None
        uniforms = "".join(_declarations(name, type) for name, type in types.items())
        host = replace(host, prefix=host.prefix + uniforms, header=header[0])
        passes = description.get("PASSES", ())
        if len(passes) > 1 or any("TARGET" in entry for entry in passes):
            return replace(host, cannot_draw="of ISF's shaders, only those of one pass are drawn")
        return replace(host, defaults=dict(_defaults(description)))


ADAPTER = IsfAdapter()


def _variables(description: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """The name and type of each uniform."""
    for entry in description.get("INPUTS", ()):
        yield entry["NAME"], _TYPES[entry["TYPE"]]
    # These are lists in the first version of ISF, and objects in the second.
    for key in ("IMPORTED", "PERSISTENT_BUFFERS"):
        images = description.get(key, ())
        for entry in images:
            details = images[entry] if isinstance(images, dict) else entry
            is_cube = isinstance(details, dict) and details.get("TYPE") == "cube"
            name = entry["NAME"] if isinstance(entry, dict) else entry
            yield name, "samplerCube" if is_cube else "sampler2D"
    for entry in description.get("PASSES", ()):
        if "TARGET" in entry:
            yield entry["TARGET"], "sampler2D"


def _defaults(description: Mapping[str, Any]) -> Iterator[tuple[str, list[float]]]:
    """The name and default value of each input that has a DEFAULT."""
    for entry in description.get("INPUTS", ()):
        numbers = value if isinstance(value := entry.get("DEFAULT"), list) else [value]
        if numbers and all(isinstance(n, int | float) and abs(n) < 1e38 for n in numbers):
            yield entry["NAME"], [float(number) for number in numbers]


def _declarations(name: str, type: str) -> str:
    uniforms = [(type, name)]
    if type.startswith("sampler"):
        uniforms += [("vec4", f"_{name}_imgRect"), ("vec2", f"_{name}_imgSize")]
        uniforms += [("bool", f"_{name}_flip")]
    lines = [f"uniform {kind} {uniform};\n" for kind, uniform in uniforms]
    if type == "sampler2D":
        lines += [f"#define _{name}_normTexCoord isf_FragNormCoord\n"]
        lines += [f"#define _{name}_texCoord (isf_FragNormCoord * IMG_SIZE({name}))\n"]
    return "".join(lines)
