#!/usr/bin/env node
/** `npx glslpack`. */

import { call } from "./engine/engine.js";
import { toPython } from "./engine/paths.js";

const folder = process.cwd();
const request = {
  arguments: process.argv.slice(2).map(toPython),
  folder: toPython(folder),
  environment: Object.fromEntries(
    Object.entries(process.env).filter(([name]) => /^(GITHUB_|NO_COLOR$)/.test(name)),
  ),
};
// A reader such as `head` may go away early.
process.stdout.on("error", () => {});
try {
  process.exitCode = await call<number>("command.run", request, [folder]);
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
