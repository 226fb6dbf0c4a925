"""Stands in for the built-in attributes and matrices of old desktop GLSL's vertex shaders."""

from collections.abc import Mapping, Set
from dataclasses import replace

from glslpack.hosts import Feed
from glslpack.render.desktop import replace_words, with_declarations
from glslpack.render.drawable import Pass
from glslpack.render.meshes import Attribute
from glslpack.semantics.library import library
from glslpack.semantics.profile import Profile
from glslpack.semantics.uniforms import Uniform
from glslpack.syntax.language import Version

_ATTRIBUTES = {
    "gl_Vertex": "position",
    "gl_Normal": "normal",
    "gl_Color": "color",
    "gl_MultiTexCoord0": "uv",
    "gl_MultiTexCoord1": "uv",
}
_MATRICES: Mapping[str, Feed] = {
    "gl_ModelViewMatrix": "model_view",
    "gl_ProjectionMatrix": "projection",
    "gl_ModelViewProjectionMatrix": "model_view_projection",
    "gl_NormalMatrix": "normal_matrix",
}

_FTRANSFORM = (
    "vec4 glslpack_ftransform() { return glslpack_ModelViewProjectionMatrix * glslpack_Vertex; }"
)


def with_fixed_function(drawn: Pass, used: Set[str]) -> Pass:
    """The pass with ordinary inputs in place of the built-in ones that its vertex shader uses."""
    if not {"gl_Vertex", "ftransform"} & used:
        return drawn
    renames = {name: f"glslpack{name[2:]}" for name in (*_MATRICES, *_ATTRIBUTES)}
    variables = library(Profile(Version(110, es=False), "vert")).variables
    types = {name: symbol.type for name, symbol in variables.items() if symbol.type}
    attributes = [Attribute(renames[name], types[name], part) for name, part in _ATTRIBUTES.items()]
    uniforms = [Uniform(renames[name], types[name]) for name in _MATRICES]
    declarations = [f"attribute {attr.type} {attr.name};" for attr in attributes]
    declarations += (f"uniform {uniform.type} {uniform.name};" for uniform in uniforms)
    text = replace_words(drawn.vertex.text, renames | {"ftransform": "glslpack_ftransform"})
    text = with_declarations(text, " ".join([*declarations, _FTRANSFORM]))
    return replace(
        drawn,
        vertex=drawn.vertex._replace(text=text),
        attributes=(*drawn.attributes, *attributes),
        uniforms=(*drawn.uniforms, *uniforms),
        feeds={**drawn.feeds, **{renames[name]: [feed] for name, feed in _MATRICES.items()}},
    )
