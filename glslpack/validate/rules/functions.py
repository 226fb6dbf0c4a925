"""Faults that glslang finds only when it links, which it cannot do for a batch."""

import functools
import graphlib
import re
from collections.abc import Iterator

from glslpack.diagnostics import Diagnostic
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.syntax.program import Item, Program
from glslpack.validate.rules.subject import Subject


def missing_main(subject: Subject) -> Iterator[Diagnostic]:
    name = subject.host.entry_point
    items = subject.program.items
    is_readable = all(item.declaration.is_complete for item in items)
    if is_readable and not any(
        item.declaration.has_body for item in subject.program.definers.get(name, ())
    ):
        help = "add one; or, if this file is a chunk, name it .glsl and include it"
        message = f"the shader has no {name} function"
        yield subject.bundle.entry.diagnostic(1, "missing-main", message, help=help)


def _prototyped(program: Program) -> set[str]:
    declarations = (item.declaration for item in program.items)
    return {each.function for each in declarations if each.function and not each.has_body}


def missing_body(subject: Subject) -> Iterator[Diagnostic]:
    program = subject.program
    names = _prototyped(program)
    users = [item for item in program.items if item.declaration.names & names]
    trees = program.resolve(users)
    if len(trees) < len(users):
        return
    for item, node in trees.items():
        for call in tree.find(node, tree.Call):
            if call.name in names and call.targets and not any(t.definition for t in call.targets):
                message = f"'{call.name}' is declared, but has no body"
                prototype = subject.bundle.place(program.definers[call.name][0].first_line)
                yield subject.bundle.diagnostic_at(
                    item,
                    call.offset,
                    "missing-body",
                    message,
                    notes=(f"declared at {prototype}",),
                    help="define it with these parameter types, or include the chunk that does",
                )


def recursion(subject: Subject) -> Iterator[Diagnostic]:
    program = subject.program
    functions = [i for i in program.items if i.declaration.function and i.declaration.has_body]
    # Without a prototype, a function can only be part of a cycle by calling itself.
    if not _prototyped(program):
        functions = [item for item in functions if _may_call_itself(item.declaration)]
    calls: dict[tree.Symbol, dict[tree.Symbol, tuple[Item, tree.Call]]] = {}
    for item, node in program.resolve(functions).items():
        if isinstance(node, tree.Function) and node.symbol:
            certain = (call for call in tree.find(node, tree.Call) if _is_certain(call))
            calls[node.symbol] = {call.targets[0]: (item, call) for call in certain}
    try:
        graphlib.TopologicalSorter(calls).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        item, call = calls[cycle[0]][cycle[1]]
        message = "GLSL allows no recursion: " + " -> ".join(each.name for each in cycle)
        help = "rewrite it as a loop"
        yield subject.bundle.diagnostic_at(item, call.offset, "recursion", message, help=help)


def _is_certain(call: tree.Call) -> bool:
    return len(call.targets) == 1 and call.type is not None and all(a.type for a in call.arguments)


@functools.lru_cache(maxsize=4096)
def _may_call_itself(function: Declaration) -> bool:
    """Whether its own name is followed, a second time, by as many arguments as it takes."""
    name = function.function or ""
    if function.text.count(name) < 2:
        return False
    starts = re.finditer(rf"\b{name}\s*\(", function.text)
    own, *others = [_count_commas(function.text, start.end()) for start in starts] or [0]
    return own in others


def _count_commas(text: str, start: int) -> int:
    commas = depth = 0
    for mark in re.compile(r"[(),]").finditer(text, start):
        depth += (mark[0] == "(") - (mark[0] == ")")
        commas += mark[0] == "," and depth == 0
        if depth < 0:
            break
    return commas
