"""Decides the final name of everything in a minified bundle."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set

from glslpack.optimize.assumptions import Assumptions
from glslpack.optimize.parts import TopLevelPart
from glslpack.optimize.placeholders import MEMBER_MARK, PLACEHOLDER, is_placeholder
from glslpack.optimize.reserved_names import ReservedNames
from glslpack.optimize.short_names import LETTERS_FOR_GLOBALS, LocalRenamer, ShortNames
from glslpack.semantics.builtins import is_reserved
from glslpack.semantics.types import is_swizzle
from glslpack.syntax import tree
from glslpack.syntax.scopes import declared_names
from glslpack.syntax.tokens import is_name, is_number

# A smaller gain would be lost again in gzip.
_LEAST_GAIN_OF_A_MACRO = 16


class Renamer:
    """Chooses the short names of globals, members and locals, the commonest first."""

    def __init__(
        self,
        tokens: Mapping[TopLevelPart, Sequence[str]],
        reserved: ReservedNames,
        assumptions: Assumptions,
    ) -> None:
        """`tokens` holds the tokens of every part to be written."""
        self._tokens = tokens
        self._locals = {part: _opaque_locals(part, tokens[part], reserved) for part in tokens}
        staying = {
            token
            for part, part_tokens in tokens.items()
            for token in set(part_tokens)
            if is_name(token)
            and not (PLACEHOLDER.match(token) or token in reserved.shared)
            and token not in self._locals[part]
        }
        taken = reserved.fixed | assumptions.program_macros | staying
        # A host may define a macro such as N for another stage, or after its last use has gone.
        self._short = ShortNames(taken, allows_capitals=assumptions.is_frozen)
        self.numbers = _repeated_numbers(tokens)
        """The literals that get a macro."""
        types, others = _global_placeholders(list(tokens))
        exclusive = types | reserved.exclusive | set(self.numbers)
        wanted = exclusive | others | reserved.shared
        counts = Counter(itertools.chain(*tokens.values()))
        commonest = [token for token, _ in counts.most_common()]
        # While letters last, names go by position, which is the same in each user of a chunk.
        ranked = counts if len(wanted) <= LETTERS_FOR_GLOBALS else commonest
        self.globals = self._short.for_globals([t for t in ranked if t in wanted], exclusive)
        shared = {self.globals[name] for name in reserved.shared if name in self.globals}
        members = (token for token in commonest if token.startswith(MEMBER_MARK))
        self._members = dict(zip(members, self._short.without(shared), strict=False))
        in_macros = (name for part in tokens for name in part.directive_names)
        self._in_macros = {self.globals[name] for name in in_macros if name in self.globals}

    def of_part(self, part: TopLevelPart) -> dict[str, str]:
        """The new spelling of each of a part's tokens that has one."""
        present = set(self._tokens[part])
        names = {t: new for t in present if (new := self.globals.get(t) or self._members.get(t))}
        if not part.is_rewritable:
            spare = self._short.without(self._in_macros | set(names.values()))
            return names | dict(zip(self._locals[part], spare, strict=False))
        for node in part.nodes:
            if isinstance(node, tree.Function):
                names |= LocalRenamer(node).choose(
                    self._short, self.globals, self._in_macros if part.is_enclosed else set()
                )
        return names

    def for_parameters(self, names: Set[str]) -> Iterator[str]:
        """Names for the parameters of a macro in which `names` occur."""
        return self._short.without({self.globals[name] for name in names if name in self.globals})


def _opaque_locals(
    part: TopLevelPart, tokens: Sequence[str], reserved: ReservedNames
) -> dict[str, None]:
    """The local names of an opaque function that no other part can know, commonest first."""
    if part.is_rewritable or not part.is_function:
        return {}
    members = {after for token, after in itertools.pairwise(tokens) if token == "."}
    private = declared_names(part.code) - reserved.fixed - reserved.shared - members
    private -= part.directive_names
    commonest = (token for token, _ in Counter(tokens).most_common() if token in private)
    return dict.fromkeys(name for name in commonest if not (is_swizzle(name) or is_reserved(name)))


def _repeated_numbers(tokens: Mapping[TopLevelPart, Sequence[str]]) -> list[str]:
    counts = Counter(t for part, row in tokens.items() if part.is_clear for t in row if len(t) > 4)
    return [
        token
        for token, count in counts.items()
        if is_number(token)
        and count * (len(token) - 1) - len(f"#define x {token}\n") >= _LEAST_GAIN_OF_A_MACRO
    ]


def _global_placeholders(parts: Sequence[TopLevelPart]) -> tuple[set[str], set[str]]:
    """The placeholders of global types, and those of all other globals.

    They are kept apart because compilers mistake a variable for a type of the same name.
    """
    types: set[str] = set()
    others: set[str] = set()
    for node in (node for part in parts if part.is_clear for node in part.nodes):
        if isinstance(node, tree.Function):
            others.add(node.name)
        elif isinstance(node, tree.Variables):
            others.update(declarator.name for declarator in node.declarators)
            types.update(type.name for type in tree.find(node, tree.TypeName))
    return set(filter(is_placeholder, types)), set(filter(is_placeholder, others))
