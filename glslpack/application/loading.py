"""Reads the text that the application loads: its shader files, and the chunks of its host."""

import os
from collections.abc import Callable, Iterator

from glslpack.application import strings
from glslpack.application.values import (
    BundleLiteral,
    FileLiteral,
    GlslLiteral,
    HostLiteral,
    Site,
    Text,
    Value,
)
from glslpack.diagnostics import GlslpackError
from glslpack.hosts import Host, load_host
from glslpack.hosts.tables import UserHosts, all_uses
from glslpack.source.code_files import is_script
from glslpack.source.embedded import Region
from glslpack.source.file_paths import ancestors_within
from glslpack.source.files import Source
from glslpack.source.folders import is_shader_name
from glslpack.source.graph import defines_entry_point
from glslpack.source.resolver import IncludeResolver

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".avif")

EntryOf = Callable[[str], str | None]
"""Gives the real path of the entry of the bundle at a path, and None for any other path."""

# Servers and bundlers serve these folders as the root.
_SERVED = ("", "public", "static")
_MAX_PATH = 1000


def no_entry(_path: str) -> None:
    """The `EntryOf` under which every file stands for itself."""


class TextLoader:
    """Makes `Text` values of files. Each file has one literal, however often it is loaded."""

    def __init__(
        self,
        resolver: IncludeResolver,
        hosts: UserHosts,
        entry_points: frozenset[str],
        entry_of: EntryOf = no_entry,
    ) -> None:
        self._resolver, self._user_hosts, self._entry_points = resolver, hosts, entry_points
        self._entry_of = entry_of
        self._literals: dict[str, GlslLiteral] = {}
        self._hosts: dict[tuple[str, str], Host] = {}
        self._tables = {rule.chunks: (host, rule) for host, rule in all_uses(hosts) if rule.chunks}

    @property
    def paths(self) -> list[str]:
        """The shader files that have been loaded."""
        return list(dict.fromkeys(literal.file.path for literal in self._literals.values()))

    def file(self, path: str, site: Site | None = None) -> Text | None:
        """The unexpanded text of the shader file at a real path or, for a bundle, of its entry."""
        if path not in self._literals:
            entry = self._entry_of(path)
            try:
                file = self._resolver.read(entry or path)
            except GlslpackError:
                return None
            if is_script(file.text):
                return None
            self._literals[path] = self._whole_file(BundleLiteral if entry else FileLiteral, file)
        return _text_of(self._literals[path], site)

    def file_at(self, address: Value, site: Site) -> Text | None:
        """The text of the shader file that a string names, in the code at `site`."""
        path = self.locate(address, site.file.path)
        return self.file(path, site) if path and is_shader_name(os.path.basename(path)) else None

    def locate(self, address: Value, code: str) -> str | None:
        """The real path of the file that a path or a URL names, if the string's end is known.

        Its base depends on the page or the working folder. So the nearest folder that has the file
        is taken: above `code`, or else above the code in which the string is written.
        """
        if not isinstance(address, Text) or strings.open_condition(address):
            return None
        start, gap, known = strings.characters(address.pieces).rpartition(strings.GAP)
        known = known.partition("?")[0]
        is_whole_name = not gap or "/" in known or start.endswith("/")
        if not is_whole_name or "://" in known or len(known) > _MAX_PATH:
            return None
        relative = known.partition("/")[2] if gap else known
        starts = dict.fromkeys([code, *(literal.file.path for literal in address.literals)])
        paths = (path for start in starts for path in self._candidates(relative, start))
        found = (p for p in paths if self._entry_of(p) or self._resolver.files.is_file(p))
        return next(map(os.path.realpath, found), None)

    def _candidates(self, relative: str, code: str) -> Iterator[str]:
        own, root = os.path.dirname(code), self._resolver.root
        for folder in ancestors_within(own, root):
            for served in _SERVED:
                yield os.path.normpath(os.path.join(folder, served, relative.lstrip("/")))

    def host_chunk(self, table: str, name: str, site: Site) -> Text | None:
        """One of the chunks that a host ships in this table, as it is installed."""
        if not (file := self._chunk_source(table, name, site.file)):
            return None
        text = _text_of(self._whole_file(HostLiteral, file), site)
        for pattern in self._tables[table][1].chunk_removals:
            text = Text(strings.remove(text, pattern, site).pieces, site)
        return text

    def is_installed(self, table: str, file: Source) -> bool:
        """Whether the host's own chunks can be read."""
        host = self._host(table, file)
        return host.has_chunks and not host.missing_package

    def chunk_names(self, table: str, file: Source) -> list[str]:
        host = self._host(table, file)
        return list(host.adapter.chunk_names(host))

    def table_of(self, host: str) -> str:
        """The name of a host's table of chunks, such as `ShaderChunk`; empty if it has none."""
        return next((table for table, (own, _) in self._tables.items() if own == host), "")

    def product(self, table: str, file: Source) -> str:
        return self._host(table, file).product

    def _whole_file(self, kind: type[GlslLiteral], file: Source) -> GlslLiteral:
        has_main = defines_entry_point(file.text, self._entry_points)
        return kind(file, (0, len(file.text)), {}, is_marked=True, has_entry_point=has_main)

    def _chunk_source(self, table: str, name: str, file: Source) -> Source | None:
        host = self._host(table, file)
        return host.adapter.read_chunk(host, name) if self.is_installed(table, file) else None

    def _host(self, table: str, file: Source) -> Host:
        if (key := (table, os.path.dirname(file.path))) not in self._hosts:
            host = load_host(self._tables[table][0], user_tables=self._user_hosts)
            self._hosts[key] = host.adapter.locate(host, file.path, self._resolver)
        return self._hosts[key]


def _text_of(literal: GlslLiteral, site: Site | None) -> Text:
    return Text((Region(literal.file.text, literal.file, literal.extent, literal),), site)
