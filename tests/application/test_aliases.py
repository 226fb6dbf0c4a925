"""The aliases of tsconfig.json and of a Vite config serve includes and imports."""

import json
import subprocess
import sys

import pytest

from glslpack.config.settings import Settings
from support.editor import Editor
from support.project import fragment

CHUNK = "float glow() { return 1.0; }\n"
SHADER = fragment('#include "@/glow.glsl"', "glow()")


def paths(patterns, **options):
    return json.dumps({"compilerOptions": {"paths": patterns, **options}})


def vite(alias, head=""):
    return f"{head}\nexport default defineConfig({{ resolve: {{ alias: {alias} }} }});\n"


def found(project, files, target="@/glow.glsl", importer="app/a.frag"):
    project.write({"src/glow.glsl": CHUNK, **files})
    resolver = Settings(base=str(project.root)).new_resolver()
    lookup = resolver.find(target, str(project.root / importer))
    return lookup.path and not lookup.is_outside and resolver.display(lookup.path)


TYPESCRIPT = {
    "comments": {
        "tsconfig.json": '// a\n{ "x": "//", /* b */ "compilerOptions": {\n'
        '"paths": { "@/*": ["./src/*",], // c\n}, }, }'
    },
    "jsconfig": {"jsconfig.json": paths({"@/*": ["*"]}, baseUrl="src")},
    "second choice": {"tsconfig.json": paths({"*": ["types/*"], "@/*": ["lib/*", "src/*"]})},
    "one file": {"tsconfig.json": paths({"@/glow.glsl": ["src/glow.glsl"], "@/*": ["lib/*"]})},
    "extends": {
        "tsconfig.json": '{"extends": ["./tsconfig.json", "./base/all"]}',
        "base/all.json": paths({"@/*": ["../src/*"]}),
    },
    "inherited paths, own base": {
        "tsconfig.json": '{"extends": "kit", "compilerOptions": {"baseUrl": "."}}',
        "node_modules/kit/tsconfig.json": paths({"@/*": ["src/*"]}),
    },
    "references": {
        "tsconfig.json": '{"references": [{"path": "./tsconfig.app.json"}]}',
        "tsconfig.app.json": paths({"@/*": ["${configDir}/src/*"]}),
    },
    "nearest": {
        "tsconfig.json": paths({"@/*": ["lib/*"]}),
        "lib/glow.glsl": CHUNK,
        "app/tsconfig.json": paths({"@/*": ["../src/*"]}),
    },
}
VITE = [
    vite('{ "@": path.resolve(__dirname, "./src") }', 'import path from "node:path";'),
    vite('{ "@": fileURLToPath(new URL("./src", import.meta.url)) }'),
    vite('{ "@/": new URL("./src/", import.meta.url).pathname }'),
    vite('[{ find: /^~/, replacement: "" }, { find: "@", replacement: resolve(".", "src") }]'),
    vite('{ "@": "/src", other: unknown() }'),
    vite('{ "@": `${import.meta.dirname}/src` }'),
    vite('{ "@": here("src") }', "const here = (p) => path.join(process.cwd(), p);"),
    "const __dirname = dirname(fileURLToPath(import.meta.url));\n"
    'const alias = {"@": __dirname + "/src"};\n'
    "export default defineConfig(({ mode }) => { return { resolve: { alias } }; });",
    'module.exports = { resolve: { alias: { "@": require("path").resolve(__dirname, "src") } } };',
]


@pytest.mark.parametrize("name", TYPESCRIPT)
def test_typescripts_paths(project, name):
    assert found(project, TYPESCRIPT[name]) == "src/glow.glsl"


@pytest.mark.parametrize("text", VITE, ids=range(len(VITE)))
def test_vites_aliases(project, text):
    assert found(project, {"vite.config.ts": text}) == "src/glow.glsl"


@pytest.mark.parametrize(
    "files",
    [
        {"tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["src/*"]'},
        {"tsconfig.json": '{"extends": 3, "references": [1], "compilerOptions": {"paths": [1]}}'},
        {"tsconfig.json": paths({"@/*": [None, "\0/*", "\0"]}, baseUrl=3)},
        {"tsconfig.json": '{"extends": "\\u0000", "references": [{"path": "\\u0000.json"}]}'},
        {"tsconfig.json/a": ""},
        {"vite.config.js": 'export default { resolve: { alias: { "@": "src"'},
        {"vite.config.js": vite('{ "@": path.resolve(unknown, "src") }')},
        {"vite.config.js": vite('{ "@": f() }', "function f() { return f(); }")},
        {"vite.config.js": vite('{ "@/g": "src/g" }')},
    ],
)
def test_a_config_that_does_not_say_gives_no_alias(project, files):
    assert found(project, files) is None


def test_what_resolves_without_an_alias_still_does(project):
    files = {"vite.config.js": vite('{ lib: "/src" }'), "app/lib/glow.glsl": CHUNK}
    assert found(project, files, "lib/glow.glsl") == "app/lib/glow.glsl"
    assert found(project, files, "lib/glow.glsl", "a.frag") == "src/glow.glsl"


def test_the_configs_own_alias_wins_and_a_build_follows_an_edit(project):
    files = {"main.frag": SHADER, "tsconfig.json": paths({"@/*": ["src/*"]})}
    files |= {"src/glow.glsl": CHUNK, "lib/glow.glsl": CHUNK.replace("1.0", "2.0")}
    assert "return 1.0" in project.bundle(files)
    files["tsconfig.json"] = paths({"@/*": ["lib/*"]})
    assert "return 2.0" in project.bundle(files)
    assert "return 1.0" in project.bundle({**files, "glslpack.toml": '[aliases]\n"@" = "src"\n'})


def test_an_import_leads_to_its_use_and_the_editor_follows_the_config(project):
    code = 'import fragmentShader from "@/a.frag";\n'
    code += "new RawShaderMaterial({ fragmentShader, defines: { BAD: 1 } });\n"
    shader = fragment('#include "@/glow.glsl"\n#ifdef BAD\nfloat a = lost;\n#endif', "glow()")
    files = {"src/a.frag": shader, "src/glow.glsl": CHUNK, "main.js": code, "package.json": "{}"}
    project.write({**files, "vite.config.js": vite('{ "@": "/scr" }')})
    editor = Editor(project.root)
    editor.open("src/a.frag")
    assert [code for _, code, _ in editor.problems()] == ["missing-chunk"]
    editor.replace("vite.config.js", "scr", "src")
    assert editor.problems() == [("src/a.frag", "undeclared", "lost")]
    offers = editor.ask("completion", "src/a.frag", '"@/¦glow')["items"]
    assert [offer["label"] for offer in offers] == ["glow.glsl"]
    editor.replace("src/a.frag", "@/glow", "@/glwo")
    assert 'Include "@/glow.glsl"' in editor.fixes("src/a.frag", "gl¦wo")


def test_a_build_that_needs_no_alias_loads_no_parser(project):
    files = {"main.frag": fragment('#include "glow.glsl"', "glow()"), "glow.glsl": CHUNK}
    project.write({**files, "vite.config.js": vite('{ "@": "/src" }')})
    command = [sys.executable, "-X", "importtime", "-m", "glslpack", "build"]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0 and "tree_sitter" not in done.stderr
