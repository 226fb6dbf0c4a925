// spglsl, as the benchmarks of size and of time call it.
import { createRequire } from "node:module";

const { spglslAngleCompile } = createRequire(import.meta.url)("../tests/node/node_modules/spglsl");

/** The minified text of a fragment shader, or null if spglsl refuses it. */
export async function spglsl(source) {
  const result = await spglslAngleCompile({
    mainSourceCode: source,
    mainFilePath: "shader.frag",
    language: "Fragment",
    compileMode: "Optimize",
    minify: true,
    mangle: true,
  });
  return result.valid ? result.output : null;
}
