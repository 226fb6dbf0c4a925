"""GLSL's qualifiers: the kind of each, and where it exists."""

# The inner keys are conditions, as at the top of semantics/library.toml.
_TABLE = {
    "invariance": {"es|120+": "invariant", "320+|400+": "precise"},
    "interpolation": {
        "300+|130+": "flat smooth",
        "130+|GL_NV_shader_noperspective_interpolation": "noperspective",
    },
    "auxiliary": {
        "300+|120+": "centroid",
        "320+|400+|GL_OES_shader_multisample_interpolation": "sample",
        "320+|400+": "patch",
        "GL_EXT_mesh_shader": "perprimitiveEXT",
        "GL_EXT_fragment_shader_barycentric": "pervertexEXT",
        "GL_NV_mesh_shader": "perprimitiveNV",
        "GL_NV_fragment_shader_barycentric": "pervertexNV",
    },
    "storage": {
        "all": "const uniform in out inout",
        "100|compatibility": "attribute varying",
        "310+|430+": "buffer shared",
    },
    "precision": {"es|130+": "lowp mediump highp"},
    "layout": {"300+|140+": "layout", "400+ opengl": "subroutine"},
    "memory": {"310+|420+": "coherent volatile restrict readonly writeonly"},
    "payload": {
        "GL_EXT_ray_tracing": """rayPayloadEXT rayPayloadInEXT callableDataEXT callableDataInEXT
            hitAttributeEXT""",
        "GL_NV_ray_tracing": """rayPayloadNV rayPayloadInNV callableDataNV callableDataInNV
            hitAttributeNV""",
        "GL_EXT_mesh_shader": "taskPayloadSharedEXT",
        "GL_NV_mesh_shader": "taskNV",
    },
}
_ROWS = [
    (word, kind, condition)
    for kind, rows in _TABLE.items()
    for condition, words in rows.items()
    for word in words.split()
]
QUALIFIERS = {word: kind for word, kind, _ in _ROWS}
"""The kind of each qualifier. The kinds up to "precision" are in the order that ES 3.00 needs."""
CONDITIONS = {word: condition for word, _, condition in _ROWS}
"""For each qualifier, the condition under which it exists."""


def of_kind(*kinds: str) -> tuple[str, ...]:
    """The qualifiers of these kinds."""
    return tuple(word for word, kind in QUALIFIERS.items() if kind in kinds)


PRECISIONS = of_kind("precision")
INTERFACE_STORAGE = frozenset(of_kind("storage")) - {"const", "inout", "shared"}
"""The qualifiers of the globals that a shader shares with its host and neighbouring stages."""

VERSIONED_QUALIFIERS = frozenset(QUALIFIERS).difference(
    PRECISIONS, ("const", "uniform", "in", "out", "inout", "attribute", "varying", "invariant")
)
"""The qualifiers that are plain names in some versions."""


def is_qualifier(word: str, following: str) -> bool:
    """Whether a word is a qualifier here. One that can also be a name must precede another word."""
    is_followed = following[:1].isalpha() or following[:1] == "_"
    return is_followed if word in VERSIONED_QUALIFIERS else word in QUALIFIERS


def interface_kind(qualifiers: tuple[str, ...], stage: str) -> str | None:
    """Which of "uniforms", "inputs" and "outputs" a global with these qualifiers is in, if any."""
    if "uniform" in qualifiers:
        return "uniforms"
    if "out" in qualifiers or ("varying" in qualifiers and stage == "vert"):
        return "outputs"
    return "inputs" if {"in", "attribute", "varying"}.intersection(qualifiers) else None
