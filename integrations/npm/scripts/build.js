// Makes dist/: the compiled sources, and the Python package with its dependencies.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

process.chdir(path.join(import.meta.dirname, ".."));
const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");
// `npm pack` prints the tarball's name on stdout, where scripts read it.
const run = (program, ...args) => execFileSync(program, args, { stdio: ["ignore", 2, 2] });

fs.rmSync("dist", { recursive: true, force: true });
run(process.execPath, "node_modules/typescript/bin/tsc");
const quietly = ["--quiet", "--disable-pip-version-check", "--no-warn-conflicts"];
run(python, "-m", "pip", "install", ...quietly, "--no-compile", "--target", "dist/python", "../..");
fs.rmSync("dist/python/bin", { recursive: true, force: true });
fs.copyFileSync("../../LICENSE", "dist/LICENSE");
for (const name of fs.readdirSync("dist/python").filter((each) => each.startsWith("glslpack-"))) {
  // It holds the path of this checkout.
  fs.rmSync(path.join("dist/python", name), { recursive: true });
}

// Whatever is cached is good for one build alone, since a version number need not change.
const hash = createHash("sha256").update(fs.readFileSync("package.json"));
for (const name of fs.readdirSync("dist", { recursive: true }).toSorted()) {
  const file = path.join("dist", name);
  if (fs.statSync(file).isFile()) hash.update(name).update(fs.readFileSync(file));
}
fs.writeFileSync("dist/build-id", hash.digest("hex").slice(0, 16));
