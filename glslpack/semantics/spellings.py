"""The names that later versions of GLSL use for the keywords and built-ins of ES 1.00."""

from glslpack.semantics.builtins import function_kind, webgl1_extensions
from glslpack.semantics.library import library
from glslpack.semantics.profile import Profile
from glslpack.syntax.language import ES_100


def modern_spellings(stage: str) -> dict[str, str]:
    """The later name of each word of ES 1.00 that only needs renaming, such as `varying`."""
    old = library(Profile(ES_100, stage, "webgl1", webgl1_extensions()))
    lookups = {name: modern for name in old.functions if (modern := modern_lookup(name))}
    varying = "in" if stage == "frag" else "out"
    return lookups | {"attribute": "in", "varying": varying, "gl_FragDepthEXT": "gl_FragDepth"}


def modern_lookup(name: str) -> str | None:
    """The later name of a texture function, such as `textureLod` for `texture2DLod`."""
    if function_kind(name) != "lookup" or not any(s in name for s in ("1D", "2D", "3D", "Cube")):
        return None
    verb = "texelFetch" if name.startswith("texelFetch") else "texture"
    return verb + "".join(part for part in ("Proj", "Lod", "Grad", "Offset") if part in name)
