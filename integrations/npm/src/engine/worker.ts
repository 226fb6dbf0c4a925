/** The thread in which Python runs. It answers calls one at a time, in order. */

import { parentPort, receiveMessageOnPort } from "node:worker_threads";

import type { Call, Message } from "./engine.js";
import { linkPackages, pnpPackages } from "./pnp.js";
import { mount, startPython } from "./python.js";

const port = parentPort!;
const send = (message: Message) => port.postMessage(message);

function writer(stream: "stdout" | "stderr") {
  return {
    write(data: Uint8Array) {
      send({ stream, data: data.slice() });
      return data.length;
    },
  };
}

const python = await startPython();
const packages = pnpPackages();
for (const folder of packages.values()) mount(python, folder);
linkPackages(python, packages);
python.setStdout(writer("stdout"));
python.setStderr(writer("stderr"));

let batch = 0;

// The calls that are waiting make a batch, for which Python looks at the disk only once.
port.on("message", (first: Call) => {
  const calls = [first];
  for (let next; (next = receiveMessageOnPort(port)); ) calls.push(next.message);
  batch++;
  for (const { name, request, paths } of calls) {
    for (const file of paths) mount(python, file);
    const [module, functionName] = name.split(".");
    const answerTo = python.pyimport(`glslpack.npm.${module}`)[functionName];
    // An exception ends the thread, so no later call meets a session that was left half changed.
    send({ answer: answerTo(JSON.stringify({ ...request, batch })) });
  }
});
