// A shader compiled by the browser, with its textures and blocks: ready to draw.
import { makeTexture } from "glslpack/textures.js";

const SETTER_SUFFIXES = { FLOAT: "fv", INT: "iv", BOOL: "iv", UNSIGNED_INT: "uiv" };
const VIEW_SETTERS = { float: "setFloat32", int: "setInt32", bool: "setInt32", uint: "setUint32" };

// Its message is the browser's log.
export class Refusal extends Error {}

export class Program {
  #gl;
  #program;
  #uniforms = new Map();
  #blocks = [];
  #textures = [];

  // `pictures` maps each sampler to its images. Throws a Refusal.
  constructor(gl, shader, pictures) {
    this.shader = shader;
    this.pictures = pictures;
    this.#gl = gl;
    this.#program = linkProgram(gl, shader);
    gl.useProgram(this.#program);
    this.#findUniforms();
    if (shader.blockMembers.length) this.#makeBlocks();
  }

  #findUniforms() {
    const gl = this.#gl;
    const setters = uniformSetters(gl);
    for (let index = gl.getProgramParameter(this.#program, gl.ACTIVE_UNIFORMS); index--; ) {
      const active = gl.getActiveUniform(this.#program, index);
      const name = active.name.replace(/\[0\]$/, "");
      const location = gl.getUniformLocation(this.#program, active.name);
      const sampler = this.shader.samplers.find((each) => each.name === name);
      if (sampler) {
        const units = this.pictures.get(name).slice(0, active.size).map((image) => {
          return this.#textures.push(makeTexture(gl, sampler.type, image, this.shader)) - 1;
        });
        gl.uniform1iv(location, units);
      } else if (location && setters.has(active.type)) {
        const { count, set } = setters.get(active.type);
        // Cut or padded to fit: u_resolution may be a vec3, and the driver may shorten an array.
        const fitted = (numbers) =>
          Array.from({ length: count * active.size }, (_, at) => numbers[at] ?? 0);
        this.#uniforms.set(name, (numbers) => set(location, fitted(numbers)));
      }
    }
  }

  #makeBlocks() {
    const gl = this.#gl;
    for (let index = gl.getProgramParameter(this.#program, gl.ACTIVE_UNIFORM_BLOCKS); index--; ) {
      const name = gl.getActiveUniformBlockName(this.#program, index);
      const size = gl.getActiveUniformBlockParameter(this.#program, index, gl.UNIFORM_BLOCK_DATA_SIZE);
      const members = this.shader.blockMembers.filter((each) => each.block === name);
      gl.uniformBlockBinding(this.#program, index, index);
      this.#blocks.push({ index, size, members, buffer: gl.createBuffer() });
    }
  }

  uses(name) {
    return this.#uniforms.has(name) || this.shader.blockMembers.some((each) => each.name === name);
  }

  // `values` maps uniform names to lists of numbers.
  draw(values) {
    const gl = this.#gl;
    gl.useProgram(this.#program);
    for (const [name, set] of this.#uniforms) set(values.get(name) ?? []);
    for (const { index, size, members, buffer } of this.#blocks) {
      gl.bindBufferBase(gl.UNIFORM_BUFFER, index, buffer);
      gl.bufferData(gl.UNIFORM_BUFFER, blockBytes(size, members, values), gl.DYNAMIC_DRAW);
    }
    for (const [unit, bound] of this.#textures.entries()) {
      gl.activeTexture(gl.TEXTURE0 + unit);
      if (bound) gl.bindTexture(bound.target, bound.texture);
    }
    // The channels that the shader does not write stay opaque black.
    const isWritten = [0, 1, 2, 3].map((channel) => channel < this.shader.components);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.colorMask(true, true, true, true);
    gl.clearColor(0, 0, 0, isWritten[3] ? 0 : 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.colorMask(...isWritten);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }

  release() {
    const gl = this.#gl;
    gl.useProgram(null);
    gl.deleteProgram(this.#program);
    for (const { buffer } of this.#blocks) gl.deleteBuffer(buffer);
    for (const bound of this.#textures) if (bound) gl.deleteTexture(bound.texture);
  }
}

function linkProgram(gl, { vertex, fragment, corner }) {
  const program = gl.createProgram();
  const stages = [[gl.FRAGMENT_SHADER, fragment], [gl.VERTEX_SHADER, vertex]].map(([type, text]) => {
    const stage = gl.createShader(type);
    gl.shaderSource(stage, text);
    gl.compileShader(stage);
    gl.attachShader(program, stage);
    return stage;
  });
  gl.bindAttribLocation(program, 0, corner);
  gl.linkProgram(program);
  const isLinked = gl.getProgramParameter(program, gl.LINK_STATUS);
  const isCompiled = isLinked || gl.getShaderParameter(stages[0], gl.COMPILE_STATUS);
  const log = isCompiled ? gl.getProgramInfoLog(program) : gl.getShaderInfoLog(stages[0]);
  for (const stage of stages) gl.deleteShader(stage);
  if (isLinked) return program;
  gl.deleteProgram(program);
  throw new Refusal(log?.replaceAll("\0", "").trim() || "it gives no reason");
}

// For each of GL's type codes: how many numbers it takes, and how to set them.
function uniformSetters(gl) {
  const setters = new Map();
  for (const rows of [1, 2, 3, 4]) {
    for (const [scalar, suffix] of Object.entries(SETTER_SUFFIXES)) {
      const set = (location, numbers) => gl[`uniform${rows}${suffix}`](location, numbers);
      setters.set(gl[rows === 1 ? scalar : `${scalar}_VEC${rows}`], { count: rows, set });
    }
    for (const columns of rows === 1 ? [] : [2, 3, 4]) {
      const shape = columns === rows ? rows : `${columns}x${rows}`;
      const set = (location, numbers) => gl[`uniformMatrix${shape}fv`](location, false, numbers);
      setters.set(gl[`FLOAT_MAT${shape}`], { count: columns * rows, set });
    }
  }
  return setters;
}

function blockBytes(size, members, values) {
  const view = new DataView(new ArrayBuffer(size));
  for (const { name, scalar, offsets } of members) {
    for (const [index, offset] of offsets.entries()) {
      view[VIEW_SETTERS[scalar]](offset, values.get(name)?.[index] ?? 0, true);
    }
  }
  return view;
}
