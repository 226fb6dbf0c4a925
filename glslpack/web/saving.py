"""The page's Save: what writing the tuned constants would change, and writing them."""

import difflib
import hashlib
import os
import pathlib
import stat
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glslpack.config.editing import with_overrides
from glslpack.config.globs import matches
from glslpack.config.settings import CONFIG_NAMES
from glslpack.diagnostics import Code, GlslpackError, failure, has_errors
from glslpack.link.overrides import Override
from glslpack.link.rewriting import Rewrite, apply_rewrites, declaration_rewrite
from glslpack.output.atomic import write_all
from glslpack.project.session import Session
from glslpack.source.files import Source, read_source
from glslpack.web.controls import SWITCH
from glslpack.web.files import read_file
from glslpack.web.tuning import Tuned

DESTINATIONS = ("source", "config")


class FileEdit(NamedTuple):
    """One file, before and after. The bytes of a new one are empty before."""

    path: str
    name: str
    before: bytes
    after: bytes


class Plan(NamedTuple):
    """The edits that saving makes, and what the user should know of the rest."""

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
        existing = (edit.path for edit in self.edits if os.path.exists(edit.path))
        modes = {path: stat.S_IMODE(os.stat(path).st_mode) for path in existing}
        write_all({edit.path: edit.after for edit in self.edits}, os.devnull, str)
        for path, mode in modes.items():
            os.chmod(path, mode)


def plan_saving(session: Session, tuned: Tuned, destination: str) -> Plan:
    """The plan for one of `DESTINATIONS`. Raises GlslpackError if there can be none."""
    if has_errors(tuned.diagnostics):
        raise failure(Code.USAGE, "the shader has errors", "mend them, and save again")
    edits, notes = (_into_config if destination == "config" else _into_source)(session, tuned)
    given = {override.name for override in session.settings.options.overrides}
    shadowed = (override.name for override in tuned.overrides if override.name in given)
    warnings = (f"The command that started this server still sets {name}." for name in shadowed)
    return Plan([edit for edit in edits if edit.after != edit.before], [*notes, *warnings])


def _into_source(session: Session, tuned: Tuned) -> Plan:
    rewrites: dict[str, set[Rewrite]] = {}
    sources: dict[str, Source] = {}
    notes = []
    for override in tuned.overrides:
        name, is_switch = override.name, tuned.constants[override.name].type == SWITCH
        bundles = (shader.linked for shader in tuned.scene.shaders)
        pairs = [it for unit in bundles if (it := declaration_rewrite(unit, override, is_switch))]
        if reason := _why_not_in_source(session, tuned, name, [source for source, _ in pairs]):
            notes.append(f"{name} is not saved: {reason}. It can be saved in the config.")
            continue
        for source, rewrite in pairs:
            sources[source.path] = source
            rewrites.setdefault(source.path, set()).add(rewrite)
    edits = []
    for path, source in sources.items():
        before = read_file(path, source.name)
        if read_source(source.name, path).text != source.text:
            raise _changed_since(source.name)
        after = apply_rewrites(_text(before), rewrites[path])
        edits.append(FileEdit(path, source.name, before, _bytes(after)))
    return Plan(edits, notes)


def _why_not_in_source(
    session: Session, tuned: Tuned, name: str, sources: Sequence[Source]
) -> str | None:
    settings = session.settings
    entries = [settings.from_root(shader.job.name) for shader in tuned.scene.shaders]
    for glob, overrides in settings.overrides.items():
        if any(o.name == name for o in overrides) and any(matches(e, glob) for e in entries):
            return f"{settings.config} overrides its declaration"
    if not sources:
        return "no line declares it"
    return next(filter(None, (_why_read_only(file.path, file.name) for file in sources)), None)


def _why_read_only(path: str, name: str) -> str | None:
    if "node_modules" in pathlib.PurePath(path.lower()).parts:
        return f"{name} is in node_modules"
    is_writable = os.access(path, os.W_OK) or not os.path.exists(path)
    return None if is_writable else f"{name} is read-only"


def _into_config(session: Session, tuned: Tuned) -> Plan:
    settings = session.settings
    name = settings.config or CONFIG_NAMES[0]
    path = settings.real(name)
    if reason := _why_read_only(path, name):
        raise failure(Code.CANNOT_WRITE, reason)
    built = {job.path for job in session.jobs(settings.default_inputs)}
    tables: dict[str, list[Override]] = {}
    for shader in tuned.scene.shaders:
        if settable := [item for item in tuned.overrides if item.name in shader.settable]:
            # A table for any other file would be an error in the next whole build.
            if shader.job.path not in built:
                message = f"{shader.job.name} is not one of the project's entries"
                raise failure(Code.USAGE, message, f"add it to entries in {name}")
            tables[settings.from_root(shader.job.name)] = settable
    switches = {name for name, constant in tuned.constants.items() if constant.type == SWITCH}
    before = read_file(path, name) if os.path.exists(path) else b""
    after = _bytes(with_overrides(_text(before), name, tables, switches))
    return Plan([FileEdit(path, name, before, after)] if tables else [])


def _changed_since(name: str) -> GlslpackError:
    message = f"{name} has changed since the page read it, so nothing was saved"
    return failure(Code.CANNOT_WRITE, message, "look at the change again")


def _text(data: bytes) -> str:
    """Decodes any bytes so that `_bytes` gives them back unchanged."""
    return data.decode(errors="surrogateescape")


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _changed_lines(edit: FileEdit) -> Iterator[tuple[str, int, str]]:
    """The removed and added lines, each with its sign and number."""
    old, new = edit.before.splitlines(), edit.after.splitlines()
    for kind, *ends in difflib.SequenceMatcher(None, old, new).get_opcodes():
        for sign, lines, (start, end) in (("-", old, ends[:2]), ("+", new, ends[2:])):
            for index in range(start, end) if kind != "equal" else ():
                yield sign, index + 1, lines[index].decode("utf-8-sig", errors="replace")
