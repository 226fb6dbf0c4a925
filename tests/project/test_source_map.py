"""Source maps, as Mozilla's reader sees them."""

import json
import subprocess

import pytest

from support.needs import need_package, need_program
from support.project import fragment

# Prints, for each mapping, the file it leads to and the word at each of its two ends.
READ = r"""
const fs = require("fs"), url = require("url"), [library, bundle] = process.argv.slice(1);
const map = JSON.parse(fs.readFileSync(bundle + ".map", "utf8"));
const word = (text, line, column) =>
  text.split(/\r?\n/)[line - 1].slice(column).match(/^(\w+|.)/)[0];
const found = [];
new (require(library).SourceMapConsumer)(map).eachMapping((m) => {
  const path = url.fileURLToPath(new URL(m.source, url.pathToFileURL(bundle)));
  found.push([
    require("path").basename(path),
    word(fs.readFileSync(path, "utf8").replace(/^\ufeff/, ""), m.originalLine, m.originalColumn),
    word(fs.readFileSync(bundle, "utf8"), m.generatedLine, m.generatedColumn),
  ]);
});
console.log(JSON.stringify(found));
"""
CHUNK = "100% 水.glsl"


@pytest.fixture
def mappings(project):
    chunk = "\ufeff/* 😀é */ uniform float u_gain;\r\n\tfloat wave(float phase) {\r\n"
    chunk += "  return sin(phase) * cos(phase * u_gain);\r\n}"
    top = f'#include "../{CHUNK}"\nconst float K = 1.0;'
    entry = fragment(top, "wave(gl_FragCoord.x) + wave(K)")
    project.write({f"shaders/{CHUNK}": chunk, "shaders/post/a.frag": entry})

    def read(*flags):
        project.run("build", *flags)
        library = need_package("source-map-js")
        command = [need_program("node"), "-e", READ, library, "dist/post/a.frag"]
        return list(map(tuple, json.loads(subprocess.check_output(command))))

    return read


def test_each_token_leads_to_itself(mappings):
    found = mappings("--source-map")
    assert [original for _, original, _ in found] == [built for _, _, built in found]
    assert {(CHUNK, "u_gain", "u_gain"), ("a.frag", "main", "main")} < set(found)


def test_minified_tokens_lead_to_their_originals(mappings):
    found = mappings("--source-map", "--minify")
    kept = [(CHUNK, "u_gain"), (CHUNK, "sin"), (CHUNK, "cos"), ("a.frag", "gl_FragCoord")]
    for file, word in kept:
        assert {each for each in found if each[2] == word} == {(file, word, word)}
    assert {len(built) for _, original, built in found if original == "phase"} == {1}


def test_an_override_leads_to_the_value_that_it_replaced(mappings):
    assert ("a.frag", "1", "7") in mappings("--source-map", "K=7.0")


def test_config_key_cache_and_removal(sky):
    sky.run("build")
    plain = sky.files()
    sky.write({"glslpack.toml": "source_map = true"})
    sky.run("build")
    sky.run("build", "--check", "--no-cache")
    sky.run("build", "--check")
    found = json.loads(sky.read("dist/sky.frag.map"))
    assert (found["version"], found["file"]) == (3, "sky.frag")
    assert found["sources"] == ["../shaders/sky.frag", "../shaders/level.glsl"]
    assert found["sourcesContent"][1] == sky.read("shaders/level.glsl")
    sky.run("build", "--no-source-map")
    assert sky.files() == plain
