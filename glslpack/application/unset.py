"""Finds the uniforms and attributes that no code sets, by the text of all the project's code."""

import fnmatch
import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from glslpack.application.trace import Trace
from glslpack.application.use import Use
from glslpack.application.values import HostLiteral
from glslpack.source.embedded import EmbeddedSource
from glslpack.source.files import Source, source_from_text
from glslpack.source.top_level import declared_in
from glslpack.syntax.tokens import names_in

_INPUTS = frozenset({"uniform", "attribute", "in"})


def input_names(source: Source) -> Iterator[str]:
    """The uniforms, attributes and other inputs that a source declares, in any branch."""
    variables = (top for top in declared_in(source) if top.kind == "variable")
    names = (top.name for top in variables if not _INPUTS.isdisjoint(names_in(top.detail)))
    if not isinstance(source, EmbeddedSource):
        return names
    # The host sets the inputs of its own shader. Only those in the application's patches count.
    own = (region.text for region in source.regions if not isinstance(region.literal, HostLiteral))
    return filter(names_in("".join(own)).__contains__, names)


def with_unset(
    uses: Sequence[Use],
    sources_of: Callable[[str], Iterable[Source]],
    code: Iterable[tuple[str, str]],
    trace: Trace,
) -> list[Use]:
    """Returns the uses with `unbound` and `unset`. `code` has each code file's path and text.

    A name counts as set if it appears in any code, outside GLSL and the known bindings. A binding
    is dropped if its name is declared only by another program.
    """
    files = list(code) if any(use.sets_all for use in uses) else []
    known = {(p.file, p.line, p.column) for use in uses for b in use.bindings for p in b.places}
    declared = {
        use: {name for _, path in use.stages for s in sources_of(path) for name in input_names(s)}
        for use in uses if known
    }  # fmt: skip

    @functools.cache
    def is_mentioned(name: str) -> bool:
        places = (
            p for path, text in files if name in text for p in _places(name, path, text, trace)
        )
        return not known.issuperset(places)

    anywhere = set().union(*declared.values())
    settled = []
    for use in uses:
        own = declared.get(use, set())
        given = {binding.name for binding in use.bindings if binding.is_set}
        supplied = {name for glob in use.supplied for name in fnmatch.filter(own, glob)}
        unbound = tuple(sorted(own - given - supplied)) if use.bindings else ()
        unset = tuple(name for name in unbound if use.sets_all and not is_mentioned(name))
        bindings = tuple(b for b in use.bindings if b.name in own or b.name not in anywhere)
        settled.append(use._replace(unbound=unbound, unset=unset, bindings=bindings))
    return settled


def _places(name: str, path: str, text: str, trace: Trace) -> Iterator[tuple[str, int, int]]:
    """The file, line and column of each word in some code that is this name, outside its GLSL."""
    module = trace.modules.get(path)
    file = module.file if module else source_from_text("", path, text)
    glsl = [range(*literal.extent) for literal in module.glsl] if module else []
    for word in re.finditer(rf"\b{name}\b", file.text):
        if not any(word.start() in extent for extent in glsl):
            yield path, *file.line_index.position(word.start())
