// Starts Pyodide, runs warm_up.py in it, and saves its memory, from which the engine then starts.
// Usage: node snapshot.js DIST
import fs from "node:fs";
import path from "node:path";
import { loadPyodide } from "pyodide";

/** Where src/engine/python.ts mounts the packages, wherever they are installed. */
const PACKAGES = "/lib/packages";

const dist = process.argv[2];
// Python would otherwise remember this machine's time zone and language, and this script's path.
process.env.TZ = "UTC";
const python = await loadPyodide({
  _makeSnapshot: true,
  _sysExecutable: "python",
  env: { LANG: "C.UTF-8", PYTHONHASHSEED: "0", XDG_CACHE_HOME: "/lib/cache" },
});
python.mountNodeFS(PACKAGES, path.resolve(dist, "python"));
python.runPython(`import sys; sys.path.append("${PACKAGES}")`);
try {
  python.runPython(fs.readFileSync(new URL("warm_up.py", import.meta.url), "utf8"));
} catch (error) {
  // Node would also print the line that threw, which is all of Pyodide.
  console.error(error.message);
  process.exit(1);
}
// The engine reads the memory straight into its place, and gives Pyodide only the header.
const snapshot = python.makeMemorySnapshot();
const start = snapshot.length - python._module.HEAP8.length;
fs.writeFileSync(path.join(dist, "snapshot.header"), snapshot.subarray(0, start));
fs.writeFileSync(path.join(dist, "snapshot.memory"), snapshot.subarray(start));
