"""Bundles one shader for a Python program. The pipeline is imported only when it is needed."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, failure, has_errors

if TYPE_CHECKING:
    from glslpack.options import Job, Options
    from glslpack.semantics.reflection import Interface

Value: TypeAlias = "bool | int | float | str | Iterable[Value] | None"
Path = str | os.PathLike[str]
Stage = Literal[
    "vert", "frag", "comp", "geom", "tesc", "tese", "task", "mesh",
    "rgen", "rchit", "rahit", "rmiss", "rint", "rcall",
]  # fmt: skip
Target = Literal[
    "webgl2", "webgl1", "gles", "gl",
    "vulkan", "vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3", "vulkan1.4",
]  # fmt: skip


class Bundled(NamedTuple):
    """A shader that was bundled for a Python program."""

    text: str
    """Ready for moderngl's `ctx.program`."""
    stage: str
    interface: "Interface"
    diagnostics: tuple[Diagnostic, ...]
    """Warnings only: errors are raised."""
    sources: tuple[str, ...]
    """The real paths of the files that were read."""
    names: Mapping[str, str] = {}
    """With `mangle`, the name in `text` for each name of the source's interface."""


def bundle(
    path: Path,
    overrides: Mapping[str, Value] | None = None,
    *,
    include_dirs: Iterable[Path] = (),
    target: Target | None = None,
    shake: bool = False,
    minify: bool = False,
    freeze: bool = False,
    mangle: bool = False,
    keep: Iterable[str] = (),
    validate: bool = True,
    validator: Path | None = None,
) -> Bundled:
    """Bundles the entry at `path`. An override of None undefines a macro.

    A path such as "app.py#fragment_shader" names a shader in a string.
    `validator` is glslang's path, or "builtin" for glslpack's own WebGL checker.
    Raises GlslpackError, whose `diagnostics` say what is wrong and where.
    """
    from glslpack.options import Job

    options = _options(overrides, target, shake, minify, freeze, mangle, keep)
    job = Job(os.fspath(path), os.path.realpath(path), "", options)
    return _build(job, include_dirs, validate, validator)


def bundle_text(
    source: str,
    overrides: Mapping[str, Value] | None = None,
    *,
    stage: Stage | None = None,
    folder: Path = ".",
    include_dirs: Iterable[Path] = (),
    target: Target | None = None,
    shake: bool = False,
    minify: bool = False,
    freeze: bool = False,
    mangle: bool = False,
    keep: Iterable[str] = (),
    validate: bool = True,
    validator: Path | None = None,
) -> Bundled:
    """Like `bundle`, for source text that is treated as a file in `folder`.

    Without a `stage`, the stage is inferred from the source.
    """
    from glslpack.options import Job
    from glslpack.syntax.language import STAGE_BY_SUFFIX

    _check_choice("stage", stage, STAGE_BY_SUFFIX.values())
    options = _options(overrides, target, shake, minify, freeze, mangle, keep)
    path = os.path.join(os.path.realpath(_existing_folder(folder)), "<string>")
    job = Job("<string>", path, "", options, text=source, stage=stage)
    built = _build(job, include_dirs, validate, validator)
    return built._replace(sources=built.sources[1:])


def _existing_folder(folder: Path) -> str:
    if not os.path.isdir(folder):
        raise failure(Code.USAGE, f"no such folder: {folder}")
    return os.fspath(folder)


def _check_choice(name: str, value: str | None, choices: Iterable[str]) -> None:
    known = list(dict.fromkeys(choices))
    if value is not None and value not in known:
        raise failure(Code.USAGE, f"{name} cannot be {value!r}", f"use {', '.join(known)}")


def _options(
    overrides: Mapping[str, Value] | None,
    target: Target | None,
    shake: bool,
    minify: bool,
    freeze: bool,
    mangle: bool,
    keep: Iterable[str],
) -> "Options":
    from glslpack.link.overrides import make_override, value_text
    from glslpack.options import Options
    from glslpack.validate.targets import TARGETS

    _check_choice("target", target, TARGETS)
    made = tuple(
        make_override(name, None if value is None else value_text(value))
        for name, value in (overrides or {}).items()
    )
    kept = (keep,) if isinstance(keep, str) else tuple(keep)
    return Options(
        made, target, shake=shake, minify=minify, freeze=freeze, mangle=mangle or None, keep=kept
    )


def _build(
    job: "Job", include_dirs: Iterable[Path], validate: bool, validator: Path | None
) -> Bundled:
    from glslpack.commands.choosing import sole_string
    from glslpack.config.settings import Settings
    from glslpack.link.hosting import hide_in_comments
    from glslpack.project.session import Session
    from glslpack.project.unknown_names import unknown_keeps
    from glslpack.source.code_files import is_string_name

    given = [include_dirs] if isinstance(include_dirs, str | os.PathLike) else include_dirs
    settings = Settings(
        base=os.getcwd(),
        paths=(job.path,),
        options=job.options,
        include_dirs=tuple(_existing_folder(folder) for folder in given),
        validate=validate,
        validator=os.fspath(validator) if validator else os.environ.get("GLSLPACK_VALIDATOR"),
    )
    session = Session(settings)
    if is_string_name(job.path) or session.strings.names_code(job.path):
        job = replace(sole_string(session.jobs(), job.name), is_written=True)
    if job.options.mangle:
        from glslpack.project.mangling import project_names

        if isinstance(job.text, str):
            session.set_overlay(job.path, job.text)
        job = project_names(session, [job]).given_to(job)
    (shader,), diagnostics = session.compile([job])
    if has_errors(diagnostics):
        raise GlslpackError(*diagnostics)
    whole = shader.compiled.bundle
    pieces = [piece for source in shader.linked.sources for piece in source.pieces]
    diagnostics += unknown_keeps(job.options, lambda name: any(name in p.names for p in pieces))
    # moderngl follows an #include even in a comment.
    text = hide_in_comments(whole, "#include").text
    if not whole.stated_version and shader.compiled.target != "gl":
        text = "#version 100\n" + text
    sources = tuple(dict.fromkeys(file.path for source in whole.sources for file in source.files))
    built = Bundled(text, whole.stage, shader.whole_interface, tuple(diagnostics), sources)
    if not job.mangling:
        return built
    from glslpack.pipeline.mangling import name_map

    return built._replace(names=name_map(shader))
