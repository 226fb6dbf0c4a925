"""Leads from a bundle that the application loads to the entry that it is built from."""

import functools
import os
import re
from collections.abc import Iterable

from glslpack.application.search import is_vendored
from glslpack.config.settings import Settings
from glslpack.output.record import read_record, recorded_entry
from glslpack.source.file_paths import ancestors, is_within, relative_path
from glslpack.source.folders import is_shader_name

# A variant's tags, as in `sky.low.frag`.
_TAGS = re.compile(r"\.[^/]+(?=\.[^./]+$)")


def entry_of_bundle(settings: Settings, path: str) -> str | None:
    """The real path of the user's own entry from which a file is built; None if it is no bundle."""
    if not (settings.follows_bundles and is_shader_name(path)):
        return None
    path = os.path.realpath(path)
    entries = [recorded_entry(path) or ""] if os.path.exists(path) else _guesses(settings, path)
    entry = next(map(os.path.realpath, filter(os.path.isfile, entries)), None)
    return None if not entry or is_vendored(entry, settings.real_root) else entry


def bundles_among(settings: Settings, paths: Iterable[str]) -> set[str]:
    """The bundles among some real paths. Most folders hold none, and one look shows that."""

    @functools.cache
    def may_hold_bundles(folder: str) -> bool:
        return is_within(folder, settings.real_output) or any(map(read_record, ancestors(folder)))

    candidates = (path for path in paths if may_hold_bundles(os.path.dirname(path)))
    return {path for path in candidates if entry_of_bundle(settings, path)}


def _guesses(settings: Settings, path: str) -> list[str]:
    """The files that may be built to a path which is still missing, likeliest first."""
    if not is_within(path, settings.real_output):
        return []
    folders = settings.folders((*settings.inputs, *settings.default_inputs, settings.root))
    name = relative_path(path, settings.real_output)
    names = name, _TAGS.sub("", name)
    return [os.path.join(folder, each) for each in names for folder in folders]
