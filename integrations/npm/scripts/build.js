// Makes dist/: the compiled sources, the Python package with its dependencies, and tree-sitter.
import fs from "node:fs";
import path from "node:path";

import { installPython, run, writeBuildId, writePatterns, writeSnapshot } from "./python.js";
import { copyTreeSitter } from "./tree-sitter.js";

process.chdir(path.join(import.meta.dirname, ".."));
fs.rmSync("dist", { recursive: true, force: true });
run(process.execPath, "node_modules/typescript/bin/tsc");
installPython("dist");
writePatterns("dist");
writeSnapshot("dist");
copyTreeSitter("dist");
fs.copyFileSync("../../LICENSE", "dist/LICENSE");
writeBuildId("dist");
