// The shader's time, and the buttons and slider that steer it.
import { byId, setSlider } from "glslpack/dom.js";

const SCRUB_SECONDS = 60;
const NOMINAL_RATE = 60;

export class Clock {
  time = 0;
  frame = 0;
  delta = 1 / NOMINAL_RATE;
  #paused = false;
  #scrubbing = false;
  #lastTick = null;

  constructor(onChange) {
    this.onChange = onChange;
    const scrub = byId("scrub");
    byId("pause").addEventListener("click", () => this.toggle());
    byId("restart").addEventListener("click", () => this.seek(0));
    byId("time").addEventListener("input", () => this.seek(byId("time").valueAsNumber));
    scrub.addEventListener("input", () => this.seek(scrub.valueAsNumber));
    scrub.addEventListener("pointerdown", () => (this.#scrubbing = true));
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, () => (this.#scrubbing = false));
    }
    // No frames come while the tab is hidden, and that time should not count.
    document.addEventListener("visibilitychange", () => (this.#lastTick = null));
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) this.toggle();
  }

  toggle() {
    this.#paused = !this.#paused;
    byId("pause").classList.toggle("paused", this.#paused);
    byId("pause").ariaLabel = this.#paused ? "Play" : "Pause";
  }

  seek(time) {
    if (!Number.isFinite(time)) return;
    this.time = time;
    this.frame = Math.round(time * NOMINAL_RATE);
    this.delta = 1 / NOMINAL_RATE;
    this.#lastTick = null;
    this.#display();
    this.onChange();
  }

  // Called once a frame, with milliseconds. Says whether time has moved.
  tick(now) {
    const last = this.#lastTick;
    this.#lastTick = this.#paused || this.#scrubbing ? null : now;
    if (last === null || this.#lastTick === null || now <= last) return false;
    this.delta = (now - last) / 1000;
    this.time += this.delta;
    this.frame += 1;
    this.#display();
    return true;
  }

  #display() {
    const scrub = byId("scrub");
    if (document.activeElement !== byId("time")) byId("time").value = this.time.toFixed(2);
    if (this.time > Number(scrub.max) || (this.time === 0 && !this.#scrubbing)) {
      const doublings = Math.ceil(Math.log2(Math.max(this.time / SCRUB_SECONDS, 1)));
      scrub.max = String(SCRUB_SECONDS * 2 ** doublings);
    }
    setSlider(scrub, this.time);
  }
}
