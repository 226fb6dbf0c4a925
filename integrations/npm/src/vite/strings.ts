/** Vite's plugin for the modules and pages that keep GLSL in strings. */

import type { Plugin } from "vite";

import type { Project } from "../project.js";
import { hasStrings, STRINGS_FILTER, transformStrings, wholeFileOf } from "../rollup-hooks.js";
import type { Round } from "../round.js";
import { StringModules } from "../strings/modules.js";
import { ServedStrings } from "./served-strings.js";

/** `projectOf` gives the project, once Vite has resolved its config. */
export function stringsPlugin(projectOf: () => Project, round: Round): Plugin {
  let strings: StringModules;
  let served: ServedStrings | undefined;
  let sourceMap = false;
  // Only Vite's builds by Rollup have this hook.
  const ofRollup = { shouldTransformCachedModule: hasStrings };
  return {
    name: "glslpack:strings",
    enforce: "pre",
    configResolved(config) {
      strings = new StringModules(projectOf());
      sourceMap = Boolean(config.build.sourcemap);
    },
    configureServer(server) {
      served = new ServedStrings(server, projectOf(), round, strings);
    },
    buildEnd: () => served?.close(),
    transform: {
      order: "pre",
      filter: STRINGS_FILTER,
      handler(code, id) {
        if (!served) return transformStrings(this, round, strings, [code, id], sourceMap);
        const file = wholeFileOf(id);
        return file ? served.transform({ id, file, code }) : null;
      },
    },
    // A build gives its pages to `transform`.
    transformIndexHtml: {
      order: "pre",
      async handler(code, { filename: file }) {
        return (await served?.transform({ id: file, file, code, isPage: true }))?.code;
      },
    },
    handleHotUpdate: (update) => served?.modulesFor(update),
    ...ofRollup,
  };
}
