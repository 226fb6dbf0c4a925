"""`glslpack inspect`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import click

from glslpack.cli.common import make_settings, source_options
from glslpack.cli.drawing import errors_as, text_or_json_option
from glslpack.cli.formats import publish
from glslpack.cli.report import printable
from glslpack.diagnostics import Code, GlslpackError, failure, has_errors
from glslpack.project.build import load_shaders, plan_jobs

if TYPE_CHECKING:
    from glslpack.pipeline import Shader
    from glslpack.semantics.reflection import Interface, Variable
    from glslpack.source.files import Inclusion

_MAX_COLUMN = 44


@click.command("inspect")
@click.argument("arguments", nargs=-1, metavar="FILE [NAME=VALUE]...", type=click.Path())
@text_or_json_option
@source_options
def command(arguments: tuple[str, ...], output_format: str, **flags: Any) -> None:
    """List a shader's includes, constants and uniforms.

    FILE is an entry or a chunk. It is bundled but not validated.
    """
    with errors_as(output_format):
        settings = make_settings(arguments, flags)
        jobs = plan_jobs(settings, settings.new_resolver()) if settings.paths else []
        if len(jobs) != 1:
            raise failure(
                Code.USAGE, "name one file", "as in: glslpack inspect shaders/clouds.frag"
            )
        options = replace(settings.options, shake=False, minify=False, freeze=False)
        settings = replace(settings, options=options, validate=bool(flags["validate"]))
        (shader,), diagnostics = load_shaders(settings)
        if has_errors(diagnostics):
            raise GlslpackError(*diagnostics)
    if output_format == "json":
        publish(diagnostics, output_format, **_as_json(shader))
    else:
        publish(diagnostics, output_format)
        click.echo("\n".join(_as_lines(shader)))


def _as_json(shader: "Shader") -> dict[str, Any]:
    return {
        "entry": shader.job.name,
        "stage": shader.linked.stage,
        "version": str(shader.subject.bundle.version),
        "host": shader.host.name,
        "includes": _include_tree(shader),
        "constants": [asdict(each) for each in shader.constants],
        "switches": _switches(shader),
        **_interface(shader).as_json(),
    }


def _interface(shader: "Shader") -> "Interface":
    """With those of Shadertoy's uniforms that the shader uses. They have no line."""
    own = shader.interface
    if not shader.host.suffix:
        return own
    used = shader.linked.unit.names - {each.name for each in own.uniforms}
    supplied = (replace(u, line=0) for u in shader.whole_interface.uniforms if u.name in used)
    return replace(own, uniforms=(*supplied, *own.uniforms))


def _include_tree(shader: "Shader") -> list[dict[str, Any]]:
    """The chunks in the order in which their text comes in the bundle."""
    children: dict[Inclusion, list[dict[str, Any]]] = {shader.linked.entry: []}
    for part in shader.linked.parts:
        for each in reversed(list(part.inclusion.ancestry())):
            if each not in children and each.parent and each.via:
                node = {"file": each.source.name, "line": each.via.line, "includes": []}
                children[each] = node["includes"] = []
                children[each.parent].append(node)
    return children[shader.linked.entry]


def _switches(shader: "Shader") -> list[dict[str, Any]]:
    """The macros that the source tests but, as it stands, does not define."""
    from glslpack.link.bundle import GENERATED_PREFIX

    bundle = shader.linked
    directives = shader.subject.unit.directives
    passed_over = {each.subject for each, _ in directives if each.name == "define"}
    passed_over |= {each.guard or "defined" for each, _ in bundle.directives("if", "ifndef")}
    found: dict[str, dict[str, Any]] = {}
    for test, part in bundle.directives("if", "ifdef", "ifndef", "elif"):
        for name in sorted(test.names - passed_over - {"defined"}):
            if not name.startswith(("GL_", "__", GENERATED_PREFIX)):
                place = {"file": part.inclusion.source.name, "line": test.line}
                found.setdefault(name, {"name": name, **place})
    return list(found.values())


def _as_lines(shader: "Shader") -> Iterator[str]:
    bundle, interface = shader.subject.bundle, _interface(shader)
    title = f"{shader.job.name}: stage {bundle.stage}, #version {bundle.version}"
    yield printable(f"{title}, host {shader.host.name}")

    def variables(found: Sequence["Variable"]) -> list[Sequence[str]]:
        return [row for each in found for row in _variable_rows(each, shader, 0)]

    sections: dict[str, list[Sequence[str]]] = {
        "Includes, in final order": list(_tree_rows(_include_tree(shader), 0)),
        "Constants": [
            (
                each.type or "",
                each.name,
                f"= {_cut(each.value)}",
                f"{each.file}:{each.line}",
                each.comment,
            )
            for each in shader.constants
        ],
        "Switches: macros that are tested, and not defined": [
            (each["name"], f"{each['file']}:{each['line']}") for each in _switches(shader)
        ],
        "Uniforms": variables(interface.uniforms),
        "Blocks": variables(interface.blocks),
        "Inputs": variables(interface.inputs),
        "Outputs": variables(interface.outputs),
    }
    for heading, rows in sections.items():
        if rows:
            yield "\n" + click.style(heading, bold=True)
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            for row in rows:
                yield printable("  " + "  ".join(map(str.ljust, row, widths))).rstrip()


def _cut(text: str) -> str:
    return text if len(text) <= _MAX_COLUMN else text[: _MAX_COLUMN - 3] + "..."


def _tree_rows(nodes: Sequence[dict[str, Any]], depth: int) -> Iterator[Sequence[str]]:
    for node in nodes:
        yield ("  " * depth + node["file"],)
        yield from _tree_rows(node["includes"], depth + 1)


def _variable_rows(variable: "Variable", shader: "Shader", depth: int) -> Iterator[Sequence[str]]:
    from glslpack.render.feeds import fed_uniforms

    uniforms, host = shader.interface.uniforms, shader.host
    fed = {} if host.resolves_angle_includes else fed_uniforms(host, uniforms)
    is_fed = not depth and (not variable.line or (variable in uniforms and variable.name in fed))
    place = shader.linked.place(variable.line) if variable.line and not depth else ""
    yield "  " * depth + variable.type_text, variable.name, place, "set by the host" * is_fed
    for member in variable.members:
        yield from _variable_rows(member, shader, depth + 1)
