// Types the imports of shaders. Name `glslpack/client` among tsconfig.json's `types`.
// A module has `names` only if the option `mangle` is given.

declare module "*.glsl" {
  const source: string;
  export default source;
  export const names: Readonly<Record<string, string>>;
}

declare module "*.vert" {
  const source: string;
  export default source;
  export const names: Readonly<Record<string, string>>;
}

declare module "*.frag" {
  const source: string;
  export default source;
  export const names: Readonly<Record<string, string>>;
}

declare module "*.vs" {
  const source: string;
  export default source;
  export const names: Readonly<Record<string, string>>;
}

declare module "*.fs" {
  const source: string;
  export default source;
  export const names: Readonly<Record<string, string>>;
}

declare module "*.vsh" {
  const source: string;
  export default source;
  export const names: Readonly<Record<string, string>>;
}

declare module "*.fsh" {
  const source: string;
  export default source;
  export const names: Readonly<Record<string, string>>;
}

declare module "*.wgsl" {
  const source: string;
  export default source;
}

// A pattern has only one star, so an import with overrides ends so: "./a.frag?N=3&glsl".
declare module "*&glsl" {
  const source: string;
  export default source;
  export const names: Readonly<Record<string, string>>;
}
