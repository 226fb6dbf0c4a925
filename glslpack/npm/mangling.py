"""Mangles the shaders of a bundler, which asks for them one by one: all count as built."""

from collections.abc import Sequence
from typing import NamedTuple

from glslpack.pipeline import Shader
from glslpack.project.mangling import ProjectNames, Survey
from glslpack.project.session import Session


class BundlerNames(NamedTuple):
    """The names of a bundler's project."""

    names: ProjectNames
    shaders: Sequence[Shader] = ()
    """The stages that were linked to choose them."""


def bundler_names(session: Session, foreign: Sequence[str]) -> BundlerNames:
    """`foreign` has the shader files that are left to other plugins. Raises GlslpackError."""
    settings = session.settings
    if not settings.options.mangle:
        return BundlerNames(ProjectNames())
    survey = Survey(session)
    built = {path for path in survey.shader_files if not settings.excludes(path)}
    return BundlerNames(survey.names(built.difference(foreign)), survey.shaders)
