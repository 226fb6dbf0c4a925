"""The web server behind the live page. It has no route that reads a path from a request."""

import asyncio
import json
import socket
import threading
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Protocol

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from glslpack.web.controls import Change
from glslpack.web.gallery import live_page
from glslpack.web.guard import Guard

Data = Mapping[str, object]


class Project(Protocol):
    """What the server asks for. Both give None for a name that they do not know."""

    def view(self, entry: str, changes: Sequence[Change]) -> Data | None: ...

    def picture(self, name: str) -> bytes | None: ...


class _News:
    """Passes each overview of the project from the watching thread to every open page."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: list[Data | None] = []
        self._listeners: dict[asyncio.Queue[Data | None], asyncio.AbstractEventLoop] = {}

    def publish(self, overview: Data | None) -> None:
        """None ends the streams."""
        with self._lock:
            self._latest = [overview]
            for queue, loop in self._listeners.items():
                loop.call_soon_threadsafe(queue.put_nowait, overview)

    async def stream(self) -> AsyncIterator[str]:
        queue: asyncio.Queue[Data | None] = asyncio.Queue()
        with self._lock:
            self._listeners[queue] = asyncio.get_running_loop()
            for latest in self._latest:
                queue.put_nowait(latest)
        try:
            while (overview := await queue.get()) is not None:
                yield f"data: {json.dumps(overview)}\n\n"
        finally:
            with self._lock:
                del self._listeners[queue]


@contextmanager
def serving(listener: socket.socket, project: Project) -> Iterator[Callable[[Data], None]]:
    """Serves from a thread. Gives the function that tells the pages of a change."""
    news = _News()
    config = uvicorn.Config(
        _application(project, news),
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
        yield news.publish
    finally:
        news.publish(None)
        server.should_exit = True
        thread.join()


def _application(project: Project, news: _News) -> Starlette:
    page = live_page()

    async def index(_: Request) -> Response:
        return HTMLResponse(page)

    async def events(_: Request) -> Response:
        return StreamingResponse(news.stream(), media_type="text/event-stream")

    async def shader(request: Request) -> Response:
        try:
            entry, changes = _read_question(await request.json())
        except (ValueError, RecursionError, ClientDisconnect):
            return PlainTextResponse("Expected JSON with an entry and its changes.", 400)
        if (view := await run_in_threadpool(project.view, entry, changes)) is None:
            return PlainTextResponse("No such entry.", 404)
        # Starlette's own JSON cannot hold a file name that is not UTF-8.
        return Response(json.dumps(view), media_type="application/json")

    async def picture(request: Request) -> Response:
        if (png := project.picture(request.path_params["name"])) is None:
            return PlainTextResponse("No such picture.", 404)
        return Response(png, media_type="image/png")

    routes = [
        Route("/", index),
        Route("/events", events),
        Route("/shader", shader, methods=["POST"]),
        Route("/pictures/{name}", picture),
    ]
    return Starlette(routes=routes, middleware=[Middleware(Guard)])


def _read_question(body: object) -> tuple[str, list[Change]]:
    match body:
        case {"entry": str(entry), "changes": list(changes)}:
            return entry, [_read_change(each) for each in changes]
    raise ValueError


def _read_change(item: object) -> Change:
    match item:
        case {"name": str(name), "type": str() | None as type, "value": str(value)}:
            return Change(name, type, value)
    raise ValueError
