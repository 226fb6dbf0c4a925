"""Chooses mangled names for all the shaders that a bundler may ask for, one by one."""

from collections.abc import Sequence
from typing import NamedTuple

from glslpack.pipeline import Shader
from glslpack.project.mangling import ProjectNames, Survey
from glslpack.project.session import Session
from glslpack.source.file_paths import relative_path

# Bundlers serve what is in these as it is.
_COPIED_FOLDERS = frozenset({"public", "static"})


class BundlerNames(NamedTuple):
    """The mangled names of a bundler's project."""

    names: ProjectNames
    shaders: Sequence[Shader] = ()
    """The stages that were linked to choose them."""


def bundler_names(session: Session, foreign: Sequence[str]) -> BundlerNames:
    """Chooses names. The `foreign` files are left to other plugins. Raises GlslpackError."""
    settings = session.settings
    if not settings.options.mangle:
        return BundlerNames(ProjectNames())
    survey = Survey(session)
    root = settings.real(settings.root)

    def is_fetched(path: str) -> bool:
        *folders, name = relative_path(path, root).split("/")
        return not _COPIED_FOLDERS.isdisjoint(folders) or survey.spelling.may_fetch(name)

    built = {p for p in survey.shader_files if not (settings.excludes(p) or is_fetched(p))}
    return BundlerNames(survey.names(built.difference(foreign)), survey.shaders)
