/** Starts Pyodide with the glslpack package and the host's files. It knows nothing of bundlers. */

import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { loadPyodide, type PyodideInterface } from "pyodide";

import { toHost, toPython } from "./paths.js";
import { BUILD_ID, CACHE_FOLDER, digest, store } from "./storage.js";
import { startTrees } from "./trees.js";

const OWN_PACKAGES = fileURLToPath(new URL("../python", import.meta.url));
const RUNTIME = "pyodide/pyodide.asm.mjs";
/** Pyodide needs these for itself. */
const RESERVED = new Set(["dev", "lib", "proc"]);

/**
 * Returns a running Python. It blocks its thread, and deep shaders need a stack of some 16 MB.
 *
 * `preload` is Python code, such as imports, whose effect on memory is saved for later starts. It
 * cannot parse JavaScript or HTML, since a snapshot holds no JavaScript objects.
 */
export async function startPython(preload: string): Promise<PyodideInterface> {
  // The name leaves out the build, so that an upgrade replaces the snapshot.
  const file = path.join(CACHE_FOLDER, `${digest([preload, OWN_PACKAGES])}.snapshot`);
  const snapshot = readSnapshot(file);
  const [python, trees] = await Promise.all([
    snapshot ? restore(snapshot) : loadPyodide({ _makeSnapshot: true }),
    startTrees(),
  ]);
  mountHost(python);
  if (!snapshot) {
    const searched = JSON.stringify([toPython(OWN_PACKAGES)]);
    python.runPython(`import sys\nsys.path += ${searched}\n${preload}`);
    const memory = python.makeMemorySnapshot();
    store(file, Buffer.concat([memory, seal(memory.length)]));
  }
  python.registerJsModule("glslpack_trees", trees);
  return python;
}

/** Makes a path of the host visible, with its whole drive, if that exists and is not mounted. */
export function mount(python: PyodideInterface, file: string): void {
  const root = toPython(path.parse(file).root).replace(/\/$/, "");
  const isNew = root && !python.FS.analyzePath(root).exists;
  if (isNew && fs.existsSync(toHost(root))) python.mountNodeFS(root, toHost(root));
}

function mountHost(python: PyodideInterface): void {
  if (process.platform === "win32") {
    const operations = python.FS.filesystems.NODEFS.node_ops;
    const readlink = operations.readlink;
    // Package managers link with junctions, whose targets are absolute.
    operations.readlink = (node: unknown) => toPython(readlink(node));
    for (const folder of [OWN_PACKAGES, process.cwd()]) mount(python, folder);
    return;
  }
  python.FS.chdir("/");
  for (const entry of fs.readdirSync("/", { withFileTypes: true })) {
    const folder = `/${entry.name}`;
    if (RESERVED.has(entry.name)) continue;
    // Pyodide has a /home and a /tmp of its own.
    if (python.FS.analyzePath(folder).exists) python.FS.rename(folder, `/lib/${entry.name}`);
    if (entry.isDirectory()) python.mountNodeFS(folder, folder);
    else if (entry.isSymbolicLink()) python.FS.symlink(fs.readlinkSync(folder), folder);
  }
}

function restore(snapshot: Uint8Array): Promise<PyodideInterface> {
  return loadPyodide({
    _loadSnapshot: snapshot,
    // Pyodide does not make room for a snapshot that is larger than its initial memory.
    async createPyodideModule(settings) {
      const module = await (await import(RUNTIME)).default(settings);
      if (module.HEAP8.length < snapshot.length) module.growMemory(snapshot.length);
      return module;
    },
  });
}

/** What follows the memory in a snapshot that is whole, and of this build. */
function seal(length: number): Buffer {
  return Buffer.from(digest([BUILD_ID, length]));
}

function readSnapshot(file: string): Uint8Array | undefined {
  if (!fs.existsSync(file)) return undefined;
  const data = fs.readFileSync(file);
  const length = data.length - seal(0).length;
  return data.subarray(length).equals(seal(length)) ? data.subarray(0, length) : undefined;
}
