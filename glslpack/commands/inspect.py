"""`glslpack inspect`: describes one shader."""

import itertools
from dataclasses import dataclass, replace
from typing import Any

from glslpack.commands.choosing import named_jobs
from glslpack.config.settings import Settings
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, failure, has_errors
from glslpack.link.switches import list_switches
from glslpack.pipeline import Shader
from glslpack.project.session import Session
from glslpack.render.feeds import fed_uniforms
from glslpack.semantics.reachability import globals_used_by_main
from glslpack.semantics.reflection import Interface
from glslpack.semantics.resources import Usage, count_resources
from glslpack.semantics.variables import Variable
from glslpack.source.embedded import EmbeddedSource
from glslpack.source.files import Inclusion
from glslpack.syntax.parser import deep_recursion


@dataclass(frozen=True)
class Inspection:
    """A shader's includes, constants, switches and interface."""

    shader: Shader
    diagnostics: list[Diagnostic]

    @property
    def includes(self) -> list[dict[str, Any]]:
        """The tree of chunks, in the order in which their text comes in the bundle."""
        bundle = self.shader.linked
        children: dict[Inclusion, list[dict[str, Any]]] = {bundle.entry: []}
        for part in bundle.parts:
            for chunk in reversed(list(part.inclusion.ancestry())):
                if chunk not in children and chunk.parent and chunk.via:
                    line = chunk.parent.source.written_line(chunk.via.line)[1]
                    node = {"file": chunk.source.name, "line": line, "includes": []}
                    children[chunk] = node["includes"] = []
                    children[chunk.parent].append(node)
        return children[bundle.entry]

    @property
    def switches(self) -> list[dict[str, Any]]:
        """The switches that neither the source nor its host defines."""
        defined = self.shader.compiled.unit.macros.keys()
        by_test = itertools.groupby(list_switches(self.shader.linked), lambda switch: switch.test)
        return [
            {"name": name, "file": file.name, "line": line}
            for (source, own_line), tested in by_test
            for file, line in [source.written_line(own_line)]
            for name in sorted({switch.name for switch in tested} - defined)
        ]

    @property
    def interface(self) -> Interface:
        """The interface, plus the used uniforms of a wrapping host. Those have no line number."""
        shader, declared = self.shader, self.shader.interface
        if not shader.host.suffix:
            return declared
        used = shader.linked.unit.names - {uniform.name for uniform in declared.uniforms}
        supplied = (replace(u, line=0) for u in shader.whole_interface.uniforms if u.name in used)
        return replace(declared, uniforms=(*supplied, *declared.uniforms))

    @property
    def files(self) -> list[str]:
        """The files in which the entry's own text is written. A string may splice in others."""
        return [file.name for file in self.shader.linked.entry.source.files]

    @property
    def unknown(self) -> str:
        """For a shader in a string, what part of its text is not known; otherwise empty."""
        source = self.shader.linked.entry.source
        return source.unknown if isinstance(source, EmbeddedSource) else ""

    @property
    def usages(self) -> list[Usage]:
        """How much the shader needs of each resource that devices limit, with its host's code."""
        compiled, limits = self.shader.compiled, dict(self.shader.job.options.limits)
        with deep_recursion():
            return count_resources(compiled.resolved, limits, globals_used_by_main(compiled.unit))

    def place(self, variable: Variable) -> str:
        """A variable's `file:line`. One line of a shader may be joined from many strings."""
        bundle = self.shader.linked
        for item in bundle.unit.definers.get(variable.name, ()):
            if item.covers_line(variable.line) and (found := item.find(variable.name)):
                inclusion, span = bundle.locate(item, found[0].extent or (0, 0))
                written = inclusion.source.written(span)[1]
                return f"{written.file}:{written.line}"
        return bundle.place(variable.line)

    def is_set_by_host(self, variable: Variable) -> bool:
        uniforms, host = self.shader.interface.uniforms, self.shader.host
        fed = {} if self.shader.cannot_draw else fed_uniforms(host, uniforms)
        return not variable.line or (variable in uniforms and variable.name in fed)

    def as_json(self) -> dict[str, Any]:
        shader = self.shader
        return {
            "entry": shader.job.name,
            "stage": shader.linked.stage,
            "version": str(shader.compiled.bundle.version),
            "host": shader.host.name,
            "target": shader.compiled.target,
            "files": self.files,
            "unknown": self.unknown or None,
            "includes": self.includes,
            "constants": [constant.as_json() for constant in shader.constants],
            "switches": self.switches,
            **self.interface.as_json(),
            "limits": {u.resource: {"needed": u.needed, "limit": u.limit} for u in self.usages},
        }


def inspect_file(settings: Settings, *, validate: bool) -> Inspection:
    """Inspects the one file that `settings` name, unoptimised. Raises GlslpackError."""
    session = Session(replace(settings, options=settings.options.unoptimized))
    jobs = named_jobs(session)
    if len(jobs) != 1:
        raise failure(Code.USAGE, "name one file", "as in: glslpack inspect shaders/clouds.frag")
    (shader,), diagnostics = session.compile(jobs, validate=validate)
    if has_errors(diagnostics):
        raise GlslpackError(*diagnostics)
    return Inspection(shader, diagnostics)
