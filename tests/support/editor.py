"""An editor in this process: it drives the language server one JSON-RPC message at a time."""

import itertools
import json
import os
from pathlib import Path
from urllib.parse import unquote, urlparse

from glslpack.lsp.server import Server

CURSOR = "¦"
_ABLE = {"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}}


class RefusedError(Exception):
    """The server answered a request with an error."""


def position(text, offset):
    """The protocol's position of an offset, in UTF-16."""
    before = text[:offset]
    column = len(before.rpartition("\n")[2].encode("utf-16-le")) // 2
    return {"line": before.count("\n"), "character": column}


def offset(text, at):
    lines = text.split("\n")
    before = "".join(lines[at["line"] : at["line"] + 1]).encode("utf-16-le")[: 2 * at["character"]]
    return sum(len(line) + 1 for line in lines[: at["line"]]) + len(before.decode("utf-16-le"))


class Editor:
    def __init__(self, root, capabilities=None):
        self.root = root
        self.texts = {}
        self.published = {}
        self.received = []
        self._failures = []
        self._numbers = itertools.count(1)
        self.server = Server(self._take)
        self.request("initialize", rootUri=root.as_uri(), capabilities=capabilities or _ABLE)
        self.notify("initialized")

    def _take(self, text):
        message = json.loads(text)
        # pygls would report an exception from here by sending another message, without end.
        if message.get("method") == "window/showMessage":
            self._failures.append(message)
        elif message.get("method") == "textDocument/publishDiagnostics":
            self.published[self.name(message["params"]["uri"])] = message["params"]["diagnostics"]
        else:
            self.received.append(message)

    def uri(self, name):
        return (self.root / name).as_uri()

    def name(self, uri):
        return Path(os.path.relpath(unquote(urlparse(uri).path), self.root)).as_posix()

    def text(self, name):
        return self.texts[name] if name in self.texts else (self.root / name).read_text("utf-8")

    def notify(self, method, **params):
        self.server.receive(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}))
        assert not self._failures

    def request(self, method, **params):
        message = {"jsonrpc": "2.0", "id": next(self._numbers), "method": method, "params": params}
        self.server.receive(json.dumps(message))
        assert not self._failures
        answer = self.received.pop()
        if "error" in answer:
            raise RefusedError(answer["error"])
        return answer["result"]

    def open(self, name, text=None, language="glsl"):
        self.texts[name] = text = self.text(name) if text is None else text
        document = {"uri": self.uri(name), "languageId": language, "version": 0, "text": text}
        self.notify("textDocument/didOpen", textDocument=document)

    def close(self, name):
        del self.texts[name]
        self.notify("textDocument/didClose", textDocument={"uri": self.uri(name)})

    def splice(self, name, start, end, new):
        text = self.texts[name]
        self.texts[name] = text[:start] + new + text[end:]
        where = {"start": position(text, start), "end": position(text, end)}
        self.notify(
            "textDocument/didChange",
            textDocument={"uri": self.uri(name), "version": next(self._numbers)},
            contentChanges=[{"range": where, "text": new}],
        )

    def replace(self, name, old, new):
        if name not in self.texts:
            self.open(name)
        start = self.texts[name].index(old)
        self.splice(name, start, start + len(old), new)

    def ask(self, method, name, place, **params):
        """A request at an offset, or at the CURSOR in a piece of the file's text."""
        if name not in self.texts:
            self.open(name)
        text = self.texts[name]
        if isinstance(place, str):
            place = text.index(place.replace(CURSOR, "")) + max(place.find(CURSOR), 0)
        at = position(text, place)
        params = {"position": at, "range": {"start": at, "end": at}, **params}
        return self.request(
            f"textDocument/{method}", textDocument={"uri": self.uri(name)}, **params
        )

    def fixes(self, name, place):
        """The edit of each quick fix, by its title."""
        actions = self.ask("codeAction", name, place, context={"diagnostics": []})
        return {action["title"]: action["edit"] for action in actions}

    def settle(self):
        while self.server.work():
            pass
        assert not self._failures

    def problems(self):
        """The file, code and underlined text of each error and warning."""
        self.settle()
        return sorted(
            (name, each["code"], self.within(name, each["range"]))
            for name, found in self.published.items()
            for each in found
            if each["severity"] <= 2
        )

    def within(self, name, where):
        text = self.text(name)
        return text[offset(text, where["start"]) : offset(text, where["end"])]

    def places(self, locations):
        """Each location as `file:line:text`."""
        named = ((self.name(each["uri"]), each["range"]) for each in locations)
        return [f"{name}:{at['start']['line'] + 1}:{self.within(name, at)}" for name, at in named]

    def apply(self, edit):
        for uri, edits in edit["changes"].items():
            if (name := self.name(uri)) not in self.texts:
                self.open(name)
            text = self.texts[name]
            ends = [
                [offset(text, each["range"][end]) for end in ("start", "end")] for each in edits
            ]
            for (start, end), each in sorted(zip(ends, edits, strict=True), key=lambda e: e[0])[
                ::-1
            ]:
                self.splice(name, start, end, each["newText"])

    def save(self):
        for name, text in self.texts.items():
            (self.root / name).write_bytes(text.encode())
