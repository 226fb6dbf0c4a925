"""The chunks that a file could include, the names that they would bring, and the edit for it."""

import functools
from collections.abc import Iterator

from glslpack.diagnostics import Fix, Span
from glslpack.editor.cursor import Cursor
from glslpack.editor.index import ShaderIndex
from glslpack.editor.project import Project
from glslpack.source.code_files import is_string_name
from glslpack.source.files import Source
from glslpack.source.include_syntax import include_target, is_include
from glslpack.source.top_level import TopLevelName, declared_in
from glslpack.syntax.branches import with_tests
from glslpack.syntax.memos import memo
from glslpack.syntax.outline import CodeLines
from glslpack.syntax.scopes import names_by_scope
from glslpack.validate.hints import chunk_folders, include_path


def can_include_files(project: Project, index: ShaderIndex) -> bool:
    """Whether a shader is bundled. A string that its host gets as it is written is not."""
    job = index.shader.job
    if job.use and job.is_string:
        return job.use.is_bundled
    return not is_string_name(job.path) or project.session.strings.is_inlined


def chunks_near(project: Project, index: ShaderIndex) -> Iterator[Source]:
    """The chunks that a shader could include: the project's, and its packages'."""
    if not can_include_files(project, index):
        return
    graph, seen = project.session.graph, {index.shader.job.path}
    for folder in chunk_folders(index.shader.linked, graph.resolver):
        for path in project.files_in(folder):
            if path not in seen and not graph.has_main(path) and (source := project.source(path)):
                seen.add(path)
                yield source


class NearChunks:
    """The chunks that a shader could include, and what each of them needs of the others."""

    def __init__(self, project: Project, index: ShaderIndex) -> None:
        self._graph, self._index = project.session.graph, index
        self.chunks = list(chunks_near(project, index))
        self._declarers = functools.cache(self._find_declarers)

    def include(self, chunk: Source, user: Source, at: Span) -> Fix:
        """The edit that includes a chunk at a place, after the missing chunks that it needs."""
        needed = [chunk]
        for file in needed:
            needed += (other for other in self._needs(file, at) if other not in needed)
        paths = (include_path(file, user, self._graph.resolver) for file in reversed(needed))
        lines = [f'#include "{path}"' for path in paths]
        return Fix(" and ".join(lines), at, "".join(f"{line}\n" for line in lines))

    def _find_declarers(self, at: Span) -> dict[str, Source]:
        """The nearest chunk that declares each name which is not declared above a place."""
        index, line = self._index, self._index.bundle_line(at.file, at.line)
        known = {name for name, (first, *_) in index.globals.items() if first.sites[0].line < line}
        known.update(index.macros_at(line), index.library.functions)
        # Another chunk's variable of that name would clash with the file's own.
        own = declared_in(self._graph.resolver.read(at.file))
        known.update(top.name for top in own if top.kind != "function")
        declared = ((top, file) for file in reversed(self.chunks) for top in declared_in(file))
        return {top.name: file for top, file in declared if top.name not in known}

    def _needs(self, chunk: Source, at: Span) -> list[Source]:
        graph, declarers = self._graph, self._declarers(at)
        paths = sorted({chunk.path, *graph.reach([chunk.path])})
        brought = list(map(graph.resolver.read, paths))
        own = {top.name for file in brought for top in declared_in(file)}
        missing = {
            name
            for file in brought
            if (unknown := (declarers.keys() & graph.names(file.path)) - own)
            for name in unknown & _uses(file)
        }
        needed = (declarers[name] for name in sorted(missing))
        return [file for file in needed if file.path != at.file and not graph.is_module(file.path)]


@memo(maxsize=1024)
def _uses(chunk: Source) -> frozenset[str]:
    """The global names that a chunk uses whichever macros are defined."""
    is_always = [
        all(test.directive.guard for test in tests) for _, tests in with_tests(chunk.pieces)
    ]
    names = names_by_scope(chunk.pieces)
    return frozenset(token.name for at, token in names if is_always[at] and token.scope == "global")


def includable_names(
    project: Project, index: ShaderIndex, cursor: Cursor
) -> Iterator[tuple[TopLevelName, Fix]]:
    """The functions of other chunks that start like the cursor's word, each with its includes."""
    typed, at, near = cursor.word.lower(), _include_position(cursor), NearChunks(project, index)
    for chunk in (file for file in near.chunks if not index.compiles(file.path)):
        functions = {
            name.name: name
            for name in reversed(declared_in(chunk))
            if name.kind == "function" and name.name.lower().startswith(typed)
        }
        if functions and not project.session.graph.is_module(chunk.path):
            include = near.include(chunk, cursor.source, at)
            yield from ((function, include) for function in functions.values())


def includable_host_names(
    project: Project, index: ShaderIndex, cursor: Cursor
) -> Iterator[tuple[TopLevelName, Fix]]:
    """Like `includable_names`, for the unconditional functions and macros of the host's chunks."""
    typed, at = cursor.word.lower(), _include_position(cursor)
    included = {include_target(include) for include, _ in index.shader.linked.directives("include")}
    for name, chunk in project.chunks_of(index.shader.host).items():
        offered = {
            top.name: top
            for top in reversed(declared_in(chunk))
            if top.kind in ("function", "macro") and top.name.lower().startswith(typed)
            if name not in included and _is_unconditional(chunk, top.span.line, top.name)
        }
        line = f"#include <{name}>"
        yield from ((offer, Fix(line, at, line + "\n")) for offer in offered.values())


def _is_unconditional(source: Source, line: int, name: str = "") -> bool:
    """Whether a line stands under no condition but an include guard, or `#ifndef name`."""
    opened = source.enclosing_conditionals(line)
    return all(test.guard or (test.name, test.subject) == ("ifndef", name) for test in opened)


def _include_position(cursor: Cursor) -> Span:
    """Where a new include goes: after the last unconditional one, or above the first function."""
    source, line = cursor.source, cursor.at[0]
    functions = (top.whole.line for top in declared_in(source) if top.kind == "function")
    first = source.above_comments(min([line, *functions]))
    depth, at = 0, first
    for piece in (part for part in source.pieces if part.line < first):
        if isinstance(piece, CodeLines):
            depth += piece.balance
        elif is_include(piece) and not depth and _is_unconditional(source, piece.line):
            at = piece.line + piece.text.count("\n")
    return Span(source.path, at, 1, at, 1)
