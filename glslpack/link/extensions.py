"""Moves top-level `#extension` lines ahead of all code, each under its own conditions."""

from dataclasses import dataclass, field

from glslpack.link.bundle import GENERATED_PREFIX, Bundle, BundlePart, generated, open_world
from glslpack.syntax.outline import BRANCHES, OPENERS, CodeLines, Directive
from glslpack.syntax.tokens import NAME


@dataclass(eq=False, repr=False)
class _LiveDirective:
    """A directive that survives pruning, and the tests of the open conditionals around it."""

    index: int
    directive: Directive
    around: list[list["_LiveDirective"]] = field(default_factory=list)


def hoist_extensions(bundle: Bundle) -> Bundle:
    """The bundle with its late `#extension` lines, and what decides them, ahead of the code."""
    if not any(part.depth == 0 for _, part in bundle.directives("extension")):
        return bundle
    first_code, anchor = _start_of_code(bundle)
    directives = [kept for kept in _pruned_directives(bundle) if kept.index >= anchor]
    moved = [
        late
        for late in directives
        if late.directive.name == "extension" and bundle.parts[late.index].depth == 0
    ]
    if not moved or moved[-1].index < first_code:
        return bundle
    copied, shadowed = _with_dependencies(moved, directives[: directives.index(moved[-1])])

    # Macros that the conditions rely on are defined early under other names, so that the
    # original definitions still find the state that they expect.
    def shadow(name: str) -> str:
        return f"{GENERATED_PREFIX}EARLY_{name.strip('_')}" if name in shadowed else name

    prelude: list[BundlePart] = []
    for name in sorted(shadowed):
        prelude += generated(
            f"#ifdef {name}\n#define {shadow(name)} {name}\n#endif\n", bundle.entry
        )
    for live in copied:
        part, directive = bundle.parts[live.index], live.directive
        if directive.name == "extension":
            prelude.append(part)
        else:
            argument = NAME.sub(lambda name: shadow(name[0]), directive.argument)
            text = f"#{directive.name} {argument}".rstrip() + "\n"
            if directive.name == "define":
                # A host may have defined this macro too, and the copy above has then taken it over.
                text = f"#undef {shadow(directive.subject)}\n{text}"
            prelude += generated(text, part.inclusion, directive.line)
    parts = list(bundle.parts)
    for live in moved:
        parts[live.index] = parts[live.index].blanked()
    return bundle.with_parts([*parts[:anchor], *prelude, *parts[anchor:]])


def _start_of_code(bundle: Bundle) -> tuple[int, int]:
    """The index of the first code, and of the outermost conditional around it."""
    openers: list[int] = []
    for index, part in enumerate(bundle.parts):
        piece = part.piece
        if isinstance(piece, CodeLines):
            if part.is_live and not piece.is_blank:
                return index, openers[0] if openers else index
        elif piece.name in OPENERS:
            openers.append(index)
        elif piece.name == "endif":
            openers.pop()
    return len(bundle.parts), len(bundle.parts)


def _pruned_directives(bundle: Bundle) -> list[_LiveDirective]:
    """The directives that are left once every condition that is not open has been decided."""
    version = None if bundle.has_open_version else bundle.stated_version
    preprocessor = open_world(bundle.closed_macros, version)
    directives: list[_LiveDirective] = []
    around: list[list[_LiveDirective]] = []
    residues = (result.residue for result in preprocessor.run(part.piece for part in bundle.parts))
    for index, left in enumerate(residues):
        if not isinstance(left, Directive):
            continue
        directives.append(live := _LiveDirective(index, left, around))
        if left.name in OPENERS:
            around = [*around, [live]]
        elif left.name in BRANCHES or left.name == "endif":
            around[-1].append(live)
            around = around[:-1] if left.name == "endif" else around
    return directives


def _with_dependencies(
    moved: list[_LiveDirective], earlier: list[_LiveDirective]
) -> tuple[list[_LiveDirective], set[str]]:
    """The directives to copy, and the names of the macros that those define.

    To be copied are the moved directives, their conditionals, and the definitions that those read.
    """
    copied: dict[int, _LiveDirective] = {}
    shadowed: set[str] = set()
    pending = list(moved)
    while pending:
        live = pending.pop()
        if live.index in copied:
            continue
        copied[live.index] = live
        pending += [test for conditional in live.around for test in conditional]
        for other in earlier:
            name, subject = other.directive.name, other.directive.subject
            if name in ("define", "undef") and subject in live.directive.names:
                shadowed.add(subject)
                pending.append(other)
    return [copied[index] for index in sorted(copied)], shadowed
