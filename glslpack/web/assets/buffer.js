// A target that holds four floats a pixel, and starts at zero.
import { setSampling } from "glslpack/textures.js";

export class FloatBuffer {
  #gl;
  #size;
  #canFilter;
  #depth = null;

  // Throws if the browser cannot draw floats.
  constructor(gl, size) {
    [this.#gl, this.#size] = [gl, size];
    // Phones often cannot filter 32-bit floats. WebGL 1 has only the one format.
    const isFiltered = gl.getExtension("OES_texture_float_linear");
    const format = (isFiltered ? gl.RGBA32F : gl.RGBA16F) ?? gl.RGBA;
    this.#canFilter = Boolean(isFiltered || gl.RGBA16F);
    this.texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, this.texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, format, ...size, 0, gl.RGBA, gl.FLOAT, null);
    this.read({ filter: "nearest", wrap: "clamp" });
    this.framebuffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, this.texture, 0);
    if (gl.checkFramebufferStatus(gl.FRAMEBUFFER) === gl.FRAMEBUFFER_COMPLETE) return;
    this.release();
    throw new Error("this browser cannot draw into a buffer of floats");
  }

  // Binds the buffer to the active texture unit, with one pass's filter and wrap.
  read(sampling) {
    const gl = this.#gl;
    gl.bindTexture(gl.TEXTURE_2D, this.texture);
    setSampling(gl, gl.TEXTURE_2D, this.#canFilter ? sampling : { ...sampling, filter: "nearest" });
  }

  // Makes the buffer the render target. It gets a depth buffer when a pass first needs one.
  bind(hasDepth) {
    const gl = this.#gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    if (!hasDepth || this.#depth) return;
    this.#depth = gl.createRenderbuffer();
    gl.bindRenderbuffer(gl.RENDERBUFFER, this.#depth);
    gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_COMPONENT24 ?? gl.DEPTH_COMPONENT16, ...this.#size);
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, this.#depth);
  }

  release() {
    this.#gl.deleteFramebuffer(this.framebuffer);
    this.#gl.deleteTexture(this.texture);
    this.#gl.deleteRenderbuffer(this.#depth);
  }
}
