// Follows the pointer over the canvas. Places are fractions of it, from the bottom left.

export class Pointer {
  #hover = [0.5, 0.5];
  #dragged = [0.5, 0.5];
  #pressed = [0.5, 0.5];
  #isDown = false;

  constructor(surface, onChange) {
    const follow = (event) => {
      if (event.target === surface) return;
      const box = event.target.getBoundingClientRect();
      const x = (event.clientX - box.left) / box.width;
      this.#hover = [x, (box.bottom - event.clientY) / box.height];
      if (event.type === "pointerdown" && event.button === 0) {
        event.target.setPointerCapture(event.pointerId);
        this.#isDown = true;
        this.#pressed = this.#hover;
      }
      if (this.#isDown) this.#dragged = this.#hover;
      onChange();
    };
    surface.addEventListener("pointerdown", follow);
    surface.addEventListener("pointermove", follow);
    for (const type of ["pointerup", "pointercancel"]) {
      surface.addEventListener(type, () => {
        this.#isDown = false;
        onChange();
      });
    }
  }

  // The "pointer" and "drag" feeds, in pixels.
  feeds(width, height) {
    const pixels = (place, sign = 1) => [sign * place[0] * width, sign * place[1] * height];
    return {
      pointer: pixels(this.#hover),
      drag: [...pixels(this.#dragged), ...pixels(this.#pressed, this.#isDown ? 1 : -1)],
    };
  }
}
