"""What the pipeline is asked to do."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from glslpack.application.use import Use
from glslpack.diagnostics import DEFAULT_LINTS, Code, Diagnostic, failure
from glslpack.link.overrides import Override
from glslpack.source.code_files import is_string_name
from glslpack.source.files import Source
from glslpack.syntax.language import split_stage
from glslpack.validate.policy import apply_policy


@dataclass(frozen=True)
class Options:
    """How to build a shader. A target or host of None is detected."""

    overrides: tuple[Override, ...] = ()
    target: str | None = None
    host: str | None = None
    shake: bool = False
    minify: bool = False
    freeze: bool = False
    mangle: bool | None = None
    """Whether the interface is renamed too. False keeps the names, but still writes their map."""
    keep: tuple[str, ...] = ()
    strict: bool = False
    ignore: tuple[str, ...] = ()
    lint: bool = False
    """Whether the lints run."""
    select: tuple[str, ...] = ()
    """The lints to run beyond the default ones."""
    limits: tuple[tuple[str, int], ...] = ()
    """The limits of the project's devices, where they are not the target's minimum."""
    spirv: bool = False
    """Whether the shader is compiled to SPIR-V whatever its target."""
    hosts: tuple[tuple[str, str], ...] = ()
    """The user's own hosts, as `hosts.user_hosts` returns them."""
    declare: str = ""
    """GLSL that the project's own code puts above the shader."""
    defines: tuple[tuple[str, str], ...] = ()
    """The name and text of each macro that the project's own code defines."""
    loader_version: str = ""
    """The `#version` that the project's own code puts above a shader that has none: "300 es"."""
    prepend: str = ""
    """The real path of a file that the project's own code puts above the shader."""

    @property
    def lints(self) -> frozenset[str]:
        """The codes of the lints that run."""
        chosen = (*DEFAULT_LINTS, *self.select) if self.lint else ()
        return frozenset(chosen).difference(self.ignore)

    def check_mangle(self) -> None:
        """Raises GlslpackError if `mangle` is on without `minify`."""
        if self.mangle and not self.minify:
            help = "add --minify, or turn minify on where you turn mangle on"
            raise failure(Code.USAGE, "--mangle works only with --minify", help)

    @property
    def unoptimized(self) -> "Options":
        return replace(self, shake=False, minify=False, freeze=False, mangle=None)


class AlternativeStage(NamedTuple):
    """A shader that may be the true partner of one that was paired by its name."""

    file: str
    names: tuple[str, ...]
    """The names in its code."""


class Mangling(NamedTuple):
    """What `--mangle` does to a shader's interface."""

    new_names: tuple[tuple[str, str], ...] = ()
    """Each old name, with its new one."""
    unread: tuple[str, ...] = ()
    """The old names of the varyings that no stage reads."""


@dataclass(frozen=True)
class Job:
    """One entry, to be built in one way."""

    name: str
    """The entry's path as it is shown to the user."""
    path: str
    """The entry's real path."""
    output: str
    """Where the bundle goes, relative to the output folder."""
    options: Options = Options()
    variant: str | None = None
    text: str | Source | None = None
    """The source, if it is not to be read from `path`."""
    stage: str | None = None
    program_key: str = ""
    """The key shared with the program's other stages, if it is not the stem of `name`."""
    alternatives: tuple[AlternativeStage, ...] = ()
    """Other shaders that may be this one's partner, if the pair was guessed from file names."""
    use: Use | None = None
    """What the application's code says about its program, if anything."""
    context: Use | None = None
    """For a file without a `use`, what the application still shows about it. It has no stages."""
    is_written: bool = False
    """Whether a string's bundle is to be written, so that the host gets it and not the string."""
    mangling: Mangling | None = None
    """The renaming of the interface. A shader that is only drawn has none."""

    @property
    def is_string(self) -> bool:
        """Whether the shader is in a string of the application's, and not in a file."""
        return is_string_name(self.path)

    @property
    def program(self) -> tuple[str, str | None]:
        """The key shared by the stages that are linked together."""
        return self.program_key or split_stage(self.name)[0], self.variant

    @property
    def unoptimized(self) -> "Job":
        return replace(self, options=self.options.unoptimized, mangling=None)

    def heeded(self, found: Iterable[Diagnostic], sources: Sequence[Source]) -> list[Diagnostic]:
        """The diagnostics after `ignore` and `strict` are applied, labelled with the entry."""
        kept = apply_policy(found, self.options.ignore, self.options.strict, sources)
        return [replace(diagnostic, entry=self.name) for diagnostic in kept]
