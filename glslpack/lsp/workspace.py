"""The editor's folders and documents, and conversion between its positions and glslpack's."""

import bisect
import contextlib
import io
import os
from collections.abc import Iterable
from typing import Any

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import PositionCodec

from glslpack.config.loading import load_settings
from glslpack.diagnostics import Fix, GlslpackError, Span
from glslpack.editor.cursor import Cursor
from glslpack.editor.places import cursors_at, written, written_edits
from glslpack.editor.project import Project
from glslpack.hosts import entry_points
from glslpack.manual import diagnostics_page
from glslpack.project.listing import is_written_in_glsl
from glslpack.source.code_files import is_code_file
from glslpack.source.encoding import line_starts
from glslpack.source.file_paths import is_within
from glslpack.source.files import Source, source_from_text
from glslpack.source.graph import defines_entry_point
from glslpack.syntax.origins import Position

_CODE_LANGUAGES = frozenset(
    "javascript javascriptreact typescript typescriptreact html vue svelte python".split()
)
# Some projects have HLSL in these.
_SHARED_SUFFIXES = (".compute", ".fx")


class NoGlslError(Exception):
    """A request is not about a readable file, or is about the code around the strings of one."""


class Workspace:
    """The projects of the open documents: one for each config, or else for each folder."""

    def __init__(self, validator: str | None) -> None:
        self._validator = validator
        self.codec = PositionCodec()
        self.capabilities = types.ClientCapabilities()
        self.manual = diagnostics_page().as_uri()
        self.folders: dict[str, str] = {}
        """The editor's spelling of each of its folders, by real path."""
        self.projects: dict[str, Project] = {}
        self.versions: dict[str, int] = {}
        self._texts: dict[str, str] = {}
        self._uris: dict[str, str] = {}
        self._owners: dict[str, Project] = {}
        self._ignored: set[str] = set()
        """The open documents that are in another language, though their names suggest GLSL."""

    def capability(self, name: str) -> Any:
        """What the editor says of a capability, such as "workspace.apply_edit"; else None."""
        found: object = self.capabilities
        for key in name.split("."):
            found = getattr(found, key, None)
        return found

    def path(self, uri: str) -> str | None:
        """The real path of a `file:` URI."""
        path = to_fs_path(uri)
        return os.path.realpath(path) if path else None

    def uri(self, path: str) -> str:
        """The URI by which the editor knows a real path."""
        if path in self._uris:
            return self._uris[path]
        if folder := self._folder_of(path):
            path = self.folders[folder] + path.removeprefix(folder)
        return from_fs_path(path) or path

    def project(self, path: str) -> Project:
        """The project that a file belongs to."""
        return self._owners.get(path) or self.project_in(os.path.dirname(path))

    def project_in(self, folder: str) -> Project:
        """The project of the nearest config, or else of the editor's folder."""
        folder = folder.partition(os.sep + "node_modules")[0]
        try:
            config = load_settings(folder, (), {}).config
        except GlslpackError as error:
            config = error.diagnostics[0].file
        base = self._folder_of(folder) or folder
        if config:
            base = os.path.dirname(os.path.normpath(os.path.join(folder, config)))
        if base not in self.projects:
            self.projects[base] = project = Project(base, self._validator)
            project.session.files.overlays.update(self._texts)
        return self.projects[base]

    def open(self, uri: str, text: str, version: int, language: str = "") -> None:
        """Sets a document's text, when it is opened and after each change."""
        path = self.path(uri)
        if path and _is_other_language(path, text, language):
            self._ignored.add(path)
        elif path:
            self._uris[path], self._texts[path], self.versions[path] = uri, text, version
            self._owners[path] = self.project(path)
            self._share(path)

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        document = params.text_document
        if (text := self._texts.get(self.path(document.uri) or "")) is None:
            return
        for change in params.content_changes:
            start, end = 0, len(text)
            if isinstance(change, types.TextDocumentContentChangePartial):
                lines = _lines(text)
                start = self._offset(lines, change.range.start)
                end = self._offset(lines, change.range.end)
            text = text[:start] + change.text + text[end:]
        self.open(document.uri, text, document.version)

    def close(self, uri: str) -> None:
        self._ignored.discard(path := self.path(uri) or "")
        if path in self._texts:
            del self._texts[path], self._owners[path], self.versions[path]
            self._share(path)

    def invalidate(self, paths: Iterable[str]) -> None:
        """Records changes on disk. A new config may move an open file to another project."""
        changed = set(paths)
        for project in self.projects.values():
            project.invalidate(changed)
        if any(path.endswith(".toml") or os.path.isdir(path) for path in changed):
            self.reassign()

    def reassign(self) -> None:
        """Finds the project of each open file again."""
        for path, old in list(self._owners.items()):
            self._owners[path] = self.project_in(os.path.dirname(path))
            if self._owners[path] is not old:
                self._share(path)

    def document(self, uri: str) -> tuple[Project, Source]:
        """A document's project and its text. Raises NoGlslError."""
        path = self.path(uri)
        if not path or path in self._ignored or not (file := self.project(path).source(path)):
            raise NoGlslError(uri)
        return self.project(path), file

    def cursor(self, uri: str, position: types.Position) -> tuple[Project, Cursor]:
        """The project and the cursor at one of the editor's positions. Raises NoGlslError."""
        project, file = self.document(uri)
        if not (cursors := cursors_at(project, file, self._position(file, position))):
            raise NoGlslError(uri)
        return project, cursors[0]

    def span(self, uri: str, range: types.Range) -> tuple[Project, Span]:
        """The project and the span of one of the editor's ranges. Raises NoGlslError."""
        project, file = self.document(uri)
        start, end = (self._position(file, position) for position in (range.start, range.end))
        return project, Span(file.path, *start, *end)

    def range(self, project: Project, span: Span) -> types.Range:
        """Where a span is written, in the editor's own units."""
        span = written(project, span)
        source = project.source(span.file)
        lines = source.lines if source else []

        def position(at: Position) -> types.Position:
            line, column = at[0] - 1, at[1] - 1
            with contextlib.suppress(IndexError):
                before = self._bom(span.file, line) + lines[line][:column]
                column = len(before) if before.isascii() else self.codec.client_num_units(before)
            return types.Position(line, column)

        return types.Range(position(span.start), position(span.end))

    def location(self, project: Project, span: Span) -> types.Location:
        return types.Location(self.uri(written(project, span).file), self.range(project, span))

    def text_edit(self, project: Project, fix: Fix) -> types.TextEdit:
        """An edit, with the line ends that its file has."""
        (fix,) = written_edits(project, [fix])
        line_end = "\r\n" if "\r\n" in self._texts.get(fix.span.file, "") else "\n"
        return types.TextEdit(self.range(project, fix.span), fix.text.replace("\n", line_end))

    def text(self, file: Source) -> str:
        """A document as the editor has it, with its own line ends."""
        return self._texts.get(file.path, file.text)

    def offset_edits(
        self, text: str, edits: Iterable[tuple[int, int, str]]
    ) -> list[types.TextEdit]:
        """Edits to a document's `text`, from offsets to the editor's positions."""
        starts = line_starts(text)

        def position(offset: int) -> types.Position:
            line = bisect.bisect(starts, offset) - 1
            return types.Position(line, self.codec.client_num_units(text[starts[line] : offset]))

        return [types.TextEdit(types.Range(position(a), position(b)), new) for a, b, new in edits]

    def edit(self, project: Project, fixes: Iterable[Fix]) -> types.WorkspaceEdit:
        changes: dict[str, list[types.TextEdit]] = {}
        for fix in written_edits(project, fixes):
            changes.setdefault(self.uri(fix.span.file), []).append(self.text_edit(project, fix))
        return types.WorkspaceEdit(changes)

    def _share(self, path: str) -> None:
        """Gives a document's text to every project, since any of them may include it."""
        for project in self.projects.values():
            project.set_text(path, self._texts.get(path), is_own=self._owners.get(path) is project)

    def _folder_of(self, path: str) -> str | None:
        return max((root for root in self.folders if is_within(path, root)), key=len, default=None)

    def _bom(self, path: str, line: int) -> str:
        """The byte order mark, if the editor counts one on this line. glslpack never does."""
        return "\ufeff" * (not line and self._texts.get(path, "").startswith("\ufeff"))

    def _position(self, file: Source, position: types.Position) -> Position:
        line = min(position.line, len(file.lines) - 1)
        bom = self._bom(file.path, line)
        column = self._column(bom + file.lines[line], position.character) - len(bom)
        return line + 1, max(column, 0) + 1

    def _column(self, line: str, character: int) -> int:
        position = types.Position(0, min(character, self.codec.client_num_units(line)))
        return self.codec.position_from_client_units([line], position).character

    def _offset(self, lines: list[str], position: types.Position) -> int:
        line = "".join(lines[position.line : position.line + 1]).rstrip("\r\n")
        return sum(map(len, lines[: position.line])) + self._column(line, position.character)


def _is_other_language(path: str, text: str, language: str) -> bool:
    """Whether a document is not for this server, though its name does not show that."""
    if path.lower().endswith(_SHARED_SUFFIXES) and language not in ("", "glsl"):
        is_shader = defines_entry_point(text, entry_points())
        return not (is_shader and is_written_in_glsl(source_from_text("", path, text)))
    return language in _CODE_LANGUAGES and not is_code_file(path)


def _lines(text: str) -> list[str]:
    """Splits text into the protocol's lines. pygls's `splitlines` also splits at a form feed."""
    return io.StringIO(text, newline="").readlines()
