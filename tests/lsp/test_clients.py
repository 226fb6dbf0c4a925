"""`glslpack lsp` as a process, with pygls's client and with Neovim."""

import asyncio
import json
import re
import subprocess

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from support.coroutines import run_coroutine
from support.needs import REPOSITORY, need_program
from support.project import COMMAND

_TIMEOUT = 120
_NEOVIM_STEPS = """
local function until_(condition) assert(vim.wait(60000, condition, 20), "timed out") end
local function ask(method, more)
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), more or {})
  return select(2, next(vim.lsp.buf_request_sync(0, method, params, 60000))).result
end
local seen = {}
vim.cmd("edit fbm.glsl")
until_(function() return vim.b.attached end)
vim.api.nvim_buf_set_lines(0, 4, 5, true, { "/* 🌍 */ sum += 2 * noise(p);" })
until_(function() return #vim.diagnostic.get(0) > 0 end)
seen.code = vim.diagnostic.get(0)[1].code
vim.fn.search("noise")
seen.definition = ask("textDocument/definition")[1].uri
seen.first = ask("textDocument/completion").items[1].label
local at = { line = 4, character = 0 }
local range = { start = at, ["end"] = at }
local fix = ask("textDocument/codeAction", { range = range, context = { diagnostics = {} } })[1]
vim.lsp.util.apply_workspace_edit(fix.edit, "utf-16")
until_(function() return #vim.diagnostic.get(0, { severity = 1 }) == 0 end)
seen.line = vim.fn.getline(5)
vim.fn.writefile({ "" }, "noise.glsl")
until_(function() return #vim.diagnostic.get(0, { severity = 1 }) > 0 end)
seen.later = vim.diagnostic.get(0, { severity = 1 })[1].code
vim.cmd("edit! sketch.js")
until_(function() return #vim.diagnostic.get(0) > 0 end)
seen.string = vim.diagnostic.get(0)[1].code
vim.fn.writefile({ vim.fn.json_encode(seen) }, "seen.json")
"""


def test_a_client_library(editor, project):
    async def session():
        client, published, registered = LanguageClient("test", "1"), asyncio.Queue(), []
        client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda p: published.put_nowait(p))
        client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda p: registered.append(p))
        await client.start_io(*COMMAND, "lsp", "--stdio")
        watches = types.DidChangeWatchedFilesClientCapabilities(dynamic_registration=True)
        able = types.WorkspaceClientCapabilities(did_change_watched_files=watches)
        start = types.InitializeParams(types.ClientCapabilities(able), root_uri=editor.uri(""))
        assert (await client.initialize_async(start)).capabilities.rename_provider
        client.initialized(types.InitializedParams())
        uri, text = editor.uri("fbm.glsl"), project.read("fbm.glsl").replace("0.0", "0")
        item = types.TextDocumentItem(uri, "glsl", 3, text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        first = await published.get()
        assert (first.uri, first.version) == (uri, 3)
        assert [each.code for each in first.diagnostics] == ["type-mismatch"]
        assert registered[0].registrations[0].method == types.WORKSPACE_DID_CHANGE_WATCHED_FILES

        at = {"text_document": types.TextDocumentIdentifier(uri), "position": types.Position(4, 23)}
        (place,) = await client.text_document_definition_async(types.DefinitionParams(**at))
        assert place.uri == editor.uri("noise.glsl")
        hover = await client.text_document_hover_async(types.HoverParams(**at))
        assert "Smooth noise." in hover.contents.value
        offered = await client.text_document_completion_async(types.CompletionParams(**at))
        assert "noise" in [each.label for each in offered.items]
        edit = await client.text_document_rename_async(types.RenameParams(**at, new_name="grain"))
        assert len(edit.changes) == 3
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()

    run_coroutine(session(), _TIMEOUT)


def test_exit_status(project):
    def status(*messages):
        bodies = [json.dumps({"jsonrpc": "2.0", **each}) for each in messages]
        framed = "".join(f"Content-Length: {len(each)}\r\n\r\n{each}" for each in bodies).encode()
        done = subprocess.run(
            [*COMMAND, "lsp"], input=framed, capture_output=True, timeout=_TIMEOUT
        )
        assert done.stderr == b""
        return done.returncode

    assert status({"id": 1, "method": "shutdown"}, {"method": "exit"}) == 0
    assert status() == 1


def test_neovim_with_the_manuals_lines(editor, project):
    manual = (REPOSITORY / "docs" / "editors.md").read_text("utf-8")
    setup = re.search(r"```lua\n(.*?)```", manual, re.S)[1]
    command = "{ " + ", ".join(map(json.dumps, [*COMMAND, "lsp"])) + " }"
    attach = "on_init = function() vim.b.attached = true end"
    setup = setup.replace('{ "glslpack", "lsp" }', f"{command}, {attach}")
    sketch = "const frag = `void main() { gl_FragColor = shade; }`;\n"
    project.write({"init.lua": setup, "steps.lua": _NEOVIM_STEPS, "sketch.js": sketch})
    nvim = [need_program("nvim"), "--headless", "--clean", "-n", "-u", "init.lua"]
    done = subprocess.run(
        [*nvim, "-c", "luafile steps.lua", "-c", "qa!"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=2 * _TIMEOUT,
    )
    assert (project.root / "seen.json").exists(), done.stderr
    assert json.loads(project.read("seen.json")) == {
        "code": "type-mismatch",
        "definition": editor.uri("noise.glsl"),
        "first": "p",
        "line": "/* 🌍 */ sum += 2.0 * noise(p);",
        "later": "undeclared",
        "string": "undeclared",
    }
