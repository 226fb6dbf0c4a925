"""Decides what stays of earlier builds: other entries' files, and their parts of the overviews."""

import functools
import os
import unicodedata
from collections.abc import Collection, Mapping, Sequence, Set

from glslpack.config.globs import matches
from glslpack.config.settings import Settings
from glslpack.diagnostics import Code, failure
from glslpack.output.disk import digest, identity, read_if_file
from glslpack.output.formats import OutputFile, bundle_names, bundle_of, bundle_suffixes, file_names
from glslpack.output.overviews import OVERVIEW_FORMATS, KeptOutputs
from glslpack.output.record import RecordedFile
from glslpack.output.results import Result
from glslpack.source.code_files import is_code_file, is_string_name, split_string_name
from glslpack.source.file_paths import is_within, relative_path

# In these formats, programs know a bundle by an identifier or a key.
_NAMING_FORMATS = frozenset({"c", *OVERVIEW_FORMATS.values()})


class CarryOver:
    """What a build keeps of the outputs in its record. Entries are paths from the folder."""

    def __init__(
        self,
        settings: Settings,
        results: Sequence[Result],
        recorded: Mapping[str, RecordedFile],
        failed: Set[str],
    ) -> None:
        """The entries at the real paths in `failed` keep all of their outputs.

        Raises GlslpackError if a bundle would take the name of another entry's output.
        """
        self._settings, self._failed = settings, failed
        self._folder = settings.real_output
        self._subfolders = {
            result.job.path: os.path.dirname(result.job.output) for result in results
        }
        # Such a build shares the folder with configured entries that it does not make.
        is_partial = bool(settings.entries) and not settings.covers_all_entries
        inputs = () if is_partial else settings.inputs
        self._scanned = [settings.real(path) for path in inputs if settings.is_folder(path)]

        entries = self._entries_of(results)
        self._file_entries, self._bundle_entries = dict[str, str](), dict[str, str]()
        for result in results:
            entry = entries[result.job.path]
            self._file_entries |= dict.fromkeys(file_names(settings, result), entry)
            self._bundle_entries |= dict.fromkeys(bundle_names(result), entry)
        self.recorded = _respelt(recorded, self._file_entries, self._folder)
        """The record, with its files named as this build spells them."""
        if not settings.force and (is_partial or _NAMING_FORMATS.intersection(settings.emit)):
            self._check_owners()
        self.files = {name: out for name, out in self.recorded.items() if self._keeps(name, out)}
        """The record of each file that this build does not make, and must leave in place."""
        self._parts = {
            name: self._kept_bundles(output)
            for name, output in self.recorded.items()
            if name in OVERVIEW_FORMATS and self._is_updated(name, output)
        }
        self.kept = KeptOutputs(
            self.files.keys(), {n: kept.keys() for n, kept in self._parts.items()}
        )

    @property
    def bundles(self) -> set[str]:
        """The names of the other entries' bundles that stay, in a file or in an overview."""
        return set(map(bundle_of, self.files)).union(*self._parts.values())

    def record_of(self, file: OutputFile) -> RecordedFile:
        """What the record says of a file that this build makes."""
        if file.origin:
            return RecordedFile(self._file_entries[file.name], digest(file.data))
        is_asked = OVERVIEW_FORMATS.get(file.name) in self._settings.emit
        built = self._bundle_entries if is_asked else {}
        bundles = {**self._parts.get(file.name, {}), **built}
        return RecordedFile(None, digest(file.data), dict(sorted(bundles.items())))

    def _entries_of(self, results: Sequence[Result]) -> dict[str, str]:
        from_folder = functools.cache(lambda path: relative_path(path, self._folder))
        places = ((result.job.path, *os.path.split(result.job.path)) for result in results)
        return {path: f"{from_folder(parent)}/{name}" for path, parent, name in places}

    def _path(self, entry: str) -> str:
        return os.path.normpath(os.path.join(self._folder, entry))

    def _exists(self, name: str) -> bool:
        return os.path.exists(os.path.join(self._folder, name))

    def _is_covered(self, path: str) -> bool:
        """Whether the build would have made the entry at this path, if it still were one."""
        if self._settings.takes_configured_entries:
            return True
        if not is_string_name(path):
            return any(is_within(path, root) for root in self._scanned)
        # A build takes no strings from a folder, but only from the code files that it names.
        settings, file = self._settings, split_string_name(path)[0]
        globs = map(settings.split_glob, filter(is_code_file, settings.inputs))
        return any(
            is_within(file, root := settings.real(start))
            and matches(relative_path(file, root), glob)
            for start, glob in globs
        )

    def _stays(self, name: str, entry: str) -> bool:
        """Whether an entry keeps a file or a bundle that this build does not make."""
        if not os.path.exists(split_string_name(path := self._path(entry))[0]):
            return False
        # Building shaders/a/b.frag alone writes b.frag, which does not replace a/b.frag.
        is_replaced = self._subfolders.get(path) == os.path.dirname(name)
        return path in self._failed or not (is_replaced or self._is_covered(path))

    def _keeps(self, name: str, output: RecordedFile) -> bool:
        if not output.entry or name in self._file_entries or not self._exists(name):
            return False
        # A build that makes only overviews leaves its entries' own files as they are.
        is_left = self._path(output.entry) in self._subfolders and not bundle_suffixes(
            self._settings
        )
        return is_left or self._stays(name, output.entry)

    def _is_updated(self, name: str, overview: RecordedFile) -> bool:
        """Whether the build keeps an overview up to date: it is asked for, or is unedited."""
        if OVERVIEW_FORMATS[name] in self._settings.emit:
            return self._exists(name)
        return overview.describes(read_if_file(self._path(name)))

    def _kept_bundles(self, overview: RecordedFile) -> dict[str, str]:
        # In the record of an earlier release, only the files tell which bundles an overview has.
        listed = overview.bundles or {
            bundle_of(name): output.entry for name, output in self.files.items() if output.entry
        }
        built = set(map(case_folded, self._bundle_entries))
        others = ((name, entry) for name, entry in listed.items() if case_folded(name) not in built)
        return {name: entry for name, entry in others if self._stays(name, entry)}

    def _check_owners(self) -> None:
        """Refuses to give an output's name to one entry while another still has it."""
        claims = [(name, out.entry) for name, out in self.recorded.items() if out.entry]
        claims += (claim for output in self.recorded.values() for claim in output.bundles.items())
        for name, owner in claims:
            entry = self._file_entries.get(name) or self._bundle_entries.get(name, owner)
            if entry != owner and self._stays(name, owner):
                output, old, new = (
                    self._settings.display(self._path(path)) for path in (name, owner, entry)
                )
                message = f"{output} is the output of {old}, and would become that of {new}"
                help = "build all entries, choose another folder with -o, or give --force"
                raise failure(Code.USAGE, message, help)


def case_folded(name: str) -> str:
    """A key that is equal for names which Windows or macOS treats as one."""
    return unicodedata.normalize("NFD", name).casefold()


def _respelt(
    recorded: Mapping[str, RecordedFile], names: Collection[str], folder: str
) -> Mapping[str, RecordedFile]:
    """The record with `A.frag` renamed to `a.frag`, if this build spells that file so."""
    new = {case_folded(name): name for name in names if name not in recorded}

    def spelling(old: str) -> str:
        name = new.get(case_folded(old), old)
        paths = (os.path.join(folder, variant) for variant in (old, name))
        return name if name != old and len(set(map(identity, paths))) == 1 else old

    return {spelling(name): output for name, output in recorded.items()} if new else recorded
