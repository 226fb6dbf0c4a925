"""Compiles an entry's scene with the changes that a user has made on the page."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from glslpack.commands.scenes import Inputs, compile_scenes
from glslpack.config.variants import Choice
from glslpack.diagnostics import Code, Diagnostic, GlslpackError
from glslpack.link.constants import Constant
from glslpack.link.overrides import Override
from glslpack.link.switches import list_switches
from glslpack.options import Job
from glslpack.project.session import Session
from glslpack.render.scene import Scene
from glslpack.web.controls import SWITCH, Change, tunable_constants

_Overrides = tuple[Override, ...]


class Tuned(NamedTuple):
    """An entry, compiled with the page's changes."""

    scene: Scene
    diagnostics: list[Diagnostic]
    constants: dict[str, Constant]
    """The constants, with the values that they have where the page does not set them."""
    overrides: _Overrides
    """The overrides that the page's changes make."""


class Tuner:
    """Applies changes to entries. It remembers constants, so it is replaced when a file changes."""

    def __init__(self, session: Session, inputs: Inputs) -> None:
        self._session, self._inputs = session, inputs
        self._look = functools.lru_cache(maxsize=16)(self._constants)

    def tune(self, job: Job, changes: Sequence[Change], geometry: str | None = None) -> Tuned:
        """Applies the changes that fit a constant. Raises GlslpackError if a texture is missing.

        Changes that choose branches go first, because they decide which other constants exist.
        """
        changed: dict[str, Constant] = {}
        overrides: dict[str, Override] = {}
        refusals: list[Diagnostic] = []
        while waiting := [item for item in changes if item.name not in changed]:
            present, tested = self._look(job, tuple(overrides.values()))
            fitting = [item for item in waiting if item.fits(present.get(item.name))]
            steering = [item for item in fitting if item.type == SWITCH]
            steering = steering or [item for item in fitting if item.name in tested]
            for change in steering or fitting:
                changed[change.name] = present[change.name]
                try:
                    overrides[change.name] = change.as_override()
                except GlslpackError as error:
                    refusals += error.diagnostics
            if not steering:
                break
        applied = tuple(overrides[item.name] for item in changes if item.name in overrides)
        inputs = replace(self._inputs, geometry=geometry or self._inputs.geometry)
        try:
            scene, diagnostics = self._compile(job, applied, inputs, validate=True)
        except GlslpackError as error:  # If the validator is what failed, the retry succeeds.
            scene, _ = self._compile(job, applied, inputs, validate=False)
            diagnostics = list(error.diagnostics)
        # A changed control stays, even where its value breaks the shader, to be changed back.
        known = {} if scene.ok or not applied else self._look(job, ())[0]
        constants = known | scene_constants(scene) | changed
        return Tuned(scene, refusals or diagnostics, constants, applied)

    def _constants(self, job: Job, overrides: _Overrides) -> tuple[dict[str, Constant], set[str]]:
        """The constants under these overrides, and the names that conditions test."""
        scene, _ = self._compile(job, overrides, self._inputs, validate=False)
        tested = {macro.name for shader in scene.shaders for macro in list_switches(shader.linked)}
        return scene_constants(scene), tested

    def _compile(
        self, job: Job, overrides: _Overrides, inputs: Inputs, *, validate: bool
    ) -> tuple[Scene, list[Diagnostic]]:
        variant = (Choice("tuned", "tuned", overrides),) if overrides else ()
        scenes, reports = compile_scenes(self._session, inputs, [job], [variant], validate=validate)
        # An override from the command line or the config may be meant for another entry.
        kept = [replace(d, variant=None) for d in reports if d.code != Code.UNKNOWN_OVERRIDE]
        return scenes[job, variant], kept


def scene_constants(scene: Scene) -> dict[str, Constant]:
    """The constants and toggles of a scene's shaders. Of two with one name, the first is kept."""
    merged: dict[str, Constant] = {}
    for shader in scene.shaders:
        merged |= {name: it for name, it in tunable_constants(shader).items() if name not in merged}
    # These choose the branch that draws each buffer.
    prefixes = tuple(scene.shown.host.buffer_macros.values())
    return {name: it for name, it in merged.items() if name.rstrip("0123456789") not in prefixes}
