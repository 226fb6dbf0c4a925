import { plugin } from "./plugin.js";

export type { Options } from "./options.js";

/** The plugin for Rspack. */
const glslpack = plugin.rspack;

// The second name is what `require` returns.
export { glslpack as default, glslpack as "module.exports" };
