"""What a rename changes in the application's code, and the names that it cannot follow there."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Set

from glslpack.application.use import Use
from glslpack.application.words import CodeWord, code_words
from glslpack.diagnostics import Fix, Span, listed
from glslpack.editor.application import ApplicationCode
from glslpack.editor.code_bindings import Meanings, binding_places, is_input, uses_with
from glslpack.editor.definitions import Definition, Occurrence
from glslpack.editor.external_names import is_uniform_or_attribute
from glslpack.editor.index import ShaderIndex
from glslpack.editor.places import cursors_at, written
from glslpack.editor.project import Project
from glslpack.project.proof import Trial, refusal
from glslpack.source.code_files import OTHER_CODE_SUFFIXES, is_code_file
from glslpack.source.embedded import EmbeddedSource
from glslpack.source.files import Source
from glslpack.source.folders import walk

_REPLACE_CALL = r"""\.replace(?:All)?\(\s*["'`/][^"'`\n]*?\b({})\b"""
_ADVICE = "change it there first"


def check_not_spliced(project: Project, place: Occurrence) -> None:
    """Refuses a name that the application works out, or keeps in a string of its own."""
    string, span = project.source(place.span.file), written(project, place.span)
    if not isinstance(string, EmbeddedSource):
        return
    file, extent = string.written(place.span)[0], string.extent(place.span)
    if string.spliced_region(extent, extent) or not string.written_edit(place.span, place.name):
        raise refusal(f"it is spliced into {string.name} from {file.name}:{span.line}")


def check_text_is_known(index: ShaderIndex, meant: Definition) -> None:
    """Refuses a name that the unknown part of a string may use."""
    string = index.shader.linked.entry.source
    if not (isinstance(string, EmbeddedSource) and string.doubt):
        return
    item = meant.sites[0].item if meant.sites else None
    scope = item and meant.scope and index.span(item, meant.scope)
    # Nothing is spliced into a scope that is written in one piece.
    if not (scope and index.sources[scope.file].written_edit(scope, "")):
        raise refusal(f"not all of {string.name} is known: {string.doubt}")


def check_accounted_for(project: Project, meanings: Meanings, name: str, places: Set[Span]) -> None:
    """Refuses a name that the application's code may refer to, other than at these places."""
    _check_unsearched(project, meanings, name)
    shared = [
        (i, meant) for i, meant in meanings if meant in i.shared_names and meant.kind != "struct"
    ]
    if not shared:
        return
    is_set_by_code = any(
        meant.kind in ("member", "block") or is_uniform_or_attribute(meant, index.bundle.stage)
        for index, meant in shared
    )
    files = filter(None, (project.source(path) for path, _ in project.code.files_with(name)))
    unknown = [
        file.place(word.span.line)
        for file in files
        for word in code_words(file, name)
        # Transform feedback names an output, always in quotes.
        if (is_set_by_code or word.is_quoted) and not _is_known(project, shared, file, word, places)
    ]
    if lines := list(dict.fromkeys(unknown)):
        verb = "have" if lines[1:] else "has"
        raise refusal(f"{listed(lines, 4)} {verb} that name, perhaps for this shader; {_ADVICE}")
    _check_unread_code(project, shared, name)


def _is_known(
    project: Project, meanings: Meanings, file: Source, word: CodeWord, places: Set[Span]
) -> bool:
    """Whether a word in code is a binding that can be edited, is GLSL, or names something else."""
    span, is_unrelated = word.span, word.role in ("variable", "prose")
    if span in places:
        return not is_unrelated
    if is_unrelated or cursors_at(project, file, span.start):
        return True
    uses = project.code.uses()
    own = [] if any(is_input(*meaning) for meaning in meanings) else uses_with(uses, meanings)
    return span in binding_places((use for use in uses if use not in own), meanings[0][1].name)


def _check_unsearched(project: Project, meanings: Meanings, name: str) -> None:
    """Refuses a name that the code of a shader's use looks for in its text."""
    near = {path for i, _ in meanings if i.shader.job.use for path in i.shader.job.use.files}
    for file in filter(None, map(project.source, filter(is_code_file, sorted(near)))):
        calls = re.finditer(_REPLACE_CALL.format(name), file.text)
        searched = {file.span(call.span(1))[1:] for call in calls}
        for span, role, _ in code_words(file, name) if searched else ():
            is_searched = span[1:] in searched and role != "prose"
            if is_searched and not cursors_at(project, file, span.start):
                raise refusal(f"{file.place(span.line)} searches for that name; {_ADVICE}")


def _check_unread_code(project: Project, meanings: Meanings, name: str) -> None:
    """Refuses a name that is quoted in an unread language, in a file that names the shader."""
    settings, search = project.settings, project.session.strings.application.search
    shaders = {os.path.basename(index.shader.job.path) for index, _ in meanings}
    quoted = re.compile(rf"""["'](?:[\w.[\]%]*\.)?{name}["'.[]""")
    root, output = project.session.resolver.root, settings.real_output
    for _, paths in walk(root, output, None, OTHER_CODE_SUFFIXES):
        for path in (path for path in paths if path.endswith(OTHER_CODE_SUFFIXES)):
            search.forget(path)  # Nothing follows the edits of these files.
            text = search.text(path)
            if any(shader in text for shader in shaders) and (word := quoted.search(text)):
                line = text.count("\n", 0, word.start()) + 1
                place = f"{settings.display(path)}:{line}"
                raise refusal(f"{place} has that name, and glslpack cannot edit it; {_ADVICE}")


def code_edits(project: Project, places: Set[Span], old: str, new: str) -> list[Fix]:
    """The edits that give a binding a new name. The variable of a shorthand keeps its own."""
    files = filter(None, map(project.source, sorted({place.file for place in places})))
    return [
        Fix("", span, f"{new}: {old}" if role == "shorthand" else new)
        for file in files
        for span, role, _ in code_words(file, old)
        if span in places
    ]


def check_bindings_kept(
    project: Project, trial: Trial, places: Set[Span], old: str, new: str
) -> None:
    """Proves that each use has the bindings that it had, with those at these places renamed."""
    before = project.code.uses()
    for use in before:
        taken = binding_places([use], new)
        if taken and not places.isdisjoint(binding_places([use], old)):
            place = f"{project.settings.display(min(taken).file)}:{min(taken).line}"
            raise refusal(f"{place} already gives that name to the shader")

    def counted(uses: Iterable[Use], renamed: Set[Span]) -> Counter[tuple[Use, str, str]]:
        return Counter(
            (Use(use.stages, (), host=use.host), binding.kind, name)
            for use in uses
            for binding in use.bindings
            for place in binding.places
            if (name := new if place in renamed else binding.name) == new
        )

    wanted, found = counted(before, places), counted(ApplicationCode(trial.session).uses(), set())
    # A binding that no shader had may be dropped, now that it seems to be another's.
    touched = wanted - counted(before, set())
    for key in (key for key in (*touched, *found) if wanted[key] != found[key]):
        shader = project.settings.display(key[0].stages[-1][1])
        raise refusal(f"the code would give {shader} other {key[1]}s than it does")
