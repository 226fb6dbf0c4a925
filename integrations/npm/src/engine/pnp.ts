/** Lets Python read the packages of Yarn's Plug'n'Play, which are zips outside node_modules. */

import fs from "node:fs";
import Module from "node:module";
import path from "node:path";
import type { PyodideInterface } from "pyodide";

import { toPython } from "./paths.js";

interface Locator {
  name: string;
}

interface PnpApi {
  findPackageLocator(location: string): Locator | null;
  getLocator(name: string, reference: unknown): Locator;
  getPackageInformation(locator: Locator): Package;
}

interface Package {
  packageLocation: string;
  packageDependencies: Map<string, unknown>;
}

/** The folder of each dependency of the working folder. Of two with one name, the nearer wins. */
export function pnpPackages(): Map<string, string> {
  const here = path.join(process.cwd(), path.sep);
  const api = (Module as { findPnpApi?(from: string): PnpApi | null }).findPnpApi?.(here);
  const top = api?.findPackageLocator(here);
  const folders = new Map<string, string>();
  if (!api || !top) return folders;
  const reached = [api.getPackageInformation(top)];
  for (const { packageDependencies } of reached) {
    for (const [name, reference] of packageDependencies) {
      if (reference === null || folders.has(name)) continue; // Null is a missing peer.
      const found = api.getPackageInformation(api.getLocator(name, reference));
      folders.set(name, path.resolve(found.packageLocation));
      reached.push(found);
    }
  }
  return folders;
}

/** Links the packages into Python's own /node_modules, the last place where includes are sought. */
export function linkPackages(python: PyodideInterface, folders: Map<string, string>): void {
  if (folders.size === 0) return;
  openArchives(python);
  if (python.FS.analyzePath("/node_modules").exists) return; // It is the host's.
  for (const [name, folder] of folders) {
    const link = `/node_modules/${name}`;
    python.FS.mkdirTree(path.posix.dirname(link));
    python.FS.symlink(toPython(folder), link);
  }
}

/** Yarn lets `fs` read inside an archive, though not quite in the way that Pyodide asks. */
function openArchives(python: PyodideInterface): void {
  const files = python.FS.filesystems.NODEFS;
  const [getMode, read] = [files.getMode, files.stream_ops.read];
  // Pyodide enters only what is a folder.
  files.getMode = (file: string) => {
    const inside = path.join(file, "node_modules");
    return getMode(file.endsWith(".zip") && fs.existsSync(inside) ? inside : file);
  };
  // Yarn fills only unsigned bytes.
  files.stream_ops.read = (stream: unknown, memory: Int8Array, ...range: number[]) =>
    read(stream, new Uint8Array(memory.buffer, memory.byteOffset, memory.length), ...range);
}
