// Lays out what the engine reads beside its code: the Python packages, their snapshot and an id.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

const CHECKOUT = path.join(import.meta.dirname, "../../..");
const PYTHON = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");
/** glslpack's record holds the path of this checkout, and Pyodide cannot load native wheels. */
const LEFT_OUT = /^(glslpack-|tree_sitter)/;

/** Runs a program. `npm pack` prints the tarball's name on stdout, where scripts read it. */
export function run(program, ...args) {
  execFileSync(program, args, { stdio: ["ignore", 2, 2] });
}

/** Installs the checkout, with its dependencies and those of `extra`, in `dist`/python. */
export function installPython(dist, extra) {
  const target = path.join(dist, "python");
  const requirement = extra ? `${CHECKOUT}[${extra}]` : CHECKOUT;
  const quietly = ["--quiet", "--disable-pip-version-check", "--no-warn-conflicts"];
  run(PYTHON, "-m", "pip", "install", ...quietly, "--no-compile", "--target", target, requirement);
  fs.rmSync(path.join(target, "bin"), { recursive: true, force: true });
  for (const name of fs.readdirSync(target).filter((each) => LEFT_OUT.test(each))) {
    fs.rmSync(path.join(target, name), { recursive: true });
  }
}

/** Writes the rules by which the plugins pass over a module, as the engine in `dist` has them. */
export function writePatterns(dist) {
  const env = { ...process.env, PYTHONPATH: path.resolve(dist, "python") };
  const patterns = execFileSync(PYTHON, ["-B", "-m", "glslpack.npm.patterns"], { env });
  fs.writeFileSync(path.join(dist, "patterns.json"), patterns);
}

/** Saves the memory of a Python that has imported the packages in `dist`. */
export function writeSnapshot(dist) {
  run(process.execPath, path.join(import.meta.dirname, "snapshot.js"), dist);
}

/** Whatever is cached is good for one build alone, since a version number need not change. */
export function writeBuildId(dist) {
  const hash = createHash("sha256").update(fs.readFileSync(path.join(dist, "../package.json")));
  for (const name of fs.readdirSync(dist, { recursive: true }).toSorted()) {
    const file = path.join(dist, name);
    if (fs.statSync(file).isFile()) hash.update(name).update(fs.readFileSync(file));
  }
  fs.writeFileSync(path.join(dist, "build-id"), hash.digest("hex").slice(0, 16));
}
