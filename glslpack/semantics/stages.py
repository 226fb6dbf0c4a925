"""Infers a shader's stage from its own code."""

import re
from collections.abc import Set

from glslpack.syntax.language import STAGES

_STAGE_BY_PRAGMA = {
    "vertex": "vert", "tesscontrol": "tesc", "tesseval": "tese", "geometry": "geom",
    "fragment": "frag", "compute": "comp",
    "raygen": "rgen", "closest": "rchit", "anyhit": "rahit", "miss": "rmiss", "intersect": "rint",
    "callable": "rcall", "mesh": "mesh", "task": "task",
    **{stage: stage for stage in STAGES},
}  # fmt: skip
# Names that only one stage has. The stages before `vert` write gl_Position too.
_SIGNS = {
    "mesh": {"SetMeshOutputsEXT", "gl_PrimitiveCountNV"},
    "task": {"EmitMeshTasksEXT", "gl_TaskCountNV"},
    "rint": {"reportIntersectionEXT"},
    "rahit": {"ignoreIntersectionEXT", "terminateRayEXT"},
    "rcall": {"callableDataInEXT"},
    "rchit": {"hitAttributeEXT", "gl_HitTEXT"},
    "rmiss": {"rayPayloadInEXT"},
    "rgen": {"gl_LaunchIDEXT"},
    "comp": {"local_size_x", "local_size_x_id", "gl_GlobalInvocationID"},
    "geom": {"EmitVertex", "EmitStreamVertex", "max_vertices"},
    "tese": {"gl_TessCoord"},
    "tesc": {"gl_out", "gl_TessLevelOuter"},
    "vert": {"gl_Position", "gl_PointSize", "gl_VertexID", "gl_InstanceID", "attribute"},
    "frag": {"gl_FragColor", "gl_FragData", "gl_FragCoord", "gl_FragDepth", "discard", "dFdx"},
}


def stage_of_code(names: Set[str]) -> str | None:
    """The stage that the names in some code point to, if any."""
    return next((stage for stage, signs in _SIGNS.items() if not signs.isdisjoint(names)), None)


def stage_of_pragma(argument: str) -> str | None:
    """The stage that glslc's `#pragma shader_stage(vertex)` names."""
    named = re.fullmatch(r"shader_stage\s*\(\s*(\w+)\s*\)", argument)
    return _STAGE_BY_PRAGMA.get(named[1]) if named else None
