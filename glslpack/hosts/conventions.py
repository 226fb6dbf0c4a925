"""Facts about hosts that are needed to find programs, before any host is chosen.

They are repeated here so that an unchanged build reads no data file. A test checks that they agree.
"""

COMMON_FILE = "Common"
"""The name, without suffixes, of a file that is put above each shader in its folder."""


def entry_stages() -> dict[str, str]:
    """The functions other than `main` that some host calls, each with its stage."""
    fragment = ("mainImage", "mainSound", "mainCubemap", "mainUv")
    return {**dict.fromkeys(fragment, "frag"), "mainSupport": "vert"}


def entry_points() -> frozenset[str]:
    """The functions that some host calls in some stage. A file without one is a chunk."""
    return frozenset({"main", *entry_stages()})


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
