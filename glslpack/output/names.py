"""The output folder's record of mangled names, by which a partial build fits the other stages."""

import json
import os
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from glslpack.config.settings import Settings
from glslpack.diagnostics import Code, failure
from glslpack.emit.identifiers import plain_names
from glslpack.output.disk import read_if_file
from glslpack.output.overviews import NAMES_RECORD
from glslpack.output.results import Result
from glslpack.source.file_paths import relative_path
from glslpack.syntax.tokens import names_in


class MangledBundle(NamedTuple):
    """One bundle, as the record lists it."""

    entry: str
    """Relative to the output folder."""
    stage: str
    names: Mapping[str, str]
    """The new name for each old one; empty for an output that was dropped."""


def _read_names(folder: str) -> dict[str, MangledBundle]:
    """The mangled bundles in a folder, by their names. A damaged record lists none."""
    try:
        bundles = json.loads(read_if_file(os.path.join(folder, NAMES_RECORD)) or b"{}")
        return {
            name: MangledBundle(str(entry), str(stage), {k: str(v) for k, v in names.items()})
            for name, (entry, stage, names) in bundles.items()
        }
    except (ValueError, TypeError, AttributeError, RecursionError):
        return {}


def kept_names(settings: Settings) -> dict[str, set[str]]:
    """By the real path of each entry that was mangled into the folder, the names that it kept."""
    if settings.takes_configured_entries:  # Such a build leaves nothing of an earlier one.
        return {}
    folder, kept = settings.real_output, dict[str, set[str]]()
    for bundle in _read_names(folder).values():
        path = os.path.normpath(os.path.join(folder, bundle.entry))
        kept.setdefault(path, set()).update(k for k, new in bundle.names.items() if k == new)
    return kept


def names_record(settings: Settings, results: Sequence[Result], staying: Set[str]) -> bytes | None:
    """The record, if any bundle is mangled. `staying` names the bundles of earlier builds.

    Raises GlslpackError if a result could not be linked with one of those.
    """
    folder = settings.real_output
    bundles = {name: old for name, old in _read_names(folder).items() if name in staying}
    made = {result.job.output: _listed(result, folder) for result in results}
    for result in results:
        for name, old in bundles.items():
            if symbol := _disagreement(made[result.job.output], old):
                entry = settings.display(os.path.join(folder, old.entry))
                other = settings.display(os.path.join(folder, name))
                message = f"{result.job.name} would no longer agree with {other} about '{symbol}'"
                help = f"that was built with --mangle: build {entry} too, or all entries"
                raise failure(Code.USAGE, message, help)
    bundles |= {r.job.output: made[r.job.output] for r in results if r.names is not None}
    lines = (f"{json.dumps(name)}: {json.dumps(bundles[name])}" for name in sorted(bundles))
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode() if bundles else None


def _listed(result: Result, folder: str) -> MangledBundle:
    """A result for the record. In one that is not mangled, every name stands for itself."""
    names = result.names
    if names is None:
        names = {name: name for name in names_in(result.data.decode())}
    entry = relative_path(result.job.path, folder)
    dropped = dict.fromkeys(result.dropped_outputs, "")
    return MangledBundle(entry, result.stage, plain_names(names) | dropped)


def _disagreement(ours: MangledBundle, theirs: MangledBundle) -> str | None:
    """A name that two stages spell differently, or whose new name they give to two things."""
    if ours.stage == theirs.stage:
        return None
    owners = {new: old for old, new in theirs.names.items() if new}
    for old, new in sorted(ours.names.items()):
        if theirs.names.get(old, new) != new or (new != old and owners.get(new, old) != old):
            return old
    return None
