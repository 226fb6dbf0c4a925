"""The packaged language server, with only `node` on the PATH."""

import asyncio
import json

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from support.coroutines import run_coroutine
from support.needs import need_program
from support.project import fragment

CHUNK = "float twice(float x) { return 2.0 * noise(x); }\n"
BROKEN = CHUNK.replace("noise", "/* é😀 */ noize")
SKETCH = "/* é😀 */ const frag: string = `void main() { gl_FragColor = shaed; }`;\n"
DEEP = "float deep = " + "(" * 250 + "1.0" + ")" * 250 + ";"


class Engine(LanguageClient):
    """A client of the packaged server, which keeps the diagnostics of one file."""

    def __init__(self, uri):
        super().__init__("test", "1")
        self.uri, self.published = uri, asyncio.Queue()

        @self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def keep(params):
            if params.uri == self.uri:
                self.published.put_nowait(params.diagnostics)


async def edit_a_string(engine, root):
    uri = (root / "sketch.ts").as_uri()
    engine.uri = uri
    item = types.TextDocumentItem(uri, "typescript", 1, SKETCH)
    engine.text_document_did_open(types.DidOpenTextDocumentParams(item))
    (fault,) = await engine.published.get()
    assert (fault.code, fault.range.start.character) == ("undeclared", SKETCH.index("shaed") + 1)


async def edit_a_chunk(command, environment, root):
    uri = (root / "twice.glsl").as_uri()
    document = types.TextDocumentIdentifier(uri)
    engine = Engine(uri)
    await engine.start_io(*command, env=environment)
    await engine.initialize_async(
        types.InitializeParams(types.ClientCapabilities(), root_uri=root.as_uri())
    )
    item = types.TextDocumentItem(uri, "glsl", 1, BROKEN)
    engine.text_document_did_open(types.DidOpenTextDocumentParams(item))
    (fault,) = await engine.published.get()
    assert (fault.code, fault.range.start.character) == ("undeclared", BROKEN.index("noize") + 1)

    change = types.TextDocumentContentChangeWholeDocument(CHUNK)
    version = types.VersionedTextDocumentIdentifier(2, uri)
    engine.text_document_did_change(types.DidChangeTextDocumentParams(version, [change]))
    assert not await engine.published.get()

    at = types.Position(0, CHUNK.index("noise"))
    (found,) = await engine.text_document_definition_async(types.DefinitionParams(document, at))
    assert found.uri == (root / "noise.glsl").as_uri()

    asked = {"textDocument": {"uri": uri}}
    bundle = await engine.protocol.send_request_async("glslpack/bundle", asked)
    assert (bundle.name, bundle.folder) == ("main.frag", root.as_uri())
    assert CHUNK in bundle.text

    # Nobody tells it of this change.
    (root / "noise.glsl").write_text("")
    assert [each.code for each in await engine.published.get()] == ["undeclared"]

    await edit_a_string(engine, root)
    await engine.shutdown_async(None)
    engine.exit(None)
    await engine.stop()


def test_it_answers_and_runs_no_program(extension, project, tmp_path):
    node = tmp_path / "bin" / "node"
    node.parent.mkdir()
    node.symlink_to(need_program("node"))
    command = [node, extension / "dist" / "engine" / "main.js"]
    project.write(
        {
            "glslpack.toml": 'validator = "./validator"\n',
            "validator": f"#!/bin/sh\n: > {project.root}/ran\n",
            "noise.glsl": "float noise(float x) { return fract(x); }\n",
            "twice.glsl": "",
            "main.frag": fragment(f'#include "noise.glsl"\n#include "twice.glsl"\n{DEEP}'),
        }
    )
    (project.root / "validator").chmod(0o755)
    session = edit_a_chunk(map(str, command), {"PATH": str(node.parent)}, project.root)
    run_coroutine(session, 240)
    assert not (project.root / "ran").exists()


def test_every_file_that_the_manifest_names_is_packaged(extension):
    manifest = json.loads((extension / "package.json").read_text())
    (language,), grammars = (manifest["contributes"][key] for key in ("languages", "grammars"))
    named = [manifest["main"], language["configuration"], *(each["path"] for each in grammars)]
    named.append("dist/python/glslpack/diagnostics.md")  # Diagnostics link to it.
    assert [each for each in named if not (extension / each).is_file()] == []
