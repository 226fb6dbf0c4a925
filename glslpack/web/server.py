"""The web server behind the live page. It has no route that reads a path from a request."""

import asyncio
import json
import os
import re
import secrets
import socket
import threading
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import contextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from glslpack.diagnostics import Code, GlslpackError, failure
from glslpack.render.meshes import GEOMETRIES
from glslpack.web.document import document
from glslpack.web.live import LiveProject, ViewRequest
from glslpack.web.media import media_type
from glslpack.web.saving import DESTINATIONS
from glslpack.web.tunables import Change

Data = Mapping[str, object]

LOOPBACK = "127.0.0.1"

# Any port, so that a forwarded one works.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]+)?", re.IGNORECASE)
_HEADERS = {
    # A proxy that compresses, such as a remote editor's, would hold the events back.
    "Cache-Control": "no-store, no-transform",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def listen(port: int) -> socket.socket:
    """A socket that only this computer can reach. Port 0 is any free one. Raises GlslpackError."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        help = "choose another with --port, or any free one with --port 0"
        raise failure(Code.USAGE, f"cannot listen on port {port}: {reason}", help) from None
    # Else a reply's body waits some 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _SameOriginGuard:
    """Refuses other sites, whether they call this address or their name resolves to it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = _refusal(Headers(scope=scope))
        answer = PlainTextResponse(refusal, 403) if refusal else self._app
        await answer(scope, receive, send_with_headers)


def _refusal(headers: Headers) -> str | None:
    host = headers.get("host", "")
    if not _OWN_HOST.fullmatch(host):
        return f"glslpack serve answers only as localhost or {LOOPBACK}."
    if headers.get("origin") not in (None, f"http://{host}"):
        return "glslpack serve answers only its own page."
    return None


class _Broadcast:
    """Passes each state of the project from the watching thread to every open page."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: list[Data | None] = []
        self._listeners: dict[asyncio.Queue[Data | None], asyncio.AbstractEventLoop] = {}

    def publish(self, state: Data | None) -> None:
        """Sends a state to every page. None ends the streams."""
        with self._lock:
            self._latest = [state]
            for queue, loop in self._listeners.items():
                loop.call_soon_threadsafe(queue.put_nowait, state)

    async def stream(self) -> AsyncIterator[str]:
        queue: asyncio.Queue[Data | None] = asyncio.Queue()
        with self._lock:
            self._listeners[queue] = asyncio.get_running_loop()
            for latest in self._latest:
                queue.put_nowait(latest)
        try:
            while (state := await queue.get()) is not None:
                yield f"data: {json.dumps(state)}\n\n"
        finally:
            with self._lock:
                del self._listeners[queue]


@contextmanager
def serving(listener: socket.socket, project: LiveProject) -> Iterator[Callable[[Data], None]]:
    """Serves from a thread. Yields the function that sends the project's state to the pages."""
    broadcast, key = _Broadcast(), secrets.token_urlsafe()
    config = uvicorn.Config(
        _application(project, broadcast, key),
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield lambda state: broadcast.publish({**state, "key": key})
    finally:
        broadcast.publish(None)
        server.should_exit = True
        thread.join()


def _application(project: LiveProject, broadcast: _Broadcast, key: str) -> Starlette:
    """`key` is the secret that a page must know to save."""
    page = document("live.js", {"project": project.identity, "camera": project.inputs.camera})

    async def index(_: Request) -> Response:
        return HTMLResponse(page)

    async def events(_: Request) -> Response:
        return StreamingResponse(broadcast.stream(), media_type="text/event-stream")

    async def shader(request: Request) -> Response:
        if not (wanted := _view_request(await _body(request))):
            return PlainTextResponse("Expected JSON with an entry and its changes.", 400)
        return _answer(await run_in_threadpool(project.view, wanted))

    async def save(request: Request) -> Response:
        # The guard has refused any origin but the page's own, and a browser always sends one.
        has_key = secrets.compare_digest(request.headers.get("x-key", "").encode(), key.encode())
        if not (has_key and "origin" in request.headers):
            return PlainTextResponse("Only the page itself can save.", 403)
        wanted = _view_request(body := await _body(request))
        match body:
            case {"to": to, "agreed": str() | None as agreed} if wanted and to in DESTINATIONS:
                try:
                    return _answer(await run_in_threadpool(project.save, wanted, to, agreed))
                except GlslpackError as error:
                    reason = error.diagnostics[0]
                    return _answer({"message": reason.message, "help": reason.help}, 409)
        return PlainTextResponse("Expected JSON with an entry, its changes and where to save.", 400)

    async def file(request: Request) -> Response:
        address = request.url.path.removeprefix("/")
        if (content := project.media.contents.get(address)) is None:
            return PlainTextResponse("No such picture or mesh.", 404)
        return Response(content, media_type=media_type(address))

    routes = [
        Route("/", index),
        Route("/events", events),
        Route("/shader", shader, methods=["POST"]),
        Route("/save", save, methods=["POST"]),
        Route("/pictures/{name}", file),
        Route("/meshes/{name}", file),
    ]
    return Starlette(routes=routes, middleware=[Middleware(_SameOriginGuard)])


async def _body(request: Request) -> object:
    try:
        return await request.json()
    except (ValueError, RecursionError, ClientDisconnect):
        return None


def _answer(data: Data | None, status: int = 200) -> Response:
    if data is None:
        return PlainTextResponse("No such entry.", 404)
    # Starlette's own JSON cannot hold a file name that is not UTF-8.
    return Response(json.dumps(data), status, media_type="application/json")


def _view_request(body: object) -> ViewRequest | None:
    match body:
        case {"entry": str(entry), "changes": list(items), **rest}:
            changes, geometry = [*filter(None, map(_read_change, items))], rest.get("geometry")
            if len(changes) == len(items) and geometry in (None, *GEOMETRIES):
                return ViewRequest(entry, changes, geometry)
    return None


def _read_change(item: object) -> Change | None:
    match item:
        case {"name": str(name), "type": str() | None as type, "value": str(value), **rest}:
            texts = {key: text for key, text in rest.items() if isinstance(text, str)}
            return Change(name, type, value, texts.get("base"), texts.get("place"))
    return None
