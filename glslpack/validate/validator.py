"""Validates a batch: glslang in one process, and glslpack's own rules while it runs."""

from collections.abc import Sequence

from glslpack.diagnostics import Diagnostic, has_errors
from glslpack.link.finder import Finder
from glslpack.validate import glslang
from glslpack.validate.advice import advise
from glslpack.validate.dialect import target_accepts, text_to_validate
from glslpack.validate.messages import translate
from glslpack.validate.rules import check_rules
from glslpack.validate.rules.subject import Subject


def validate(subjects: Sequence[Subject], validator: str, finder: Finder) -> list[list[Diagnostic]]:
    """The diagnostics of each subject. Raises GlslpackError if the validator does not work."""
    if not subjects:
        return []
    inputs = [
        glslang.Input(text_to_validate(each.bundle, each.target), each.bundle.stage)
        for each in subjects
    ]
    with glslang.Run(validator, inputs) as running:
        by_rules = [check_rules(subject) for subject in subjects]
        by_glslang = running.messages()
    results = []
    for subject, own, messages in zip(subjects, by_rules, by_glslang, strict=True):
        found = _locate(messages, subject, validator)
        # In code that does not parse, the rules' findings are guesses.
        if not any(each.code in ("syntax", "preprocessor") for each in found):
            found = _combine(own, found)
        results.append([advise(each, subject.bundle, finder) for each in found])
    return results


def _locate(messages: list[glslang.Message], subject: Subject, validator: str) -> list[Diagnostic]:
    bundle, target = subject.bundle, subject.target
    if messages and any(bundle.directives("line")):
        # Those numbers followed #line. Ask again without it, to learn the true ones.
        text = text_to_validate(bundle, target, follow_line_directives=False)
        again = glslang.run(validator, [glslang.Input(text, bundle.stage)])[0]
        if [each.text for each in again] == [each.text for each in messages]:
            messages = again
    return translate((m for m in messages if not target_accepts(m, bundle, target)), bundle)


def _combine(own: list[Diagnostic], from_glslang: list[Diagnostic]) -> list[Diagnostic]:
    """Where both find fault with a line, the rule has the better message."""
    covered = {(each.file, each.line) for each in own if each.is_error and each.column}
    rest = [each for each in from_glslang if (each.file, each.line) not in covered]
    return rest + own if has_errors(rest) else own + rest
