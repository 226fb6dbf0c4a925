"""Declares once each uniform, input, output or block that several modules declare."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, replace

from glslpack.diagnostics import Code, Diagnostic, Related, Span
from glslpack.link.branches import are_exclusive, implies
from glslpack.link.bundle import GENERATED_PREFIX, Bundle, BundlePart
from glslpack.link.modules.table import ModuleTable
from glslpack.semantics.global_types import GlobalTypes
from glslpack.syntax.declarations import TOP_LEVEL, scan_declaration
from glslpack.syntax.origins import Extent
from glslpack.syntax.outline import CodeLines, outline
from glslpack.syntax.qualifiers import PRECISIONS
from glslpack.syntax.scopes import declarations_in
from glslpack.syntax.tokens import NAME, TOKEN, closing_bracket, split_at_commas


@dataclass(eq=False)
class _Variable:
    """One name of a top-level declaration, or a whole block."""

    name: str
    text: str
    """A declaration of it alone."""
    part: BundlePart
    start: int
    replacement: str | None = None

    @property
    def span(self) -> Span:
        return self.part.span((self.start, self.start + len(self.name)))


def with_one_interface(
    bundle: Bundle, table: ModuleTable, names: Set[str]
) -> tuple[Bundle, list[Diagnostic]]:
    """The bundle without the later declarations of these names, and an error for each misfit.

    The declaration that stays is worded as the entry's is.
    """
    statements = {
        (index, extent): variables
        for index, part in enumerate(bundle.parts if names else ())
        if part.is_live and isinstance(part.piece, CodeLines) and names & part.piece.names
        for extent, variables in _statements(part)
    }
    by_name: dict[str, list[_Variable]] = defaultdict(list)
    for variable in (variable for variables in statements.values() for variable in variables):
        by_name[variable.name] += [variable] if variable.name in names else []
    faults: list[Diagnostic] = []
    for number, variables in enumerate(filter(None, by_name.values()), 1):
        of_entry = [v for v in variables if table.owner(v.part.inclusion) is table.root]
        for variable in variables:
            models = (*of_entry, *variables[:1])
            here = variable.part.branches
            model = next((m for m in models if not are_exclusive(m.part.branches, here)), variable)
            if not _fits(variable.text, model.text, bundle):
                faults.append(_misfit(variable, model))
            elif variable not in of_entry and variable.text != model.text:
                variable.replacement = model.text
        _keep_first(variables, f"{GENERATED_PREFIX}DECLARED_{number}")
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
    return bundle.with_parts(part for group in parts for part in group) if edits else bundle, faults


def _statements(part: BundlePart) -> Iterator[tuple[Extent, list[_Variable]]]:
    """Each whole declaration of uniforms, inputs or outputs, with the variables in it."""
    code, end = part.piece.masked, 0
    for token in declarations_in(code):
        start, first = token.specifiers
        if not token.is_interface or start < end:
            continue
        above = code[:start] if part.depth else ""
        depth = part.depth + sum(map(above.count, "({")) - sum(map(above.count, ")}"))
        if depth > 0 or not (stop := scan_declaration(code, start, TOP_LEVEL)[0]):
            continue
        end, variables = stop, []
        is_whole = token.declares in ("block", "struct")
        specifiers, rest = code[start:first], code[first : end - 1]
        for declarator in [rest] if is_whole else split_at_commas(rest):
            if name := NAME.search(declarator):
                text = " ".join(f"{specifiers} {declarator};".replace("\\\n", "").split())
                variables.append(_Variable(name[0], text, part, first + name.start()))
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


def _fits(declaration: str, model: str, bundle: Bundle) -> bool:
    """Whether `model` says all that the declaration does, apart from precision."""
    if declaration == model:
        return True
    expand = GlobalTypes(bundle.unit).expand
    (type, options), (model_type, model_options) = _read(expand(declaration)), _read(expand(model))
    return type == model_type and options <= model_options


def _read(declaration: str) -> tuple[list[str], set[str]]:
    """A declaration's tokens, and apart from them each key of its layouts and its initialiser."""
    tokens = [token for token in TOKEN.findall(declaration)[:-1] if token not in PRECISIONS]
    options: set[str] = set()
    while "layout" in tokens[:-1] and tokens[(start := tokens.index("layout")) + 1] == "(":
        end = closing_bracket(tokens, start + 1)
        options.update(split_at_commas("".join(tokens[start + 2 : end])))
        del tokens[start : end + 1]
    if "=" in tokens:
        options.add("".join(tokens[(start := tokens.index("=")) :]))
        del tokens[start:]
    return tokens, options


def _misfit(variable: _Variable, model: _Variable) -> Diagnostic:
    return variable.part.inclusion.diagnostic(
        variable.span,
        Code.GLSLIFY,
        f"a shader has only one '{variable.name}', and it is declared differently here",
        related=(Related(f"it is '{model.text}'", model.span),),
        help="declare it alike in both files, or give one of the two another name",
        symbol=variable.name,
    )


def _outlined(part: BundlePart) -> list[BundlePart]:
    """Code into which directives have been written, as one part for each piece."""
    parts, start = [], 0
    for piece in outline(part.piece.text):
        sliced = part.sliced(start, start := start + len(piece.text))
        parts.append(sliced._replace(piece=replace(piece, line=sliced.span((0, 1)).line)))
    return parts
