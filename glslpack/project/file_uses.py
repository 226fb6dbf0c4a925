"""Gives shader files the programs, stages and hosts that the application's code uses them with."""

import os
from collections.abc import Iterable, Mapping, Sequence

from glslpack.application.use import Use
from glslpack.config.settings import Settings
from glslpack.project.bundles import bundles_among
from glslpack.project.programs import Entry, by_program, is_explicit
from glslpack.project.strings import StringFinder
from glslpack.source.code_files import is_string_name
from glslpack.syntax.language import split_stage


def with_uses(
    entries: Sequence[Entry], strings: StringFinder, settings: Settings, *, with_partners: bool
) -> list[Entry]:
    """The entries, with each file that the code uses replaced by one entry for each use.

    `with_partners` adds those uses' other stages, and strings made by editing one of the files.
    """
    if not (loaders := strings.application.loaders_of(entry.path for entry in entries)):
        return list(entries)
    bundles = bundles_among(settings, (entry.path for entry in entries))
    if bundles and (others := [entry for entry in entries if entry.path not in bundles]):
        # Code that loads a bundle uses its entry too, so it is read once for each.
        return [
            entry
            for part in (others, [entry for entry in entries if entry.path in bundles])
            for entry in with_uses(part, strings, settings, with_partners=with_partners)
        ]
    found = strings.application.read(loaders, for_bundles=bool(bundles))
    by_path = {entry.path: entry for entry in entries}
    # What the config or a file itself says about a program goes before the code.
    explicit = {entry.path for entry in entries if is_explicit(entry.program)}
    uses = [
        use
        for use in found.uses
        if not by_path.keys().isdisjoint(use.files) and explicit.isdisjoint(use.files)
        if all(_may_be_stage(path, stage, settings) for stage, path in use.stages)
    ]
    stages = [stage for use in uses for stage in strings.entries_of(use)]
    used = [
        stage._replace(name=own.name, output=own.output) if own else stage
        for stage in stages
        if (own := by_path.get(stage.path)) or (with_partners and not settings.excludes(stage.name))
    ]
    # A file that the code edits is checked as the string that this makes.
    sources = (found.sources[stage.path] for stage in used if is_string_name(stage.path))
    edited = {file.path for source in sources for file in source.files} - {s.path for s in stages}
    named = _named_programs((entry for entry in entries if entry.path not in edited), used)
    named = [e if e.use else e._replace(context=found.context_of(e.path)) for e in named]
    order = {path: index for index, path in enumerate(by_path)}
    return sorted([*used, *named], key=lambda entry: order.get(entry.path, len(order)))


def _may_be_stage(path: str, stage: str, settings: Settings) -> bool:
    """Whether a file may be this stage: neither the config, a flag nor its suffix disagrees."""
    stated = settings.for_file(path).get("stage") or split_stage(os.path.basename(path))[1]
    return is_string_name(path) or stated in (None, stage)


def _named_programs(entries: Iterable[Entry], used: Sequence[Entry]) -> list[Entry]:
    """The programs that file names suggest, where the code has no use for one of the stages.

    Their other stages keep their uses, less the bindings, which belong to another program.
    """
    uses: Mapping[str, Use | None] = {entry.path: entry.use for entry in reversed(used)}
    return [
        entry._replace(use=use and use._replace(bindings=(), unset=()))
        for stages in by_program(list(entries)).values()
        if any(entry.path not in uses for entry in stages)
        for entry in stages
        for use in [uses.get(entry.path)]
    ]
