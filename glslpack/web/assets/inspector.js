// The readings below the picture: a pixel's floats, the NaN and infinite pixels, and the frame time.
import { byId, element } from "glslpack/dom.js";
import { pixelAt } from "glslpack/pointer.js";

const TIMING_INTERVAL_MS = 500;
const NAN_COLOUR = [255, 0, 255, 255];
const INFINITY_COLOUR = [0, 255, 255, 255];

export class Inspector {
  #marks = element("canvas", { id: "marks" });
  #nextTiming = 0;
  #isTimed = false;

  constructor(onChange) {
    byId("mark").addEventListener("change", onChange);
  }

  // A program's first frame is not timed, because the driver is still compiling.
  reset() {
    [this.#nextTiming, this.#isTimed] = [Infinity, false];
    this.#marks.remove();
    for (const id of ["frame-time", "pixel", "mark-count"]) byId(id).replaceChildren();
  }

  // Whether a still picture should be drawn once more, to time it.
  get wantsFrame() {
    return !this.#isTimed && performance.now() >= this.#nextTiming;
  }

  // Calls `paint`, and times it now and then: waiting for the GPU on every frame would slow it.
  time(renderer, paint) {
    this.#isTimed = performance.now() >= this.#nextTiming;
    if (this.#isTimed) renderer.finish();
    const started = performance.now();
    paint();
    if (this.#isTimed) {
      renderer.finish();
      byId("frame-time").textContent = `${(performance.now() - started).toFixed(1)} ms`;
    }
    if (this.#isTimed || this.#nextTiming === Infinity) this.#nextTiming = performance.now() + TIMING_INTERVAL_MS;
  }

  // `place` is the pointer's, or null.
  read(renderer, canvas, size, place) {
    const { components } = renderer.shader;
    try {
      const pixel = place && pixelAt(place, size);
      showPixel(pixel, pixel && renderer.readFloats(pixel[0], pixel[1], 1, 1).slice(0, components));
      if (byId("mark").checked) return this.#mark(renderer.readFloats(0, 0, ...size), components, canvas, size);
    } catch (error) {
      byId("pixel").textContent = error.message;
    }
    this.#marks.remove();
    byId("mark-count").replaceChildren();
  }

  // The marks lie on a canvas of their own, so that a saved picture has none.
  #mark(floats, components, canvas, [width, height]) {
    const image = new ImageData(width, height);
    let [nans, infinities] = [0, 0];
    for (let pixel = 0; pixel < width * height; pixel++) {
      let sum = 0;
      for (let channel = 0; channel < components; channel++) sum += Math.abs(floats[4 * pixel + channel]);
      if (Number.isFinite(sum)) continue;
      if (Number.isNaN(sum)) nans++;
      else infinities++;
      const row = height - 1 - Math.floor(pixel / width);
      image.data.set(Number.isNaN(sum) ? NAN_COLOUR : INFINITY_COLOUR, 4 * (row * width + (pixel % width)));
    }
    Object.assign(this.#marks, { width, height }).getContext("2d").putImageData(image, 0, 0);
    Object.assign(this.#marks.style, { width: canvas.style.width, height: canvas.style.height });
    canvas.after(this.#marks);
    byId("mark-count").replaceChildren(
      element("span", { class: "nan" }, `${nans.toLocaleString("en")} NaN`),
      element("span", { class: "infinite" }, `${infinities.toLocaleString("en")} infinite`),
    );
  }
}

function showPixel(pixel, floats) {
  if (!pixel) return byId("pixel").replaceChildren();
  const channels = [...floats].map((value, index) =>
    element("span", { "data-channel": "RGBA"[index] }, `${Number(value.toPrecision(6))} `),
  );
  byId("pixel").replaceChildren(element("span", {}, `${pixel.join(", ")} `), ...channels);
}
