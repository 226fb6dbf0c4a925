"""Validates a batch: glslang in one process, and glslpack's own rules while it runs."""

from collections.abc import Sequence

from glslpack.diagnostics import Code, Diagnostic
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.parser import deep_recursion
from glslpack.validate import glslang
from glslpack.validate.causes import find_cause
from glslpack.validate.differences import overrule
from glslpack.validate.hints import with_hints, with_host_hints
from glslpack.validate.masking import (
    MASK,
    expanded,
    needs_expanding,
    text_to_validate,
    with_default_version,
)
from glslpack.validate.messages import Complaint, read_message
from glslpack.validate.rules import check_rules
from glslpack.validate.rules.context import RuleContext


@deep_recursion()
def validate(
    contexts: Sequence[RuleContext], validator: str, resolver: IncludeResolver
) -> list[list[Diagnostic]]:
    """The diagnostics of each shader. Raises GlslpackError if the validator does not work."""
    if not contexts:
        return []
    contexts = [with_default_version(each) for each in contexts]
    if validator == glslang.BUILTIN:
        message = "the shaders were not validated, because glslangValidator was not found"
        help = f"install it: {glslang.install_command()}"
        return [[Diagnostic("warning", Code.NOT_VALIDATED, message, help=help)] for _ in contexts]
    inputs = [glslang.Input(text_to_validate(each), each.bundle.stage) for each in contexts]
    with glslang.Run(
        validator, inputs, own_limits=all(c.profile.is_webgl for c in contexts)
    ) as running:
        by_rules = [check_rules(context) for context in contexts]
        by_glslang = running.messages()
    return [
        _combine(own, _true_to_source(messages, context, validator), context, resolver)
        for context, own, messages in zip(contexts, by_rules, by_glslang, strict=True)
    ]


def _true_to_source(
    messages: list[glslang.Message], context: RuleContext, validator: str
) -> list[glslang.Message]:
    """The messages with the bundle's own line numbers and names."""

    def ask(*, follow_line_directives: bool) -> list[glslang.Message]:
        text = text_to_validate(context, follow_line_directives=follow_line_directives)
        return glslang.run(validator, [glslang.Input(text, context.bundle.stage)])[0]

    if needs_expanding(messages, context):
        context = expanded(context)
        messages = ask(follow_line_directives=True)
    if messages and any(context.bundle.directives("line")):
        # Those numbers followed #line. Ask again without it, to learn the true ones.
        again = ask(follow_line_directives=False)
        if [each.text for each in again] == [each.text for each in messages]:
            messages = again
    return [
        each._replace(token=each.token.replace(MASK, ""), text=each.text.replace(MASK, ""))
        for each in messages
    ]


def _explain(
    messages: list[glslang.Message], context: RuleContext, resolver: IncludeResolver
) -> list[Diagnostic]:
    """The diagnostics for glslang's messages, less those that only follow from another."""
    found: list[tuple[int, Diagnostic]] = []
    if cause := find_cause(messages, context.bundle):
        messages = [each for each in messages if (each.line or 0) < cause[0]]
    if any(each.is_error and not Complaint.CUT_SHORT.match(each) for each in messages):
        messages = [each for each in messages if not Complaint.CUT_SHORT.match(each)]
    by_line: dict[int | None, list[Diagnostic]] = {}
    for message in sorted(messages, key=lambda each: not each.is_error):
        reading = read_message(message, context.bundle)
        diagnostic, earlier = reading.diagnostic, by_line.setdefault(message.line, [])
        # Later complaints about a line mostly follow from the first.
        if not earlier or (diagnostic.code == Code.UNDECLARED and diagnostic not in earlier):
            earlier.append(diagnostic)
            found.append((reading.place.line, with_hints(reading, context, resolver)))
    found += [cause] if cause else []
    return [with_host_hints(each, line, context) for line, each in found]


def _combine(
    own: list[Diagnostic],
    messages: list[glslang.Message],
    context: RuleContext,
    resolver: IncludeResolver,
) -> list[Diagnostic]:
    """One list, in source order, from the rules' diagnostics and glslang's messages."""
    standing = []
    for message in dict.fromkeys(messages):
        if (verdict := overrule(message, context)) is None:
            standing.append(message)
        else:
            own = [*own, *verdict]
    own, from_glslang = list(dict.fromkeys(own)), _explain(standing, context, resolver)
    if any(map(Complaint.SYNTAX.match, standing)) or any(
        each.code in (Code.SYNTAX, Code.PREPROCESSOR) for each in from_glslang
    ):
        # In code that does not parse, most of the rules' findings are guesses.
        own = [
            each
            for each in own
            if each.code in (Code.WRONG_VERSION, Code.RESERVED_WORD, Code.NUMBER_SUFFIX)
        ]
    # Where both find fault with a line, the rule has the better message.
    covered = {(each.file, each.line) for each in own if each.is_error and each.column}
    rest = [each for each in from_glslang if (each.file, each.line) not in covered]
    found = rest + own
    files = list(dict.fromkeys(each.file for each in found))
    return sorted(found, key=lambda each: (files.index(each.file), each.line, each.column or 0))
