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
    """With the values that they have where the page does not set them."""
    overrides: _Overrides
    """Those of the page."""


class Tuner:
    """Applies changes to entries. It remembers constants, so it is replaced when a file changes."""

    def __init__(self, session: Session, inputs: Inputs) -> None:
        self._session, self._inputs = session, inputs
        self._look = functools.lru_cache(maxsize=16)(self._constants)

    def tune(self, job: Job, changes: Sequence[Change], geometry: str | None = None) -> Tuned:
        """Applies the changes that fit a constant. Raises GlslpackError if a texture is missing.

        Those that choose branches go first, because they decide which other constants exist.
        """
        changed: dict[str, Constant] = {}
        overrides: dict[str, Override] = {}
        refusals: list[Diagnostic] = []
        while waiting := [each for each in changes if each.name not in changed]:
            present, tested = self._look(job, tuple(overrides.values()))
            fitting = [each for each in waiting if each.fits(present.get(each.name))]
            steering = [each for each in fitting if each.type == SWITCH]
            steering = steering or [each for each in fitting if each.name in tested]
            for change in steering or fitting:
                changed[change.name] = present[change.name]
                try:
                    overrides[change.name] = change.as_override()
                except GlslpackError as error:
                    refusals += error.diagnostics
            if not steering:
                break
        applied = tuple(overrides[each.name] for each in changes if each.name in overrides)
        inputs = replace(self._inputs, geometry=geometry or self._inputs.geometry)
        try:
            scene, diagnostics = self._compile(job, applied, inputs, validate=True)
        except GlslpackError as error:  # If it is the validator that does not work, this passes.
            scene, _ = self._compile(job, applied, inputs, validate=False)
            diagnostics = list(error.diagnostics)
        # A changed control stays, even where its value breaks the shader, to be changed back.
        known = {} if scene.ok or not applied else self._look(job, ())[0]
        constants = known | scene_constants(scene) | changed
        return Tuned(scene, refusals or diagnostics, constants, applied)

    def _constants(self, job: Job, overrides: _Overrides) -> tuple[dict[str, Constant], set[str]]:
        """The constants under these overrides, and the names that conditions test."""
        scene, _ = self._compile(job, overrides, self._inputs, validate=False)
        tested = {each.name for shader in scene.shaders for each in list_switches(shader.linked)}
        return scene_constants(scene), tested

    def _compile(
        self, job: Job, overrides: _Overrides, inputs: Inputs, *, validate: bool
    ) -> tuple[Scene, list[Diagnostic]]:
        variant = (Choice("tuned", "tuned", overrides),) if overrides else ()
        scenes, found = compile_scenes(self._session, inputs, [job], [variant], validate=validate)
        # An override from the command line or the config may be meant for another entry.
        kept = [replace(d, variant=None) for d in found if d.code != Code.UNKNOWN_OVERRIDE]
        return scenes[job, variant], kept


def scene_constants(scene: Scene) -> dict[str, Constant]:
    """The constants and toggles of all its shaders. Of two with one name, the first."""
    found: dict[str, Constant] = {}
    for shader in scene.shaders:
        found |= {name: it for name, it in tunable_constants(shader).items() if name not in found}
    # These choose the branch that draws each buffer.
    prefixes = tuple(scene.shown.host.buffer_macros.values())
    return {name: it for name, it in found.items() if name.rstrip("0123456789") not in prefixes}
