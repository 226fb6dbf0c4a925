// The one canvas: its size, its current program, and when to draw it.
import { Clock } from "glslpack/clock.js";
import { byId, element, toast } from "glslpack/dom.js";
import { fedValues, isMoving } from "glslpack/feeds.js";
import { Pointer } from "glslpack/pointer.js";
import { Program } from "glslpack/program.js";

// So that the canvas holds exactly what the shader wrote, and can be saved at any time.
const CONTEXT_OPTIONS = { antialias: false, depth: false, preserveDrawingBuffer: true };

export class Display {
  #gl = null;
  #kind = null;
  #program = null;
  #uniforms = new Map();
  #isStale = true;

  // `onContextChange` is called when the browser takes WebGL away, and when it gives it back.
  constructor(onContextChange) {
    const redraw = () => (this.#isStale = true);
    const resize = () => this.#program && this.#draw();
    this.onContextChange = onContextChange;
    this.clock = new Clock(redraw);
    this.pointer = new Pointer(byId("surface"), redraw);
    new ResizeObserver(resize).observe(byId("surface"));
    byId("size").addEventListener("change", resize);
    byId("save").addEventListener("click", () => this.save());
    requestAnimationFrame(this.#onFrame);
  }

  // Throws if the shader cannot be drawn, and then keeps the picture that it has.
  show(shader, pictures) {
    if (kindOf(shader) !== this.#kind) this.#open(shader);
    if (this.#gl.isContextLost()) {
      throw new Error("the browser has reset WebGL, as it does when a shader takes too long");
    }
    const old = this.#program;
    const isSame =
      JSON.stringify(old?.shader) === JSON.stringify(shader) &&
      [...pictures].every(([name, all]) => all.every((it, i) => old.pictures.get(name)[i] === it));
    if (isSame) return;
    this.#use(new Program(this.#gl, shader, pictures));
  }

  clear() {
    this.#use(null);
  }

  // `values` maps uniform names to lists of numbers. They win over what the host feeds.
  setUniforms(values) {
    this.#isStale ||= String([...values]) !== String([...this.#uniforms]);
    this.#uniforms = values;
  }

  save() {
    if (!this.#program) return;
    const stem = this.#program.shader.name.replace(/^.*\/|\.[^.]*$/g, "");
    this.#draw();
    this.#gl.canvas.toBlob((blob) => {
      const link = element("a", { href: URL.createObjectURL(blob), download: `${stem}.png` });
      link.click();
      URL.revokeObjectURL(link.href);
      toast(`Saved ${link.download}`);
    });
  }

  #use(program) {
    this.#program?.release();
    this.#program = program;
    this.#isStale = true;
    if (this.#gl) this.#gl.canvas.hidden = !program;
    byId("save").disabled = !program;
  }

  // A canvas keeps the kind of context that it was first asked for, so another kind needs another.
  #open(shader) {
    const canvas = element("canvas", { role: "img", "aria-label": "The shader's picture", hidden: "" });
    const options = { ...CONTEXT_OPTIONS, premultipliedAlpha: shader.premultiplies };
    const gl = canvas.getContext(shader.api, options);
    if (!gl) throw new Error("this browser has no WebGL 2, or has it switched off");
    this.clear();
    this.#gl?.getExtension("WEBGL_lose_context")?.loseContext();
    [this.#gl, this.#kind] = [gl, kindOf(shader)];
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
    const hasMoved = this.clock.tick(now);
    const program = this.#program;
    if (!program) return;
    const feeds = Object.entries(program.shader.feeds);
    const isAnimated = feeds.some(([name, parts]) => parts.some(isMoving) && program.uses(name));
    if (this.#isStale || (hasMoved && isAnimated)) this.#draw();
  };

  #draw() {
    const { shader, pictures } = this.#program;
    const gl = this.#gl;
    fitCanvas(gl.canvas);
    const size = { width: gl.drawingBufferWidth, height: gl.drawingBufferHeight };
    const fed = fedValues(shader, size, this.clock, this.pointer, pictures);
    this.#program.draw(new Map([...fed, ...this.#uniforms]));
    this.#isStale = false;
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
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), gl.STATIC_DRAW);
  gl.enableVertexAttribArray(0);
  gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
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
