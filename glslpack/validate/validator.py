"""Validates a batch with glslang or the built-in checker, and with glslpack's own rules.

glslang is the fast path. It gives only lines, so for a WebGL shader that it refuses, the checker
says where and why.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from glslpack.diagnostics import Code, Diagnostic, has_errors
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.parser import deep_recursion
from glslpack.validate import glslang, spirv
from glslpack.validate.builtin import run_checker
from glslpack.validate.differences import is_beyond_glslang, unexcused
from glslpack.validate.glslang import BUILTIN, Message
from glslpack.validate.hints import with_hints
from glslpack.validate.masking import MASK, text_to_validate, with_default_version
from glslpack.validate.messages import read_messages, read_spirv_messages
from glslpack.validate.places import Located
from glslpack.validate.rules import check_rules
from glslpack.validate.rules.context import RuleContext

# The rules that need no parse to be sure.
_LEXICAL = (Code.WRONG_VERSION, Code.RESERVED_WORD, Code.NUMBER_SUFFIX)


class Verdict(NamedTuple):
    """What validation says of one shader."""

    diagnostics: list[Diagnostic]
    spirv: bytes = b""
    """The module, if the shader was validated by compiling it."""


@deep_recursion()
def validate(
    contexts: Sequence[RuleContext], validator: str, resolver: IncludeResolver, compiler: str | None
) -> list[Verdict]:
    """The verdict on each shader. Raises GlslpackError if a program does not work.

    `validator` is glslang's path or BUILTIN, which starts no process. `compiler` judges the
    shaders that become SPIR-V.
    """
    contexts = [with_default_version(each) for each in contexts]
    asked = [] if validator == BUILTIN else [each for each in contexts if not each.is_spirv]
    batches = (
        [each for each in asked if each.profile.is_webgl and not is_beyond_glslang(each)],
        [each for each in asked if not each.profile.is_webgl],
    )
    said: dict[RuleContext, list[Message]] = {}
    with ExitStack() as stack:
        runs = [
            (batch, stack.enter_context(_start(batch, validator))) for batch in batches if batch
        ]
        by_rules = [check_rules(context) for context in contexts]
        for batch, running in runs:
            said.update(zip(batch, running.messages(), strict=True))
    verdicts = dict(zip(contexts, by_rules, strict=True))
    to_compile = [e for e, own in verdicts.items() if e.is_spirv and not _is_refused(own)]
    compiled = _compile(to_compile, compiler) if compiler and to_compile else {}

    def verdict(context: RuleContext, own: list[Diagnostic]) -> Verdict:
        if module := compiled.get(context):
            # The compiler also links, and says with no line what the rules have placed.
            messages = [each for each in module.messages if each.line or not has_errors(own)]
            faults = read_spirv_messages(messages, context.bundle)
        else:
            faults = _judge(context, said.get(context), validator, own)
        found = _combine(own, with_hints(faults, context, resolver))
        return Verdict(found, module.data if module else b"")

    return [verdict(each, verdicts[each]) for each in contexts]


def _compile(contexts: Sequence[RuleContext], compiler: str) -> dict[RuleContext, spirv.Module]:
    def run(batch: Sequence[RuleContext], **options: bool) -> dict[RuleContext, spirv.Module]:
        inputs = [
            spirv.Input(
                text_to_validate(each, **options),
                each.bundle.stage,
                each.target if each.is_vulkan else "opengl",
            )
            for each in batch
        ]
        return dict(zip(batch, spirv.compile_modules(compiler, inputs), strict=True))

    modules = run(contexts)
    shifted = [e for e in contexts if modules[e].messages and any(e.bundle.directives("line"))]
    for each, again in run(shifted, follow_line_directives=False).items():
        modules[each] = modules[each]._replace(messages=again.messages or modules[each].messages)
    return modules


def _is_refused(by_rules: list[Diagnostic]) -> bool:
    return any(each.code == Code.WRONG_VERSION for each in by_rules)


def _start(batch: Sequence[RuleContext], validator: str, **options: bool) -> glslang.Run:
    inputs = [glslang.Input(text_to_validate(each, **options), each.bundle.stage) for each in batch]
    return glslang.Run(validator, inputs, own_limits=batch[0].profile.is_webgl)


def _judge(
    context: RuleContext, messages: list[Message] | None, validator: str, own: list[Diagnostic]
) -> list[Located]:
    """The language's faults. `messages` is None if glslang was not asked."""
    if context.profile.is_webgl:
        if messages is None:
            return run_checker(context)
        if any(each.is_error for each in messages):
            found = run_checker(context)
            if has_errors(each.diagnostic for each in found):
                return found
    elif messages is None:
        return [] if _is_refused(own) else [_not_validated(context)]
    messages = _true_to_source(messages, context, validator)
    if context.profile.is_webgl:
        messages = list(unexcused(messages, context))
    return read_messages(messages, context.bundle)


def _not_validated(context: RuleContext) -> Located:
    message = f"shaders for the target {context.target} were not validated: that takes glslang"
    help = glslang.install_help()
    return Located(Diagnostic("warning", Code.NOT_VALIDATED, message, help=help), None)


def _true_to_source(messages: list[Message], context: RuleContext, validator: str) -> list[Message]:
    """The messages with the bundle's own line numbers and names."""
    if messages and any(context.bundle.directives("line")):
        # Those numbers followed #line. Ask again without it, to learn the true ones.
        with _start([context], validator, follow_line_directives=False) as running:
            (again,) = running.messages()
        if [each.text for each in again] == [each.text for each in messages]:
            messages = again
    return [
        each._replace(token=each.token.replace(MASK, ""), text=each.text.replace(MASK, ""))
        for each in dict.fromkeys(messages)
    ]


def _combine(by_rules: list[Diagnostic], faults: list[Diagnostic]) -> list[Diagnostic]:
    """One list, in source order."""
    if any(each.is_error and each.code in (Code.SYNTAX, Code.PREPROCESSOR) for each in faults):
        # In code that does not parse, most of the rules' findings are guesses.
        by_rules = [each for each in by_rules if each.code in _LEXICAL]
    # Where both find fault with a line, the rule has the better message.
    covered = {(each.file, each.line) for each in by_rules if each.is_error and each.column}
    found = [each for each in faults if (each.file, each.line) not in covered] + by_rules
    files = {file: index for index, file in enumerate(dict.fromkeys(d.file for d in found))}
    return sorted(found, key=lambda each: (files[each.file], each.line or 0, each.column or 0))
