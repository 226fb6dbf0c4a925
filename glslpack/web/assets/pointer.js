// Follows the pointer over the canvas. Places are fractions of it, from the bottom left.

const CENTRE = [0.5, 0.5];

export class Pointer {
  // Null while the pointer is elsewhere.
  hover = null;
  #dragged = null;
  #pressed = null;
  #isDown = false;
  #isClick = false;

  constructor(surface, onChange) {
    this.onChange = onChange;
    const follow = (event) => {
      if (event.target === surface) return leave();
      const box = event.target.getBoundingClientRect();
      const place = [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
      this.hover = place.map((share) => Math.min(Math.max(share, 0), 1));
      if (event.type === "pointerdown" && event.button === 0) {
        event.target.setPointerCapture(event.pointerId);
        this.#isDown = this.#isClick = true;
        this.#pressed = this.hover;
      }
      if (this.#isDown) this.#dragged = this.hover;
      onChange();
    };
    const leave = () => {
      this.hover = null;
      onChange();
    };
    surface.addEventListener("pointerdown", follow);
    surface.addEventListener("pointermove", follow);
    surface.addEventListener("pointerleave", leave);
    for (const type of ["pointerup", "pointercancel"]) {
      surface.addEventListener(type, () => {
        this.#isDown = false;
        onChange();
      });
    }
  }

  // As if there had been no click.
  reset() {
    this.#dragged = this.#pressed = null;
    this.#isDown = this.#isClick = false;
    this.onChange();
  }

  // A click lasts for one frame.
  endFrame() {
    if (this.#isClick) this.onChange();
    this.#isClick = false;
  }

  // The "pointer" and "drag" feeds, in pixels. Off the canvas, the pointer rests at the last click.
  feeds(size) {
    const [x, y] = this.hover ?? this.#dragged ?? CENTRE;
    const pointer = [x * size[0], y * size[1]];
    if (!this.#pressed) return { pointer, drag: [0, 0, 0, 0] };
    const [firstX, firstY] = pixelAt(this.#pressed, size);
    const signed = [this.#isDown ? firstX : -firstX, this.#isClick ? firstY : -firstY];
    return { pointer, drag: [...pixelAt(this.#dragged, size), ...signed] };
  }
}

export function pixelAt(place, size) {
  return place.map((share, axis) => Math.min(Math.floor(share * size[axis]), size[axis] - 1));
}
