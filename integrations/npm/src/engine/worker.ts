/** The thread in which Python runs. It answers calls one at a time, in order. */

import { parentPort } from "node:worker_threads";

import type { Call, Message } from "./engine.js";
import { linkPackages, pnpPackages } from "./pnp.js";
import { mount, startPython } from "./python.js";

// Pyodide keeps no bytecode, so whatever a first build imports or tabulates goes into the snapshot.
const PRELOAD = `
import gc, os
gc.set_threshold(50_000)  # As the command does: little here is cyclic garbage.
os.environ["XDG_CACHE_HOME"] = "/lib/cache"
import glslpack.cli.build, glslpack.cli.check, glslpack.npm.command, glslpack.npm.imports
import glslpack.npm.strings, glslpack.project.runner, glslpack.project.snippets
import glslpack.application.javascript, glslpack.pipeline.seam
import glslpack.application.findings, glslpack.application.pages, glslpack.application.tracing
glslpack.bundle_text(
    "void main() { gl_FragColor = vec4(sin(1.0)); }", minify=True, validator="builtin"
)
gc.freeze()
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

const python = await startPython(PRELOAD);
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
