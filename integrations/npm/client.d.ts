// Types the imports of shaders. Name `glslpack/client` among tsconfig.json's `types`.

declare module "*.glsl" {
  const source: string;
  export default source;
}

declare module "*.vert" {
  const source: string;
  export default source;
}

declare module "*.frag" {
  const source: string;
  export default source;
}

declare module "*.vs" {
  const source: string;
  export default source;
}

declare module "*.fs" {
  const source: string;
  export default source;
}

declare module "*.vsh" {
  const source: string;
  export default source;
}

declare module "*.fsh" {
  const source: string;
  export default source;
}

declare module "*.wgsl" {
  const source: string;
  export default source;
}

// A pattern has only one star, so an import with overrides ends so: "./a.frag?N=3&glsl".
declare module "*&glsl" {
  const source: string;
  export default source;
}
