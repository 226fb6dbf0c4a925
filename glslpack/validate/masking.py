"""Makes glslang read a shader as the target does.

glslang knows words, extensions and macros that WebGL does not. In the copy that it is given,
those get a prefix, which makes them the ordinary names that they are in a browser. A shader that
has none of them is validated byte for byte.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from glslpack.link.bundle import Bundle, Placed, generated
from glslpack.semantics.resolver import analyse
from glslpack.syntax import tree
from glslpack.syntax.outline import CONDITIONALS, Directive, Piece, outline
from glslpack.syntax.tokens import NAME, blank_comments, join_continued_lines
from glslpack.syntax.unit import TranslationUnit
from glslpack.validate.glslang import Message
from glslpack.validate.messages import Complaint
from glslpack.validate.respelling import respelled
from glslpack.validate.rules.context import RuleContext, requested_extensions
from glslpack.validate.targets import Profile, webgl_has

MASK = "glslpackMasked"

_EXTENSION_MACRO = re.compile(r"\bGL_(?:[A-Z0-9]+_\w*[a-z]\w*|core_profile)")
_BUILTIN_MACRO_TEST = re.compile(r"((?:ifn?def|defined)[\s(]*)__(?:VERSION|LINE|FILE)__\b")
_LINE_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*line\b.*", re.MULTILINE)
_UNSPACED_NAME = re.compile(r"\A\s*#\s*define\s+\w++(?=[^\s(\\])")
# ES 3.00 forbids overloading built-ins. Chromium lets these pass.
_OVERLOADABLE = ("mix", "texture", "textureLod", "textureGrad", "textureSize", "texelFetch")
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
_NOT_IN_WEBGL_1 = _NEVER_IN_WEBGL | {"active", "case", "common", "filter", "partition"}
_NOT_IN_PLAIN_ES_100 = _NOT_IN_WEBGL_1 | _ONLY_IN_WEBGL_1 | {"dFdx", "dFdy", "fwidth"}
_NOT_IN_ES_300 = _NEVER_IN_WEBGL.union(
    _ONLY_IN_WEBGL_1,
    (f"dmat{columns}{rows}" for columns in "234" for rows in ("", "x2", "x3", "x4")),
    "shared devicecoherent nonprivate image2DRect iimage2DRect uimage2DRect average "
    "controlBarrier countLeadingZeros helperInvocationEXT imageLoad imageStore memoryBarrier "
    "textureGather textureGatherOffset textureGatherOffsets".split(),
)


def driver_macros(bundle: Bundle, target: str) -> frozenset[str]:
    """The extension macros that the bundle tests and the target is taken to define."""
    tests = (test.argument for test, _ in bundle.directives(*CONDITIONALS))
    tested = frozenset(name for test in tests for name in _EXTENSION_MACRO.findall(test))
    if tested and target.startswith("webgl"):
        return tested & requested_extensions(bundle, target)
    return tested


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
    if not profile.is_webgl:
        text = respelled(bundle)
        return text if follow_line_directives else _LINE_DIRECTIVE.sub("", text)
    foreign, shadowed = _foreign_words(profile), set(context.shadowed_builtins)
    # glslang takes a struct's member of this name for the method of arrays.
    if ".length" in bundle.text and re.search(r"\.length\b(?!\s*\()", bundle.text):
        shadowed.add("length")
    texts = []
    for part in bundle.parts:
        piece, text = part.piece, part.piece.text
        if isinstance(piece, Directive) and piece.name == "line" and not follow_line_directives:
            text = "\n" * text.count("\n")
        else:
            if "GL_" in text or "__" in text or not foreign.isdisjoint(piece.names):
                text = _masked(piece, context, foreign)
            for name in shadowed:
                text = re.sub(rf"\b{name}\b(?!\s*\()", MASK + name, text)
        texts.append(text)
    text = "".join(texts)
    if profile.is_webgl_300:
        return _mask_overloads(text, bundle.unit)
    return join_continued_lines(text) if profile.is_webgl_100 else text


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


def _mask_overloads(text: str, unit: TranslationUnit) -> str:
    """Mask a built-in's name wherever it means the shader's own function."""
    for name in filter(unit.definers.__contains__, _OVERLOADABLE):
        if any(item.declaration.function for item in unit.definers[name]):
            call = re.compile(rf"\b{name}\s*\(")
            lines, code = text.split("\n"), blank_comments(text).split("\n")
            for number, are_own in _meanings(name, unit).items():
                # Macros move columns, so the uses on a line are paired off in order.
                starts = [match.start() for match in call.finditer(code[number - 1])]
                for start, is_own in reversed([*zip(starts, are_own, strict=False)]):
                    line = lines[number - 1]
                    lines[number - 1] = line[:start] + MASK * is_own + line[start:]
            text = "\n".join(lines)
    return text


def _meanings(name: str, unit: TranslationUnit) -> dict[int, list[bool]]:
    """For each line, whether each use of the name means the shader's own function."""
    meanings: dict[int, list[bool]] = {}
    users = (item for item in unit.items if name in item.declaration.names)
    analysis = analyse(unit, users)
    for item, node in analysis.trees.items():
        for each in tree.walk(node):
            if isinstance(each, tree.Function | tree.Call) and each.name == name:
                is_own = isinstance(each, tree.Function) or bool(analysis.targets_of(each))
                meanings.setdefault(item.position(each.offset)[0], []).append(is_own)
    return meanings


def needs_expanding(messages: Sequence[Message], context: RuleContext) -> bool:
    """Whether glslang's preprocessor refused a macro that a browser's may take."""
    if not context.profile.is_webgl or not any(map(Complaint.UNUSUAL_MACRO.match, messages)):
        return False
    # Expansion would hide a '##', which browsers refuse.
    return not any("##" in directive.argument for directive, _ in context.unit.directives)


def expanded(context: RuleContext) -> RuleContext:
    """The directives, and between them the active code, expanded. Every line keeps its number."""
    bundle = context.bundle
    lines = [""] * (bundle.text.count("\n") + 1)
    for item in context.unit.items:
        for index, text in enumerate(item.declaration.text.split("\n"), item.line - 1):
            lines[index] += text
    for first, part in zip(bundle.first_lines, bundle.parts, strict=True):
        if isinstance(part.piece, Directive):
            spaced = _UNSPACED_NAME.sub(r"\g<0> ", part.piece.text).split("\n")[:-1]
            lines[first - 1 : first - 1 + len(spaced)] = spaced
    parts = (Placed(piece, bundle.entry) for piece in outline("\n".join(lines)))
    return replace(context, bundle=bundle.with_parts(parts))
