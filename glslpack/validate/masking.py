"""Makes glslang read a shader as the target does.

glslang knows words, extensions and macros that WebGL does not. In the copy that it is given,
those get a prefix, which makes them the ordinary names that they are in a browser. A shader that
has none of them is validated byte for byte.
"""

import re
from dataclasses import replace

from glslpack.link.bundle import Bundle, generated
from glslpack.syntax.outline import CONDITIONALS, Directive, Piece
from glslpack.syntax.tokens import NAME, join_continued_lines
from glslpack.validate.respelling import respelled
from glslpack.validate.rules.context import RuleContext, requested_extensions
from glslpack.validate.targets import Profile, is_vulkan, webgl_has

MASK = "glslpackMasked"

_EXTENSION_MACRO = re.compile(r"\bGL_(?:[A-Z0-9]+_\w*[a-z]\w*|core_profile)")
_BUILTIN_MACRO_TEST = re.compile(r"((?:ifn?def|defined)[\s(]*)__(?:VERSION|LINE|FILE)__\b")
_LINE_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*line\b.*", re.MULTILINE)
_WEBGL_MACROS = ("GL_ES", "GL_FRAGMENT_PRECISION_HIGH")

_NEVER_IN_WEBGL = frozenset(
    "samplerCubeArray isamplerCubeArray usamplerCubeArray samplerCubeArrayShadow "
    "debugPrintfEXT shadow2DEXT shadow2DProjEXT gl_DepthRangeParameters "
    "gl_MaxDualSourceDrawBuffersEXT".split()
)
_ONLY_IN_WEBGL_1 = frozenset(
    "gl_FragDepthEXT texture2DLodEXT texture2DProjLodEXT textureCubeLodEXT texture2DGradEXT "
    "texture2DProjGradEXT textureCubeGradEXT".split()
)
_NOT_IN_WEBGL_1 = _NEVER_IN_WEBGL.union(
    "active case common filter partition uint uvec2 uvec3 uvec4".split()
)
_NOT_IN_PLAIN_ES_100 = _NOT_IN_WEBGL_1 | _ONLY_IN_WEBGL_1 | {"dFdx", "dFdy", "fwidth"}
_NOT_IN_ES_300 = _NEVER_IN_WEBGL.union(
    _ONLY_IN_WEBGL_1,
    (f"dmat{columns}{rows}" for columns in "234" for rows in ("", "x2", "x3", "x4")),
    "shared devicecoherent nonprivate image2DRect iimage2DRect uimage2DRect average "
    "controlBarrier countLeadingZeros helperInvocationEXT imageLoad imageStore memoryBarrier "
    "textureGather textureGatherOffset textureGatherOffsets absoluteDifference addSaturate "
    "subtractSaturate averageRounded multiply32x16 countTrailingZeros".split(),
)


def as_target_compiles(bundle: Bundle, target: str, wants_spirv: bool = False) -> Bundle:
    """The bundle with the macros that it tests, and that the target is taken to define."""
    tests = [test for test, _ in bundle.directives(*CONDITIONALS)]
    macros = frozenset(name for test in tests for name in _EXTENSION_MACRO.findall(test.argument))
    if macros and target.startswith("webgl"):
        macros &= requested_extensions(bundle, target)
    own = "VULKAN" if is_vulkan(target) else "GL_SPIRV" if wants_spirv else ""
    if own and any(own in test.names for test in tests):
        macros |= {own}
    return replace(bundle, driver_macros=macros) if macros else bundle


def with_default_version(context: RuleContext) -> RuleContext:
    """Desktop GL reads a shader that states no version as GLSL 1.10."""
    bundle = context.bundle
    if context.target != "gl" or any(bundle.directives("version")):
        return context
    parts = [*generated("#version 110\n", bundle.entry), *bundle.parts]
    return replace(context, bundle=bundle.with_parts(parts))


def text_to_validate(context: RuleContext, *, follow_line_directives: bool = True) -> str:
    """The copy of a bundle that glslang is given. Every line keeps its number."""
    bundle, profile = context.bundle, context.profile
    if context.is_spirv:
        text = bundle.text  # What is compiled is shipped, so it must mean the same.
    else:
        text = _masked_text(context) if profile.is_webgl else respelled(bundle)
    # GLSL has continued lines only from 4.20 on, but drivers such as Mesa take them in any version.
    text = join_continued_lines(text) if context.target == "gl" else text
    return text if follow_line_directives else _LINE_DIRECTIVE.sub("", text)


def _masked_text(context: RuleContext) -> str:
    foreign = _foreign_words(context.profile)
    text = "".join(
        _masked(piece, context, foreign)
        if "GL_" in piece.text or "__" in piece.text or not foreign.isdisjoint(piece.names)
        else piece.text
        for piece in (part.piece for part in context.bundle.parts)
    )
    return join_continued_lines(text) if context.profile.is_webgl_100 else text


def _foreign_words(profile: Profile) -> frozenset[str]:
    if profile.is_webgl_300:
        return _NOT_IN_ES_300
    is_extended = profile.target == "webgl1" and profile.extensions
    return _NOT_IN_WEBGL_1 if is_extended else _NOT_IN_PLAIN_ES_100


def _masked(piece: Piece, context: RuleContext, foreign: frozenset[str]) -> str:
    kind, named = (piece.name, piece.subject) if isinstance(piece, Directive) else ("", "")

    def mask(word: re.Match[str]) -> str:
        name = word[0]
        if not name.startswith("GL_"):
            return MASK + name if name in foreign else name
        if name in _WEBGL_MACROS or (kind, named) == ("define", name):
            return name
        if kind == "extension" and webgl_has(name, context.target, context.bundle.version):
            return name
        return "GL_ES" if name in context.bundle.driver_macros else MASK + name

    text = NAME.sub(mask, piece.text)
    # To glslang these three have values, but are not defined.
    return _BUILTIN_MACRO_TEST.sub(r"\1GL_ES", text) if kind in CONDITIONALS else text
