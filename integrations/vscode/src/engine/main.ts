/**
 * The built-in language server, on standard input and output.
 *
 * Python runs in a worker, which can be given the stack that deep shaders need.
 */

import path from "node:path";
import { Worker } from "node:worker_threads";
import { StreamMessageReader, StreamMessageWriter } from "vscode-jsonrpc/node";

const STACK_MEGABYTES = 64;
const GRACE_MILLISECONDS = 1000;

const worker = new Worker(path.join(__dirname, "worker.mjs"), {
  execArgv: [],
  resourceLimits: { stackSizeMb: STACK_MEGABYTES },
  stdout: true,
});
const writer = new StreamMessageWriter(process.stdout);
let written = Promise.resolve();

// Whatever Python prints must stay out of the protocol.
worker.stdout.pipe(process.stderr);
worker.on("message", (text: string) => (written = writer.write(JSON.parse(text))));
worker.on("exit", (status) => written.finally(() => process.exit(status)));
new StreamMessageReader(process.stdin).listen((message) => worker.postMessage(message));
// The editor has gone. If it said `exit` first, the worker has time to end with its own status.
process.stdin.on("end", () => setTimeout(() => process.exit(1), GRACE_MILLISECONDS));
