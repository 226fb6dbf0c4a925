"""The parts of the extension that need no VS Code."""

import json
import os
import sysconfig

from pygls.uris import from_fs_path, to_fs_path

from glslpack.npm.patterns import PATTERNS
from support.project import fragment
from support.vscode import EXTENSION, evaluate

PROGRAM = os.path.join(sysconfig.get_path("scripts"), "glslpack")
URIS = """
import { windowsPaths } from "../npm/src/engine/paths.ts";
import * as uris from "./src/engine/uris.ts";
console.log(JSON.stringify(data.values.map((each) => uris[data.name](each, windowsPaths))));
"""
SERVE = """
import { serve } from "./src/serve.ts";
const closing = new AbortController();
const page = serve(...data, closing.signal).then((address) => fetch(address));
const caching = page.then((answer) => answer.headers.get("cache-control"));
console.log(JSON.stringify(await caching.catch((error) => error.message)));
closing.abort();
"""
DOCUMENTS = """
import { GlslDocuments, SELECTOR } from "./src/documents.ts";
const documents = new GlslDocuments(data.patterns, (uri) => uri.path);
const verdicts = data.documents.map(([path, languageId, ...texts]) => {
  const document = { uri: { scheme: "file", path }, languageId };
  return texts.map((text, version) =>
    documents.has(Object.assign(document, { version, getText: () => text })));
});
console.log(JSON.stringify([verdicts, SELECTOR.map((each) => each.language)]));
"""


def test_only_a_document_with_glsl_starts_the_server(tmp_path):
    (patterns := tmp_path / "patterns.json").write_text(json.dumps(PATTERNS))
    plain, shader = "let main = `a`;", "frag = `void main() {}`"
    documents = [
        ["a.frag", "glsl", ""],
        ["src/a.ts", "typescript", plain, shader, plain],
        ["a.md", "markdown", shader],
        ["node_modules/a/b.js", "javascript", shader],
        ["a.min.js", "javascript", shader],
        ["src/b.js", "javascript", "a.frag + 1", "import a from './a.frag?raw'"],
        ["a.fx", "hlsl", "float4 main() : SV_Target {}", "void main() {}"],
    ]
    verdicts, languages = evaluate(DOCUMENTS, {"patterns": str(patterns), "documents": documents})
    assert verdicts == [[True], [False, True, True], *[[False]] * 3, *[[False, True]] * 2]
    events = json.loads((EXTENSION / "package.json").read_text())["activationEvents"]
    # VS Code takes .fx and .compute for HLSL.
    assert events == [f"onLanguage:{name or 'hlsl'}" for name in languages if name != "glsl"]


def test_windows_paths_reach_the_engine_and_come_back():
    files = ["C:\\my shaders\\#1 é%.frag", "\\\\server\\share\\a.frag"]
    sent = evaluate(URIS, {"name": "toEngineUri", "values": files})
    paths = [os.path.normpath(to_fs_path(each)) for each in sent]
    assert paths == ["/C:/my shaders/#1 é%.frag", "/UNC/server/share/a.frag"]
    answered = [*sent, *map(from_fs_path, paths)]
    assert evaluate(URIS, {"name": "toHostPath", "values": answered}) == files * 2


def test_the_preview_serves_through_proxies_until_it_is_closed(project):
    project.write({"a b.frag": fragment()})
    arguments = [PROGRAM, str(project.root), str(project.root / "a b.frag")]
    # Else code-server's proxy compresses the events, and the page gets none.
    assert "no-transform" in evaluate(SERVE, arguments)


def test_a_preview_that_cannot_start_says_why(project):
    project.write({"main.frag": fragment(), "glslpack.toml": "minfy = true\n"})
    place = [str(project.root), "main.frag"]
    assert "minfy" in evaluate(SERVE, [PROGRAM, *place])
    missing = evaluate(SERVE, [f"{PROGRAM}-missing", *place])
    assert "was not found" in missing and 'install ".[preview,lsp]"' in missing
    assert "ENOENT" not in missing
