"""Keeps the server to this computer, and to its own page."""

import os
import re
import socket

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from glslpack.diagnostics import Code, failure

LOOPBACK = "127.0.0.1"

# Any port, so that a forwarded one works.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]+)?", re.IGNORECASE)
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def listen(port: int) -> socket.socket:
    """Port 0 is any free one. Raises GlslpackError."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        help = "choose another with --port, or any free one with --port 0"
        raise failure(Code.USAGE, f"cannot listen on port {port}: {reason}", help) from None
    # Else a reply's body waits some 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Guard:
    """Refuses other sites: those that call this address, and those whose name leads to it."""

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
