/** Starts Pyodide from the memory that scripts/snapshot.js saved at packing time. */

import fs from "node:fs";
import { loadPyodide, type PyodideInterface } from "pyodide";

const HEADER = new URL("../snapshot.header", import.meta.url);
const MEMORY = new URL("../snapshot.memory", import.meta.url);
const RUNTIME = "pyodide/pyodide.asm.mjs";

/** What is needed of Emscripten's module. */
interface Runtime {
  HEAP32: Int32Array;
  growMemory(bytes: number): void;
  __PyRuntime: number;
  __PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET: number;
}

export function restoreSnapshot(): Promise<PyodideInterface> {
  return loadPyodide({
    _loadSnapshot: new Uint8Array(fs.readFileSync(HEADER)),
    async createPyodideModule(settings) {
      const runtime = await (await import(RUNTIME)).default(settings);
      readMemory(runtime);
      return runtime;
    },
  });
}

/** Fills the memory. Pyodide would copy it, and would not make room for it. */
function readMemory(runtime: Runtime): void {
  // CPython calls C through a function that Node 22 has and Node 20 lacks. Either may have packed.
  const offset = runtime.HEAP32[runtime.__PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET / 4];
  const index = (runtime.__PyRuntime + offset) / 4;
  const trampoline = runtime.HEAP32[index];

  const { size } = fs.statSync(MEMORY);
  if (runtime.HEAP32.byteLength < size) runtime.growMemory(size);
  const file = fs.openSync(MEMORY, "r");
  const read = fs.readSync(file, new Uint8Array(runtime.HEAP32.buffer, 0, size));
  fs.closeSync(file);
  if (read !== size) throw new Error("its snapshot could not be read");
  runtime.HEAP32[index] = trampoline;
}
