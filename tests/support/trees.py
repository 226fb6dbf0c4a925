"""Compares the syntax trees of a packaged engine with the native ones."""

import json

from support.needs import need_package

_DESCRIBE = """
import json
from glslpack.application.trees import parse

FIELDS = "name value body left operator right function arguments key source unheard_of".split()

def describe(node):
    fields = {name: node.child_by_field_name(name) for name in FIELDS}
    children = node.named_children
    return [
        [node.type, node.start_byte, node.end_byte, node.has_error],
        {n: [f.type, f.start_byte, f in children] for n, f in fields.items() if f is not None},
        [describe(child) for child in children],
    ]

def describe_all(texts):
    # Each node has to outlive its root, and the parsing of other texts.
    kept = [parse(text, grammar).named_children for grammar, text in json.loads(texts)]
    return json.dumps([[describe(node) for node in nodes] for nodes in kept])
"""
_TEXTS = [
    ("tsx", ""),
    ("tsx", "// é😀\nconst größe = `😀 ${a + 'ü'}\\n` ?? <b c={-1}>\u00a0日本</b>;"),
    ("tsx", "const a = 1,\r\n  b = `\r\n`;\r\n"),
    ("tsx", "const a = f(1, ;\nconst b = `x`;\nfunction g( {"),
    ("tsx", "const a = `never closed ${b"),
    ("typescript", "export const a = <string>b as const; enum E { A = 1 << 2 }"),
    ("html", "<p>é😀<script type=x-shader/x-vertex>a < b</script><div <i></b><script>open"),
]


def _texts():
    modules = need_package("three") / "examples" / "jsm"
    real = ["objects/Water.js", "shaders/FXAAShader.js", "misc/GPUComputationRenderer.js"]
    return json.dumps([*_TEXTS, *(("tsx", (modules / name).read_text("utf-8")) for name in real)])


def engine_script(engine):
    """A module that prints the trees of the engine whose `startPython` is in the file `engine`."""
    return f"""
        import {{ startPython }} from {json.dumps(str(engine))};
        const python = await startPython();
        python.runPython({json.dumps(_DESCRIBE)});
        console.log(python.globals.get("describe_all")({json.dumps(_texts())}));
    """


def native_trees():
    """What `engine_script` should print."""
    names = {}
    exec(_DESCRIBE, names)
    return json.loads(names["describe_all"](_texts()))
