"""Respells what glslang wrongly refuses in desktop GLSL, and in GLSL ES outside WebGL.

Each construct is replaced by one that means the same to a type checker, so that glslang still
judges everything around it. Only the copy that glslang is given changes.
"""

import re
from collections.abc import Iterator

from glslpack.link.bundle import Bundle
from glslpack.semantics.constants import constant_value, is_constant
from glslpack.semantics.resolver import analyse
from glslpack.syntax import tree
from glslpack.syntax.outline import Directive
from glslpack.syntax.preprocessor import Preprocessor
from glslpack.syntax.tokens import TOKEN, word_set
from glslpack.syntax.unit import Item, TranslationUnit
from glslpack.validate.rules.operators import enclosed

_Edit = tuple[Item, int, int, str]

# The built-ins whose result glslang does not take for a constant.
_UNFOLDED = word_set("""
    sinh cosh tanh asinh acosh atanh fma ldexp transpose inverse determinant matrixCompMult
    floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat bitfieldExtract bitfieldInsert
    bitfieldReverse bitCount findLSB findMSB packSnorm2x16 packUnorm2x16 packHalf2x16
    packSnorm4x8 packUnorm4x8 unpackSnorm2x16 unpackUnorm2x16 unpackHalf2x16 unpackSnorm4x8
    unpackUnorm4x8""")
_LOOP_HEADER = re.compile(r"\b(?:for|while)\s*\(")
_SUBROUTINE = re.compile(r"\s*((?:layout\s*\([^)]*\)\s*)?subroutine\b\s*(\([^)]*\)|uniform\b)?)")


def respelled(bundle: Bundle) -> str:
    """The bundle's text, respelled where that is needed. Every line keeps its number."""
    unit = bundle.unit
    edits = [*_constant_calls(unit), *_loop_ends(unit), *_subroutines(unit)]
    pastes = not unit.version.es and any("##" in each.argument for each, _ in unit.directives)
    if not (edits or pastes):
        return bundle.text
    texts = {item: item.declaration.text for item in unit.items}
    for item, start, end, new in sorted(edits, key=lambda each: each[1:3], reverse=True):
        old = texts[item]
        texts[item] = old[:start] + new + "\n" * old.count("\n", start, end) + old[end:]
    lines = [""] * (bundle.text.count("\n") + 1)
    for item, text in texts.items():
        for index, line in enumerate(text.split("\n"), item.line - 1):
            lines[index] += line
    for first, text in _directives(bundle):
        own = text.split("\n")[:-1]
        lines[first - 1 : first - 1 + len(own)] = own
    return "\n".join(lines)


def _constant_calls(unit: TranslationUnit) -> Iterator[_Edit]:
    """The length of an array is constant whatever it holds, and its elements are still checked."""
    users = (item for item in unit.items if not _UNFOLDED.isdisjoint(item.declaration.names))
    analysis = analyse(unit, filter(_may_need_constant, users))
    for item, node in analysis.trees.items():
        for call in tree.find(node, tree.Call):
            type = analysis.type_of(call)
            if call.name in _UNFOLDED and type and is_constant(call, analysis):
                value = constant_value(call, analysis)
                shown = f"{value}u" if type.name == "uint" and value is not None else value
                yield item, call.extent[0], call.extent[0], f"{type}({type}[1]("
                end = ").length())" if value is None else f").length() > 0 ? {shown} : {shown})"
                yield item, call.extent[1], call.extent[1], end


def _may_need_constant(item: Item) -> bool:
    own = item.declaration
    return not own.function or "[" in own.text or not own.names.isdisjoint(("const", "case"))


def _loop_ends(unit: TranslationUnit) -> Iterator[_Edit]:
    """To see if an `else` follows, glslang reads the name after a loop within the loop's scope."""
    for item, node in analyse(unit, filter(_may_hide_name, unit.items)).trees.items():
        text = item.declaration.text
        for loop in (each for each in tree.walk(node) if isinstance(each, tree.For | tree.While)):
            rows = (each for each in tree.children(loop) if isinstance(each, tree.Variables))
            own = {each.name for row in rows for each in row.declarators}
            if (following := TOKEN.search(text, end := loop.extent[1])) and following[0] in own:
                yield item, end, end, ";"


def _may_hide_name(item: Item) -> bool:
    """Whether a statement starts with a name that is given a value in a loop's header."""
    text = item.declaration.text
    if "if" not in item.declaration.names:
        return False
    headers = (enclosed(text, each.end()) for each in _LOOP_HEADER.finditer(text))
    names = {name for header in headers for name in re.findall(r"(\w+)\s*=(?!=)", header)}
    starts = re.findall(r"[;}]\s*(\w+)\b(?!\s*(?:[<>]|\+\+\s*\)))", text) if names else ()
    return not names.isdisjoint(starts)


def _subroutines(unit: TranslationUnit) -> Iterator[_Edit]:
    """A subroutine type becomes a function, and a call through a uniform calls that function."""
    if "subroutine" not in unit.names or not _has_subroutines(unit):
        return
    types: set[str] = set()
    uniforms: dict[str, str] = {}
    for item in unit.items:
        text = item.declaration.text
        head = _SUBROUTINE.match(text)
        words = list(TOKEN.finditer(text, head.end())) if head else []
        if head and not head[2] and (opener := text.find("(", head.end())) > 0:
            *result, name = (each[0] for each in words if each.start() < opener)
            types.add(name)
            body = "{}" if result == ["void"] else f"{{ {' '.join(result)} r_; return r_; }}"
            yield item, *head.span(1), ""
            yield item, *words[-1].span(), body
        elif head and head[2] == "uniform" and words and words[0][0] in types:
            uniforms |= {each[0]: words[0][0] for each in words[1:] if each[0].isidentifier()}
            yield item, head.start(1), words[0].end(), "uniform int"
        elif head and head[2] and types.issuperset(re.findall(r"\w+", head[2])):
            yield item, *head.span(1), ""
        names = "|".join(uniforms)
        for call in re.finditer(rf"\b({names})\s*(\[[^;]*?\]\s*)?\(", text) if names else ():
            end = call.end() + len(enclosed(text, call.end()))
            yield item, call.start(), call.start(), "("
            yield item, call.end() - 1, call.end() - 1, f", {uniforms[call[1]]}"
            yield item, end, end, ")"


def _has_subroutines(unit: TranslationUnit) -> bool:
    is_extended = any(each.subject == "GL_ARB_shader_subroutine" for each, _ in unit.directives)
    return not unit.version.es and (unit.version.number >= 400 or is_extended)


def _directives(bundle: Bundle) -> Iterator[tuple[int, str]]:
    """Each directive's line and text. glslang pastes no tokens in a condition, so this does."""
    preprocessor = Preprocessor(is_open=None)
    preprocessor.state_version(bundle.version)
    for name in bundle.driver_macros:
        preprocessor.predefine(name, "1")
    pastes = False
    for piece, line, _, _ in preprocessor.run(part.piece for part in bundle.parts):
        if not isinstance(piece, Directive):
            continue
        text, blank = piece.text, "\n" * piece.text.count("\n")
        pastes |= piece.name == "define" and "##" in piece.argument
        if piece.name in ("if", "elif") and pastes and preprocessor.conditionals:
            verdict = preprocessor.conditionals[-1].verdicts[-1]
            text = text if verdict is None else f"#{piece.name} {int(verdict)}{blank}"
        elif (piece.name, piece.subject) == ("extension", "GL_ARB_shader_subroutine"):
            text = blank
        yield line, text
