"""`npx glslpack`: the command line, less what needs OpenGL, processes or a file watcher."""

import json
import os

from glslpack.cli import main
from glslpack.cli.report import show_diagnostics
from glslpack.diagnostics import exit_status, missing_extra
from glslpack.validate.glslang import BUILTIN

_PYTHON_ONLY = frozenset(
    {"preview", "render", "serve", "probe", "snapshot", "doctor", "lsp", "--verify", "--watch"}
)


def run(request_text: str) -> str:
    """Runs `arguments` in `folder`, with `environment` added. Returns the exit status."""
    request = json.loads(request_text)
    arguments = request["arguments"]
    os.chdir(request["folder"])
    os.environ.update(request["environment"], GLSLPACK_VALIDATOR=BUILTIN)
    flags = (argument for argument in arguments if argument.startswith("--"))
    for word in (*arguments[:1], *flags):
        if word in _PYTHON_ONLY:
            return _refuse(word)
    try:
        main(arguments, prog_name="glslpack")
    except SystemExit as exit:
        return json.dumps(exit.code or 0)
    return "0"


def _refuse(word: str) -> str:
    commands = "check, build, format, inspect, explain, init and import"
    message = f"{word} needs the Python package; npx has {commands}"
    diagnostics = missing_extra(message, "lsp" if word == "lsp" else "preview").diagnostics
    show_diagnostics(diagnostics)
    return json.dumps(exit_status(diagnostics))
