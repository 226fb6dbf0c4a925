"""Validates a batch: glslang in one process, and glslpack's own rules while it runs."""

from collections.abc import Sequence

from glslpack.diagnostics import Code, Diagnostic
from glslpack.source.resolver import IncludeResolver
from glslpack.validate import glslang
from glslpack.validate.advice import advise
from glslpack.validate.causes import find_cause
from glslpack.validate.differences import appeal
from glslpack.validate.expansion import expanded, needs_expanding
from glslpack.validate.masking import MASK, text_to_validate, with_default_version
from glslpack.validate.messages import translate
from glslpack.validate.porting import with_porting_help
from glslpack.validate.rules import check_rules
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.stages import with_stage_help
from glslpack.validate.three_advice import with_three_help


def validate(
    subjects: Sequence[RuleContext], validator: str, resolver: IncludeResolver
) -> list[list[Diagnostic]]:
    """The diagnostics of each subject. Raises GlslpackError if the validator does not work."""
    if not subjects:
        return []
    subjects = [with_default_version(each) for each in subjects]
    inputs = [glslang.Input(text_to_validate(s.bundle, s.target), s.bundle.stage) for s in subjects]
    with glslang.Run(validator, inputs) as running:
        by_rules = [check_rules(subject) for subject in subjects]
        by_glslang = running.messages()
    results = []
    for subject, own, messages in zip(subjects, by_rules, by_glslang, strict=True):
        found = _combine(own, _true_to_source(messages, subject, validator), subject)
        helped = (
            with_porting_help(with_stage_help(each, subject.bundle), subject.profile)
            for each in found
        )
        advised = [advise(each, subject.bundle, resolver) for each in helped]
        if subject.host.resolves_angle_includes:
            advised = [with_three_help(each, subject.bundle) for each in advised]
        results.append(advised)
    return results


def _true_to_source(
    messages: list[glslang.Message], subject: RuleContext, validator: str
) -> list[glslang.Message]:
    """The messages with the bundle's own line numbers and names."""

    def ask(*, follow_line_directives: bool) -> list[glslang.Message]:
        bundle = subject.bundle
        text = text_to_validate(
            bundle, subject.target, follow_line_directives=follow_line_directives
        )
        return glslang.run(validator, [glslang.Input(text, bundle.stage)])[0]

    if needs_expanding(messages, subject):
        subject = expanded(subject)
        messages = ask(follow_line_directives=True)
    if messages and any(subject.bundle.directives("line")):
        # Those numbers followed #line. Ask again without it, to learn the true ones.
        again = ask(follow_line_directives=False)
        if [each.text for each in again] == [each.text for each in messages]:
            messages = again
    return [
        each._replace(token=each.token.replace(MASK, ""), text=each.text.replace(MASK, ""))
        for each in messages
    ]


def _combine(
    own: list[Diagnostic], messages: list[glslang.Message], subject: RuleContext
) -> list[Diagnostic]:
    standing = []
    for message in dict.fromkeys(messages):
        if (verdict := appeal(message, subject)) is None:
            standing.append(message)
        else:
            own = [*own, *verdict]
    causes = []
    if cause := find_cause(standing, subject.bundle):
        standing, causes = [each for each in standing if (each.line or 0) < cause[0]], [cause[1]]
    if any(each.is_error and each.text != glslang.CUT_SHORT for each in standing):
        standing = [each for each in standing if each.text != glslang.CUT_SHORT]
    own, from_glslang = list(dict.fromkeys(own)), translate(standing, subject.bundle) + causes
    if any(each.code in (Code.SYNTAX, Code.PREPROCESSOR) for each in from_glslang):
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
