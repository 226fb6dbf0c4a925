#!/usr/bin/env node
/** `npx glslpack`. */

import { call } from "./engine/engine.js";
import { splitArgument, toPython } from "./engine/paths.js";

const folder = process.cwd();
const parts = process.argv.slice(2).map(splitArgument);
const variables = Object.entries(process.env).filter(([name]) => /^(GITHUB_|NO_COLOR$)/.test(name));
const request = {
  arguments: parts.map(({ option, value }) => option + toPython(value)),
  folder: toPython(folder),
  // GITHUB_WORKSPACE is a path.
  environment: Object.fromEntries(variables.map(([name, value = ""]) => [name, toPython(value)])),
};
// A reader such as `head` may go away early.
process.stdout.on("error", () => {});
try {
  const paths = [folder, ...parts.map(({ value }) => value)];
  process.exitCode = await call<number>("command.run", request, paths);
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
