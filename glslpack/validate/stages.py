"""Help for a word that belongs to another stage than the one a file was taken for."""

import posixpath
import re
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic
from glslpack.link.bundle import Bundle
from glslpack.syntax.language import split_stage

_STAGE_NAMES = {
    "vert": "vertex", "frag": "fragment", "comp": "compute", "geom": "geometry",
    "tesc": "tessellation control", "tese": "tessellation evaluation",
}  # fmt: skip
_WORDS = {
    "vert": r"gl_(Position|PointSize|VertexID|InstanceID)|attribute",
    "frag": r"gl_(Frag(Coord|Color|Data|Depth)|FrontFacing|PointCoord)|discard|dFd[xy]|fwidth",
    "comp": r"gl_(\w+InvocationI\w+|\w*WorkGroup\w+)|local_size_[xyz]",
    "geom": r"EmitVertex|EndPrimitive|gl_PrimitiveIDIn",
    "tese": r"gl_TessCoord",
}


def with_stage_help(diagnostic: Diagnostic, bundle: Bundle) -> Diagnostic:
    quoted = re.match(r"(?:no overload of )?'(\w+)'", diagnostic.message)
    if not quoted or diagnostic.code not in (Code.UNDECLARED, Code.NO_OVERLOAD, Code.COMPILER):
        return diagnostic
    stage = next((each for each, words in _WORDS.items() if re.fullmatch(words, quoted[1])), None)
    # These stages have the vertex stage's words too, in another form.
    if stage in (None, bundle.stage) or (stage == "vert" and bundle.stage not in ("frag", "comp")):
        return diagnostic
    entry = bundle.entry.source.name
    stem = posixpath.basename(split_stage(entry)[0])
    note = f"{entry} was taken for a {_STAGE_NAMES[bundle.stage]} shader"
    help = (
        f"'{quoted[1]}' belongs to {_STAGE_NAMES[str(stage)]} shaders; "
        f"if this is one, name it {stem}.{stage} or {stem}.{stage}.glsl"
    )
    return replace(diagnostic, notes=(*diagnostic.notes, note), help=help)
