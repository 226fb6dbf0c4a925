"""One shader, written in every form: a fault at a random token is found at its place."""

# Each case of a table stays on one line.

import json
import random
import re

import pytest

from support.strings import checked, given_to_webgl

SHADER = """#version 300 es
precision highp float;
uniform float level;\t// "quoted", 'twice', é 😀 and a ` tick
out vec4 color;
float wave(float x, float y) {
\treturn sin(x) * y + level;
}
void main() {
  /* é😀 */ vec2 at = gl_FragCoord.xy * level;
  color = vec4(wave(at.x, level), at, level);
}
"""
FAULT = "wrongName"
USES = [m.span() for m in re.finditer(r"(?<=[*+,] )\b(?:level|at|y)\b|(?<=\()(?:x|at)\b", SHADER)]


def template(text):
    return "`" + text.replace("`", "\\`") + "`"


def quoted(text):
    return json.dumps(text, ensure_ascii=False)


def lines(text, separator, end="\n"):
    return separator.join(quoted(line + end) for line in text.splitlines())


def halves(text):
    cut = text.index("void main")
    return text[:cut], text[cut:]


def python(expression):
    return {"a.py": f"import textwrap\nN = 1\nctx.program(fragment_shader={expression})\n"}


def script(expression, name="a.js", before="", after=""):
    return {
        name: f"{before}/* é😀 */ const source = {expression};\n{given_to_webgl('source')}{after}"
    }


def indented(text):
    return "".join(f"    {line}" for line in text.splitlines(keepends=True))


def doubled(text):
    return text.replace("{", "{{").replace("}", "}}")


FORMS = {
    "template": lambda t: script(template(t)),
    "tagged": lambda t: script(f"glsl{template(t)}"),
    "marked": lambda t: script(f"/* glsl */ {template(t)} as string", "a.ts"),
    "trimmed": lambda t: script(template(f"\n  {t}") + ".trim()"),
    "dedented": lambda t: script("dedent" + template("\n" + indented(t))),
    "quoted": lambda t: script(quoted(t)),
    "escaped": lambda t: script(json.dumps(t)),
    "added": lambda t: script(lines(t, " +\n  ")),
    "joined": lambda t: script("[\n  " + lines(t, ",\n  ", "") + "\n].join('\\n')"),
    "spliced": lambda t: script(
        template(t.replace("300", "${100 * 3}").replace("vec2", "vec${2}"))
    ),
    "replaced": lambda t: script(template(t.replace("highp", "HOW")) + ".replace('HOW', 'highp')"),
    "imported": lambda t: (
        script("`${head}" + template(halves(t)[1])[1:], before="import head from './b';")
        | {"b.js": f"export default {template(halves(t)[0])}"}
    ),
    "jsx": lambda t: {"a.tsx": f"export default () => <Mesh<Props> fragment={{{template(t)}}} />;"},
    "script": lambda t: script(template(t), "a.html", "<p>é</p><script type=module>", "</script>"),
    "tag": lambda t: {"a.html": f'<b>é</b><script id="fs" type="notjs">{t}</script>'},
    "vue": lambda t: script(
        template(t),
        "a.vue",
        '<template><a @b="c" /></template><script setup lang="ts">',
        "</script>",
    ),
    "svelte": lambda t: script(
        template(t), "a.svelte", "<script>", "</script>{#if a < b}<p {c} />{/if}"
    ),
    "triple": lambda t: python(f'"""{t}"""'),
    "adjacent": lambda t: python("(" + lines(t, "  # é\n  ") + ")"),
    "f-string": lambda t: python(f'f"""{doubled(t).replace("300", "{N * 300}")}"""'),
    "format": lambda t: python(f'"""{doubled(t).replace("300", "{v}")}""".format(v=300)'),
    "percent": lambda t: python(f'"""{t.replace("300", "%d")}""" % 300'),
    "textwrap": lambda t: python(f'textwrap.dedent(r"""\n{indented(t)}""").lstrip()'),
}
SAVED = {
    "as it is": lambda text: text,
    "on Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("form", FORMS)
def test_a_fault_is_found_at_its_place(project, form, saved):
    choose, expected = random.Random(f"{form} {saved}"), []
    for folder, (start, end) in enumerate(choose.sample(USES, 3)):
        for name, text in FORMS[form](SHADER[:start] + FAULT + SHADER[end:]).items():
            project.write({f"{folder}/{name}": SAVED[saved](text)})
            for number, line in enumerate(text.split("\n"), 1):
                if FAULT in line:
                    column = line.index(FAULT) + 1
                    expected.append((f"{folder}/{name}", number, column, column + len(FAULT), line))
    project.write({f"sound/{name}": text for name, text in FORMS[form](SHADER).items()})
    report = checked(project, ".", "--validator", "builtin")
    keys = ("file", "line", "column", "end_column", "source_line")
    assert sorted(tuple(map(each.get, keys)) for each in report["diagnostics"]) == expected
    assert len(expected) == 3
    assert "not_checked" not in report


def test_related_places_and_fixes_are_in_the_file(project):
    lines = [
        "precision highp float;",
        "float a;",
        "float a;",
        "void main() { gl_FragColor = vec4(a) }",
    ]
    project.write(
        {"a.js": "\n\nconst s = [\n" + ",\n".join(map(json.dumps, lines)) + "].join('\\n');"}
    )
    redefined, syntax = checked(project)["diagnostics"]
    assert (redefined["line"], redefined["related"][0]["line"]) == (6, 5)
    assert "a.js:5" in redefined["notes"][0]
    assert syntax["fix"]["span"] == {
        "file": "a.js", "line": 7, "column": 38, "end_line": 7, "end_column": 38,
    }  # fmt: skip


def test_a_comment_in_the_string_silences_a_warning(project):
    shader = """const s = `precision mediump float;
void main() {
  %s
  gl_FragColor = vec4(fract(sin(gl_FragCoord.x * 12.9898) * 43758.5453));
}`;"""
    project.write({"a.js": "\n\n" + shader % "", "b.js": "\n\n" + shader % "// glslpack-ignore"})
    assert [(d["file"], d["line"]) for d in checked(project)["diagnostics"]] == [("a.js", 6)]
