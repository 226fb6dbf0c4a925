"""Facts about hosts that are needed to find programs, before any host is chosen.

They are repeated here so that an unchanged build reads no data file. A test checks that they agree.
"""

COMMON_FILE = "Common"
"""The name, without suffixes, of a file that is put above each shader in its folder."""
SECTION_MARKS = {"//!HOOK": "mpv"}
"""The starts of lines that show a file of several sections, each with the host that cuts it."""


def entry_stages() -> dict[str, str]:
    """The functions other than `main` that some host calls, each with its stage."""
    fragment = ("mainImage", "mainSound", "mainCubemap", "mainUv")
    return {**dict.fromkeys(fragment, "frag"), "mainSupport": "vert"}


def entry_signatures() -> dict[str, str]:
    """The signature and stage of each entry point whose name alone is too common to tell."""
    return {
        "vec4 position(mat4, vec4)": "vert",
        "vec4 effect(vec4, Image, vec2, vec2)": "frag",
        "vec4 effect(vec4, sampler2D, vec2, vec2)": "frag",
        "void effect()": "frag",
        "vec4 hook()": "frag",
        "void hook()": "frag",
    }


def entry_points() -> frozenset[str]:
    """The names or signatures of the functions that hosts call. A file without one is a chunk."""
    return frozenset({"main", *entry_stages(), *entry_signatures()})


def stage_macros() -> dict[str, str]:
    """The macros by which one file tells its stages apart, each with its stage."""
    return {
        "VERTEX_SHADER": "vert",
        "TESS_CONTROL_SHADER": "tesc",
        "TESS_EVALUATION_SHADER": "tese",
        "GEOMETRY_SHADER": "geom",
        "FRAGMENT_SHADER": "frag",
        "VERTEX": "vert",
        "FRAGMENT": "frag",
    }
