"""Links programs and snippets for the editor, and keeps their indexes until a source changes."""

from collections.abc import Sequence, Set
from dataclasses import replace

from glslpack.editor.application import ApplicationCode
from glslpack.editor.index import ShaderIndex
from glslpack.editor.lines import missing_endifs
from glslpack.editor.snippets import compile_snippet
from glslpack.output.results import Stages
from glslpack.pipeline import Shader
from glslpack.project.proof import Trial, compile_programs
from glslpack.project.session import Session
from glslpack.source.code_files import is_string_name

Unit = Stages | str
"""What is linked and checked as a whole: a program's jobs, or a snippet's path."""


class IndexCache:
    """The `ShaderIndex` of each stage of the programs and snippets that have been asked about."""

    def __init__(self, session: Session, code: ApplicationCode) -> None:
        self._session, self._code = session, code
        self._indexes: dict[Unit, list[ShaderIndex]] = {}
        self._string_states: dict[Unit, tuple[object, ...]] = {}

    def program(self, stages: Stages, *, keep: bool = True) -> list[ShaderIndex]:
        """The indexes of a program's shaders. Without `keep`, new ones are not cached."""
        if not (indexes := self._cached(stages)):
            indexes = self._index(*compile_programs(self._session, [stages], validate=False))
            if keep:
                self._indexes[stages] = indexes
        return indexes

    def snippet(self, path: str) -> ShaderIndex:
        """The index of a file that is linked alone."""
        if not self._cached(path):
            self._indexes[path] = [ShaderIndex(compile_snippet(self._session, path))]
        return self._indexes[path][0]

    def is_snippet(self, path: str, index: ShaderIndex) -> bool:
        """Whether an index is the one that `snippet` gave for this path."""
        return index in self._indexes.get(path, ())

    def add(self, stages: Stages, shaders: Sequence[Shader]) -> None:
        """Indexes shaders that were compiled elsewhere, so that they need not be linked again."""
        if not self._cached(stages):
            self._indexes[stages] = self._index(shaders)

    def forget(self, changed: Set[str]) -> None:
        """Drops the indexes that depend on one of these files."""
        for unit, indexes in list(self._indexes.items()):
            if any(not changed.isdisjoint(files_of(index.shader)) for index in indexes):
                del self._indexes[unit]

    def keep_only(self, wanted: Set[Unit]) -> None:
        self._indexes = {unit: kept for unit, kept in self._indexes.items() if unit in wanted}
        self._string_states = {u: kept for u, kept in self._string_states.items() if u in wanted}

    def _cached(self, unit: Unit) -> list[ShaderIndex] | None:
        """The cached indexes, unless the text of one of the unit's strings has changed."""
        state = self._code.state_of(unit)
        if state and self._string_states.get(unit) != state:
            self._string_states[unit] = state
            self._indexes.pop(unit, None)
        return self._indexes.get(unit)

    def _index(self, shaders: Sequence[Shader]) -> list[ShaderIndex]:
        """Indexes a program. Linking fails at an `#if` without `#endif`, so that is added first."""
        failed = (source for shader in shaders if not shader.ok for source in shader.linked.sources)
        if texts := {s.path: s.text + missing for s in failed if (missing := missing_endifs(s))}:
            strings = {path: texts.pop(path) for path in list(texts) if is_string_name(path)}
            stages = tuple(replace(s.job, text=strings.get(s.job.path)) for s in shaders)
            session = Trial(self._session, texts).session if texts else self._session
            (shaders,) = compile_programs(session, [stages], validate=False)
        return list(map(ShaderIndex, shaders))


def files_of(shader: Shader) -> set[str]:
    """The paths of all that was read for a shader, its host's files included."""
    sources = filter(None, (*shader.linked.sources, shader.host.common))
    return {*(source.path for source in sources), *shader.host_files}
