"""The rules of `--depfile`: what each output is made from."""

import functools
import os
from collections.abc import Iterable, Sequence, Set

from glslpack.config.settings import Settings
from glslpack.diagnostics import Code, GlslpackError, failure
from glslpack.emit.depfile import Rules, depfile, read_depfile
from glslpack.output.disk import read_if_file, with_lf
from glslpack.output.formats import OutputFile
from glslpack.output.overviews import GALLERY, KeptOutputs
from glslpack.output.ownership import OverwriteGuard
from glslpack.output.results import Result
from glslpack.source.code_files import split_string_name
from glslpack.syntax.language import SHADER_SUFFIXES

_TAKEN_SUFFIXES = (
    *SHADER_SUFFIXES, ".js", ".ts", ".json", ".html", ".h", ".rs", ".map", ".spv", ".toml",
)  # fmt: skip


def earlier_rules(settings: Settings, path: str, overwrite_guard: OverwriteGuard) -> Rules:
    """The rules of the depfile at an absolute path. Raises GlslpackError if it is another file."""
    if path.lower().endswith(_TAKEN_SUFFIXES) or overwrite_guard.is_read_by_build(path):
        raise _refusal(settings, path, "has the name of a source or an output")
    rules = read_depfile(os.fsdecode(with_lf(read_if_file(path) or b"")))
    if rules is None:
        raise _refusal(settings, path, "is not a depfile of glslpack's, and would be overwritten")
    return rules


def _refusal(settings: Settings, path: str, problem: str) -> GlslpackError:
    message = f"--depfile {settings.display(path)} {problem}"
    return failure(Code.USAGE, message, "choose a name that is free, such as shaders.d")


def depfile_text(
    settings: Settings,
    files: Sequence[OutputFile],
    results: Sequence[Result],
    failed: Set[str],
    kept: KeptOutputs,
    old_rules: Rules,
) -> str:
    """The rules of this build's files, and the old rules for what it keeps of other entries."""
    shown = functools.cache(settings.display)

    def target(name: str) -> str:
        return os.path.normpath(os.path.join(settings.output, name)).replace(os.sep, "/")

    def files_of(paths: Iterable[str]) -> list[str]:
        return [shown(split_string_name(path)[0]) for path in paths]

    def needs(origins: Iterable[Result], *others: str) -> list[str]:
        paths = [shown(path) for result in origins for path in _inputs(result)]
        return list(dict.fromkeys([*paths, *others, *filter(None, [settings.config])]))

    rules = {}
    # CMake heeds only the first target, so a file that needs every source goes first.
    for file in sorted(files, key=lambda output: output.origin is not None):
        name = target(file.name)
        if file.origin:
            rules[name] = needs([file.origin])
        else:
            old = old_rules.get(name, ()) if kept.parts.get(file.name) else ()
            textures = files_of(settings.texture_paths if file.name == GALLERY else ())
            # Make would run the build for ever for a source that is gone.
            present = (
                path for path in (*old, *textures) if os.path.exists(settings.absolute(path))
            )
            rules[name] = needs(results, *files_of(sorted(failed)), *present)
    others = map(target, sorted(kept.files))
    return depfile(rules | {name: old_rules[name] for name in others if name in old_rules})


def _inputs(result: Result) -> list[str]:
    host_files = (path for path, digest in result.host_files.items() if digest)
    return [*result.inputs, *host_files, *result.mangling_inputs]
