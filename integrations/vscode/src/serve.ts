/** Runs `glslpack serve`. */

import { spawn } from "node:child_process";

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
    child.on("error", (error) => {
      const needed = "The preview needs an installed glslpack, with the preview extra";
      reject(new Error(`${needed}: ${error.message}`));
    });
    child.on("close", () => reject(new Error(said.trim() || `${program} stopped.`)));
  });
}
