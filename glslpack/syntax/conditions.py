"""Evaluates the expressions of `#if`, `#elif` and `#line`, whose macros may be unknown."""

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from glslpack.diagnostics import Code
from glslpack.syntax.faults import Fault
from glslpack.syntax.language import MAX_WEBGL_PARENTHESES
from glslpack.syntax.operators import PRECEDENCE, PREFIX, PREFIXES, apply_to_integers, wrap_int
from glslpack.syntax.tokens import TOKEN, integer_value, is_name, is_number, word_set

DEFINED = re.compile(r"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))")
"""`defined(NAME)` or `defined NAME`, with the name in group 1 or 2."""

# The operators that can overflow.
_UNBOUNDED: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "<<": operator.lshift,
}  # fmt: skip
_ONLY_IN_CODE = word_set("? , ^^ ( [ . = ++ --")


class ConditionValue(NamedTuple):
    """The result of evaluating an expression, or a part of one."""

    value: int | None
    """None if it is not known, or the expression is malformed."""
    fault: Fault[str] | None = None
    """What WebGL finds wrong with the expression, placed at one of its words."""
    start: int = 0
    """With `end`, the range of a subexpression. It is set only during evaluation."""
    end: int = 0


def evaluate(
    expanded: str, value_of: Callable[[str], int | None], *, wraps: bool = False
) -> ConditionValue:
    """The value of a macro-expanded expression. `value_of` gives the value of a remaining name.

    Some drivers work in 32 bits and others in 64, and they treat signs differently. A result that
    depends on this is unknown, unless `wraps` asks for the 32-bit arithmetic of browsers.
    """
    tokens = list(TOKEN.finditer(expanded))
    has_unsigned = any(is_number(token[0]) and token[0][-1] in "uU" for token in tokens)
    lowest = 0 if has_unsigned else -(2**31) + 1
    operands: list[ConditionValue] = []
    # The shunting-yard algorithm needs no recursion. Each operator has a level, symbol and offset.
    waiting: list[tuple[int, str, int]] = []

    def push(value: int | None, fault: Fault[str] | None, start: int, end: int) -> None:
        if value is not None and not lowest <= value < 2**31:
            value = wrap_int(value) if wraps else None
        operands.append(ConditionValue(value, fault, start, end))

    def reduce(lowest_level: int) -> None:
        while waiting and waiting[-1][0] >= lowest_level:
            (level, symbol, start), right = waiting.pop(), operands.pop()
            if level == PREFIX:
                value = None if right.value is None else int(PREFIXES[symbol](right.value))
                push(value, right.fault, start, right.end)
            else:
                left = operands.pop()
                fault = _operation_fault(symbol, left, right, expanded)
                push(_apply(symbol, left.value, right.value, wraps), fault, left.start, right.end)

    wants_operand, too_large = True, None
    for token in tokens:
        word = token[0]
        if wants_operand and (word == "(" or word in PREFIXES):
            waiting.append((0 if word == "(" else PREFIX, word, token.start()))
            if len(waiting) > MAX_WEBGL_PARENTHESES:
                message = "this expression nests too deep for WebGL"
                too_large = directive_fault("", message, "remove the signs that change nothing")
        elif wants_operand and is_name(word):
            help = f"define it above or with -D {word}=0, or test it with defined({word})"
            fault = directive_fault(word, f"'{word}' is not a defined macro", help)
            push(value_of(word), fault, *token.span())
            wants_operand = False
        elif wants_operand and (number := integer_value(word)) is not None:
            too_large = too_large or (_unsupported(word) if number >= 2**32 else None)
            push(number, None, *token.span())
            wants_operand = False
        elif wants_operand and is_number(word):
            return ConditionValue(None, _unsupported(word))
        elif not wants_operand and word in _ONLY_IN_CODE:
            return ConditionValue(None, _unsupported(expanded.strip()))
        elif not wants_operand and word in PRECEDENCE:
            reduce(PRECEDENCE[word])
            waiting.append((PRECEDENCE[word], word, token.start()))
            wants_operand = True
        elif not wants_operand and word == ")":
            reduce(1)
            if not waiting:
                return _malformed(expanded)
            operands.append(operands.pop()._replace(start=waiting.pop()[2], end=token.end()))
        else:
            return _malformed(expanded)
    if not wants_operand:
        reduce(1)
    if wants_operand or waiting:
        return _malformed(expanded)
    return ConditionValue(operands[0].value, too_large or operands[0].fault)


def split_expressions(expanded: str) -> list[str]:
    """Splits the argument of `#line` into its line number and, if it has one, its file number."""
    before = "("
    for token in TOKEN.finditer(expanded):
        if (before[-1].isalnum() or before == ")") and (token[0][0].isalnum() or token[0] == "("):
            return [expanded[: token.start()], expanded[token.start() :]]
        before = token[0]
    return [expanded]


def directive_fault(word: str, message: str, help: str) -> Fault[str]:
    """A preprocessor error at a word of a directive, or at its name if `word` is empty."""
    return Fault(word, Code.PREPROCESSOR, message, help)


def _malformed(expanded: str) -> ConditionValue:
    shown = " ".join(expanded.split())
    message = f"'{shown}' is not an expression" if shown else "expected an expression"
    help = "to ask whether a macro exists, write defined(NAME)"
    return ConditionValue(None, directive_fault("", message, help))


def _unsupported(text: str) -> Fault[str]:
    help = "the preprocessor has only 32-bit integers, and no '?:'"
    return directive_fault(text, f"the preprocessor cannot work out '{text}'", help)


def _operation_fault(
    symbol: str, left: ConditionValue, right: ConditionValue, text: str
) -> Fault[str] | None:
    """The first fault of an operation. An operand that `&&` or `||` skips has none."""
    if left.fault or symbol == ("||" if left.value else "&&"):
        return left.fault
    if right.fault or right.value is None:
        return right.fault
    is_shift = symbol in ("<<", ">>")
    if not 0 <= right.value < 32 if is_shift else symbol in "/%" and not right.value:
        problem = f"shifts by {right.value}" if is_shift else "divides by zero"
        message = f"'{text[left.start : right.end]}' {problem}"
        return directive_fault(symbol, message, "change the right side")
    return None


def _apply(symbol: str, left: int | None, right: int | None, wraps: bool) -> int | None:
    if symbol == "&&" and 0 in (left, right):
        return 0
    if symbol == "||" and (left or right):
        return 1
    if left is None or right is None:
        return None
    if symbol in ("&&", "||"):
        return int(symbol == "&&")
    if symbol in ("<<", ">>") and left < 0 and not wraps:
        return None
    if symbol == ">>":
        left %= 2**32  # Browsers shift zeros in.
    wrapped = apply_to_integers(symbol, left, right)
    return (
        _UNBOUNDED[symbol](left, right) if wrapped is not None and symbol in _UNBOUNDED else wrapped
    )
