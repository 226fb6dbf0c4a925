// Prints what Babylon.js hands to WebGL 2 for each [source, isFragment] on stdin.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const core = (path) => import(pathToFileURL(`${process.argv[2]}/${path}.js`).href);
const { Process } = await core("Engines/Processors/shaderProcessor");
const { WebGL2ShaderProcessor } = await core("Engines/WebGL/webGL2ShaderProcessors");
const { ShaderStore } = await core("Engines/shaderStore");
const { chunks, own, shaders } = JSON.parse(readFileSync(0, "utf8"));
await Promise.all(chunks.map((name) => core(`Shaders/ShadersInclude/${name}`)));

const defines = ["#define NUM_BONE_INFLUENCERS 0"];
const results = [];
for (const [source, isFragment] of shaders) {
  const options = {
    defines,
    isFragment,
    indexParameters: { maxSimultaneousLights: 4 },
    shouldUseHighPrecisionShader: true,
    supportsUniformBuffers: true,
    includesShadersStore: { ...ShaderStore.IncludesShadersStore, ...own },
    processor: new WebGL2ShaderProcessor(),
    version: "300",
    platformName: "WEBGL2",
  };
  Process(source, options, (code) => results.push(`#version 300 es\n${defines[0]}\n${code}`));
}
console.log(JSON.stringify(results));
