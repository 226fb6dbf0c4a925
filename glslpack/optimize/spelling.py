"""Spells opaque code and directives compactly, token by token."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from glslpack.optimize.parts import TopLevelPart
from glslpack.optimize.rewrites.literals import shortest
from glslpack.syntax.outline import Directive
from glslpack.syntax.preprocessor import sole_test
from glslpack.syntax.tokens import KEYWORDS, TOKEN, is_name, is_number, join_tokens

_SIGNS = ("+", "-", "++", "--")
_OPERATORS = tuple("+-*/")


class Speller:
    """Joins tokens with only the spaces that they need once their macros are expanded.

    Mesa's preprocessor writes its result as text, in which a macro's tokens fuse with those
    beside it. The numbers in `fixed` keep their spelling.
    """

    def __init__(self, parts: Iterable[TopLevelPart], macros: Set[str], fixed: Set[str]) -> None:
        self._macros = macros
        self._fixed = fixed
        self._has_operator_macros = any(_passes_operator(p) for p in parts if not p.is_clear)

    def code(
        self, tokens: Sequence[str], names: Mapping[str, str], own: Set[str] = frozenset()
    ) -> str:
        """Joins tokens, renamed by `names`. `own` holds the parameters of the macro they are in."""
        runs: list[list[str]] = [[]]
        # For each open parenthesis, whether a keyword stands before it, and so no macro.
        are_plain: list[bool] = []
        ends_call = False
        for before, token in itertools.pairwise(["", *tokens]):
            if (
                (ends_call and (is_name(token) or is_number(token)))
                or (before in ("+", "-") and (token in self._macros or token in own))
                or (token in _SIGNS and self._has_operator_macros)
            ):
                runs.append([])
            if token == "(":
                are_plain.append(before in KEYWORDS)
            ends_call = token == ")" and not (are_plain and are_plain.pop())
            may_shorten = is_number(token) and token not in self._fixed
            runs[-1].append(shortest(token) if may_shorten else names.get(token, token))
        return " ".join(map(join_tokens, filter(None, runs)))

    def directive(
        self, directive: Directive, names: Mapping[str, str], spare: Iterator[str]
    ) -> str:
        """The shortest text of a directive. A macro's parameters take their names from `spare`."""
        name, argument = directive.name, directive.argument
        subject, wants_defined = sole_test(directive)
        if macro := directive.macro:
            renamed = dict(zip(macro.parameters or (), spare, strict=False))
            body = self.code(macro.body, {**names, **renamed}, renamed.keys())
            gap = " " if macro.parameters is None else f"({','.join(renamed.values())})"
            argument = names.get(macro.name, macro.name) + gap + body
        elif name == "if" and subject:
            name, argument = "ifdef" if wants_defined else "ifndef", names.get(subject, subject)
        elif name in ("if", "elif", "ifdef", "ifndef", "undef"):
            argument = self.code(TOKEN.findall(argument), names)
        elif name in ("version", "extension"):
            argument = " ".join(argument.split())
        return f"#{name} {argument}".rstrip()


def _passes_operator(part: TopLevelPart) -> bool:
    """Whether a macro's body or argument ends in an operator, which a sign could fuse with."""
    bodies = [define.argument for define in part.defines]
    return any(body.rstrip().endswith(_OPERATORS) for body in bodies) or any(
        token in _OPERATORS and after in ",)"
        for text in (part.code, *bodies)
        for token, after in itertools.pairwise(TOKEN.findall(text))
    )
