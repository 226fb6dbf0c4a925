/** The thread in which `glslpack.lsp.server.Server` runs. It checks whenever no message waits. */

import { parentPort, receiveMessageOnPort } from "node:worker_threads";

import { mount, startPython } from "../../../npm/src/engine/python.js";
import { toHostPath } from "./uris.js";

interface Server {
  receive(...messages: string[]): void;
  work(): boolean;
  poll(): void;
  exit_status?: number;
}

interface Message {
  params?: { textDocument?: { uri?: string } };
}

/** The editor reports changes only inside its own folders. */
const POLL_MILLISECONDS = 2000;

const port = parentPort!;
const python = await startPython();
// The config may name a validator. This server is for untrusted folders too, and runs no program.
const start = python.runPython(`
from glslpack.lsp.server import Server
lambda send: Server(send, validator="builtin")
`);
const server: Server = start((text: string) => port.postMessage(text));

/** Hands over every message that has come, so that a request that is cancelled is not run. */
function receive(first: Message): void {
  const messages = [first];
  for (let next; (next = receiveMessageOnPort(port)); ) messages.push(next.message);
  for (const { params } of messages) {
    const uri = params?.textDocument?.uri;
    if (typeof uri === "string" && uri.startsWith("file:")) mount(python, toHostPath(uri));
  }
  server.receive(...messages.map((message) => JSON.stringify(message)));
  if (server.exit_status !== undefined) process.exit(server.exit_status);
}

function work(): void {
  for (;;) {
    const next = receiveMessageOnPort(port);
    if (next) receive(next.message);
    else if (!server.work()) break;
  }
  idle.refresh();
}

const idle = setTimeout(() => {
  server.poll();
  work();
}, POLL_MILLISECONDS);

port.on("message", (message: Message) => {
  receive(message);
  work();
});
