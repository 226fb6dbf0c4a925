// The one canvas: its size, its current shader, and when to draw it.
import { Camera } from "glslpack/camera.js";
import { Clock } from "glslpack/clock.js";
import { byId, element, toast } from "glslpack/dom.js";
import { Inspector } from "glslpack/inspector.js";
import { passesOf } from "glslpack/loading.js";
import { notice, showDiagnostics } from "glslpack/overlay.js";
import { Pointer } from "glslpack/pointer.js";
import { Renderer } from "glslpack/renderer.js";
import { recall, remember } from "glslpack/storage.js";

// So that the canvas holds exactly what the shader wrote, and can be saved at any time.
const CONTEXT_OPTIONS = { antialias: false, preserveDrawingBuffer: true };

export class Display {
  #gl = null;
  #kind = null;
  #renderer = null;
  #uniforms = new Map();
  #isStale = true;
  // Whether the user has chosen the time since the last frame.
  #hasSought = false;

  // `onContextChange` is called when the browser takes WebGL away, and when it gives it back.
  constructor(onContextChange) {
    const redraw = () => (this.#isStale = true);
    const resize = () => this.#draw();
    this.onContextChange = onContextChange;
    this.clock = new Clock(() => {
      this.#hasSought = Boolean(this.#shader);
      this.#renderer?.restart();
      redraw();
    });
    this.pointer = new Pointer(byId("surface"), redraw);
    this.camera = new Camera(byId("surface"), redraw);
    this.inspector = new Inspector(redraw);
    new ResizeObserver(resize).observe(byId("surface"));
    byId("size").value = recall("size") ?? byId("size").value;
    byId("size").addEventListener("change", () => {
      remember("size", byId("size").value);
      resize();
    });
    requestAnimationFrame(this.#onFrame);
  }

  get #shader() {
    return this.#renderer?.shader;
  }

  // Throws if the shader cannot be drawn, and then keeps the picture that it has.
  show(shader, files) {
    if (kindOf(shader) !== this.#kind) this.#open(shader);
    if (this.#gl.isContextLost()) {
      throw new Error("the browser has reset WebGL, as it does when a shader takes too long");
    }
    if (JSON.stringify(this.#shader) === JSON.stringify(shader)) return;
    this.#renderer.load(shader, files);
    this.camera.isUsed = passesOf(shader).some((pass) => pass.hasCamera);
    this.#onShaderChange();
  }

  clear() {
    this.#renderer?.clear();
    this.#onShaderChange();
  }

  // `values` maps uniform names to lists of numbers. They win over what the host feeds.
  setUniforms(values) {
    this.#isStale ||= String([...values]) !== String([...this.#uniforms]);
    this.#uniforms = values;
  }

  restart() {
    this.clock.seek(0);
    this.pointer.reset();
  }

  step() {
    if (this.#isStale) this.#draw();
    this.clock.step();
    this.#draw();
  }

  save() {
    if (!this.#shader) return;
    const stem = this.#shader.name.replace(/^.*\/|\.[^.]*$/g, "");
    this.#draw();
    this.#gl.canvas.toBlob((blob) => {
      const link = element("a", { href: URL.createObjectURL(blob), download: `${stem}.png` });
      link.click();
      URL.revokeObjectURL(link.href);
      toast(`Saved ${link.download}`);
    });
  }

  #onShaderChange() {
    this.#isStale = true;
    this.clock.hold();
    this.inspector.reset();
    if (this.#gl) this.#gl.canvas.hidden = !this.#shader;
    byId("save").disabled = !this.#shader;
  }

  // A canvas keeps the kind of context that it was first asked for, so another kind needs another.
  #open(shader) {
    const canvas = element("canvas", { role: "img", "aria-label": "The shader's picture", hidden: "" });
    const options = { ...CONTEXT_OPTIONS, premultipliedAlpha: shader.premultiplies };
    const gl = canvas.getContext(shader.api, options);
    if (!gl) throw new Error("this browser has no WebGL 2, or has it switched off");
    this.clear();
    this.#gl?.getExtension("WEBGL_lose_context")?.loseContext();
    [this.#gl, this.#kind, this.#renderer] = [gl, kindOf(shader), new Renderer(gl)];
    byId("surface").replaceChildren(canvas);
    canvas.addEventListener("webglcontextlost", (event) => {
      if (gl !== this.#gl) return;
      event.preventDefault();
      this.clear();
      this.onContextChange();
    });
    canvas.addEventListener("webglcontextrestored", () => {
      prepareContext(gl);
      this.onContextChange();
    });
    prepareContext(gl);
  }

  #onFrame = (now) => {
    requestAnimationFrame(this.#onFrame);
    if (!this.#shader) return;
    const hasMoved = this.clock.tick(now);
    if (this.#isStale || this.inspector.wantsFrame || (hasMoved && this.#renderer.isAnimated)) this.#draw();
  };

  #draw() {
    if (!this.#shader) return;
    const { clock, pointer, camera, inspector } = this;
    const [gl, renderer] = [this.#gl, this.#renderer];
    fitCanvas(gl.canvas);
    const size = [gl.drawingBufferWidth, gl.drawingBufferHeight];
    // Feedback that seeds itself in its first moments would stay black at a later time.
    if (this.#shader.hasFeedback && renderer.startsAnew(size) && !this.#hasSought) clock.seek(0);
    this.#hasSought = false;
    const frame = { size, time: clock.time, delta: clock.delta, number: clock.frame, pointer, camera };
    try {
      inspector.time(renderer, () => renderer.paint(frame, this.#uniforms));
    } catch (error) {
      this.clear();
      return showDiagnostics([notice(error.message)]);
    }
    inspector.read(renderer, gl.canvas, size, pointer.hover);
    this.#isStale = false;
    pointer.endFrame();
  }
}

function kindOf({ api, premultiplies }) {
  return `${api} ${premultiplies}`;
}

function prepareContext(gl) {
  // A shader's #extension works only once the page has asked for the extension.
  for (const name of gl.getSupportedExtensions()) {
    if (!/debug|polygon_mode/.test(name)) gl.getExtension(name);
  }
}

// The chosen size is either WIDTHxHEIGHT or a share of the screen's own resolution.
function fitCanvas(canvas) {
  const room = [byId("surface").clientWidth, byId("surface").clientHeight];
  const chosen = byId("size").value.split("x").map(Number);
  const isFixed = chosen.length === 2;
  const [width, height] = isFixed
    ? chosen
    : room.map((length) => Math.max(1, Math.round(length * chosen[0] * devicePixelRatio)));
  const scale = Math.min(1, room[0] / width, room[1] / height);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.style.width = `${isFixed ? width * scale : room[0]}px`;
  canvas.style.height = `${isFixed ? height * scale : room[1]}px`;
}
