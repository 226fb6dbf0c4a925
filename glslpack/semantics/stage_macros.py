"""Finds the macros by which a file that holds several stages selects each of them."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from glslpack.semantics.stages import stage_of_code
from glslpack.syntax.branches import with_tests
from glslpack.syntax.language import Version
from glslpack.syntax.outline import Directive, OutlinePiece, outline
from glslpack.syntax.tokens import TOKEN, is_name

Selection = dict[str, str | None]
"""The value of each macro that chooses between the stages; None leaves one undefined."""

_MAX_TRIALS = 32


class _Outcome(NamedTuple):
    """The `main` and the stage that a selection leaves in the file."""

    selection: Selection
    main_line: int
    stage: str | None
    is_certain: bool
    """Whether both the code and the macro's name show that stage."""


def selections_by_name(
    pieces: Sequence[OutlinePiece], known: Mapping[str, str], entry_points: Collection[str]
) -> dict[str, Selection]:
    """The selection for each stage, using only the `known` macros, which map to their stages."""
    local = _defined(pieces)
    tested: dict[str, str | None] = {}
    is_conditional = []
    for tests, piece in _with_conditions(pieces):
        names = sorted((known.keys() - local) & {name for test in tests for name in test.names})
        tested |= {known[name]: name for name in names}
        if not isinstance(piece, Directive) and not piece.names.isdisjoint(entry_points):
            is_conditional.append(bool(names))
    if len(tested) == 1 and is_conditional == [True, True]:
        tested = {"vert": None, "frag": None} | tested
    # A lone macro that no entry point depends on is an ordinary switch.
    if len(tested) < 2 and not any(is_conditional):
        return {}
    macros = {name: owner for owner, name in tested.items() if name}
    return {
        stage: {name: "1" if owner == stage else None for name, owner in macros.items()}
        for stage in tested
    }


def selections_by_trial(
    pieces: Sequence[OutlinePiece],
    version: Version,
    known: Mapping[str, str],
    entry_points: Collection[str],
    suggests: Callable[[str], str | None],
) -> dict[str, Selection]:
    """The selection for each stage, found by trial; empty unless there are several stages.

    Each macro that a condition tests is defined in turn, and the stage is inferred from the code
    that remains. Failing that, it is the stage that the macro's name `suggests`.
    """
    from glslpack.syntax.unit import preprocess

    trials = []
    for selection in list(_candidates(pieces, entry_points))[:_MAX_TRIALS]:
        values = {name: value for name, value in selection.items() if value is not None}
        lines = "".join(f"#define {name} {value}\n" for name, value in values.items())
        unit = preprocess([*outline(lines), *pieces], version, "frag")
        items = (item for name in entry_points for item in unit.definers.get(name, ()))
        if len(mains := [item for item in items if item.declaration.has_body]) == 1:
            on = [name for name, value in values.items() if value != "0"]
            named, shown = next(filter(None, map(known.get, on)), None), stage_of_code(unit.names)
            suggested = named or (suggests(on[0]) if len(on) == 1 else None)
            line, is_certain = mains[0].first_line - len(values), bool(shown and shown == suggested)
            trials.append(_Outcome(selection, line, named or shown or suggested, is_certain))
    # Code that shows no stage is the fragment shader, if it has a main of its own, or shares one
    # only with code that is certainly another stage.
    taken_mains = {trial.main_line for trial in trials if trial.stage and not trial.is_certain}
    by_stage: dict[str, Selection] = {}
    for trial in trials:
        if trial.stage or trial.main_line not in taken_mains:
            by_stage.setdefault(trial.stage or "frag", trial.selection)
    if len(by_stage) < 2:
        return {}
    chosen = {name for s in by_stage.values() for name, value in s.items() if value is not None}
    return {stage: {n: v for n, v in s.items() if n in chosen} for stage, s in by_stage.items()}


def _candidates(
    pieces: Sequence[OutlinePiece], entry_points: Collection[str]
) -> Iterator[Selection]:
    """The selection with every macro off, and then one for each value that may turn one on."""
    placed = list(_with_conditions(pieces))
    tests = [
        test
        for around, piece in placed
        if not piece.names.isdisjoint(entry_points) or stage_of_code(piece.names)
        for test in around
    ]
    # The file may derive the macro that it tests from one that the host defines.
    names = {name for test in tests for name in test.names}
    for around, piece in placed:
        is_derived = isinstance(piece, Directive) and piece.name == "define"
        tests += around if is_derived and not names.isdisjoint(piece.names) else []
    local = _defined([piece for around, piece in placed if not around])
    off: Selection = {}
    on: dict[tuple[str, str], None] = {}
    for test in dict.fromkeys(test for test in tests if not test.guard):
        words = ["", *(word for word in TOKEN.findall(test.argument) if word not in "()"), "", ""]
        for index, name in enumerate(words):
            if not is_name(name) or name in (*local, "defined") or name.startswith(("GL_", "__")):
                continue
            before, after, other = words[index - 1], *words[index + 1 : index + 3]
            if test.name in ("ifdef", "ifndef") or before == "defined":
                off.setdefault(name, None)
            elif before in ("==", "!=") and is_name(words[index - 2]):
                off.setdefault(name, str(len(off) + 1))  # As in `STAGE == VERTEX`.
                continue
            else:
                off[name] = "0"
            on[name, other if after in ("==", "!=") and other else "1"] = None
    yield off
    yield from (off | {name: off.get(value) or value} for name, value in on)


def _defined(pieces: Sequence[OutlinePiece]) -> set[str]:
    return {p.subject for p in pieces if isinstance(p, Directive) and p.name == "define"}


def _with_conditions(
    pieces: Sequence[OutlinePiece],
) -> Iterator[tuple[list[Directive], OutlinePiece]]:
    """Each piece of code and each `#define`, with the tests that decide whether it is active."""
    for piece, tests in with_tests(pieces):
        if not isinstance(piece, Directive) or piece.name == "define":
            yield [test.directive for test in tests], piece
