/** Starts Pyodide with the glslpack package and the host's files. It knows nothing of bundlers. */

import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import type { PyodideInterface } from "pyodide";

import { toHost, toPython } from "./paths.js";
import { restoreSnapshot } from "./snapshot.js";
import { startTrees } from "./trees.js";

/** The snapshot has the packages at this path of Python's, wherever they are installed. */
const PACKAGES = { host: new URL("../python", import.meta.url), python: "/lib/packages" };
/** Pyodide needs these for itself. */
const RESERVED = new Set(["dev", "lib", "proc"]);

/**
 * Returns a running Python, in which glslpack is already imported.
 *
 * It blocks its thread, and deep shaders need a stack of some 16 MB.
 */
export async function startPython(): Promise<PyodideInterface> {
  const [python, trees] = await Promise.all([restoreSnapshot(), startTrees()]);
  python.mountNodeFS(PACKAGES.python, fileURLToPath(PACKAGES.host));
  mountHost(python);
  // Pyodide would look for modules in the working folder, which is the user's.
  python.runPython("import sys; sys.path = [folder for folder in sys.path if folder]");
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
    mount(python, process.cwd());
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
