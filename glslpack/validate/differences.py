"""Overrules glslang where it refuses what WebGL compiles."""

import re

from glslpack.diagnostics import Diagnostic
from glslpack.semantics.resolver import analyse
from glslpack.validate.glslang import Message
from glslpack.validate.messages import Complaint
from glslpack.validate.places import items_on, tokens_on
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.declarations import TreeCheck
from glslpack.validate.rules.indexing import array_type_faults
from glslpack.validate.rules.initialisers import initialiser_faults
from glslpack.validate.rules.switches import empty_last_case
from glslpack.validate.targets import uses_unknown_words, webgl_has

# glslang complains of every real fault of these kinds, and of more. Its complaint is the cue to
# parse the declaration and decide.
_RECHECKS: dict[Complaint, TreeCheck] = {
    Complaint.NOT_CONSTANT: initialiser_faults,
    Complaint.EMPTY_LAST_CASE: empty_last_case,
    Complaint.ARRAY_TYPE: array_type_faults,
}


def overrule(message: Message, context: RuleContext) -> list[Diagnostic] | None:
    """What to report in place of the message, which may be nothing; None if it stands."""
    if not context.profile.is_webgl:
        return None
    if _is_allowed(message, context):
        return []
    items = items_on(message.line or 0, context.bundle)
    check = next((check for kind, check in _RECHECKS.items() if kind.match(message)), None)
    if check is None or not items:
        return None
    analysis = analyse(context.unit, items)
    if len(analysis.trees) < len(items):
        return None
    return [
        finding.diagnostic(item, context)
        for item, node in analysis.trees.items()
        for finding in check(node, analysis, context.profile)
    ]


def _is_allowed(message: Message, context: RuleContext) -> bool:
    profile, line = context.profile, message.line or 0
    tokens = [each.text for each in tokens_on(line, context.bundle)]
    if Complaint.ALLOWED_IN_WEBGL.match(message):
        return True
    if uses_unknown_words(" ".join(tokens), profile):
        return not (Complaint.SYNTAX.match(message) or Complaint.CUT_SHORT.match(message))
    if extension := Complaint.EXTENSION.match(message):
        return webgl_has(extension[1], profile.target, profile.version)
    if Complaint.INDEXED_OUTPUT.match(message):
        return profile.target == "webgl1"
    if Complaint.PASTING.match(message):
        # Newer releases complain at the #define, even if the macro is never used.
        return _defines_unused_macro(line, context)
    if Complaint.BIG_LITERAL.match(message) and profile.is_webgl_100 and tokens:
        return True
    # glslang reads numbers and quotes even in skipped branches and in macros that are never used.
    return Complaint.BAD_TOKEN.match(message) is not None and not _has_bad_token(context)


def _has_bad_token(context: RuleContext) -> bool:
    bad = r"0[xX](?:\b|0*[1-9a-fA-F][0-9a-fA-F]{8})|(?:\d{10,}+|0[0-7]*+[89]\d*+)(?![.eE])"
    texts = [item.declaration.text for item in context.unit.items]
    directives = (each for each, _ in context.unit.directives)
    texts += [each.argument for each in directives if each.name not in ("define", "pragma")]
    return any(re.search(rf'"|(?<![\w.])(?:{bad})', text) for text in texts)


def _defines_unused_macro(line: int, context: RuleContext) -> bool:
    directives = context.unit.directives
    macro = next((each for each, start in reversed(directives) if start <= line), None)
    if macro is None or macro.name != "define" or macro.subject in context.bundle.code_names:
        return False
    readers = (each for each, _ in directives if each.name in ("define", "if", "elif"))
    return not any(macro.subject in each.names for each in readers if each is not macro)
