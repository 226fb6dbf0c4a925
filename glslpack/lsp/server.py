"""The language server: its messages, its documents, and the checking between requests.

It has no threads and no event loop. Whoever owns the transport calls `receive` and `work`.
"""

import functools
import itertools
import json
import logging
import os
from collections.abc import Callable, Iterator
from typing import Any

from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidRequest,
    JsonRpcParseError,
    JsonRpcRequestCancelled,
    JsonRpcServerNotInitialized,
)
from pygls.lsp.server import LanguageServer
from pygls.protocol import default_converter
from pygls.uris import to_fs_path

from glslpack.editor.includes import chunks_near
from glslpack.editor.project import Project
from glslpack.lsp.features import FEATURES
from glslpack.lsp.publishing import as_published, faded_hints
from glslpack.lsp.workspace import NoGlslError, Workspace
from glslpack.source.code_files import is_code_file
from glslpack.source.top_level import declared_in
from glslpack.syntax.memos import forget_code
from glslpack.syntax.parser import deep_recursion
from glslpack.version import VERSION

_log = logging.getLogger(__name__)
# A refusal is an answer, but pygls would print its traceback in the editor's log.
logging.getLogger("pygls.protocol.json_rpc").addFilter(
    lambda record: not (record.exc_info and record.exc_info[0] is JsonRpcException)
)
# The trees of old versions take about 65 kB an edit. Without them, the next check parses afresh.
_EDITS_REMEMBERED = 100
# A converter compiles code for each type that it meets. The extension's snapshot has a warm one.
_converter = functools.cache(default_converter)


class Server:
    """A language server that hands each outgoing message, as JSON, to `send`."""

    def __init__(self, send: Callable[[str], object], validator: str | None = None) -> None:
        """`validator` overrides the validator of any config."""
        self.exit_status: int | None = None
        """The exit status, set once the editor has asked the server to exit."""
        self._state = "new"
        self._workspace = Workspace(validator)
        self._steps: Iterator[object] = iter(())
        self._edits = itertools.count(1)
        self._published: dict[str, object] = {}
        self._faded: dict[str, list[types.Diagnostic]] = {}
        self._pygls = LanguageServer("glslpack", VERSION, converter_factory=_converter)
        self._protocol = self._pygls.protocol
        self._protocol.set_writer(_Writer(send), include_headers=False)
        self._send = send
        handlers: dict[str, Callable[[Any], None]] = {
            types.INITIALIZE: self._initialize,
            types.INITIALIZED: self._watch_files,
            types.SHUTDOWN: self._shut_down,
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self._change_folders,
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: self._change_files,
            types.TEXT_DOCUMENT_DID_OPEN: self._open,
            types.TEXT_DOCUMENT_DID_CHANGE: self._change,
            types.TEXT_DOCUMENT_DID_CLOSE: self._close,
        }
        for method, handler in handlers.items():
            self._pygls.feature(method)(functools.partial(handler))
        # `Workspace` keeps the text, so pygls need not.
        del self._protocol.fm.builtin_features[types.TEXT_DOCUMENT_DID_CHANGE]
        for method, (feature, options) in FEATURES.items():
            self._pygls.feature(method, options)(functools.partial(self._answer, feature))

    @deep_recursion()
    def receive(self, *messages: str | bytes) -> None:
        """Handles JSON-RPC messages in order. A request that a later one cancels is not run."""
        parsed = [body for body in map(self._parse, messages) if body]
        cancelled = [
            body["params"].get("id")
            for body in parsed
            if body.get("method") == types.CANCEL_REQUEST and isinstance(body.get("params"), dict)
        ]
        for payload in parsed:
            try:
                if "method" in payload and "id" in payload and payload["id"] in cancelled:
                    raise JsonRpcRequestCancelled()
                self._check_state(payload.get("method"))
                if payload.get("method") != types.CANCEL_REQUEST:
                    self._protocol.handle_message(self._protocol.structure_message(payload))
            except JsonRpcException as error:
                if "method" in payload and "id" in payload:
                    self._send_error(payload["id"], error)
            except SystemExit as exit:
                self.exit_status = int(exit.code or 0)

    @deep_recursion()
    def work(self) -> bool:
        """Takes one short step of checking. Returns False if there was none left."""
        try:
            return next(self._steps, self) is not self
        except Exception:  # The next edit starts afresh.
            _log.exception("checking failed")
            return False

    def poll(self) -> None:
        """Looks for changes on disk, which not every editor reports."""
        projects = self._workspace.projects.values()
        if changed := {path for project in projects for path in project.changed_on_disk()}:
            self._workspace.invalidate(changed)
            self._restart()

    def _check_state(self, method: object) -> None:
        """Refuses a message that comes before `initialize` or after `shutdown`."""
        if method in (None, types.EXIT):
            return
        if self._state == "new" and method not in (types.INITIALIZE, types.SHUTDOWN):
            raise JsonRpcServerNotInitialized()
        if self._state != "new" and (method == types.INITIALIZE or self._state == "stopped"):
            raise JsonRpcInvalidRequest(f"the server is {self._state}")

    def _shut_down(self, _: object) -> None:
        self._state, self._steps = "stopped", iter(())

    def _answer(self, feature: Callable[[Workspace, Any], object], params: object) -> object:
        try:
            return feature(self._workspace, params)
        except NoGlslError:
            return None

    def _parse(self, message: str | bytes) -> dict[str, Any] | None:
        try:
            parsed = json.loads(message)
        except (ValueError, RecursionError):
            parsed = None
        if isinstance(parsed, dict) and "jsonrpc" in parsed:
            return parsed
        self._send_error(None, JsonRpcParseError())
        return None

    def _send_error(self, id: object, error: JsonRpcException) -> None:
        fault = {"code": error.code, "message": error.message}
        self._send(json.dumps({"jsonrpc": "2.0", "id": id, "error": fault}))

    def _initialize(self, params: types.InitializeParams) -> None:
        self._state, self._workspace.capabilities = "running", params.capabilities
        self._workspace.codec = self._pygls.workspace.position_codec
        if isinstance(options := params.initialization_options, dict):
            self._workspace.manual = options.get("manual", self._workspace.manual)
        self._change_folders(None)

    def _change_folders(self, _: object) -> None:
        known = self._pygls.workspace
        uris = [folder.uri for folder in known.folders.values()] or [known.root_uri or ""]
        paths = map(os.path.normpath, filter(None, map(to_fs_path, uris)))
        self._workspace.folders = {os.path.realpath(path): path for path in paths}
        self._workspace.reassign()
        self._restart()

    def _watch_files(self, _: object) -> None:
        if self._workspace.capability("workspace.did_change_watched_files.dynamic_registration"):
            # A chunk may have any name, and removing a folder is reported only for the folder.
            watcher = types.FileSystemWatcher("**/*")
            options = types.DidChangeWatchedFilesRegistrationOptions([watcher])
            method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
            watching = types.Registration("files", method, options)
            self._pygls.client_register_capability(types.RegistrationParams([watching]))

    def _change_files(self, params: types.DidChangeWatchedFilesParams) -> None:
        paths = filter(None, (self._workspace.path(change.uri) for change in params.changes))
        projects = self._workspace.projects.values()
        if changed := [path for path in paths if any(owner.depends_on(path) for owner in projects)]:
            self._workspace.invalidate(changed)
            self._restart()

    def _open(self, params: types.DidOpenTextDocumentParams) -> None:
        document = params.text_document
        self._workspace.open(document.uri, document.text, document.version, document.language_id)
        self._published.pop(self._workspace.path(document.uri) or "", None)
        self._restart(document.uri)

    def _change(self, params: types.DidChangeTextDocumentParams) -> None:
        self._workspace.change(params)
        if next(self._edits) % _EDITS_REMEMBERED == 0:
            forget_code()
        self._restart(params.text_document.uri)

    def _close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._workspace.close(params.text_document.uri)
        self._restart()

    def _restart(self, uri: str = "") -> None:
        """Drops the checking that is under way, and starts again at this document."""
        self._steps = self._check(self._workspace.path(uri))

    def _check(self, first: str | None) -> Iterator[object]:
        """The steps that check every project, starting with the one that has the file `first`."""
        workspace = self._workspace
        projects = sorted(workspace.projects.values(), key=lambda p: first not in p.open_files)
        self._faded = {}
        for project in projects:
            for path in project.checker.steps():
                if path:
                    if path not in self._faded:
                        self._faded[path] = list(faded_hints(workspace, project, path))
                    self._publish()
                yield path
        self._publish()
        for project in projects:
            yield from _warm_up(project)

    def _publish(self) -> None:
        """Sends what has changed. An open file waits its turn, and is sent for every version."""
        workspace = self._workspace
        shown: dict[str, list[types.Diagnostic]] = {}
        for project in workspace.projects.values():
            for path, reports in project.checker.diagnostics().items():
                converted = (as_published(workspace, project, path, report) for report in reports)
                shown.setdefault(path, []).extend(converted)
        for path in dict.fromkeys([*self._faded, *shown, *self._published]):
            version = workspace.versions.get(path)
            diagnostics = [*shown.get(path, ()), *self._faded.get(path, ())]
            is_waiting = version is not None and path not in self._faded
            if not is_waiting and self._published.get(path) != (version, diagnostics):
                self._published[path] = version, diagnostics
                params = types.PublishDiagnosticsParams(workspace.uri(path), diagnostics, version)
                self._pygls.text_document_publish_diagnostics(params)


def _warm_up(project: Project) -> Iterator[object]:
    """Computes in advance what the next hover or completion would have to wait for."""
    for path in itertools.filterfalse(is_code_file, project.open_files[:1]):
        index = project.index(path)
        yield index.globals
        outlined = map(declared_in, chunks_near(project, index))
        while batch := list(itertools.islice(outlined, 20)):
            yield batch


class _Writer:
    """What pygls writes to."""

    def __init__(self, send: Callable[[str], object]) -> None:
        self._send = send

    def write(self, data: bytes) -> None:
        self._send(data.decode())

    def close(self) -> None:
        """Does nothing: the owner of the transport closes it."""
