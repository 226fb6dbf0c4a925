// Draws a shader's passes in turn, and keeps its buffers from frame to frame, as render/renderer.py does.
import { FloatBuffer } from "glslpack/buffer.js";
import { passesOf } from "glslpack/loading.js";
import { CompileError, Program } from "glslpack/program.js";

export class Renderer {
  shader = null;
  #gl;
  #programs = [];
  // Each pass's buffer, for this frame and for the last.
  #current = [];
  #previous = [];
  #floats = null;
  #frame = null;
  #values = null;
  #firstNumber = 0;

  constructor(gl) {
    this.#gl = gl;
  }

  // Throws if the shader cannot be drawn, and then keeps the one that it has.
  load(shader, files) {
    const programs = [];
    try {
      for (const pass of passesOf(shader)) programs.push(new Program(this.#gl, pass, files));
    } catch (error) {
      if (error instanceof CompileError) error.pass = programs.length;
      for (const program of programs) program.release();
      throw error;
    }
    // An edit leaves the buffers as they are, so that a simulation can be tuned while it runs.
    if (!this.shader || wiringOf(shader) !== wiringOf(this.shader)) this.restart();
    for (const program of this.#programs) program.release();
    [this.shader, this.#programs] = [shader, programs];
  }

  clear() {
    this.restart();
    for (const program of this.#programs) program.release();
    [this.shader, this.#programs] = [null, []];
  }

  // Sets the buffers back to zero.
  restart() {
    for (const buffer of [...this.#current, ...this.#previous, this.#floats]) buffer?.release();
    [this.#current, this.#previous, this.#floats, this.#frame] = [[], [], null, null];
  }

  get isAnimated() {
    return this.shader.hasFeedback || this.#programs.some((program) => program.isAnimated);
  }

  // Whether a frame of this size would be drawn from empty buffers.
  startsAnew(size) {
    return String(size) !== String(this.#frame?.size);
  }

  // A new frame number swaps the buffers. The same number draws that frame again.
  paint(frame, values) {
    const gl = this.#gl;
    const isFirst = this.startsAnew(frame.size);
    if (isFirst) this.#begin(frame);
    // Feedback starts from empty buffers, which a shader knows by its frame being 0.
    const number = frame.number - (this.shader.hasFeedback ? this.#firstNumber : 0);
    if (number !== this.#frame?.number) [this.#current, this.#previous] = [this.#previous, this.#current];
    [this.#frame, this.#values] = [{ ...frame, number }, values];
    for (const [index, program] of this.#programs.entries()) {
      if (this.#current[index]) this.#current[index].bind(program.pass.hasCamera);
      else gl.bindFramebuffer(gl.FRAMEBUFFER, null);
      // A new buffer is empty, but the canvas may hold an old picture.
      this.#draw(index, { blends: program.pass.blends, clears: isFirst || !program.pass.keepsPixels });
    }
  }

  // What the last pass writes in a rectangle of the latest frame, before it is clamped or blended.
  readFloats(x, y, width, height) {
    const gl = this.#gl;
    const floats = new Float32Array(4 * width * height);
    this.#floats ??= new FloatBuffer(gl, this.#frame.size);
    this.#floats.bind(this.shader.hasCamera);
    gl.enable(gl.SCISSOR_TEST);
    gl.scissor(x, y, width, height);
    this.#draw(this.#programs.length - 1, { blends: false, clears: true });
    gl.disable(gl.SCISSOR_TEST);
    gl.readPixels(x, y, width, height, gl.RGBA, gl.FLOAT, floats);
    return floats;
  }

  // Waits for the GPU, which `gl.finish` does not do in every browser.
  finish() {
    const gl = this.#gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  }

  #begin({ size, number }) {
    this.restart();
    this.#firstNumber = number;
    for (const buffers of [this.#current, this.#previous]) {
      while (buffers.length < this.shader.earlier.length) buffers.push(new FloatBuffer(this.#gl, size));
    }
  }

  #draw(index, options) {
    const bufferAt = (source) => (source < index ? this.#current : this.#previous)[source];
    this.#programs[index].draw(this.#frame, this.#values, bufferAt, options);
  }
}

function wiringOf(shader) {
  return JSON.stringify([shader.name, passesOf(shader).map(({ buffers }) => buffers)]);
}
