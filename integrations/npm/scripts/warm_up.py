"""Does in Pyodide, at packing time, what each start of the engine would otherwise have to do.

That is compiling modules and patterns, and building tables. It cannot parse JavaScript or HTML,
since a snapshot holds no JavaScript objects.
"""

import gc
import importlib
import json
import pkgutil
import sys
from pathlib import Path

import glslpack
from glslpack.hosts.tables import HOSTS, all_uses, load_host
from glslpack.syntax.memos import forget_code

FOLDER = Path("/lib/sample")
"""In Pyodide's own file system, which is no part of the snapshot."""
SHADER = """#include "wave.glsl"
uniform float time;
void main() {
  vec3 sum = vec3(0.0);
  for (int i = 0; i < STEPS; i++) if (time > 1.0) sum.x += wave(gl_FragCoord.xy * time);
  COLOUR = vec4(mix(sum, vec3(1.0), 0.5), 1.0);
}
"""
FILES = {
    "wave.glsl": "#define STEPS 2\n/* A wave. */\nfloat wave(vec2 p) { return sin(p.x); }\n",
    "old.frag": f"precision highp float;\n#define COLOUR gl_FragColor\n{SHADER}",
    "new.frag": f"#version 300 es\nprecision highp float;\nout vec4 COLOUR;\n{SHADER}",
}
IMPORTED_LATE = ("difflib", "editorconfig", "pathspec")


def import_modules(name: str) -> None:
    """Imports a package with all its modules, but for those that need what was not packed."""
    try:
        package = importlib.import_module(name)
    except ModuleNotFoundError:
        return
    for module in pkgutil.iter_modules(getattr(package, "__path__", []), f"{name}."):
        if not module.name.endswith("__main__"):
            import_modules(module.name)


def build_shaders() -> None:
    for name in ("old.frag", "new.frag"):
        glslpack.bundle(FOLDER / name, minify=True, validator="builtin")
    for host in HOSTS:
        load_host(host, "frag", ())
    all_uses(())


def serve_an_editor() -> None:
    from glslpack.lsp.server import Server

    server = Server(len, validator="builtin")
    document = {"uri": (FOLDER / "new.frag").as_uri(), "version": 1}
    opened = {**document, "languageId": "glsl", "text": FILES["new.frag"]}
    changes = [{"text": FILES["new.frag"].replace("sum.x", "sun.x")}]
    for method, params in {
        "initialize": {"capabilities": {}, "rootUri": FOLDER.as_uri()},
        "textDocument/didOpen": {"textDocument": opened},
        "textDocument/didChange": {"textDocument": document, "contentChanges": changes},
    }.items():
        request = {"id": 1} if method == "initialize" else {}
        server.receive(json.dumps({"jsonrpc": "2.0", "method": method, "params": params} | request))
        while server.work():
            pass


def warm_up() -> None:
    FOLDER.mkdir()
    for name, text in FILES.items():
        (FOLDER / name).write_text(text)
    import_modules("glslpack")
    for name in IMPORTED_LATE:
        importlib.import_module(name)
    build_shaders()
    if "glslpack.lsp.server" in sys.modules:
        serve_an_editor()
    forget_code()
    gc.set_threshold(50_000)  # As the command does: little here is cyclic garbage.
    gc.collect()
    gc.freeze()


warm_up()
