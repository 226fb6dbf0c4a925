"""A build's request and results: plain data, cheap to cache and to pass between processes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from glslpack.diagnostics import Code, Diagnostic, failure, has_errors
from glslpack.options import Job
from glslpack.source.code_files import split_string_name

if TYPE_CHECKING:
    from glslpack.pipeline import Shader

Stages = tuple[Job, ...]
"""The jobs that are linked as one program, and so are built and cached together."""
Describe = Callable[["Shader"], Mapping[str, Any]]
"""Turns a shader into JSON data. It is sent to other processes, so it cannot be a closure."""


class BuildRequest(NamedTuple):
    """What is done to every job, beyond its own options."""

    validator: str | None
    verify: bool = False
    wants_types: bool = False
    wants_facts: bool = False
    wants_map: bool = False
    describe_page: Describe | None = None
    compiler: str | None = None
    """The path of the program that makes SPIR-V."""
    writes: bool = False
    """Whether the bundles are to be written, so that every override must be in one."""


class Result(NamedTuple):
    """The outcome of one job."""

    job: Job
    settable: frozenset[str]
    """The names that an override can set."""
    diagnostics: tuple[Diagnostic, ...]
    data: bytes
    """The bundle."""
    stage: str
    linked_size: int
    """Bytes before optimisation."""
    sources: Mapping[str, str | None]
    """By real path, the digest of the entry and of each chunk, as they were read."""
    lookups: Sequence[Sequence[Any]]
    """The target, the including file and the file found, for each include."""
    host_files: Mapping[str, str | None]
    """By path, the digest of each of the host's own files; None for one that was missing."""
    neighbour_lookups: Sequence[Sequence[Any]]
    """Each lookup among the neighbouring shaders, with its answer."""
    assumptions: Mapping[str, str]
    """Each host or target that was assumed for the shader, with the reason."""
    host: str
    can_be_drawn: bool
    types: str
    """The text of the module's .d.ts file."""
    facts: Mapping[str, Any]
    """The shader's data for the manifest."""
    page: Mapping[str, Any]
    """The shader's data for the gallery."""
    source_map: Mapping[str, Any] | None = None
    spirv: bytes = b""
    """The compiled module, if one was asked for."""
    is_compiled: bool = False
    """Whether the SPIR-V compiler judges this shader, in place of the validator."""
    stage_modules: Sequence[tuple[str, bytes]] = ()
    """Each stage with its `spirv`, if the file holds several."""
    needs_partner: bool = False
    """Whether it has varyings that another of the user's shaders has to match."""
    mains: Sequence[tuple[str, bool]] = ()
    """See `Shader.mains`."""
    inactive_chunks: Sequence[str] = ()
    """The paths of the chunks that are included only in branches that were not compiled."""
    unchecked: str = ""
    """Why the shader was not fully checked, if it depends on code that is not known."""
    is_checked_in_part: bool = False
    names: Mapping[str, str] | None = None
    """If the job has a mangling, the bundle's name for each name of the source's interface."""
    dropped_outputs: Sequence[str] = ()
    mangling_inputs: Sequence[str] = ()
    """The real paths of the files on which the mangling depends."""

    @property
    def modules(self) -> dict[str, bytes]:
        """The bundle's SPIR-V modules, by their file names without `.spv`."""
        name = self.job.output
        return {f"{name}.{s}": spirv for s, spirv in self.stage_modules} or {name: self.spirv}

    @property
    def files(self) -> list[str]:
        """The real paths of the files that hold the bundle's text. The entry's is first."""
        return list(dict.fromkeys(split_string_name(path)[0] for path in self.sources))

    @property
    def inputs(self) -> list[str]:
        """`files`, and for a string the code from which its text and its use were worked out."""
        use = self.job.use
        return [*self.files, *use.files, *use.reads] if use else self.files

    @property
    def is_unvalidated(self) -> bool:
        return any(diagnostic.code == Code.NOT_VALIDATED for diagnostic in self.diagnostics)


class Skipped(NamedTuple):
    """A file that looks like a shader, and was passed over in whole or in part."""

    file: str
    reason: str


class Report(NamedTuple):
    """The outcome of a build."""

    results: Sequence[Result]
    diagnostics: Sequence[Diagnostic]
    skipped: Sequence[Skipped] = ()
    failed: frozenset[str] = frozenset()
    """The real paths of the entries whose program has an error, in any stage or variant."""
    is_by_checker: bool = False
    """Whether the built-in checker gave verdicts in place of glslang."""
    checked_in_part: Sequence[Skipped] = ()
    """The files of which `check` judged only a part, such as a chunk that nothing includes."""
    not_linked: Sequence[str] = ()
    """The shaders whose inputs or outputs `check` had no partner to match with."""
    not_checked: Sequence[Skipped] = ()
    """The shaders of which too little is known to judge them."""

    @property
    def gaps(self) -> dict[str, Sequence[object]]:
        """What was not fully checked, as the JSON output has it. Empty kinds are left out."""
        gaps: dict[str, Sequence[object]] = {
            "skipped": [gap._asdict() for gap in self.skipped],
            "checked_in_part": [gap._asdict() for gap in self.checked_in_part],
            "not_checked": [gap._asdict() for gap in self.not_checked],
            "not_linked": self.not_linked,
        }
        return {kind: files for kind, files in gaps.items() if files}

    @property
    def passed(self) -> list[Result]:
        """The results that can be written."""
        if has_global_error(self.diagnostics):
            return []
        return [result for result in self.results if result.job.path not in self.failed]

    @property
    def ok(self) -> bool:
        return not has_errors(self.diagnostics)


def one_per_bundle(results: Iterable[Result]) -> list[Result]:
    """Joins the stages of each one-file program, which have one text and a module each.

    A string that several programs share counts once. Raises GlslpackError if they need different
    bundles of it.
    """
    files: dict[tuple[str, str], list[Result]] = {}
    for result in results:
        files.setdefault((result.job.path, result.job.output), []).append(result)
    return [
        _of_string(same) if same[0].job.is_string else _of_file(same) for same in files.values()
    ]


def _of_file(stages: Sequence[Result]) -> Result:
    modules = [(result.stage, result.spirv) for result in stages]
    if stages[0].names is not None:
        names = dict(sorted(pair for stage in stages for pair in (stage.names or {}).items()))
        stages = [stage._replace(names=names) for stage in stages]
    # A file with several uses has a result for each, and all have one bundle.
    is_one_stage = len({result.stage for result in stages}) == 1
    return stages[0] if is_one_stage else stages[-1]._replace(stage_modules=modules)


def _of_string(uses: Sequence[Result]) -> Result:
    job, valid = uses[0].job, (use for use in uses if not has_errors(use.diagnostics))
    if job.is_written and len({(use.data, use.spirv) for use in valid}) > 1:
        message = f"{job.name} has no one bundle: its programs have different macros or hosts"
        help = "build it without --freeze and SPIR-V, or give each program a string of its own"
        raise failure(Code.UNKNOWN_TEXT, message, help)
    return next((use for use in uses if use.unchecked), uses[0])


def has_global_error(diagnostics: Iterable[Diagnostic]) -> bool:
    """Whether an error belongs to no single shader, as a misspelt override does."""
    return has_errors(diagnostic for diagnostic in diagnostics if not diagnostic.entry)
