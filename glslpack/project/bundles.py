"""Leads from a bundle that the application loads to the entry that it is built from."""

import os
import re

from glslpack.application.search import is_vendored
from glslpack.config.settings import Settings
from glslpack.output.record import recorded_entry
from glslpack.source.file_paths import is_within, relative_path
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


def _guesses(settings: Settings, path: str) -> list[str]:
    """The files that may be built to a path which is still missing, likeliest first."""
    if not is_within(path, settings.real_output):
        return []
    folders = settings.folders((*settings.inputs, *settings.default_inputs, settings.root))
    name = relative_path(path, settings.real_output)
    names = name, _TAGS.sub("", name)
    return [os.path.join(folder, each) for each in names for folder in folders]
