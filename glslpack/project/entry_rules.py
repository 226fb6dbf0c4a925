"""Decides which files are entries, and which are chunks."""

import re
from collections.abc import Collection, Iterable, Sequence, Set

from glslpack.project.programs import Entry
from glslpack.semantics.entry_points import is_meant_as_shader
from glslpack.semantics.stage_words import stage_words
from glslpack.source.encoding import MAX_FILE_BYTES
from glslpack.source.graph import IncludeGraph, defines_entry_point
from glslpack.source.include_syntax import lookup_target
from glslpack.syntax.language import split_stage
from glslpack.syntax.tokens import names_in

# Two patterns, since one that starts with a fixed word is found many times faster.
_INCLUDE_LINES = (re.compile(r"include\b.*"), re.compile(r"glslify\b.*"))


class EntryRules:
    """Tells entries from chunks, by their names, their code and what includes them."""

    def __init__(self, graph: IncludeGraph) -> None:
        self._graph, self._files = graph, graph.resolver.files

    def entries_among(self, files: Sequence[Entry]) -> list[Entry]:
        """Selects the entries: files that have a main, or are meant to, and that nothing includes.

        A main in an included file counts too. A plain entry that another file includes is still
        an entry if it is complete by itself.
        """
        graph = self._graph
        plain = {file for file in files if self.is_plain_entry(file)}
        unsure = set(files) - plain
        candidates = {file for file in unsure if self._may_have_main(file.path)}
        if rest := unsure - candidates:
            programs = self.program_names(plain | candidates)
            # Where there is no other shader, a stage's suffix is enough to make an entry.
            candidates |= {
                file
                for file in rest
                if self.has_lost_main(file, programs)
                or (split_stage(file.name)[1] and not programs)
            }
        dependent = self.dependent(plain, files)
        # Usually there are only plain entries and chunks, and no file needs to be outlined.
        is_simple = not (candidates or dependent or self._named_in_includes(plain, unsure))
        included = set() if is_simple else graph.reach(file.path for file in files)
        if mains := {e.path for e in files if e.path in included and graph.has_main(e.path)}:
            candidates |= {e for e in unsure if not mains.isdisjoint(graph.reach([e.path]))}
        chunks = unsure - {file for file in candidates if file.path not in included}
        chunks |= {file for file in candidates if graph.is_module(file.path)} | dependent
        return [file for file in files if file not in chunks]

    def is_plain_entry(self, file: Entry) -> bool:
        """Whether a file has both a stage's suffix and a main."""
        return bool(split_stage(file.name)[1]) and self._graph.has_main(file.path)

    def program_names(self, entries: Iterable[Entry]) -> set[str]:
        """The names that these entries share with the other stages of their programs."""
        return {name for entry in entries for name in _program_names(entry)}

    def has_lost_main(self, file: Entry, programs: Set[str]) -> bool:
        """Whether a file without an entry point is meant as a whole shader.

        Its code may show that, or a name that makes it a stage of one of the `programs`.
        """
        graph, has_suffix = self._graph, bool(split_stage(file.name)[1])
        is_named = has_suffix or stage_words(split_stage(file.name)[0])
        if is_named and not programs.isdisjoint(_program_names(file)):
            return True
        is_top = has_suffix or "#version" in graph.text(file.path)
        paths = [file.path, *sorted(graph.reach([file.path]) if is_top else ())]
        if any(map(graph.has_main, paths)):
            return True
        text = "".join(map(graph.text, paths))
        is_lost = is_meant_as_shader(text, graph.entry_points, has_stage_suffix=has_suffix)
        # The main may be in a chunk that cannot be found.
        includes = graph.resolver.read(file.path).runs if has_suffix and not is_lost else {}
        own = (lookup_target(line) or "" for line in includes if line.argument[:1] != "<")
        return is_lost or not all(graph.resolver.find(target, file.path).path for target in own)

    def dependent(self, entries: Collection[Entry], files: Sequence[Entry]) -> set[Entry]:
        """The plain entries that are chunks, since one of `files` includes and completes them."""
        if not (named := self._named_in_includes(entries, files)):
            return set()
        from glslpack.project.included_entries import needs_includer

        return {entry for entry in named if needs_includer(entry, files, self._graph)}

    def _named_in_includes(self, entries: Collection[Entry], files: Iterable[Entry]) -> list[Entry]:
        """The entries whose names are in an include of one of the files. It outlines no file."""
        texts = (self._graph.text(file.path) for file in files) if entries else ()
        lines = {line for text in texts for kind in _INCLUDE_LINES for line in kind.findall(text)}
        words = names_in(" ".join(lines))
        stems = {entry: split_stage(entry.name)[0].rpartition("/")[2] for entry in entries if words}
        return [entry for entry, stem in stems.items() if names_in(stem) <= words]

    def _may_have_main(self, path: str) -> bool:
        """Whether a file may have a main. Unreadable text counts, unless it is plainly a chunk."""
        if self._files.digest(path):
            return self._graph.has_main(path)
        try:
            with open(path, "rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
        except OSError:
            return True
        # Without its zero bytes, code in UTF-16 or UTF-32 is ASCII.
        text = data.replace(b"\0", b"").decode(errors="replace")
        return len(data) > MAX_FILE_BYTES or defines_entry_point(text, self._graph.entry_points)


def _program_names(file: Entry) -> list[str]:
    stem, stage = split_stage(file.name)
    return [stem] if stage else [word.pattern for word in stage_words(stem)] or [stem]
