/** Runs `glslpack serve`. */

import { spawn } from "node:child_process";

/** It names a checkout, because glslpack is on no package registry. */
export const HOW_TO_INSTALL =
  `To install it, run uv tool install ".[preview,lsp]" in glslpack's checkout. ` +
  "If that does not put it on the PATH, set glslpack.path.";

/** Serves one entry of the project in `folder` until `signal` aborts. Returns the page's address. */
export function serve(
  program: string,
  folder: string,
  entry: string,
  signal: AbortSignal,
): Promise<string> {
  const child = spawn(program, ["serve", "--port", "0", entry], {
    cwd: folder,
    signal,
    stdio: ["ignore", "ignore", "pipe"],
  });
  return new Promise((resolve, reject) => {
    let said = "";
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      said += text;
      const address = /^Serving .* at (http:\S+)\r?\n/m.exec(said);
      if (address) resolve(address[1]);
    });
    child.on("error", (error: NodeJS.ErrnoException) => {
      const cause = error.code === "ENOENT" ? "was not found" : `cannot be run (${error.code})`;
      const needed = `The preview needs an installed glslpack, and "${program}" ${cause}.`;
      reject(new Error(`${needed} ${HOW_TO_INSTALL}`));
    });
    child.on("close", () => reject(new Error(said.trim() || `${program} stopped.`)));
  });
}
