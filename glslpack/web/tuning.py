"""Compiles an entry's scene with the changes that a user has made on the page."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from glslpack.commands.scenes import Inputs, compile_scenes
from glslpack.config.variants import Choice
from glslpack.diagnostics import Code, Diagnostic, GlslpackError
from glslpack.link.overrides import Override
from glslpack.options import Job
from glslpack.pipeline import Shader
from glslpack.project.session import Session
from glslpack.render.scene import Scene
from glslpack.web.tunables import SWITCH, Change, Tunable, Tunables, keyed_shaders, scene_tunables


class Adjustment(NamedTuple):
    """A control that the user has changed, and the override that this makes."""

    tunable: Tunable
    override: Override

    @property
    def name(self) -> str:
        return self.override.name

    @property
    def choice(self) -> Choice:
        return Choice("tuned", "tuned", (self.override,), only_for=self.tunable.shaders)

    @property
    def is_switch(self) -> bool:
        return self.tunable.constant.type == SWITCH

    def shaders_in(self, scene: Scene) -> list[Shader]:
        """The shaders that the override changes."""
        reached = (shader for key, shader in keyed_shaders(scene) if self.choice.is_for(key))
        return [shader for shader in reached if self.name in shader.settable]


class Tuned(NamedTuple):
    """An entry, compiled with the page's changes."""

    job: Job
    inputs: Inputs
    scene: Scene
    diagnostics: list[Diagnostic]
    tunables: list[Tunable]
    """The constants, with the values that they have where the page does not set them."""
    adjustments: tuple[Adjustment, ...]


class Tuner:
    """Applies changes to entries. It caches constants, so make a new one when a file changes."""

    def __init__(self, session: Session, inputs: Inputs) -> None:
        self._session, self._inputs = session, inputs
        self._cached_tunables = functools.lru_cache(maxsize=16)(self._tunables)

    def tune(self, job: Job, changes: Sequence[Change], geometry: str | None = None) -> Tuned:
        """Applies the changes that fit a constant. Raises GlslpackError if a texture is missing.

        Changes that choose branches go first, because they decide which other constants exist.
        """
        changed: Tunables = {}
        made: dict[Change, list[Adjustment]] = {}
        refusals: list[Diagnostic] = []
        while waiting := [change for change in changes if change not in made]:
            present, tested = self._cached_tunables(job, tuple(itertools.chain(*made.values())))
            fitting = [change for change in waiting if any(map(change.fits, present.values()))]
            branching = [change for change in fitting if change.type == SWITCH]
            branching = branching or [change for change in fitting if change.name in tested]
            for change in branching or fitting:
                meant = list(filter(change.fits, present.values()))
                changed |= {tunable.key: tunable for tunable in meant}
                try:
                    made[change] = [Adjustment(tunable, change.as_override()) for tunable in meant]
                except GlslpackError as error:
                    made[change], refusals = [], [*refusals, *error.diagnostics]
            if not branching:
                break
        applied = tuple(adjustment for change in changes for adjustment in made.get(change, ()))
        inputs = replace(self._inputs, geometry=geometry or self._inputs.geometry)
        try:
            scene, diagnostics = compile_tuned(self._session, job, inputs, applied, validate=True)
        except GlslpackError as error:  # If only the validator failed, this succeeds.
            scene, _ = compile_tuned(self._session, job, inputs, applied)
            diagnostics = list(error.diagnostics)
        # A changed control stays, even where its value breaks the shader, to be changed back.
        known = {} if scene.ok or not applied else self._cached_tunables(job, ())[0]
        tunables = known | scene_tunables(scene) | changed
        return Tuned(job, inputs, scene, refusals or diagnostics, [*tunables.values()], applied)

    def _tunables(self, job: Job, applied: tuple[Adjustment, ...]) -> tuple[Tunables, set[str]]:
        """The constants under these adjustments, and the names that conditions test."""
        scene, _ = compile_tuned(self._session, job, self._inputs, applied)
        tested = {name for shader in scene.shaders for name in shader.with_common.tested_names}
        return scene_tunables(scene), tested


def compile_tuned(
    session: Session,
    job: Job,
    inputs: Inputs,
    adjustments: Iterable[Adjustment],
    *,
    validate: bool = False,
) -> tuple[Scene, list[Diagnostic]]:
    """An entry's scene with these adjustments, and its diagnostics. Raises GlslpackError."""
    variant = tuple(adjustment.choice for adjustment in adjustments)
    scenes, reports = compile_scenes(session, inputs, [job], [variant], validate=validate)
    # An override from the command line or the config may be meant for another entry.
    kept = [replace(d, variant=None) for d in reports if d.code != Code.UNKNOWN_OVERRIDE]
    return scenes[job, variant], kept
