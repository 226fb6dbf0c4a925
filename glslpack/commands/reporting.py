"""What the drawing commands tell the user while they work."""

import os
import shlex
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Protocol, TypeVar

from glslpack.diagnostics import Diagnostic, count, listed
from glslpack.render.drawable import Pass
from glslpack.render.program import UnsetInputs
from glslpack.render.renderer import Renderer
from glslpack.source.file_paths import display_path

_T = TypeVar("_T")


class Reporter(Protocol):
    """Receives what a command has to tell the user."""

    def message(self, text: str) -> None:
        """One line, which may hold the user's own text."""

    def diagnostics(self, diagnostics: Iterable[Diagnostic]) -> None:
        """Warnings, and errors that do not end the work."""

    def progress(self, items: Iterable[_T], total: int) -> AbstractContextManager[Iterable[_T]]:
        """Passes `items` on, and shows how many of `total` have been taken."""


def report_origins(reporter: Reporter, passes: Iterable[Pass], unset: UnsetInputs) -> None:
    """Names the uniforms that start from the code's values and pictures, by file."""
    names: dict[str, list[str]] = {}
    for name, path in (origin for drawn in passes for origin in drawn.origins.items()):
        if name not in unset.samplers:
            names.setdefault(path, []).append(name)
    for path, own in names.items():
        reporter.message(f"Taken from {display_path(path, os.getcwd())}: {listed(own)}")


def report_unset(reporter: Reporter, unset: UnsetInputs, entry: str | None = None) -> None:
    """Names the inputs that got no value, which is the usual cause of a black or odd picture."""
    place = f" in {entry}" if entry else ""
    if unset.uniforms:
        setting = shlex.quote(f"{unset.uniforms[0]}=VALUE")
        names = listed(unset.uniforms)
        reporter.message(f"Left at 0{place}: {names}. Set a uniform with -u {setting}")
    if unset.pictures:
        files = listed([display_path(path, os.getcwd()) for path in unset.pictures])
        reporter.message(f"Cannot read as a picture{place}: {files}, which the code loads")
    if unset.samplers:
        setting = shlex.quote(f"{unset.samplers[0]}=FILE")
        advice = f"Give a sampler a picture or another shader with --texture {setting}"
        reporter.message(f"Reading the test card{place}: {listed(unset.samplers)}. {advice}")
    if unset.attributes:
        advice = "Only those named like position, normal, tangent, uv or color come from the mesh"
        reporter.message(f"Given random values{place}: {listed(unset.attributes)}. {advice}")


def report_nan(reporter: Reporter, entry: str, renderer: Renderer) -> None:
    """Warns if the latest frame has NaN pixels."""
    if total := renderer.count_nan():
        pixels = count(total, "NaN pixel")
        reporter.message(f"{entry} draws {pixels}; each driver shows NaN in its own way")
