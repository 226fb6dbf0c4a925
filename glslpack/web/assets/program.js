// One pass as compiled by the browser, with its mesh, textures and blocks: ready to draw.
import { fedValues, movingUniforms } from "glslpack/feeds.js";
import { sourcesOf } from "glslpack/loading.js";
import { Mesh } from "glslpack/mesh.js";
import { makeTexture } from "glslpack/textures.js";

const SETTER_SUFFIXES = { FLOAT: "fv", INT: "iv", BOOL: "iv", UNSIGNED_INT: "uiv" };
const VIEW_SETTERS = { float: "setFloat32", int: "setInt32", bool: "setInt32", uint: "setUint32" };
const UPPER_LEFT = [0, 1, 2, 4, 5, 6, 8, 9, 10];

// The browser failed to compile or link a pass. The message is its log, `stage` is 0 for the vertex
// shader, and `pass` is an index.
export class CompileError extends Error {
  stage = 1;
  pass = 0;
}

export class Program {
  #gl;
  #program;
  #mesh;
  #uniforms = new Map();
  #blocks = [];
  // By unit: a picture's texture, or a buffer's index and sampling.
  #textures = [];
  // By sampler; null stands for the canvas's size.
  #sizes = new Map();

  // `files` has the image or bytes at each address. Throws a CompileError.
  constructor(gl, pass, files) {
    this.pass = pass;
    this.#gl = gl;
    this.#program = linkProgram(gl, pass);
    this.#mesh = new Mesh(gl, this.#program, pass.mesh, files);
    gl.useProgram(this.#program);
    this.#findUniforms(files);
    if (pass.blockMembers.length) this.#makeBlocks();
    for (const sampler of pass.samplers) {
      const image = files.get(sourcesOf(pass, sampler)[0]);
      this.#sizes.set(sampler.name, image ? [image.width, image.height] : null);
    }
    const uses = (name) => this.#uniforms.has(name) || pass.blockMembers.some((member) => member.name === name);
    this.isAnimated = movingUniforms(pass).some(uses);
  }

  #findUniforms(files) {
    const gl = this.#gl;
    const setters = uniformSetters(gl);
    for (let index = gl.getProgramParameter(this.#program, gl.ACTIVE_UNIFORMS); index--; ) {
      const active = gl.getActiveUniform(this.#program, index);
      const name = active.name.replace(/\[0\]$/, "");
      const location = gl.getUniformLocation(this.#program, active.name);
      const sampler = this.pass.samplers.find((known) => known.name === name);
      if (sampler) {
        const units = sourcesOf(this.pass, sampler).slice(0, active.size).map((source, at) => {
          const [image, sampling] = [files.get(source), sampler.sampling[at]];
          const options = { ...this.pass, ...sampler.options };
          const bound = image ? makeTexture(gl, sampler.type, image, sampling, options) : { source, sampling };
          return this.#textures.push(bound) - 1;
        });
        gl.uniform1iv(location, units);
      } else if (location && setters.has(active.type)) {
        const { count, set } = setters.get(active.type);
        const length = count * active.size;
        // Cut or padded to fit: u_resolution may be a vec3, and the driver may shorten an array.
        const fitted = (numbers) =>
          active.type === gl.FLOAT_MAT3 && numbers.length === 16
            ? UPPER_LEFT.map((at) => numbers[at])
            : Array.from({ length }, (_, at) => numbers[at] ?? 0);
        this.#uniforms.set(name, (numbers) => set(location, fitted(numbers)));
      }
    }
  }

  #makeBlocks() {
    const gl = this.#gl;
    for (let index = gl.getProgramParameter(this.#program, gl.ACTIVE_UNIFORM_BLOCKS); index--; ) {
      const name = gl.getActiveUniformBlockName(this.#program, index);
      const size = gl.getActiveUniformBlockParameter(this.#program, index, gl.UNIFORM_BLOCK_DATA_SIZE);
      const members = this.pass.blockMembers.filter((member) => member.block === name);
      gl.uniformBlockBinding(this.#program, index, index);
      this.#blocks.push({ index, size, members, buffer: gl.createBuffer() });
    }
  }

  // Draws into the bound target. `given` maps uniform names to lists of numbers, which win over the
  // pass's own, and `bufferAt` gives the buffer with an index.
  draw(frame, given, bufferAt, { blends, clears }) {
    const [gl, pass] = [this.#gl, this.pass];
    const sizes = new Map([...this.#sizes].map(([name, size]) => [name, size ?? frame.size]));
    const values = new Map([...fedValues(pass, frame, sizes), ...Object.entries(pass.values), ...given]);
    gl.useProgram(this.#program);
    for (const [name, set] of this.#uniforms) set(values.get(name) ?? []);
    for (const { index, size, members, buffer } of this.#blocks) {
      gl.bindBufferBase(gl.UNIFORM_BUFFER, index, buffer);
      gl.bufferData(gl.UNIFORM_BUFFER, blockBytes(size, members, values), gl.DYNAMIC_DRAW);
    }
    for (const [unit, bound] of this.#textures.entries()) {
      gl.activeTexture(gl.TEXTURE0 + unit);
      if (bound?.sampling) bufferAt(bound.source).read(bound.sampling);
      else if (bound) gl.bindTexture(bound.target, bound.texture);
    }
    gl[pass.hasCamera ? "enable" : "disable"](gl.DEPTH_TEST);
    gl[blends ? "enable" : "disable"](gl.BLEND);
    gl.blendFuncSeparate(pass.premultiplies ? gl.ONE : gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ZERO, gl.ONE);
    // The channels that the shader does not write stay opaque black.
    const isWritten = [0, 1, 2, 3].map((channel) => channel < pass.components);
    gl.viewport(0, 0, ...frame.size);
    gl.colorMask(true, true, true, true);
    gl.clearColor(0, 0, 0, isWritten[3] && !pass.blends ? 0 : 1);
    if (clears) gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.colorMask(...isWritten);
    this.#mesh.draw();
  }

  release() {
    const gl = this.#gl;
    gl.useProgram(null);
    gl.deleteProgram(this.#program);
    this.#mesh.release();
    for (const { buffer } of this.#blocks) gl.deleteBuffer(buffer);
    for (const bound of this.#textures) if (bound?.texture) gl.deleteTexture(bound.texture);
  }
}

function linkProgram(gl, { vertex, fragment }) {
  const program = gl.createProgram();
  const stages = [[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]].map(([type, text]) => {
    const stage = gl.createShader(type);
    gl.shaderSource(stage, text);
    gl.compileShader(stage);
    gl.attachShader(program, stage);
    return stage;
  });
  gl.linkProgram(program);
  const isLinked = gl.getProgramParameter(program, gl.LINK_STATUS);
  const failed = isLinked ? -1 : stages.findLastIndex((stage) => !gl.getShaderParameter(stage, gl.COMPILE_STATUS));
  const log = failed < 0 ? gl.getProgramInfoLog(program) : gl.getShaderInfoLog(stages[failed]);
  for (const stage of stages) gl.deleteShader(stage);
  if (isLinked) return program;
  gl.deleteProgram(program);
  const error = new CompileError(log?.replaceAll("\0", "").trim() || "it gives no reason");
  throw Object.assign(error, { stage: failed === 0 ? 0 : 1 });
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
