"""Declares once each uniform, input, output or block that several modules declare."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, replace
from typing import NamedTuple

from glslpack.diagnostics import Code, Diagnostic, Related, Span
from glslpack.link.branches import are_exclusive, implies
from glslpack.link.bundle import GENERATED_PREFIX, Bundle, BundlePart
from glslpack.link.declarators import top_level_text
from glslpack.link.modules.table import ModuleTable
from glslpack.semantics.global_types import GlobalTypes
from glslpack.semantics.layouts import layout_entries
from glslpack.syntax.declarations import TOP_LEVEL, scan_declaration, shared_declaration
from glslpack.syntax.origins import Extent
from glslpack.syntax.outline import CodeLines, outline
from glslpack.syntax.qualifiers import INTERFACE_STORAGE, PRECISIONS
from glslpack.syntax.scopes import declarations_in
from glslpack.syntax.tokens import NAME, TOKEN, names_in, split_at_commas


@dataclass(eq=False)
class _Variable:
    """One name of a top-level declaration, or a whole block or struct."""

    name: str
    text: str
    """A declaration of it alone."""
    part: BundlePart
    start: int
    block_storage: str
    """For a block, `in`, `out` or the like: an input and an output may have one name."""
    replacement: str | None = None

    @property
    def span(self) -> Span:
        return self.part.span((self.start, self.start + len(self.name)))


class SharedInterface(NamedTuple):
    """A bundle in which each of some names is declared once."""

    bundle: Bundle
    faults: list[Diagnostic]
    twins: list[tuple[str, str]]
    """Pairs of bundle names for one source name, such as a struct's, that caused a fault."""


def with_one_interface(bundle: Bundle, table: ModuleTable, names: Set[str]) -> SharedInterface:
    """Drops the later declarations of these names. The one that stays gets the entry's wording."""
    statements = {
        (index, extent): variables
        for index, part in enumerate(bundle.parts if names else ())
        if part.is_live and isinstance(part.piece, CodeLines) and names & part.piece.names
        for extent, variables in _statements(part, names)
    }
    by_name: dict[tuple[str, str], list[_Variable]] = defaultdict(list)
    for variable in (v for variables in statements.values() for v in variables if v.name in names):
        by_name[variable.name, variable.block_storage].append(variable)
    types = functools.cache(lambda: GlobalTypes(bundle.unit))
    faults, twins = [], []
    for number, variables in enumerate(by_name.values(), 1):
        of_entry = [v for v in variables if table.owner(v.part.inclusion) is table.root]
        for variable in (variable for variable in variables if variable not in of_entry):
            here = variable.part.branches
            models = [m for m in of_entry if not are_exclusive(m.part.branches, here)]
            models = models or [
                v for v in variables[:1] if not are_exclusive(v.part.branches, here)
            ]
            if not models or variable.text in (model.text for model in models):
                continue
            expand = types().expand
            text = expand(variable.text)
            if model := next((m for m in models if _fits(text, expand(m.text))), None):
                variable.replacement = model.text
            else:
                faults.append(_mismatch_error(variable, models[0], bundle.written_names))
                twins += _twins(text, expand(models[0].text), bundle.written_names)
        _keep_first(variables, f"{GENERATED_PREFIX}DECLARED_{number}")
    return SharedInterface(_rewritten(bundle, statements), faults, twins)


def _rewritten(bundle: Bundle, statements: Mapping[tuple[int, Extent], list[_Variable]]) -> Bundle:
    """The bundle with each variable's replacement. A statement is given by its part and range."""
    edits: dict[int, list[tuple[int, int, str]]] = defaultdict(list)
    for (index, extent), variables in statements.items():
        if any(variable.replacement is not None for variable in variables):
            texts = (v.text if v.replacement is None else v.replacement for v in variables)
            lines = "\n" * bundle.parts[index].piece.text.count("\n", *extent)
            edits[index].append((*extent, " ".join(filter(None, texts)) + lines))
    parts = (
        _outlined(part.edited(edits[index])) if index in edits else [part]
        for index, part in enumerate(bundle.parts)
    )
    return bundle.with_parts(part for group in parts for part in group) if edits else bundle


def _statements(part: BundlePart, names: Set[str]) -> Iterator[tuple[Extent, list[_Variable]]]:
    """The range of each whole top-level declaration of one of the names, and all it declares."""
    assert isinstance(part.piece, CodeLines)
    code, end = top_level_text(part.piece, part.depth), 0
    for token in declarations_in(code):
        start, first = token.specifiers
        is_wanted = token.name in names and token.scope == "global"
        if not is_wanted or token.declares == "function" or start < end:
            continue
        if not (stop := scan_declaration(code, start, TOP_LEVEL)[0]):
            continue
        end, variables = stop, []
        is_whole = token.declares in ("block", "struct")
        specifiers, rest = code[start:first], code[first : end - 1]
        words = INTERFACE_STORAGE & names_in(specifiers) if token.declares == "block" else ()
        for declarator in [rest] if is_whole else split_at_commas(rest):
            if name := NAME.search(declarator):
                text = " ".join(f"{specifiers} {declarator};".split())
                variables.append(
                    _Variable(name[0], text, part, first + name.start(), "".join(words))
                )
            first += len(declarator) + 1
        yield (start, end), variables


def _keep_first(variables: Iterable[_Variable], guard: str) -> None:
    """Drops each declaration that follows another, and guards those that only may."""
    kept: list[_Variable] = []
    needs_guard = False
    for variable in variables:
        here = variable.part.branches
        if any(implies(here, earlier.part.branches) for earlier in kept):
            variable.replacement = ""
            continue
        needs_guard |= not all(are_exclusive(here, earlier.part.branches) for earlier in kept)
        kept.append(variable)
    for variable in kept if needs_guard else ():
        text = variable.replacement or variable.text
        variable.replacement = f"\n#ifndef {guard}\n#define {guard}\n{text}\n#endif\n"


def _fits(declaration: str, model: str) -> bool:
    """Whether `model` says all that the declaration does, apart from precision."""
    (type, options), (model_type, model_options) = (
        _type_and_options(declaration),
        _type_and_options(model),
    )
    return type == model_type and options <= model_options


def _twins(declaration: str, model: str, written: Mapping[str, str]) -> list[tuple[str, str]]:
    ours, theirs = NAME.findall(declaration), NAME.findall(model)
    spellings = {written.get(name, name): name for name in theirs}
    pairs = ((name, spellings.get(written[name], name)) for name in ours if name in written)
    return [(name, twin) for name, twin in pairs if name not in theirs and name != twin]


def _type_and_options(text: str) -> tuple[list[str], set[object]]:
    """The tokens that give a declaration its type, and its layout entries and initialiser."""
    qualifiers = shared_declaration(text).specifiers.qualifiers
    words = sorted(word for word in qualifiers if not layout_entries(word))
    tokens = TOKEN.findall(text)[len(TOKEN.findall(" ".join(qualifiers))) : -1]
    end = tokens.index("=") if "=" in tokens and "{" not in tokens[:3] else len(tokens)
    options: set[object] = {entry for word in qualifiers for entry in layout_entries(word)}
    options.update([tuple(tokens[end:])] if tokens[end:] else [])
    return [word for word in (*words, *tokens[:end]) if word not in PRECISIONS], options


def _mismatch_error(
    variable: _Variable, model: _Variable, written: Mapping[str, str]
) -> Diagnostic:
    name = written.get(variable.name, variable.name)
    other = NAME.sub(lambda word: written.get(word[0], word[0]), model.text)
    return variable.part.inclusion.diagnostic(
        variable.span,
        Code.GLSLIFY,
        f"the shader can have only one '{name}', and it is declared differently here",
        related=(Related(f"it is '{other}'", model.span),),
        help="declare it alike in both files, or give one of the two another name",
        symbol=name,
    )


def _outlined(part: BundlePart) -> list[BundlePart]:
    """Splits code into which directives have been written, into one part for each piece."""
    parts, start = [], 0
    for piece in outline(part.piece.text):
        sliced = part.sliced(start, start := start + len(piece.text))
        parts.append(sliced._replace(piece=replace(piece, line=sliced.span((0, 1)).line)))
    return parts
