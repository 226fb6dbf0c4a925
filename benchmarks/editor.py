"""Times the language server from a client's side, and watches its memory.

Usage: python benchmarks/editor.py [--extension] [--edits N] [--only NAME]

Each figure is a median, as wall time and as the CPU time of the server and its children. It reads
/proc, and so needs Linux. With --extension it packs and unpacks the VS Code extension, and times
the starts and the answers of its built-in engine.
"""

import argparse
import asyncio
import contextlib
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from speed_processes import peak_megabytes

REPOSITORY = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(REPOSITORY / "tests"))

from support.corpora import RAYMARCH  # noqa: E402
from support.needs import NODE_MODULES  # noqa: E402
from support.release import artifact, make_release  # noqa: E402
from support.vscode import unpack  # noqa: E402

REPEATS, LATER_STARTS = 15, 5


class Client(LanguageClient):
    """An editor with one open file."""

    def __init__(self, path: Path) -> None:
        super().__init__("benchmark", "1")
        self.document, self.text = types.TextDocumentIdentifier(path.as_uri()), path.read_text()
        self.number = 0
        self.startup = (0.0, 0.0)
        """The wall time and the CPU time from starting the server to the first diagnostics."""
        self.published: asyncio.Queue = asyncio.Queue()
        self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda p: self.published.put_nowait(p)
        )

    def status(self) -> list[str]:
        return Path(f"/proc/{self._server.pid}/stat").read_text().rpartition(")")[2].split()

    def cpu_ms(self) -> float:
        return 1000 * sum(map(int, self.status()[11:15])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> float:
        return int(self.status()[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6

    def peak_megabytes(self) -> float:
        return peak_megabytes(self._server.pid)

    async def diagnostics(self) -> None:
        while True:
            sent = await self.published.get()
            if (sent.uri, sent.version) == (self.document.uri, self.number):
                return

    async def type(self, old: str, new: str) -> None:
        self.number += 1
        change = types.TextDocumentContentChangeWholeDocument(self.text.replace(old, new, 1))
        document = types.VersionedTextDocumentIdentifier(self.number, self.document.uri)
        self.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        await self.diagnostics()

    async def rest(self) -> None:
        """Waits until the server has nothing left to do."""
        before = None
        while before != (before := self.cpu_ms()):
            await asyncio.sleep(0.2)

    def at(self, word: str) -> dict:
        before = self.text[: self.text.index(word) + 2].split("\n")
        position = types.Position(len(before) - 1, len(before[-1]))
        return {"text_document": self.document, "position": position}

    async def timed(self, action) -> tuple[float, float]:
        await self.rest()
        wall, cpu = time.perf_counter(), self.cpu_ms()
        await action()
        return 1000 * (time.perf_counter() - wall), self.cpu_ms() - cpu


@contextlib.asynccontextmanager
async def editing(command: list[str], root: Path, name: str):
    client, started = Client(root / name), time.perf_counter()
    await client.start_io(*command)
    start = types.InitializeParams(types.ClientCapabilities(), root_uri=root.as_uri())
    await client.initialize_async(start)
    client.initialized(types.InitializedParams())
    item = types.TextDocumentItem(client.document.uri, "glsl", 0, client.text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    await client.diagnostics()
    client.startup = 1000 * (time.perf_counter() - started), client.cpu_ms()
    yield client
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()


def show(what: str, times: list[tuple[float, float]], megabytes: float) -> None:
    wall, cpu = map(statistics.median, zip(*times, strict=True))
    print(f"{what:<58} {wall:6.0f} ms, CPU {cpu:5.0f} ms, peak {megabytes:.0f} MB", flush=True)


async def starts(command: list[str], root: Path, name: str, what: str, count: int = 1) -> None:
    times, peaks = [], []
    for _ in range(count):
        async with editing(command, root, name) as client:
            times.append(client.startup)
            peaks.append(client.peak_megabytes())
    show(f"{name}: {what}", times, max(peaks))


async def first_and_later_starts(command: list[str], root: Path) -> None:
    await starts(command, root, "shaders/fbm.glsl", "first start to diagnostics")
    for name in ("shaders/fbm.glsl", "raymarch.frag"):
        await starts(command, root, name, "later start to diagnostics", LATER_STARTS)


async def latency(command: list[str], root: Path, name: str, number: str, word: str) -> None:
    async with editing(command, root, name) as client:
        actions = {
            "keystroke to diagnostics": lambda: client.type(number, f"{number}{client.number}"),
            "the same, with an error": lambda: client.type(number, f"{number} x{client.number}"),
            "hover": lambda: client.text_document_hover_async(types.HoverParams(**client.at(word))),
            "completion": lambda: client.text_document_completion_async(
                types.CompletionParams(**client.at(word))
            ),
        }
        for what, action in actions.items():
            times = [await client.timed(action) for _ in range(REPEATS)]
            show(f"{name}: {what}", times, client.peak_megabytes())


async def memory(command: list[str], root: Path, edits: int) -> None:
    async with editing(command, root, "shaders/fbm.glsl") as client:
        for count in range(1, edits + 1):
            await client.type("17.0", f"17.0{count}" + " x" * (count % 2))
            await client.text_document_hover_async(types.HoverParams(**client.at("nextOctave")))
            if count % (edits // 5) == 0:
                print(f"after {count} edits: {client.megabytes():.0f} MB", flush=True)


async def many_entries(command: list[str], root: Path) -> None:
    folder = root / "shaders"
    for number in range(1000):
        (folder / f"e{number}.frag").write_text(
            f"{(folder / 'warp.frag').read_text()}// {number}\n"
        )
    print("With 1,000 more entries:")
    for name in ("shaders/e500.frag", "shaders/fbm.glsl"):
        await starts(command, root, name, "start to diagnostics")


def install_extension(folder: Path) -> list[str]:
    """Returns the command with which VS Code starts the built-in engine."""
    unpack(folder, released := make_release(folder))
    packed = artifact(released, ".vsix").stat().st_size
    size = sum(path.stat().st_size for path in folder.glob("extension/**/*") if path.is_file())
    print(f"The .vsix: {packed / 1e6:.1f} MB. Installed: {size / 1e6:.0f} MB.")
    return ["node", str(folder / "extension" / "dist" / "engine" / "main.js")]


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edits", type=int, default=1000)
    parser.add_argument("--only", choices=["starts", "fbm", "raymarch", "memory", "entries"])
    parser.add_argument("--extension", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root, command = Path(folder) / "project", [sys.executable, "-m", "glslpack", "lsp"]
        if given.extension:
            command = install_extension(Path(folder))
        shutil.copytree(REPOSITORY / "shaders", root / "shaders")
        shutil.copytree(NODE_MODULES / "lygia", root / "node_modules" / "lygia")
        (root / "raymarch.frag").write_text(RAYMARCH)
        parts = {
            "starts": lambda: first_and_later_starts(command, root),
            "fbm": lambda: latency(command, root, "shaders/fbm.glsl", "17.0", "gradientNoise(p)"),
            "raymarch": lambda: latency(command, root, "raymarch.frag", "2.0", "sphereSDF"),
            "memory": lambda: memory(command, root, given.edits),
            "entries": lambda: many_entries(command, root),
        }
        usual = ["starts", "fbm", "raymarch"] if given.extension else parts
        for name in [given.only] if given.only else usual:
            await parts[name]()


if __name__ == "__main__":
    asyncio.run(main())
