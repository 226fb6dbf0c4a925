// The shader's time, and the buttons and slider that steer it.
import { byId, fitField, setSlider } from "glslpack/dom.js";
import { recall, remember } from "glslpack/storage.js";

const SCRUB_SECONDS = 60;
const NOMINAL_RATE = 60;

export class Clock {
  time = 0;
  frame = 0;
  delta = 1 / NOMINAL_RATE;
  #paused = false;
  #scrubbing = false;
  #lastTick = null;

  // `onSeek` is called when time jumps.
  constructor(onSeek) {
    this.onSeek = onSeek;
    const scrub = byId("scrub");
    byId("pause").addEventListener("click", () => this.toggle());
    byId("time").addEventListener("input", () => this.seek(byId("time").valueAsNumber));
    scrub.addEventListener("input", () => this.seek(scrub.valueAsNumber));
    scrub.addEventListener("pointerdown", () => (this.#scrubbing = true));
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, () => (this.#scrubbing = false));
    }
    // No frames come while the tab is hidden, and that time should not count.
    document.addEventListener("visibilitychange", () => this.hold());
    addEventListener("pagehide", () => remember("clock", [this.#paused, this.time]));
    const [paused, time] = recall("clock") ?? [matchMedia("(prefers-reduced-motion: reduce)").matches, 0];
    if (paused) this.toggle();
    this.seek(time);
  }

  // Makes the next tick leave the time and the frame number as they are.
  hold() {
    this.#lastTick = null;
  }

  // Pauses, and moves on by one frame.
  step() {
    if (!this.#paused) this.toggle();
    this.#advance(1 / NOMINAL_RATE);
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
    this.hold();
    this.#display();
    this.onSeek();
  }

  // Called once a frame, with milliseconds. Says whether time has moved.
  tick(now) {
    const last = this.#lastTick;
    this.#lastTick = this.#paused || this.#scrubbing ? null : now;
    if (last === null || this.#lastTick === null || now <= last) return false;
    this.#advance((now - last) / 1000);
    return true;
  }

  #advance(seconds) {
    this.delta = seconds;
    this.time += seconds;
    this.frame += 1;
    this.#display();
  }

  #display() {
    const scrub = byId("scrub");
    if (document.activeElement !== byId("time")) byId("time").value = this.time.toFixed(2);
    fitField(byId("time"));
    if (this.time > Number(scrub.max) || (this.time === 0 && !this.#scrubbing)) {
      const doublings = Math.ceil(Math.log2(Math.max(this.time / SCRUB_SECONDS, 1)));
      scrub.max = String(SCRUB_SECONDS * 2 ** doublings);
    }
    setSlider(scrub, this.time);
  }
}
