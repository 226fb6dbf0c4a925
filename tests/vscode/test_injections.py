"""GLSL in other languages' strings, in VS Code's tokeniser with those languages' real grammars."""

import re

import pytest

from support.vscode import evaluate

TOKENISE = """
import fs from "node:fs";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import { INJECTIONS } from "./scripts/injections.mjs";

const read = (file) => JSON.parse(fs.readFileSync(file));
const others = "javascript jsx typescript tsx html html-derivative css vue svelte python".split(" ")
  .map((name) => read(`node_modules/tm-grammars/grammars/${name}.json`));
const grammars = [...others, read("language/glsl.tmLanguage.json"), ...Object.values(INJECTIONS)];
await oniguruma.loadWASM(fs.readFileSync("node_modules/vscode-oniguruma/release/onig.wasm"));
const registries = [read("package.json").contributes.grammars, []].map((contributed) =>
  new textmate.Registry({
    onigLib: oniguruma,
    loadGrammar: async (scope) => structuredClone(grammars.find((e) => e.scopeName === scope)),
    getInjections: (scope) =>
      contributed.filter((each) => each.injectTo?.includes(scope)).map((each) => each.scopeName),
  }));
const results = [];
for (const [scope, text] of data) {
  for (const registry of registries) {
    const grammar = await registry.loadGrammar(scope);
    let state = textmate.INITIAL;
    results.push(text.split("\\n").flatMap((line) => {
      const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
      state = ruleStack;
      const at = (index) => tokens.findLast((each) => each.startIndex <= index).scopes;
      return [...Array.from(line, (_, index) => at(index)), []];
    }));
  }
}
console.log(JSON.stringify(results));
"""
EMBEDDED = "meta.embedded.block.glsl"
JS, HTML, PYTHON = "source.js", "text.html.derivative", "source.python"
VUE, SVELTE = "text.html.vue", "source.svelte"
MODULES = [JS, "source.js.jsx", "source.ts", "source.tsx"]
PAGES = [HTML, VUE, SVELTE]

# GLSL stands between « and ». In it, a splice stands between ⟦ and ⟧.
BROKEN = ["// last", "/* open", "{ ( [", "} ) ]", "layout(", "#define A", '#include "a', "#error '"]
STARTS = [
    "#version 300 es", "#ifdef GL_ES", "precision highp float;", "uniform sampler2D map;",
    "varying vec2 vUv;", "attribute vec3 position;", "in vec2 uv;", "void main() {",
    "layout (location = 0) in vec3 p;", "float noise(in vec2 p) {", "vec3 tint = vec3(1);",
    "void mainImage(out vec4 color, in vec2 at)",
]  # fmt: skip
NOT_GLSL = [
    "", "\n", "\n\n  uniform prices for all\n", "precision matters", "\n  in float we trust",
    "\n#include <stdio.h>\n// C\nint main() {}\n", "\n@vertex fn main() -> vec4f {}",
    "\n  Write this:\n  uniform vec3 x;\n", "#version 2", "\n// only", "\\\nplain\\n",
]  # fmt: skip
TEMPLATES = [
    *(f"a = {mark}`«x = 1.0;»`;" for mark in ["/* glsl */ ", "/*glsl*/", "glsl", "GLSL", "vert"]),
    "a = { b: lib.frag`«\n  x = 1.0;\n»`, c: `text` };",
    "a = glsl`«x = ⟦${f({ b: `}` })}⟧.0; // ⟦${c}⟧ \\` d\n/* ⟦${e}⟧\n*/ $ y;»`;",
    "a = `\n«  uniform float x[⟦${\n  n + 1\n}⟧];\n»`;",
    "a = `\n  // Why\n  #define N 2\n\n«  uniform float x;\n»`;",
    "a = glsl``; b = defrag`x`; c = /* glsl */ 'x'; // glsl`x`",
    "a = 'glsl`x'; b = `${c}uniform vec3 x;`; /* `\nuniform vec3 x; */",
]
CASES = [
    *((scope, text) for scope in MODULES for text in TEMPLATES),
    *((scope, f"<script>\n{text}\n</script>") for scope in PAGES for text in TEMPLATES),
    *((scope, f'<script lang="ts">\n{TEMPLATES[6]}\n</script>') for scope in [VUE, SVELTE]),
    *((JS, f"a = `«{start}»`; b = `\n\n«  {start}\n»`;") for start in STARTS),
    *((JS, f"a = glsl`«x;\n{end}»`;") for end in BROKEN),
    *((JS, f"a = `{text}`;") for text in NOT_GLSL),
    *(
        (scope, f'<script id="a" type="{kind}">«\nx = a < b;\n»</script>')
        for scope in PAGES
        for kind in ["x-shader/x-vertex", "text/x-glsl"]
    ),
    *((HTML, f"<script type=x-shader/x-fragment>«x;\n{end}»</script>") for end in BROKEN),
    (HTML, '<script\n  type="notjs"\n>\n«  attribute vec4 a;\n»</script>'),
    (HTML, '<script type="x-shader/x-vertex" src="a.vert"></script>'),
    (HTML, '<script type="importmap" id="shader">\n{}\n</script><p>\nuniform vec3 x;</p>'),
    *(
        (PYTHON, f"f(a={prefix}{quotes}\n«  #version 330\n  in vec2 v;\n»{quotes}, b='c')")
        for prefix in ["", "r", "R", "b", "f", "rf"]
        for quotes in ['"""', "'''"]
    ),
    (PYTHON, 'a = """\\\n«#version 330\n\\""" \'\'\'\n»"""'),
    (PYTHON, 'a = f"""«void main() {{ x = ⟦{self + 1}⟧; }} // ⟦{len(2)}⟧»"""'),
    *((PYTHON, f'a = """«#version 330\n{end} »"""') for end in BROKEN),
    *((PYTHON, f'a = {prefix}"""{text}"""') for text in NOT_GLSL for prefix in ["", "f"]),
    (PYTHON, 'def f():\n    """\n    uniform vec3 x;\n    """'),
]  # fmt: skip
WORDS = [
    (JS, "a = `#version 300 es\n`", "#version", "keyword.control.directive"),
    (JS, "a = glsl`float x = ${n} * 2.5;`", "2.5", "constant.numeric"),
    (JS, "a = glsl`/* one\n${n} two */ float x;`", "two", "comment.block"),
    (JS, "a = glsl`// ${n} two\nfloat x;`", "two", "comment.line"),
    (JS, "a = glsl`// ${n} two\nfloat x;`", "float", "storage.type"),
    (JS, "a = glsl`${b ? glsl`discard;` : ''}`", "discard", "keyword.control"),
    (HTML, "<script type='x-shader/x-vertex'>#define A\n</script>", "#define", "keyword.control"),
    (PYTHON, 'a = """\n  in vec2 v;\n"""', "vec2", "storage.type"),
]


def plain(text):
    """The text without its marks, and with a last line that shows what state it left."""
    return re.sub("[«»⟦⟧]", "", text) + "\nreturn 1"


@pytest.fixture(scope="module")
def scopes():
    """For each case, the scopes of every character: with the injections, and without them."""
    cases = [*CASES, *(each[:2] for each in WORDS)]
    found = evaluate(TOKENISE, [(scope, plain(text)) for scope, text in cases])
    return dict(zip(cases, zip(found[::2], found[1::2], strict=True), strict=True))


def wrong_characters(text, injected, original):
    """The characters that should be GLSL and are not, or else should keep their scopes."""
    wrong, place = "", "»"
    pairs = zip(injected, original, strict=False)
    for character in text + "\nreturn 1":
        if character in "«»⟦⟧":
            place = character
            continue
        now, before = next(pairs)
        if character.isspace():
            continue
        if place == "»":
            is_right = now == before
        elif place == "⟦":
            # JSX and TSX give the same scopes under their own suffixes.
            is_right = now[-1].split(".")[:2] == before[-1].split(".")[:2]
        else:
            is_right = EMBEDDED in now and now[-1].endswith(".glsl")
        wrong += "" if is_right else character
    return wrong


def test_shaders_are_glsl_and_all_else_keeps_its_scopes(scopes):
    found = {case: wrong_characters(case[1], *scopes[case]) for case in CASES}
    assert {case: wrong for case, wrong in found.items() if wrong} == {}


@pytest.mark.parametrize(("language", "text", "word", "scope"), WORDS)
def test_words_get_their_scopes(scopes, language, text, word, scope):
    injected, _ = scopes[language, text]
    assert re.fullmatch(rf"{scope}\..*glsl", injected[text.index(word)][-1])
