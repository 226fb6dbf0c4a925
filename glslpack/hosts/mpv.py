"""mpv, which cuts a file into passes, and declares for each what its header names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from glslpack.hosts.adapter import Adapter, LinkedShader
from glslpack.hosts.mpv_blocks import Block, read_blocks
from glslpack.hosts.schema import Host
from glslpack.source.files import Source
from glslpack.source.sections import Section

# What a pass gets for each picture that it binds. mpv makes these macros too.
_PICTURE = """uniform sampler2D NAME_raw;
#define NAME_pos glslpack_at
#define NAME_size vec2(textureSize(NAME_raw, 0))
#define NAME_pt (1.0 / NAME_size)
#define NAME_off vec2(0.0)
#define NAME_rot mat2(1.0)
#define NAME_mul 1.0
#define NAME_map(id) ((vec2(id) + 0.5) * NAME_pt)
#define NAME_tex(at) textureLod(NAME_raw, at, 0.0)
#define NAME_texOff(by) NAME_tex(NAME_pos + NAME_pt * vec2(by))
#define NAME_gather(at, component) textureGather(NAME_raw, at, component)
"""
_COMPUTE = """layout(local_size_x = {}, local_size_y = {}) in;
writeonly uniform image2D out_image;
#define glslpack_at ((vec2(gl_GlobalInvocationID) + 0.5) / target_size)
"""
_SUBGROUPS = ("basic", "vote", "arithmetic", "ballot", "shuffle", "clustered", "quad")
_MAIN = {"MAIN", "MAINPRESUB"}
_CANNOT_DRAW = "of mpv's shaders, only those of one fragment pass that binds one picture are drawn"


class MpvAdapter(Adapter):
    """Gives each pass its textures, buffers and parameters."""

    def sections(self, file: Source) -> Sequence[Section]:
        return [block.section for block in read_blocks(file.name, file.path, file.text)]

    def for_program(self, host: Host, program: Mapping[str, LinkedShader]) -> Host:
        shader = next(iter(program.values()))
        if not isinstance(section := shader.sources[0], Section):
            return host
        blocks = read_blocks(section.name, section.path, section.text)
        own = next(block for block in blocks if block.section.line == section.line)
        parameters = [block for block in blocks if block.kind == "PARAM"]
        macros = {name: value for block in parameters for name, value in _macros(block)}
        prefix = [*_extensions(shader), host.prefix, _inputs(own), *_bound(own, blocks)]
        prefix += map(_uniform, parameters)
        return replace(
            host,
            prefix="".join(prefix),
            macros={**macros, **host.macros},
            open_macros=(*host.open_macros, *macros),
            defaults=dict(_defaults(parameters)),
            cannot_draw="" if _can_be_drawn(own, blocks) else _CANNOT_DRAW,
        )


ADAPTER = MpvAdapter()


def _can_be_drawn(own: Block, blocks: Sequence[Block]) -> bool:
    others = (block for block in blocks if block.kind not in ("", "PARAM") and block is not own)
    return own.section.stage == "frag" and len(own.commands.get("BIND", ())) < 2 and not any(others)


def _extensions(shader: LinkedShader) -> Iterator[str]:
    if any(name.startswith(("subgroup", "gl_Subgroup", "gl_NumSub")) for name in shader.code_names):
        yield from (f"#extension GL_KHR_shader_subgroup_{kind} : enable\n" for kind in _SUBGROUPS)


def _inputs(own: Block) -> str:
    sizes = re.findall(r"\d+", own.last("COMPUTE"))
    return (
        _COMPUTE.format(*sizes[2:4] if sizes[3:] else sizes) if sizes else "in vec2 glslpack_at;\n"
    )


def _bound(own: Block, blocks: Sequence[Block]) -> Iterator[str]:
    """The declarations for each name that a pass binds."""
    data = {
        block.last(block.kind): block for block in blocks if block.kind in ("TEXTURE", "BUFFER")
    }
    names = set(own.commands.get("BIND", ()))
    # The hooked picture also goes by its own name. A pass is checked for its first hook.
    names.update(own.commands.get("HOOK", [])[:1] if "HOOKED" in names else ())
    names |= _MAIN if names & _MAIN else set()
    for name in sorted(filter(str.isidentifier, names)):
        if name not in data:
            yield _PICTURE.replace("NAME", name)
        else:
            yield (_texture if data[name].kind == "TEXTURE" else _buffer)(name, data[name])


def _texture(name: str, block: Block) -> str:
    format = block.last("FORMAT")
    scalar = "u" if format.endswith(("u", "ui")) else "i" if format.endswith("i") else ""
    size = f"{min(max(len(block.last('SIZE').split()), 1), 3)}D"
    if "STORAGE" in block.commands:
        # Only the kind of scalar matters to the code.
        layout = {"u": "r32ui", "i": "r32i", "": "rgba32f"}[scalar]
        return f"layout({layout}) uniform {scalar}image{size} {name};\n"
    sample = f"#define {name}_tex(at) textureLod({name}, at, 0.0)\n"
    return f"uniform {scalar}sampler{size} {name};\n{sample}"


def _buffer(name: str, block: Block) -> str:
    members = " ".join(f"{member.rstrip(';')};" for member in block.commands.get("VAR", ()))
    return f"{'buffer' if 'STORAGE' in block.commands else 'uniform'} {name} {{ {members} }};\n"


def _macros(parameter: Block) -> Iterator[tuple[str, str]]:
    """The macros of a parameter: the names of an enumeration, and a DEFINE itself."""
    type, values = parameter.last("TYPE").split(), _values(parameter)
    if "ENUM" in type:
        yield from ((name, str(index)) for index, name in enumerate(values))
    if "DEFINE" in type:
        yield parameter.last("PARAM"), "0" if "ENUM" in type or not values else values[0]


def _uniform(parameter: Block) -> str:
    *kinds, type = parameter.last("TYPE").split() or ["float"]
    name = parameter.last("PARAM")
    if type == "DEFINE":
        return ""
    type = "int" if type == "ENUM" else type
    if "CONSTANT" in kinds:
        value = "0" if "ENUM" in kinds else next(iter(_values(parameter)), "0")
        return f"const {type} {name} = {type}({value});\n"
    return f"uniform {type} {name};\n"


def _values(parameter: Block) -> list[str]:
    return re.sub(r"//.*", "", parameter.section.body).split()


def _defaults(parameters: Sequence[Block]) -> Iterator[tuple[str, list[float]]]:
    for parameter in parameters:
        if number := re.match(r"\s*([-+]?(?:\d+\.?\d*|\.\d+))\s", parameter.section.body):
            yield parameter.last("PARAM"), [float(number[1])]
