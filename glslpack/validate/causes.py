"""Finds causes that the code at an error does not show: a macro, a character or another file."""

import re
import unicodedata
from dataclasses import replace
from typing import Any

from glslpack.diagnostics import Code, Diagnostic, Related
from glslpack.link.bundle import Bundle
from glslpack.semantics.builtins import builtin_type, is_reserved
from glslpack.source.files import Inclusion, Source
from glslpack.syntax.faults import Fault, Location
from glslpack.syntax.memos import memo
from glslpack.syntax.tokens import TOKEN, blank_comments, is_name, names_in
from glslpack.syntax.unit import MacroDefinition, UnitItem
from glslpack.validate.reporting import as_diagnostic, span_of

_FOREIGN_CHARACTER = re.compile(r"[^\t-\r -~]")
_PLACEHOLDER = re.compile(r"\$\{[^{}]*\}?|\$\w+")
_ERROR_DIRECTIVE = re.compile(r"\s*#\s*error\b")
_LOOK_ALIKES = {"\u2212": "-", "\u2013": "-", "\u2014": "-", "\u00d7": "*", "\u00f7": "/"}


def find_cause(error: Diagnostic, at: Location, bundle: Bundle) -> Diagnostic | None:
    """The fault that an error follows from, if there is one."""
    line, item = at.line, at.item
    if error.code not in (Code.SYNTAX, Code.PREPROCESSOR, Code.REDEFINED, Code.COMPILER):
        return None
    if _ERROR_DIRECTIVE.match(_code_on(line, bundle)):
        return None  # Its text is the author's own message, and need not be GLSL.
    cause = (
        _foreign_character(line, bundle)
        or _placeholder(line, bundle)
        or _macro_at_fault(error, line, bundle)
    )
    if cause or not item or error.code != Code.SYNTAX or error.fix:
        return cause
    fault = _unclosed_bracket(item, bundle) or _unended_file(item, line, bundle)
    return fault and as_diagnostic(fault, bundle)


def _code_on(line: int, bundle: Bundle) -> str:
    """The source line as it is written, without comments."""
    inclusion, number = bundle.origin(line)
    return "".join(_code_lines(inclusion.source)[number - 1 : number])


@memo(maxsize=8)
def _code_lines(source: Source) -> list[str]:
    return blank_comments(source.text).split("\n")


def _syntax_error(
    line: int, match: re.Match[str], bundle: Bundle, message: str, **details: Any
) -> Diagnostic:
    """An error at a match in `_code_on(line)`."""
    inclusion, number = bundle.origin(line)
    span = inclusion.source.span(match.span(), number)
    return inclusion.diagnostic(span, Code.SYNTAX, message, **details)


def _macros_on(line: int, bundle: Bundle) -> dict[str, MacroDefinition]:
    """The macros that the line names."""
    names, defined = names_in(_code_on(line, bundle)), bundle.unit.macros_at(line).items()
    return {name: macro for name, macro in defined if name in names and macro.line < line}


def _foreign_character(line: int, bundle: Bundle) -> Diagnostic | None:
    for at in (line, *(macro.line for macro in _macros_on(line, bundle).values())):
        if match := _FOREIGN_CHARACTER.search(_code_on(at, bundle)):
            character = match[0]
            plain = _LOOK_ALIKES.get(character) or unicodedata.normalize("NFKC", character)
            if character.isspace():
                help = "replace it with an ordinary space"
            elif plain != character and plain.isascii():
                help = f"write '{plain}'"
            else:
                help = "remove it; outside comments, GLSL is ASCII"
            name = f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()
            message = f"the character {name} is not allowed in code"
            return _syntax_error(at, match, bundle, message, help=help)
    return None


def _placeholder(line: int, bundle: Bundle) -> Diagnostic | None:
    code = _code_on(line, bundle)
    if '"' in code or not (match := _PLACEHOLDER.search(code)):
        return None
    message = f"'{match[0]}' is a placeholder of a template, and is not GLSL"
    help = (
        "use a macro in its place, and set that with -D or from your code\n"
        "if your code fills it in before compiling, list this file under `exclude` in the config"
    )
    return _syntax_error(line, match, bundle, message, help=help)


def _macro_at_fault(error: Diagnostic, line: int, bundle: Bundle) -> Diagnostic | None:
    is_syntax = error.code == Code.SYNTAX
    if not is_syntax and error.code != Code.REDEFINED:
        return None
    macros, matches = _macros_on(line, bundle), list(TOKEN.finditer(_code_on(line, bundle)))
    words = ["", *(match[0] for match in matches), ""]
    for before, match, after in zip(words, matches, words[2:], strict=False):
        if (name := match[0]) not in macros:
            continue
        macro, at = macros[name].macro, macros[name].line
        if macro.parameters is not None and after != "(":
            continue
        body = macro.body
        is_alias = len(body) == 1 and is_name(body[0]) and not is_reserved(body[0])
        follows_type = builtin_type(before) or before in bundle.unit.definers
        is_named = (
            (follows_type and after in "=;,()[")
            or before in (".", "struct")
            or (before, after) == (",", "=")
        )
        if is_named and (body[0] == error.symbol if is_alias else is_syntax):
            message = f"'{name}' is a macro, so it cannot also be a name here"
            help = "rename one of the two, or remove one"
        elif is_syntax and (body[:1] == ("=",) or (body[-1:] == (";",) and after)):
            stray = "=" if body[0] == "=" else ";"
            message = f"the macro '{name}' brings a '{stray}' into this code"
            help = f"remove the '{stray}' from its #define"
        else:
            continue
        note = f"'{name}' is defined at {bundle.place(at)}: {_code_on(at, bundle).strip()[:80]}"
        error_at = _syntax_error(line, match, bundle, message, notes=(note,), help=help)
        related = Related("defined", span_of(macros[name].location, bundle))
        return replace(error_at, symbol=name, related=(related,))
    return None


def _unclosed_bracket(item: UnitItem, bundle: Bundle) -> Fault[Location] | None:
    """The fault of a bracket that a chunk leaves open, if the declaration lacks a closing one."""
    text, last_file = item.declaration.text, bundle.origin(item.last_line)[0]
    for opener, closer in ("{}", "()"):
        if text.count(opener) <= text.count(closer):
            continue
        opened: dict[Inclusion, list[int]] = {}
        line = item.line
        for mark in re.finditer(f"[{opener}{closer}\n]", text):
            if mark[0] == "\n":
                line += 1
            elif mark[0] == opener:
                opened.setdefault(bundle.origin(line)[0], []).append(mark.start())
            else:
                del opened.get(bundle.origin(line)[0], [])[-1:]
        for file, offsets in opened.items():
            if offsets and file not in last_file.ancestry():
                message = f"this '{opener}' is never closed"
                help = f"add the missing '{closer}', here or in a block inside"
                at = item.location((offsets[0], offsets[0] + 1))
                return Fault(at, Code.SYNTAX, message, help)
    return None


def _unended_file(item: UnitItem, line: int, bundle: Bundle) -> Fault[Location] | None:
    """A ';' that is missing from the last code before the text of another file."""
    code = "\n".join(item.declaration.text.split("\n")[: line - item.line]).rstrip()
    for last in TOKEN.findall(code.rpartition("\n")[2])[-1:]:
        offset = len(code) - len(last)
        is_elsewhere = bundle.origin(item.position(offset)[0])[0] is not bundle.origin(line)[0]
        if is_elsewhere and last not in ";{,(" and not (last == "}" and _is_in_body(code)):
            help = "add it, or this runs on into whatever follows"
            message = f"expected ';' after '{last}'"
            return Fault(item.location((offset, len(code))), Code.SYNTAX, message, help)
    return None


def _is_in_body(code: str) -> bool:
    return code.count("{") > code.count("}")
