"""Overrules glslang where it refuses what WebGL compiles."""

import re

from glslpack.diagnostics import Diagnostic
from glslpack.validate.extensions import uses_unknown_words, webgl_has
from glslpack.validate.glslang import CUT_SHORT, Message
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.indexing import array_type_faults
from glslpack.validate.rules.initialisers import initialiser_faults
from glslpack.validate.rules.local import Check, report
from glslpack.validate.rules.switches import empty_last_case

_NEVER_A_FAULT = re.compile(
    r"#pragma:|floating-point suffix:"
    r"|#(define|undef): names containing consecutive underscores(?!.* __(LINE|FILE|VERSION)__$)"
    r"|\w+: overloaded functions must have the same parameter precision"
    r"|invariant: cannot change qualification after use"
)
_PASTING = re.compile(r"token pasting|stringify")
_BAD_TOKEN = re.compile(
    r"literal (digit )?too (big|large)|bad digit"
    r"|End of line in string"
)
# glslang complains of every real fault of these kinds, and of more. Its complaint is the cue to
# parse the declaration and decide.
_RETRIED: list[tuple[str, Check]] = [
    (
        "non-constant (global )?initializer|const initializers must be constant"
        "|assigning non-constant",
        initialiser_faults,
    ),
    ("last case/default label not followed", empty_last_case),
    ("arrayed type", array_type_faults),
]


def appeal(message: Message, subject: RuleContext) -> list[Diagnostic] | None:
    """What to report in place of the message, which may be nothing; None if it stands."""
    if not subject.profile.is_webgl:
        return None
    said = f"{message.token}: {message.text}"
    line = message.line or 0
    items = [item for item in subject.unit.items if item.first_line <= line <= item.last_line]
    code = " ".join(item.declaration.text.split("\n")[line - item.line] for item in items)
    if _is_allowed(said, line, code, subject):
        return []
    check = next((check for pattern, check in _RETRIED if re.search(pattern, said)), None)
    if check is None or not items or len(trees := subject.unit.resolve(items)) < len(items):
        return None
    return [
        report(finding, item, subject)
        for item, node in trees.items()
        for finding in check(node, subject.profile)
    ]


def _is_allowed(said: str, line: int, code: str, subject: RuleContext) -> bool:
    profile = subject.profile
    if _NEVER_A_FAULT.match(said):
        return True
    if uses_unknown_words(code, profile):
        return "syntax error" not in said and CUT_SHORT not in said
    if extension := re.match(r"#extension: extension (?:not|is only partially) \w+: (\w+)", said):
        return webgl_has(extension[1], profile.target, profile.version)
    if said.startswith("variable indexing fragment shader output"):
        return profile.target == "webgl1"
    if _PASTING.search(said):
        # Newer releases complain at the #define, even if the macro is never used.
        return _defines_unused_macro(line, subject)
    if "literal too big" in said and profile.is_webgl_100 and code.strip():
        return True
    # glslang reads numbers and quotes even in skipped branches and in macros that are never used.
    return _BAD_TOKEN.search(said) is not None and not _has_bad_token(subject)


def _has_bad_token(subject: RuleContext) -> bool:
    bad = r"0[xX](?:\b|0*[1-9a-fA-F][0-9a-fA-F]{8})|(?:\d{10,}+|0[0-7]*+[89]\d*+)(?![.eE])"
    texts = [item.declaration.text for item in subject.unit.items]
    directives = (each for each, _ in subject.unit.directives)
    texts += [each.argument for each in directives if each.name not in ("define", "pragma")]
    return any(re.search(rf'"|(?<![\w.])(?:{bad})', text) for text in texts)


def _defines_unused_macro(line: int, subject: RuleContext) -> bool:
    directives = subject.unit.directives
    macro = next((each for each, start in reversed(directives) if start <= line), None)
    if macro is None or macro.name != "define" or macro.subject in subject.bundle.code_names:
        return False
    readers = (each for each, _ in directives if each.name in ("define", "if", "elif"))
    return not any(macro.subject in each.names for each in readers if each is not macro)
