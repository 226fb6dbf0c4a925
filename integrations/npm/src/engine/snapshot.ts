/** Starts Pyodide from the memory that scripts/snapshot.js saved at packing time. */

import fs from "node:fs";
import { loadPyodide, type PyodideInterface } from "pyodide";

const SNAPSHOT = new URL("../python.snapshot", import.meta.url);
const RUNTIME = "pyodide/pyodide.asm.mjs";

/** What is needed of Emscripten's module. */
interface Runtime {
  API: { restoreSnapshot(snapshot: Uint8Array): unknown };
  HEAP32: Int32Array;
  growMemory(bytes: number): void;
  __PyRuntime: number;
  __PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET: number;
}

export function restoreSnapshot(): Promise<PyodideInterface> {
  return loadPyodide({
    _loadSnapshot: fs.readFileSync(SNAPSHOT),
    async createPyodideModule(settings) {
      const runtime = await (await import(RUNTIME)).default(settings);
      mendRestoring(runtime);
      return runtime;
    },
  });
}

/** Adds what Pyodide leaves out when it copies a snapshot into memory. */
function mendRestoring(runtime: Runtime): void {
  const restore = runtime.API.restoreSnapshot;
  runtime.API.restoreSnapshot = (snapshot) => {
    const room = runtime.HEAP32.byteLength;
    if (room < snapshot.length) runtime.growMemory(snapshot.length);
    // CPython calls C through a function that Node 22 has and Node 20 lacks. Either may have packed.
    const offset = runtime.HEAP32[runtime.__PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET / 4];
    const index = (runtime.__PyRuntime + offset) / 4;
    const trampoline = runtime.HEAP32[index];
    const restored = restore(snapshot);
    runtime.HEAP32[index] = trampoline;
    return restored;
  };
}
