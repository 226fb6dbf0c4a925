"""The page's Save: what writing the tuned constants would change, and writing them."""

import contextlib
import difflib
import hashlib
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from glslpack.config.editing import with_overrides
from glslpack.config.file import ConfigFile
from glslpack.config.globs import matches
from glslpack.config.loading import load_settings
from glslpack.config.settings import CONFIG_NAMES, Settings
from glslpack.diagnostics import Code, GlslpackError, failure, has_errors
from glslpack.link.overrides import Override
from glslpack.link.rewriting import Rewrite, UnwritableError, declaration_rewrites
from glslpack.options import Job
from glslpack.output.source_edits import FileEdit, read_for_writing, write_edits
from glslpack.project.proof import Trial, compiled_code, refusal
from glslpack.project.session import Session
from glslpack.render.scene import Scene
from glslpack.source.encoding import decode, encode, source_from_saved
from glslpack.source.files import Source
from glslpack.web.tunables import tunable_code
from glslpack.web.tuning import Adjustment, Tuned, compile_tuned

DESTINATIONS = ("source", "config")


class SavePlan(NamedTuple):
    """The edits that saving makes, and notes on the values that are not saved or will not apply."""

    edits: Sequence[FileEdit]
    notes: Sequence[str] = ()

    @property
    def digest(self) -> str:
        """A hash that changes with any byte of the files, before or after."""
        return hashlib.sha256(ascii(self.edits).encode()).hexdigest()

    def describe(self) -> dict[str, object]:
        files = [{"name": edit.name, "lines": list(_changed_lines(edit))} for edit in self.edits]
        return {"files": files, "notes": self.notes, "digest": self.digest}

    def carry_out(self, agreed: str) -> None:
        """Writes all files or none, if `agreed` is the digest. Raises GlslpackError."""
        if agreed != self.digest:
            raise _changed_since("a file")
        write_edits(self.edits)


def plan_saving(session: Session, tuned: Tuned, destination: str) -> SavePlan:
    """The plan for one of `DESTINATIONS`. Raises GlslpackError if the shader has errors.

    A value is saved only if the files then give the shaders that the page shows.
    """
    if has_errors(tuned.diagnostics):
        raise failure(Code.USAGE, "the shader has errors", "mend them, and save again")
    saved, notes = list(tuned.adjustments), []
    try:
        edits = _proved_edits(session, tuned, saved, destination)
    except GlslpackError:
        saved, edits = [], []
        for adjustment in tuned.adjustments:
            try:
                edits = _proved_edits(session, tuned, [*saved, adjustment], destination)
                saved.append(adjustment)
            except GlslpackError as error:
                advice = error.diagnostics[0].help
                advice = advice or _advice_to_switch(session, tuned, adjustment, destination)
                ending = f" To keep it, {advice}." if advice else ""
                notes.append(f"{adjustment.name} is not saved: {error}.{ending}")
    given = {override.name for override in session.settings.options.overrides}
    shadowed = (adjustment.name for adjustment in saved if adjustment.name in given)
    notes += (f"The command that started this server still sets {name}." for name in shadowed)
    for variant, overrides in session.settings.variants.items():
        overruled = {o.name for o in overrides} & {adjustment.name for adjustment in saved}
        notes += (f"The variant {variant} still sets {name}." for name in sorted(overruled))
    return SavePlan(edits, notes)


def _proved_edits(
    session: Session, tuned: Tuned, saved: Sequence[Adjustment], destination: str
) -> list[FileEdit]:
    propose = _into_config if destination == "config" else _into_source
    edits = [edit for edit in propose(session, tuned, saved) if edit.after != edit.before]
    _prove(session, tuned, saved, edits, is_config=destination == "config")
    return edits


def _advice_to_switch(
    session: Session, tuned: Tuned, refused: Adjustment, tried: str
) -> str | None:
    """The advice to save a value in the other destination, if it can go there."""
    other = next(place for place in DESTINATIONS if place != tried)
    with contextlib.suppress(GlslpackError):
        _proved_edits(session, tuned, [refused], other)
        return "save it in the config" if other == "config" else "save it in its declaration"
    return None


def _into_source(session: Session, tuned: Tuned, saved: Sequence[Adjustment]) -> list[FileEdit]:
    rewrites: dict[str, set[Rewrite]] = {}
    sources: dict[str, Source] = {}
    for adjustment in saved:
        bundles = map(tunable_code, adjustment.shaders_in(tuned.scene))
        try:
            found = [
                declaration_rewrites(code, adjustment.override, adjustment.is_switch)
                for code in bundles
            ]
        except UnwritableError as error:
            raise refusal(str(error)) from None
        if all(pairs is None for pairs in found):
            raise refusal("no line declares it")
        for source, rewrite in (pair for pairs in found for pair in pairs or ()):
            sources[source.path] = source
            rewrites.setdefault(source.path, set()).add(rewrite)
    edits = []
    for path, source in sources.items():
        before = read_for_writing(path, source.name)
        if source_from_saved(source.name, path, decode(before)).text != source.text:
            raise _changed_since(source.name)
        edits.append(FileEdit(path, source.name, before, before).rewritten(rewrites[path]))
    return edits


def _into_config(session: Session, tuned: Tuned, saved: Sequence[Adjustment]) -> list[FileEdit]:
    settings = session.settings
    name = settings.config or CONFIG_NAMES[0]
    tables: dict[str, list[Override]] = {}
    for shader in tuned.scene.shaders:
        if overrides := [a.override for a in saved if shader in a.shaders_in(tuned.scene)]:
            # The next whole build would refuse either of these.
            if not _gets_overrides(session, shader.job):
                message = f"{shader.job.name} is not one of the project's entries"
                help = f"add that file to entries in {name}"
                raise refusal(message, help + ", and load its bundle" * shader.job.is_string)
            if any(override.name in shader.host.common_overrides for override in overrides):
                raise refusal(f"{shader.host.common_file} is not built, so no config reaches it")
            tables[settings.from_root(shader.job.name)] = overrides
    switches = {adjustment.name for adjustment in saved if adjustment.is_switch}
    before = read_for_writing(path := settings.real(name), name)
    after = encode(with_overrides(decode(before), name, tables, switches))
    return [FileEdit(path, name, before, after)] if tables else []


def _gets_overrides(session: Session, job: Job) -> bool:
    """Whether the config's overrides reach an entry on its way to the host.

    A string reaches its host as it is written, unless an entry names its file or it is inlined.
    """
    inputs, strings = list(session.settings.default_inputs), session.strings
    if job.is_string:
        if strings.is_inlined:
            return True
        inputs = list(filter(strings.names_code, inputs))
    return bool(inputs) and any(built.path == job.path for built in session.jobs(inputs))


def _prove(
    session: Session,
    tuned: Tuned,
    saved: Sequence[Adjustment],
    edits: Sequence[FileEdit],
    *,
    is_config: bool,
) -> None:
    """Proves that the edits stand for these adjustments, and that they break no entry."""
    settings, names = session.settings, {adjustment.name for adjustment in saved}
    # The overrides on the server's command line will be gone when the files are next built.
    given = tuple(override for override in settings.options.overrides if override.name not in names)
    settings = replace(settings, options=replace(settings.options, overrides=given))
    texts = {edit.path: edit.text for edit in edits}
    if is_config and edits:
        table = ConfigFile(edits[0].name, texts.popitem()[1]).table()
        edited = load_settings(settings.base, (), {"config": settings.config}, table)
        settings = replace(settings, overrides=edited.overrides)
    trial = Trial(session, texts, settings)
    unsaved = (adjustment for adjustment in tuned.adjustments if adjustment not in saved)
    scene, _ = compile_tuned(trial.session, tuned.job, tuned.inputs, unsaved)
    if [*map(compiled_code, scene.shaders)] != [*map(compiled_code, tuned.scene.shaders)]:
        raise _why_different(settings, scene, names, is_config=is_config)
    paths = texts or (shader.job.path for shader in scene.shaders)
    programs = (jobs for path in paths for jobs in session.programs_with(path))
    trial.prove(programs, trial.adds_no_error_in_any_branch)


def _why_different(
    settings: Settings, scene: Scene, names: Set[str], *, is_config: bool
) -> GlslpackError:
    """The refusal for an edit that gives other shaders, with the config's table if that is why."""
    entries = [settings.from_root(shader.job.name) for shader in scene.shaders]
    for glob, overrides in reversed([*settings.overrides.items()]):
        is_set = any(override.name in names for override in overrides)
        is_overruled = is_config and (not glob or glob in entries)
        if is_set and not is_overruled and any(matches(entry, glob) for entry in entries):
            table = f'[overrides."{glob}"]' if glob else "[overrides]"
            help = "change it in that table" if is_config else None
            return refusal(f"{settings.config} overrides it in {table}", help)
    return refusal("the edited files would give another shader than this one")


def _changed_since(name: str) -> GlslpackError:
    message = f"{name} has changed since the page read it, so nothing was saved"
    return failure(Code.CANNOT_WRITE, message, "look at the change again")


def _changed_lines(edit: FileEdit) -> Iterator[tuple[str, int, str]]:
    """The removed and added lines, each with its sign and number."""
    old, new = edit.before.splitlines(), edit.after.splitlines()
    for kind, *ends in difflib.SequenceMatcher(None, old, new).get_opcodes():
        for sign, lines, (start, end) in (("-", old, ends[:2]), ("+", new, ends[2:])):
            for index in range(start, end) if kind != "equal" else ():
                yield sign, index + 1, lines[index].decode("utf-8-sig", errors="replace")
