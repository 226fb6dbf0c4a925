"""Shaders in strings: samples, and what glslpack makes of a project's code."""

import json

from glslpack.config.loading import load_settings
from glslpack.project.session import Session

VERTEX = (
    "attribute vec2 a; varying vec2 v;\nvoid main() { v = a; gl_Position = vec4(a, 0.0, 1.0); }"
)
BODY = "varying vec2 v;\nvoid main() { gl_FragColor = vec4(v, 0.0, 1.0); }"
FRAGMENT = f"precision highp float;\n{BODY}"
GL = "const gl = canvas.getContext('webgl2');\n"


def given_to_webgl(expression, stage="FRAGMENT"):
    return f"gl.shaderSource(gl.createShader(gl.{stage}_SHADER), {expression});\n"


def findings(project, *paths):
    """What the named code files hold or, without any, all of the project's."""
    application = Session(load_settings(str(project.root), (), {})).strings.application
    named = [str(project.root / path) for path in paths]
    return application.read(named or application.search.holding_glsl(str(project.root)))


def programs(project, *paths):
    """Each program as its host and its stages, as in "raw: vert a.js#vs, frag a.js#fs"."""
    found = findings(project, *paths)
    return sorted(
        f"{use.host or '?'}: " + ", ".join(f"{s} {found.sources[p].name}" for s, p in use.stages)
        for use in found.uses
    )


def checked(project, *arguments):
    """The JSON of `check`, where `errors` has each as "file:line code"."""
    from click.testing import CliRunner

    from glslpack.cli import main

    command = ["check", *(arguments or ["."]), "--format", "json"]
    result = CliRunner().invoke(main, command, catch_exceptions=False)
    report = json.loads(result.stdout)
    errors = [each for each in report["diagnostics"] if each["severity"] == "error"]
    assert bool(result.exit_code) == bool(errors)
    return report | {"errors": [f"{e['file']}:{e['line']} {e['code']}" for e in errors]}
