"""Real shaders, typed in random pieces, with every kind of request on the way."""

import random
import shutil

import pytest

from glslpack.lsp.features import BUNDLE, FEATURES
from support.editor import Editor, RefusedError
from support.needs import REPOSITORY

_SLIPS = ["{", "}", "(", ")", ";", ".", "/*", "\n#if ", '\n#include "', "\\\n", "é🌍", " x", "1"]
_REFUSED = -32803
_PARAMETERS = {
    "newName": "renamed",
    "options": {"tabSize": 4, "insertSpaces": True},
    "color": {"red": 1, "green": 0.5, "blue": 0, "alpha": 1},
}
_CONTEXT = {"includeDeclaration": True, "diagnostics": []}


def ask(editor, method, name, offset):
    try:
        if method in (BUNDLE, "workspace/symbol"):
            editor.request(method, query="n", textDocument={"uri": editor.uri(name)})
        else:
            has_context = method.endswith(("references", "codeAction"))
            given = {**_PARAMETERS, "context": _CONTEXT} if has_context else _PARAMETERS
            editor.ask(method.partition("/")[2], name, offset, **given)
    except RefusedError as error:
        assert error.args[0]["code"] == _REFUSED, (error, editor.text(name))


def assert_agrees_with_check(editor, project, name):
    editor.settle()
    editor.save()
    shown = {
        (file, each["range"]["start"]["line"] + 1, each["code"], each["message"].split("\n")[0])
        for file, found in editor.published.items()
        for each in found
        if each["severity"] <= 2
    }
    status = int(any(each["severity"] == 1 for e in editor.published.values() for each in e))
    checked = project.diagnostics("check", "--no-cache", name, status=status)
    assert shown == {(e["file"], e["line"] or 1, e["code"], e["message"]) for e in checked}


@pytest.mark.parametrize("name", ["fbm.glsl", "warp.frag", "p5_scroll.frag"])
def test_typing(project, name, caplog):
    for each in {name, "warp.frag", "fbm.glsl", "noise.glsl", "value_noise.glsl"}:
        shutil.copy(REPOSITORY / "shaders" / each, project.root)
    generator, editor, goal = random.Random(name), Editor(project.root), project.read(name)
    editor.open(name, "")
    typed = 0
    while typed < len(goal):
        piece = goal[typed : typed + generator.randint(1, len(goal) // 15)]
        editor.splice(name, typed, typed, piece)
        typed += len(piece)
        start = generator.randrange(typed)
        end, slip = min(start + generator.randrange(30), typed), generator.choice([*_SLIPS, ""])
        editor.splice(name, start, end, slip)
        for method in FEATURES:
            ask(editor, method, name, generator.choice([start, generator.randint(0, start)]))
        for _ in range(generator.randrange(3)):
            editor.server.work()
        if generator.random() < 0.2:
            assert_agrees_with_check(editor, project, name)
        editor.splice(name, start, start + len(slip), goal[start:end])
    assert editor.text(name) == goal
    assert editor.problems() == []
    editor.replace(name, "float", "vec3")
    assert_agrees_with_check(editor, project, name)
    assert "checking failed" not in caplog.text
