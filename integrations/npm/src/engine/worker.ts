/** The thread in which Python runs. It answers calls one at a time, in order. */

import { parentPort } from "node:worker_threads";

import type { Call, Message } from "./engine.js";
import { linkPackages, pnpPackages } from "./pnp.js";
import { mount, startPython } from "./python.js";

const send = (message: Message) => parentPort?.postMessage(message);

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

parentPort?.on("message", ({ name, request, paths }: Call) => {
  for (const file of paths) mount(python, file);
  const [module, functionName] = name.split(".");
  // An exception ends the thread, so no later call meets a session that was left half changed.
  send({ answer: python.pyimport(`glslpack.npm.${module}`)[functionName](request) });
});
