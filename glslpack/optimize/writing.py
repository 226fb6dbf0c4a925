"""Turns rewritten parts into the text of a minified bundle."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

from glslpack.link.bundle import Bundle, Placed, generated
from glslpack.optimize.declared import declared_names
from glslpack.optimize.parts import Division, Part
from glslpack.optimize.pinning import Pins, parameters_of
from glslpack.optimize.placeholders import MEMBER_MARK, PLACEHOLDER, is_placeholder
from glslpack.optimize.renaming import LocalRenamer, ShortNames
from glslpack.optimize.shaking import licences
from glslpack.optimize.spelling import spell_code, spell_directive
from glslpack.optimize.world import World
from glslpack.syntax import tree
from glslpack.syntax.builtins import is_reserved
from glslpack.syntax.outline import Code, Piece
from glslpack.syntax.printer import to_tokens
from glslpack.syntax.tokens import TOKEN, is_name, join_tokens
from glslpack.syntax.types import is_swizzle


class Writer:
    def __init__(self, parts: Sequence[Part], division: Division, pins: Pins, world: World) -> None:
        self._division, self._pins, self._world = division, pins, world
        self._tokens = {part: _tokens_of(part) for part in parts}
        self._privates = {part: self._private_names(part) for part in parts if not part.is_clear}
        counts = Counter(token for tokens in self._tokens.values() for token in tokens)
        staying = Counter(
            token
            for part, tokens in self._tokens.items()
            for token in tokens
            if is_name(token)
            and not (PLACEHOLDER.match(token) or token in pins.shared)
            and token not in self._privates.get(part, ())
        )
        taken = pins.fixed | staying.keys() | self._injectable_names()
        self._short_names = ShortNames("".join(staying.elements()), taken)
        types, others = _global_placeholders(parts)
        wanted = types | others | pins.shared
        by_frequency = [token for token, _ in counts.most_common() if token in wanted]
        self._names = self._short_names.for_globals(by_frequency, types | pins.exclusive)
        members = (token for token, _ in counts.most_common() if token.startswith(MEMBER_MARK))
        shared = {self._names[name] for name in pins.shared if name in self._names}
        self._members = dict(zip(members, self._short_names.without(shared), strict=False))
        self._shared_names = shared

    def _private_names(self, part: Part) -> list[str]:
        """The local names of an opaque function that no other part can know, commonest first."""
        if not any(isinstance(node, tree.Function) for node in part.nodes):
            return []
        tokens = self._tokens[part]
        members = {after for token, after in itertools.pairwise(tokens) if token == "."}
        private = declared_names(part.code) - self._pins.fixed - self._pins.shared - members
        private -= {name for each in part.directives for name in each.names}
        common = (token for token, _ in Counter(tokens).most_common() if token in private)
        return [name for name in common if not (is_swizzle(name) or is_reserved(name))]

    def _injectable_names(self) -> set[str]:
        """A host still injects a macro such as N when the code that used it is gone."""
        if self._world.is_frozen:
            return set()
        names = (name for part in self._division.parts for name in part.names)
        return {name for name in names if len(name) <= 2 and name.isupper()}

    def write(self, bundle: Bundle) -> Bundle:
        lines: list[tuple[str, Placed]] = []
        for text, placed in self._texts():
            if lines and not text.startswith("#") and not lines[-1][0].startswith("#"):
                gap = " " * (lines[-1][0][-1] not in ";{}" and text[0] not in ";{}")
                lines[-1] = (lines[-1][0] + gap + text, lines[-1][1])
            elif lines and (lines[-1][0], text) == ("#else", "#endif"):
                lines[-1] = (text, placed)
            else:
                lines.append((text, placed))
        after_version = int(bool(lines) and lines[0][0].startswith("#version"))
        fragments = self._division.fragments
        notices = {text: each for each, _, _ in fragments for text in licences(each.piece.text)}
        lines[after_version:after_version] = notices.items()
        written: list[Placed] = []
        for index, (text, placed) in enumerate(lines):
            is_open_ended = index == len(lines) - 1 and text.endswith((";", "}")) and text[0] != "#"
            ending = "" if is_open_ended and not self._world.host_names else "\n"
            written += generated(text + ending, placed.inclusion, placed.piece.line)
        return bundle.with_parts(written)

    def _texts(self) -> Iterator[tuple[str, Placed]]:
        waiting = set(self._tokens)
        is_verbatim = False
        for placed, part, _ in self._division.fragments:
            piece = placed.piece
            if part is None or part not in waiting:
                continue
            if part.is_clear:
                waiting.remove(part)
                text = self._clear_text(part)
            elif isinstance(piece, Code) and is_verbatim:
                text = piece.plain.strip()
            else:
                text = self._opaque_text(piece, part)
                # three.js finds the loop to unroll by its text.
                if text.startswith("#pragma unroll_loop_"):
                    is_verbatim = text.endswith("start")
            if text:
                yield text, placed

    def _clear_text(self, part: Part) -> str:
        own: dict[str, str] = {}
        for node in part.nodes:
            if isinstance(node, tree.Function):
                own |= LocalRenamer(node).choose(self._short_names, self._names)
        names, members = self._names, self._members
        return join_tokens(
            own.get(token) or names.get(token) or members.get(token, token)
            for token in self._tokens[part]
        )

    def _opaque_text(self, piece: Piece, part: Part) -> str:
        macros = self._division.macro_names
        spare = self._short_names.without(self._shared_names)
        if isinstance(piece, Code):
            names = self._names | dict(zip(self._privates[part], spare, strict=False))
            return spell_code(TOKEN.findall(piece.plain), names, macros)
        if piece.name == "define" and piece.subject in self._world.kept | self._world.host_names:
            # The host may define it too, which is allowed only with the very same text.
            return f"#define {piece.argument}"
        return spell_directive(piece, self._names, macros, spare)


def _tokens_of(part: Part) -> list[str]:
    if part.is_clear:
        return to_tokens(*part.nodes)
    tokens = TOKEN.findall(part.code)
    for directive in part.directives:
        own = parameters_of(directive)
        tokens += [each for each in TOKEN.findall(directive.argument) if each not in own]
    return tokens


def _global_placeholders(parts: Sequence[Part]) -> tuple[set[str], set[str]]:
    """Those of types, which compilers mistake a variable of the same name for, and the others."""
    types: set[str] = set()
    others: set[str] = set()
    for node in (node for part in parts if part.is_clear for node in part.nodes):
        if isinstance(node, tree.Function):
            others.add(node.name)
        elif isinstance(node, tree.Variables):
            others.update(each.name for each in node.declarators)
            types.update(each.name for each in tree.find(node, tree.TypeName))
    return set(filter(is_placeholder, types)), set(filter(is_placeholder, others))
