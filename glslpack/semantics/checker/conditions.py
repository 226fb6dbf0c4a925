"""The expressions of `#if`, `#elif` and `#line`."""

import functools

from glslpack.syntax import tree
from glslpack.syntax.conditions import evaluate
from glslpack.syntax.parser import ParseError, parse_expression
from glslpack.syntax.tokens import NAME, integer_value


class ConditionError(Exception):
    """Says what is wrong with a directive's expression, and at which word if that is known."""

    def __init__(self, message: str, help: str, word: str = "") -> None:
        super().__init__(message)
        self.help, self.word = help, word


@functools.lru_cache(maxsize=1024)
def condition_value(expanded: str) -> int:
    """The value of a macro-expanded expression. Raises ConditionError."""
    # No word is a keyword to the preprocessor.
    plain = NAME.sub(lambda name: "_" * len(name[0]), expanded)
    try:
        return _value(parse_expression(plain), expanded, is_reached=True)
    except ParseError:
        message = f"'{' '.join(expanded.split())}' is not an expression"
        message = message if expanded.strip() else "expected an expression"
        raise ConditionError(
            message, "to ask whether a macro exists, write defined(NAME)"
        ) from None


def _value(node: tree.Expression, text: str, *, is_reached: bool) -> int:
    """As C has it, but an unknown name is an error unless `&&` or `||` skips it."""
    word = text[slice(*node.extent)].strip()
    match node:
        case tree.Name():
            if is_reached:
                name = word.strip("() ")
                help = f"define it above or with -D {name}=0, or test it with defined({name})"
                raise ConditionError(f"'{name}' is not a defined macro", help, name)
            return 0
        case tree.Literal() if (value := integer_value(node.text)) is not None and value < 2**32:
            return value
        case tree.Unary(operator="+" | "-" | "~" | "!"):
            operand = _value(node.operand, text, is_reached=is_reached)
            return evaluate(f"{node.operator}({operand})", lambda name: None, wraps=True) or 0
        case tree.Binary() if node.operator not in (",", "^^"):
            left = _value(node.left, text, is_reached=is_reached)
            is_skipped = node.operator == ("||" if left else "&&")
            right = _value(node.right, text, is_reached=is_reached and not is_skipped)
            is_shift = node.operator in ("<<", ">>")
            if is_reached and (
                not 0 <= right < 32 if is_shift else node.operator in "/%" and not right
            ):
                problem = f"shifts by {right}" if is_shift else "divides by zero"
                raise ConditionError(f"'{word}' {problem}", "change the right side", node.operator)
            return (
                evaluate(f"({left}) {node.operator} ({right})", lambda name: None, wraps=True) or 0
            )
    help = "the preprocessor has only 32-bit integers, and no '?:'"
    raise ConditionError(f"the preprocessor cannot work out '{word}'", help, word)
