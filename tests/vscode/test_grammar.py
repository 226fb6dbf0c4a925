"""The TextMate grammar, in VS Code's own tokeniser."""

import json

import pytest

from glslpack.semantics.library import library
from glslpack.semantics.profile import Profile
from glslpack.syntax.language import ES_300, SHADER_SUFFIXES
from glslpack.syntax.qualifiers import QUALIFIERS
from support.needs import REPOSITORY
from support.vscode import EXTENSION, evaluate

TOKENISE = """
import fs from "node:fs";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

await oniguruma.loadWASM(fs.readFileSync("node_modules/vscode-oniguruma/release/onig.wasm"));
const grammar = await new textmate.Registry({
  onigLib: oniguruma,
  loadGrammar: async () => JSON.parse(fs.readFileSync("language/glsl.tmLanguage.json")),
}).loadGrammar("source.glsl");
console.log(JSON.stringify(data.map((text) => {
  let state = textmate.INITIAL;
  return text.split("\\n").flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.map((each) => [line.slice(each.startIndex, each.endIndex), each.scopes]);
  });
})));
"""
CASES = [
    ("#version 300 es", "es", "constant.language"),
    ("  #  ifdef FOG", "#  ifdef", "keyword.control.directive"),
    ("#if defined(A) // b", "defined", "keyword.control.directive"),
    ("#define SQUARE(x) x * x", "SQUARE", "entity.name.function.preprocessor"),
    ("#define A \\\n  1.5", "1.5", "constant.numeric"),
    ('#include "lib//for.glsl" // why', '"lib//for.glsl"', "string.quoted"),
    ("#include <common>", "<common>", "string.quoted"),
    ("#include ../float.glsl;", "../float.glsl", "string.unquoted"),
    ('#include "unfinished', '"unfinished', "string.quoted"),
    ("#pragma glslify: n = require(glsl-noise/2d)", "glsl-noise/2d", "string.unquoted"),
    ("#error don't (do this", " don't (do this", "string.unquoted"),
    ("// one \\\nfloat two;", "float two;", "comment.line"),
    ("// ends \\\n", " ends ", "comment.line"),
    ("/*\n#define A\n*/", "#define A", "comment.block"),
    ("layout(location = SLOT) out vec4 c;", "location", "entity.other.attribute-name"),
    ("layout(location = 0", "0", "constant.numeric"),
    ("struct Ray { vec3 from; };", "Ray", "entity.name.type"),
    ("Ray cast2(inout Hit hit);", "Hit", "entity.name.type"),
    ("uniform sampler2D map;", "sampler2D", "storage.type"),
    ("uniform texture2D map;", "texture2D", "storage.type"),
    ("c = texture2D(map, uv);", "texture2D", "entity.name.function"),
    ("c = texture(map, uv).rgb;", "rgb", "variable.other.property"),
    ("c = gl_FragCoord.xy;", "gl_FragCoord", "variable.language"),
    ("float floating2;", "floating2", "variable.other"),
    ("if (a) discard;", "if", "keyword.control"),
    ("a <<= 2;", "<<=", "keyword.operator"),
    *((f"a = {n};", n, "constant.numeric") for n in "1. .5 1e-3 2.5E+4f 0xFFu 7u 1.0lf".split()),
    *((f"{word} a;", word, "storage.modifier") for word in sorted(QUALIFIERS)),
    *(
        (f"{word} a;", word, "storage.type")
        for word in sorted(library(Profile(ES_300, "frag", "webgl2")).types)
    ),
]
SHADERS = [path.read_text("utf-8") for path in sorted((REPOSITORY / "shaders").glob("*.frag"))]


@pytest.fixture(scope="module")
def tokens():
    """The tokens of each text and of a last line, which shows what state the text left."""
    texts = [*(text for text, _, _ in CASES), *SHADERS]
    return dict(zip(texts, evaluate(TOKENISE, [f"{text}\nreturn" for text in texts]), strict=True))


def test_words_get_their_scopes(tokens):
    found = [(text, word, dict(tokens[text]).get(word, [""])[-1]) for text, word, _ in CASES]
    pairs = zip(found, CASES, strict=True)
    assert [each for each, (*_, scope) in pairs if not each[2].startswith(f"{scope}.")] == []


def test_no_scope_spreads_to_the_code_after_it(tokens):
    last = ["return", ["source.glsl", "keyword.control.glsl"]]
    assert [text for text, found in tokens.items() if found[-1] != last] == []


def test_it_claims_every_shader_suffix_but_those_of_other_languages():
    (language,) = json.loads((EXTENSION / "package.json").read_text())["contributes"]["languages"]
    others = [".compute", ".cs", ".csh", ".fs", ".fx", ".gs", ".hook", ".mesh", ".task"]
    assert sorted(language["extensions"] + others) == sorted(SHADER_SUFFIXES)
