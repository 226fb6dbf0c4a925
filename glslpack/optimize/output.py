"""Turns rewritten parts into the text of a minified bundle."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from glslpack.link.bundle import Bundle, Placed, generated
from glslpack.optimize.assumptions import Assumptions
from glslpack.optimize.parts import Part, Partition, licence_comments
from glslpack.optimize.renaming import Renamer
from glslpack.optimize.reserved_names import ReservedNames, parameters_of
from glslpack.optimize.spelling import spell_code, spell_directive
from glslpack.syntax import tree
from glslpack.syntax.outline import Text
from glslpack.syntax.printer import to_tokens
from glslpack.syntax.tokens import TOKEN, join_tokens

# Some text, and the piece of source at which it starts.
_Text = tuple[str, Placed]


def write(
    bundle: Bundle,
    parts: Sequence[Part],
    partition: Partition,
    reserved: ReservedNames,
    assumptions: Assumptions,
) -> Bundle:
    tokens = {part: _tokens_of(part) for part in parts}
    renamer = Renamer(tokens, reserved, _injectable_names(partition, assumptions))
    lines = _as_lines(_texts(tokens, partition, renamer, assumptions))
    if not lines:
        return bundle.with_parts([])
    notices = {
        text: each
        for each, _, _ in partition.fragments
        for text in licence_comments(each.piece.text)
    }
    numbers = [(f"#define {renamer.globals[each]} {each}", lines[0][1]) for each in renamer.numbers]
    after_version = int(lines[0][0].startswith("#version"))
    lines[after_version:after_version] = [*notices.items(), *numbers]
    written = [
        each
        for text, placed in lines
        for each in generated(text + "\n", placed.inclusion, placed.piece.line)
    ]
    last = written[-1]
    if isinstance(last.piece, Text) and not assumptions.host_names:
        written[-1] = last._replace(piece=Text(last.piece.text.rstrip(), last.piece.line))
    return bundle.with_parts(written)


def _tokens_of(part: Part) -> list[str]:
    if part.is_clear:
        return to_tokens(*part.nodes)
    tokens = TOKEN.findall(part.code)
    for directive in part.directives:
        own = parameters_of(directive)
        tokens += [each for each in TOKEN.findall(directive.argument) if each not in own]
    return tokens


def _injectable_names(partition: Partition, assumptions: Assumptions) -> set[str]:
    """Short names to avoid: a host still injects a macro such as N when its uses are gone."""
    names = (name for part in partition.parts for name in part.names if not assumptions.is_frozen)
    return {name for name in names if len(name) <= 2 and name.isupper()}


def _texts(
    tokens: Mapping[Part, Sequence[str]],
    partition: Partition,
    renamer: Renamer,
    assumptions: Assumptions,
) -> Iterator[_Text]:
    spellings = {part: renamer.of_part(part) for part in tokens}
    macros = partition.macro_names
    is_verbatim = False
    for placed, part, _ in partition.fragments:
        if part is None or (names := spellings.get(part)) is None:
            continue
        piece = placed.piece
        if part.is_clear:
            del spellings[part]
            text = join_tokens(names.get(token, token) for token in tokens[part])
        elif isinstance(piece, Text):
            words = TOKEN.findall(piece.plain)
            if any(isinstance(node, tree.Function) for node in part.nodes):
                words = [word for word in words if word != "in" or word in macros]
            text = piece.plain.strip() if is_verbatim else spell_code(words, names, macros)
        elif piece.name == "define" and piece.subject in assumptions.kept | assumptions.host_names:
            # The host may define it too, which is allowed only with the very same text.
            text = f"#define {piece.argument}"
        else:
            text = spell_directive(piece, names, macros, renamer.for_parameters(piece.names))
            # three.js finds the loop to unroll by its text.
            if piece.name == "pragma" and piece.subject.startswith("unroll_loop_"):
                is_verbatim = piece.subject.endswith("start")
        if text:
            yield text, placed


def _as_lines(texts: Iterable[_Text]) -> list[_Text]:
    """Join texts into lines. Only a directive needs a line of its own."""
    lines: list[tuple[list[str], Placed]] = []
    for text, placed in texts:
        last = lines[-1][0] if lines else ["#"]
        if not (text.startswith("#") or last[0].startswith("#")):
            last.append(text if last[-1][-1] in ";{}" or text[0] in ";{}" else " " + text)
        elif (last, text) == (["#else"], "#endif"):
            last[0] = text
        else:
            lines.append(([text], placed))
    return [("".join(words), placed) for words, placed in lines]
