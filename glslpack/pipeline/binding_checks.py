"""Checks the uniforms and attributes that the application sets against a program's interface."""

from collections.abc import Iterator, Sequence

from glslpack.application.use import Binding, Use
from glslpack.diagnostics import (
    Code,
    Diagnostic,
    Fix,
    GlslpackError,
    Related,
    Span,
    close_match,
    is_typo,
)
from glslpack.pipeline.shader import Shader
from glslpack.semantics.builtins import builtin_type
from glslpack.semantics.reachability import globals_used_by_main
from glslpack.semantics.types import FLOAT, INT
from glslpack.semantics.variables import Variable
from glslpack.source.files import Inclusion
from glslpack.source.resolver import IncludeResolver
from glslpack.validate.policy import apply_policy

_Inputs = dict[str, tuple[Variable, Shader]]


def with_binding_warnings(program: list[Shader], resolver: IncludeResolver) -> list[Shader]:
    """The program, with a warning on its last stage for each input that is set wrongly."""
    use = program[-1].job.use
    if not (use and use.bindings and all(shader.can_be_validated for shader in program)):
        return program
    try:
        warnings = list(_BindingChecker(use, program, resolver).warnings())
    except GlslpackError:
        return program
    return [*program[:-1], program[-1].with_diagnostics(warnings)]


class _BindingChecker:
    def __init__(self, use: Use, program: Sequence[Shader], resolver: IncludeResolver) -> None:
        self._use, self._program, self._resolver = use, program, resolver
        vertices = (shader for shader in program if shader.linked.stage == "vert")
        self._inputs: dict[str, _Inputs] = {
            "uniform": {v.name: (v, s) for s in program for v in s.interface.uniforms},
            "attribute": {v.name: (v, s) for s in vertices for v in s.interface.inputs},
        }

    def warnings(self) -> Iterator[Diagnostic]:
        meant = set()
        for binding in self._use.bindings:
            if declared := self._inputs[binding.kind].get(binding.name):
                yield from self._wrong_type(binding, *declared)
            elif near := self._intended_name(binding):
                meant.add(near)
                yield from self._wrong_name(binding, near)
        is_whole = {path for _, path in self._use.stages} == {s.job.path for s in self._program}
        for name in self._use.unset if is_whole else ():
            if name not in meant and (declared := self._inputs["uniform"].get(name)):
                yield from self._unset(*declared)

    def _intended_name(self, binding: Binding) -> str | None:
        """The input that a binding misspells. One that resembles none may just be left over."""
        if any(shader.compiled.bundle.mentions(binding.name) for shader in self._program):
            return None
        inputs = self._inputs[binding.kind].keys()
        near = close_match(binding.name, inputs & self._use.unbound if binding.is_set else inputs)
        return near if near and is_typo(binding.name, near) else None

    def _wrong_name(self, binding: Binding, near: str) -> Iterator[Diagnostic]:
        place = binding.places[0]
        message = f"the shaders have no {binding.kind} '{binding.name}'"
        fix = Fix(f"Write '{near}'", place, near) if len(binding.places) == 1 else None
        declared = self._inputs[binding.kind][near]
        yield from self._warning(
            place, Code.UNKNOWN_BINDING, message, declared, f"did you mean '{near}'?", fix
        )

    def _wrong_type(
        self, binding: Binding, variable: Variable, shader: Shader
    ) -> Iterator[Diagnostic]:
        if binding.kind == "uniform" and not _fits(binding, variable):
            type = builtin_type(binding.type)
            given = type.with_article if type else f"{binding.type.strip('[]')} numbers"
            given = "a number" if type == FLOAT and not binding.is_exact else given
            message = f"'{binding.name}' is given {given}, but its type is {variable.type}"
            yield from self._warning(
                binding.places[0], Code.BINDING_TYPE, message, (variable, shader)
            )

    def _unset(self, variable: Variable, shader: Shader) -> Iterator[Diagnostic]:
        is_read = any(variable.name in globals_used_by_main(s.compiled.unit) for s in self._program)
        if is_read and self._use.place:
            message = f"the uniform '{variable.name}' is read, and nothing sets it"
            help = "add it to the uniforms here; until then it is 0"
            yield from self._warning(
                self._use.place, Code.UNSET_UNIFORM, message, (variable, shader), help
            )

    def _warning(
        self,
        place: Span,
        code: Code,
        message: str,
        declared: tuple[Variable, Shader],
        help: str | None = None,
        fix: Fix | None = None,
    ) -> list[Diagnostic]:
        """A warning in the application's code, unless a comment there silences it."""
        file, (variable, shader) = self._resolver.read(place.file), declared
        inclusion, line = shader.linked.origin(variable.line)
        written, line = inclusion.source.written_line(line)
        related = Related(
            f"'{variable.name}' is declared", Span(written.name, line, 1, line + 1, 1)
        )
        warning = Inclusion(file).diagnostic(
            place,
            code,
            message,
            severity="warning",
            related=(related,),
            help=help,
            symbol=variable.name,
            fix=fix and fix._replace(span=fix.span._replace(file=file.name)),
        )
        return apply_policy([warning], (), False, [file])


def _fits(binding: Binding, variable: Variable) -> bool:
    """False if the host surely refuses the value, or reads components that it lacks."""
    wanted = None if variable.sizes or variable.members else builtin_type(variable.type)
    if wanted and binding.type.startswith("["):
        spare = int(binding.type.strip("[]")) - wanted.components
        is_cut = spare > 0 and wanted.is_vector and binding.may_be_longer
        return wanted.is_basic and (spare == 0 or is_cut)
    if not (wanted and (given := builtin_type(binding.type))):
        return True
    if binding.is_exact:
        is_flag = wanted.scalar == "bool" and given.components == wanted.components
        return given == wanted or is_flag or (given == INT and not wanted.is_basic)
    if not (wanted.is_basic and given.is_basic):
        return wanted.is_basic == given.is_basic or given == FLOAT
    # A 0 is often a placeholder for a later value. A longer vector has all that is read.
    is_placeholder = given == FLOAT and binding.value == "0"
    is_longer = given.is_vector and wanted.is_vector and given.rows > wanted.rows
    is_alike = (given.rows, given.columns) == (wanted.rows, wanted.columns)
    return is_placeholder or is_longer or is_alike
