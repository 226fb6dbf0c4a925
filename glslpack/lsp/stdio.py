"""Runs the server over standard input and output."""

import queue
import sys
import threading
from typing import BinaryIO

from glslpack.lsp.server import Server

_POLL_SECONDS = 0.5

_Inbox = queue.SimpleQueue[bytes | None]


def serve() -> int:
    """Serves until the editor says to exit or goes away, and returns the exit status."""
    inbox: _Inbox = queue.SimpleQueue()
    # Not sys.stdin, which Python could not close at exit while the thread waits on it.
    reader = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
    threading.Thread(target=_read, args=(reader, inbox), daemon=True).start()
    server = Server(_write)
    while server.exit_status is None:
        # Messages come first, so that checking is always of the latest text.
        if inbox.empty() and server.work():
            continue
        try:
            messages = [inbox.get(timeout=_POLL_SECONDS)]
        except queue.Empty:
            server.poll()
            continue
        messages += [inbox.get() for _ in range(inbox.qsize())]
        server.receive(*(body for body in messages if body is not None))
        if None in messages and server.exit_status is None:
            return 1
    return server.exit_status


def _read(stream: BinaryIO, inbox: _Inbox) -> None:
    """Puts the body of each message into the inbox, and None at the end."""
    length = 0
    for line in stream:
        name, _, value = line.partition(b":")
        if name.lower() == b"content-length" and value.strip().isdigit():
            length = int(value)
        elif length and not line.strip():
            inbox.put(stream.read(length))
            length = 0
    inbox.put(None)


def _write(message: str) -> None:
    body = message.encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    sys.stdout.buffer.flush()
