/** The thread in which Python runs. It answers calls one at a time, in order. */

import { parentPort } from "node:worker_threads";

import type { Call, Message } from "./engine.js";
import { mount, startPython } from "./python.js";

// Building the parser's tables takes longer than all the imports.
const PRELOAD = `
import os
os.environ["XDG_CACHE_HOME"] = "/lib/cache"
import glslpack.npm.command, glslpack.npm.imports, glslpack.optimize.optimizer
import glslpack.semantics.checker
from glslpack.syntax.parser import parse
parse("int a;")
`;

const send = (message: Message) => parentPort?.postMessage(message);

function writer(stream: "stdout" | "stderr") {
  return {
    write(data: Uint8Array) {
      send({ stream, data: data.slice() });
      return data.length;
    },
  };
}

const python = await startPython({ preload: PRELOAD });
python.setStdout(writer("stdout"));
python.setStderr(writer("stderr"));

parentPort?.on("message", ({ name, request, folders }: Call) => {
  for (const folder of folders) mount(python, folder);
  const [module, functionName] = name.split(".");
  // An exception ends the thread, so no later call meets a session that was left half changed.
  send({ answer: python.pyimport(`glslpack.npm.${module}`)[functionName](request) });
});
