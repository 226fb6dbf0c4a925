"""Generates programs near a browser's limits, and blocks of random members."""

import re
import subprocess

from support import spirv
from support.lints import linted
from support.rule_cases import find_glslang

HEADS = {100: "precision highp float;\n", 300: "#version 300 es\nprecision highp float;\n"}
_SQUARE = ["float", "float", "vec2", "vec2", "vec3", "vec3", "vec4", "mat2", "mat3", "mat4"]
_OBLONG = ["mat2x3", "mat2x4", "mat3x2", "mat3x4", "mat4x2", "mat4x3"]
_BUILT_IN = ["gl_FragCoord.x", "gl_PointCoord.x", "float(gl_FrontFacing)"]
_PARAMETERS = {
    "vertex_uniform_vectors": "MAX_VERTEX_UNIFORM_VECTORS",
    "fragment_uniform_vectors": "MAX_FRAGMENT_UNIFORM_VECTORS",
    "varyings": "MAX_VARYING_VECTORS",
    "attributes": "MAX_VERTEX_ATTRIBS",
    "vertex_samplers": "MAX_VERTEX_TEXTURE_IMAGE_UNITS",
    "fragment_samplers": "MAX_TEXTURE_IMAGE_UNITS",
    "outputs": "MAX_DRAW_BUFFERS",
}
SETTINGS = [(r, v) for r in _PARAMETERS for v in HEADS if (r, v) != ("outputs", 100)]
_VULKAN = "#version 450\n#extension GL_EXT_scalar_block_layout : require\n"
_BLOCKS = [
    "layout(binding = 0) uniform",
    "layout(binding = 0) buffer",
    "layout(binding = 0, std140) buffer",
    "layout(binding = 0, scalar) buffer",
    "layout(binding = 0, align = 32, std430) buffer",
    "layout(push_constant) uniform",
]
_ASK = """(names) => {
    const gl = document.createElement("canvas").getContext("webgl2");
    return names.map((name) => gl.getParameter(gl[name]));
}"""


def browser_limits(browser):
    numbers = browser.page.evaluate(_ASK, [*_PARAMETERS.values()])
    return dict(zip(_PARAMETERS, numbers, strict=True))


def _rows(type):
    return max(map(int, re.findall(r"\d", type))) if "mat" in type else 1


def _first(name, type, length):
    """The first float of a variable; of an array, that of its last element."""
    return name + f"[{length - 1}]" * bool(length) + "[0]" * (("mat" in type) + (type != "float"))


def _variables(chance, types, rows, longest):
    """Types with their lengths, 0 for no array, that take about so many rows when unpacked."""
    found = []
    while rows > 0:
        type, length = chance.choice(types), chance.choice([0, 0, chance.randint(1, longest or 1)])
        found.append((f"v{len(found)}", type, length if longest else 0))
        rows -= _rows(type) * (found[-1][2] or 1)
    return found


def program(chance, resource, limit, version):
    """A vertex and a fragment shader that need about `limit` of a resource."""
    # Chromium packs an oblong matrix more tightly than the specification does.
    types = _SQUARE + _OBLONG * (version == 300 and resource == "attributes")
    tops, sums, writes = {"vert": "", "frag": ""}, {"vert": ["0."], "frag": ["0."]}, ""
    stage = "vert" if resource.startswith(("vertex", "attributes")) else "frag"
    is_new = version == 300
    if resource.endswith("samplers"):
        variables = _variables(chance, ["sampler2D"], limit + chance.randint(-3, 2), 4)
    elif resource in ("attributes", "outputs"):
        types = types if resource == "attributes" else ["float", "vec2", "vec4"]
        variables = _variables(chance, types, limit + chance.randint(-3, 2), 0)
    elif resource.endswith("vectors"):
        # Chromium gives each uniform whole rows, so only those that fill them count alike.
        variables = _variables(chance, ["vec4", "mat2", "mat4"], limit * 1.05, limit // 8)
    else:
        sums["frag"] += [value for value in _BUILT_IN if chance.random() < 0.3]
        variables = _variables(chance, types, limit * chance.uniform(0.9, 1.5), limit // 4)
    for index, (name, type, length) in enumerate(variables):
        declared = f"{type} {name}{f'[{length}]' * bool(length)};\n"
        value = _first(name, type, length)
        if type == "sampler2D":
            lookup = "texture" if is_new else "texture2D"
            value = f"{lookup}({_first(name, 'float', length)}, vec2(0)).x"
        if resource == "outputs":
            tops["frag"] += f"layout(location = {index}) out {declared}"
            writes += f"{value} = 1.;"
            continue
        if resource == "varyings":
            tops["vert"] += ("out " if is_new else "varying ") + declared
            writes += f"{value} = 1.;"
        word = {"varyings": "varying", "attributes": "attribute"}.get(resource, "uniform")
        tops[stage] += f"{'in' if is_new and word != 'uniform' else word} {declared}"
        sums[stage] += [value] * (chance.random() > 0.1)
    color = "color" if is_new else "gl_FragColor"
    painting = f"{color} = vec4({' + '.join(sums['frag'])});"
    if resource == "outputs":
        painting, writes = writes, ""
    elif is_new:
        tops["frag"] += "out vec4 color;\n"
    placing = f"{writes} gl_Position = vec4({' + '.join(sums['vert'])});"
    bodies = {"vert": placing, "frag": painting}
    return [f"{HEADS[version]}{tops[s]}void main() {{ {bodies[s]} }}\n" for s in bodies]


def link_verdicts(browser, chance, resource, version, count):
    """For generated programs: each with whether Chromium refuses it, and whether the lint does."""
    limits = browser_limits(browser)
    programs = [program(chance, resource, limits[resource], version) for _ in range(count)]
    files = [(f"{i}.{s}", text) for i, pair in enumerate(programs) for s, text in _staged(pair)]
    shaders = linted(files, "builtin", limits=tuple(limits.items()))
    codes = [
        {d.code for s in shaders[i : i + 2] for d in s.diagnostics} for i in range(0, 2 * count, 2)
    ]
    refusals = browser.link_errors(programs)
    return [
        (p, bool(log), bool(found)) for p, log, found in zip(programs, refusals, codes, strict=True)
    ]


def _staged(pair):
    return zip(("vert", "frag"), pair, strict=True)


def block_members(chance):
    """The text of some structs, and that of a block's members, which may use them."""
    types = [*_SQUARE, *_OBLONG, "int", "uvec3", "ivec2", "double", "dvec3", "dmat3x2"]

    def members(prefix, has_layouts):
        for index in range(chance.randint(1, 5)):
            sizes = "".join(f"[{chance.randint(1, 3)}]" for _ in range(chance.choice([0, 0, 1, 2])))
            order = chance.choice(["", "", "layout(row_major) ", "layout(column_major) "])
            yield f"{order * has_layouts}{chance.choice(types)} {prefix}{index}{sizes};"

    structs = ""
    for name in "AB":
        structs += f"struct {name} {{ {' '.join(members('f', False))} }};\n"
        types += [name] * 3
    return structs, " ".join(members("m", True))


def layout_pairs(chance, count, folder):
    """For generated Vulkan blocks: each shader, its layout by spirv-cross, and that by glslpack."""
    texts = []
    for _ in range(count):
        structs, members = block_members(chance)
        order = chance.choice(["", "", ", row_major"])
        block = chance.choice(_BLOCKS).replace(")", f"{order})")
        main = "void main() { b.m0; }"
        texts.append(f"{_VULKAN}{structs}{block} Block {{ {members} }} b;\n{main}\n")
    files = [(f"{index}.comp", text) for index, text in enumerate(texts)]
    for text, shader in zip(texts, linted(files, target="vulkan"), strict=True):
        (folder / "a.comp").write_text(text, "utf-8")
        command = [find_glslang(), "-V", "a.comp", "-o", "a.spv"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        reflected = spirv.interface(folder / "a.spv")
        (theirs,) = (
            b for kind in ("ubos", "ssbos", "push_constants") for b in reflected.get(kind, ())
        )
        described = shader.interface.as_json()
        (ours,) = described["blocks"] or described["push_constants"]
        yield text, _places(theirs["type"]), _places(ours)


def _places(struct):
    """The offset and strides of each member, from spirv-cross's JSON or from glslpack's."""
    keys = ("name", "offset", "array_stride", "matrix_stride", "row_major")
    return [
        ({key: member.get(key) for key in keys}, _places(inner))
        for member in struct.get("members", ())
        for inner in [member["type"] if isinstance(member["type"], dict) else member]
    ]
